"""A variable's value under its declared type, which fills in optional attributes."""

from trafficlint.dialects.terraform.evaluate import Evaluator
from trafficlint.dialects.terraform.values import (
    Value,
    as_flag,
    as_list,
    as_map,
    as_number,
    as_set,
    as_text,
)
from trafficlint.syntax.hcl_nodes import Expression


def converted(value: Value, declared: Expression, evaluator: Evaluator) -> Value:
    """Raises EvaluationError if the value does not fit."""
    evaluator.budget.spend(1)
    if value.data is None or value.is_open or declared.kind not in ("name", "call"):
        return value
    kind, span = declared.parts[0], value.span
    if kind == "string":
        return Value(as_text(value), span)
    if kind in ("number", "bool"):
        return Value(as_number(value.data) if kind == "number" else as_flag(value.data), span)
    if declared.kind == "name" or not declared.parts[1]:
        return value
    inner: Expression = declared.parts[1][0]
    if kind in ("list", "set"):
        items = [converted(item, inner, evaluator) for item in as_list(value)]
        return Value(as_set(items) if kind == "set" else items, span)
    if kind == "map":
        return Value({k: converted(v, inner, evaluator) for k, v in as_map(value).items()}, span)
    if kind == "object" and inner.kind == "mapping":
        keyed = ((str(key.parts[0]), of) for key, of in inner.parts if key.kind == "literal")
        return Value({key: _attribute(value, key, of, evaluator) for key, of in keyed}, span)
    return value


def _attribute(holder: Value, key: str, declared: Expression, evaluator: Evaluator) -> Value:
    value = as_map(holder).get(key) or Value(None, holder.span)
    if declared.kind == "call" and declared.parts[0] == "optional" and declared.parts[1]:
        declared, *default = declared.parts[1]
        if value.data is None and default:
            value = evaluator.value(default[0], {})
    return converted(value, declared, evaluator)
