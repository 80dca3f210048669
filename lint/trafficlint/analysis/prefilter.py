"""Clear most rules cheaply, so that every `check` can afford to look for dead ones.

A match is cleared when each earlier one is for other paths, or needs a header or parameter that
its requests can do without. Only the others are left for the full analysis.
"""

from bisect import bisect_left, insort

from trafficlint.model.condition import Condition, Match, Operator
from trafficlint.routing.matching import wants_absence
from trafficlint.routing.path_index import start_of
from trafficlint.routing.table import Route, RouteMatch

# A header or parameter that a request must have, with its value if only one will do.
Need = tuple[str, str, str | None]
# Follows the start of an exact path, so that no longer path starts with it.
_END = "\0"


def _need(condition: Condition) -> Need | None:
    """None if a request that adds nothing of its own may pass."""
    is_always_sent = condition.name.startswith(":") or condition.name in ("host", "content-type")
    if condition.unknown or is_always_sent or wants_absence(condition):
        return None
    is_exact = condition.operator is Operator.EXACT and not condition.invert
    return condition.subject, condition.name, condition.text if is_exact else None


def _start(match: Match) -> str:
    path = match.path
    is_whole = path.operator is Operator.EXACT and not path.unknown
    return (start_of(path) or "/") + (_END if is_whole else "")


class _MatchIndex:
    """How the paths of some matches start, with one need of each match."""

    def __init__(self) -> None:
        self._needs: dict[str, set[Need | None]] = {}
        self._starts: list[str] = []
        self._lengths: set[int] = set()

    def add(self, match: Match, start: str) -> None:
        if start not in self._needs:
            self._needs[start] = set()
            self._lengths.add(len(start))
            insort(self._starts, start)
        self._needs[start].add(next(filter(None, map(_need, match.others)), None))

    def _above(self, start: str) -> list[set[Need | None]]:
        prefixes = {start[:length] for length in self._lengths} | {start + _END}
        return [self._needs[prefix] for prefix in prefixes if prefix in self._needs]

    def overlaps(self, start: str) -> bool:
        at = bisect_left(self._starts, start)
        has_longer = at < len(self._starts) and self._starts[at].startswith(start)
        return has_longer or bool(self._above(start))

    def may_cover(self, match: Match, start: str) -> bool:
        if match.path.operator is Operator.REGEX or match.path.unknown:
            return self.overlaps(start)
        met: set[Need | None] = {None}
        for condition in match.others:
            need = _need(condition)
            if need is None or (need[2] is None and condition.operator is not Operator.PRESENT):
                # Its requests may have to meet any need.
                return bool(self._above(start))
            met |= {need, (condition.subject, condition.name, None)}
        return any(not met.isdisjoint(needs) for needs in self._above(start))


def find_suspects(matches: list[RouteMatch]) -> tuple[list[Route], list[RouteMatch]]:
    """The rules that may be dead, and the matches that can bear on them."""
    entries = [(route, match, _start(match)) for route, match in matches]
    earlier = _MatchIndex()
    suspects: dict[Route, None] = {}
    for route, match, start in entries:
        if earlier.may_cover(match, start):
            suspects[route] = None
        earlier.add(match, start)
    doubted = _MatchIndex()
    for route, match, start in entries:
        if route in suspects:
            doubted.add(match, start)
    return [*suspects], [(route, match) for route, match, at in entries if doubted.overlaps(at)]
