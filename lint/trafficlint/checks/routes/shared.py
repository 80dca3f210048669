"""The rules for URL maps that find the same mistake in a gRPC or HTTP route."""

from collections.abc import Callable
from functools import wraps

from trafficlint.checks.fields import ONLY_ONE, REFUSED
from trafficlint.checks.maps import (
    dead_routes,
    faults,
    features,
    likely_mistakes,
    matches,
    proxyless,
    retries,
    rewrites,
)
from trafficlint.checks.rule import Check, Rule, rule
from trafficlint.finding import Finding, Severity
from trafficlint.kinds.mesh import NetworkResource
from trafficlint.kinds.service_route import HttpRoute, ServiceRoute

INVALID = "Google documents this as invalid"
_REWORDED = {
    "`pathTemplateMatch`, where * is one segment and ** the rest": "`regexMatch`",
    "`pathTemplateMatch`": "`regexMatch`",
    "`matchRules`": "`matches`",
    "`queryParameterMatches`": "`queryParameters`",
    "`rangeEnd`": "`end`",
    " in a route rule": "",
    "a route rule": "a rule",
    "its own match rule": "its own match",
    "a host rule": "`hostnames`",
    "a path matcher": "a rule",
    "a URL map": "a route",
    " or a backend bucket": "",
}


def _reworded(text: str) -> str:
    for theirs, ours in _REWORDED.items():
        text = text.replace(theirs, ours)
    return text


def _for_route(finding: Finding) -> Finding:
    label = INVALID if finding.label in (REFUSED, ONLY_ONE) else finding.label
    severity = finding.severity.at_most(Severity.WARNING)
    return finding._replace(label=label, severity=severity).reworded(_reworded)


def route_rule(kind: type[NetworkResource]) -> Callable[[Check], Rule]:
    """In a route's words, and at most a warning, since the service is laxer than its reference."""

    def softened(check: Check) -> Rule:
        return rule(kind)(wraps(check)(lambda *subject: map(_for_route, check(*subject))))

    return softened


_FOR_BOTH = (
    dead_routes.contradictory_match,
    faults.ineffective_fault,
    faults.ungated_fault,
    faults.unretried_abort,
    features.old_client_for_route,
    matches.invalid_regex,
    proxyless.proxyless_header,
    retries.retry_condition,
    retries.retry_count,
)
_FOR_HTTP = (
    likely_mistakes.inverted_header_match,
    likely_mistakes.literal_pattern,
    likely_mistakes.split_match_rule,
    matches.incomplete_match,
    retries.ineffective_timeout,
    rewrites.misplaced_url_part,
    rewrites.rewrite_slash,
)
RULES = [
    *(route_rule(ServiceRoute)(each.check) for each in _FOR_BOTH),
    *(route_rule(HttpRoute)(each.check) for each in _FOR_HTTP),
]
