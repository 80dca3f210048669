"""Terraform's JSON syntax, as the blocks and expressions that HCL gives."""

from collections.abc import Iterator, Mapping
from functools import partial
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

    def labels_of(self, node: Node) -> int | None:
        """How many labels the blocks under this key have. None for an attribute."""
        if not (node.is_mapping or (node.is_list and all(item.is_mapping for item in node.items))):
            return None
        is_providers = attributes_in(self.block).get(node.key, UNLISTED).block is not None
        return 0 if is_providers else _BLOCKS.get(self.type, {}).get(node.key)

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


def _body(holder: Node, layout: _Layout, earlier: Mapping[Node, Node]) -> Body:
    def blocks_at(at: Node, type: str, labels: tuple[str, ...], count: int) -> Iterator[Block]:
        """Each label is one level of objects, and any level may be a list of them."""
        for node in at.items if at.is_list else [at]:
            if len(labels) < count:
                for member in _members(node, earlier):
                    yield from blocks_at(member, type, (*labels, member.key), count)
            elif node.is_mapping:
                is_item = node is not at
                head = Span(node.source, node.start, node.start + 1) if is_item else node.key_span
                read = partial(_body, node, layout.inside(type, labels), earlier)
                yield Block(type, labels, head, Span(node.source, head.start, node.end), read)

    written, blocks = [], list[Block]()
    for node in _members(holder, earlier):
        if (count := layout.labels_of(node)) is not None:
            blocks += blocks_at(node, node.key, (), count)
        elif node.key != _COMMENT:
            written.append(Attribute(_unquoted(node.key_span), partial(layout.expression, node)))
    return Body(written, blocks)


def parse_json_syntax(source: Source) -> Body:
    layout = _Layout(_VARIABLES if is_var_file(source.path) else _FILE)
    check_size(source.text, limits.TERRAFORM_BYTES, limits.TERRAFORM_TOKENS, "a Terraform file")
    parsed = parse_json(source, source.text)
    (document,) = parsed.documents
    if not document.is_mapping:
        raise ParseError("Terraform expects an object", document.start)
    return _body(document, layout, dict(parsed.duplicates))


def _code_in(node: Node) -> Expression:
    """A value whose strings are expressions with no `${ }`, such as a type or an address."""
    if node.is_mapping:
        pairs = ((_code(each.key), _code_in(each)) for each in node.fields.values())
        return Expression("mapping", node.span, tuple(pairs))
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
        items = (_value(item, has_templates) for item in node.items)
        return Expression("sequence", node.span, tuple(items))
    if node.is_mapping:
        fields = node.fields.values()
        pairs = ((scalar(each.key, each.key_span), _value(each, has_templates)) for each in fields)
        return Expression("mapping", node.span, tuple(pairs))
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
