"""Explain the values that a schema refuses. A validator finds them, and the words are here."""

import re
from collections.abc import Iterator
from datetime import date, datetime

from trafficlint.edits import replace_text, replace_value
from trafficlint.finding import Finding, Fix, Severity, found
from trafficlint.rule_ids import RuleId
from trafficlint.shape.schema import Schema, Shape
from trafficlint.shape.validator import Refusal
from trafficlint.syntax.durations import parse_duration
from trafficlint.tree import INVALID, Node
from trafficlint.wording import closest, count, quote, series

_TYPE_NAMES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}
_NOUNS = {dict: "a mapping", list: "a list", date: "a date", datetime: "a time"}
# The help, and the fix if there is one.
Remedy = tuple[str, Fix | None]
# By either keyword: the low one, the high one, and what they count.
_BOUNDS = {
    "minimum": ("minimum", "maximum", ""),
    "minLength": ("minLength", "maxLength", "character"),
    "minItems": ("minItems", "maxItems", "item"),
}
_BOUNDS |= {high: (low, high, unit) for low, high, unit in _BOUNDS.values()}


def explain_values(root: Node, refusals: list[Refusal], schema: Schema) -> list[Finding]:
    findings: list[Finding] = []
    refused: dict[int, Node] = {}
    known_items: dict[int, list[Node]] = {}
    # A value of the wrong type may fail other keywords too, which would say less.
    for path, keyword in sorted(refusals, key=lambda refusal: refusal.keyword != "type"):
        node, shape, name = root, schema.root, "the document"
        for step in path:
            if isinstance(step, int):
                if id(node) not in known_items:
                    known_items[id(node)] = [item for item in node.items if not item.unknown]
                node, name = known_items[id(node)][step], f"an item of {name}"
            else:
                node = node[step]
                name = f"`{node.key or step}`"
            shape = shape.fields.get(str(step)) or shape.item or shape
        if keyword == "required":
            findings += _missing(node, shape, name)
        elif id(node) not in refused:
            refused[id(node)] = node
            findings.append(_explain(keyword, node, shape, name, schema))
    for node in refused.values():
        node.value = INVALID.depending_on(node.plain())
    return findings


def _missing(node: Node, shape: Shape, name: str) -> Iterator[Finding]:
    for key in shape.keywords["required"]:
        if node[key].absent:
            node.fields[key] = node.holding(INVALID)
            yield found(
                node, f"{name} has no `{key}`", help=f"add `{key}`", rule=RuleId.MISSING_FIELD
            )


def _shown(node: Node) -> str:
    return _NOUNS.get(type(node.value)) or quote(node.value)


def _explain(keyword: str, node: Node, shape: Shape, name: str, schema: Schema) -> Finding:
    if keyword in _BOUNDS:
        return _out_of_range(keyword, node, shape, name)
    if shape.choices:
        return _not_a_choice(node, shape, name, schema)
    if form := shape.keywords.get("patternErrorMessage"):
        message, help = f"{name} cannot be {_shown(node)}", f"it must be {form}"
    else:
        wanted = _TYPE_NAMES.get(shape.type, "valid")
        message, help = f"{name} must be {wanted}, not {_shown(node)}", f"write {wanted} here"
    help, fix = _as_duration(node, shape) or _requoted(node, shape) or (help, None)
    return found(node, message, help=help, fix=fix, rule=RuleId.INVALID_VALUE)


def _not_a_choice(node: Node, shape: Shape, name: str, schema: Schema) -> Finding:
    choices = shape.real_choices
    message, help = f"{name} cannot be {_shown(node)}", f"use {series(choices, 'or', most=12)}"
    severity, fix = Severity.ERROR, None
    if meant := closest(str(node.value), choices, cutoff=0.75):
        help, fix = f"did you mean {meant}?", replace_text(node, meant)
    elif schema.date and re.fullmatch(r"[A-Z][A-Z0-9_]*", node.text or ""):
        # Google adds values, so only a typo or a malformed one is sure to be refused.
        severity = Severity.WARNING
        message = f"{name} has no value {_shown(node)} in the API of {schema.date}"
    return found(node, message, help=help, at_most=severity, fix=fix, rule=RuleId.INVALID_VALUE)


def _as_duration(node: Node, shape: Shape) -> Remedy | None:
    """Compute writes a time as a mapping, and the other APIs as text."""
    seconds = parse_duration(str(node.value))
    if seconds is not None and "seconds" in shape.fields:
        whole, nanos = divmod(round(seconds * 1e9), 10**9)
        fields = f"seconds: {whole}, nanos: {nanos}" if nanos else f"seconds: {whole}"
        return f"write it as {{{fields}}}", None
    if not shape.keywords.get("patternErrorMessage", "").startswith("seconds"):
        return None
    if seconds is not None:
        text = _in_seconds(seconds)
        return f'write it in seconds: "{text}"', replace_value(node, text)
    if node.fields and node.fields.keys() <= {"seconds", "nanos"}:
        parts = [parse_duration(str(node[key].value)) or 0 for key in ("seconds", "nanos")]
        text = _in_seconds(parts[0] + parts[1] / 1e9)
        return f'that is how a URL map writes it; here it is "{text}"', None
    return None


def _in_seconds(seconds: float) -> str:
    return f"{seconds:.9f}".rstrip("0").rstrip(".") + "s"


def _requoted(node: Node, shape: Shape) -> Remedy | None:
    """For a value that is right but for its quotes."""
    value, written = node.value, node.span.text
    if shape.type == "string":
        is_bare = isinstance(value, int | float | date) and "pattern" not in shape.keywords
        if is_bare or isinstance(value, bool):
            return f"put it in quotes: {quote(written)}", replace_value(node, written, safe=True)
    elif isinstance(value, str):
        if shape.type in ("integer", "number") and re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value):
            return "drop the quotes", replace_value(node, int(value), safe=True)
        if shape.type == "boolean" and value.lower() in ("true", "false"):
            return "drop the quotes", replace_value(node, value.lower() == "true", safe=True)
    return None


def _out_of_range(keyword: str, node: Node, shape: Shape, name: str) -> Finding:
    low_key, high_key, unit = _BOUNDS[keyword]
    low, high = shape.keywords.get(low_key), shape.keywords.get(high_key)
    too_low = keyword == low_key
    side = "below the minimum" if too_low else "above the maximum"
    limit = f"{side} of {shape.keywords[keyword]:,}"
    if not unit:
        message = f"{name} is {_shown(node)}, {limit}"
    elif size := len(node.text or node.items):
        message = f"{name} has {count(size, unit)}, {limit}"
    else:
        message = f"{name} is empty"
    # A minimum of -1 is a special value, not the start of a range.
    if low not in (None, -1) and high is not None and max(-low, high) < 2**31 - 1:
        allowed = f"{low:,} to {high:,}"
    else:
        allowed = f"at least {low:,}" if too_low else f"at most {high:,}"
    if unit:
        allowed += f" {unit}" if allowed.endswith(" 1") else f" {unit}s"
    return found(node, message, help=f"use {allowed}", rule=RuleId.OUT_OF_RANGE)
