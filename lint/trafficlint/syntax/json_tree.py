"""JSON to a tree. The standard library gives the verdict; one scan then finds the spans."""

import json
import re
from functools import cache
from typing import Any

from trafficlint import limits
from trafficlint.source import Source
from trafficlint.syntax.parsed import Parsed, ParseError, too_deep, too_many_values
from trafficlint.tree import Node

# The first form is much the faster, and takes any string whose next quote follows no backslash.
_STRING = r'"[^"]*+(?<!\\)"|"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_BARE = r'[^\s,:\[\]{}"]++'
_ENTRY = re.compile(rf"[ \t\r\n,]*+(?:({_STRING})\s*+:\s*+|)({_STRING}|[\[\]{{}}]|{_BARE})")
_WORDS = {"true": True, "false": False, "null": None}


def parse_json(source: Source, text: str, masks: re.Pattern[str] | None = None) -> Parsed:
    """Offsets in the result are those of `text`. A bare word that holds a mask is a string."""
    _check_syntax(_without_bare_masks(text, masks) if masks else text)
    parsed = Parsed()
    parent = Node(parsed.documents, source, 0, 0)
    siblings: Any = parent.value
    ancestors: list[Node] = []
    values = 0
    # A few keys and words come up thousands of times, so each is decoded and stored once.
    decoded = cache(_scalar)
    for entry in _ENTRY.finditer(text, 0, len(text.rstrip())):
        key, token = entry.groups()
        if token in "]}":
            parent.end = entry.end()
            parent = ancestors.pop()
            siblings = parent.value
            continue
        start, end = entry.span(2)
        opens = token in "[{"
        value = ([] if token == "[" else {}) if opens else decoded(token)
        if key is None:
            node = Node(value, source, start, end)
            siblings.append(node)
        else:
            name = decoded(key)
            key_start, key_end = entry.span(1)
            node = Node(value, source, start, end, name, key_start, key_end)
            if name in siblings:
                parsed.duplicates.append((node, siblings[name]))
            siblings[name] = node
        if opens:
            ancestors.append(parent)
            parent, siblings = node, value
            if len(ancestors) > limits.NESTING_DEPTH:
                raise too_deep()
        values += 1
        if values > limits.VALUES_PER_FILE:
            raise too_many_values()
    return parsed


def _scalar(token: str) -> Any:
    if token[0] == '"':
        # A lone surrogate is not text.
        return json.loads(token).encode(errors="replace").decode() if "\\" in token else token[1:-1]
    if token in _WORDS:
        return _WORDS[token]
    try:
        return int(token) if token.lstrip("-").isdigit() else float(token)
    except ValueError:  # It holds a mask, or has thousands of digits.
        return token


def _without_bare_masks(text: str, masks: re.Pattern[str]) -> str:
    def stand_in(token: re.Match[str]) -> str:
        word = token[0]
        return "0".ljust(len(word)) if word[0] != '"' and masks.search(word) else word

    return re.sub(f"{_STRING}|{_BARE}", stand_in, text)


def _check_syntax(text: str) -> None:
    def refuse_constant(word: str) -> None:
        offset = next(
            entry.start(2) for entry in _ENTRY.finditer(text) if entry[2].startswith(word)
        )
        raise ParseError(f"{word} is not a JSON value", offset, "write a number")

    # Counting is far cheaper than parsing, and every value but the last ends in a comma.
    if text.count(",") > 4 * limits.VALUES_PER_FILE:
        raise too_many_values()
    try:
        json.loads(text, parse_int=len, parse_constant=refuse_constant, object_pairs_hook=len)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError as error:
        raise _explain(error, text) from None


def _explain(error: json.JSONDecodeError, text: str) -> ParseError:
    before, here = text[: error.pos].rstrip(), text[error.pos : error.pos + 2]
    if "trailing comma" in error.msg or (before.endswith(",") and here[:1] in ("]", "}")):
        offset = text.rfind(",", 0, error.pos + 1)
        return ParseError("JSON allows no comma after the last item", offset, "delete the comma")
    if here.startswith(("//", "/*", "#")):
        return ParseError("JSON has no comments", error.pos, "delete the comment, or use YAML")
    if error.pos >= len(text.rstrip()):
        return ParseError("it ends too early", len(before), "close the open brackets")
    if error.msg.startswith("Unterminated string"):
        return ParseError("a quote is never closed", error.pos, "close the quote")
    return ParseError(error.msg[0].lower() + error.msg[1:].removesuffix(" at"), error.pos)
