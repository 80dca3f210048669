"""Dry-run queues: their settings, a task that always fails, one given task, and a backlog."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from trafficlint.engine.dry_run.map_choice import maps_named
from trafficlint.engine.inputs import (
    Flaw,
    SelectedFiles,
    about_update,
    located,
    queues_in_effect,
    turned_off,
)
from trafficlint.finding import Finding, Severity
from trafficlint.journey.address import task_of
from trafficlint.journey.follow import follow
from trafficlint.journey.model import Journey, one_attempt
from trafficlint.kinds.task import Task
from trafficlint.limits import UsageError
from trafficlint.model.project import Project
from trafficlint.queues.backlog import Backlog, drain
from trafficlint.queues.dispatch import HTTP_DEADLINE, Dispatch
from trafficlint.queues.outage import Outage, change_that_outlasts, ride_out
from trafficlint.queues.retry import Limit, Schedule, schedule_of
from trafficlint.queues.settings import Basis, QueueSettings, Setting, for_task, unknown_causes
from trafficlint.queues.simulation import Load, capacity_of
from trafficlint.routing.lowering import all_tables
from trafficlint.routing.request import Request
from trafficlint.routing.table import Table
from trafficlint.secrecy import discreet
from trafficlint.source import Source
from trafficlint.tree import Node
from trafficlint.wording import closest, count, duration, quote, series
from trafficlint.workspace.opening import open_workspaces
from trafficlint.workspace.workspace import Workspace

MOST_TASKS = 10**12
LONGEST_LATENCY = 86_415


class QueueQuestion(NamedTuple):
    """`name` is a queue's id or full name, or None for all. `task` is a path; times are seconds."""

    name: str | None = None
    task: str | None = None
    backlog: int | None = None
    latency: float = 0.0
    fail_rate: float = 0.0
    outage: float = 0.0
    arrivals: float = 0.0
    settings: Mapping[str, str] = {}
    # A task that is given by its request, and the map that its host leads to.
    request: Request | None = None
    map_name: str | None = None


class QueueRun(NamedTuple):
    """If `has_tasks_retries`, the retry settings of `queue` are the given task's own."""

    queue: QueueSettings
    has_tasks_retries: bool
    schedule: Schedule | None
    dispatch: Dispatch | None
    journey: Journey | None
    load: Load | None
    # Why every attempt fails, even outside an outage.
    always_fails: str
    backlog: Backlog | None = None
    outage: Outage | None = None
    # The smallest change of a setting that would outlast the outage.
    remedy: str | None = None
    # The same run without what --set changed.
    before: "QueueRun | None" = None
    # What `check` would warn of in the values that --set gave.
    warnings: Sequence[Finding] = ()

    @property
    def settings(self) -> dict[str, Setting[Any]]:
        """Those of the queue's numbers that apply to it."""
        queue = self.queue
        return {"max_attempts": queue.retry.max_attempts} if queue.is_pull else queue.numbers

    @property
    def depends_on(self) -> list[str]:
        return unknown_causes(*self.settings.values(), self.queue.retention)

    @property
    def assumptions(self) -> list[str]:
        return [] if self.queue.is_pull else [*_assumptions(self)]


def run_queues(inputs: SelectedFiles, question: QueueQuestion) -> list[QueueRun]:
    """The selected files' queues. A name gives every queue that has it, and must give one."""
    workspaces = inputs.workspaces
    projects = {r: workspace.project for workspace in workspaces for r in workspace.resources()}
    for off, project in map(turned_off, workspaces):
        projects |= dict.fromkeys(off, project)
    queues = [queue for resource in projects for queue in queues_in_effect(resource)]
    load = _load(question)
    if question != QueueQuestion():
        queues = _named(queues, question.name, inputs.file_flaws)
    task = _read_task(question.task, workspaces[0]) if question.task else None
    runs = []
    for queue in queues:
        project = projects[queue.resource]
        sent = _task_for(question.request, queue) if question.request else task
        tables = maps_named(all_tables(project), question.map_name) if question.map_name else None
        run = run_queue(queue, project, sent, tables, load, question.latency)
        if question.settings:
            from trafficlint.engine.dry_run.set_flag import with_settings

            changed, warnings = with_settings(queue, question.settings)
            after = run_queue(changed, project, sent, tables, load, question.latency)
            run = after._replace(before=run, warnings=warnings)
        runs.append(run)
    return runs


def _task_for(request: Request, queue: QueueSettings) -> Task:
    source = Source(os.path.abspath("--url"), request.url)
    return task_of(request, Node(None, source, 0, len(source.text)), queue)


def run_queue(
    queue: QueueSettings,
    project: Project,
    task: Task | None = None,
    tables: Sequence[Table] | None = None,
    load: Load | None = None,
    latency: float = 0.0,
) -> QueueRun:
    queue, as_defined = for_task(queue, task), queue
    has_tasks_retries = queue is not as_defined
    sent = Dispatch(queue, task) if task and not queue.is_pull else None
    journey = follow(queue, task, project, tables)
    latency, always_fails = one_attempt(latency, journey, sent.deadline if sent else None)
    if load and always_fails:
        load = load._replace(latency=latency, fail_rate=1.0)
    schedule, capacity = schedule_of(queue, latency), capacity_of(queue)
    run = QueueRun(queue, has_tasks_retries, schedule, sent, journey, load, always_fails)
    if not (load and schedule and capacity):
        return run
    if not load.outage:
        return run._replace(backlog=drain(load, capacity, schedule))
    outage = ride_out(load, capacity, schedule)
    can_be_saved = outage.lost and not has_tasks_retries and load.fail_rate < 1
    change = change_that_outlasts(queue, load) if can_be_saved else None
    return run._replace(outage=outage, remedy=change.text if change else None)


def _load(question: QueueQuestion) -> Load | None:
    if question.latency > LONGEST_LATENCY:
        raise UsageError("--latency takes up to 24 hours, the longest that an attempt can run")
    if question.backlog is None and not question.outage:
        return None
    if question.backlog is not None and not 1 <= question.backlog <= MOST_TASKS:
        raise UsageError(f"--backlog takes 1 to {MOST_TASKS:,} tasks")
    tasks = question.backlog or 0
    load = Load(tasks, question.latency, question.fail_rate, question.arrivals, question.outage)
    if not 1 <= load.followed <= MOST_TASKS:
        raise UsageError(f"--outage and --arrivals must come to 1 to {MOST_TASKS:,} tasks")
    return load


def _preferring_enabled(queues: list[QueueSettings]) -> list[QueueSettings]:
    return [queue for queue in queues if not queue.resource.origin.turned_off_by] or queues


def _named(queues: list[QueueSettings], name: str | None, flaws: list[Flaw]) -> list[QueueSettings]:
    names = [*dict.fromkeys(queue.name for queue in queues if queue.name)]
    listed = f"the queues are {series(names)}" if names else "these files define no queue"
    if name is None:
        queues = _preferring_enabled(queues)
        # One block's queue in each environment counts as one.
        blocks = {
            (q.node.span, q.resource.origin.address) if q.resource.environment else id(q)
            for q in queues
        }
        if len(blocks) != 1:
            raise UsageError(f"say which queue with --queue; {listed}")
        return queues
    if chosen := [queue for queue in queues if name in (queue.name, queue.node["name"].text)]:
        return _preferring_enabled(chosen)
    if broken := [flaw.text for flaw in flaws if flaw.is_broken]:
        listed = broken[0]
    elif meant := closest(name, names):
        listed = f"did you mean {meant}?"
    raise UsageError(f"no queue is named {quote(name)}; {listed}")


def _read_task(path: str, workspace: Workspace) -> Task:
    if os.path.isdir(path):
        raise UsageError(f"--task takes a file, and {path} is a folder")
    (holder,) = open_workspaces([path], workspace.config.options._replace(kind=Task.kind))
    document = holder.document(os.path.abspath(path))
    tasks = [task for task in document.resources if isinstance(task, Task)]
    lacks_request = not all(task.request for task in tasks)
    for finding, _ in document.findings:
        if finding.severity is Severity.ERROR or lacks_request:
            raise UsageError(f"{located(finding)}; {discreet(finding).help}")
    if len(tasks) != 1:
        reason = document.skipped or f"holds {count(len(tasks), 'task')}"
        raise UsageError(f"--task takes a file with one task, and {path} {reason}")
    request = tasks[0].request
    if not tasks[0].is_for_app_engine and request["url"].absent:
        raise UsageError(f"{path} has no httpRequest.url and no appEngineHttpRequest")
    return tasks[0]


def _assumptions(run: QueueRun) -> Iterator[str]:
    queue, schedule = run.queue, run.schedule
    if queue.burst.basis is Basis.ASSUMED:
        yield f"the burst size is {queue.burst.value}; Cloud Tasks picks it and does not say how"
    has_zero = any(s.basis is Basis.CHANGED for s in queue.numbers.values())
    if has_zero and not queue.from_queue_yaml:
        yield "the service reads 0 as not set, and applies its default"
    if run.has_tasks_retries:
        yield "the task's retryConfig replaces the queue's whole, with defaults for what it omits"
    if schedule and schedule.attempts > 1:
        takes = duration(schedule.policy.latency) if schedule.policy.latency else "no time"
        yield f"in the retry schedule, attempts take {takes} and waits have no jitter"
    if schedule and not run.dispatch and schedule.policy.latency > HTTP_DEADLINE:
        yield f"the tasks' dispatchDeadline is raised from {duration(HTTP_DEADLINE)}"
    if schedule and schedule.decided_by is Limit.DURATION:
        yield "a task's age is judged when an attempt fails, so the last one falls after the limit"
    if schedule and schedule.decided_by is Limit.RETENTION and queue.from_queue_yaml:
        yield "gcloud app deploy created the queue, which makes it keep a task for 10 years"
    yield from about_update(queue.resource)
    if run.dispatch:
        if queue.resource.origin.is_update:
            yield "the live queue has no override but those that this update sets"
        yield from run.dispatch.assumptions
    if run.backlog:
        yield "the bucket starts full, no task arrives, and an idle queue needs no time to ramp up"
        yield from _about_load(queue, run.backlog.load, run.backlog.group)
    if run.outage:
        yield "the bucket starts full, tasks arrive evenly, and the handler recovers all at once"
        yield from _about_load(queue, run.outage.load, run.outage.trace.group)
    if run.journey:
        yield from run.journey.assumptions


def _about_load(queue: QueueSettings, load: Load, group: float) -> Iterator[str]:
    if queue.paused.value:
        yield "the queue, which is paused, has been resumed"
    if 0 < load.fail_rate < 1:
        yield "each attempt is as likely to fail"
    if load.fail_rate or load.outage:
        yield "Cloud Tasks does not slow down for errors"
    if group > 1:
        yield f"tasks move in groups of about {max(group, 2):,.0f}, so the figures are estimates"
