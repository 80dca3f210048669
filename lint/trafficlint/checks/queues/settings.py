"""Limits and retry settings that are refused, ignored or replaced, in any format."""

from collections.abc import Iterator
from typing import Any

from trafficlint.checks.queues.each_queue import SERVICE_REFUSES, each_queue, queues_in, refused
from trafficlint.checks.rule import rule
from trafficlint.edits import remove_field
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import DEPLOY_REFUSES, QueueFile
from trafficlint.kinds.task import Task
from trafficlint.model.project import Project
from trafficlint.queues.request_fields import headers_of
from trafficlint.queues.retry import Backoff, schedule_of
from trafficlint.queues.settings import (
    DAY,
    LONGEST_DURATION,
    MAX_BURST,
    MAX_CONCURRENCY,
    MAX_RATE,
    QUEUE_YAML_RETENTION,
    UNLIMITED,
    Basis,
    QueueSettings,
    RetrySettings,
    Setting,
    api_retry,
    duration_in,
    listed_rate,
)
from trafficlint.tree import Node
from trafficlint.wording import duration, number, quote, series

_MOST_HEADER_BYTES = 80 * 1024
_TTL_RANGES = {"taskTtl": (10 * DAY, QUEUE_YAML_RETENTION), "tombstoneTtl": (3600, 9 * DAY)}
_TASK_OUTPUTS = ("dispatchCount", "responseCount", "firstAttempt", "lastAttempt", "status", "view")


@rule(Queue, QueueFile)
@each_queue
def invalid_queue_limit(queue: QueueSettings) -> Iterator[Finding]:
    resource = queue.resource
    if not isinstance(resource, Queue):
        per_second, written = listed_rate(queue.rate.node), str(queue.rate.node.value)
        if per_second and per_second > MAX_RATE and not queue.is_pull:
            converted = "" if written.endswith("s") else f", which is {number(per_second)}/s"
            yield found(
                queue.rate.node,
                f"`rate` is {quote(written)}{converted}, above the maximum of {MAX_RATE}/s",
                label=DEPLOY_REFUSES,
                help=f"use at most {MAX_RATE}/s, and spread the tasks over more queues",
            )
    elif not resource.is_snapshot:
        yield from _api_limits(queue)
        yield from oversized_headers(resource)


def oversized_headers(resource: Queue | Task) -> Iterator[Finding]:
    headers = headers_of(resource)
    size = sum(len(name) + len(value.text or "") for name, _, value in headers)
    if size >= _MOST_HEADER_BYTES:
        message = f"the headers hold {size:,} bytes, and must stay under 80 KB"
        _, first_name, _ = headers[0]
        yield refused(first_name, message, "move data into the body")


def _api_limits(queue: QueueSettings) -> Iterator[Finding]:
    slots, burst = queue.concurrency, queue.burst
    if slots.node.integer == UNLIMITED and not queue.is_pull:
        help = f"use 1 to {MAX_CONCURRENCY:,}; there is no value for unlimited"
        yield refused(slots.node, f"`{slots.field}` cannot be -1", help)
    if burst.basis is Basis.WRITTEN and burst.known > MAX_BURST:
        message = f"`{burst.field}` is {burst.value:,}, above the maximum of {MAX_BURST}"
        yield refused(burst.node, message, f"use at most {MAX_BURST}")
    for field, (least, most) in _TTL_RANGES.items():
        seconds = duration_in(queue.node[field])
        # Older queues show the longest duration that there is, and ten years may hold leap days.
        if seconds and not least <= seconds <= most * 1.001 and seconds < LONGEST_DURATION - 1:
            message = f"`{field}` must be from {duration(least)} to {duration(most)}"
            yield refused(queue.node[field], message, f'use "{least}s" to "{most}s"')


@rule(Queue, QueueFile, Task)
def invalid_retry_config(resource: Queue | QueueFile | Task, project: Project) -> Iterator[Finding]:
    if isinstance(resource, Task):
        yield from _api_retry_faults(api_retry(resource.node["retryConfig"]))
    for queue in queues_in(resource, project):
        if not queue.from_queue_yaml:
            yield from _api_retry_faults(queue.retry)
        elif not queue.is_pull:
            yield from _listed_retry_faults(queue.retry)


def _backoff_order(retry: RetrySettings, first: float, longest: float, label: str) -> Finding:
    least, most = retry.min_backoff, retry.max_backoff
    both_written = bool(least.node and most.node)

    def shown(setting: Setting[float], seconds: float) -> str:
        return f"{'' if setting.node else 'the default '}`{setting.field}` of {duration(seconds)}"

    return found(
        least.node or most.node,
        f"{shown(least, first)} is above {shown(most, longest)}",
        label=label if both_written else "Cloud Tasks refuses a first wait above the longest",
        related=[(most.node, "the longest wait is set here")] if both_written else [],
        help=f"make `{most.field}` at least as long as `{least.field}`",
        at_most=Severity.ERROR if both_written else Severity.WARNING,
    )


def _api_retry_faults(retry: RetrySettings) -> Iterator[Finding]:
    for setting in (retry.max_retry_duration, retry.min_backoff, retry.max_backoff):
        seconds = duration_in(setting.node) or 0
        if seconds > LONGEST_DURATION:
            message = f"`{setting.field}` is longer than a duration can be"
            yield refused(setting.node, message, "use under 10,000 years")
        elif seconds < 0:
            is_age = setting is retry.max_retry_duration
            yield found(
                setting.node,
                f"`{setting.field}` cannot be negative",
                label="only 0 is documented to mean no limit" if is_age else SERVICE_REFUSES,
                help='use "0s" for no limit' if is_age else 'use a wait such as "10s"',
                at_most=Severity.WARNING if is_age else Severity.ERROR,
            )
    first, longest = retry.min_backoff.value, retry.max_backoff.value
    if first is not None and longest is not None and first > longest:
        yield _backoff_order(retry, first, longest, SERVICE_REFUSES)


def _listed_retry_faults(retry: RetrySettings) -> Iterator[Finding]:
    age = retry.max_retry_duration
    if (seconds := duration_in(age.node)) is not None and not 1 <= seconds <= LONGEST_DURATION:
        fault = "must be at least 1s" if seconds < 1 else "is longer than a duration can be"
        help = "leave it out for no age limit"
        yield found(age.node, f"`{age.field}` {fault}", label=DEPLOY_REFUSES, help=help)
    first, longest = retry.min_backoff.node.number, retry.max_backoff.node.number
    if first is not None and longest is not None and first > longest:
        yield _backoff_order(retry, first, longest, DEPLOY_REFUSES)
        return
    for setting in (retry.min_backoff, retry.max_backoff):
        # gcloud prints a tiny wait with an exponent, and then cannot read it back.
        wait = round(setting.node.number or 0, 8)
        is_short = 0 < wait < 0.0001
        if is_short or wait > LONGEST_DURATION:
            yield found(
                setting.node,
                f"`{setting.field}` is too {'short' if is_short else 'long'} to deploy",
                label="gcloud app deploy fails on it",
                help="use at least 0.0001" if is_short else "use under 10,000 years",
            )


def _zero(setting: Setting[Any], label: str, help: str, *, is_sure: bool = True) -> Finding:
    is_time = "backoff" in setting.field.lower()
    default = (duration if is_time else number)(setting.known)
    return found(
        setting.node,
        f"`{setting.field}` is 0, which counts as not set, so it becomes {default}",
        label=label,
        help=help,
        at_most=Severity.WARNING if is_sure else Severity.NOTE,
    )


def _is_zero(setting: Setting[Any]) -> bool:
    """Whether a written 0 was replaced."""
    node = setting.node
    return setting.basis is Basis.CHANGED and 0 in (node.number, duration_in(node))


@rule(Queue, QueueFile)
@each_queue
def zero_means_default(queue: QueueSettings) -> Iterator[Finding]:
    if queue.is_pull:
        return
    retry, pause = queue.retry, "to stop dispatches, pause the queue"
    if _is_zero(queue.rate):
        yield _zero(queue.rate, "the queue runs at full speed", pause)
    if _is_zero(queue.concurrency):
        help = f"write the limit that you want; {pause}"
        yield _zero(queue.concurrency, "this neither stops the queue nor lifts the cap", help)
    if _is_zero(queue.burst):
        yield _zero(queue.burst, "tasks still go out in bursts", "use 1 for no bursts")
    if _is_zero(retry.max_attempts):
        help = "use 1 for no retries, or -1 for no limit"
        yield _zero(retry.max_attempts, "a failing task is retried 99 times", help)
    schedule = schedule_of(queue)
    if schedule is None or schedule.attempts == 1:
        return
    longest = schedule.backoff.wait(schedule.attempts - 1)
    # gcloud drops these zeros itself. What the service does when it is sent one is not certain.
    is_sure = queue.from_queue_yaml
    if _is_zero(retry.max_backoff) and not retry.min_backoff.node.number:
        label, help = f"waits grow to {duration(longest)}", "write the longest wait that you want"
        yield _zero(retry.max_backoff, label, help, is_sure=is_sure and longest > 1)
    if _is_zero(retry.max_doublings):
        linear = Backoff(schedule.policy._replace(max_doublings=0))
        meant, real = linear.time_of(schedule.attempts), schedule.last_attempt_at
        if meant != real:
            waits = series([duration(wait) for wait in schedule.waits(4)], "then")
            least, most = retry.min_backoff.field, retry.max_backoff.field
            help = f"use 1 for equal steps, or set `{most}` to `{least}` for a constant wait"
            yield _zero(retry.max_doublings, f"the waits double: {waits}", help, is_sure=is_sure)


def _output_only(node: Node, name: str, label: str, help: str) -> Finding:
    message = f"`{name}` is set by Cloud Tasks, which ignores this value"
    return found(node.key_span, message, label=label, help=help, fix=remove_field(node, safe=True))


@rule(Queue, Task)
def output_only_tasks_field(resource: Queue | Task, project: Project) -> Iterator[Finding]:
    # A plan, like a snapshot, holds what the service last said.
    if resource.is_snapshot or resource.origin.traits.holds_state:
        return
    node = resource.node
    outputs: tuple[str, ...]
    if isinstance(resource, Task):
        routing, outputs = resource.request["appEngineRouting"], _TASK_OUTPUTS
    else:
        (queue,) = queues_in(resource, project)
        routing, outputs = queue.app_engine_routing, ("purgeTime", "stats")
        if queue.burst.node and not resource.is_v2beta3:
            label = "the burst size follows from the rate"
            help = "delete it; to cap bursts, lower `maxConcurrentDispatches`"
            yield _output_only(queue.burst.node, "maxBurstSize", label, help)
    if routing["host"] and routing.is_mapping:
        help = "delete it, and route with `service` and `version`"
        yield _output_only(routing["host"], "host", "tasks are not sent to this host", help)
    for name in outputs:
        if node[name]:
            yield _output_only(node[name], name, "", "delete it")
