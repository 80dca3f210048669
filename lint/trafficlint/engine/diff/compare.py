"""Compare two sides resource by resource."""

from collections.abc import Sequence
from typing import NamedTuple

from trafficlint.engine.diff.entries import Comparer, Entry
from trafficlint.engine.diff.handlers import edited_handlers
from trafficlint.engine.diff.meshes import mesh_units, with_migrations
from trafficlint.engine.diff.pairs import Pair, Unit, paired, queue_files_of, units_of
from trafficlint.engine.diff.sides import Side
from trafficlint.engine.diff.unread import Unread, compare_parts, file_changes, parts_that_matter
from trafficlint.engine.inputs import Flaw
from trafficlint.kinds.address import Address
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile

_OTHER_PURPOSES = ("DNS_RESOLVER", "IPSEC_INTERCONNECT", "NAT_AUTO", "SERVERLESS", "VPC_PEERING")


class Diff(NamedTuple):
    entries: list[Entry]
    compared: int
    # What is not modelled: the parts that may hide a change, and those that are as they were.
    unread: list[Unread]
    unchanged: list[str]
    flaws: list[Flaw]
    assumptions: list[str]
    # How many changes were left out, for each aspect that is ignored.
    ignored: Sequence[tuple[str, int]] = ()

    @property
    def is_same(self) -> bool:
        return not (self.entries or self.unread)


def _unread_modules(side: Side) -> tuple[str, ...]:
    """What the address of anything in them starts with."""
    return tuple(f"{part.key}." for _, part in side.parts if part.is_module)


def _pairs_to_compare(old: Side, new: Side) -> list[Pair]:
    olds, news = ([*units_of(side), *mesh_units(side)] for side in (old, new))
    kinds = {type(unit.resource) for unit in (*olds, *news)}
    has_queues_alone = kinds > {Address} and kinds <= {Address, Queue, QueueFile}
    old_unread, new_unread = _unread_modules(old), _unread_modules(new)

    def counts(unit: Unit | None, partner: Unit | None, unread: tuple[str, ...]) -> bool:
        # The side that lacks it may have it in a module that was not read.
        if unit is None or (partner is None and unit.resource.origin.address.startswith(unread)):
            return False
        # No load balancer can have an address such as a database's range.
        is_idle = has_queues_alone or unit.resource.node["purpose"].text in _OTHER_PURPOSES
        return not (isinstance(unit.resource, Address) and is_idle)

    pairs = with_migrations(paired(olds, news, old.places & new.places))
    return [(a, b) for a, b in pairs if counts(a, b, new_unread) or counts(b, a, old_unread)]


def compare(old: Side, new: Side, *, are_versions: bool) -> Diff:
    """The sides are two versions of one environment, or else two environments."""
    old, new = (
        side._replace(parts=parts_that_matter(side, other, are_versions=are_versions))
        for side, other in ((old, new), (new, old))
    )
    comparer = Comparer(old, new)
    pairs = _pairs_to_compare(old, new)
    files = [pair for pair in paired(queue_files_of(old), queue_files_of(new), set()) if all(pair)]
    entries = [entry for entry in comparer.entries([*files, *pairs]) if entry.changes]
    parts, unchanged = compare_parts(old, new, [*pairs, *files])
    reached, unreached = edited_handlers(old, new)
    return Diff(
        entries,
        compared=len(pairs),
        unread=[*file_changes(comparer.old_unread, comparer.new_unread), *parts, *reached],
        unchanged=unchanged,
        flaws=[flaw for place, flaw in new.flaws.items() if place not in comparer.new_unread],
        assumptions=[*dict.fromkeys(comparer.assumptions), *unreached],
    )
