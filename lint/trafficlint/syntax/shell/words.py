"""Words from tree-sitter's nodes. Plain text is taken from between the quotes and expansions."""

import re
from collections.abc import Iterable, Iterator

from trafficlint.limits import SCRIPT_DEPTH, keep_within
from trafficlint.syntax.shell.grammar import Heredoc, Syntax, parse_body
from trafficlint.syntax.shell.tree import (
    Block,
    Literal,
    Opaque,
    Parameter,
    Part,
    Substitution,
    Word,
)

_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_MARKS = {"string", "raw_string", "ansi_c_string", "expansion", "arithmetic_expansion"}
_MARKS.update(_SUBSTITUTIONS)
_SPECIAL = r"\\\r?\n|\\(?P<char>{})|\$(?P<name>[A-Za-z_]\w*|[\d@*#?$!-])|(?P<rest>(\$[({{]|`).*)"
_BARE, _IN_STRING, _IN_BODY = (
    re.compile(_SPECIAL.format(escapable), re.ASCII | re.DOTALL)
    for escapable in (".", r'[$`\\"]', r"[$`\\]")
)
_PLAIN = re.compile(r"[\w=/.,:-]++")
_TABBED_LINE = re.compile(r"(?m)(?:^\t+)?(.*\n?)")
_NESTS = re.compile(r"\$[({]|`")
_NO_GAP = re.compile(r"(?:\\\r?\n)*")
_BRACED = re.compile(r"\$\{(\w+|[@*]|#(?=\}))(?:\[([^\]]*)\])?(:?[-=?+]|(?=\})|.)")


class WordReader:
    """A subclass reads the commands inside `$(...)`. Nodes lie `shift` characters into `text`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.shift = 0
        self.depth = 0

    def block(self, nodes: Iterable[Syntax]) -> Block:
        raise NotImplementedError

    def descend(self) -> None:
        self.depth += 1
        keep_within(SCRIPT_DEPTH, self.depth, "its commands nest deeper than", "levels")

    def extent(self, node: Syntax) -> tuple[int, int]:
        start, end = node.start_byte + self.shift, node.end_byte + self.shift
        if end > len(self.text):
            start, end = min(start, len(self.text)), len(self.text)
        # Inside a string, a node takes in the space before it.
        while start < end and self.text[start].isspace():
            start += 1
        return start, end

    def words(self, nodes: Iterable[Syntax]) -> list[Word]:
        """The grammar cuts some words in two, so nodes that touch are one word."""
        runs: list[tuple[list[Syntax], int, int]] = []
        for node in nodes:
            start, end = self.extent(node)
            if start == end or node.type == "comment":
                continue
            run = [node]
            if runs and _NO_GAP.fullmatch(self.text, runs[-1][2], start):
                run, start, _ = runs.pop()
                run.append(node)
            runs.append((run, start, end))
        return [self._word(*run) for run in runs]

    def _word(self, run: list[Syntax], start: int, end: int) -> Word:
        if _PLAIN.fullmatch(self.text, start, end):
            return Word((Literal(self.text[start:end], start, end, False),), start, end)
        array = run[0].child_by_field_name("value")
        if array and array.type == "array":
            name = self._plain(start, self.extent(array)[0], _BARE)
            return Word((*name,), start, end, (*self.words(array.children[1:-1]),))
        return Word((*self._parts(run, start, end, _BARE),), start, end)

    def body(self, heredoc: Heredoc) -> Word:
        _, start, end, expands, strips_tabs = heredoc
        parts: list[Part] = [Literal(self.text[start:end], start, end)]
        if expands:
            outer, self.shift = self.shift, start - 1
            nodes = parse_body(self.text[start:end]).children
            while len(nodes) == 1 and nodes[0].type != "string":
                nodes = nodes[0].children
            inside = nodes[0].children if len(nodes) == 1 else []
            parts = self._parts(inside, start, end, _IN_BODY)
            self.shift = outer
        return Word((*(self._untabbed(parts) if strips_tabs else parts),), start, end)

    def _untabbed(self, parts: list[Part]) -> Iterator[Part]:
        for part in parts:
            if isinstance(part, Literal):
                lines = _TABBED_LINE.finditer(self.text, part.start, part.end)
                yield from (Literal(line[1], *line.span(1)) for line in lines)
            else:
                yield part

    def _parts(
        self, nodes: list[Syntax], start: int, end: int, special: re.Pattern[str]
    ) -> list[Part]:
        self.descend()
        parts: list[Part] = []
        stack = nodes[::-1]
        while stack:
            node = stack.pop()
            if node.type not in _MARKS:
                stack += reversed(node.children)
                continue
            first, last = self.extent(node)
            if start <= first and last <= end:
                is_translated = node.type == "string" and self.text.endswith("$", start, first)
                parts += self._plain(start, first - 1 if is_translated else first, special)
                parts += self._marked(node, first, last, special)
                start = last
        self.depth -= 1
        return [*parts, *self._plain(start, end, special)]

    def _plain(self, start: int, end: int, special: re.Pattern[str]) -> Iterator[Part]:
        quoted = special is not _BARE
        for match in special.finditer(self.text, start, end):
            if start < match.start():
                yield Literal(self.text[start : match.start()], start, match.start(), quoted)
            if match["char"]:
                yield Literal(match["char"], *match.span())
            elif match["name"]:
                yield Parameter(match["name"], *match.span(), quoted)
            elif match["rest"]:
                yield Opaque(*match.span(), quoted)
            start = match.end()
        if start < end:
            yield Literal(self.text[start:end], start, end, quoted)

    def _marked(self, node: Syntax, start: int, end: int, special: re.Pattern[str]) -> list[Part]:
        quoted, text = special is not _BARE, self.text
        if node.type == "string":
            inner = node.children if _NESTS.search(text, start, end) else []
            parts = self._parts(inner, start + 1, end - 1, _IN_STRING)
            return parts or [Literal("", start + 1, start + 1)]
        if node.type == "raw_string" and quoted:
            return [*self._plain(start, end, special)]
        if node.type == "raw_string":
            return [Literal(text[start + 1 : end - 1], start + 1, end - 1)]
        if node.type == "ansi_c_string" and not re.search(r"\\[^nt]", text[start:end]):
            inside = text[start + 2 : end - 1].replace("\\n", "\n").replace("\\t", "\t")
            return [Literal(inside, start + 2, end - 1)]
        if node.type in _SUBSTITUTIONS and not node.has_error:
            is_file = node.type == "process_substitution"
            return [Substitution(self.block(node.children), start, end, quoted or is_file, is_file)]
        if head := _BRACED.match(text, start, end):
            operand = self._parts(node.children, head.end(), end - 1, special)
            return [Parameter(head[1], start, end, quoted, head[2], head[3], (*operand,))]
        return [Opaque(start, end, quoted)]
