"""What a resource's commands do that the resource, as the script leaves it, does not show."""

from collections.abc import Iterator, Sequence

from trafficlint.dialects.document import Unmodelled
from trafficlint.dialects.gcloud.steps import Operation, Step, Wait
from trafficlint.model.resource import Resource
from trafficlint.tree import digest

_NOT_MADE_HERE = "it changes a resource that the script does not make"
_REASONS = {
    Operation.DELETE: "it deletes the resource",
    Operation.HAND_OVER: "the script does not show the text that it imports",
    Operation.PAUSE: "it changes the live queue",
    Operation.RESUME: "it changes the live queue",
}


def unmodelled_steps(
    history: Sequence[Step], result: Resource | None, *, is_shown: bool
) -> Iterator[Unmodelled]:
    """`result` is a resource that the steps leave. `is_shown` if every run leaves one."""
    for step in history:
        name, creates = step.resource.identity.name, step.operation is Operation.CREATE
        conditions = step.place.conditions(name, creates=creates)
        stays_paused = result is not None and result.origin.paused is step.resource.node
        if not is_shown or (step.operation in _REASONS and not stays_paused):
            reason = _REASONS.get(step.operation, _NOT_MADE_HERE)
            if is_import := step.operation is Operation.HAND_OVER and step.overwrites:
                reason = "it decides where its file applies"
            content = digest(step.digest, conditions)
            yield Unmodelled(step.title, step.at, content, reason, result, deploys_a_file=is_import)
        elif conditions:
            key, reason = f"the conditions of {step.title}", "only a run can show whether they hold"
            yield Unmodelled(key, step.at, digest(conditions), reason, result)


def unmodelled_pauses(events: Sequence[Step | Wait]) -> Iterator[Unmodelled]:
    """How long a queue stays paused, and which of its changes fall in that time."""
    paused: dict[object, tuple[int, list[str]]] = {}
    waits: list[float] = []
    for event in events:
        if isinstance(event, Wait):
            waits.append(event.seconds)
            continue
        name = event.resource.identity.name
        if event.operation is Operation.PAUSE:
            paused[name] = len(waits), []
        elif name in paused and event.operation is Operation.RESUME:
            start, between = paused.pop(name)
            content = digest(between, sum(waits[start:]))
            key = f"the wait before {event.title}"
            yield Unmodelled(key, event.at, content, "tasks are held back meanwhile")
        elif name in paused:
            start, between = paused[name]
            between.append(f"{event.title} after {sum(waits[start:])}")
