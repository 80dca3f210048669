"""Find our resources in what `terraform show -json` prints, and keep nothing of the rest."""

import json
import re
from collections.abc import Container, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from trafficlint import limits
from trafficlint.dialects.terraform.plan_references import member
from trafficlint.source import Source
from trafficlint.syntax.json_tree import parse_json
from trafficlint.syntax.parsed import ParseError, too_many_values
from trafficlint.tree import Node, digest

_REPLACING = (["delete", "create"], ["create", "delete"])


class Planned(NamedTuple):
    """One instance. `unknown` and each of `sensitive` mirror `values`, with true as a mark."""

    address: str
    type: str
    values: Node
    unknown: object
    # What is secret on one side of a change would be given away by the other, so both are here.
    sensitive: list[object]
    is_replaced: bool
    is_data_source: bool
    former_addresses: list[str]


class _Cursor:
    """Goes through JSON text. As one object, a large plan would take a gigabyte."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = text.index("{")
        self._keep = json.JSONDecoder().raw_decode
        self._drop = json.JSONDecoder(object_pairs_hook=len).raw_decode
        self._token = re.compile(r"[^\s,:]|\Z")

    def value(self) -> Any:
        value, self.at = self._keep(self.text, self.at)
        return value

    def members(self) -> Iterator[str]:
        """Stop at each value of an object or array, and give its key. One left unread is passed."""
        text = self.text
        is_object = text.startswith("{", self.at)
        if not (is_object or text.startswith("[", self.at)):
            return
        self.at += 1
        while not text.startswith(("]", "}"), self._next()):
            key = str(self.value()) if is_object else ""
            start = self._next()
            yield key
            if self.at == start:
                _, self.at = self._drop(text, start)
        self.at += 1

    def _next(self) -> int:
        self.at = next(self._token.finditer(self.text, self.at)).start()
        return self.at


class PlanFile:
    """`resources` are those of the `types`. Raises ValueError."""

    def __init__(self, source: Source, before: bool, types: Container[str]) -> None:
        self._types = types
        self.configuration: object = None
        self._variables: object = None
        self._source = source
        self._cursor = cursor = _Cursor(source.text)
        self._values = 0
        starts, entries = {}, []
        for key in cursor.members():
            starts[key] = cursor.at
            if key == "resource_changes":
                entries = [*self._entries()]
            elif key == "configuration":
                self.configuration = cursor.value()
            elif key == "variables":
                self._variables = cursor.value()
        if source.text[cursor.at :].strip():
            raise json.JSONDecodeError("Extra data", source.text, cursor.at)
        side = "before" if before else "after"
        if "resource_changes" not in starts:
            # A state has no changes, only values.
            cursor.at = starts.get("values") or starts.get("planned_values") or cursor.at
            entries, side = [*self._entries_of_module()], "values"
        self.resources = [each for entry in entries for each in self._planned(*entry, side)]

    @cached_property
    def origin(self) -> str:
        """What a value that is known only after apply may come from. Locals hide its real path."""
        return digest(self.configuration, self._variables)

    def _entries(self) -> Iterator[tuple[dict[str, Any], int, int]]:
        cursor = self._cursor
        for _ in cursor.members():
            start, entry = cursor.at, cursor.value()
            if str(member(entry, "type")) in self._types and not entry.get("deposed"):
                # Every value but the last ends in a comma.
                self._values += cursor.text.count(",", start, cursor.at)
                if self._values > limits.VALUES_PER_FILE:
                    raise too_many_values()
                yield entry, start, cursor.at

    def _entries_of_module(self) -> Iterator[tuple[dict[str, Any], int, int]]:
        for key in self._cursor.members():
            if key == "resources":
                yield from self._entries()
            elif key in ("root_module", "child_modules", ""):
                yield from self._entries_of_module()

    def _planned(self, entry: dict[str, Any], start: int, end: int, side: str) -> Iterator[Planned]:
        source, change = self._source, entry.get("change")
        try:
            (tree,) = parse_json(source, source.text[start:end]).documents
        except ParseError as error:
            # Python's own parser has taken what JSON does not allow, such as NaN.
            raise json.JSONDecodeError(str(error), source.text, start + error.offset) from None
        values = tree["values"] if side == "values" else tree["change"][side]
        if not values.is_mapping:
            return
        for node in values.walk():
            node.start += start
            node.end += start
            node.key_start += start
            node.key_end += start
        # The resource is shown at its address.
        head = tree["address"] or tree
        former = entry.get("previous_address")
        marks = [member(change, key) for key in ("before_sensitive", "after_sensitive")]
        yield Planned(
            str(entry.get("address")),
            entry["type"],
            Node(values.value, source, start, end, "", start + head.start, start + head.end),
            member(change, f"{side}_unknown"),
            [mark for mark in (*marks, entry.get("sensitive_values")) if mark],
            is_replaced=member(change, "actions") in _REPLACING,
            is_data_source=entry.get("mode") == "data",
            former_addresses=[str(former)] if former else [],
        )
