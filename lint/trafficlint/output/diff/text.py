"""A diff for a terminal."""

from collections.abc import Iterator

from trafficlint.analysis.diff.changes import Change
from trafficlint.analysis.examples import request_text
from trafficlint.engine.diff.compare import Diff
from trafficlint.engine.diff.entries import Entry
from trafficlint.output.diff import words
from trafficlint.output.diff.words import MOST_CASES, MOST_CHANGES
from trafficlint.output.layout import Page, short_location, spaced
from trafficlint.wording import count, series

_WIDEST_NAME = 34


def _routing(change: Change, page: Page) -> Iterator[str]:
    def row(label: str, text: str, *styles: str, place: str = "") -> Iterator[str]:
        return page.row(f"    {label:<9}", text, place, styles=styles)

    verdict, styles = ("undecided", ("yellow",)) if change.doubt else ("changed", ())
    yield from page.row("  ", f"{verdict}: {series(change.aspects, most=10)}", styles=styles)
    if change.before:
        yield from row("before", change.before, "red")
        yield from row("after", change.after, "green")
    for index, case in enumerate(change.cases[:MOST_CASES]):
        place = short_location(case.after.span) if case.after.span else ""
        yield from row("" if index else "for", words.case_text(case), place=place)
    if more := len(change.cases[MOST_CASES:]):
        yield from row("", f"and {more:,} more", "dim")
    if change.doubt:
        yield from row("why", change.doubt)
    elif request := change.cases[0].request:
        yield from row("example", request_text(request))
    for text in change.advice:
        yield from row("advice", text, "yellow")


def _settings(changes: list[Change], page: Page) -> Iterator[str]:
    lengths = [len(change.aspects[0]) for change in changes]
    width = max((length for length in lengths if length <= _WIDEST_NAME), default=2)
    for change in changes:
        name, text = change.aspects[0], words.transition(change)
        if len(name) > _WIDEST_NAME:
            yield from page.row("  ", name)
            name = ""
        text += f" (undecided: {change.doubt})" if change.doubt else ""
        yield from page.row(f"  {name:<{width}}  ", text, label_style=None)
    for text in words.advice_of(changes):
        yield from page.row("  advice: ", text, styles=("yellow",))


def _entry(entry: Entry, page: Page) -> Iterator[str]:
    yield from page.row("", entry.unit.title, entry.location, styles=("bold",))
    if entry.verdict:
        yield from page.row("  => ", entry.verdict, styles=("yellow",))
    changes = words.details(entry)
    shown = changes[:MOST_CHANGES]
    yield from _settings([change for change in shown if not change.cases], page)
    yield from spaced(_routing(change, page) for change in shown if change.cases)
    if more := len(changes) - len(shown):
        yield from page.row("  ", f"and {count(more, 'more change')}; --format json has them all")


def diff_sections(diff: Diff, page: Page) -> Iterator[Iterator[str]]:
    yield from (_entry(entry, page) for entry in diff.entries)
    yield from (page.bullets(title, texts) for title, texts in words.closing_lists(diff))
    yield page.row("", words.conclusion(diff), styles=("bold",))
