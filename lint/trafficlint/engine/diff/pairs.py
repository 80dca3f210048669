"""Line up the resources of two sides. Names repeat, so the nearest likeness is tried first."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from typing import NamedTuple

from trafficlint.analysis.diff.changes import is_untraced
from trafficlint.analysis.diff.identity import Identity, identity_of
from trafficlint.engine.diff.sides import Item, Side
from trafficlint.engine.inputs import queues_in_effect
from trafficlint.kinds.expectations import Expectations
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.kinds.service_route import ServiceRoute
from trafficlint.kinds.task import Task
from trafficlint.model.resource import Resource
from trafficlint.queues.settings import QueueSettings
from trafficlint.routing.lowering import tables_of
from trafficlint.routing.table import Table
from trafficlint.sequences import grouped
from trafficlint.source import Span
from trafficlint.tree import Node

_NOT_DEPLOYED = (Task, Expectations)


class Unit(NamedTuple):
    """What is compared: a resource, one queue of a queue.yaml, or all the routes of a mesh."""

    item: Item
    queue: QueueSettings | None = None
    table: Table | None = None

    @property
    def resource(self) -> Resource:
        return self.item.resource

    @property
    def resources(self) -> Sequence[Resource]:
        return self.table.resources if self.table else [self.resource]

    @property
    def routes(self) -> Table:
        """Of a mesh, or of a resource that is a route table."""
        return self.table or tables_of([self.resource], self.item.project)[0]

    @property
    def kind(self) -> str:
        if self.table:
            return "routes"
        return Queue.kind if self.queue else self.resource.kind

    @property
    def name(self) -> str:
        return (self.queue or self.table or self.resource).name

    @property
    def title(self) -> str:
        title = (self.queue or self.table or self.resource).title
        environment = self.resource.environment
        return f"{title} in {environment}" if environment else title

    @property
    def identity(self) -> Identity:
        if self.queue and self.queue.from_queue_yaml:
            return identity_of(self.resource, self.queue.node["name"].partial_text)
        return identity_of(self.resource, self.resource.identity.name)

    @property
    def span(self) -> Span:
        return (self.queue or self.resource).node.place


Pair = tuple[Unit | None, Unit | None]


def is_untouched(old: Node, new: Node) -> bool:
    """Equal trees prove it, unless an invalid value may hide an edit."""
    if old is new:
        return True
    if old.plain() != new.plain():
        return False
    is_traced = not any(node.unknown and is_untraced(node.unknown) for node in new.walk())
    return is_traced or old.source.text == new.source.text


def units_of(side: Side) -> Iterator[Unit]:
    for item in side.items:
        if isinstance(item.resource, Queue | QueueFile):
            yield from (Unit(item, queue) for queue in queues_in_effect(item.resource))
        # Routes are compared by the mesh.
        elif not isinstance(item.resource, (*_NOT_DEPLOYED, ServiceRoute)):
            yield Unit(item)


def queue_files_of(side: Side) -> list[Unit]:
    """Each queue.yaml as a whole, for what it says outside its queues."""
    return [Unit(item) for item in side.items if isinstance(item.resource, QueueFile)]


def _where(unit: Unit) -> Hashable:
    identity = unit.resource.identity
    return identity.project, identity.scope, identity.location


def _by_address(unit: Unit) -> Hashable:
    address = unit.resource.origin.address
    return (unit.item.folder, address) if address else None


def _exactly(unit: Unit) -> Hashable:
    return unit.item.place, unit.resource.origin.address, unit.name, _where(unit)


_LIKENESSES: tuple[Callable[[Unit], Hashable], ...] = (
    lambda unit: unit.name and (unit.item.folder, unit.name, _where(unit)),
    lambda unit: unit.name and (unit.name, _where(unit)),
    lambda unit: unit.name and (unit.item.place, unit.name),
    lambda unit: unit.name and (unit.item.folder, unit.name),
    lambda unit: unit.name,
    lambda unit: (unit.name, unit.span.source.text),
    _by_address,
)


def _by_key(units: list[Unit], key: Callable[[Unit], Hashable]) -> dict[Hashable, list[Unit]]:
    return grouped(((unit.kind, value), unit) for unit in units if (value := key(unit)))


def _if_alone(olds: list[Unit], news: list[Unit]) -> Callable[[Unit], Hashable]:
    """The one resource of its kind in a file is the same one, whatever it is called."""
    times = Counter((unit.kind, unit.item.place) for unit in (*olds, *news))

    def key(unit: Unit) -> Hashable:
        is_listed = (unit.queue and unit.queue.from_queue_yaml) or unit.resource.origin.address
        return not is_listed and times[unit.kind, unit.item.place] <= 2 and (unit.item.place,)

    return key


def paired(olds: list[Unit], news: list[Unit], in_both: Set[str]) -> list[Pair]:
    """In the new side's order, and then those that only the old side has.

    `in_both` are the places of the files that both sides have.
    """
    before = grouped((unit.item.environment, unit) for unit in olds)
    after = grouped((unit.item.environment, unit) for unit in news)
    partners: dict[int, Unit] = {}
    for name in before.keys() & after.keys():
        partners |= _partners(before[name], after[name])
    # An environment that only one side has may have been renamed, or be compared with another.
    kept = {*in_both, *(before.keys() & after.keys())}
    left, right = ([u for u in side if u.item.environment not in kept] for side in (olds, news))
    partners |= _partners(left, right)
    # A resource may also have moved between a module with no environments and another.
    left, right = _unpaired(olds, news, partners)
    was_named = grouped((bool(unit.item.environment), unit) for unit in left)
    is_named = grouped((bool(unit.item.environment), unit) for unit in right)
    for named, units in was_named.items():
        partners |= _partners(units, is_named.get(not named, []))
    gone, _ = _unpaired(olds, news, partners)
    return [*((partners.get(id(unit)), unit) for unit in news), *((unit, None) for unit in gone)]


def _unpaired(olds: list[Unit], news: list[Unit], partners: dict[int, Unit]) -> list[list[Unit]]:
    taken = {*partners, *map(id, partners.values())}
    return [[unit for unit in side if id(unit) not in taken] for side in (olds, news)]


def _partners(olds: list[Unit], news: list[Unit]) -> dict[int, Unit]:
    """The old unit for each new one that has one, by the new one's id."""
    partners: dict[int, Unit] = {}
    left, right = olds, news
    for key in (_exactly, *_LIKENESSES, _if_alone(olds, news)):
        groups = _by_key(left, key)
        for value, twins in _by_key(right, key).items():
            earlier = groups.get(value, [])
            if key is _exactly or len(earlier) == len(twins) == 1:
                partners.update((id(new), old) for old, new in zip(earlier, twins, strict=False))
        left, right = _unpaired(left, right, partners)
    return partners
