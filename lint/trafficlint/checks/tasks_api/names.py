"""The names of queues and tasks. queue.yaml's schema checks its own."""

import re
from collections.abc import Iterator

from trafficlint.checks.queues.each_queue import SERVICE_REFUSES, refused
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, found
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.model.project import Project
from trafficlint.tree import Node, Text, filled, split
from trafficlint.wording import quote

# For each collection: the characters that an id cannot hold, its greatest length, and in words.
_IDS = {
    "projects": (r"[^A-Za-z0-9:.-]", 100, "letters, digits, hyphens, colons and dots"),
    "queues": (r"[^A-Za-z0-9-]", 100, "letters, digits and hyphens"),
    "tasks": (r"[^A-Za-z0-9_-]", 500, "letters, digits, hyphens and underscores"),
}
_QUEUE_FORM = "projects/PROJECT/locations/REGION/queues/QUEUE"
_APP_ENGINE_REGIONS = ("us-central", "europe-west")
# A date, or Unix time in seconds or milliseconds.
_TIMESTAMP = r"(20\d\d-?(0[1-9]|1[0-2])-?[0-3]\d(\d{4}|\d{6})?|1[5-9]\d{8}(\d{3})?)([T_-]|$)"


def _bad_id(node: Node, collection: str, id: Text) -> Iterator[Finding]:
    barred, longest, allowed = _IDS[collection]
    known = filled(id)
    if stray := re.search(barred, known):
        fault = f"cannot hold {quote(stray[0])}"
    elif len(known) > longest or id == "":
        fault = f"has {len(known):,} characters"
    else:
        return
    mended = re.sub(barred, "-", known)
    is_last = node.text is not None and node.text.endswith(known) and mended != known
    yield found(
        node,
        f"{collection[:-1]} id {quote(id)} {fault}",
        label=SERVICE_REFUSES,
        help=f"use 1 to {longest} {allowed}",
        fix=replace_text(node, str(node.text).removesuffix(known) + mended) if is_last else None,
    )


def _bad_full_name(node: Node, form: str) -> Iterator[Finding]:
    if not node.partial_text:
        return
    segments, wanted = split(node.partial_text, "/"), form.split("/")
    if node.text and (segments[::2] != wanted[::2] or len(segments) % 2 or "" in segments[1:-1]):
        message = f"{quote(node.text)} is not a full {wanted[-1].lower()} name"
        yield refused(node, message, f"write it as {form}")
        return
    # A placeholder may stand for several segments, so the ids are paired from the end.
    for id, collection in zip(segments[::-2], segments[-2::-2], strict=False):
        if isinstance(collection, str) and collection in _IDS:
            yield from _bad_id(node, collection, id)


@rule(Queue)
def invalid_queue_name(queue: Queue, project: Project) -> Iterator[Finding]:
    name = queue.node["name"]
    if queue.origin.traits.is_verbatim:
        yield from _bad_full_name(name, _QUEUE_FORM)
    elif queue.identity.name is not None:
        yield from _bad_id(name, "queues", queue.identity.name)
    if name and (location := queue.identity.location) in _APP_ENGINE_REGIONS:
        message = f"{quote(location)} is App Engine's name for the region of {queue.title}"
        yield refused(name, message, f"write {location}1")


@rule(Task)
def invalid_task_name(task: Task, project: Project) -> Iterator[Finding]:
    yield from _bad_full_name(task.node["name"], f"{_QUEUE_FORM}/tasks/TASK")


@rule(Task)
def sequential_task_id(task: Task, project: Project) -> Iterator[Finding]:
    if not task.is_snapshot and re.match(_TIMESTAMP, task.name):
        yield found(
            task.node["name"],
            f"task id {quote(task.name)} starts with a time, so ids are sequential",
            label="that raises latency and errors for every call on the queue",
            help="start the id with a hash, or leave the name out",
        )
