"""Rewrite queues in another format, and prove the result by reading it back."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trafficlint.analysis.diff.identity import identity_of
from trafficlint.analysis.diff.queue_diff import queue_changes
from trafficlint.checks.queues.each_queue import queues_in
from trafficlint.config import Options
from trafficlint.dialects.document import Unmodelled
from trafficlint.dialects.registry import queue_writer
from trafficlint.engine.check.findings import scan
from trafficlint.engine.convert.losses import losses
from trafficlint.engine.convert.secrets import Secrets
from trafficlint.engine.inputs import Flaw, SelectedFiles, last_of_each_name, located, nothing_found
from trafficlint.finding import Severity
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.limits import UsageError
from trafficlint.model.resource import Resource
from trafficlint.queues.definition import Definition, fields_of, leaves
from trafficlint.queues.settings import QueueSettings, queues_of, unknown_causes
from trafficlint.secrecy import discreet
from trafficlint.tree import Text, Unknown
from trafficlint.wording import quote, series
from trafficlint.workspace.opening import open_workspaces

# So many are read back at a time, which keeps within the readers' limits.
_BATCH = 500
# All that a queue.yaml may hold by default.
_ALWAYS_READ = 100
# 250 and 730 have one form.
_ONE_DIGIT = str.maketrans("23456789", "1" * 8)
_NUMBERS = ("rateLimits.", "retryConfig.")
_NOWHERE = os.path.join(os.path.abspath(os.devnull), "converted")


class Conversion(NamedTuple):
    lines: list[str]
    losses: list[str]
    flaws: list[Flaw]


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


def _obstacles(queues: list[QueueSettings], inputs: SelectedFiles) -> Iterator[str]:
    unread = {part.resource: part for part in _unmodelled(inputs)}
    seen: dict[object, QueueSettings] = {}
    for queue in queues:
        resource, place = queue.resource, queue.resource.identity
        first = seen.setdefault((queue.name, place.project, place.location), queue)
        if queue.is_pull:
            reason = (
                "is a pull queue, which only queue.yaml can define; while it stays there, each "
                "deploy pauses the queues that the file leaves out. Convert the others with --queue"
            )
        elif resource.origin.is_update:
            reason = "is only updated here, so its other settings are not known"
        elif names := _open_values(queue):
            reason = f"depends on {series(names, most=4)}"
            if any("sensitive" in name for name in names):
                reason += "; a sensitive value is never printed, so write that queue by hand"
            else:
                reason += "; give the values with --var or --var-file"
        elif resource in unread:
            reason = f"is not wholly known: {unread[resource].key}, where {unread[resource].reason}"
        elif resource.origin.is_conditional:
            reason = "exists only on some runs; give the values that decide it with --var"
        elif not queue.name:
            reason = "has no name"
        elif first is not queue:
            reason = f"is also defined at {first.node.place.location}; convert one of the two files"
        else:
            continue
        yield f"{queue.node.place.location}: {queue.title} {reason}"


def _definition(queue: QueueSettings, secrets: Secrets) -> Definition:
    identity, fields = queue.resource.identity, secrets.taken_from(fields_of(queue))
    is_paused = bool(queue.paused.value)
    return Definition(queue.name, identity.project, identity.location, fields, is_paused)


def _differences(source: QueueSettings, copy: QueueSettings) -> Iterator[str]:
    """Apart from those that `losses` lists."""
    copy = copy._replace(burst=source.burst, retention=source.retention)
    if source.name != copy.name:
        yield f"its name would be {quote(copy.name)}"
    for change in queue_changes(source, copy):
        if change.aspects != (copy.resource.origin.spell("tombstoneTtl"),):
            yield f"{change.aspects[0]} would go from {change.before} to {change.after}"


def _read_back(
    queues: Sequence[QueueSettings], text: str, format: str, secrets: Secrets
) -> Iterator[str]:
    """The ways in which the text differs from the queues that it was written from."""
    path = os.path.join(_NOWHERE, queue_writer(format)[1])
    variables = secrets.values | {name.lower(): value for name, value in secrets.values.items()}
    # The reader would take a sensitive variable for unknown.
    text = text.replace("\n  sensitive = true\n}", "\n}") if format == "terraform" else text
    options = Options({"variables": variables})
    (workspace,) = open_workspaces([path], options, {path: text.encode()})
    document = workspace.document(path)
    complaints = {resource: discreet(finding).message for finding, resource in document.findings}
    copies = [queue for resource in document.resources for queue in queues_of(resource)]
    if len(copies) != len(queues):
        yield f"the {format} would not define each queue once: {series([*complaints.values()])}"
        return
    for source, copy in zip(queues, copies, strict=True):
        if reason := complaints.get(copy.resource) or next(_differences(source, copy), ""):
            at = source.node.place.location
            yield f"{at}: {source.title} cannot be written as {format}: {reason}"


def _worth_reading(definitions: Sequence[Definition]) -> Iterator[int]:
    """The positions of the queues to read back: in a long list, only those with something new.

    A number is written on a line of its own, so each form of it needs proving only once. The texts
    of a target may share a flag, so they count as one value.
    """
    seen: set[object] = set()
    for index, (name, project, location, fields, is_paused) in enumerate(definitions):
        values = {path: str(value).translate(_ONE_DIGIT) for path, value in leaves(fields)}
        name_form = name[0].isalnum(), re.sub("[A-Za-z0-9-]", "", name)
        target = [value for path, value in values.items() if not path.startswith(_NUMBERS)]
        traits = {(project, location, is_paused, name_form, *values, *target), *values.items()}
        if index < _ALWAYS_READ or not traits <= seen:
            seen |= traits
            yield index


def _chosen(inputs: SelectedFiles, names: Sequence[str]) -> list[QueueSettings]:
    queues = [
        queue
        for resource, project in inputs.selected(Resource)
        for queue in last_of_each_name(queues_in(resource, project))
    ]
    if missing := {*names} - {queue.name for queue in queues}:
        raise UsageError(f"there is no queue {series(sorted(map(quote, missing)), 'or')}")
    return [queue for queue in queues if not names or queue.name in names]


def convert(inputs: SelectedFiles, format: str, names: Sequence[str] = ()) -> Conversion:
    """Of the queues with those names, or of all. Raises RefusalError unless each is proven."""
    if errors := [*_errors(inputs)]:
        raise RefusalError(*errors)
    queues = _chosen(inputs, names)
    files = [resource for resource, _ in inputs.selected(QueueFile)]
    if not (queues or files):
        raise nothing_found("queue", inputs.flaws)
    obstacles = [*_obstacles(queues, inputs)]
    for file in files:
        for node in (file.node["queue"], *file.node["queue"].items):
            if node.unknown:
                obstacles.append(f"{node.span.location}: {node.value} may hold more queues")
    if obstacles:
        raise RefusalError(*dict.fromkeys(obstacles))
    write, _ = queue_writer(format)
    secrets = Secrets()
    definitions = [_definition(queue, secrets) for queue in queues]
    differences: list[str] = []
    proofs = [*_worth_reading(definitions)]
    for start in range(0, len(proofs), _BATCH):
        batch = proofs[start : start + _BATCH]
        text = "\n".join(write([definitions[index] for index in batch]))
        differences += _read_back([queues[index] for index in batch], text, format, secrets)
    if differences:
        raise RefusalError(*differences)
    # Such as a purge, or the permissions on a queue.
    others = [
        f"{part.key} ({part.span.location}): {part.reason}"
        for part in _unmodelled(inputs)
        if part.resource is None and ("queue" in part.key or part.is_module)
    ]
    if secrets.values:
        variables = [name.lower() if format == "terraform" else name for name in secrets.values]
        others.insert(0, f"the secrets: set {series(variables)} when you apply this")
    return Conversion([*write(definitions)], [*losses(queues, format), *others], inputs.flaws)
