"""Fault injection that hits everyone, does nothing, or does not test what it seems to."""

from collections.abc import Container, Iterator

from trafficlint.checks.fields import is_set, is_unset, seconds
from trafficlint.checks.maps.field_index import Routed, field_index_of
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.service_route import ServiceRoute
from trafficlint.kinds.url_map import Level, MapRoute, UrlMap
from trafficlint.model.project import Project
from trafficlint.routing.statuses import grpc_status
from trafficlint.tree import ABSENT, Node
from trafficlint.wording import duration, percent, quote, series

_NEEDED = {"abort": "httpStatus", "delay": "fixedDelay"}
_RETRIED_STATUSES: dict[str | None, Container[int]] = {
    "5xx": range(500, 600),
    "gateway-error": (502, 503, 504),
    "retriable-4xx": (409,),
}


def _share(fault: Node) -> float:
    return (fault["percentage"].number or 0) / 100


def _audience(route: MapRoute) -> str | None:
    """Whose requests a route takes, if they need not opt in with a header, query or label."""
    if route.is_default:
        return f"requests for unmatched {'hosts' if route.level is Level.MAP else 'paths'}"
    for match in route.matches:
        if not (match.others or match.metadata_filters):
            if match.path.takes_every_path and not match.path.unknown:
                return "all requests that reach it"
            return f"requests for {quote(match.path.operand.value)}"
    return None


@rule(UrlMap, also_for=ServiceRoute)
def ungated_fault(resource: Routed, project: Project) -> Iterator[Finding]:
    for route, policy in field_index_of(resource, project).working("faultInjectionPolicy"):
        abort, delay = policy["abort"], policy["delay"]
        status = abort["httpStatus"].integer
        harms = []
        # Aborting every request with a client error is a way of blocking a path.
        if status and _share(abort) and (status >= 500 or _share(abort) < 1):
            harms.append(f"aborts {percent(_share(abort))}")
        if _share(delay) and delay["fixedDelay"]:
            harms.append(f"delays {percent(_share(delay))}")
        if harms and (audience := _audience(route)):
            yield found(
                policy,
                f"{route.title} {series(harms)} of {audience}",
                label="real users get this fault, not only a test",
                help="move it to a route rule that also matches a header that only tests send",
            )


def _stream_limit(route: MapRoute, resource: Routed, project: Project) -> Node:
    """The route's own, else the longest among its services if each is known to have one."""
    own = route.action["maxStreamDuration"]
    services = [project.resolve(node, BackendService, resource) for node in route.services]
    theirs = [service.node["maxStreamDuration"] if service else ABSENT for service in services]
    if own.absent and theirs and all(map(seconds, theirs)):
        return max(theirs, key=lambda node: seconds(node) or 0)
    return own


def _outlasting_delay(delay: Node, cap: Node, is_proxyless: bool) -> Iterator[Finding]:
    # A proxy's `timeout` starts after the delay, so only the stream's limit can cut one short.
    wait, most = seconds(delay["fixedDelay"]), seconds(cap)
    if wait and most and most <= wait:
        ending = "DEADLINE_EXCEEDED" if is_proxyless else "a timeout"
        yield found(
            delay["fixedDelay"],
            f"the delay of {duration(wait)} uses up the `maxStreamDuration` of {duration(most)}",
            label=f"every delayed call ends in {ending} and reaches no backend",
            related=[(cap, "this includes the delay")],
            help="shorten the delay, or use an abort to test failures",
        )


@rule(UrlMap, also_for=ServiceRoute)
def ineffective_fault(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    is_proxyless = index.placement.is_proxyless
    for route, policy in index.working("faultInjectionPolicy"):
        for kind, needed in _NEEDED.items():
            fault = policy[kind]
            if not is_set(fault) or fault["percentage"].number == 0:
                continue
            if missing := [f"`{key}`" for key in ("percentage", needed) if is_unset(fault[key])]:
                message = f"the {kind} has no {series(missing, 'or')}"
                yield found(fault, message, label="nothing is injected", help="add it")
            elif kind == "delay":
                cap = _stream_limit(route, resource, project)
                yield from _outlasting_delay(fault, cap, is_proxyless)
            elif is_proxyless and fault["httpStatus"].integer == 200:
                yield found(
                    fault["httpStatus"],
                    "a gRPC call cannot be aborted with a success",
                    label="it fails with UNKNOWN, or goes through untouched",
                    related=index.placement.evidence,
                    help="use 503 for UNAVAILABLE, or 400 for INTERNAL",
                )


def _would_retry(condition: str | None, status: int) -> bool:
    as_grpc = grpc_status(status).lower().replace("_", "-")
    return condition == as_grpc or status in _RETRIED_STATUSES.get(condition, ())


@rule(UrlMap, also_for=ServiceRoute)
def unretried_abort(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    for route, policy in index.working("faultInjectionPolicy"):
        abort, retry = policy["abort"], route.action["retryPolicy"]
        status, share = abort["httpStatus"].integer, _share(abort)
        conditions = [node for node in retry["retryConditions"].items if node]
        if not (status and share and conditions):
            continue
        named = [node for node in conditions if _would_retry(node.text, status)]
        ending = grpc_status(status) if index.placement.is_proxyless else f"status {status}"
        yield found(
            abort,
            f"{route.title} never retries the aborts that it injects itself",
            label=f"{percent(share)} of its requests fail with {ending}, despite the retries",
            related=[(named[0] if named else retry, "this retries only what a backend answers")],
            help="to test the retries, inject the fault one hop further on, or in the server",
            at_most=Severity.WARNING if named else Severity.NOTE,
        )
