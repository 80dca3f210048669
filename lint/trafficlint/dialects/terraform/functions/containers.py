"""Functions on lists, sets and maps. They give back the Values that they were given, in place."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from trafficlint.dialects.terraform.functions.arguments import (
    characters,
    fields,
    flag,
    items,
    known,
    number,
    ordered,
    same,
    text,
    whole,
    wholly_known,
)
from trafficlint.dialects.terraform.values import (
    EvaluationError,
    Members,
    SetOf,
    UndecidedError,
    Value,
    as_set,
    as_string,
    check_size,
    distinct,
    entries,
    unified,
)
from trafficlint.sequences import grouped
from trafficlint.tree import Unknown


def _lookup(mapping: Value, key: Value, default: Value | None = None) -> Value:
    if isinstance(mapping.data, Members):
        return mapping.data.member(text(key), key.span)
    return fields(mapping).get(text(key), default) if default else fields(mapping)[text(key)]


def _is_empty(value: Value) -> bool:
    if isinstance(value.data, Unknown) and value.data.could_be(""):
        raise UndecidedError
    return value.data in (None, "")


def _flatten(value: Value) -> Iterator[Value]:
    for item in items(value):
        if isinstance(item.data, list):
            yield from _flatten(item)
        elif item.is_wholly_unknown:
            raise UndecidedError
        else:
            yield item


def _one(value: Value) -> Value | None:
    if len(items(value)) > 1:
        # Unknown members of a set may turn out to be the same.
        wholly_known(value)
        raise EvaluationError
    return next(iter(items(value)), None)


def _slice(value: Value, start: Value, end: Value) -> list[Value]:
    if not 0 <= whole(start) <= whole(end) <= len(ordered(value)):
        raise EvaluationError
    return ordered(value)[whole(start) : whole(end)]


def _chunks(value: Value, size: Value) -> list[Value]:
    members = unified(items(value))
    if whole(size) < 0:
        raise EvaluationError
    step = whole(size) or len(members) or 1
    return [Value(members[at : at + step], value.span) for at in range(0, len(members), step)]


def _match_keys(values: Value, keys: Value, wanted: Value) -> list[Value]:
    pairs = zip(items(values), items(keys), strict=True)
    search = {text(each) for each in items(wanted)}
    return [value for value, key in pairs if text(key) in search]


def _product(first: Value, second: Value, *others: Value) -> list[Value]:
    factors = (first, second, *others)
    check_size(math.prod(len(items(factor)) for factor in factors) * len(factors))
    rows = [Value([*row], first.span) for row in product(*(unified(items(f)) for f in factors))]
    return SetOf(rows) if any(isinstance(factor.data, SetOf) for factor in factors) else rows


def _filtered(first: Value, other: Value, *, keep: bool) -> SetOf:
    """The members of one set that are in another, or that are not."""
    members = unified(items(wholly_known(first)) + items(wholly_known(other)))
    size = len(items(first))
    theirs = {member.fingerprint for member in members[size:]}
    return as_set([member for member in members[:size] if (member.fingerprint in theirs) == keep])


def _intersection(first: Value, *others: Value) -> SetOf:
    for other in others:
        first = Value(_filtered(first, other, keep=True), first.span)
    return as_set(items(first))


def _transpose(mapping: Value) -> dict[str, Value]:
    groups = grouped((text(item), key) for key, value in _entries(mapping) for item in items(value))
    return {name: Value(keys, mapping.span) for name, keys in groups.items()}


def _entries(mapping: Value) -> list[tuple[Value, Value]]:
    return entries(Value(fields(mapping), mapping.span))


def _to_map(value: Value) -> dict[str, Value]:
    return dict(zip(fields(value), unified([*fields(value).values()]), strict=True))


def _convert(convert: Callable[[Value], object], value: Value) -> object:
    """Null and unknown values are of every type."""
    return value if value.data is None or value.is_open else convert(value)


def _any_is(wanted: bool, value: Value) -> bool:
    flags = (item.data is not None and flag(item) for item in items(value) if not item.is_open)
    if wanted in [*flags]:
        return True
    wholly_known(value)
    return False


def _contains(value: Value, wanted: Value) -> bool:
    if wanted.data is None:
        raise UndecidedError
    # A known match decides it, whatever the unknown items are.
    known_first = sorted(items(value), key=lambda item: item.is_open)
    return any(same(item, wanted) for item in known_first)


def _length(value: Value) -> int:
    data = known(value).data
    if isinstance(data, str):
        return len(characters(value))
    if isinstance(data, SetOf) and len(data) > 1:
        # Unknown members of a set may turn out to be the same.
        wholly_known(value)
    return len(data)


REARRANGING: dict[str, Callable[..., object]] = {
    "chunklist": _chunks,
    "coalesce": lambda *values: next(v for v in unified([*values]) if not _is_empty(v)),
    "coalescelist": lambda *lists: next(v for v in lists if v.data is not None and ordered(v)),
    "compact": lambda value: [as_string(item) for item in items(value) if not _is_empty(item)],
    "concat": lambda first, *others: [item for v in (first, *others) for item in ordered(v)],
    "distinct": lambda value: distinct(unified(items(value))),
    "element": lambda value, index: ordered(value)[whole(index) % len(ordered(value))],
    "flatten": lambda value: [*_flatten(value)],
    "keys": lambda mapping: [key for key, _ in _entries(mapping)],
    "lookup": _lookup,
    "matchkeys": _match_keys,
    "merge": lambda *maps: {
        key: value for each in maps if each.data is not None for key, value in fields(each).items()
    },
    # What is sensitive is unknown, and stays so.
    "nonsensitive": lambda value: value,
    "one": _one,
    "reverse": lambda value: items(value)[::-1],
    "setintersection": _intersection,
    "setproduct": _product,
    "setsubtract": lambda first, other: _filtered(first, other, keep=False),
    "setunion": lambda first, *others: as_set([i for v in (first, *others) for i in items(v)]),
    "slice": _slice,
    "sort": lambda value: sorted(map(as_string, items(value)), key=text),
    "tobool": partial(_convert, flag),
    "tolist": partial(_convert, lambda value: [*unified(items(value))]),
    "tomap": partial(_convert, _to_map),
    "tonumber": partial(_convert, number),
    "toset": partial(_convert, lambda value: as_set(items(value))),
    "tostring": partial(_convert, as_string),
    "transpose": _transpose,
    "values": lambda mapping: [value for _, value in _entries(mapping)],
    "zipmap": lambda keys, values: dict(zip(map(text, items(keys)), ordered(values), strict=True)),
}
COMPUTING: dict[str, Callable[..., object]] = {
    "alltrue": lambda value: not _any_is(False, value),
    "anytrue": lambda value: _any_is(True, value),
    "contains": _contains,
    "index": lambda value, wanted: [same(item, wanted) for item in ordered(value)].index(True),
    "length": _length,
}
