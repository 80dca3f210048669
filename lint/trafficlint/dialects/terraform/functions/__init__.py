"""Terraform's built-in functions. A call that cannot be worked out exactly is unknown."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from trafficlint.dialects.terraform.evaluate import Evaluator
from trafficlint.dialects.terraform.unknowns import derived
from trafficlint.dialects.terraform.values import EvaluationError, UndecidedError, Value, wrap
from trafficlint.source import Span
from trafficlint.tree import Unknown

# Those in COMPUTING give plain data, which is placed at the call. Values keep their own places.
_TABLES = {
    "REARRANGING": ("containers",),
    "COMPUTING": ("containers", "strings", "numeric", "encodings"),
    "READING": ("reading",),
    "DECODING": ("decoding",),
}
# These do not go through their arguments, or count their own steps.
_QUICK = ("coalesce", "element", "length", "lookup", "jsondecode", "yamldecode")
_STEPS_PER_FILE = 20


@cache
def _find(name: str) -> tuple[str, Callable[..., object] | None]:
    """A function with its table. The modules after its own are not imported."""
    for table, modules in _TABLES.items():
        for module in modules:
            if function := getattr(import_module(f"{__name__}.{module}"), table).get(name):
                return table, function
    return "", None


def call(name: str, arguments: list[Value], span: Span, evaluator: Evaluator) -> Value:
    table, function = (
        ("", evaluator.functions[name]) if name in evaluator.functions else _find(name)
    )
    size = sum(argument.size for argument in arguments)
    if table == "READING":
        evaluator.budget.spend(_STEPS_PER_FILE)
    if name not in _QUICK:
        evaluator.go_through(size)
    try:
        if function is None:
            raise UndecidedError
        takes_evaluator = table in ("READING", "DECODING")
        result = function(evaluator, *arguments) if takes_evaluator else function(*arguments)
    except (UndecidedError, OverflowError):
        evaluator.budget.spend(size)
        files = None
        if table == "READING" and arguments and isinstance(arguments[0].data, str | Unknown):
            files = evaluator.files.origin(arguments[0].data, is_folder=name == "fileset")
        # These may give null or an empty collection.
        optional = table in ("REARRANGING", "DECODING") or name in ("fileset", "regexall")
        return derived(
            f"{name}({{}})", span, Value(arguments, span), optional=optional, origin=files
        )
    except (TypeError, ValueError, LookupError, ArithmeticError, StopIteration):
        # The wrong number or kind of arguments.
        raise EvaluationError from None
    if isinstance(result, Value):
        return result
    value = wrap(result, span) if table == "COMPUTING" else Value(result, span)
    # What it has made, as against taken from its arguments.
    evaluator.budget.spend(value.size if table == "COMPUTING" else max(value.size - size, 0))
    return value
