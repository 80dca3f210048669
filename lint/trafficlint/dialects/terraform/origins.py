"""Digests of code that is not evaluated to a value: its shape, and the values that it reads."""

from collections.abc import Set
from typing import TYPE_CHECKING

from trafficlint.dialects.terraform.configuration import block_type, iterator_of
from trafficlint.dialects.terraform.unknowns import unknown
from trafficlint.source import Span
from trafficlint.syntax.hcl import Block, Body
from trafficlint.syntax.hcl_nodes import ITEM, Expression
from trafficlint.tree import digest

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.evaluate import Evaluator, Names


def of_expression(expression: Expression, names: "Names", evaluator: "Evaluator") -> str:
    kind, span, parts = expression
    if evaluator.identity:
        return _of_place(span, names, evaluator)
    if kind == "name":
        return digest(parts)
    if kind not in ("loop", "splat"):
        return digest(kind, _of_parts(parts, names, evaluator))
    if kind == "splat":
        parts = ([ITEM], *parts)
    variables, collection, *rest = parts
    inner = {**names, **{name: unknown(name, span) for name in variables}}
    source = evaluator.value(collection, names).fingerprint
    return digest(kind, variables, source, _of_parts(rest, inner, evaluator))


def _of_place(span: Span, names: "Names", evaluator: "Evaluator") -> str:
    """Within one version of a project, the same code with the same names gives the same value."""
    values = [value.fingerprint for value in names.values()]
    return digest(evaluator.identity, span.source.path or span.source.text, span[1:], values)


def _of_parts(parts: object, names: "Names", evaluator: "Evaluator") -> object:
    if isinstance(parts, Expression):
        return evaluator.value(parts, names).fingerprint
    if isinstance(parts, list | tuple):
        return [_of_parts(part, names, evaluator) for part in parts]
    return parts


def of_body(
    body: Body, names: "Names", evaluator: "Evaluator", skipped: Set[str] = frozenset()
) -> str:
    """The order of attributes, and of blocks of different types, means nothing."""
    attributes = {
        name: evaluator.value(body.attributes[name].value, names).fingerprint
        for name in sorted(body.attributes.keys() - skipped)
    }
    blocks = (each for each in sorted(body.blocks, key=block_type) if each.type not in skipped)
    return digest(attributes, [of_block(block, names, evaluator) for block in blocks])


def of_block(block: Block, names: "Names", evaluator: "Evaluator") -> str:
    evaluator.budget.spend(2)
    if evaluator.identity:
        return _of_place(block.span, names, evaluator)
    if block.type != "dynamic":
        return digest(block.type, block.labels, of_body(block.body, names, evaluator))
    iterator = iterator_of(block)
    inner = {**names, iterator: unknown(iterator, block.head)}
    contents = [of_block(content, inner, evaluator) for content in block.body.blocks]
    return digest(block.labels, of_body(block.body, names, evaluator, {"content"}), contents)
