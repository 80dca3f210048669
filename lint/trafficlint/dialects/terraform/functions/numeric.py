"""Functions on numbers, network addresses and times."""

import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from trafficlint.dialects.terraform.functions.arguments import items, known, number, text, whole
from trafficlint.dialects.terraform.values import EvaluationError, UndecidedError, Value, as_number

if TYPE_CHECKING:
    from datetime import datetime
    from ipaddress import IPv4Network, IPv6Network

_LONGEST_RANGE = 1024
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_DATE_PARTS = {
    "YYYY": "%Y",
    "YY": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "DD": "%d",
    "EEEE": "%A",
    "EEE": "%a",
    "hh": "%H",
    "HH": "%I",
    "mm": "%M",
    "ss": "%S",
    "AA": "%p",
    "ZZZZ": "%z",
}


def _range(*bounds: Value) -> list[int]:
    if any(number(bound) % 1 for bound in bounds):
        raise UndecidedError
    given = [*map(whole, bounds)]
    start, stop, *step = [0, *given] if len(given) == 1 else given
    numbers = range(start, stop, *(step or [1 if start <= stop else -1]))
    if len(numbers) > _LONGEST_RANGE or (not numbers and start != stop):
        raise EvaluationError
    return [*numbers]


def _sum(value: Value) -> float:
    from decimal import Decimal

    first, *others = (Decimal(str(number(item))) for item in items(value))
    return as_number(str(sum(others, first)))


def _parse_int(digits: Value, base: Value) -> float:
    if whole(base) > 36:
        raise UndecidedError
    if not (whole(base) and re.fullmatch(r"[-+]?[0-9a-zA-Z]+", known(digits).data)):
        raise EvaluationError
    # Python alone would take the x of 0x1F.
    for digit in digits.data.lstrip("+-"):
        int(digit, whole(base))
    return as_number(int(digits.data, whole(base)))


def _network(prefix: Value) -> "IPv4Network | IPv6Network":
    from ipaddress import ip_network

    if not re.search(r"/\d+$", text(prefix)):
        raise EvaluationError
    # Terraform takes leading zeros, and Python does not.
    if re.search(r"(?:^|\.)0\d", text(prefix)):
        raise UndecidedError
    return ip_network(text(prefix), strict=False)


def _subnet(prefix: Value, bits: int, index: int) -> str:
    network = _network(prefix)
    size = network.num_addresses >> bits
    if not size or index < 0:
        raise EvaluationError
    return f"{network[index * size]}/{network.prefixlen + bits}"


def _subnets(prefix: Value, *widths: Value) -> list[str]:
    subnets, taken = [], 0
    for bits in map(whole, widths):
        if bits < 1:
            raise EvaluationError
        size = _network(prefix).num_addresses >> bits
        index = -(-taken // size)
        subnets.append(_subnet(prefix, bits, index))
        taken = (index + 1) * size
    return subnets


def _netmask(prefix: Value) -> str:
    if _network(prefix).version != 4:
        raise EvaluationError
    return str(_network(prefix).netmask)


def _time(value: Value) -> "datetime":
    from datetime import datetime

    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)", text(value)):
        raise EvaluationError
    return datetime.fromisoformat(text(value))


def _time_add(start: Value, duration: Value) -> str:
    from datetime import timedelta

    term = r"(\d+(?:\.\d+)?)(h|ms|m|s|us|ns)"
    if not re.fullmatch(rf"[-+]?(?:{term})+", text(duration)):
        raise UndecidedError
    seconds = sum(float(n) * _SECONDS[unit] for n, unit in re.findall(term, text(duration)))
    end = _time(start) + timedelta(seconds=-seconds if text(duration)[0] == "-" else seconds)
    return end.isoformat(timespec="seconds").replace("+00:00", "Z")


def _format_date(pattern: Value, moment: Value) -> str:
    def part(word: re.Match[str]) -> str:
        if word[1] is not None:
            return word[1] or "'"
        if word[0] in _DATE_PARTS:
            return _time(moment).strftime(_DATE_PARTS[word[0]])
        if word[0] in ("M", "D", "h", "H", "m", "s"):
            return str(int(_time(moment).strftime(_DATE_PARTS[word[0] * 2])))
        raise UndecidedError

    _time(moment)
    return re.sub(r"'([^']*)'(?!')|([a-zA-Z'])\2*", part, text(pattern))


COMPUTING: dict[str, Callable[..., object]] = {
    "abs": lambda value: abs(number(value)),
    "ceil": lambda value: math.ceil(number(value)),
    "cidrhost": lambda prefix, index: str(_network(prefix)[whole(index)]),
    "cidrnetmask": _netmask,
    "cidrsubnet": lambda prefix, bits, index: _subnet(prefix, whole(bits), whole(index)),
    "cidrsubnets": _subnets,
    "floor": lambda value: math.floor(number(value)),
    "formatdate": _format_date,
    "log": lambda value, base: as_number(math.log(number(value)) / math.log(number(base))),
    "max": lambda *values: max(map(number, values)),
    "min": lambda *values: min(map(number, values)),
    "parseint": _parse_int,
    "pow": lambda base, exponent: as_number(math.pow(number(base), number(exponent))),
    "range": _range,
    "signum": lambda value: (whole(value) > 0) - (whole(value) < 0),
    "sum": _sum,
    "timeadd": _time_add,
    "timecmp": lambda one, other: (_time(one) > _time(other)) - (_time(one) < _time(other)),
}
