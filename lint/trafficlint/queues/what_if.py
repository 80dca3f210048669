"""A queue with other settings, and the smallest change to one of them that meets a goal."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from trafficlint.queues.settings import (
    API_RETENTION,
    MAX_BURST,
    MAX_CONCURRENCY,
    MAX_RATE,
    TIMES,
    UNLIMITED,
    QueueSettings,
    queues_of,
)
from trafficlint.source import Source
from trafficlint.tree import REST, Node

# For each of QueueSettings.numbers, where the API and queue.yaml hold it.
PATHS = {
    "max_dispatches_per_second": ("rateLimits.maxDispatchesPerSecond", "rate"),
    "max_burst_size": ("rateLimits.maxBurstSize", "bucket_size"),
    "max_concurrent_dispatches": ("rateLimits.maxConcurrentDispatches", "max_concurrent_requests"),
    "max_attempts": ("retryConfig.maxAttempts", "retry_parameters.task_retry_limit"),
    "max_retry_duration": ("retryConfig.maxRetryDuration", "retry_parameters.task_age_limit"),
    "min_backoff": ("retryConfig.minBackoff", "retry_parameters.min_backoff_seconds"),
    "max_backoff": ("retryConfig.maxBackoff", "retry_parameters.max_backoff_seconds"),
    "max_doublings": ("retryConfig.maxDoublings", "retry_parameters.max_doublings"),
}
# The values that a search may try, in order.
_CANDIDATES: dict[str, Sequence[float]] = {
    "max_dispatches_per_second": [*(n / 100 for n in range(1, 100)), *range(1, MAX_RATE + 1)],
    "max_burst_size": range(1, MAX_BURST + 1),
    "max_concurrent_dispatches": range(1, MAX_CONCURRENCY + 1),
    "max_attempts": range(1, 2**31),
    "max_retry_duration": range(1, API_RETENTION),
}
RETRY_LIMITS = ("max_attempts", "max_retry_duration")
# Stands for the file of a value that no file holds.
SET_FLAG = "--set"


def path_of(name: str, *, in_queue_yaml: bool = False) -> list[str]:
    api, queue_yaml = PATHS[name]
    return (queue_yaml if in_queue_yaml else api).split(".")


def decimal(value: float) -> str:
    """With every digit and no exponent, which each format reads back as the same number."""
    return f"{Decimal(repr(value)):f}".removesuffix(".0")


def api_value(name: str, value: float) -> float | str:
    return f"{decimal(value)}s" if name in TIMES else value


def as_written(queue: QueueSettings, name: str, value: float) -> object:
    """A setting's value as the queue's format writes it. None leaves the field out."""
    if not queue.from_queue_yaml:
        return api_value(name, value)
    if name == "max_dispatches_per_second":
        return f"{decimal(value)}/s"
    if name == "max_retry_duration":
        return api_value(name, value) if value else None
    if name == "max_attempts":
        return None if value in (UNLIMITED, 0) else value - 1
    return value


def _with_field(holder: Node, path: Sequence[str], value: object, source: Source) -> Node:
    key, *inner = path
    child = Node(value, source, 0, len(source.text), key)
    if inner:
        child = _with_field(holder[key] or child, inner, value, source)
    fields = holder.value if isinstance(holder.value, dict) else {}
    if holder.unknown:
        fields = {REST: holder[key]}
    return holder.holding({**fields, key: child})


def tree_with(queue: QueueSettings, written: Mapping[str, object]) -> Node:
    """The resource's tree with these settings, by name. A queue.yaml keeps only this queue."""
    node = queue.node
    for name, value in written.items():
        path = path_of(name, in_queue_yaml=queue.from_queue_yaml)
        node = _with_field(node, path, value, Source(SET_FLAG, str(value)))
    if queue.from_queue_yaml:
        return queue.resource.node.holding({"queue": node.holding([node])})
    return node


class Adjustment(NamedTuple):
    """`text` is `maxAttempts 14`, in the queue's own dialect."""

    text: str
    queue: QueueSettings


def change_to(queue: QueueSettings, name: str, value: float) -> Adjustment:
    written, resource = as_written(queue, name, value), queue.resource
    (changed,) = queues_of(type(resource)(tree_with(queue, {name: written}), resource.origin))
    field = resource.origin.spell(path_of(name, in_queue_yaml=queue.from_queue_yaml)[-1])
    return Adjustment(f"{field} {written}", changed)


def least_changes(
    queue: QueueSettings, names: Iterable[str], holds: Callable[[QueueSettings], bool], *, up: bool
) -> Iterable[Adjustment]:
    """For each setting that can meet the goal alone, the value closest to the one that it has.

    The goal fails now, and once a value meets it, so does every value further `up` or down.
    """
    for name in names:
        values = _CANDIDATES[name] if up else _CANDIDATES[name][::-1]

        def is_enough(value: float, name: str = name) -> bool:
            return holds(change_to(queue, name, value).queue)

        if is_enough(values[-1]):
            yield change_to(queue, name, values[bisect_left(values, True, key=is_enough)])
