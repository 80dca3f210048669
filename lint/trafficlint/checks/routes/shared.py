"""The rules for URL maps that find the same mistake in a gRPC or HTTP route."""

from collections.abc import Callable
from functools import wraps

from trafficlint.checks import maps
from trafficlint.checks.fields import ONLY_ONE, REFUSED
from trafficlint.checks.rule import Check, Rule, rule
from trafficlint.finding import Finding, Severity
from trafficlint.model.resource import Resource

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


def route_rule(kind: type[Resource]) -> Callable[[Check], Rule]:
    """In a route's words, and at most a warning, since the service is laxer than its reference."""

    def softened(check: Check) -> Rule:
        return rule(kind)(wraps(check)(lambda *subject: map(_for_route, check(*subject))))

    return softened


RULES = [route_rule(each.also_for)(each.check) for each in maps.RULES if each.also_for]
