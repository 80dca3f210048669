"""Write a rule about one queue, and run it on every queue of every format."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from itertools import islice, starmap

from trafficlint.checks.rule import Check
from trafficlint.finding import Finding, Related, found
from trafficlint.kinds.queue import Queue
from trafficlint.model.project import Project, once_per_project, per_project
from trafficlint.model.resource import Resource
from trafficlint.queues.settings import QueueSettings, queues_of
from trafficlint.sequences import grouped
from trafficlint.source import Span
from trafficlint.tree import Node
from trafficlint.wording import quote, series

QueueCheck = Callable[[QueueSettings], Iterable[Finding]]

SERVICE_REFUSES = "Cloud Tasks refuses this"
# Where a message under `alike_queues` names its queues.
QUEUES = "{queues}"
_MOST_PLACES = 8


def refused(at: Node | Span, message: str, help: str) -> Finding:
    return found(at, message, label=SERVICE_REFUSES, help=help)


@per_project
def queues_in(resource: Resource, project: Project) -> list[QueueSettings]:
    return queues_of(resource)


def each_queue(check: QueueCheck) -> Check:
    @wraps(check)
    def on_resource(resource: Resource, project: Project) -> Iterator[Finding]:
        for queue in queues_in(resource, project):
            yield from check(queue)

    return on_resource


@once_per_project
def _instances(project: Project) -> dict[Resource, list[Resource]]:
    """Each queue, with all that the same Terraform block or command in a loop defines."""
    by_place: dict[object, list[Resource]] = {}
    for queue in project.all(Queue):
        # Two calls of one module stay apart, so that each caller's file gets its own finding.
        call = (queue.origin.root, re.sub(r"\[.*?\]", "", queue.origin.address))
        by_place.setdefault((queue.node.span, call), []).append(queue)
    return {queue: alike for alike in by_place.values() for queue in alike}


def _alike(resource: Resource, project: Project) -> list[Resource]:
    can_repeat = resource.origin.traits.can_repeat
    return _instances(project).get(resource, [resource]) if can_repeat else [resource]


def _shared(alike: list[tuple[QueueSettings, Finding]]) -> Finding:
    (queue, finding), *others = alike
    names = [*dict.fromkeys(quote(each.name) for each, _ in alike)]
    titles = f"queues {series(names, most=3)}" if len(names) > 1 else queue.title
    places = {note.span: other.title for other, note in others if note.span != finding.span}
    related = tuple(starmap(Related, islice(places.items(), _MOST_PLACES)))
    return finding._replace(message=finding.message.replace(QUEUES, titles), related=related)


def alike_queues(check: QueueCheck) -> Check:
    """For notes: queues that draw the same words share one finding.

    They must be entries of one queue.yaml, or instances of one Terraform block or loop.
    """

    @per_project
    def notes_from(first: Resource, project: Project) -> dict[Resource, list[Finding]]:
        """Each shared note, under the resource of its first queue."""
        notes = [
            (queue, note)
            for each in _alike(first, project)
            for queue in queues_in(each, project)
            for note in check(queue)
        ]
        groups = grouped(((note.message, note.label), (queue, note)) for queue, note in notes)
        return grouped((alike[0][0].resource, _shared(alike)) for alike in groups.values())

    @wraps(check)
    def on_resource(resource: Resource, project: Project) -> list[Finding]:
        # Most queues draw no note, and then their like need not be found.
        if not any(note for queue in queues_in(resource, project) for note in check(queue)):
            return []
        return notes_from(_alike(resource, project)[0], project).get(resource, [])

    return on_resource
