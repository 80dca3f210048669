"""A task's journey: where it may go, and the limits that it meets."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from trafficlint.journey.address import SentRequest
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.handler import Handler
from trafficlint.kinds.task import Task
from trafficlint.queues.settings import QueueSettings
from trafficlint.routing.effect import Amount, Effect
from trafficlint.routing.table import Route, Table
from trafficlint.tree import Node, Text, Unknown
from trafficlint.wording import duration


class Owner(StrEnum):
    """In the order that a task meets them."""

    TASK = "task"
    ROUTE = "route"
    BACKEND_SERVICE = "backend-service"
    HANDLER = "handler"


class TimeLimit(NamedTuple):
    """`title` names it in a sentence. `node` is where it is written, or else its holder."""

    seconds: Amount
    owner: Owner
    title: str
    node: Node
    is_written: bool
    is_fixed: bool = False

    @property
    def basis(self) -> str:
        """Where the figure comes from, unless it is written or the title says."""
        if self.is_written or self.owner is Owner.TASK:
            return ""
        return " (fixed)" if self.is_fixed else " (default)"


class WayBackend(NamedTuple):
    """`service` is None if the project does not define it."""

    name: Text
    share: Amount
    service: BackendService | None
    handlers: Sequence[Handler]


class Way(NamedTuple):
    """One route that a task may take. Without a table, it goes straight to its handler."""

    route: Route | None = None
    effect: Effect = Effect()
    backends: Sequence[WayBackend] = ()
    handlers: Sequence[Handler] = ()
    # Those after the task's own deadline.
    limits: Sequence[TimeLimit] = ()
    # How often one attempt of the queue may run a handler that fails. 0 if it never gets there.
    tries: int | Unknown = 1
    # Why it never gets there.
    dead_end: str = ""

    @property
    def always_fails(self) -> bool:
        """A proxy that answers for itself may say that all is well."""
        status = self.effect.response.status if self.effect.response else 0
        return bool(self.dead_end) and isinstance(status, int) and not 200 <= status <= 299


def shortest(limits: Sequence[TimeLimit]) -> TimeLimit:
    """An unknown limit may be the shortest, so it wins. Of equals, the first does."""
    return min(limits, key=lambda each: -1 if isinstance(each.seconds, Unknown) else each.seconds)


class Ways(tuple[Way, ...]):
    """The routes that a task may take. Many queues can share them, so each sum is kept."""

    @cached_property
    def samples(self) -> list[Way]:
        """The first of each set of ways that end an attempt alike."""
        alike: dict[object, Way] = {}
        for way in self:
            limit = shortest(way.limits) if way.limits else None
            ending = (way.dead_end, way.always_fails, limit and (limit.seconds, limit.owner))
            alike.setdefault((way.tries, *ending), way)
        return [*alike.values()]

    @cached_property
    def handlers(self) -> list[Handler]:
        return [*dict.fromkeys(handler for way in self for handler in way.handlers)]

    @cached_property
    def handler(self) -> Handler | None:
        """The one that every task reaches."""
        backends = (backend for way in self for backend in way.backends)
        is_complete = all(way.handlers for way in self) and all(b.handlers for b in backends)
        return self.handlers[0] if is_complete and len(self.handlers) == 1 else None

    @cached_property
    def shares(self) -> dict[Text, Amount | None]:
        """Each backend's share. None where it depends on the way."""
        splits = [{each.name: each.share for each in way.backends} for way in self]
        is_fixed = all(split == splits[0] for split in splits)
        return {name: split[name] if is_fixed else None for split in splits for name in split}


class Journey(NamedTuple):
    """There are several `ways` when `depends_on` picks the route, and none when all is open."""

    queue: QueueSettings | None
    task: Task | None
    address: SentRequest
    deadline: TimeLimit
    # The queue's, for a task that always fails.
    attempts: int | None
    table: Table | None = None
    ways: Ways = Ways()
    depends_on: str = ""
    # Nothing in the project says that the host leads to the table.
    is_assumed: bool = False
    assumptions: Sequence[str] = ()

    @property
    def first_limit(self) -> TimeLimit | None:
        """The limit that ends an attempt, if it is known and as long on every way."""
        ways = self.ways.samples
        if any(way.dead_end for way in ways) or (self.depends_on and not ways):
            return None
        first, *others = [shortest([self.deadline, *way.limits]) for way in ways] or [self.deadline]
        is_shared = all((e.seconds, e.owner) == (first.seconds, first.owner) for e in others)
        return first if is_shared and not isinstance(first.seconds, Unknown) else None

    @property
    def max_hits(self) -> int | None:
        """The most handler runs for one task that always fails."""
        if not self.ways:
            return None if self.depends_on else self.attempts
        tries = [way.tries for way in self.ways.samples if not isinstance(way.tries, Unknown)]
        if len(tries) < len(self.ways.samples):
            return None
        if self.attempts is None:
            return None if any(tries) else 0
        return self.attempts * max(tries)


def one_attempt(
    latency: float, journey: Journey | None, deadline: float | None = None
) -> tuple[float, str]:
    """How long an attempt lasts, and why it fails even though the handler is well."""
    title = "the task's deadline"
    # A map that merely takes any host proves nothing.
    if journey and journey.ways and not journey.is_assumed:
        if all(way.always_fails for way in journey.ways.samples):
            return latency, f"no task reaches a handler: {journey.ways[0].dead_end}"
        first = journey.first_limit
        if first and not isinstance(first.seconds, Unknown):
            deadline, title = first.seconds, first.title
    if deadline and latency > deadline:
        return deadline, f"a task needs {duration(latency)}, and {title} is {duration(deadline)}"
    return latency, ""
