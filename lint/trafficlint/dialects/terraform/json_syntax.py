"""Terraform's JSON syntax, as the blocks and expressions that HCL gives."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from trafficlint import limits
from trafficlint.dialects.terraform.configuration import LABELS
from trafficlint.dialects.terraform.file_names import is_var_file
from trafficlint.dialects.terraform.provider_schema import UNLISTED, attributes_in, block_of
from trafficlint.source import Source, Span
from trafficlint.syntax.hcl import Attribute, Block, Body, parse_template
from trafficlint.syntax.hcl_nodes import Expression
from trafficlint.syntax.json_tree import parse_json
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.size import check_size
from trafficlint.tree import Node

_COMMENT = "//"
_FILE, _VARIABLES, _NESTED = "a file", "a variable file", "a nested block"
_IN_RESOURCE = {"dynamic": 1, "lifecycle": 0, "timeouts": 0, "provisioner": 1, "connection": 0}
# For each type of body, the language's own blocks in it, with how many labels they have.
_BLOCKS = {
    _FILE: LABELS | {"locals": 0, "moved": 0, "terraform": 0},
    "terraform": {"required_providers": 0},
    "resource": _IN_RESOURCE,
    "data": _IN_RESOURCE,
    "dynamic": {"content": 0},
    _NESTED: {"dynamic": 1},
}
# The attributes whose strings are expressions with no `${ }` around them.
_CODE = {
    "variable": ("type",),
    "resource": ("provider",),
    "data": ("provider",),
    "module": ("providers",),
    "dynamic": ("iterator",),
    "moved": ("from", "to"),
}


class _Layout(NamedTuple):
    """What a body's keys are. JSON itself cannot tell a block from a map."""

    type: str
    # Where the provider's table has its attributes, in a resource and under it.
    block: int | None = None

    def labels_of(self, key: str) -> int | None:
        """How many labels a block of this type has. None for an attribute."""
        is_providers = attributes_in(self.block).get(key, UNLISTED).block is not None
        return 0 if is_providers else _BLOCKS.get(self.type, {}).get(key)

    def inside(self, key: str, labels: tuple[str, ...]) -> "_Layout":
        if self.type == "dynamic":
            return _Layout(_NESTED, self.block)
        if key == "resource":
            return _Layout(key, block_of(labels[0]))
        attribute = attributes_in(self.block).get(labels[0] if key == "dynamic" else key, UNLISTED)
        return _Layout(key if key in _BLOCKS.get(self.type, {}) else _NESTED, attribute.block)

    def expression(self, node: Node) -> Expression:
        if node.key in _CODE.get(self.type, ()):
            return _code_in(node)
        return _value(node, has_templates=self.type not in ("variable", _VARIABLES))


def _members(node: Node, earlier: Mapping[Node, Node]) -> Iterator[Node]:
    """Block types may repeat in an object. `earlier` gives the member before each repeat."""
    for last in node.fields.values():
        repeats = [last]
        while repeats[-1] in earlier:
            repeats.append(earlier[repeats[-1]])
        yield from reversed(repeats)


class _JsonAttribute(Attribute):
    def __init__(self, node: Node, layout: _Layout) -> None:
        self.key = _unquoted(node.key_span)
        self._written = node
        self._layout = layout

    @cached_property
    def value(self) -> Expression:
        return self._layout.expression(self._written)


class _JsonBody(Body):
    def __init__(self, node: Node, layout: _Layout, earlier: Mapping[Node, Node]) -> None:
        self._layout = layout
        self._earlier = earlier
        self._keys = [each for each in _members(node, earlier) if each.key != _COMMENT]

    def _labels_of(self, node: Node) -> int | None:
        is_objects = node.is_mapping or (node.is_list and all(i.is_mapping for i in node.items))
        return self._layout.labels_of(node.key) if is_objects else None

    @cached_property
    def written(self) -> list[Attribute]:
        nodes = (node for node in self._keys if self._labels_of(node) is None)
        return [_JsonAttribute(node, self._layout) for node in nodes]

    @cached_property
    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for node in self._keys:
            if (count := self._labels_of(node)) is not None:
                blocks += self._blocks(node.key, (), count, node)
        return blocks

    def _blocks(self, type: str, labels: tuple[str, ...], count: int, at: Node) -> Iterator[Block]:
        """Each label is one level of objects, and any level may be a list of them."""
        for node in at.items if at.is_list else [at]:
            if len(labels) < count:
                for member in _members(node, self._earlier):
                    yield from self._blocks(type, (*labels, member.key), count, member)
            elif node.is_mapping:
                is_item = node is not at
                head = Span(node.source, node.start, node.start + 1) if is_item else node.key_span
                body = _JsonBody(node, self._layout.inside(type, labels), self._earlier)
                yield Block(type, labels, head, Span(node.source, head.start, node.end), body)


def parse_json_syntax(source: Source) -> Body:
    layout = _Layout(_VARIABLES if is_var_file(source.path) else _FILE)
    check_size(source.text, limits.TERRAFORM_BYTES, limits.TERRAFORM_TOKENS, "a Terraform file")
    parsed = parse_json(source, source.text)
    (document,) = parsed.documents
    if not document.is_mapping:
        raise ParseError("Terraform expects an object", document.start)
    return _JsonBody(document, layout, dict(parsed.duplicates))


def _code_in(node: Node) -> Expression:
    """A value whose strings are expressions with no `${ }`, such as a type or an address."""
    if node.is_mapping:
        pairs = ((_code(each.key), _code_in(each)) for each in node.fields.values())
        return Expression("object", node.span, tuple(pairs))
    return _code(node.value) if isinstance(node.value, str) else _value(node, has_templates=False)


def _code(text: str) -> Expression:
    source = Source("", f"${{{text}}}")
    expression = _parsed(Span(source, 0, len(source.text)))
    return expression._replace(span=Span(source, 2, len(source.text) - 1))


def _value(node: Node, has_templates: bool) -> Expression:
    def scalar(value: object, span: Span) -> Expression:
        if has_templates and isinstance(value, str) and ("${" in value or "%{" in value):
            return _string(value, span)
        return Expression("literal", span, (value,))

    if node.is_list:
        return Expression("tuple", node.span, tuple(_value(i, has_templates) for i in node.items))
    if node.is_mapping:
        fields = node.fields.values()
        pairs = ((scalar(each.key, each.key_span), _value(each, has_templates)) for each in fields)
        return Expression("object", node.span, tuple(pairs))
    return scalar(node.value, node.span)


def _string(text: str, span: Span) -> Expression:
    inner = _unquoted(span)
    if inner.text != text:
        # With escapes, the parts of the text have no place of their own in the file.
        inner = Span(Source("", text), 0, len(text))
    return _parsed(inner)._replace(span=span)


def _parsed(span: Span) -> Expression:
    try:
        return parse_template(span)
    except ParseError:
        # Terraform reports it. No such function exists, so the value is unknown.
        text = Expression("literal", span, (span.text,))
        return Expression("call", span, ("malformed", [text], False))


def _unquoted(span: Span) -> Span:
    return Span(span.source, span.start + 1, span.end - 1)
