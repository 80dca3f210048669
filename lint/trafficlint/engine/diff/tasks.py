"""What a change to a route table does to the queues whose tasks go there."""

from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.analysis.diff.changes import Change
from trafficlint.engine.diff.pairs import Unit
from trafficlint.journey.address import address_of
from trafficlint.journey.follow import follow, lists_host
from trafficlint.journey.model import Journey, Way
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.model.project import Project, once_per_project
from trafficlint.queues.settings import QueueSettings, queues_of
from trafficlint.routing.describe import target_text
from trafficlint.source import Span
from trafficlint.wording import quote, series

_ELSEWHERE = {"backend", "redirect", "response"}


class _Moved(NamedTuple):
    """A queue whose tasks may end elsewhere, with the places of their routes on each side."""

    name: str
    is_sure: bool
    before: set[Span | None]
    after: set[Span | None]


@once_per_project
def _senders(project: Project) -> list[tuple[QueueSettings, Task | None]]:
    """Each queue, by itself and with each task file that names it."""
    queues = {resource: queues_of(resource)[0] for resource in project.all(Queue)}
    named = ((project.find(task.queue, Queue, task), task) for task in project.all(Task))
    senders: list[tuple[QueueSettings, Task | None]] = [(each, None) for each in queues.values()]
    return senders + [(queues[resource], task) for resource, task in named if resource]


def _places(journey: Journey) -> set[Span | None]:
    """Where a diff points for each route that the tasks may take."""
    routes = [way.route for way in journey.ways if way.route]
    nodes = [node for route in routes for node in (route.place, *(m.node for m in route.matches))]
    is_lost = len(routes) < len(journey.ways)
    return {node.place for node in nodes if not node.absent} | ({None} if is_lost else set())


def _end(way: Way) -> str:
    return way.dead_end or target_text(way.effect)


def _moved_queues(old: Unit, new: Unit) -> Iterator[_Moved]:
    tables = old.routes, new.routes
    for queue, task in _senders(new.item.project):
        address = address_of(queue, task)
        if not (address and any(lists_host(table, address) for table in tables)):
            continue
        before, after = (follow(queue, task, table.project, [table]) for table in tables)
        if before and after:
            is_sure = len(before.ways) == len(after.ways) == 1
            if not is_sure or _end(before.ways[0]) != _end(after.ways[0]):
                yield _Moved(queue.name, is_sure, _places(before), _places(after))


def with_queues(changes: list[Change], old: Unit, new: Unit) -> list[Change]:
    """The table's changes, each with the queues whose tasks it sends elsewhere."""
    if not any(map(_sends_elsewhere, changes)):
        return changes
    moved = [*_moved_queues(old, new)]
    return [_naming(each, moved) if _sends_elsewhere(each) else each for each in changes]


def _sends_elsewhere(change: Change) -> bool:
    return bool(change.cases) and not _ELSEWHERE.isdisjoint(change.aspects)


def _naming(change: Change, moved: list[_Moved]) -> Change:
    spans = [(case.before.span, case.after.span) for case in change.cases]
    hit = [q for q in moved if any(was in q.before and now in q.after for was, now in spans)]
    sure = dict.fromkeys(queue.name for queue in hit if queue.is_sure)
    maybe = dict.fromkeys(queue.name for queue in hit if queue.name not in sure)
    endings = {"go elsewhere": sure, "may go elsewhere, by their path or headers": maybe}
    advice = [*change.advice]
    for ending, names in endings.items():
        if names:
            noun = "queue" if len(names) == 1 else "queues"
            advice.append(f"the tasks of {noun} {series([*map(quote, names)])} {ending}")
    return change._replace(advice=tuple(advice), queues=(*sure, *maybe))
