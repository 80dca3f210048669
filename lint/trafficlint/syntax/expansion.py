"""Parse text that is put together from pieces, and point the result back at its source.

Known variables are substituted as the shell or envsubst would. Each unknown one becomes a single
private-use character, which any YAML or JSON position accepts, and afterwards an Unknown.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from trafficlint import limits
from trafficlint.source import Source, Span
from trafficlint.syntax.parsed import Parsed, ParseError
from trafficlint.tree import REST, Node, Text, Unknown, digest, join

_FIRST_MASK = 0x100000
_MASK = "[\U00100000-\U0010fffd]"


class Piece(NamedTuple):
    """What characters `start` to `end` of the source turn into."""

    text: Text
    start: int
    end: int


def parse(source: Source, pieces: Sequence[Piece] | None = None, *, as_json: bool) -> Parsed:
    """Parse a whole source, or the text that `pieces` of it make up."""
    if pieces is None:
        return _parse(source, source.text, as_json, masks=None)
    expansion = _Expansion(source, pieces, as_json)
    try:
        parsed = _parse(source, expansion.text, as_json, expansion.masks)
    except ParseError as error:
        error.offset = expansion.start(error.offset)
        raise
    expansion.restore(parsed)
    return parsed


def _parse(source: Source, text: str, as_json: bool, masks: re.Pattern[str] | None) -> Parsed:
    if as_json:
        from trafficlint.syntax.json_tree import parse_json

        return parse_json(source, text, masks)
    from trafficlint.syntax.yaml_tree import parse_yaml

    return parse_yaml(source, text)


class _Expansion:
    def __init__(self, source: Source, pieces: Sequence[Piece], as_json: bool) -> None:
        self.source = source
        self.masks = re.compile(f"({_MASK})")
        self.mask_of: dict[Unknown, str] = {}
        self.pieces: list[Piece] = []
        self.offsets: list[int] = []
        size = 0
        for piece in pieces:
            if text := self.masked(piece.text):
                self.pieces.append(Piece(text, piece.start, piece.end))
                self.offsets.append(size)
                size += len(text)
        if size > limits.SOURCE_BYTES:
            raise limits.LimitError(
                f"its variables expand past the limit of {limits.SOURCE_BYTES // limits.MIB} MiB"
            )
        self.unknown_of = {mask: hole for hole, mask in self.mask_of.items()}
        self.text = "".join(str(piece.text) for piece in self.pieces)
        # A placeholder alone on a line, unless it is the value of the key above, adds lines.
        self.gaps: list[tuple[int, str]] = []
        if not as_json and self.mask_of:
            self.text = re.sub(rf"(?m)^[ \t]*{_MASK}+[ \t]*\r?$", self.blank_gap, self.text)

    def masked(self, text: Text) -> str:
        if isinstance(text, str):
            return text
        return "".join(part if isinstance(part, str) else self.mask(part) for part in text.pieces())

    def mask(self, hole: Unknown) -> str:
        mask = self.mask_of.setdefault(hole, chr(_FIRST_MASK + len(self.mask_of)))
        amount, unit = len(self.mask_of), "different placeholders"
        limits.keep_within(limits.PLACEHOLDERS, amount, "it has more than", unit)
        return mask

    def blank_gap(self, line: re.Match[str]) -> str:
        masks = line[0].strip()
        self.gaps.append((line.start() + line[0].index(masks), masks))
        return line[0].replace(masks, " " * len(masks)).replace("\t", " ")

    def start(self, offset: int) -> int:
        """Where in the source the character at this offset comes from."""
        if not self.pieces:
            return 0
        index = bisect_right(self.offsets, offset) - 1
        return self.within(index, offset, otherwise=self.pieces[index].start)

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where in the source a stretch comes from."""
        first = self.start(start)
        if end == 0:
            return first, first
        index = bisect_left(self.offsets, end) - 1
        return first, max(first, self.within(index, end, otherwise=self.pieces[index].end))

    def within(self, index: int, offset: int, otherwise: int) -> int:
        """Only a piece that is as long as its source has places inside it."""
        text, start, end = self.pieces[index]
        return start + offset - self.offsets[index] if len(str(text)) == end - start else otherwise

    def unmasked(self, text: str) -> Text:
        if text.isascii():
            return text
        return join(self.unknown_of.get(run, run) for run in self.masks.split(text))

    def restore(self, parsed: Parsed) -> None:
        """Turn masks into Unknowns, and offsets in the expansion into offsets in the source."""
        starts = [document.start for document in parsed.documents]
        for offset, masks in self.gaps:
            lines = self.unmasked(masks)
            # The indent says which block the lines go into.
            indent = offset - self.text.rfind("\n", 0, offset)
            unknown = Unknown.named(str(lines), optional=True, origin=digest(lines, indent))
            gap = Node(unknown, self.source, offset, offset + len(masks))
            if starts:
                _leave_open(parsed.documents[max(bisect_right(starts, offset) - 1, 0)], gap)
        roots = [*parsed.documents, *(dropped for _, dropped in parsed.duplicates)]
        holes: dict[str, None] = {}
        for node in {id(node): node for root in roots for node in root.walk()}.values():
            node.start, node.end = self.locate(node.start, node.end)
            if node.key:
                node.key_start, node.key_end = self.locate(node.key_start, node.key_end)
            if type(node.value) is str:
                node.value = self.unmasked(node.value)
            elif type(node.value) is dict:
                self.open_unknown_keys(node.value)
            if type(node.value) is Unknown:
                holes |= dict.fromkeys(node.value.holes)
        for marks in (parsed.anchors, parsed.tags):
            marks[:] = [
                (name, Span(self.source, *self.locate(span.start, span.end)))
                for name, span in marks
            ]
        parsed.unknowns = [*holes]

    def open_unknown_keys(self, fields: dict[str, Node]) -> None:
        for name in [name for name in fields if not name.isascii()]:
            if isinstance(key := self.unmasked(name), Unknown):
                field = fields.pop(name)
                # The value is dropped, and so is that of any earlier unknown key.
                lost = [field, fields[REST]] if REST in fields else [field]
                dropped = [*map(self.written, lost)]
                field.value = key._replace(optional=True).depending_on(dropped)
                fields[REST] = field

    def written(self, node: Node) -> object:
        """The plain value of a node that is not yet restored. A mask means nothing elsewhere."""
        if type(node.value) is dict:
            return {self.unmasked(key): self.written(child) for key, child in node.value.items()}
        if node.is_list:
            return [*map(self.written, node.items)]
        return self.unmasked(node.text) if node.text else node.value


def _leave_open(node: Node, gap: Node) -> None:
    """The unknown lines at `gap` may continue any block that is open there."""
    if type(node.value) is dict:
        earlier = [child for child in node.fields.values() if child.key_start <= gap.start]
        rest = node.value.setdefault(REST, gap.holding(gap.value))
        if rest.unknown and rest.start != gap.start:
            rest.value = rest.unknown.depending_on(gap.value)
    elif type(node.value) is list:
        at = bisect_right(node.value, gap.start, key=lambda item: item.start)
        earlier = [node.value[at - 1]] if at else []
        node.value.insert(at, gap.holding(gap.value))
    else:
        node.value = gap.value if node.absent else node.value
        return
    if earlier:
        _leave_open(earlier[-1], gap)
