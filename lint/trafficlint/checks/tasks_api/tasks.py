"""A task's own request and limits, and what its queue takes away from it."""

import re
import time
from collections.abc import Iterator

from trafficlint.checks.queues.each_queue import queues_in, refused
from trafficlint.checks.queues.settings import oversized_headers
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.limits import MIB
from trafficlint.model.project import Project
from trafficlint.queues.request_fields import (
    LONGEST_HTTP_DEADLINE,
    decoded_size,
    method_in,
    token_in,
)
from trafficlint.queues.settings import DAY, duration_in
from trafficlint.tree import Text
from trafficlint.wording import count, duration, series

_LONGEST_URL = 2083
_SHORTEST_DEADLINE, _APP_ENGINE_DEADLINE = 15, DAY + 15
_FURTHEST_SCHEDULE = 30 * DAY
_TARGETS = ("httpRequest", "appEngineHttpRequest", "pullMessage")


def _can_start(text: Text, *prefixes: str) -> bool:
    """Whether some filling of its holes starts with one of the prefixes."""
    if isinstance(text, str):
        return text.startswith(prefixes)
    known = text.parts[0]
    return known.startswith(prefixes) or any(prefix.startswith(known) for prefix in prefixes)


def _address_faults(task: Task) -> Iterator[Finding]:
    field = "relativeUri" if task.is_for_app_engine else "url"
    node = task.request[field]
    text = node.partial_text
    if not task.is_for_app_engine and (node.absent or text == ""):
        yield refused(node or task.request, "`httpRequest` has no `url`", "add the full URL")
    elif not node or not text:
        return
    elif not task.is_for_app_engine and not _can_start(text, "http://", "https://"):
        yield refused(node, "`url` must start with http:// or https://", "write the full URL")
    elif task.is_for_app_engine and not _can_start(text, "/"):
        help = "write only the path and query; `appEngineRouting` picks the host"
        yield refused(node, "`relativeUri` must start with /", help)
    elif task.is_for_app_engine and " " in (node.text or ""):
        yield refused(node, "`relativeUri` cannot hold a space", "write it as %20")
    elif (length := _encoded_length(node.text or "")) > _LONGEST_URL:
        message = f"`{field}` has {length:,} characters once encoded, above {_LONGEST_URL:,}"
        yield refused(node, message, "move the data into the body")


def _encoded_length(url: str) -> int:
    data = url.encode(errors="replace")
    return len(data) + 2 * len(re.findall(rb"[^!-~]", data))


@rule(Task)
def invalid_task_request(task: Task, project: Project) -> Iterator[Finding]:
    node, request = task.node, task.request
    targets = [node[field] for field in _TARGETS if node[field]]
    if len(targets) > 1:
        names = series([f"`{target.key}`" for target in targets])
        yield refused(targets[1], f"a task cannot have both {names}", "keep one")
        return
    if task.is_snapshot:
        return
    if all(node[field].absent for field in _TARGETS):
        help = "add `httpRequest` or `appEngineHttpRequest`"
        yield refused(node, f"{task.title} has no request", help)
    if not request.is_mapping:
        return
    yield from _address_faults(task)
    methods = ["POST", "PUT"] if task.is_for_app_engine else ["POST", "PUT", "PATCH"]
    method, body = method_in(request).text or "POST", request["body"]
    if body and body.text != "" and method not in methods:
        help = f"use {series(methods, 'or')}, or delete the body"
        yield refused(body, f"a task with the method {method} cannot have a `body`", help)


def _seconds_ahead(timestamp: str) -> float:
    from datetime import datetime

    try:
        return datetime.fromisoformat(timestamp).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


@rule(Task)
def invalid_task_limit(task: Task, project: Project) -> Iterator[Finding]:
    if task.is_snapshot:
        return
    deadline, when = task.node["dispatchDeadline"], task.node["scheduleTime"]
    body = task.request["body"]
    longest = LONGEST_HTTP_DEADLINE if task.node["httpRequest"] else _APP_ENGINE_DEADLINE
    seconds = duration_in(deadline)
    if seconds and not _SHORTEST_DEADLINE <= seconds <= longest:
        allowed = f"{duration(_SHORTEST_DEADLINE)} to {duration(longest)}"
        help = f'use "{_SHORTEST_DEADLINE}s" to "{longest}s"'
        yield refused(deadline, f"`dispatchDeadline` must be from {allowed}", help)
    if not task.is_for_app_engine:
        yield from oversized_headers(task)
    if when.text and _seconds_ahead(when.text) > _FURTHEST_SCHEDULE:
        help = "schedule a nearer task that creates the later one"
        yield refused(when, "`scheduleTime` is more than 30 days from now", help)
    if (size := decoded_size(body.text or "")) > MIB:
        message = f"`body` holds {count(size, 'byte')}, and a whole task may hold 1 MiB"
        yield refused(body, message, "store the data elsewhere and send its address")


@rule(Task)
def task_overridden_by_queue(task: Task, project: Project) -> Iterator[Finding]:
    resource = None if task.is_snapshot else project.find(task.queue, Queue, task)
    if resource is None:
        return
    from trafficlint.queues.dispatch import Dispatch

    (queue,), request = queues_in(resource, project), task.request
    written = {"body": request["body"], "token": token_in(request), "method": method_in(request)}
    if task.is_for_app_engine:
        written = {"host": request["appEngineRouting"]}
    for part, before, after, node in Dispatch(queue, task).replaced:
        is_known = isinstance(before, str) and isinstance(after, str)
        if (own := written.get(part)) and node and is_known:
            yield found(
                own.key_span,
                f"{queue.title} {'replaces' if after else 'drops'} this task's `{own.key}`",
                label=f"it becomes {after}" if after else "a GET carries no body",
                related=[(node, "the queue's override")],
                help="delete it from the task, or send the task to a queue without the override",
                at_most=Severity.NOTE if part == "method" else Severity.WARNING,
            )
