"""Terraform's values, each with the place where it was written or worked out."""

import math
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from trafficlint import limits
from trafficlint.sequences import grouped
from trafficlint.source import Span
from trafficlint.tree import Text, Unknown, digest, join

# Text counts as one value for this many characters.
_CHARACTERS_PER_VALUE = 8
_CONTAINERS = (list, dict)


class EvaluationError(Exception):
    """Terraform would fail here too, unless `try` or `can` is around it."""


class UndecidedError(EvaluationError):
    """The result depends on something unknown, or cannot be exact. `try` does not move on."""


class MalformedError(EvaluationError):
    """A text that is to be decoded is not valid. `at` is where the mistake is written."""

    def __init__(self, at: Span, reason: str) -> None:
        self.at = at
        self.reason = reason


class Members:
    """Something whose attributes are worked out on demand: a resource, or a module's outputs."""

    address: str
    # A digest of all that its attributes may come from.
    origin: str
    # Whether it stands for an unknown number of instances.
    is_collection = False

    @abstractmethod
    def member(self, key: str | int, span: Span) -> "Value": ...

    def may_lack(self, member: "Value") -> bool:
        """Whether Terraform may find that a member which was given does not exist."""
        return False


class Namespace(Members):
    """The first steps of a reference, such as `var`. `find` gives what follows them."""

    def __init__(self, address: str, find: Callable[[str, Span], "Value"], origin: str) -> None:
        self.address = address
        self._find = find
        self.origin = origin

    def member(self, key: str | int, span: Span) -> "Value":
        return self._find(str(key), span)


class Links(Members):
    """A computed list of one or more links, of which only the form is known."""

    is_collection = True

    def __init__(self, address: str, prefix: Text, origin: str) -> None:
        self.address = address
        self.prefix = prefix
        self.origin = origin

    def member(self, key: str | int, span: Span) -> "Value":
        name = Unknown.named(f"${{{self.address}[...]}}", origin=digest(self.origin, key))
        return Value(join([self.prefix, name]), span)

    def may_lack(self, member: "Value") -> bool:
        return True


class SetOf(list["Value"]):
    """A set, in the order in which Terraform goes through it."""


class Value:
    """`data` is a scalar, an Unknown, Members, or a list, SetOf or dict of Values."""

    __slots__ = ("_digest", "data", "size", "span")

    def __init__(self, data: Any, span: Span) -> None:
        self.data = data
        self.span = span
        self._digest = ""
        # Locals can share a value, so a few lines could otherwise stand for billions.
        self.size: int = 1
        if isinstance(data, str):
            self.size += len(data) // _CHARACTERS_PER_VALUE
        elif isinstance(data, _CONTAINERS):
            self.size += sum(item.size for item in self.children)
        elif isinstance(data, Unknown):
            self.size += len(data.holes) + sum(map(len, data.parts)) // _CHARACTERS_PER_VALUE
        if self.size > 1:
            check_size(self.size)

    @property
    def children(self) -> Collection["Value"]:
        """A list's items or a map's values."""
        if isinstance(self.data, dict):
            return self.data.values()
        return self.data if isinstance(self.data, list) else ()

    @property
    def is_open(self) -> bool:
        """Whether nothing can be said of its contents as a whole."""
        return isinstance(self.data, (Unknown, Members))

    @property
    def is_wholly_unknown(self) -> bool:
        """Unlike a template with a hole in it, it may be of any type."""
        return isinstance(self.data, Unknown) and self.data.parts == ("", "")

    @property
    def may_be_null(self) -> bool:
        return self.data is None or (isinstance(self.data, Unknown) and self.data.optional)

    def is_written_in(self, outer: Span) -> bool:
        return self.span.source is outer.source and outer.start <= self.span.start < outer.end

    def walk(self) -> Iterator["Value"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def mapped(self, change: Callable[["Value"], "Value"], span: Span) -> "Value":
        """The same sort of value at `span`, with each of its children changed."""
        data = self.data
        if isinstance(data, dict):
            return Value({key: change(item) for key, item in data.items()}, span)
        return Value(type(data)(map(change, data)) if isinstance(data, list) else data, span)

    def plain(self) -> Any:
        if isinstance(self.data, dict):
            return {key: item.plain() for key, item in self.data.items()}
        return [item.plain() for item in self.data] if isinstance(self.data, list) else self.data

    @property
    def fingerprint(self) -> object:
        """Equal for two values only if they are the same, whatever fills their unknowns."""
        data = self.data
        if isinstance(data, Members):
            return (data.origin,)
        if not isinstance(data, _CONTAINERS):
            return data
        if not self._digest and isinstance(data, dict):
            self._digest = digest({key: data[key].fingerprint for key in sorted(data)})
        elif not self._digest:
            self._digest = digest([item.fingerprint for item in data])
        return (self._digest,)


class Rendered(Value):
    """The text of a template, which remembers the values that were joined to make it."""

    __slots__ = ("pieces",)

    def __init__(self, text: Text, span: Span, pieces: list[Value]) -> None:
        super().__init__(text, span)
        self.pieces = pieces


def pieces_of(value: Value) -> Iterator[Value]:
    """The literal texts and other values that a text is made of, in order."""
    if isinstance(value, Rendered):
        for piece in value.pieces:
            yield from pieces_of(piece)
    elif value.data != "":
        yield value


# The empty values that a root module's variables and locals were left at, each with its name.
# Such a value often holds the place of one that is given before Terraform runs.
Blanks = dict[Span, str]


def new_budget() -> limits.Budget:
    """For one root module in one environment."""
    return limits.Budget(limits.TERRAFORM_STEPS, "evaluating it takes")


def check_size(values: int = 0, *, characters: int = 0) -> None:
    size = values + characters // _CHARACTERS_PER_VALUE
    limits.keep_within(limits.VALUES_PER_FILE, size, "an expression gives more than", "values")


def wrap(data: object, span: Span) -> Value:
    """Plain data, all of it placed at one span."""
    if isinstance(data, dict):
        data = {key: wrap(item, span) for key, item in data.items()}
    elif isinstance(data, list):
        data = [wrap(item, span) for item in data]
    return Value(data, span)


def as_text(value: Value) -> Text:
    data = value.data
    if isinstance(data, str | Unknown):
        return data
    if isinstance(data, int):
        return str(data).lower()  # Also for True and False.
    if isinstance(data, float):
        if not math.isfinite(data):
            raise UndecidedError
        from decimal import Decimal

        return f"{Decimal(str(data)):f}"
    raise EvaluationError


def as_string(value: Value) -> Value:
    return value if isinstance(value.data, str | Unknown) else Value(as_text(value), value.span)


def as_number(data: object) -> float:
    if isinstance(data, str) and data.isascii() and "_" not in data and data == data.strip():
        try:
            data = int(data) if data.lstrip("+-").isdecimal() else float(data)
        except ValueError:
            raise EvaluationError from None
    if isinstance(data, bool) or not isinstance(data, int | float):
        raise EvaluationError
    if not abs(data) < 1e30:
        raise UndecidedError
    return math.floor(data) if data == math.floor(data) else data


def as_flag(data: object) -> bool:
    if not (isinstance(data, bool) or data in ("true", "false", "1", "0")):
        raise EvaluationError
    return data in (True, "true", "1")


def as_list(value: Value) -> list[Value]:
    if not isinstance(value.data, list):
        raise EvaluationError
    return value.data


def as_map(value: Value) -> dict[str, Value]:
    if not isinstance(value.data, dict):
        raise EvaluationError
    return value.data


def unified(items: list[Value]) -> list[Value]:
    """The items under one type, as a list needs: a number beside text becomes text."""
    kinds = {_kind(item) for item in items if item.data is not None and not item.is_open}
    if len(kinds) < 2:
        return items
    if str not in kinds:
        raise EvaluationError
    return [item if item.data is None or item.is_open else as_string(item) for item in items]


def _kind(value: Value) -> type:
    kind = type(value.data)
    return {SetOf: list, int: float}.get(kind, kind)


def as_set(items: list[Value]) -> SetOf:
    def order(item: Value) -> tuple[bool, float, str]:
        if isinstance(item.data, int | float):
            return False, item.data, ""
        return item.data is None, 0, _sort_text(item)

    return SetOf(sorted(distinct(unified(items)), key=order))


def _sort_text(value: Value) -> str:
    data = value.data
    if isinstance(data, dict):
        return ";".join(_sort_text(data[key]) for key in sorted(data))
    if isinstance(data, list):
        return ";".join(map(_sort_text, data))
    return data.address if isinstance(data, Members) else str(data)


def distinct(items: Iterable[Value]) -> list[Value]:
    groups = grouped(((_kind(item), item.fingerprint), item) for item in items)
    return [first for first, *_ in groups.values()]


def entries(collection: Value) -> list[tuple[Value, Value]]:
    """The keys and values that a loop goes through, in Terraform's order."""
    data = collection.data
    if isinstance(data, dict):
        return [(Value(key, data[key].span), data[key]) for key in sorted(data)]
    if isinstance(data, SetOf):
        return [(item, item) for item in data]
    return [(Value(index, item.span), item) for index, item in enumerate(as_list(collection))]


def equal(left: Value, right: Value) -> bool | None:
    """None if it depends on something unknown."""
    for one, other in ((left, right), (right, left)):
        if isinstance(one.data, Unknown):
            if other.data is None:
                return None if one.may_be_null else False
            is_ruled_out = isinstance(other.data, str) and not one.data.could_be(other.data)
            return False if is_ruled_out else None
    if left.data is None or right.data is None:
        return left.data is right.data
    if any(part.is_open for side in (left, right) for part in side.walk()):
        return None
    if _kind(left) is not _kind(right) or left.fingerprint != right.fingerprint:
        return False
    # A list never equals a tuple with the same items, and the two are not told apart here.
    return None if isinstance(left.data, list | dict) else True
