"""Rewrite queues in another format, or say what stands in the way."""

from collections.abc import Iterator

from trafficlint.analysis.diff.identity import identity_of
from trafficlint.checks.queues.each_queue import queues_in
from trafficlint.dialects.document import Unmodelled
from trafficlint.dialects.registry import queue_writer
from trafficlint.engine.check.findings import scan
from trafficlint.engine.convert.losses import losses
from trafficlint.engine.convert.proof import faults_in
from trafficlint.engine.convert.secrets import Secrets
from trafficlint.engine.inputs import SelectedFiles, last_of_each_name, located, nothing_found
from trafficlint.finding import Severity
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.limits import UsageError
from trafficlint.model.resource import Resource
from trafficlint.queues.definition import Definition, fields_of, secrets_of
from trafficlint.queues.settings import QueueSettings, unknown_causes
from trafficlint.tree import Text, Unknown
from trafficlint.wording import quote, series


class RefusalError(Exception):
    """Nothing is written. Each argument is one reason."""


def _errors(inputs: SelectedFiles) -> Iterator[str]:
    """Those that `check` finds in the queues, or in a file that may hold some."""
    for workspace in inputs.workspaces:
        for finding, resource in scan(workspace).found:
            is_enabled = workspace.config.policy_for(finding.span.source.path).enables(finding.rule)
            is_relevant = resource is None or isinstance(resource, Queue | QueueFile)
            if finding.severity is Severity.ERROR and is_enabled and is_relevant:
                yield located(finding)


def _open_place(resource: Resource) -> list[Text | None]:
    """The project and location, where they are written as unknown and no flag gives them."""
    origin, known = resource.origin, resource.identity
    project: Text | None = origin.open_project
    location: Text | None = origin.open_location
    # Other loaders leave holes of their own in the name where the file says nothing of the place.
    if origin.traits.is_verbatim:
        _, project, location, _ = identity_of(resource, known.name)
    return [None if known.project else project, None if known.location else location]


def _open_values(queue: QueueSettings) -> list[str]:
    name = queue.node["name"]
    values = [node.value for node in queue.node.walk() if node is not name]
    values.append(name.value if queue.from_queue_yaml else queue.resource.identity.name)
    values += _open_place(queue.resource)
    names = [str(value) for value in values if isinstance(value, Unknown)]
    return [*dict.fromkeys(names or unknown_causes(queue.paused, *queue.numbers.values()))]


def _unmodelled(inputs: SelectedFiles) -> list[Unmodelled]:
    documents = (each.document(path) for each in inputs.workspaces for path in each.selected)
    return [*dict.fromkeys(part for document in documents for part in document.unmodelled)]


def _obstacle(queue: QueueSettings, unread: Unmodelled | None) -> str:
    """Why the queue cannot be converted, as the end of a sentence. Empty if it can."""
    if queue.is_pull:
        return (
            "is a pull queue, which only queue.yaml can define; while it stays there, each "
            "deploy pauses the queues that the file leaves out. Convert the others with --queue"
        )
    if queue.resource.origin.is_update:
        return "is only updated here, so its other settings are not known"
    if names := _open_values(queue):
        advice = "give the values with --var or --var-file"
        if any("sensitive" in name for name in names):
            advice = "a sensitive value is never printed, so write that queue by hand"
        return f"depends on {series(names, most=4)}; {advice}"
    if unread:
        return f"is not wholly known: {unread.key}, where {unread.reason}"
    if queue.resource.origin.is_conditional:
        return "exists only on some runs; give the values that decide it with --var"
    return "" if queue.name else "has no name"


def _obstacles(queues: list[QueueSettings], inputs: SelectedFiles) -> Iterator[str]:
    unread = {part.resource: part for part in _unmodelled(inputs)}
    seen: dict[object, QueueSettings] = {}
    for queue in queues:
        place, reason = queue.resource.identity, _obstacle(queue, unread.get(queue.resource))
        first = seen.setdefault((queue.name, place.project, place.location), queue)
        if not reason and first is not queue:
            reason = f"is also defined at {first.node.place.location}; convert one of the two files"
        if reason:
            yield f"{queue.node.place.location}: {queue.title} {reason}"
    for file, _ in inputs.selected(QueueFile):
        for node in (file.node["queue"], *file.node["queue"].items):
            if node.unknown:
                yield f"{node.span.location}: {node.value} may hold more queues"


def _definition(queue: QueueSettings, secrets: Secrets) -> Definition:
    place, is_paused = queue.resource.identity, bool(queue.paused.value)
    fields, taken = secrets.take_from(fields_of(queue))
    return Definition(queue.name, place.project, place.location, fields, is_paused, taken)


def _chosen(inputs: SelectedFiles, names: list[str]) -> list[QueueSettings]:
    queues = [
        queue
        for resource, project in inputs.selected(Resource)
        for queue in last_of_each_name(queues_in(resource, project))
    ]
    if missing := {*names} - {queue.name for queue in queues}:
        raise UsageError(f"there is no queue {series(sorted(map(quote, missing)), 'or')}")
    return [queue for queue in queues if not names or queue.name in names]


def convert(inputs: SelectedFiles, format: str, names: list[str]) -> tuple[list[str], list[str]]:
    """The converted lines, and what is not kept, for the named queues or for all.

    Raises RefusalError if they cannot be shown to behave as the originals do.
    """
    if errors := [*_errors(inputs)]:
        raise RefusalError(*errors)
    queues = _chosen(inputs, names)
    if not (queues or inputs.selected(QueueFile)):
        raise nothing_found("queue", inputs.flaws)
    if obstacles := dict.fromkeys(_obstacles(queues, inputs)):
        raise RefusalError(*obstacles)
    secrets = Secrets()
    definitions = [_definition(queue, secrets) for queue in queues]
    if faults := [*faults_in([*zip(queues, definitions, strict=True)], format)]:
        raise RefusalError(*faults)
    not_kept = [*losses(queues, format)]
    if variables := series([secret.variable for secret in secrets_of(definitions)]):
        variables = variables.lower() if format == "terraform" else variables
        not_kept.append(f"the secrets: set {variables} when you apply this")
    # Such as a purge, or the permissions on a queue.
    not_kept += [
        f"{part.key} ({part.span.location}): {part.reason}"
        for part in _unmodelled(inputs)
        if part.resource is None and ("queue" in part.key or part.is_module)
    ]
    write, _ = queue_writer(format)
    return [*write(definitions)], not_kept
