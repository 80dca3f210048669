"""A route's changes to headers, and what they make of a request's."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from trafficlint.secrecy import HIDDEN, is_secret_header
from trafficlint.tree import Node, Text, Unknown

Headers = tuple[tuple[Text, Text], ...]


class Direction(StrEnum):
    REQUEST = "request"
    RESPONSE = "response"


class Verb(StrEnum):
    REMOVE = "remove"
    SET = "set"
    APPEND = "append"


class HeaderEdit(NamedTuple):
    """`verb` is an Unknown when `replace` is. `name` is in lower case."""

    direction: Direction
    verb: Text
    name: Text
    value: Text = ""


def shown_value(name: Text, value: Text) -> str:
    """Answers end up in logs and on pull requests, so what may be a credential is left out."""
    return HIDDEN if value and is_secret_header(str(name)) else str(value)


def header_name(node: Node) -> Text:
    return node.unknown or str(node.value).lower()


def edited(headers: Iterable[tuple[str, str]], edits: Iterable[HeaderEdit]) -> Headers:
    """A request's headers after the edits, in lower case. A `{variable}` stays as written."""
    result: list[tuple[Text, Text]] = [(name.lower(), value) for name, value in headers]
    for direction, verb, name, value in edits:
        if direction != Direction.REQUEST:
            continue
        others = [header for header in result if header[0] != name]
        if isinstance(verb, Unknown) and len(others) < len(result):
            result = [*others, (name, verb)]
        elif verb == Verb.REMOVE:
            result = others
        else:
            result = [*(result if verb == Verb.APPEND else others), (name, value)]
    return tuple(result)
