"""Run tree-sitter's Bash grammar, and steer it round the valid Bash that it misreads.

It is given a copy of the script in which every character keeps its offset. There a heredoc is a
plain input redirection, because the grammar loses expansions after indentation in a body, ends
one at any line that starts like the delimiter, and fails on `<<EOF; then`.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import NamedTuple, TypeAlias

import tree_sitter

from trafficlint import limits

Syntax: TypeAlias = tree_sitter.Node

_COMMENT_OR_HEREDOC = re.compile(
    r"""(?m)^[ \t]*#.*|(?<!<)<<(?!<)(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|[^\s'"<>;|&()`])*)"""
)
# What else the grammar stumbles on, and the character that the copy has in place of the
# match or of its group.
_STUMBLES = {
    r"`#[^`\n]*`": " ",  # A comment in backticks.
    r"<(?<!<<)[A-Za-z][\w-]*+>": "_",  # A placeholder such as <PROJECT>.
    r"<(<<|>)": " ",  # `<<<` and `<>`.
    r"\\(?<=\n.)(?=\w)": "_",  # `\cp` at the start of a line.
    r"\\(?<!\\.)(?:\\\\)*+[ \t]": "_",  # An escaped space.
    r"\\(?<=\s.)(?=[()](?: [^\n[]{0,200})? \])": " ",  # The backslashes in `[ \( a -o b \) ]`.
    r"-(?<= -)(?=[ \t]+\d[<>])": "_",  # The dash in `- 2>&1`.
    r"\)(?<=\s([A-Za-z])\))\w": "0",  # The pattern in `h)host=x`.
}
_AFTER_LAST_BACKSLASH = b"\n\n"
_LINE_END = re.compile(r"\n(?<!\\\n)(?<!\\\r\n)")
_MAY_END_LINE = re.compile(f"#|{_LINE_END.pattern}")
_LINE_BREAK = re.compile(r"(?:[ \t]|\\\r?\n)*+(?:#.*+)?\r?\n")
_WORD_LISTS = ("command", "declaration_command", "unset_command", "file_redirect")


class Heredoc(NamedTuple):
    delimiter: str
    start: int
    end: int
    expands: bool
    strips_tabs: bool


@cache
def _parser() -> tree_sitter.Parser:
    """Only the grammar's binary is loaded, since its package's imports are a tenth of a run."""
    package = find_spec("tree_sitter_bash")
    folders = package.submodule_search_locations if package else None
    binding = PathFinder.find_spec("tree_sitter_bash._binding", folders)
    assert binding, "tree-sitter-bash is a dependency"
    return tree_sitter.Parser(tree_sitter.Language(module_from_spec(binding).language()))


def _ascii(text: str) -> bytearray:
    return bytearray(text.replace("\0", "?").encode("ascii", "replace"))


def parse(text: str) -> tuple[Syntax, dict[int, Heredoc]]:
    """The script's tree, and each heredoc by the offset of its `<<`."""
    copy = _ascii(text)
    for pattern, filler in _STUMBLES.items():
        for match in re.finditer(pattern, text):
            start, end = match.span(match.lastindex or 0)
            copy[start:end] = filler.encode() * (end - start)
    mere_text: set[int] = set()
    readings = min(limits.SCRIPT_PARSES, limits.SCRIPT_PARSED_BYTES // (len(text) + 1))
    for _ in range(readings):
        masked = copy.copy()
        heredocs = dict(_mask_heredocs(text, masked, mere_text)) if "<<" in text else {}
        root = _parser().parse(bytes(masked) + _AFTER_LAST_BACKSLASH).root_node
        quoted = next((at for at in heredocs if not _is_operator(root, at)), None)
        if quoted is not None:
            mere_text.add(quoted)
            continue
        ends = [at for at in _missed_ends(root, masked.decode()) if copy[at] != ord(";")]
        if not ends:
            return root, heredocs
        for at in ends:
            copy[at] = ord(";")
    raise limits.LimitError(f"it needs more than the limit of {readings} readings for its size")


def parse_body(body: str) -> Syntax:
    """A heredoc's body as the double-quoted string that it nearly is. Offsets are one higher."""
    kept = re.sub(r'(?s)\\.|\$\([^()]*\)|\$\{[^{}]*\}|(")', lambda m: "." if m[1] else m[0], body)
    return _parser().parse(bytes(_ascii(f'"{kept}"\n'))).root_node


def _mask_heredocs(
    text: str, masked: bytearray, mere_text: set[int]
) -> Iterator[tuple[int, Heredoc]]:
    """Bodies follow the opener's line, in the order of their openers."""
    at, line_end, start = 0, -1, 0
    while opener := _COMMENT_OR_HEREDOC.search(text, at):
        if at <= line_end < opener.start():
            at = start
            continue
        at = opener.end()
        if opener[2] is None:
            continue
        masked[opener.start() + 1] = ord(" ")
        if not opener[2] or opener.start() in mere_text:
            continue
        if opener.start() > line_end:
            newline = _LINE_END.search(text, at)
            line_end = newline.start() if newline else len(text)
            start = min(line_end + 1, len(text))
        name, tabs = re.sub(r"""['"\\]""", "", opener[2]), "\t*" if opener[1] else ""
        close = re.compile(rf"(?m)^{tabs}{re.escape(name)}(?=\r?$|\))").search(text, start)
        end, after = close.span() if close else (len(text), len(text))
        masked[opener.start() + 1 : at] = b"_" * (len(opener[0]) - 1)
        masked[start:after] = b" " * (after - start)
        yield opener.start(), Heredoc(name, start, end, name == opener[2], bool(tabs))
        start = min(after + 1, len(text))


def _is_operator(root: Syntax, at: int) -> bool:
    node = root.descendant_for_byte_range(at, at + 1)
    assert node, "a heredoc's opener lies within the script"
    return node.type == "<" and (node.parent or node).type != "binary_expression"


def _missed_ends(root: Syntax, masked: str) -> Iterator[int]:
    """After some pipelines, the grammar takes the next line for more arguments."""
    stack = [root]
    while stack:
        node = stack.pop()
        if not _MAY_END_LINE.search(masked, node.start_byte, node.end_byte):
            continue
        stack += node.children
        if node.type in (*_WORD_LISTS, "redirected_statement"):
            for child in node.children[:-1]:
                if child.type != "comment" and _LINE_BREAK.match(masked, child.end_byte):
                    yield child.end_byte
                    break
