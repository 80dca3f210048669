"""An HCL expression as the evaluator takes it, and helpers for the parser's nodes."""

from typing import Any, NamedTuple

from tree_sitter import Node

from trafficlint.source import Source, Span


class Expression(NamedTuple):
    """The parts of each kind, which all but a literal pass to the evaluator's method of that name:

    literal      the value                   name         the identifier
    template     the expressions to join     repeat       the loop of a `%{ for }`
    sequence     the items                   mapping      pairs of key and value
    index        collection, key             splat        collection, what to take from ITEM
    operation    operator, operands          conditional  condition, if true, if false
    call         name, arguments, last is expanded
    loop         names, collection, key or None, value, condition or None, values are grouped
    """

    kind: str
    span: Span
    parts: tuple[Any, ...]


# The name by which the steps after a splat know each item.
ITEM = "*"


def children(node: Node) -> list[Node]:
    return [child for child in node.children if child.type != "comment"]


def span_of(node: Node, source: Source) -> Span:
    # A named tuple's own constructor takes twice as long, and this runs for every token.
    return tuple.__new__(Span, (source, node.start_byte, node.end_byte))
