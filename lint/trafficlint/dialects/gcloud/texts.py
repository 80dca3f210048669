"""All the shell text that one run reads, in one range of offsets.

A run crosses files, and reads strings as scripts. Each such text gets offsets of its own, so a
value needs only two numbers to say where it was written.
"""

from bisect import bisect_right
from typing import NamedTuple

from trafficlint.dialects.gcloud.values import FILLER, FlatText, Value, extent
from trafficlint.source import Source, Span
from trafficlint.syntax.expansion import Piece
from trafficlint.syntax.shell.tree import Literal

# Keeps the end of one text from looking adjacent to the start of the next.
_GAP = 8


class _Unit(NamedTuple):
    """A file's text, or that of a `string` which is read as a script."""

    base: int
    text: str
    source: Source
    string: FlatText | None = None


class Texts:
    def __init__(self, first: Source) -> None:
        self._units = [_Unit(0, first.text, first)]
        self._bases = [0]

    def add(self, source: Source, string: FlatText | None = None) -> int:
        """Add a file's text, or a string from that file, and give its first offset."""
        last = self._units[-1]
        base = last.base + len(last.text) + _GAP
        self._units.append(_Unit(base, (string or source).text, source, string))
        self._bases.append(base)
        return base

    def _unit_at(self, offset: int) -> _Unit:
        return self._units[bisect_right(self._bases, offset) - 1]

    def source_at(self, offset: int) -> Source:
        return self._unit_at(offset).source

    def between(self, start: int, end: int) -> str:
        """The shell text as the parser saw it."""
        unit = self._unit_at(start)
        return unit.text[start - unit.base : max(end - unit.base, 0)]

    def value_between(self, start: int, end: int) -> Value:
        return self.literal(Literal(self.between(start, end), start, end))

    def literal(self, part: Literal) -> Value:
        """Plain text, with the holes that the string around it had."""
        unit = self._unit_at(part.start)
        text, start, end, _ = part
        is_verbatim = len(text) == end - start
        if unit.string is None or not (is_verbatim or FILLER in text):
            return (Piece(text, start, end),)
        pieces = []
        for piece in unit.string.between(start - unit.base, end - unit.base):
            size = len(piece.text) if isinstance(piece.text, str) else len(FILLER)
            pieces.append(type(piece)(piece.text, start, start + size))
            start += size
        return (*pieces,)

    def span(self, start: int, end: int) -> Span:
        """Where it is in a file, through any strings that it came by."""
        base, text, source, string = self._unit_at(start)
        start = min(start - base, len(text))
        end = max(start, min(end - base, len(text)))
        if string is None:
            return Span(source, start, end)
        pieces = string.between(start, end)
        return self.span(pieces[0].start, pieces[0].start if start == end else pieces[-1].end)

    def span_of(self, value: Value) -> Span:
        return self.span(*extent(value))

    def in_one_file(self, value: Value) -> tuple[Source, Value]:
        """The file that has most of it, and the value with that file's own offsets."""
        spans = [self.span(piece.start, piece.end) for piece in value]
        place = max(spans, key=lambda span: span.end - span.start)
        pieces = []
        for piece, span in zip(value, spans, strict=True):
            is_there = span.source is place.source
            place = span if is_there else place._replace(start=place.end)
            pieces.append(piece._replace(start=place.start, end=place.end))
        return place.source, (*pieces,)
