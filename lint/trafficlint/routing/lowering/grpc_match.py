"""A gRPC route's matches as tests of the path, which is /service/method, and of headers."""

import re2

from trafficlint.logic import first_unknown
from trafficlint.model import patterns
from trafficlint.model.condition import HEADER, PATH, Condition, Match, Operator
from trafficlint.tree import INVALID, Node, Text, Unknown, join

REGULAR_EXPRESSION = "REGULAR_EXPRESSION"
METHOD_NAMES = ("grpcService", "grpcMethod")
_ANY_NAME = "[^/]+"
# An escape, a class or a character.
_TOKEN = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|."
_STARTS, _ENDS = ("^", r"\A"), ("$", r"\z")


def _unanchored(pattern: str) -> str | None:
    """Without the anchors around each of its branches. None if it has others."""
    tokens = ["|", *re2.findall(_TOKEN, pattern), "|"]
    kept, depth = "", 0
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        depth += (token == "(") - (token == ")")
        if token not in _STARTS + _ENDS:
            kept += token
        elif depth or (before if token in _STARTS else after) != "|":
            return None
    return kept


def _name_regex(pattern: Text) -> tuple[Text, Unknown | None]:
    """A regex for one name in a form that can stand inside another, and why it cannot, if so."""
    if isinstance(pattern, Unknown):
        return pattern, None
    if patterns.regex(pattern) is None:
        return pattern, INVALID.depending_on(pattern)
    bare = _unanchored(pattern)
    if bare is None:
        # They would mean the path's ends, not the name's.
        return pattern, Unknown.named(f"the anchors in {pattern}")
    return f"(?:{bare})" if "|" in bare or "(?" in bare else bare, None


def _method(node: Node) -> Condition:
    names = [node[key] for key in METHOD_NAMES]
    service, method = (name.partial_text or "" for name in names)
    if not (service or method):
        return Condition(PATH, Operator.ANY, node)
    kind, case = node["type"], node["caseSensitive"]
    if open_choice := kind.unknown or first_unknown(*(name for name in names if not name)):
        return Condition(PATH, Operator.ANY, node, unknown=open_choice)
    doubt, ignores_case = case.unknown, False
    if kind.text == REGULAR_EXPRESSION:
        service, about_service = _name_regex(service or _ANY_NAME)
        method, about_method = _name_regex(method or _ANY_NAME)
        operator, doubt = Operator.REGEX, about_service or about_method
    elif service:
        operator, ignores_case = Operator.EXACT if method else Operator.PREFIX, case.flag is False
    else:
        operator, service = Operator.REGEX, _ANY_NAME
        method = re2.escape(method) if isinstance(method, str) else method
        method = join(["(?i)", method]) if case.flag is False else method
    operand = node.holding(join(["/", service, "/", method]))
    text, unknown = operand.text or "", doubt or operand.unknown
    return Condition(
        PATH, operator, operand, text, "method", ignore_case=ignores_case, unknown=unknown
    )


def _header(node: Node) -> Condition:
    key, value, kind = node["key"], node["value"], node["type"]
    operator = Operator.REGEX if kind.text == REGULAR_EXPRESSION else Operator.EXACT
    return Condition(
        HEADER,
        Operator.ANY if kind.unknown else operator,
        value,
        value.text or "",
        field="value",
        name=(key.text or "").lower(),
        unknown=key.unknown or kind.unknown or value.unknown or (None if key.text else INVALID),
        node=node,
    )


def grpc_match(node: Node) -> Match:
    return Match(node, _method(node["method"]), tuple(map(_header, node["headers"].items)))


def regexes_in(match: Node) -> list[Node]:
    method = match["method"]
    pairs = [(method, key) for key in METHOD_NAMES] + [(h, "value") for h in match["headers"].items]
    return [holder[key] for holder, key in pairs if holder["type"].text == REGULAR_EXPRESSION]
