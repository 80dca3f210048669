"""Clear most rules cheaply, so that every `check` can afford to look for dead ones.

A rule is cleared when no earlier one takes the plainest request that it would. Only the others,
and the rules that overlap them, are left for the full analysis.
"""

from bisect import bisect_left, insort

from trafficlint.analysis.sets.paths import ending_for
from trafficlint.model import patterns
from trafficlint.model.condition import HEADER, PREFIX_PATHS, QUERY, Condition, Match, Operator
from trafficlint.platforms.profile import Profile
from trafficlint.routing.matching import judge, wants_absence
from trafficlint.routing.path_index import start_of
from trafficlint.routing.request import Request
from trafficlint.routing.table import Route, RouteMatch

# A header or parameter that a request must have, with its value if only one will do.
Need = tuple[str, str, str | None] | None
_MOST_RIVALS = 24
_HOST_HEADERS = ("host", ":authority")


def _is_optional(condition: Condition) -> bool:
    """Whether a request can go without the subject."""
    name = condition.name
    return condition.subject == QUERY or not (name[:1] == ":" or name in ("host", "content-type"))


def _need(match: Match) -> Need:
    need: Need = None
    for each in match.others:
        if not each.unknown and not wants_absence(each) and _is_optional(each):
            if each.operator is Operator.EXACT and not each.invert:
                return each.subject, each.name, each.text
            need = need or (each.subject, each.name, None)
    return need


def _plainest_value(condition: Condition) -> str | None:
    if condition.unknown or not _is_optional(condition) or condition.operator is Operator.REGEX:
        return None
    if condition.operator is Operator.PRESENT:
        return "x"
    if condition.invert:
        return f"-{len(condition.text)}x"
    return str(condition.bounds.start) if condition.operator is Operator.RANGE else condition.text


def _plainest_path(path: Condition, profile: Profile) -> str | None:
    """A path that passes, if one can be read off the condition."""
    if path.unknown or path.operator is Operator.REGEX:
        return None
    text = path.text
    if path.operator is Operator.TEMPLATE:
        pieces = (piece for part in patterns.template_parts(text) for piece in part.pieces)
        text = "".join("x" if piece in patterns.GLOBS else piece for piece in pieces)
    ending = ending_for(profile)(text)
    if ending is None or (ending and path.operator not in PREFIX_PATHS):
        return None
    return text + ending


class _MatchIndex:
    """Matches by how their paths start, and by what they need."""

    def __init__(self) -> None:
        self._by_start: dict[str, dict[Need, list[Match]]] = {}
        self._starts: list[str] = []
        self._lengths: set[int] = set()

    def add(self, match: Match, start: str) -> None:
        if start not in self._by_start:
            self._by_start[start] = {}
            self._lengths.add(len(start))
            insort(self._starts, start)
        self._by_start[start].setdefault(_need(match), []).append(match)

    def above(self, path: str) -> list[dict[Need, list[Match]]]:
        """Those that a lower-case path may pass."""
        prefixes = {path[:length] for length in self._lengths}
        return [self._by_start[prefix] for prefix in prefixes if prefix in self._by_start]

    def overlaps(self, start: str) -> bool:
        at = bisect_left(self._starts, start)
        has_longer = at < len(self._starts) and self._starts[at].startswith(start)
        return has_longer or bool(self.above(start))


def _is_reached(route: Route, match: Match, earlier: _MatchIndex, profile: Profile) -> bool:
    """Whether the plainest request of a match certainly gets past the earlier ones."""
    # A match that takes nothing has no rival, yet the rule's others may be shadowed.
    if len(route.matches) == 1 and not earlier.overlaps(start_of(match.path)):
        return True
    path = _plainest_path(match.path, profile)
    if path is None:
        return False
    sent = (each for each in match.others if not wants_absence(each))
    values = [(each.subject, each.name, _plainest_value(each)) for each in sent]
    needs = [None, *values, *((subject, name, None) for subject, name, _ in values)]
    groups = [bucket.get(need, ()) for bucket in earlier.above(path.lower()) for need in needs]
    if any(value is None for *_, value in values) or sum(map(len, groups)) > _MOST_RIVALS:
        return False
    rivals = [rival for group in groups for rival in group]
    if any(each.name in _HOST_HEADERS for rival in rivals for each in rival.others):
        return False  # Which hosts lead here is not known.
    request = Request(
        "xds" if profile.is_proxyless else "http",
        "",
        path,
        "&".join(f"{name}={value}" for subject, name, value in values if subject == QUERY),
        headers=tuple((name, str(v)) for subject, name, v in values if subject == HEADER),
    )
    is_taken = judge(match, request).holds is True
    return is_taken and all(judge(rival, request).holds is False for rival in rivals)


def find_suspects(
    matches: list[RouteMatch], profile: Profile
) -> tuple[list[Route], list[RouteMatch]]:
    """The rules that may be dead, and the matches that can bear on them."""
    entries = [(route, match, start_of(match.path)) for route, match in matches]
    earlier, cleared = _MatchIndex(), set()
    for route, match, start in entries:
        if route not in cleared and _is_reached(route, match, earlier, profile):
            cleared.add(route)
        earlier.add(match, start)
    # Nothing after the last suspect can shadow one.
    while entries and entries[-1][0] in cleared:
        entries.pop()
    suspects = _MatchIndex()
    for route, match, start in entries:
        if route not in cleared:
            suspects.add(match, start)
    near = [(route, match) for route, match, start in entries if suspects.overlaps(start)]
    return [*dict.fromkeys(route for route, _ in near if route not in cleared)], near
