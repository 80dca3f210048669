"""HCL to blocks and attributes. A body is converted only when someone reads it."""

import re
from collections.abc import Callable
from functools import partial
from weakref import WeakValueDictionary

import tree_sitter
import tree_sitter_hcl

from trafficlint import limits
from trafficlint.source import Source, Span
from trafficlint.syntax.hcl_expressions import read_expression, read_heredoc_as
from trafficlint.syntax.hcl_nodes import Expression, children, span_of
from trafficlint.syntax.parsed import ParseError, too_deep
from trafficlint.syntax.size import check_size

_LANGUAGE = tree_sitter.Language(tree_sitter_hcl.language())
_DELIMITER = "END_OF_THE_WHOLE_TEMPLATE"


class Attribute:
    def __init__(self, key: Span, read: Callable[[], Expression]) -> None:
        self.key = key
        self._value: Expression | Callable[[], Expression] = read

    @property
    def value(self) -> Expression:
        try:
            if callable(self._value):
                self._value = self._value()
            return self._value
        except RecursionError:
            raise too_deep() from None


class Body:
    """`written` has every attribute, a repeated one too."""

    # What a whole file of HCL was read from.
    tree: tree_sitter.Tree

    def __init__(self, written: list[Attribute], blocks: list["Block"]) -> None:
        self.written = written
        self.attributes = {attribute.key.text: attribute for attribute in written}
        self.blocks = blocks

    def of_type(self, name: str) -> list["Block"]:
        return [block for block in self.blocks if block.type == name]

    def literal(self, name: str) -> object:
        """An attribute's value if it is a plain scalar, else None."""
        expression = self.attributes[name].value if name in self.attributes else None
        return expression.parts[0] if expression and expression.kind == "literal" else None


class Block:
    """`head` is the type and the labels."""

    def __init__(
        self, type: str, labels: tuple[str, ...], head: Span, span: Span, read: Callable[[], Body]
    ) -> None:
        self.type = type
        self.labels = labels
        self.head = head
        self.span = span
        self._body: Body | Callable[[], Body] = read

    @property
    def body(self) -> Body:
        if callable(self._body):
            self._body = self._body()
        return self._body


def _body(node: tree_sitter.Node | None, source: Source) -> Body:
    written, blocks = [], []
    for member in node.children if node else ():
        kind = member.type
        if kind == "attribute":
            name, *_, value = member.children
            written.append(
                Attribute(span_of(name, source), partial(read_expression, value, source))
            )
        elif kind == "block":
            blocks.append(_block(member, source))
    return Body(written, blocks)


def _block(node: tree_sitter.Node, source: Source) -> Block:
    words, body, span = [], None, span_of(node, source)
    for part in node.children:
        kind = part.type
        if kind == "body":
            body = part
        elif kind in ("identifier", "string_lit"):
            end = part.end_byte
            words.append(source.text[part.start_byte : end].strip('"'))
    head = Span(source, span.start, end)
    return Block(words[0], tuple(words[1:]), head, span, partial(_body, body, source))


def _parse(text: str) -> tree_sitter.Tree:
    return tree_sitter.Parser(_LANGUAGE).parse(text.encode())


def _without_comments(text: str, root: tree_sitter.Node) -> str:
    characters, pending = bytearray(text, "ascii"), [root]
    for node in pending:
        if node.type == "comment":
            start, end = node.byte_range
            characters[start:end] = re.sub(rb"[^\n]", b" ", characters[start:end])
        pending += node.children
    return characters.decode()


def _without_grammar_gaps(text: str) -> str:
    """Valid HCL that the grammar refuses, written another way at the same length."""
    text = re.sub(r"(?<![\w.])\d++[eE][-+]?\d+", lambda number: "0" * len(number[0]), text)
    text = re.sub(r"\[ *\* *\]", lambda splat: "[*]".ljust(len(splat[0])), text)
    # A line that ends in a name, before one that starts with a (key), would be read as a call.
    return re.sub(r"(?<=\w)(?=[ \t]*+\n\s*+\(.{0,200}\)[ \t]*[=:][^=>])\s", ",", text)


def _tree(text: str) -> tree_sitter.Tree:
    check_size(text, limits.TERRAFORM_BYTES, limits.TERRAFORM_TOKENS, "a Terraform file")
    # With one byte for each character, the parser's offsets are the source's.
    text = re.sub(r"[^\x01-\x7f]", "x", text).replace("\r\n", "\n ") + "\n"
    tree = _parse(text)
    if not tree.root_node.has_error:
        return tree
    bare = _without_comments(text, tree.root_node)
    mended = _without_grammar_gaps(bare)
    return tree if mended == bare else _parse(mended)


# Many root modules install the same module, so a text that is in use is not parsed again.
_IN_USE: WeakValueDictionary[str, Body] = WeakValueDictionary()


def parse_hcl(source: Source) -> Body:
    twin = _IN_USE.get(source.text)
    tree = twin.tree if twin else _tree(source.text)
    root = tree.root_node
    if root.has_error:
        raise _first_error(root, source)
    body = _body(next((child for child in root.children if child.type == "body"), None), source)
    body.tree = tree
    _IN_USE.setdefault(source.text, body)
    return body


def parse_template(span: Span) -> Expression:
    """Text with `${ }` and `%{ }` in it and no quotes around it, such as a template file."""
    # The grammar has no such rule, so the text is parsed as a heredoc, then moved to its place.
    opening = f"template = <<{_DELIMITER}\n."
    tree = _tree(f"{opening}{span.text}.\n{_DELIMITER}")
    if tree.root_node.has_error:
        raise ParseError("the template is malformed", span.start)
    point = tree.root_node.start_point  # Only offsets are used, and no lines or columns.
    tree.edit(0, len(opening), span.start, point, point, point)
    attribute = tree.root_node.children[0].children[0]
    try:
        return read_heredoc_as(children(attribute)[-1], span)
    except RecursionError:
        raise too_deep() from None


def _first_error(node: tree_sitter.Node, source: Source) -> ParseError:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    last = max(len(source.text.rstrip()) - 1, 0)
    if node.is_missing:
        wanted = f'"{node.type}"' if len(node.type) == 1 else "something"
        return ParseError(f"{wanted} is missing", min(node.start_byte, last))
    # The parser gives up on a whole stretch, whose complete members are not at fault.
    sound = ("body", "block", "attribute", "comment")
    stray = next((child for child in node.children if child.type not in sound), node)
    if _is_block_in_object(stray, source.text):
        help = "Terraform 0.11 took this; delete the `=` before the enclosing brace"
        return ParseError("a block cannot stand inside `= { }`", stray.start_byte, help)
    return ParseError("what starts here is malformed or never closed", min(stray.start_byte, last))


def _is_block_in_object(stray: tree_sitter.Node, text: str) -> bool:
    if not re.compile(r"[\w-]+[ \t]*\{").match(text, stray.start_byte):
        return False
    depth = 0
    for brace in reversed([*re.finditer(r"(=[ \t]*)?\{|\}", text[: stray.start_byte])]):
        depth += 1 if brace[0] == "}" else -1
        if depth < 0:
            return brace[1] is not None
    return False
