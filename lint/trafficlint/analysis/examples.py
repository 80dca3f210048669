"""A request for each route that one can reach, confirmed by the router."""

import shlex
from contextlib import suppress

from trafficlint.analysis.replays import ReplayBudget
from trafficlint.analysis.sets.axes import before
from trafficlint.analysis.sets.hosts import (
    destination,
    hosts_to,
    sample_hosts,
    with_hosts_as_written,
)
from trafficlint.analysis.sets.space import RouteSpace
from trafficlint.analysis.sets.subjects import Hosts, request_with
from trafficlint.analysis.sets.values import TooHardError
from trafficlint.model.condition import ANY_REQUEST
from trafficlint.model.project import Project, per_project
from trafficlint.routing.request import Request
from trafficlint.routing.router import select
from trafficlint.routing.table import Route, Table, VirtualHost
from trafficlint.secrecy import shown_sample
from trafficlint.wording import series


class Entrances:
    """How requests get into each virtual host of a table."""

    def __init__(self, table: Table) -> None:
        placeholders = {unknown for host, unknown in table.unknown_hosts if host.node}
        self.table = with_hosts_as_written(table, placeholders)
        self.host_of: dict[object, str] = {}
        for host in sample_hosts([self.table], table.profile):
            self.host_of.setdefault(destination(self.table, host), host)
        self._replays = ReplayBudget()
        self._spaces: dict[VirtualHost, RouteSpace] = {}

    def hosts(self, target: VirtualHost) -> Hosts:
        """Any host will do for a virtual host that none is known to lead to."""
        example = self.host_of.get(target)
        return hosts_to({self.table: target}, example) if example else Hosts()

    def example(self, route: Route) -> Request | None:
        host = route.virtual_host
        if host not in self.host_of:
            return None
        if host is None:
            return self._replayed(request_with({}, self.host_of[None], route.profile), route)
        if host not in self._spaces:
            matches = [*host.order, *([(host.default, ANY_REQUEST)] if host.default else [])]
            self._spaces[host] = RouteSpace(matches, self.hosts(host), host.profile)
        space = self._spaces[host]
        for index in space.boxes_of(route):
            with suppress(TooHardError):
                if request := self._replayed(space.find([index], before(index)), route):
                    return request
        return None

    def _replayed(self, request: Request | None, route: Route) -> Request | None:
        if request is None or not self._replays.allow(request, route.virtual_host):
            return None
        return request if select(self.table, request).route is route else None


@per_project
def entrances_of(table: Table, project: Project) -> Entrances:
    return Entrances(table)


def example_request(route: Route) -> Request | None:
    """None for a route that is dead, or where that is undecided."""
    return entrances_of(route.table, route.table.project).example(route)


def shown_request(request: Request) -> Request:
    """Without the secrets that it carries to get past a rule."""
    pairs = (pair.partition("=") for pair in request.query.split("&"))
    return request._replace(
        query="&".join(name + sign + shown_sample(name, value) for name, sign, value in pairs),
        headers=tuple((name, shown_sample(name, value)) for name, value in request.headers),
    )


def request_flags(request: Request) -> str:
    """The options that put a request to `dry-run`, quoted for a shell."""
    request = shown_request(request)
    words = ["--url", request.url]
    if _has_own_method(request):
        words += ["--method", request.method]
    for name, value in request.headers:
        words += ["-H", f"{name}: {value}"]
    for name, value in request.node_labels.items():
        words += ["--node-label", f"{name}={value}"]
    return shlex.join(words)


def request_text(request: Request) -> str:
    """`POST http://example.com/ with x-tier: gold`."""
    request = shown_request(request)
    extras = [f"{name}: {value}" for name, value in request.headers]
    extras += [f"node label {name}={value}" for name, value in request.node_labels.items()]
    method = f"{request.method} " if _has_own_method(request) else ""
    return method + request.url + (f" with {series(extras)}" if extras else "")


def _has_own_method(request: Request) -> bool:
    return request.method != ("POST" if request.is_proxyless else "GET")
