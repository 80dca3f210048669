"""The one router: which route of a table a request takes."""

from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.model.condition import Match
from trafficlint.routing.hosts import choose_host
from trafficlint.routing.matching import judge, value_passes
from trafficlint.routing.request import Request
from trafficlint.routing.table import Host, Route, RouteMatch, Table, VirtualHost
from trafficlint.tree import Unknown


class Selection(NamedTuple):
    """`route` is None when nothing takes the request, or when the answer is `depends_on`.

    `match` is how the request got into a rule, or the one that it might. Everything before it in
    `virtual_host.order` missed, which `matching.why_not` can explain.
    """

    route: Route | None
    host: Host | None = None
    virtual_host: VirtualHost | None = None
    match: Match | None = None
    depends_on: Unknown | None = None
    assumptions: tuple[str, ...] = ()


def select_in(virtual_host: VirtualHost, request: Request) -> Selection:
    """The route within one virtual host, whatever the request's host."""
    for position in virtual_host.paths.positions_for(request.path):
        route, match = virtual_host.order[position]
        holds = judge(match, request).holds
        if holds is True:
            return Selection(route, None, virtual_host, match)
        if holds is not False:
            return Selection(None, None, virtual_host, match, holds)
    return Selection(virtual_host.default, None, virtual_host)


def nearby_matches(selection: Selection, path: str) -> Iterator[RouteMatch]:
    """The matches that were tried and whose path starts as this one does."""
    virtual_host = selection.virtual_host
    if virtual_host is None:
        return
    # With a slash added, so that a rule which lacks only that is among them.
    for position in virtual_host.paths.positions_for(f"{path}/"):
        route, match = virtual_host.order[position]
        yield route, match
        if match is selection.match:
            return


def contenders(selection: Selection, request: Request) -> Iterator[RouteMatch]:
    """The matches that were tried and whose path fits, ending with the one that was taken."""
    for route, match in nearby_matches(selection, request.path):
        if value_passes(match.path, request.path) is not False:
            yield route, match


def select(table: Table, request: Request) -> Selection:
    host, depends_on, assumption = choose_host(table, request)
    if depends_on:
        return Selection(None, host, depends_on=depends_on)
    if host is None:
        return Selection(table.default)
    if isinstance(host.target, Unknown):
        return Selection(None, host, depends_on=host.target)
    assumptions = (assumption,) if assumption else ()
    return select_in(host.target, request)._replace(host=host, assumptions=assumptions)
