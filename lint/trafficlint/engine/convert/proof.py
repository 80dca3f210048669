"""Prove a conversion: write the queues, read the text back, and compare the two."""

import os
import re
from collections.abc import Hashable, Iterator, Sequence

from trafficlint.analysis.diff.queue_diff import queue_changes
from trafficlint.config import Options
from trafficlint.dialects.registry import queue_writer
from trafficlint.queues.definition import Definition, leaves, secrets_of
from trafficlint.queues.settings import QueueSettings, queues_of
from trafficlint.secrecy import discreet
from trafficlint.wording import quote, series
from trafficlint.workspace.opening import open_workspaces

# A queue as it was read, and as it is to be written.
Pair = tuple[QueueSettings, Definition]

# So many are read back at a time, which keeps within the readers' limits.
_BATCH = 500
# All that a queue.yaml may hold by default.
_ALWAYS_READ = 100
# Every format writes such a name as it is, and none gives it a meaning.
_PLAIN_NAME = "[a-z][a-z0-9-]{0,99}"
# A number this long may be past a field's limit, so only that very number proves it.
_LONG_NUMBER = 10
_ONE_DIGIT = str.maketrans("23456789", "1" * 8)
_NOWHERE = os.path.join(os.path.abspath(os.devnull), "converted")


def _features(queue: QueueSettings, definition: Definition) -> set[Hashable]:
    """What must have been read back before, for this queue to need no proof of its own.

    A rate or retry setting is written on a line of its own, so each form of it counts alone: 250
    and 730 have one form. All the rest counts as one, exactly as the source has it.
    """
    numbers = {key: definition.fields.get(key, {}) for key in ("rateLimits", "retryConfig")}
    forms = {
        path: text.translate(_ONE_DIGIT) if len(text := str(value)) < _LONG_NUMBER else text
        for path, value in leaves(numbers)
    }
    name = None if re.fullmatch(_PLAIN_NAME, queue.name) else queue.name
    blocks = (queue.http_target, queue.app_engine_routing, queue.node["stackdriverLoggingConfig"])
    rest = (name, definition.project, definition.location, definition.is_paused, repr(blocks))
    return {*forms.items(), (*rest, *forms)}


def _differences(source: QueueSettings, copy: QueueSettings) -> Iterator[str]:
    """Apart from those that `losses` lists."""
    copy = copy._replace(burst=source.burst, retention=source.retention)
    if source.name != copy.name:
        yield f"its name would be {quote(copy.name)}"
    for change in queue_changes(source, copy):
        if change.aspects != (copy.resource.origin.spell("tombstoneTtl"),):
            yield f"{change.aspects[0]} would go from {change.before} to {change.after}"


def _read_back(pairs: Sequence[Pair], format: str) -> Iterator[str]:
    write, file_name = queue_writer(format)
    path, definitions = os.path.join(_NOWHERE, file_name), [each for _, each in pairs]
    text = "\n".join(write(definitions))
    variables = {secret.variable: secret.value for secret in secrets_of(definitions)}
    if format == "terraform":
        variables = {name.lower(): value for name, value in variables.items()}
        # The reader would take a sensitive variable for unknown.
        text = text.replace("\n  sensitive = true\n}", "\n}")
    (workspace,) = open_workspaces([path], Options({"variables": variables}), {path: text.encode()})
    document = workspace.document(path)
    complaints = {resource: discreet(finding).message for finding, resource in document.findings}
    copies = [queue for resource in document.resources for queue in queues_of(resource)]
    if len(copies) != len(pairs):
        names = {copy.name for copy in copies}
        lost = series([source.title for source, _ in pairs if source.name not in names])
        fault = f"{lost or 'the queues'} cannot be written as {format}"
        yield "; ".join([fault, *complaints.values()])
        return
    for (source, _), copy in zip(pairs, copies, strict=True):
        if reason := complaints.get(copy.resource) or next(_differences(source, copy), ""):
            at = source.node.place.location
            yield f"{at}: {source.title} cannot be written as {format}: {reason}"


def faults_in(pairs: Sequence[Pair], format: str) -> Iterator[str]:
    """The ways in which the written queues would differ from their sources."""
    seen: set[Hashable] = set()
    unproven = []
    for index, pair in enumerate(pairs):
        features = _features(*pair)
        if index < _ALWAYS_READ or not features <= seen:
            seen |= features
            unproven.append(pair)
    for start in range(0, len(unproven), _BATCH):
        yield from _read_back(unproven[start : start + _BATCH], format)
