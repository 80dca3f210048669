"""The lines of a file that holds shell, and the replacing of that file's own variables."""

import re
from collections.abc import Callable, Iterator

from trafficlint import limits
from trafficlint.dialects.gcloud.values import FlatText, Value, steps_for, used_at
from trafficlint.source import Source
from trafficlint.syntax.expansion import Piece
from trafficlint.syntax.size import check_size


def replaced(value: Value, pattern: re.Pattern[str], by: Callable[[re.Match[str]], Value]) -> Value:
    flat, done, added = FlatText(value), 0, 0
    pieces: list[Piece] = []
    for match in pattern.finditer(flat.text):
        replacement = by(match)
        added += steps_for(replacement)
        limits.keep_within(limits.SCRIPT_TOKENS, added, "its variables expand past", "parts")
        use = flat.between(*match.span())
        pieces += flat.between(done, match.start())
        pieces += used_at(replacement, use[0].start, use[-1].end)
        done = match.end()
    return (*pieces, *flat.after(done)) if done else value


def lines_of(source: Source, base: int = 0) -> Iterator[Piece]:
    """Each line, without its line end."""
    check_size(source.text, limits.SCRIPT_BYTES, len(source.text), "shell text")
    for number in range(1, len(source.line_starts) + 1):
        line = source.line_span(number)
        yield Piece(line.text, base + line.start, base + line.end)
