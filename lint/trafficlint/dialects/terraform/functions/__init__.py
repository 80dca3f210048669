"""Terraform's built-in functions. A call that cannot be worked out exactly is unknown."""

from functools import partial
from typing import TYPE_CHECKING

from trafficlint.dialects.terraform.functions import containers, encodings, numeric, strings
from trafficlint.dialects.terraform.functions.decoding import DECODING
from trafficlint.dialects.terraform.functions.reading import READING, files_behind
from trafficlint.dialects.terraform.unknowns import derived
from trafficlint.dialects.terraform.values import EvaluationError, UndecidedError, Value, wrap
from trafficlint.source import Span

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.evaluate import Evaluator

# These give plain data, which is placed at the call. The others give Values, which keep theirs.
_COMPUTING = containers.COMPUTING | encodings.COMPUTING | numeric.COMPUTING | strings.COMPUTING
_PURE = containers.REARRANGING | _COMPUTING
_WITH_EVALUATOR = READING | DECODING
# These do not go through their arguments, or count their own steps.
_QUICK = ("coalesce", "element", "length", "lookup", *DECODING)
_STEPS_PER_FILE = 20
# Given an unknown, these may give null or an empty collection.
_MAY_GIVE_NOTHING = {*containers.REARRANGING, *DECODING, "fileset", "regexall"}


def call(name: str, arguments: list[Value], span: Span, evaluator: "Evaluator") -> Value:
    function = _PURE.get(name) or evaluator.functions.get(name)
    if name in _WITH_EVALUATOR:
        function = partial(_WITH_EVALUATOR[name], evaluator)
    size = sum(argument.size for argument in arguments)
    if name in READING:
        evaluator.budget.spend(_STEPS_PER_FILE)
    if name not in _QUICK:
        evaluator.go_through(size)
    try:
        if function is None:
            raise UndecidedError
        result = function(*arguments)
    except (UndecidedError, OverflowError):
        evaluator.budget.spend(size)
        return derived(
            f"{name}({{}})",
            span,
            Value(arguments, span),
            optional=name in _MAY_GIVE_NOTHING,
            origin=files_behind(evaluator, name, arguments) if name in READING else None,
        )
    except (TypeError, ValueError, LookupError, ArithmeticError, StopIteration):
        # The wrong number or kind of arguments.
        raise EvaluationError from None
    if isinstance(result, Value):
        return result
    value = wrap(result, span) if name in _COMPUTING else Value(result, span)
    # What it has made, as against taken from its arguments.
    evaluator.budget.spend(value.size if name in _COMPUTING else max(value.size - size, 0))
    return value
