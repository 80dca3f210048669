"""Compare two sides resource by resource."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from trafficlint.analysis.diff.live import is_live
from trafficlint.engine.diff.entries import Comparer, Entry
from trafficlint.engine.diff.handlers import edited_handlers
from trafficlint.engine.diff.meshes import mesh_units, with_migrations
from trafficlint.engine.diff.pairs import Unit, paired, queue_files_of, units_of
from trafficlint.engine.diff.sides import Side
from trafficlint.engine.diff.unread import Part, Unread, part_changes, without_owners
from trafficlint.engine.inputs import Flaw, nothing_found
from trafficlint.kinds.address import Address
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile

_OTHER_PURPOSES = ("DNS_RESOLVER", "IPSEC_INTERCONNECT", "NAT_AUTO", "SERVERLESS", "VPC_PEERING")


class Diff(NamedTuple):
    """`old_prefix` marks a path of the old side."""

    entries: list[Entry]
    compared: int
    # What is not modelled: the parts that may hide a change, and those that are as they were.
    unread: list[Unread]
    unchanged: list[str]
    flaws: list[Flaw]
    assumptions: list[str]
    old_prefix: str
    # How many changes were left out, for each aspect that is ignored.
    ignored: Sequence[tuple[str, int]] = ()

    def tally(self, *, undecided: bool) -> int:
        changes = (change for entry in self.entries for change in entry.changes)
        own = sum(bool(change.doubt) == undecided for change in changes)
        return own + len(self.unread) if undecided else own

    @property
    def is_same(self) -> bool:
        return not (self.entries or self.unread)


def _hiding(side: Side, other: Side) -> dict[str, Flaw]:
    """The unread files that may hide a change. One that is the same, or only moved, hides none."""
    moved = {digest for place, digest in other.digests.items() if place not in side.digests}
    return {
        place: side.flaws[place]
        for place, digest in side.digests.items()
        if digest != other.digests.get(place) and (place in other.digests or digest not in moved)
    }


def _unread_modules(side: Side) -> tuple[str, ...]:
    return tuple(f"{part.key}." for _, part in side.parts if part.is_module)


def _may_be_on_both(was: Unit | None, now: Unit | None, modules: Sequence[tuple[str, ...]]) -> bool:
    """Whether the side that lacks a resource has not read the module that would make it."""
    unit, unread = (now, modules[0]) if was is None else (was, modules[1] if now is None else ())
    return bool(unit and unit.resource.origin.address.startswith(unread))


def _unread_files(before: dict[str, Flaw], after: dict[str, Flaw]) -> list[Unread]:
    gone = [flaw.text for place, flaw in before.items() if place not in after]
    edited = [
        f"{flaw.text} (its text has changed)" if place in before else flaw.text
        for place, flaw in after.items()
    ]
    return [*map(Unread, gone + edited)]


def _has_nothing(side: Side) -> bool:
    is_unread = any(not side.flaws[place].is_broken for place in side.digests)
    return not (side.items or side.parts or is_unread)


def _is_live(side: Side) -> bool:
    return any(is_live(item.resource) for item in side.items)


def _is_code_like(side: Side, other: Side) -> bool:
    """Whether `other` could have such dormant parts as `side` has. A saved live state cannot."""
    own, others = ({item.resource.origin.traits for item in each.items} for each in (side, other))
    return (
        any(item.resource.origin.address for item in other.items)
        or any(part.is_dormant for _, part in other.parts)
        or not (own.isdisjoint(others) or _is_live(other))
    )


def _parts_that_matter(side: Side, other: Side, *, are_versions: bool) -> list[Part]:
    """Dormant parts matter only between two versions of the same code."""
    if not other.parts and _is_live(other):
        side = side._replace(parts=[p for p in side.parts if not p.unmodelled.deploys_a_file])
    if not (are_versions and _is_code_like(side, other)):
        return [each for each in side.parts if not each.unmodelled.is_dormant]
    # One that the other side turns on is reported as added or removed.
    turned_on = {re.sub(r"\[.*?\]", "", item.resource.origin.address) for item in other.items}
    turned_on -= {part.key for _, part in other.parts}
    return [each for each in side.parts if each.unmodelled.key not in turned_on]


def _address_filter(units: list[Unit]) -> Callable[[Unit], bool]:
    """It drops the addresses that no load balancer can have, such as a database's range."""
    kinds = {type(unit.resource) for unit in units}
    has_queues_alone = kinds > {Address} and kinds <= {Address, Queue, QueueFile}

    def is_used(unit: Unit) -> bool:
        if not isinstance(unit.resource, Address):
            return True
        return not (has_queues_alone or unit.resource.node["purpose"].text in _OTHER_PURPOSES)

    return is_used


def compare(old: Side, new: Side, *, needs_both: bool = False, are_versions: bool = True) -> Diff:
    """`needs_both` refuses a side with nothing in it, which is likely the wrong path.

    The sides are two versions of one environment, or else two environments.
    """
    for side, name in ((old, "OLD"), (new, "NEW")):
        if needs_both and _has_nothing(side):
            raise nothing_found(f"queue or routing configuration for {name}", side.flaws.values())
    old, new = (
        side._replace(parts=_parts_that_matter(side, other, are_versions=are_versions))
        for side, other in ((old, new), (new, old))
    )
    hiding = _hiding(old, new), _hiding(new, old)
    comparer = Comparer(new, hiding)
    olds, news = ([*units_of(side), *mesh_units(side)] for side in (old, new))
    is_used = _address_filter([*olds, *news])
    pairs = with_migrations(paired(olds, news, old.places & new.places))
    files = [pair for pair in paired(queue_files_of(old), queue_files_of(new)) if all(pair)]
    modules = [_unread_modules(old), _unread_modules(new)]
    pairs = [pair for pair in pairs if not _may_be_on_both(*pair, modules)]
    pairs = [pair for pair in pairs if any(map(is_used, filter(None, pair)))]
    entries = [entry for pair in (*files, *pairs) if (entry := comparer.entry(*pair))]

    whole = [(was, now) for was, now in (*pairs, *files) if was and now]
    partners = {was.resource: now.resource for was, now in whole if not (was.table or now.table)}
    # What is compared by host has no one partner, so its parts go by their keys.
    by_host = {r for pair in whole for unit in pair for r in unit.resources}
    by_host -= {*partners, *partners.values()}
    old, new = (side._replace(parts=without_owners(side.parts, by_host)) for side in (old, new))
    parts = [*part_changes(old.parts, new.parts, partners, old.prefix)]
    edited, kept = {each.key for each in parts}, {None, *partners.values()}
    unchanged = {
        part.key: f"{part.key}: {part.reason}"
        for _, part in new.parts
        if part.key not in edited and part.resource in kept
    }
    reached, unreached = edited_handlers(old, new)
    return Diff(
        entries,
        compared=len(pairs),
        unread=[*_unread_files(*hiding), *parts, *reached],
        unchanged=[*unchanged.values()],
        flaws=[flaw for place, flaw in new.flaws.items() if place not in hiding[1]],
        assumptions=[*comparer.assumptions, *unreached],
        old_prefix=old.prefix,
    )
