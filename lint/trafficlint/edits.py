"""Fixes for common mistakes. Each gives None when the text is not plain enough to edit."""

import re

from trafficlint.finding import Edit, Fix
from trafficlint.source import SHELL, Span
from trafficlint.tree import Node

_QUOTES = ("'", '"')


def _inside_quotes(span: Span) -> Span:
    text = span.text
    quoted = len(text) > 1 and text[0] in _QUOTES and text[-1] == text[0]
    return Span(span.source, span.start + 1, span.end - 1) if quoted else span


def _fix(title: str, span: Span, text: str, safe: bool) -> Fix | None:
    # A plan is Terraform's output; the mistake has to be mended in its input.
    if span.source.private or span.text == text:
        return None
    syntax = span.syntax
    # In a script, even deleting a quote or a backslash changes what the rest means.
    touched = span.text + text if syntax is SHELL else text
    if syntax.special and re.search(syntax.special, touched):
        return None
    return Fix(title, (Edit(span, text),), safe)


def _follows_its_key(node: Node) -> bool:
    """If not, the value is that of a variable, which other places may use too."""
    between = re.compile(r"""[\s:="']*""")
    return node.key_end <= node.start and bool(
        between.fullmatch(node.source.text, node.key_end, node.start)
    )


def _is_literal(node: Node) -> bool:
    """Whether the value is written out here, not through a variable, alias or escape."""
    if node.key_end > node.key_start and not _follows_its_key(node):
        return False
    written = _inside_quotes(node.span).text
    if isinstance(node.value, str):
        return written == node.value
    return bool(re.fullmatch(r"[-+.\d][\w.:+-]*|true|false|yes|no|on|off|y|n", written, re.I))


def rename_key(node: Node, name: str) -> Fix | None:
    """`name` is the API's, so neither a flag nor a Terraform argument can take it."""
    span = _inside_quotes(node.key_span)
    if span.text != node.key or node.key.startswith("--") or not span.syntax.has_api_keys:
        return None
    return _fix(f"Rename to {name}", span, name, safe=False)


def replace_text(node: Node, text: str | None) -> Fix | None:
    """Put other text, if there is any to offer, inside the same quotes."""
    if not (text and _is_literal(node) and re.fullmatch(r"[\w/.][\w/.*:@=-]*", text)):
        return None
    span = _inside_quotes(node.span)
    is_bare = span == node.span
    if is_bare and span.syntax.needs_quotes:
        return replace_value(node, text)
    if is_bare and "*" in text and span.syntax is SHELL:
        return None
    return _fix(f"Change to {text}", span, text, safe=False)


def replace_value(node: Node, value: object, *, safe: bool = False) -> Fix | None:
    """Replace the value, quotes and all, with a scalar."""
    if not _is_literal(node):
        return None
    written = node.span.syntax.literal(value)
    return _fix(f"Change to {written}", node.span, written, safe)


def remove_field(node: Node, *, safe: bool = False) -> Fix | None:
    """Delete a field that has its lines to itself. A comment after it stays."""
    if node.key.startswith("--") or _inside_quotes(node.key_span).text != node.key:
        return None
    source, title = node.source, f"Remove {node.key}"
    text = source.text
    start = source.line_span(node.key_span.line).start
    tail = re.compile(r"[ \t]*(,?)[ \t]*(?:\r\n?|\n|\Z|(?=(#|//)))").match(text, node.end)
    if tail is None or text[start : node.key_start].strip() or not _is_self_contained(node):
        return None
    if tail[2]:
        return _fix(title, Span(source, node.key_start, tail.end()), "", safe)
    before = start
    while before and text[before - 1].isspace():
        before -= 1
    if not tail[1] and text[before - 1 : before] == "," and text[node.key_start] == '"':
        # The last field of a JSON object takes the comma before it along.
        return _fix(title, Span(source, before - 1, node.end), "", safe)
    lines = _with_emptied_blocks(Span(source, start, tail.end()))
    return None if _could_end_block_text(lines) else _fix(title, lines, "", safe)


def _could_end_block_text(lines: Span) -> bool:
    """Without these lines, a YAML `|` or `>` above would take in the comment or blank below."""
    source, _, end = lines
    depth = len(lines.text) - len(lines.text.lstrip(" "))
    below = re.compile(rf"(\s*\n)?( {{{depth + 1},}}#)?").match(source.text, end)
    if not (below and below[0]):
        return False
    for number in range(lines.line - 1, 0, -1):
        above = source.line_span(number).text
        if re.search(r"[:-] +[|>][-+\d]* *(?:#.*)?$" if below[2] else r" [|>]\d?\+", above):
            return True
        if above[: depth + 1].strip():
            break
    return False


def _with_emptied_blocks(lines: Span) -> Span:
    """In YAML, a key that loses its only field would be left holding null, so it goes too."""
    source, start, end = lines
    following = re.compile(r"(?:[ \t]*+(?:#.*+)?\r?\n)*+( *)").match(source.text, end)
    depth = len(following[1]) if following else 0
    for number in range(lines.line - 1, 0, -1):
        above = source.line_span(number)
        opener = re.fullmatch(r"( *)\w+: *", above.text)
        is_inside = opener and source.text.startswith(f"{opener[1]} ", start)
        if not (opener and is_inside and depth <= len(opener[1])):
            break
        start = above.start
    return Span(source, start, end)


def _is_self_contained(node: Node) -> bool:
    """Whether the text from the key to the value's end is this field, whole, and no more."""
    source = node.source
    written = source.text[node.key_start : node.end]
    # An anchor is used elsewhere, and a comment inside would be lost.
    if re.search(r"\s(?:&\w|#|//|/\*)", written):
        return False
    # In a script, only a line of embedded YAML can go: a word of a command has no colon.
    if node.key_span.syntax is SHELL and not source.text.startswith(":", node.key_end):
        return False
    starts_at_key = node.start == node.key_start and written.endswith("}")
    is_whole = written.count("{") == written.count("}") and written.count("(") == written.count(")")
    return is_whole and (starts_at_key or _follows_its_key(node))
