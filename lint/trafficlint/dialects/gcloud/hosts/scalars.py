"""A YAML scalar as shell text, each part of which knows where it was written."""

import os
import re
from collections.abc import Iterator

from trafficlint.dialects.gcloud.values import Value
from trafficlint.source import SHELL, Embedded
from trafficlint.syntax.expansion import Piece
from trafficlint.tree import Node

_OPENING = re.compile(r"""(?:[&!]\S*\s+)*(?:(?P<block>[|>])[^\n]*\n?|["'])?""")
_ESCAPE = re.compile(r"(?<=\\)(?:x..|ud[89ab]..\\u....|u....|U........|.)")
_LONGEST_RUN = 400


def scalar(node: Node) -> Value:
    """A number or a boolean counts as it is written."""
    if node.text is None:
        is_plain = not (node.absent or node.is_list or node.is_mapping)
        text = str(node.value) if _is_alias(node) else node.span.text
        return (Piece(text if is_plain else "", node.start, node.end),)
    if not node.text or _is_alias(node):
        return (Piece(node.text, node.start, node.end),)
    return (*_aligned(node.text, node.source.text, _opening(node).end(), node.end),)


def _is_alias(node: Node) -> bool:
    return node.source.text.startswith("*", node.start)


def _opening(node: Node) -> re.Match[str]:
    opening = _OPENING.match(node.source.text, node.start, node.end)
    assert opening, "the pattern matches empty text"
    return opening


def _aligned(value: str, text: str, at: int, end: int) -> Iterator[Piece]:
    """The value is the text less indents, folded line ends, and escapes."""
    done = 0
    while done < len(value):
        ahead = (value[done : done + _LONGEST_RUN], text[at : min(at + _LONGEST_RUN, end)])
        if size := len(os.path.commonprefix(ahead)):
            yield Piece(value[done : done + size], at, at + size)
            done, at = done + size, at + size
        elif at < end and text[at] in " \t\r\n\\'":
            if value[done] == " " and text[at] in "\r\n":
                yield Piece(" ", at, at + 1)
                done += 1
            at += 1
        else:
            # A final line end has no place of its own.
            escape = _ESCAPE.match(text, at, end)
            stop = escape.end() if escape else at
            yield Piece(value[done], at, stop)
            done, at = done + 1, stop


def script(node: Node) -> Value:
    """A scalar that holds shell. Fixes and waivers in it then follow the shell's rules."""
    mark_as_shell(node)
    return scalar(node)


def mark_as_shell(node: Node) -> None:
    if node.text and not _is_alias(node):
        opening = _opening(node)
        is_folded = opening["block"] != "|"
        node.source.embedded.append(Embedded(opening.end(), node.end, SHELL, is_folded))
