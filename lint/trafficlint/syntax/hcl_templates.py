"""HCL's templates: quoted strings, heredocs and template files."""

import re
import sys
from collections.abc import Callable, Iterator

from tree_sitter import Node

from trafficlint.source import Source, Span
from trafficlint.syntax.hcl_nodes import Expression, span_of

_NESTING = ("template_directive", "template_if", "template_for")
_IF, _ELSE, _FOR = "template_if_intro", "template_else_intro", "template_for_start"
_ENDS = ("template_if_end", "template_for_end")
_TAGS = ("template_interpolation", _IF, _ELSE, _FOR, *_ENDS)
_BARE_ESCAPE = r"\$\$\{|%%\{|\r\n"
_ESCAPE = r'\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[nrt"\\])|\$\$\{|%%\{'
_ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}

# A stretch of literal text, or an interpolation or directive.
_Token = Expression | Node


def read_template(
    node: Node, span: Span, inner: Callable[[Node], list[Expression]], *, is_whole: bool = False
) -> Expression:
    """`inner` reads a tag's expressions. With `is_whole`, all of `span` is the template's text."""
    text, is_quoted = span.source.text, node.type != "heredoc_template"
    if is_whole:
        content = span
    elif is_quoted:
        content = Span(span.source, node.children[0].end_byte, span.end - 1)
    else:
        start, end = text.find("\n", span.start), text.rfind("\n", span.start, span.end)
        content = Span(span.source, start + 1, end + 1)
    tags = [*_tags(node)]
    tokens = _tokens(content, tags, is_quoted)
    if not is_whole and text.startswith("<<-", node.children[0].start_byte):
        _dedent(tokens)
    if not tags:
        whole = "".join(token.parts[0] for token in tokens if isinstance(token, Expression))
        return Expression("literal", span, (whole,))
    tokens.reverse()
    is_lone = len(tokens) == 1
    template = _nested(tokens, span, inner)
    # "${x}" is x itself, of whatever type.
    return template.parts[0]._replace(span=span) if is_lone and template.parts else template


def _tags(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.type in _NESTING:
            yield from _tags(child)
        elif child.type in _TAGS:
            yield child


def _tokens(content: Span, tags: list[Node], is_quoted: bool) -> list[_Token]:
    """The grammar drops blanks from literal text, so it is cut from the source instead."""
    source, at, end = content
    tokens: list[_Token] = []
    strips = False
    for tag in [*tags, None]:
        stop = end if tag is None else source.text.index("{", tag.start_byte) - 1
        literals = _literals(source, at, stop, is_quoted)
        # A `~` strips the blanks beside it, as far as the end of one line.
        if literals and strips:
            literals[0] = _cut(literals[0], literals[0].parts[0].lstrip())
        if literals and tag and source.text[stop + 2] == "~":
            literals[-1] = literals[-1]._replace(parts=(literals[-1].parts[0].rstrip(),))
        tokens += literals
        if tag:
            tokens.append(tag)
            at, strips = tag.end_byte, tag.children[-2].type == "strip_marker"
    return tokens


def _literals(source: Source, start: int, end: int, is_quoted: bool) -> list[Expression]:
    escape = _ESCAPE if is_quoted else _BARE_ESCAPE
    return [
        Expression("literal", Span(source, *line.span()), (re.sub(escape, _unescape, line[0]),))
        for line in re.compile(r".*\n|.+").finditer(source.text, start, end)
    ]


def _unescape(escape: re.Match[str]) -> str:
    text = escape[0]
    if text[1] not in "uU":
        return _ESCAPED.get(text, text[1:])
    code = int(text[2:], 16)
    return "\ufffd" if code > sys.maxunicode or 0xD800 <= code < 0xE000 else chr(code)


def _cut(literal: Expression, rest: str) -> Expression:
    """The literal with only the `rest` of its text."""
    source, start, end = literal.span
    start += len(literal.parts[0]) - len(rest)
    return Expression("literal", Span(source, start, end), (rest,))


def _dedent(tokens: list[_Token]) -> None:
    indented: dict[int, Expression] = {}
    indents, starts_line = [], True
    for index, token in enumerate(tokens):
        text = token.parts[0] if isinstance(token, Expression) else "${"
        if starts_line and not (text.isspace() and text.endswith("\n")):
            indents.append(len(text) - len(text.lstrip()))
            if isinstance(token, Expression):
                indented[index] = token
        starts_line = text.endswith("\n")
    least = min(indents, default=0)
    for index, literal in indented.items():
        tokens[index] = _cut(literal, literal.parts[0][least:])


def _nested(
    tokens: list[_Token], span: Span, inner: Callable[[Node], list[Expression]]
) -> Expression:
    """Take tokens, which are last to first, up to the end of the directive that they are in."""
    parts: list[Expression] = []
    while tokens:
        token = tokens[-1]
        if isinstance(token, Node) and token.type in (_ELSE, *_ENDS):
            break
        tokens.pop()
        if isinstance(token, Expression):
            parts.append(token)
        elif token.type in (_IF, _FOR):
            parts.append(_directive(token, tokens, span_of(token, span.source), inner))
        else:
            parts += inner(token)
    return Expression("template", span, tuple(parts))


def _directive(
    tag: Node, tokens: list[_Token], span: Span, inner: Callable[[Node], list[Expression]]
) -> Expression:
    subject, body = inner(tag)[0], _nested(tokens, span, inner)
    closing = tokens.pop()
    if tag.type == _FOR:
        words = (child for child in tag.children if child.type == "identifier")
        names = [span_of(word, span.source).text for word in words]
        loop = Expression("loop", span, (names, subject, None, body, None, False))
        return Expression("repeat", span, (loop,))
    otherwise = Expression("literal", span, ("",))
    if isinstance(closing, Node) and closing.type == _ELSE:
        otherwise = _nested(tokens, span, inner)
        tokens.pop()
    return Expression("conditional", span, (subject, body, otherwise))
