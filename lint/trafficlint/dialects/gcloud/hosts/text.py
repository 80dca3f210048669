"""The lines of a file that holds shell, and the replacing of that file's own variables."""

import re
from collections.abc import Callable, Iterator

from trafficlint import limits
from trafficlint.dialects.gcloud.values import FlatText, Value, reported_at, text_of
from trafficlint.source import Source
from trafficlint.syntax.expansion import Piece

_CHARACTERS_PER_STEP = 64


def placed(value: Value, use: Value) -> Value:
    """As in a script: a plain value is reported where it is used, and flags where written."""
    if value[0].end and re.search(r"(^|\s)--|\n", str(text_of(value))):
        return value
    return reported_at(value, use[0].start, use[-1].end)


def replaced(value: Value, pattern: re.Pattern[str], by: Callable[[re.Match[str]], Value]) -> Value:
    flat, done, added = FlatText(value), 0, 0
    pieces: list[Piece] = []
    for match in pattern.finditer(flat.text):
        replacement = by(match)
        added += steps_for(replacement)
        if added > limits.SCRIPT_TOKENS:
            message = f"its variables expand past the limit of {limits.SCRIPT_TOKENS:,} parts"
            raise limits.LimitError(message)
        pieces += flat.between(done, match.start())
        pieces += placed(replacement, flat.between(*match.span()))
        done = match.end()
    return (*pieces, *flat.after(done)) if done else value


def steps_for(value: Value) -> int:
    """What it costs to copy or search a value."""
    characters = sum(len(piece.text) for piece in value if isinstance(piece.text, str))
    return len(value) + characters // _CHARACTERS_PER_STEP


def lines_of(source: Source, base: int = 0) -> Iterator[Piece]:
    """Each line, without its line end."""
    if len(source.text) > limits.SCRIPT_BYTES:
        most = limits.SCRIPT_BYTES // limits.MIB
        raise limits.LimitError(f"it is larger than the limit of {most} MiB for shell text")
    for number in range(1, len(source.line_starts) + 1):
        line = source.line_span(number)
        yield Piece(line.text, base + line.start, base + line.end)
