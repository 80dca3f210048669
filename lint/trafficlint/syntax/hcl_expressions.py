"""HCL's expressions, as small trees for the evaluator."""

from tree_sitter import Node

from trafficlint import limits
from trafficlint.source import Source, Span
from trafficlint.syntax.hcl_nodes import ITEM, Expression, children, span_of
from trafficlint.syntax.hcl_templates import read_template
from trafficlint.syntax.parsed import too_deep

_LEVELS = ("||", "&&", "== !=", "< <= > >=", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_GROUPINGS = {"expression", "operation", "binary_operation", "unary_operation", "conditional"}
_GROUPINGS |= {"splat", "full_splat", "attr_splat", "index"}
_WRAPPERS = {"literal_value", "collection_value", "template_expr", "for_expr"}
_STEPS = ("get_attr", "new_index", "legacy_index", "[*]", ".*")


def read_expression(node: Node, source: Source, depth: int = 0) -> Expression:
    if depth > limits.NESTING_DEPTH:
        raise too_deep()
    reader = _ExpressionReader(node, source, depth + 1)
    return reader.conditional() if reader.tokens[1:] else reader.term(reader.tokens[0])


def read_heredoc_as(node: Node, span: Span) -> Expression:
    """The template in `span`, which was parsed inside a heredoc that the source does not have."""
    reader = _ExpressionReader(node, span.source, 0)
    return read_template(children(reader.tokens[0])[0], span, reader.inner, is_whole=True)


class _ExpressionReader:
    """The grammar groups `a ? b : c ? d : e` from the left, so its tokens are grouped afresh."""

    def __init__(self, node: Node, source: Source, depth: int) -> None:
        self.source = source
        self.depth = depth
        # Last to first.
        self.tokens: list[Node] = []
        pending = [node]
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in _GROUPINGS:
                pending += node.children
            elif kind != "comment":
                self.tokens.append(node)

    @property
    def next(self) -> str:
        return self.tokens[-1].type if self.tokens else ""

    def conditional(self) -> Expression:
        condition = self.binary(0)
        if self.next != "?":
            return condition
        self.tokens.pop()
        if_true = self.conditional()
        self.tokens.pop()
        if_false = self.conditional()
        span = condition.span._replace(end=if_false.span.end)
        return Expression("conditional", span, (condition, if_true, if_false))

    def binary(self, lowest: int) -> Expression:
        left = self.unary()
        while _PRECEDENCE.get(self.next, -1) >= lowest:
            sign = self.tokens.pop().type
            right = self.binary(_PRECEDENCE[sign] + 1)
            span = left.span._replace(end=right.span.end)
            left = Expression("operation", span, (sign, left, right))
        return left

    def unary(self) -> Expression:
        token = self.tokens.pop()
        if token.type in ("-", "!"):
            operand = self.unary()
            span = operand.span._replace(start=token.start_byte)
            return Expression("operation", span, (token.type, operand))
        if token.type != "(":
            return self.steps(self.term(token), _STEPS)
        inner = self.conditional()
        span = Span(self.source, token.start_byte, self.tokens.pop().end_byte)
        return self.steps(inner._replace(span=span), _STEPS)

    def steps(self, value: Expression, allowed: tuple[str, ...]) -> Expression:
        while self.next in allowed:
            token = self.tokens.pop()
            span = Span(self.source, value.span.start, token.end_byte)
            if token.type in ("[*]", ".*"):
                within = _STEPS if token.type == "[*]" else ("get_attr", "legacy_index")
                each = self.steps(Expression("name", span, (ITEM,)), within)
                value = Expression("splat", each.span, (value, each))
            else:
                value = Expression("index", span, (value, self.key(token)))
        return value

    def key(self, step: Node) -> Expression:
        if step.type == "new_index":
            return self.inner(step)[0]
        span = span_of(children(step)[-1] if step.type == "get_attr" else step, self.source)
        key = span.text if step.type == "get_attr" else _number(span.text.lstrip(". \t\r\n"))
        return Expression("literal", span, (key,))

    def inner(self, node: Node) -> list[Expression]:
        expressions = (child for child in node.children if child.type == "expression")
        return [read_expression(child, self.source, self.depth) for child in expressions]

    def term(self, node: Node) -> Expression:
        while node.type in _WRAPPERS:
            node = node.children[0]
        kind, span = node.type, span_of(node, self.source)
        if kind == "variable_expr":
            return Expression("name", span, (span.text,))
        if kind == "numeric_lit":
            return Expression("literal", span, (_number(span.text),))
        if kind in ("bool_lit", "null_lit"):
            return Expression("literal", span, ({"true": True, "false": False}.get(span.text),))
        if kind == "tuple":
            return Expression("sequence", span, (*self.inner(node),))
        if kind == "object":
            members = (self.inner(child) for child in node.children if child.type == "object_elem")
            return Expression("mapping", span, tuple((_as_key(k), value) for k, value in members))
        if kind == "function_call":
            name, _, arguments, *_ = children(node)
            expanded = any(child.type == "ellipsis" for child in arguments.children)
            call = (span_of(name, self.source).text, self.inner(arguments), expanded)
            return Expression("call", span, call)
        if kind.startswith("for_"):
            return self.loop(node, span)
        written = span.text[1:-1]
        if kind == "string_lit" and "\\" not in written and "{" not in written:
            return Expression("literal", span, (written,))
        return read_template(node, span, self.inner)

    def loop(self, node: Node, span: Span) -> Expression:
        named = {child.type: child for child in node.children}
        intro = named["for_intro"]
        names = [span_of(c, self.source).text for c in intro.children if c.type == "identifier"]
        *keys, value = self.inner(node)
        key = keys[0] if keys else None
        condition = self.inner(named["for_cond"])[0] if "for_cond" in named else None
        parts = (names, self.inner(intro)[0], key, value, condition, "ellipsis" in named)
        return Expression("loop", span, parts)


def _as_key(key: Expression) -> Expression:
    """A bare word is the key itself; in brackets it is a variable."""
    is_bare = key.kind == "name" and key.span.text == key.parts[0]
    return key._replace(kind="literal") if is_bare else key


def _number(text: str) -> float:
    try:
        if text.isdecimal():
            return int(text)
        number = float(text)
    except ValueError:  # The grammar also takes hexadecimal, which HCL does not.
        return float("nan")
    return int(number) if number.is_integer() else number
