"""The settings that a queue really runs with, whichever format defines it."""

import math
from enum import StrEnum
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.resource import Resource
from trafficlint.syntax.durations import UNIT_SECONDS
from trafficlint.tree import ABSENT, INVALID, Node, split
from trafficlint.wording import duration, number, titled

T = TypeVar("T")

DAY = UNIT_SECONDS["d"]
UNLIMITED = -1
# What a setting that an update leaves alone depends on.
LIVE_QUEUE = "the live queue"
MAX_RATE = 500
MAX_BURST = 500
MAX_CONCURRENCY = 5000
DEFAULT_CONCURRENCY = 1000
API_RETENTION = 31 * DAY
QUEUE_YAML_RETENTION = 3650 * DAY
# The longest time that the API's duration type holds.
LONGEST_DURATION = 315_576_000_001
# Those of QueueSettings.numbers that are seconds.
TIMES = ("max_retry_duration", "min_backoff", "max_backoff")


class Basis(StrEnum):
    WRITTEN = "written"
    DEFAULT = "default"
    # The deploy or the service puts another value in place of the one that the file implies.
    CHANGED = "changed"
    # Google picks the value and does not say how.
    ASSUMED = "assumed"
    UNKNOWN = "unknown"


class Setting(NamedTuple, Generic[T]):
    """`value` is None when it is unknown. `field` is its name in the format of the queue.

    `remark` says what changed the value, or what it depends on.
    """

    value: T | None
    basis: Basis
    node: Node
    field: str
    remark: str = ""

    @property
    def known(self) -> T:
        """The value, for a caller that has ruled out an unknown one."""
        assert self.value is not None
        return self.value


class RetrySettings(NamedTuple):
    """Times are seconds. Attempts include the first; UNLIMITED, or a duration of 0, is no limit."""

    max_attempts: Setting[int]
    max_retry_duration: Setting[float]
    min_backoff: Setting[float]
    max_backoff: Setting[float]
    max_doublings: Setting[int]


class QueueSettings(NamedTuple):
    """`node` is the queue's own mapping. The last two fields are trees with the v2 API's names."""

    resource: Resource
    node: Node
    name: str
    is_pull: bool
    paused: Setting[bool]
    rate: Setting[float]
    burst: Setting[int]
    concurrency: Setting[int]
    retry: RetrySettings
    retention: Setting[float]
    http_target: Node
    app_engine_routing: Node

    @property
    def title(self) -> str:
        return titled("queue", self.name)

    @property
    def from_queue_yaml(self) -> bool:
        return isinstance(self.resource, QueueFile)

    @property
    def numbers(self) -> dict[str, Setting[int] | Setting[float]]:
        """The rate and retry settings, under the names that JSON output gives them."""
        return {
            "max_dispatches_per_second": self.rate,
            "max_burst_size": self.burst,
            "max_concurrent_dispatches": self.concurrency,
            **self.retry._asdict(),
        }

    def shown(self, name: str) -> str:
        """One of `numbers` in words, or `?` if it is unknown."""
        value = self.numbers[name].value
        if value is None:
            return "?"
        if (name, value) in (("max_attempts", UNLIMITED), ("max_retry_duration", 0)):
            return "no limit"
        if name == "max_dispatches_per_second":
            return rate_text(value)
        return duration(value) if name in TIMES else f"{value:,}"


def queues_of(resource: Resource) -> list[QueueSettings]:
    """The one queue of a Queue, or each entry of a queue.yaml. Nothing for any other resource."""
    if isinstance(resource, QueueFile):
        entries = resource.node["queue"].items
        return [_listed_queue(resource, entry) for entry in entries if entry.is_mapping]
    return [_api_queue(resource)] if isinstance(resource, Queue) else []


def for_task(queue: QueueSettings, task: Resource | None) -> QueueSettings:
    """With the task's own `retryConfig`, if it has one, in place of the queue's."""
    own = task.node["retryConfig"] if task else ABSENT
    return queue._replace(retry=api_retry(own)) if own else queue


def unknown_causes(*settings: Setting[Any]) -> list[str]:
    """What the settings that are not known depend on."""
    return [*dict.fromkeys(each.remark for each in settings if each.value is None)]


def rate_text(per_second: float) -> str:
    """In the shortest unit that holds a whole dispatch: `5/s`, `6/min`, `2/day`."""
    units = (("s", 1), ("min", 60), ("h", 3600), ("day", DAY))
    amounts = [(per_second * seconds, unit) for unit, seconds in units]
    amount, unit = next((each for each in amounts if not 0 < each[0] < 0.999), amounts[-1])
    return f"{number(round(amount, 2) or amount)}/{unit}"


def duration_in(node: Node) -> float | None:
    """A duration that a schema has let through: the API's `0.5s`, or queue.yaml's `2d`."""
    return float(text[:-1]) * UNIT_SECONDS[text[-1]] if (text := node.text) else None


def first_present(*nodes: Node) -> Node:
    """Of one field's names in several API versions, the one that is used."""
    return next(filter(None, nodes), nodes[0])


def _setting(
    node: Node, field: str, value: T | None, default: T, *, is_update: bool = False
) -> Setting[T]:
    """`value` is what the node holds. Both formats take a 0 to mean that the field is left out."""
    if is_update and node.absent:
        return Setting(None, Basis.UNKNOWN, node, field, LIVE_QUEUE)
    if node.absent:
        return Setting(default, Basis.DEFAULT, node, field)
    if value is None:
        return Setting(None, Basis.UNKNOWN, node, field, str(node.unknown or INVALID))
    if value == 0 and default != 0:
        return Setting(default, Basis.CHANGED, node, field, "0 counts as not set")
    return Setting(value, Basis.WRITTEN, node, field)


def _api_seconds(node: Node) -> float | None:
    seconds = duration_in(node)
    return seconds if seconds is not None and 0 <= seconds <= LONGEST_DURATION else None


def api_retry(config: Node, *, is_update: bool = False) -> RetrySettings:
    """A queue's or a task's `retryConfig`."""

    def whole(field: str, default: int) -> Setting[int]:
        return _setting(config[field], field, config[field].integer, default, is_update=is_update)

    def time(field: str, default: float) -> Setting[float]:
        node = config[field]
        return _setting(node, field, _api_seconds(node), default, is_update=is_update)

    attempts = whole("maxAttempts", 100)
    if (unlimited := config["unlimitedAttempts"]) and unlimited.flag is not False:
        attempts = _setting(unlimited, "unlimitedAttempts", unlimited.flag and UNLIMITED, UNLIMITED)
    return RetrySettings(
        attempts,
        time("maxRetryDuration", 0.0),
        time("minBackoff", 0.1),
        time("maxBackoff", 3600.0),
        whole("maxDoublings", 16),
    )


def _api_queue(queue: Queue) -> QueueSettings:
    node, is_update = queue.node, queue.origin.is_update
    setting = partial(_setting, is_update=is_update)
    limits = node["rateLimits"]
    speed = first_present(limits["maxDispatchesPerSecond"], limits["maxTasksDispatchedPerSecond"])
    rate = setting(speed, "maxDispatchesPerSecond", speed.number, float(MAX_RATE))
    slots = first_present(limits["maxConcurrentDispatches"], limits["maxConcurrentTasks"])
    in_flight = None if slots.integer == UNLIMITED else slots.integer
    ttl = node["taskTtl"]
    holders = (node, node["appEngineHttpQueue"], node["appEngineHttpTarget"])
    return QueueSettings(
        queue,
        node,
        queue.name,
        node["type"].text == "PULL" or bool(node["pullTarget"]),
        _api_paused(queue),
        rate,
        _api_burst(queue, rate),
        setting(slots, "maxConcurrentDispatches", in_flight, DEFAULT_CONCURRENCY),
        api_retry(node["retryConfig"], is_update=is_update),
        _setting(ttl or ABSENT, "taskTtl", _api_seconds(ttl), API_RETENTION),
        node["httpTarget"],
        first_present(*(holder["appEngineRoutingOverride"] for holder in holders)),
    )


def _api_paused(queue: Queue) -> Setting[bool]:
    node, stopped = queue.origin.paused, True
    if node is None:
        node = queue.node["state"] if queue.is_snapshot else ABSENT
        stopped = node.text in ("PAUSED", "DISABLED")
    return _setting(node, "state", None if node.unknown else stopped, False)


def _api_burst(queue: Queue, rate: Setting[float]) -> Setting[int]:
    node, field = queue.node["rateLimits"]["maxBurstSize"], "maxBurstSize"
    if node and node.value != 0 and (queue.is_snapshot or queue.is_v2beta3):
        size = node.integer
        return _setting(node, field, size if size and size > 0 else None, 0)
    if rate.value is None:
        return Setting(None, Basis.UNKNOWN, node, field, rate.remark)
    return Setting(picked_burst(rate.value), Basis.ASSUMED, node, field)


def picked_burst(rate: float) -> int:
    """A guess that fits every pair that has been seen: 10 at up to 5 a second, and 100 at 500."""
    return max(10, math.ceil(rate / 5))


def listed_rate(node: Node) -> float | None:
    """queue.yaml's `6/m` in dispatches a second, as gcloud rounds it."""
    return round(float(node.text[:-2]) / UNIT_SECONDS[node.text[-1]], 9) if node.text else None


def _listed_queue(file: QueueFile, entry: Node) -> QueueSettings:
    is_pull = entry["mode"].text == "pull"
    speed, bucket, slots = entry["rate"], entry["bucket_size"], entry["max_concurrent_requests"]
    rate = Setting(listed_rate(speed), Basis.WRITTEN, speed, "rate")
    if rate.value is None or rate.value > MAX_RATE:
        cause = speed.unknown or ("the missing rate" if speed.absent else INVALID)
        rate = Setting(None, Basis.UNKNOWN, speed, "rate", str(cause))
    concurrency = _setting(slots, "max_concurrent_requests", slots.integer, DEFAULT_CONCURRENCY)
    if concurrency.value is not None and not 1 <= concurrency.value <= MAX_CONCURRENCY:
        clamped = min(MAX_CONCURRENCY, max(1, concurrency.value))
        concurrency = _changed(concurrency, clamped, f"kept within 1 to {MAX_CONCURRENCY:,}")
    stopped = None if rate.value is None else rate.value == 0
    return QueueSettings(
        file,
        entry,
        str(entry["name"].value) if entry["name"] else entry["name"].span.text.partition("\n")[0],
        is_pull,
        _setting(speed if stopped is not False else ABSENT, "rate", stopped, False),
        rate,
        _setting(bucket, "bucket_size", bucket.integer, 5),
        concurrency,
        _listed_retry(entry["retry_parameters"]),
        Setting(QUEUE_YAML_RETENTION, Basis.DEFAULT, ABSENT, "taskTtl"),
        ABSENT,
        _listed_routing(entry["target"]),
    )


def _changed(setting: Setting[T], value: T, remark: str) -> Setting[T]:
    return setting._replace(value=value, basis=Basis.CHANGED, remark=remark)


def _listed_retry(parameters: Node) -> RetrySettings:
    def backoff(field: str, default: float) -> Setting[float]:
        seconds = parameters[field].number
        value = round(seconds, 8) if seconds is not None and seconds <= LONGEST_DURATION else None
        return _setting(parameters[field], field, value, default)

    retries, age = parameters["task_retry_limit"], parameters["task_age_limit"]
    attempts = None if retries.integer is None else retries.integer + 1
    limit = duration_in(age)
    whole_seconds = float(int(limit)) if limit and 1 <= limit <= LONGEST_DURATION else None
    least, most = backoff("min_backoff_seconds", 0.1), backoff("max_backoff_seconds", 3600.0)
    first, longest = least.value, most.value
    if first is not None and longest is not None and first > longest:
        if least.basis is not Basis.WRITTEN:
            least = _changed(least, longest, "lowered to the longest wait")
        elif most.basis is not Basis.WRITTEN:
            most = _changed(most, first, "raised to the first wait")
    doublings = parameters["max_doublings"]
    return RetrySettings(
        _setting(retries, "task_retry_limit", attempts, UNLIMITED),
        _setting(age, "task_age_limit", whole_seconds, 0.0),
        least,
        most,
        _setting(doublings, "max_doublings", doublings.integer, 16),
    )


def _listed_routing(target: Node) -> Node:
    if not (text := target.partial_text if target else None):
        return target
    parts = reversed(split(text, "."))
    fields = zip(("service", "version"), map(target.holding, parts), strict=False)
    return target.holding(dict(fields))
