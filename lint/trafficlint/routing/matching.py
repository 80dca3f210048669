"""Whether one match rule takes one request, and if not, why not."""

import re
from typing import NamedTuple

from trafficlint.logic import first_unknown
from trafficlint.model import patterns
from trafficlint.model.condition import (
    HEADER,
    LITERAL_PATHS,
    PATH,
    PREFIX_PATHS,
    QUERY,
    Condition,
    Match,
    Operator,
)
from trafficlint.platforms.profile import PROXYLESS
from trafficlint.routing.request import Request
from trafficlint.secrecy import shown_sample
from trafficlint.tree import INVALID, Node, Unknown
from trafficlint.wording import quote

_VERBS = {
    Operator.EXACT: "is",
    Operator.PREFIX: "starts with",
    Operator.SUFFIX: "ends with",
    Operator.REGEX: "matches",
    Operator.TEMPLATE: "fits",
}
ANOTHER_PATH = "another path"
_CALL, _START_OF_CALL = r"/[^/]+/[^/]+", r"(/([^/]+(/[^/]*)?)?)?"
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


class Verdict(NamedTuple):
    """`holds` is an Unknown when the answer depends on it. `culprit` is what said no."""

    holds: bool | Unknown
    culprit: Condition | Node | None = None


HOLDS = Verdict(True)


def wants_absence(condition: Condition) -> bool:
    """Whether it asks that its header or parameter be left out."""
    is_negative = bool(condition.operand.flag) == condition.invert
    return condition.operator is Operator.PRESENT and is_negative


def describe(condition: Condition) -> str:
    """A condition in words: `header x-tier is not "free"`."""
    operand = condition.operand
    subject = condition.subject if condition.subject == PATH else condition.name or "?"
    subject = f"query {subject}" if condition.subject == QUERY else subject
    if condition.operator is Operator.PRESENT:
        return f"{subject} is {'absent' if wants_absence(condition) else 'present'}"
    if condition.operator is Operator.RANGE:
        bounds = condition.bounds
        test = f"is from {bounds.start} to {bounds.stop - 1}"
    elif condition.operator:
        text = shown_sample(condition.name, str(operand.value))
        test = f"{_VERBS[condition.operator]} {quote(text)}"
    else:
        return f"depends on {condition.unknown}"
    return f"not ({subject} {test})" if condition.invert else f"{subject} {test}"


def value_passes(condition: Condition, value: str | None) -> bool | Unknown:
    """Put a condition to its subject's value, which is None for an absent header or parameter."""
    if condition.unknown:
        return condition.unknown if _could_pass(condition, value) else False
    if condition.operator is Operator.PRESENT:
        return (value is None) == wants_absence(condition)
    if value is None:
        return False  # Even when inverted.
    passes = _compare(condition, value)
    return INVALID if passes is None else passes != condition.invert


def _could_pass(condition: Condition, value: str | None) -> bool:
    """The known parts of an unknown operand may already rule the value out."""
    operand = condition.operand.unknown
    if value is None:
        return condition.operator in (Operator.ANY, Operator.PRESENT) or not condition.name
    if not operand or operand is not condition.unknown or condition.invert or condition.ignore_case:
        return True
    if condition.operator is Operator.EXACT:
        return operand.could_be(value)
    return condition.operator is not Operator.PREFIX or value.startswith(operand.parts[0])


def _compare(condition: Condition, value: str) -> bool | None:
    operator, text = condition.operator, condition.text
    if condition.ignore_case:
        value, text = value.translate(_ASCII_LOWER), text.translate(_ASCII_LOWER)
    if operator in PREFIX_PATHS:
        return value.startswith(text)
    if operator is Operator.EXACT:
        return value == text
    if operator is Operator.SUFFIX:
        return value.endswith(text)
    if operator is Operator.RANGE:
        digits = re.fullmatch(r"([-+]?)0*([0-9]{1,19})", value)
        return digits is not None and int(digits[1] + digits[2]) in condition.bounds
    pattern = patterns.template_regex(text) if operator is Operator.TEMPLATE else text
    compiled = patterns.regex(pattern)
    return compiled and compiled.fullmatch(value) is not None


def _value_in(condition: Condition, request: Request) -> str | None:
    if condition.subject == PATH:
        return request.path
    if condition.subject == HEADER:
        return request.header(condition.name)
    return request.parameter(condition.name)


def filter_passes(metadata_filter: Node, request: Request) -> bool | Unknown:
    """Test the client's node labels, not the request itself."""
    if unknown := first_unknown(metadata_filter):
        return unknown
    hits = [
        request.node_labels.get(label["name"].text or "") == (label["value"].text or "")
        for label in metadata_filter["filterLabels"].items
    ]
    return all(hits) if metadata_filter["filterMatchCriteria"].text == "MATCH_ALL" else any(hits)


def is_skipped_by_grpc(condition: Condition) -> bool:
    """A gRPC client drops a route that tests the query, or a path that is not `/service/method`."""
    if condition.subject != PATH:
        return condition.subject == QUERY and bool(condition.operand)
    if condition.unknown or condition.operator not in LITERAL_PATHS:
        return False
    is_exact = condition.operator is Operator.EXACT
    return re.fullmatch(_CALL if is_exact else _START_OF_CALL, condition.text) is None


def _is_read_otherwise(condition: Condition, value: str | None, language: str) -> bool:
    """Java's ranges include their end, and Go takes an empty header for an absent one."""
    if condition.unknown:
        return False
    if condition.operator is Operator.RANGE:
        return language == "java" and value == str(condition.bounds.stop)
    return language == "go" and condition.operator is Operator.PRESENT and value == ""


def _passes(condition: Condition, request: Request) -> bool | Unknown:
    if request.is_proxyless and is_skipped_by_grpc(condition):
        return False
    value = _value_in(condition, request)
    passes = value_passes(condition, value)
    return not passes if _is_read_otherwise(condition, value, request.language) else passes


def judge(match: Match, request: Request) -> Verdict:
    """One condition that fails settles it, whatever else is unknown."""
    verdict = HOLDS
    parts: tuple[Condition | Node, ...] = (match.path, *match.others, *match.metadata_filters)
    for part in parts:
        passes = filter_passes(part, request) if isinstance(part, Node) else _passes(part, request)
        if passes is False:
            return Verdict(False, part)
        if passes is not True and verdict is HOLDS:
            verdict = Verdict(passes, part)
    return verdict


def why_not(verdict: Verdict, request: Request) -> str:
    """A few words on a verdict that does not hold."""
    culprit = verdict.culprit
    if isinstance(verdict.holds, Unknown):
        return f"depends on {verdict.holds}"
    if not isinstance(culprit, Condition):
        return "the client lacks these node labels"
    if culprit.subject == PATH:
        if request.is_proxyless and is_skipped_by_grpc(culprit):
            return "gRPC skips a path that is not /service/method"
        return _why_not_path(culprit, request.path)
    if request.is_proxyless and culprit.subject == QUERY:
        return "gRPC skips a rule with a query match"
    if request.is_proxyless and PROXYLESS.hides(culprit.name):
        return f"gRPC never shows {culprit.name} to a rule"
    value = _value_in(culprit, request)
    if value is None:
        return f"no {culprit.name} {'header' if culprit.subject == HEADER else 'parameter'}"
    return f"{culprit.name} is {quote(shown_sample(culprit.name, value))}"


def _why_not_path(condition: Condition, path: str) -> str:
    text = condition.text
    if condition.unknown:
        return ANOTHER_PATH
    if text == path + "/":
        return "needs the slash"
    if text + "/" == path:
        return "the path has a trailing slash"
    if condition.operator in LITERAL_PATHS:
        if _compare(condition._replace(ignore_case=True), path):
            return "the case differs"
        if path.startswith(text):
            return "matches only that exact path"
    return ANOTHER_PATH
