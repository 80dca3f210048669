"""A diff for a pull request comment."""

import re
from collections.abc import Iterator

from trafficlint.analysis.diff.changes import Change
from trafficlint.analysis.examples import request_text
from trafficlint.engine.diff.compare import Diff
from trafficlint.engine.diff.entries import Entry
from trafficlint.output.diff import words
from trafficlint.output.diff.words import MOST_CASES, MOST_CHANGES
from trafficlint.secrecy import redacted
from trafficlint.wording import code_fence, count, printable

# GitHub refuses a comment of more than 65,536 characters.
_ROOM, _LONGEST_CODE = 60_000, 400


def _code(text: str, *, in_table: bool = False) -> str:
    """In a code span, users' text cannot become a link, a mention, an image or HTML."""
    text = redacted(text)
    text = printable(text if len(text) <= _LONGEST_CODE else text[:_LONGEST_CODE] + "...")
    if in_table:
        text = re.sub(r"(\\*)\|", r"\1\1\\|", text)
    fence = code_fence(text)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def _cell(*texts: str) -> str:
    return "<br>".join(_code(text, in_table=True) for text in texts)


def _row(change: Change) -> str:
    what = f"**Undecided**: {_cell(change.doubt)}<br>" if change.doubt else ""
    cells = [what + _cell(", ".join(change.aspects)), _cell(change.before), _cell(change.after)]
    if cases := change.cases:
        more = len(cases[MOST_CASES:])
        texts = map(words.case_text, cases[:MOST_CASES])
        cells.append(_cell(*texts) + (f"<br>and {more:,} more" if more else ""))
        cells.append(_cell(request_text(cases[0].request)) if cases[0].request else "")
    return f"| {' | '.join(cells)} |"


def _entry(entry: Entry) -> Iterator[str]:
    verdict = f": {entry.verdict}" if entry.verdict else ""
    yield from ("", f"**{_code(entry.unit.title)}{verdict}** in {_code(entry.location)}")
    changes = words.details(entry)
    if changes:
        columns = ["Change", "Before", "After"]
        columns += ["Requests", "Example"] if any(change.cases for change in changes) else []
        yield from ("", f"| {' | '.join(columns)} |", "|" + " --- |" * len(columns))
        yield from map(_row, changes[:MOST_CHANGES])
    if more := len(changes[MOST_CHANGES:]):
        yield from ("", f"And {count(more, 'more change')}.")
    for text in words.advice_of(changes[:MOST_CHANGES]):
        yield from ("", f"> Advice: {_code(text)}")


def _body(diff: Diff) -> Iterator[str]:
    for entry in diff.entries:
        yield from _entry(entry)
    for title, texts in words.closing_lists(diff):
        yield from ("", f"**{title}**", "", *(f"- {_code(text)}" for text in texts))


def diff_markdown(diff: Diff) -> Iterator[str]:
    yield from ("### Traffic changes", "", words.conclusion(diff))
    room = _ROOM
    for line in _body(diff):
        if (room := room - len(line) - 1) < 0:
            yield from ("", "The rest is too long for a comment; run `trafficlint diff` to see it.")
            return
        yield line
