"""The tests that a rule puts to a request's path, headers and query."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from trafficlint.secrecy import is_secret_header
from trafficlint.tree import ABSENT, INVALID, Node, Unknown, digest

PATH, HEADER, QUERY = "path", "header", "query"
_INT64 = 2**63


class Operator(StrEnum):
    # No test is written, so this one is false.
    ANY = ""
    EXACT = "exact"
    PREFIX = "prefix"
    SUFFIX = "suffix"
    REGEX = "regex"
    TEMPLATE = "template"
    PRESENT = "present"
    RANGE = "range"


# The operators that compare a path as plain text.
LITERAL_PATHS = (Operator.PREFIX, Operator.EXACT)
# Those that take every path which starts with their text.
PREFIX_PATHS = (Operator.PREFIX, Operator.ANY)
# By subject. Google's APIs agree on these names.
OPERATORS = {
    PATH: {
        "prefixMatch": Operator.PREFIX,
        "fullPathMatch": Operator.EXACT,
        "regexMatch": Operator.REGEX,
        "pathTemplateMatch": Operator.TEMPLATE,
    },
    HEADER: {
        "exactMatch": Operator.EXACT,
        "prefixMatch": Operator.PREFIX,
        "suffixMatch": Operator.SUFFIX,
        "regexMatch": Operator.REGEX,
        "presentMatch": Operator.PRESENT,
        "rangeMatch": Operator.RANGE,
    },
    QUERY: {
        "exactMatch": Operator.EXACT,
        "regexMatch": Operator.REGEX,
        "presentMatch": Operator.PRESENT,
    },
}


class Condition(NamedTuple):
    """One test. If `unknown` is set, the answer depends on it and the rest may be blank."""

    subject: str
    operator: Operator
    operand: Node
    text: str = ""
    # The API's name for the operand, for messages.
    field: str = ""
    # A header's name is in lower case.
    name: str = ""
    ignore_case: bool = False
    invert: bool = False
    # The integers that a range takes.
    bounds: range = range(0)
    unknown: Unknown | None = None
    # A header's or query parameter's list entry.
    node: Node = ABSENT

    @property
    def takes_every_path(self) -> bool:
        return self.operator in PREFIX_PATHS and self.text in ("", "/")


class Match(NamedTuple):
    """One of a rule's alternatives: a match rule, or one path of a path rule. All must hold."""

    node: Node
    path: Condition
    # Headers, then query parameters.
    others: tuple[Condition, ...] = ()
    metadata_filters: tuple[Node, ...] = ()


ANY_REQUEST = Match(ABSENT, Condition(PATH, Operator.ANY, ABSENT))


class MatchFields(NamedTuple):
    """What a kind calls the parts of an HTTP match. The mappings are by subject."""

    lists: Mapping[str, str]
    names: Mapping[str, str]
    range_ends: tuple[str, str]

    def read(self, node: Node) -> Match:
        # Most matches are one path and nothing else, and a large map has thousands.
        if type(node.value) is dict and len(node.value) == 1:
            ((field, operand),) = node.value.items()
            operator = OPERATORS[PATH].get(field)
            if operator and type(operand.value) is str:
                return Match(node, Condition(PATH, operator, operand, operand.value, field))
        field, operator, operand = _test_in(node, PATH)
        unknown, ignore_case = operand.unknown, node["ignoreCase"]
        path = Condition(PATH, operator, operand, operand.text or "", field, unknown=unknown)
        if not ignore_case.absent:
            path = path._replace(
                ignore_case=bool(ignore_case.flag) and operator in LITERAL_PATHS,
                unknown=unknown or ignore_case.unknown,
            )
        others = [
            self._named_condition(entry, subject)
            for subject, key in self.lists.items()
            for entry in node[key].items
        ]
        return Match(node, path, tuple(others), tuple(node["metadataFilters"].items))

    def _named_condition(self, node: Node, subject: str) -> Condition:
        field, operator, operand = _test_in(node, subject)
        name, invert = node[self.names[subject]], node["invertMatch"]
        spelt, text = name.text or "", operand.text or ""
        key = spelt.lower() if subject == HEADER else spelt
        # Most are a name and the text to compare it with.
        if spelt and text and invert.absent:
            return Condition(subject, operator, operand, text, field, key, node=node)
        unknown = name.unknown or invert.unknown or operand.unknown
        if unknown and any(unknown.parts) and is_secret_header(spelt):
            # Answers say what they depend on, and the text around a hole is part of the secret.
            unknown = Unknown.named(" and ".join(unknown.holes), origin=digest(unknown))
        bounds = range(0)
        if operator is Operator.RANGE:
            start, end = (operand[each] for each in self.range_ends)
            unknown = unknown or start.unknown or end.unknown
            bounds = range(max(start.integer or 0, -_INT64), min(end.integer or 0, _INT64))
        if unknown is None and (name.absent or not operator):
            unknown = INVALID
        return Condition(
            subject,
            operator,
            operand,
            text,
            field,
            name=key,
            invert=bool(invert.flag),
            bounds=bounds,
            unknown=unknown,
            node=node,
        )


def _test_in(node: Node, subject: str) -> tuple[str, Operator, Node]:
    """The field that holds a match's test, its operator and its operand."""
    operators, fields = OPERATORS[subject], node.fields
    # Beside a real test, a blank one is a client's way of writing "not set".
    blank = None
    for field in operators:
        if fields.get(field):
            if fields[field].value:
                return field, operators[field], fields[field]
            blank = blank or field
    if blank:
        return blank, operators[blank], fields[blank]
    maybe = next((node[field] for field in operators if not node[field].absent), node)
    return "", Operator.ANY, maybe
