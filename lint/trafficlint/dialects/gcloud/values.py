"""Shell text that remembers where each part of it was written."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, islice
from typing import TypeAlias

from trafficlint.source import Source
from trafficlint.syntax.expansion import Piece
from trafficlint.syntax.placeholders import find_pieces
from trafficlint.tree import Text, Unknown, join

# Never empty, so that even "" has a place. Each unknown piece is a single hole.
Value: TypeAlias = tuple[Piece, ...]
# Stands for a hole in text that is searched or parsed.
FILLER = "\ue000"
_STRUCTURED = re.compile(r"^\s*(--|\{)|\s--|\n|^\w+: ")


class Default(Piece):
    """The fallback in `${NAME:-fallback}`, which the caller may replace."""

    __slots__ = ()


def plain(text: Text) -> Value:
    """A value that is written nowhere."""
    return (Piece(text, 0, 0),)


def compact(pieces: Sequence[Piece]) -> Value:
    """Without empty pieces, unless nothing else gives it a place."""
    return (*[piece for piece in pieces if piece.text],) or (pieces[0],)


def used_at(value: Value, start: int, end: int) -> Value:
    """A plain value is reported where it is used; flags and documents, where they are written."""
    if value[0].end and _STRUCTURED.search(str(text_of(value))):
        return value
    return (*[type(piece)(piece.text, start, end) for piece in value],)


def steps_for(value: Value) -> int:
    """What it costs to copy or search a value."""
    return len(value) + sum([len(piece.text) for piece in value]) // 64


def as_default(value: Value) -> Value:
    """Whoever starts the script or job may give another."""
    return (*(Default(*piece) for piece in value),)


def text_of(value: Value) -> Text:
    return value[0].text if len(value) == 1 else join(piece.text for piece in value)


def texts_of(values: Iterable[Value] | None) -> list[Text] | None:
    return None if values is None else [*map(text_of, values)]


def known(value: Value) -> str | None:
    text = value[0].text if len(value) == 1 else text_of(value)
    return text if isinstance(text, str) else None


def opening(value: Value) -> str:
    """The text before the first hole."""
    text = text_of(value)
    return text if isinstance(text, str) else text.parts[0]


def has_text(value: Value) -> bool:
    """Whether it is more than holes and blanks."""
    return any(isinstance(piece.text, str) and piece.text.strip() for piece in value)


def is_spread(value: Value) -> bool:
    """Whether this stands for any number of words, as an unknown `"$@"` does."""
    text = value[0].text
    return len(value) == 1 and isinstance(text, Unknown) and text.optional


def extent(value: Value) -> tuple[int, int]:
    """Where it is written. Of a value from scattered places, the last unbroken run."""
    if len(value) == 1:
        return value[0].start, value[0].end
    pieces = compact(value)
    _, start, end = pieces[-1]
    for piece in reversed(pieces[:-1]):
        # A few quotes may lie between two pieces of one word.
        if not 0 <= start - piece.end <= 3 and piece.start != start:
            break
        start = piece.start
    return start, end


def standing_for(value: Value, text: Text) -> Value:
    return (Piece(text, *extent(value)),)


def cut(piece: Piece, start: int, end: int | None = None) -> Piece:
    whole, first, last = piece
    assert isinstance(whole, str)
    text = whole[start:end]
    if len(whole) == last - first:
        first = min(first + start, last)
        last = first + len(text)
    return type(piece)(text, first, last)


def split(value: Value, pattern: str, most: int | None = None) -> list[Value]:
    """Split where the regular expression matches, up to `most` times."""
    flat = FlatText(value)
    parts, done = [], 0
    for separator in islice(re.finditer(pattern, flat.text), most):
        parts.append(flat.between(done, separator.start()))
        done = separator.end()
    return [*parts, flat.after(done)] if parts else [flat.pieces]


def split_at_equals(value: Value) -> list[Value]:
    """`NAME=VALUE` as two values, and any other as one. Every word of a command comes here."""
    piece = value[0]
    if len(value) > 1 or not isinstance(piece.text, str):
        return split(value, "=", 1)
    at = piece.text.find("=")
    return [value] if at < 0 else [(cut(piece, 0, at),), (cut(piece, at + 1),)]


def words_in(value: Value) -> list[Value]:
    return [word for word in split(value, r"[ \t\r\n]+") if text_of(word)]


def joined(values: Iterable[Value], separator: Text) -> Value:
    pieces: list[Piece] = []
    for value in values:
        if pieces:
            pieces.append(Piece(separator, pieces[-1].end, pieces[-1].end))
        pieces += value
    return (*pieces,)


def ending_line(value: Value) -> Value:
    return (*value, Piece("\n", value[-1].end, value[-1].end))


def trimmed(value: Value, characters: str) -> Value:
    """Without those characters at its end."""
    flat = FlatText(value)
    return flat.between(0, len(flat.text.rstrip(characters)))


def has_placeholders(values: Iterable[Value], variables: Mapping[str, str]) -> bool:
    texts = [piece.text for value in values for piece in value if isinstance(piece.text, str)]
    return find_pieces(Source("", "\n".join(texts)), variables) is not None


def with_placeholders(value: Value, variables: Mapping[str, str]) -> Value:
    """Make holes of what envsubst or a templating tool has yet to fill in."""
    pieces: list[Piece] = []
    for piece in value:
        text = piece.text
        parts = find_pieces(Source("", text), variables) if isinstance(text, str) else None
        if parts is None:
            pieces.append(piece)
        else:
            pieces += (cut(piece, part.start, part.end)._replace(text=part.text) for part in parts)
    return compact(pieces)


class FlatText:
    """A value as one string, with a filler for each hole, and the way back from a part of it."""

    def __init__(self, value: Value) -> None:
        self.pieces = compact(value)
        texts = [piece.text if isinstance(piece.text, str) else FILLER for piece in self.pieces]
        self.text = "".join(texts)
        self._offsets = [0, *accumulate(map(len, texts[:-1]))]

    def between(self, start: int, end: int) -> Value:
        first = bisect_right(self._offsets, start) - 1
        pieces = []
        for index in range(first, max(bisect_left(self._offsets, end), first + 1)):
            piece, offset = self.pieces[index], self._offsets[index]
            if isinstance(piece.text, str):
                piece = cut(piece, max(start - offset, 0), end - offset)
            elif not start <= offset < end:
                piece = piece._replace(text="")
            pieces.append(piece)
        return (*pieces,)

    def after(self, start: int) -> Value:
        return self.between(start, len(self.text))
