"""Where a file can hold a comment."""

from collections.abc import Iterator
from functools import cached_property
from textwrap import dedent

from trafficlint.limits import LimitError
from trafficlint.source import JSON, SHELL, Source, Span, Syntax
from trafficlint.syntax.parsed import ParseError


class CommentLayout:
    def __init__(self, source: Source) -> None:
        self.source = source

    def syntax_on(self, line: int) -> Syntax:
        """That of a comment at the end of the line, or on a new line above it."""
        if self.source.private:
            return JSON
        source, start, end = span = self.source.line_span(line)
        first_word = end - len(span.text.lstrip()) if span.text.strip() else start
        return Span(source, first_word, first_word).syntax

    def command_around(self, line: int) -> tuple[int, int]:
        """The first and last line of the shell command on `line`, with its heredocs.

        No comment can go between continued lines, or into a JSON heredoc.
        """
        return self._commands.get(line, (line, line))

    @cached_property
    def _commands(self) -> dict[int, tuple[int, int]]:
        source = self.source
        extents = [*_commands_in(source.text, 1)] if source.syntax is SHELL else []
        for start, end, syntax, is_folded in source.embedded:
            first, last = source.position(start)[0], source.position(max(start, end - 1))[0]
            margin = source.text[source.line_span(first).start : start]
            if is_folded:
                # Unless it starts beside its key, the key is on the line above.
                extents.append((first if margin.strip() else first - 1, last))
            elif syntax is SHELL:
                extents += _commands_in(dedent(" " * len(margin) + source.text[start:end]), first)
        return {line: (first, last) for first, last in extents for line in range(first, last + 1)}


def _commands_in(text: str, first_line: int) -> Iterator[tuple[int, int]]:
    from trafficlint.syntax.shell.statements import command_extents

    script = Source("", text)
    try:
        commands = command_extents(text)
    except (ParseError, LimitError):
        return
    extents: list[tuple[int, int]] = []
    for start, end in commands:
        first, last = script.position(start)[0], script.position(end)[0]
        while last < len(script.line_starts) and script.line_span(last).text.endswith("\\"):
            last += 1
        if extents and first <= extents[-1][1]:
            first, earlier_last = extents.pop()
            last = max(last, earlier_last)
        extents.append((first, last))
    yield from ((first + first_line - 1, last + first_line - 1) for first, last in extents)
