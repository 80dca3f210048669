"""A request's trace: each thing that was tried, and why it took it or did not."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trafficlint.model.condition import Match
from trafficlint.model.ports import without_port
from trafficlint.routing.describe import route_text, target_text, way_text
from trafficlint.routing.listener import Listener
from trafficlint.routing.matching import ANOTHER_PATH, judge, why_not
from trafficlint.routing.outcome import Outcome, OutcomeKind
from trafficlint.routing.request import Request
from trafficlint.routing.router import nearby_matches
from trafficlint.routing.table import RouteMatch, Table
from trafficlint.tree import Node, Unknown

_MOST_MISSES = 3


class Decision(NamedTuple):
    subject: str
    holds: bool | Unknown
    reason: str
    node: Node

    @property
    def summary(self) -> str:
        if self.holds is True:
            return f"{self.subject} takes it"
        return f"{self.subject} {'misses' if self.holds is False else 'may take it'}: {self.reason}"


def verdict_text(outcome: Outcome) -> str:
    if outcome.kind is OutcomeKind.DEPENDS:
        return f"depends on {outcome.depends_on}"
    if outcome.kind is OutcomeKind.NO_ROUTE:
        return f"no route: {outcome.reason}"
    redirect = outcome.effect.redirect
    if outcome.kind is OutcomeKind.REDIRECT and not (redirect and redirect.is_unknown):
        return f"redirect {outcome.status} to {outcome.url}"
    return target_text(outcome.effect)


def explanation(outcome: Outcome) -> list[Decision]:
    """The last few near misses, then what took the request."""
    steps = [*trace(outcome, near_only=True)]
    misses = [step for step in steps[:-1] if step.holds is not True]
    return [*misses[-_MOST_MISSES:], *steps[-1:]]


def trace(outcome: Outcome, *, near_only: bool = False) -> Iterator[Decision]:
    """`near_only` leaves out the rules for other paths."""
    request, selection = outcome.request, outcome.selection
    yield from (_listener_step(listener, request) for listener in outcome.listeners)
    if not outcome.was_routed:
        return
    host, virtual_host = selection.host, selection.virtual_host
    if host is None:
        yield from _missed_hosts(outcome.table, request)
    elif virtual_host:
        target = f"{virtual_host.noun} {virtual_host.name}"
        yield Decision(f"host {host.node.value}", True, target, host.node)
        matches = nearby_matches(selection, request.path) if near_only else virtual_host.order
        steps = _rules(matches, selection.match, request)
        yield from (step for step in steps if not near_only or step.reason != ANOTHER_PATH)
    elif unknown := selection.depends_on:
        if host.node.is_gap:
            yield Decision("other hosts", unknown, "not known", host.node)
        else:
            yield Decision(f"host {host.node.value}", unknown, f"depends on {unknown}", host.node)
    route = selection.route
    if route and route.is_default:
        yield Decision(route_text(route), True, "", route.place)


def _listener_step(listener: Listener, request: Request) -> Decision:
    rule, takes = listener.rule, listener.takes
    if isinstance(takes, Unknown):
        reason = f"depends on {takes}"
    elif listener.has_port is False:
        reason = f"its port is {rule.node['portRange'].text}, not {request.port}"
    else:
        reason = f"port {request.port}" if takes else "its metadata filter hides the map"
    place = rule.node["portRange"] or rule.node
    return Decision(f"forwarding rule {rule.name}", takes, reason, place)


def _missed_hosts(table: Table, request: Request) -> Iterator[Decision]:
    """Only the hosts that a reader might expect to take the request."""
    wanted = without_port(request.host.lower())
    steps = []
    for node, *_ in table.hosts:
        pattern, reason = without_port(str(node.value).lower()), ""
        fits_wildcard = pattern.startswith("*") and wanted.endswith(pattern[1:])
        if fits_wildcard and request.is_proxyless:
            reason = "gRPC skips a wildcard host"
        elif pattern == wanted or fits_wildcard:
            reason = "the port is part of the host"
        elif pattern == f"*.{wanted}":
            reason = "needs a name before the dot"
        if reason:
            steps.append(Decision(f"host {node.text}", False, reason, node))
    unlisted = f"no {table.host_noun} lists it"
    yield from steps or [Decision(f"host {request.host}", False, unlisted, table.hosts_node)]


def _rules(
    matches: Iterable[RouteMatch], last: Match | None, request: Request
) -> Iterator[Decision]:
    for route, match in matches:
        verdict = judge(match, request)
        if route.node.is_gap:
            yield Decision("other routes", verdict.holds, "not known", route.node)
            return
        reason = "" if verdict.holds is True else why_not(verdict, request)
        place = route.node if match.node.absent else match.node
        yield Decision(way_text(route, match), verdict.holds, reason, place)
        if match is last:
            return
