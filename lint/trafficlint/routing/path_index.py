"""Compare paths by the text that they start with, so that long lists of rules stay cheap."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from os.path import commonprefix

from trafficlint.model.condition import LITERAL_PATHS, Condition, Operator
from trafficlint.sequences import grouped

_LONGEST_BOUND = 64
# Plain characters, less the last if a repeat may apply to it.
_LITERAL_START = r"\^?((?:[\w/-]|\\[./])+)(?![*?{]|\(\?[^:]|\\Q)"
_CHOICE_OF_WORDS = r"(?<!\\)\((?:\?:)?[\w|-]+\)"


@lru_cache(maxsize=4096)
def regex_bounds(pattern: str) -> tuple[bytes, bytes]:
    """Two texts between which everything that a regex matches is sorted."""
    import re2

    from trafficlint.model import patterns

    # Most patterns show their start, and asking RE2 for it costs ten times as much.
    literal = re.match(_LITERAL_START, pattern)
    has_branches = "|" in re.sub(_CHOICE_OF_WORDS, "", pattern)
    if literal and not has_branches and not any(patterns.regex_errors([pattern])):
        start = literal[1].replace("\\", "").encode()
        return start, start + b"\xff"
    compiled = patterns.regex(pattern)
    try:
        return compiled.possiblematchrange(_LONGEST_BOUND) if compiled else (b"", b"\xff")
    except re2.error:
        return b"", b"\xff"


def start_of(path: Condition) -> str:
    """In lower case, the text that every path which passes starts with."""
    if path.unknown:
        return ""
    if path.operator in LITERAL_PATHS:
        return path.text.lower()
    if path.operator is Operator.REGEX:
        shared = commonprefix(regex_bounds(path.text)) or b""
        return shared.decode(errors="ignore").lower()
    return path.text.partition("{")[0].partition("*")[0].lower()


def may_shadow(paths: Sequence[Condition]) -> bool:
    """Whether earlier paths may take all that a later one does. In most lists, none can."""
    entries = sorted((start_of(path) or "/", position) for position, path in enumerate(paths))
    for index, (start, position) in enumerate(entries):
        for following in range(index + 1, len(entries)):
            longer, other_position = entries[following]
            if not longer.startswith(start):
                break
            path = paths[position]
            # Longer paths can cover a regex such as /(a|b).
            if longer == start or path.operator is Operator.REGEX or path.unknown:
                return True
            if position < other_position and path.operator is not Operator.EXACT:
                return True
    return False


class PathIndex:
    def __init__(self, paths: Iterable[Condition]) -> None:
        self._by_start = grouped((start_of(path), position) for position, path in enumerate(paths))
        self._lengths = {len(start) for start in self._by_start}

    def positions_for(self, path: str) -> list[int]:
        """The positions of the conditions that the path may pass, in ascending order."""
        path = path.lower()
        starts = {path[:length] for length in self._lengths}
        return sorted(position for start in starts for position in self._by_start.get(start, ()))
