"""Take a function's argument as the type that it needs. Each fails where Terraform would."""

from trafficlint.dialects.terraform.values import (
    EvaluationError,
    SetOf,
    UndecidedError,
    Value,
    as_flag,
    as_list,
    as_map,
    as_number,
    as_text,
    equal,
)


def known(value: Value) -> Value:
    if value.is_open:
        raise UndecidedError
    return value


def items(value: Value) -> list[Value]:
    return as_list(known(value))


def ordered(value: Value) -> list[Value]:
    """The items of a list or tuple, for a function that refuses a set."""
    if isinstance(value.data, SetOf):
        raise EvaluationError
    return items(value)


def fields(value: Value) -> dict[str, Value]:
    return as_map(known(value))


def text(value: Value) -> str:
    return str(as_text(known(value)))


def characters(value: Value) -> str:
    """Text to be counted or cut. Terraform counts what shows as one character as one."""
    string = text(value)
    # The first combining mark.
    if max(string, default="") >= "\u0300" or "\r\n" in string:
        raise UndecidedError
    return string


def number(value: Value) -> float:
    return as_number(known(value).data)


def whole(value: Value) -> int:
    amount = number(value)
    if not isinstance(amount, int):
        raise EvaluationError
    return amount


def flag(value: Value) -> bool:
    return as_flag(known(value).data)


def wholly_known(value: Value) -> Value:
    for part in value.walk():
        known(part)
    return value


def same(left: Value, right: Value) -> bool:
    verdict = equal(left, right)
    if verdict is None:
        raise UndecidedError
    return verdict
