"""What a change to a route table does to the queues whose tasks go there."""

from collections.abc import Iterator

from trafficlint.analysis.diff.changes import Change
from trafficlint.engine.diff.meshes import table_of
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


def with_queues(changes: list[Change], old: Unit, new: Unit) -> list[Change]:
    """The table's changes, each with the queues whose tasks it sends elsewhere."""
    tables, project = (table_of(old), table_of(new)), new.item.project
    moving = {at: each for at, each in enumerate(changes) if _ELSEWHERE.intersection(each.aspects)}
    if not moving:
        return changes
    sure: dict[int, dict[str, None]] = {at: {} for at in moving}
    possible: dict[int, dict[str, None]] = {at: {} for at in moving}
    for queue, task in _senders(project):
        address = address_of(queue, task)
        if not (address and any(lists_host(table, address) for table in tables)):
            continue
        before, after = (follow(queue, task, table.project, [table]) for table in tables)
        if before is None or after is None:
            continue
        is_decided = len(before.ways) == len(after.ways) == 1
        if is_decided and _end(before.ways[0]) == _end(after.ways[0]):
            continue
        was, now = _places(before), _places(after)
        for at, change in moving.items():
            if any(case.before.span in was and case.after.span in now for case in change.cases):
                (sure if is_decided else possible)[at][queue.name] = None
    marked = [*changes]
    for at, change in moving.items():
        maybe = [name for name in possible[at] if name not in sure[at]]
        advice = (
            *_sentence([*sure[at]], "go elsewhere"),
            *_sentence(maybe, "may go elsewhere, by their path or headers"),
        )
        marked[at] = change._replace(advice=(*change.advice, *advice), queues=(*sure[at], *maybe))
    return marked


def _sentence(names: list[str], ending: str) -> Iterator[str]:
    if names:
        noun = "queue" if len(names) == 1 else "queues"
        yield f"the tasks of {noun} {series([*map(quote, names)])} {ending}"
