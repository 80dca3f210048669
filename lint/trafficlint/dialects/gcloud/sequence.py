"""Mistakes in the order of a queue's commands."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from trafficlint.dialects.gcloud.steps import Operation, Step, Wait, can_coincide, implies
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.queue import Queue
from trafficlint.model.resource import Resource
from trafficlint.rule_ids import RuleId
from trafficlint.wording import duration

_Events = Sequence[Step | Wait]
_SETTLING_SECONDS = 60
# How many commands on a queue are searched, before a change and after it.
_REACH = 40
_ROUTING = ("httpTarget", "uriOverride")
_PROCEDURE = f"pause the queue, change it, sleep {_SETTLING_SECONDS}, then resume it"


def check_order(events: _Events) -> Iterator[tuple[Finding, Resource]]:
    # Under None are the waits, and the commands that may be on any queue.
    places: dict[object, list[int]] = defaultdict(list)
    for index, event in enumerate(events):
        name = event.resource.identity.name if isinstance(event, Step) else None
        places[name if isinstance(name, str) else None].append(index)
    for index, step in enumerate(events):
        if isinstance(step, Wait) or not isinstance(step.resource, Queue):
            continue
        if step.operation is not Operation.CREATE and not _changes_routing(step):
            continue
        name = step.resource.identity.name
        series = (places[name], places[None]) if isinstance(name, str) else (range(len(events)),)
        near = sorted(other for each in series for other in _around(index, each))
        on_same_run = [
            other for other in near if can_coincide(events[other].branches, step.branches)
        ]
        before = [events[other] for other in on_same_run if other < index]
        after = [events[other] for other in on_same_run if other > index]
        if step.operation is Operation.CREATE:
            finding = _recreated(step, before)
        else:
            finding = _unpaused(step, before, after, [events[other] for other in near])
        if finding:
            yield finding, step.resource


def mark_safe_reroutes(
    resources: Sequence[Resource], steps: list[Step], faulted: list[Resource]
) -> None:
    """Note the queues whose routing the script changes in the safe order, and in no other."""
    changed = {step.resource.identity.name for step in steps if _changes_routing(step)}
    paused = {step.resource.identity.name for step in steps if step.operation is Operation.PAUSE}
    safe = changed & paused - {queue.identity.name for queue in faulted}
    for resource in resources:
        if resource.identity.name in safe:
            resource.origin = resource.origin._replace(reroutes_safely=True)


def _around(index: int, indexes: Sequence[int]) -> Sequence[int]:
    at = bisect_left(indexes, index)
    return indexes[max(at - _REACH, 0) : at + _REACH]


def _changes_routing(step: Step) -> bool:
    if step.operation is Operation.REPLACE:
        return bool(step.resource.node["httpTarget"]["uriOverride"])
    return any(path[:2] == _ROUTING[: len(path)] for path in step.mask)


def _on_queue(step: Step, events: _Events, *among: Operation, surely: bool = False) -> list[Step]:
    """The steps with one of those operations that name the same queue, or may."""
    ours = step.resource.identity

    def is_same(other: Step) -> bool:
        theirs = other.resource.identity
        are_named = isinstance(ours.name, str) and isinstance(theirs.name, str)
        return ours.agrees_with(theirs) or not (surely or are_named)

    steps = (event for event in events if isinstance(event, Step) and event.operation in among)
    return [other for other in steps if isinstance(other.resource, Queue) and is_same(other)]


def _recreated(step: Step, before: _Events) -> Finding | None:
    for deletion in _on_queue(step, before, Operation.DELETE, surely=True):
        return found(
            step.at,
            f"{step.resource.title} is created after it is deleted",
            label="a deleted queue's name cannot be used for days",
            related=[(deletion.at, "deleted here")],
            help="purge and update the queue instead, or use a new name",
            rule=RuleId.RECREATED_QUEUE,
        )
    return None


def _unpaused(step: Step, before: _Events, after: _Events, nearby: _Events) -> Finding | None:
    """`before` and `after` are on a run with the step, and `nearby` on any."""
    creations = _on_queue(step, before, Operation.CREATE, surely=True)
    # A queue that was just made has no tasks to misroute.
    if any(implies(step.branches, creation.branches) for creation in creations):
        return None
    title = step.resource.title
    switches = _on_queue(step, before, Operation.PAUSE, Operation.RESUME)
    if not switches or switches[-1].operation is Operation.RESUME:
        operations = {other.operation for other in _on_queue(step, nearby, *Operation)}
        # A setup script sets the same routing on every run; a menu leaves the order to its user.
        is_menu = not switches and {Operation.PAUSE, Operation.RESUME} <= operations
        is_usual = Operation.CREATE in operations or is_menu
        later_pauses = _on_queue(step, after, Operation.PAUSE)
        return found(
            step.at,
            f"the HTTP routing of {title} changes while it is running",
            label="for up to a minute, tasks may still go to the old target",
            help=_PROCEDURE,
            at_most=Severity.NOTE if is_usual and not later_pauses else Severity.WARNING,
            rule=RuleId.UNPAUSED_ROUTING_CHANGE,
        )
    return _resumed_early(step, switches[-1], after)


def _resumed_early(step: Step, pause: Step, after: _Events) -> Finding | None:
    waited, title = 0.0, step.resource.title
    for event in after:
        if isinstance(event, Wait):
            # A sleep in a loop or under a condition may last any time.
            waited += event.seconds if implies(step.branches, event.branches) else _SETTLING_SECONDS
        elif _on_queue(step, [event], Operation.RESUME):
            if waited >= _SETTLING_SECONDS:
                return None
            when = f"{duration(waited)} after" if waited else "straight after"
            return found(
                event.at,
                f"{title} is resumed {when} its HTTP routing changes",
                label="the change takes up to a minute, so tasks may go to the old target",
                related=[(step.at, "the change")],
                help=f"sleep {_SETTLING_SECONDS} before this",
                rule=RuleId.UNPAUSED_ROUTING_CHANGE,
            )
    return found(
        pause.at,
        f"{title} is paused for a routing change and never resumed",
        label="it dispatches nothing until someone resumes it",
        related=[(step.at, "the change")],
        help=f"after the change, sleep {_SETTLING_SECONDS} and resume it",
        rule=RuleId.UNPAUSED_ROUTING_CHANGE,
    )
