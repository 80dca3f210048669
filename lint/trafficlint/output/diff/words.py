"""The sentences that every format of a diff shares. They are not yet escaped."""

from trafficlint.analysis.diff.changes import Change, RouteCase
from trafficlint.engine.diff.compare import Diff
from trafficlint.engine.diff.entries import PRESENCE, Entry
from trafficlint.sequences import grouped
from trafficlint.wording import count, series

# A person is shown this many cases of a change, and this many changes of a resource.
MOST_CASES, MOST_CHANGES = 5, 50


def details(entry: Entry) -> list[Change]:
    """The sure changes first, without one that the verdict has already stated."""
    changes = (change for change in entry.changes if change.aspects != (PRESENCE,))
    return sorted(changes, key=lambda change: bool(change.doubt))


def advice_of(changes: list[Change]) -> list[str]:
    return [*dict.fromkeys(text for change in changes for text in change.advice)]


def case_text(case: RouteCase) -> str:
    """`www.example.com: /api/v2/*, was the path matcher default`."""
    before, after = case.before.text, case.after.text
    hosts = series(["other hosts" if host == "*" else host for host in case.hosts], most=3)
    routes = after if case.before.takes == case.after.takes else f"{after}, was {before}"
    return f"{hosts}: {routes}" if routes else hosts


def transition(change: Change) -> str:
    """Two unknown values may read alike and still differ."""
    if change.doubt and change.before == change.after:
        return f"{change.after} on both sides"
    return f"{change.before} -> {change.after}"


def summary(entry: Entry, change: Change) -> str:
    """One change in a line that stands alone."""
    if change.aspects == (PRESENCE,):
        return entry.verdict
    text = series(change.aspects, most=10)
    if change.cases:
        more = len(change.cases) - 1
        text += f" for {case_text(change.cases[0])}" + (f" (and {more:,} more)" if more else "")
    if change.before:
        text += f": {transition(change)}"
    return "; ".join(filter(None, (entry.verdict, text, change.doubt, *change.advice)))


def _by_reason(texts: list[str]) -> list[str]:
    """One line for all the parts that are not read for the same reason."""
    parts = grouped((reason, part) for part, _, reason in (t.rpartition(": ") for t in texts))
    return [
        f"{first} (and {len(others):,} more): {reason}" if others else f"{first}: {reason}"
        for reason, (first, *others) in parts.items()
    ]


def closing_lists(diff: Diff) -> list[tuple[str, list[str]]]:
    """What follows the changes, each list under its title."""
    unchanged = _by_reason(diff.unchanged)
    if more := len(unchanged[MOST_CASES:]):
        unchanged[MOST_CASES:] = [f"and {more:,} more"]
    lists = {
        "Undecided: not read": [each.text for each in diff.unread],
        "Not read, but unchanged": unchanged,
        "Assumed": diff.assumptions,
        "Ignored": [f"{aspect}: {count(times, 'change')}" for aspect, times in diff.ignored],
    }
    return [(title, texts) for title, texts in lists.items() if texts]


def conclusion(diff: Diff) -> str:
    resources = count(diff.compared, "resource")
    if diff.is_same:
        ignored = sum(times for _, times in diff.ignored)
        exception = f", apart from {ignored:,} ignored" if ignored else ""
        return f"No change in behaviour in {resources}{exception}."
    doubts = [change.doubt for entry in diff.entries for change in entry.changes]
    changes = doubts.count("")
    undecided = len(doubts) - changes + len(diff.unread)
    if not changes:
        return f"No certain change in {resources}, but {count(undecided, 'part')} undecided."
    changed = sum(any(not change.doubt for change in entry.changes) for entry in diff.entries)
    text = f"{count(changes, 'change')} in {changed:,} of {resources}"
    return f"{text}, and {count(undecided, 'part')} undecided." if undecided else f"{text}."
