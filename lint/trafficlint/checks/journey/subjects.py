"""The journeys that are certain enough for a rule to judge."""

from typing import TYPE_CHECKING

from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.model.project import Project, once_per_project, per_project
from trafficlint.model.resource import Resource
from trafficlint.queues.settings import QueueSettings, queues_of

if TYPE_CHECKING:
    from trafficlint.journey.model import Journey, Way


@once_per_project
def _queues(project: Project) -> list[QueueSettings]:
    queues = (queue for resource in project.all(Queue) for queue in queues_of(resource))
    return [queue for queue in queues if not queue.is_pull]


@once_per_project
def _overriding(project: Project) -> list[QueueSettings]:
    """One queue for each way in which the project's queues change a URL."""
    overrides = ((queue.http_target["uriOverride"], queue) for queue in _queues(project))
    return [*{repr(node): queue for node, queue in overrides if not node.absent}.values()]


def _of_task(task: Task, project: Project) -> "Journey | None":
    """On the queue in its name, or the only one. Else alone, if no queue would change its URL."""
    from trafficlint.journey.follow import follow
    from trafficlint.queues.dispatch import Dispatch

    if task.queue.name:
        resource = project.find(task.queue, Queue, task)
        return follow(queues_of(resource)[0], task, project) if resource else None
    if len(queues := _queues(project)) == 1:
        return follow(queues[0], task, project)
    url = task.request["url"].value
    is_kept = all(Dispatch(queue, task).url == url for queue in _overriding(project))
    return follow(None, task, project) if is_kept else None


@per_project
def certain_journey(resource: Resource, project: Project) -> "tuple[Journey, Way] | None":
    """The one way that a task takes, or that all of a queue's tasks take."""
    if isinstance(resource, Task):
        journey = _of_task(resource, project) if resource.request["url"] else None
    elif not resource.node["httpTarget"]["uriOverride"]["host"].absent:
        from trafficlint.journey.follow import follow

        journey = follow(queues_of(resource)[0], None, project)
    else:
        return None
    if journey is None or journey.is_assumed or len(journey.ways) != 1:
        return None
    return journey, journey.ways[0]


@once_per_project
def queues_with_deadlines(project: Project) -> set[Resource | None]:
    """Those for which a task file shows that the default deadline is not used."""
    tasks = (task for task in project.all(Task) if task.node["dispatchDeadline"])
    journeys = filter(None, (certain_journey(task, project) for task in tasks))
    return {journey.queue and journey.queue.resource for journey, _ in journeys}


def reached_handlers(project: Project) -> list[Resource]:
    subjects = (*project.all(Queue), *project.all(Task))
    journeys = filter(None, (certain_journey(subject, project) for subject in subjects))
    return [handler for _, way in journeys for handler in way.handlers]


def has_journeys(project: Project) -> bool:
    """Whether a task or a queue says where it goes, without which no rule asks for a handler."""
    return bool(_overriding(project) or project.all(Task))
