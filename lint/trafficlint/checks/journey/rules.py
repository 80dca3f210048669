"""Limits along a task's way that do not fit each other, and ways that lead nowhere."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import TYPE_CHECKING

from trafficlint.checks.journey.subjects import certain_journey, queues_with_deadlines
from trafficlint.checks.rule import Rule, rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource
from trafficlint.queues.request_fields import LONGEST_HTTP_DEADLINE
from trafficlint.tree import Node, Unknown
from trafficlint.wording import count, duration

if TYPE_CHECKING:
    from trafficlint.journey.model import Journey, TimeLimit, Way


def journey_rule(check: Callable[["Journey", "Way", Project], Iterable[Finding]]) -> Rule:
    """A rule about the one way that a task takes, or that all of a queue's tasks take."""

    @wraps(check)
    def on_resource(resource: Resource, project: Project) -> Iterator[Finding]:
        if not (certain := certain_journey(resource, project)):
            return
        journey, way = certain
        # What holds for all of a queue's tasks is reported once, for the queue.
        if journey.task and journey.queue:
            shared = certain_journey(journey.queue.resource, project)
            if shared and shared[1].route is way.route and any(check(*shared, project)):
                return
        yield from check(journey, way, project)

    return rule(Queue, Task)(on_resource)


def _subject(journey: "Journey") -> str:
    return f"the tasks of {journey.queue.title}" if journey.queue else "this task"


def _hops(journey: "Journey", way: "Way") -> list[tuple[Node, str]]:
    """The places that lead the task on, so that a change to any of them shows the finding."""
    verb = "go" if journey.queue else "goes"
    hops = [(journey.address.node, f"{_subject(journey)} {verb} here")]
    hops += [(way.route.place, "and through this route")] if way.route else []
    return hops


def _known(limits: Iterable["TimeLimit"]) -> list[tuple[float, "TimeLimit"]]:
    """The limits whose seconds are known, each after its seconds. Shortest first."""
    known = [(each.seconds, each) for each in limits if not isinstance(each.seconds, Unknown)]
    return sorted(known, key=lambda pair: pair[0])


def _stated(seconds: float, limit: "TimeLimit") -> str:
    return f"{limit.title} is {duration(seconds)}{limit.basis}"


def _cut_short(journey: "Journey", way: "Way") -> Iterator[Finding]:
    """If a limit ends an attempt before the deadline that the task asks for."""
    deadline, limits = journey.deadline, _known(way.limits)
    if not (deadline.is_written and limits) or isinstance(deadline.seconds, Unknown):
        return
    seconds, limit = limits[0]
    if seconds < deadline.seconds:
        yield found(
            deadline.node,
            f"this task asks for {duration(deadline.seconds)}, but {_stated(seconds, limit)}",
            label=f"an attempt that takes over {duration(seconds)} fails",
            related=[*_hops(journey, way), (limit.node, "the shorter limit")],
            help=f"raise that limit to {deadline.seconds:g} s, or lower the deadline",
        )


@journey_rule
def deadline_cut_short(journey: "Journey", way: "Way", project: Project) -> Iterator[Finding]:
    return _cut_short(journey, way)


@journey_rule
def overlapping_attempts(journey: "Journey", way: "Way", project: Project) -> Iterator[Finding]:
    limits = _known([journey.deadline, *way.limits])
    earlier = [pair for pair in limits if pair[1].owner != "handler"]
    if not earlier or (journey.attempts == 1 and way.tries == 1) or any(_cut_short(journey, way)):
        return
    seconds, limit = earlier[0]
    is_default_deadline = limit is journey.deadline and not limit.is_written
    queue = None if journey.task else journey.queue
    if queue and queue.resource in queues_with_deadlines(project):
        return
    for runs_for, timeout in limits:
        if timeout.owner != "handler" or runs_for <= seconds:
            continue
        help = "make the handler's timeout the shortest limit, or make it safe to run twice"
        if is_default_deadline and runs_for <= LONGEST_HTTP_DEADLINE:
            help = f"give each task a dispatchDeadline of {runs_for:.0f}s or more, or lower this"
        at = timeout.node if timeout.is_written else limit.node
        others = [(timeout.node, "the handler"), (limit.node, "this ends the attempt")]
        others = [(node, note) for node, note in others if node not in (at, journey.address.node)]
        yield found(
            at,
            f"{_stated(runs_for, timeout)}, but {_stated(seconds, limit)}",
            label=f"a retry can overlap a run for up to {duration(runs_for - seconds)}",
            related=[*_hops(journey, way), *others],
            help=help,
            at_most=Severity.WARNING if limit.is_written else Severity.NOTE,
        )


@journey_rule
def handler_overload(journey: "Journey", way: "Way", project: Project) -> Iterator[Finding]:
    queue, handler, limit = journey.queue, journey.ways.handler, journey.first_limit
    if not (queue and handler):
        return
    each, instances = handler.concurrency.value, handler.instances.value
    allowed, rate, burst = queue.concurrency.value, queue.rate.value, queue.burst.value
    if not (isinstance(each, int | float) and isinstance(instances, int | float)):
        return
    if not (allowed and rate and burst):
        return
    # A slow queue cannot fill its slots before the first attempts time out.
    longest = _known([limit])[0][0] if limit else LONGEST_HTTP_DEADLINE
    in_flight, room = min(allowed, int(burst + rate * longest)), int(each * instances)
    if in_flight <= room:
        return
    field = queue.concurrency.field
    by_default = " by default" if handler.concurrency.node.absent else ""
    yield found(
        queue.concurrency.node or queue.resource.head,
        f"{queue.title} may have {count(in_flight, 'task')} in flight, "
        f"and {handler.title} takes {room:,} at once",
        label="the others wait and then get 429, which uses up an attempt",
        related=[
            *_hops(journey, way),
            (handler.instances.node, count(int(instances), "instance")),
            (handler.concurrency.node or handler.head, f"{each:,.0f} at once on each{by_default}"),
        ],
        help=f"set `{field}` to {room} or less, or give the handler more room",
    )


@journey_rule
def multiplied_retries(journey: "Journey", way: "Way", project: Project) -> Iterator[Finding]:
    from trafficlint.journey.ways import field_of

    queue, attempts, tries = journey.queue, journey.attempts, way.tries
    if not (queue and attempts and way.route and way.effect.retry and isinstance(tries, int)):
        return
    if min(attempts, tries) < 2:
        return
    yield found(
        field_of(way.route, "retryPolicy"),
        f"a failing task of {queue.title} can run its handler "
        f"{attempts * tries:,} times: {count(attempts, 'attempt')}, each tried {tries} times here",
        label="these retries ignore the queue's rate and backoff",
        related=_hops(journey, way)[:1],
        help="give the tasks a route without retries, and leave retrying to the queue",
    )


@journey_rule
def undeliverable_tasks(journey: "Journey", way: "Way", project: Project) -> Iterator[Finding]:
    if not (way.always_fails and journey.table):
        return
    place = way.route.place if way.route else journey.table.hosts_node
    lost = f", and a task is lost after {journey.attempts:,}" if journey.attempts else ""
    yield found(
        journey.address.node,
        f"{_subject(journey)} cannot get past {journey.table.title}: {way.dead_end}",
        label=f"every attempt fails{lost}",
        related=[(place, f"{journey.address.url} ends here")],
        help="send tasks to a URL that a backend serves; only a status of 2xx is a success",
    )
