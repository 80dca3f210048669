"""Waivers in comments: `# trafficlint: ignore[rule]`, and `ignore-file[rule]` for a whole file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint import catalog
from trafficlint.finding import Edit, Finding, Fix, found
from trafficlint.rule_ids import RuleId
from trafficlint.source import Source, Span
from trafficlint.suppress.layout import CommentLayout
from trafficlint.wording import closest, quote

_DIRECTIVE = re.compile(
    r"(?:#|//|/\*|<!--)[ \t]*(?P<all>trafficlint:[ \t]*(?P<verb>[\w-]+)"
    r"(?:[ \t]*\[(?P<rules>[^]\r\n]{0,2000})\])?)"
)
# A quoted string, or the start of a comment. An apostrophe inside a word opens no string.
_STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*+"|(?<!\w)'[^']*+'|(#|//|/\*|<!--)""")
_VERBS = ("ignore", "ignore-file")
# Other tools' words for the same thing.
_SYNONYMS = ("disable", "skip", "allow", "noqa", "waive", "suppress", "off")
_WHOLE_FILE = 0


class Waiver(NamedTuple):
    """One rule's name in a comment."""

    rule: str
    span: Span


class Comments:
    """The waivers of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.layout = CommentLayout(source)
        self.waivers: list[Waiver] = []
        self.mistakes: list[Finding] = []
        self._by_line: dict[tuple[int, str], list[Waiver]] = defaultdict(list)
        self._comment_starts: dict[int, int | None] = {}
        self._lines_below: dict[int, int] = {}
        for directive in reversed([*_DIRECTIVE.finditer(source.text)]):
            self._read(directive)

    def covering(self, finding: Finding) -> list[Waiver]:
        line = finding.span.line
        lines = {_WHOLE_FILE, line, *self.layout.command_around(line)}
        return [waiver for at in lines for waiver in self._by_line.get((at, finding.rule), ())]

    def _comment_start(self, line: int) -> int | None:
        if line not in self._comment_starts:
            _, start, end = self.source.line_span(line)
            text, syntax = self.source.text, self.layout.syntax_on(line)
            starts = (
                token.start()
                for token in _STRING_OR_COMMENT.finditer(text, start, end)
                if token[1] in dict(syntax.comments)
            )
            is_tight = syntax.has_tight_comments
            self._comment_starts[line] = next(
                (at for at in starts if is_tight or at == start or text[at - 1] in " \t"), None
            )
        return self._comment_starts[line]

    def _is_only_comment(self, line: int) -> bool:
        text = self.source.line_span(line).text.strip()
        for opening, closing in self.layout.syntax_on(line).comments:
            if text.startswith(opening):
                return closing not in text or text.endswith(closing)
        return False

    def _line_meant(self, line: int) -> int:
        """A comment with a line to itself speaks of the next line that is not a comment."""
        below = line
        while below < len(self.source.line_starts) and self._is_only_comment(below):
            below = self._lines_below.get(below, below + 1)
        self._lines_below[line] = below
        return below

    def _read(self, directive: re.Match[str]) -> None:
        span = Span(self.source, *directive.span("all"))
        comment = self._comment_start(span.line)
        if comment is None or comment > directive.start():
            return
        verb, names = directive["verb"], [*self._names(directive)]
        if verb not in _VERBS or not names:
            stem = verb.partition("-")[0]
            # Anything else is prose that happens to start with the tool's name.
            if names or stem in _SYNONYMS or closest(stem, _VERBS):
                self.mistakes.append(_malformed(span, verb))
            return
        line = _WHOLE_FILE if verb == "ignore-file" else self._line_meant(span.line)
        for name in names:
            if catalog.expand(name.text) == [name.text]:
                self.waivers.append(Waiver(name.text, name))
                self._by_line[line, name.text].append(self.waivers[-1])
            else:
                self.mistakes.append(_misspelt(name))

    def _names(self, directive: re.Match[str]) -> Iterator[Span]:
        start = directive.start("rules")
        for name in re.finditer(r"[^\s,]+", directive["rules"] or ""):
            yield Span(self.source, start + name.start(), start + name.end())


def _malformed(span: Span, verb: str) -> Finding:
    return found(
        span,
        "this waiver names no rule" if verb in _VERBS else f"a waiver cannot say {quote(verb)}",
        label="it waives nothing",
        help="write `trafficlint: ignore[rule-name]`, or `ignore-file[rule-name]`",
        rule=RuleId.INVALID_WAIVER,
    )


def _misspelt(name: Span) -> Finding:
    meant = closest(name.text, catalog.names())
    return found(
        name,
        f"there is no rule {quote(name.text)}",
        label="it waives nothing",
        help=catalog.suggestion(name.text),
        fix=Fix(f"Change to {meant}", (Edit(name, meant),), safe=False) if meant else None,
        rule=RuleId.INVALID_WAIVER,
    )
