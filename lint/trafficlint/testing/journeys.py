"""What an expectation file can say about where a queue's tasks end up."""

from collections.abc import Iterator, Sequence

from trafficlint.journey.address import task_of
from trafficlint.journey.follow import follow
from trafficlint.journey.model import Journey, Way
from trafficlint.logic import all_hold, first_unknown, same_text
from trafficlint.model.project import Project
from trafficlint.queues.settings import QueueSettings
from trafficlint.routing.request import Request
from trafficlint.routing.table import Table
from trafficlint.testing.assertions import Assertion, undecided
from trafficlint.tree import Node, Text, Unknown
from trafficlint.wording import series

DESTINATIONS = ("backend", "handler")
# These say which tasks are meant.
TASK_KEYS = ("task-url", "map")


def task_request(entry: Node) -> Request | None:
    url = entry["task-url"].text
    return None if url is None else Request.parse(url, method="POST")


def journey_for(
    entry: Node, queue: QueueSettings, project: Project, tables: Sequence[Table] | None
) -> Journey | None:
    request = task_request(entry)
    task = request and task_of(request, entry["task-url"], queue)
    return follow(queue, task, project, tables)


def _reached(way: Way, key: str) -> list[Text]:
    if key == "backend":
        return [backend.name for backend in way.backends]
    names: list[Text] = [handler.identity.name or "" for handler in way.handlers]
    unlinked = (backend for backend in way.backends if not backend.handlers)
    return [*names, *(Unknown.named(f"whatever serves {backend.name}") for backend in unlinked)]


def _holds_on(way: Way, key: str, wanted: str) -> bool | Unknown:
    names = _reached(way, key)
    is_reached = bool(names) and all_hold([same_text(wanted, name) for name in names])
    return way.effect.depends_on or is_reached


def _destination(key: str, node: Node, journey: Journey | None) -> Assertion:
    if journey is None:
        return undecided(node, Unknown.named("each task's URL; give one as `task-url`"))
    expected = f"tasks to reach {key} {node.text}"
    if not journey.ways:
        if journey.depends_on:
            return undecided(node, Unknown.named(journey.depends_on))
        actual = f"nothing in the project serves {journey.address.host}"
        return Assertion(node, False, expected, actual)
    verdicts = [_holds_on(way, key, str(node.text)) for way in journey.ways]
    if False in verdicts and any(verdict is not False for verdict in verdicts):
        return undecided(node, Unknown.named(journey.depends_on))
    names = (name for way in journey.ways for name in _reached(way, key) or [way.dead_end])
    actual = series([*dict.fromkeys(str(name) or f"no {key}" for name in names)], "or")
    return Assertion(node, all_hold(verdicts), expected, actual)


def assertions_about(entry: Node, journey: Journey | None) -> Iterator[Assertion]:
    for key in DESTINATIONS:
        if node := entry[key]:
            unknown = first_unknown(node, *(entry[each] for each in TASK_KEYS))
            yield undecided(node, unknown) if unknown else _destination(key, node, journey)
