"""Labelled rows that wrap to the terminal, each with its place in a file at the right."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from trafficlint.model.facts import Platform
from trafficlint.model.resource import Resource
from trafficlint.output.terminal import Paint
from trafficlint.routing.table import Table
from trafficlint.secrecy import redacted
from trafficlint.source import Span
from trafficlint.tree import Node
from trafficlint.wording import printable, series

_PIPED_WIDTH, _NARROWEST, _WIDEST = 80, 60, 110
_LEAST_ROOM = 20
_LONGEST_PATH = 22


def page_width() -> int:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    return min(_WIDEST, max(_NARROWEST, columns))


def short_location(span: Span) -> str:
    """Without its folders, if they are long. A heading above has named the file in full."""
    name = span.source.name
    return f"{name if len(name) <= _LONGEST_PATH else name.rpartition('/')[2]}:{span.line}"


def line_under(heading: Node, node: Node) -> str:
    """Only the line, if it is in the file that the heading names."""
    return f":{node.place.line}" if node.source is heading.source else short_location(node.place)


def spaced(sections: Iterable[Iterable[str]]) -> Iterator[str]:
    """With a blank line between those that have any lines."""
    for index, lines in enumerate(filter(None, map(list, sections))):
        if index:
            yield ""
        yield from lines


def _wrapped(text: str, room: int, reserved: int) -> list[str]:
    """The first line is `reserved` shorter. A URL stays whole, so that it can be copied."""
    if len(text) + reserved <= room:
        return [text]
    first, *others = textwrap.wrap(
        text, room, initial_indent=" " * reserved, break_long_words=False, break_on_hyphens=False
    ) or [""]
    return [first[reserved:], *others]


class Page:
    def __init__(self, paint: Paint, width: int) -> None:
        self.paint = paint
        self.width = width

    def row(
        self,
        label: str,
        text: str,
        place: str = "",
        *,
        label_style: str | None = "dim",
        styles: tuple[str, ...] = (),
        hanging: str | None = None,
    ) -> Iterator[str]:
        """`label` holds its own padding. Further lines start with `hanging`, or line up."""
        text, place, paint = printable(redacted(text)), printable(place), self.paint
        room = max(self.width - len(label), _LEAST_ROOM)
        reserved = len(place) + 2 if 0 < len(place) < room * 2 // 3 else 0
        first, *others = _wrapped(text, room, reserved)
        gap = room - len(first) - len(place)
        margin = " " * len(label) if hanging is None else hanging
        beside = " " * gap + paint(place, "dim") if place and gap >= 2 else ""
        yield paint(label, *filter(None, [label_style])) + paint(first, *styles) + beside
        yield from (margin + paint(line, *styles) for line in others)
        if place and not beside:
            yield margin + " " * (room - len(place)) + paint(place, "dim")

    def heading(self, text: str, span: Span) -> Iterator[str]:
        return self.row("", text, span.location, styles=("bold",))

    def verdict(self, text: str, *styles: str) -> Iterator[str]:
        return self.row("=> ", text, label_style="bold", styles=("bold", *styles))

    def facts(self, facts: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Indented rows of a word and a sentence. A word that repeats is shown once."""
        last = ""
        for word, text in facts:
            yield from self.row(f"   {'' if word == last else word:<11}", text)
            last = word

    def bullets(self, title: str, texts: Sequence[str]) -> Iterator[str]:
        if texts:
            yield self.paint(title, "bold")
        for text in texts:
            yield from self.row("  - ", text)


def map_heading(table: Table, platform: Platform | None, page: Page) -> Iterator[str]:
    name = f"{table.noun[0].upper()}{table.noun[1:]} {table.name}"
    where = f" ({platform})" if platform else ""
    yield from page.heading(name.strip() + where, table.resource.node.place)
    if call := table.resource.origin.made_by:
        yield from page.row("  ", f"made by {call.text}", call.location)
    if update := table.resource.origin.updated_by:
        yield from page.row("  ", "after an update", update.location)
    yield from environment_row(table.resource, page)
    yield from switch_row(table.resource, page)


def environment_row(resource: Resource, page: Page) -> Iterator[str]:
    if resource.environment:
        yield from page.row("  ", f"in environment {resource.environment}")


def switch_row(resource: Resource, page: Page) -> Iterator[str]:
    if variables := resource.origin.turned_off_by:
        text = f"not created: turn it on with {series(variables)}"
        yield from page.row("  ", text, styles=("yellow",))
