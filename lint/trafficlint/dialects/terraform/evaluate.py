"""Work out an expression. What is not plain gives an Unknown, named after what it depends on."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from trafficlint.dialects.terraform import origins
from trafficlint.dialects.terraform.data_files import DataFiles
from trafficlint.dialects.terraform.unknowns import derived, hidden
from trafficlint.dialects.terraform.values import (
    Blanks,
    EvaluationError,
    Links,
    MalformedError,
    Members,
    Namespace,
    Rendered,
    UndecidedError,
    Value,
    as_flag,
    as_list,
    as_number,
    as_string,
    as_text,
    entries,
    equal,
)
from trafficlint.limits import Budget
from trafficlint.sequences import grouped
from trafficlint.source import Span
from trafficlint.syntax.hcl import Body
from trafficlint.syntax.hcl_nodes import ITEM, Expression
from trafficlint.tree import Text, Unknown, digest, join

# What `each`, `count`, a loop's variables and a dynamic block's iterator stand for.
Names = Mapping[str, Value]

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _StoppedError(Exception):
    """An unknown `cause` keeps the rest of an expression from being evaluated."""

    def __init__(self, pattern: str, cause: Value) -> None:
        self.pattern = pattern
        self.cause = cause


class Evaluator:
    """`scope` gives the members of one module: `var`, `local`, `module` and resource types.

    `identity` tells this instance of the module from every other. It is empty when versions are
    compared, since an unknown's origin must then say what the value is made from, not where.
    """

    def __init__(
        self, scope: Members, budget: Budget, blanks: Blanks, files: DataFiles, identity: str = ""
    ) -> None:
        self.scope = scope
        self.budget = budget
        self.blanks = blanks
        self.files = files
        self.identity = identity
        # Those that the scope has beside Terraform's, as a Terragrunt file does.
        self.functions: Mapping[str, Callable[..., object]] = {}
        # How often a step was taken that might fail once its unknown value is filled in.
        self._doubts = 0

    def value(self, expression: Expression, names: Names) -> Value:
        """An expression that fails is Terraform's to report, so it is unknown."""
        doubts = self._doubts
        try:
            return self.strict(expression, names)
        except EvaluationError as error:
            if isinstance(error, MalformedError):
                self.files.note_unread(error.at, error.reason)
            return self.unevaluated(expression, names, "an expression that fails")
        finally:
            # `try` does not catch what fails in another declaration.
            self._doubts = doubts

    def attribute(self, body: Body, name: str, names: Names) -> Value | None:
        """The value of one of a body's attributes, if it is written."""
        written = body.attributes.get(name)
        return self.value(written.value, names) if written else None

    def unevaluated(
        self, expression: Expression, names: Names, pattern: str, *about: Value
    ) -> Value:
        """`about` are the unknown values that stopped it."""
        self._doubts += 1
        origin = origins.of_expression(expression, names, self)
        return derived(pattern, expression.span, *about, origin=origin)

    def strict(self, expression: Expression, names: Names) -> Value:
        kind, span, parts = expression
        self.budget.spend(1)
        if kind == "literal":
            return Value(parts[0], span)
        try:
            step: Callable[..., Value] = getattr(self, kind)
            return step(span, names, *parts)
        except _StoppedError as stop:
            self.budget.spend(stop.cause.size)
            return self.unevaluated(expression, names, stop.pattern, stop.cause)
        except UndecidedError:
            return self.unevaluated(expression, names, "a number that is too large")

    def go_through(self, size: int) -> None:
        """Count the work of parsing or searching values, which is quicker than evaluating them."""
        self.budget.spend(size // 4)

    def depending_on(self, pattern: str, span: Span, *values: Value, optional: bool) -> Value:
        self.budget.spend(sum(value.size for value in values))
        return derived(pattern, span, *values, optional=optional)

    def name(self, span: Span, names: Names, name: str) -> Value:
        return names.get(name) or self.scope.member(name, span)

    def template(self, span: Span, names: Names, *parts: Expression) -> Value:
        return self.joined([self.strict(part, names) for part in parts], span)

    def repeat(self, span: Span, names: Names, loop: Expression) -> Value:
        texts = self.strict(loop, names)
        return texts if texts.is_open else self.joined(texts.data, span)

    def joined(self, values: list[Value], span: Span) -> Value:
        self._doubts += any(value.may_be_null for value in values)
        self.budget.spend(sum(value.size for value in values))
        texts = ["", *map(as_text, values), ""]
        for at, value in enumerate(values, 1):
            blank = self.blanks.get(value.span)
            if blank and _is_gap(texts[at - 1], texts[at + 1]):
                texts[at] = Unknown.named(f"${{{blank}}}")
        return Rendered(join(texts), span, values)

    def sequence(self, span: Span, names: Names, *items: Expression) -> Value:
        return Value([self.strict(item, names) for item in items], span)

    def mapping(self, span: Span, names: Names, *pairs: tuple[Expression, Expression]) -> Value:
        fields = {}
        for written, value in pairs:
            key = self.strict(written, names)
            if isinstance(key.data, Unknown):
                raise _StoppedError("{{({}) = ...}}", key)
            fields[as_text(key)] = self.strict(value, names)
        return Value(fields, span)

    def index(self, span: Span, names: Names, holder: Expression, step: Expression) -> Value:
        collection, key = self.strict(holder, names), self.strict(step, names)
        data = collection.data
        if data is None:
            raise EvaluationError
        if isinstance(data, Unknown) or key.is_open:
            self._doubts += 1
            is_attribute = step.span.text == key.data
            pattern = f"{{}}.{key.data}" if is_attribute else "{}[{}]"
            return self.depending_on(pattern, span, collection, key, optional=True)
        if isinstance(data, Members):
            member = data.member(key.data if type(key.data) is int else str(as_text(key)), span)
            self._doubts += data.may_lack(member)
        elif isinstance(data, dict) and as_text(key) in data:
            member = data[as_text(key)]
        elif type(data) is list and type(at := as_number(key.data)) is int and 0 <= at < len(data):
            member = data[at]
        else:
            raise EvaluationError
        # What has no value written anywhere is shown where it is used.
        return Value(member.data, span) if member.is_open else member

    def splat(self, span: Span, names: Names, holder: Expression, each: Expression) -> Value:
        collection = self.strict(holder, names)
        data = collection.data
        if isinstance(data, Unknown) or (isinstance(data, Members) and data.is_collection):
            raise _StoppedError("{}[*]", collection)
        if data is None:
            return Value([], span)
        items = data if isinstance(data, list) else [collection]
        return Value([self.strict(each, {**names, ITEM: item}) for item in items], span)

    def operation(self, span: Span, names: Names, sign: str, *operands: Expression) -> Value:
        if sign in ("&&", "||"):
            return self.logic(span, names, sign, *operands)
        values = [self.strict(operand, names) for operand in operands]
        result: object = None
        if sign in ("==", "!="):
            if all(value.data is not None for value in values):
                self.budget.spend(sum(value.size for value in values))
            same = equal(*values)
            result = None if same is None else same == (sign == "==")
        elif not any(value.is_open for value in values):
            result = _calculate(sign, [value.data for value in values])
        if result is not None:
            return Value(result, span)
        pattern = f"({{}} {sign} {{}})" if len(values) == 2 else f"{sign}{{}}"
        return self.depending_on(pattern, span, *values, optional=False)

    def logic(self, span: Span, names: Names, sign: str, *operands: Expression) -> Value:
        deciding, values = sign == "||", []
        for operand in operands:
            values.append(self.strict(operand, names))
            if not values[-1].is_open and as_flag(values[-1].data) is deciding:
                return Value(deciding, span)
        if any(value.is_open for value in values):
            return self.depending_on(f"({{}} {sign} {{}})", span, *values, optional=False)
        return Value(not deciding, span)

    def conditional(self, span: Span, names: Names, test: Expression, *arms: Expression) -> Value:
        condition = self.strict(test, names)
        if not condition.is_open:
            taken, other = arms if as_flag(condition.data) else reversed(arms)
            value = self.strict(taken, names)
            # Both arms have one type, so a number beside text becomes text.
            is_text = other.kind == "literal" and isinstance(other.parts[0], str)
            if is_text and isinstance(value.data, int | float):
                return as_string(value)
            return value
        self._doubts += 1
        if_true, if_false = values = [self.value(arm, names) for arm in arms]
        if repr(if_true.fingerprint) == repr(if_false.fingerprint):
            return if_true
        # The provider leaves out what is empty, zero or false.
        may_be_unset = any(value.may_be_null or not value.data for value in values)
        return self.depending_on("{} ? {} : {}", span, condition, *values, optional=may_be_unset)

    def loop(self, span: Span, names: Names, variables: list[str], *parts: Any) -> Value:
        source, key, value, condition, is_grouped = parts
        collection = self.strict(source, names)
        if collection.is_open:
            raise _StoppedError("[for ... in {}]", collection)
        pairs = []
        for index, item in entries(collection):
            # A lone variable stands for the item.
            inner = {**names, variables[0]: index, variables[-1]: item}
            test = self.strict(condition, inner) if condition else Value(True, span)
            if test.is_open:
                raise _StoppedError("[for ... if {}]", test)
            if not as_flag(test.data):
                continue
            name = self.strict(key, inner) if key else Value("", span)
            if isinstance(name.data, Unknown):
                raise _StoppedError("{{for ... : {} => ...}}", name)
            pairs.append((str(as_text(name)), self.strict(value, inner)))
        if key is None:
            return Value([item for _, item in pairs], span)
        groups = grouped(pairs)
        if not is_grouped and len(groups) < len(pairs):
            raise EvaluationError
        return Value({k: Value(v, span) if is_grouped else v[0] for k, v in groups.items()}, span)

    def call(
        self, span: Span, names: Names, name: str, given: list[Expression], is_expanded: bool
    ) -> Value:
        # Many modules call no function.
        from trafficlint.dialects.terraform import functions

        if name in ("try", "can"):
            return self.attempt(span, names, name, given)
        name = name.removeprefix("core::")
        arguments = [self.strict(argument, names) for argument in given]
        if is_expanded and arguments[-1].is_open:
            raise _StoppedError(f"{name}({{}})", arguments[-1])
        if is_expanded:
            arguments += as_list(arguments.pop())
        if name == "sensitive" and len(arguments) == 1:
            return hidden(arguments[0], "a sensitive value", span)
        if arguments and isinstance(links := arguments[0].data, Links):
            if name in ("toset", "tolist", "sort", "distinct"):
                return Value(Links(links.address, links.prefix, digest(name, links.origin)), span)
            if name in ("element", "one"):
                return links.member(digest([each.fingerprint for each in arguments[1:]]), span)
        result = functions.call(name, arguments, span, self)
        self._doubts += result.is_wholly_unknown
        return result

    def attempt(self, span: Span, names: Names, name: str, given: list[Expression]) -> Value:
        for index, argument in enumerate(given):
            doubts = self._doubts
            try:
                value = self.strict(argument, names)
            except EvaluationError:
                self._doubts = doubts
                continue
            if self._doubts > doubts:
                others = [self.value(other, names).fingerprint for other in given[index + 1 :]]
                self.budget.spend(value.size)
                return derived(f"{name}({{}})", span, value, optional=name == "try", origin=others)
            return value if name == "try" else Value(True, span)
        if name == "try":
            raise EvaluationError
        return Value(False, span)

    def render(self, template: Expression, variables: Names) -> Value:
        """A template file's text. It sees its own variables, and none of the module's."""
        inner = Evaluator(Namespace("", _undefined, ""), self.budget, self.blanks, self.files)
        value = inner.strict(template, variables)
        self._doubts += inner._doubts
        return value


def _undefined(name: str, span: Span) -> Value:
    raise EvaluationError


def _is_gap(before: Text, after: Text) -> bool:
    """Whether text needs something between these, as `-lb` does. `/api` needs no prefix."""
    if isinstance(before, Unknown) or isinstance(after, Unknown):
        return False
    return before[-1:] in "-./@" and after[:1] in "-./@" and (before, after[:1]) != ("", "/")


def _calculate(sign: str, operands: list[object]) -> object:
    if sign == "!":
        return not as_flag(operands[0])
    left, right = map(as_number, operands if len(operands) == 2 else [0, *operands])
    if sign in "+-*" and type(left) is type(right) is int:
        return as_number(_ARITHMETIC[sign](left, right))
    from decimal import Decimal

    try:
        # In Terraform's precision, 0.29 * 100 is 29. In floats it is a little less.
        result = _ARITHMETIC[sign](Decimal(str(left)), Decimal(str(right)))
    except ArithmeticError:
        raise EvaluationError from None
    if isinstance(result, bool):
        return result
    return as_number(int(result) if result == result.to_integral() else float(result))
