"""Grouping and choosing among items."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    """The items under their keys, both in the order given."""
    groups: dict[K, list[T]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def all_least(items: Iterable[T], key: Callable[[T], Any]) -> list[T]:
    """Like `min`, but with every item that ties. Empty if there are none."""
    groups = grouped((key(item), item) for item in items)
    return groups[min(groups)] if groups else []


def repeats(items: Iterable[T], key: Callable[[T], Hashable]) -> Iterator[tuple[T, T]]:
    """Each item whose key came before, with the first that had it. None is no key."""
    first: dict[Hashable, T] = {}
    for item in items:
        value = key(item)
        if value in first:
            yield item, first[value]
        elif value is not None:
            first[value] = item


def reachable(starts: Iterable[K], neighbours: Callable[[K], Iterable[K]]) -> set[K]:
    """The starts, and everything that steps to a neighbour lead to."""
    found = set(starts)
    pending = [*found]
    for item in pending:
        new = set(neighbours(item)) - found
        found |= new
        pending += new
    return found
