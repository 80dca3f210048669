"""Retry policies and timeouts that do not do what they say."""

from collections.abc import Iterator

from trafficlint.checks.fields import is_set, is_unset, refused, seconds
from trafficlint.checks.maps.field_index import Routed, field_index_of
from trafficlint.checks.rule import rule
from trafficlint.checks.support import over_limit
from trafficlint.edits import replace_text, replace_value
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.service_route import GrpcRoute, HttpRoute, ServiceRoute
from trafficlint.kinds.url_map import MapRoute, UrlMap
from trafficlint.model.facts import Platform
from trafficlint.model.project import Project
from trafficlint.platforms import chain
from trafficlint.platforms.placement import Placement
from trafficlint.platforms.profile import GRPC_CONDITIONS
from trafficlint.platforms.service_defaults import is_serverless
from trafficlint.tree import Node
from trafficlint.wording import closest, duration, quote, series

_HTTP_CONDITIONS = ("5xx", "gateway-error", "connect-failure", "retriable-4xx", "refused-stream")
# Google lists these for a gRPC route, for the sidecars that may use it.
_FOR_SIDECARS = ("connect-failure", "refused-stream")
_NEAREST = {
    **dict.fromkeys(("502", "503", "504"), "gateway-error"),
    "500": "5xx",
    "409": "retriable-4xx",
    "4xx": "retriable-4xx",
}


def _unknown_condition(node: Node, text: str, choices: tuple[str, ...]) -> Finding:
    meant = _NEAREST.get(text) or closest(text, choices)
    meant = meant if meant in choices else None
    help = f"did you mean {meant}?" if meant else f"use {series(choices, 'or', most=len(choices))}"
    if "," in text:
        help, meant = "give each condition its own list item", None
    return found(
        node,
        f"{quote(text)} is not a retry condition",
        label="Google refuses or ignores it",
        help=help,
        fix=replace_text(node, meant),
    )


def _dropped_conditions(ignored: list[Node], nodes: list[Node], placement: Placement) -> Finding:
    is_all = len(ignored) == len(nodes)
    return found(
        ignored[0],
        f"proxyless gRPC clients do not retry on {series([quote(n.text) for n in ignored], 'or')}",
        label="so this policy never retries" if is_all else "only the gRPC status codes count",
        related=placement.evidence,
        help=f"use {series(GRPC_CONDITIONS, 'or')}; a lost connection is unavailable",
        fix=replace_text(ignored[0], "unavailable") if len(nodes) == 1 else None,
    )


@rule(UrlMap, also_for=ServiceRoute)
def retry_condition(resource: Routed, project: Project) -> Iterator[Finding]:
    index, is_map = field_index_of(resource, project), isinstance(resource, UrlMap)
    placement, profile = index.placement, index.placement.profile
    for_http = _HTTP_CONDITIONS if is_map else (*_HTTP_CONDITIONS, "reset")
    valid = (*for_http, *GRPC_CONDITIONS)
    choices: tuple[str, ...] = valid if is_map else for_http
    if placement.is_proxyless or isinstance(resource, GrpcRoute):
        choices = GRPC_CONDITIONS
    effective = set(GRPC_CONDITIONS if placement.is_proxyless else valid)
    for _, policy in index.working("retryPolicy"):
        conditions = policy["retryConditions"]
        if conditions.value and effective.issuperset([node.text for node in conditions.items]):
            continue
        for node in conditions.items:
            if node.text is not None and node.text not in valid:
                yield _unknown_condition(node, node.text, choices)
        ignored = [node for node in conditions.items if node.text in for_http]
        if not is_map and len(ignored) < len(conditions.items):
            ignored = [node for node in ignored if node.text not in _FOR_SIDECARS]
        if ignored and placement.is_proxyless:
            yield _dropped_conditions(ignored, conditions.items, placement)
        # On the global load balancer, a bare `numRetries: 1` is how retries are turned off.
        turns_off = profile.may_count_first_attempt and policy["numRetries"].integer == 1
        if is_unset(conditions) and policy["numRetries"] and not turns_off:
            yield found(
                policy,
                "the retry policy has no `retryConditions`",
                label="so nothing is retried" if profile.is_mesh else "Google documents no default",
                help=f"add one, such as {'5xx' if '5xx' in choices else 'unavailable'}",
                at_most=Severity.WARNING if profile.is_mesh else Severity.NOTE,
            )


@rule(UrlMap, also_for=ServiceRoute)
def retry_count(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    placement = index.placement
    counts_first = placement.profile.retries_count_first_attempt
    most, attempts = placement.profile.limit("numRetries"), placement.profile.most_attempts
    for _, policy in index.working("retryPolicy"):
        node = policy["numRetries"]
        retries = 1 if node.absent else node.integer or 0
        if attempts and retries >= attempts:
            yield found(
                node,
                f"`numRetries` is {retries}, but gRPC stops at {attempts} attempts",
                label=f"a call is retried {attempts - 1} times, not {retries}",
                related=placement.evidence,
                help=f"use at most {attempts - 1}",
                fix=replace_value(node, attempts - 1),
            )
        elif most and retries > most:
            message = f"`numRetries` is {retries}"
            yield over_limit(node, message, placement, str(most), f"use at most {most}")
        elif counts_first and retries == 1 and is_set(policy["retryConditions"]):
            yield found(
                node or policy,
                f"`numRetries` {'is' if node else 'defaults to'} 1, which turns retries off",
                label=f"{Platform.GLOBAL.noun} counts the first attempt",
                related=placement.evidence,
                help="use 2 for one retry",
                at_most=Severity.NOTE,
            )


def _inherited_timeout(route: MapRoute, url_map: UrlMap, project: Project) -> float | None:
    from trafficlint.routing.lowering.url_map import map_table
    from trafficlint.routing.services import effect_of, services_of

    lowered = map_table(url_map, project).by_written[route]
    if any(each and is_serverless(each, project) is None for each in services_of(lowered)):
        return None
    timeout = effect_of(lowered).timeout
    return timeout if isinstance(timeout, int | float) else None


@rule(UrlMap, also_for=HttpRoute)
def ineffective_timeout(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    placement = index.placement
    longest = placement.profile.limit("perTrySeconds")
    inherited: dict[object, float | None] = {}
    for route, node in index.working("perTryTimeout"):
        per_try, own = seconds(node), route.action["timeout"]
        timeout = seconds(own)
        if own.absent and isinstance(resource, UrlMap) and chain.services_behind(resource, project):
            services = tuple(each.value for each in route.services)
            if services not in inherited:
                inherited[services] = _inherited_timeout(route, resource, project)
            timeout = inherited[services]
        if per_try is None:
            continue
        if per_try == 0:
            help = "delete it to let each attempt use the route's timeout"
            yield refused(node, "`perTryTimeout` is 0", help=help)
        elif longest and per_try > longest:
            message = f"`perTryTimeout` is {duration(per_try)}"
            help = f"use at most {longest:,} seconds"
            finding = over_limit(node, message, placement, duration(longest), help)
            yield finding._replace(severity=Severity.WARNING)
        elif timeout and timeout < per_try:
            whose = "the route's `timeout`" if own else "the timeout of its backend service"
            yield found(
                node,
                f"`perTryTimeout` is {duration(per_try)}, but {whose} is {duration(timeout)}",
                label="the request ends first, so a slow attempt is never retried",
                related=[(own, "this covers all attempts together")] if own else (),
                help="lower it, or set a `timeout` long enough for every attempt",
                at_most=Severity.WARNING,
            )
    if not placement.profile.timeout_needs_retry_policy:
        return
    for route, node in index.uses["timeout"]:
        if route.action["retryPolicy"].absent:
            yield found(
                node.key_span,
                f"{Platform.GLOBAL.noun} ignores `timeout` on a route with no `retryPolicy`",
                label="the backend service's `timeoutSec` applies instead",
                related=placement.evidence,
                help="add a `retryPolicy`, or set `timeoutSec` on the backend service",
                at_most=Severity.NOTE,
            )
