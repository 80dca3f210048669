"""Settings that are often deliberate, each reported with what it comes to."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps

from trafficlint.checks.queues.each_queue import QUEUES, alike_queues
from trafficlint.checks.rule import Rule, rule
from trafficlint.finding import Finding, found
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.queues.retry import Limit, Schedule, schedule_of
from trafficlint.queues.settings import UNLIMITED, Basis, QueueSettings, rate_text
from trafficlint.wording import count, duration

_FAILING = f"a failing task on {QUEUES}"
# How far past one limit the other must carry a task to be a surprise.
_OVERRUN = 1.25
_BRIEF_OUTAGE = 10
_LARGE_BURST = 10
_SLOW_REFILL = 60


def retry_note(check: Callable[[QueueSettings, Schedule], Iterable[Finding]]) -> Rule:
    """A rule about each queue that sends tasks, and whose retry schedule is known."""

    @wraps(check)
    def on_queue(queue: QueueSettings) -> Iterable[Finding]:
        schedule = schedule_of(queue)
        return check(queue, schedule) if schedule and queue.rate.value != 0 else ()

    return rule(Queue, QueueFile)(alike_queues(on_queue))


def _is_unlimited(schedule: Schedule) -> bool:
    return schedule.policy.max_attempts == UNLIMITED and not schedule.policy.max_retry_duration


@retry_note
def both_retry_limits(queue: QueueSettings, schedule: Schedule) -> Iterator[Finding]:
    attempts, age = queue.retry.max_attempts, queue.retry.max_retry_duration
    most_attempts, longest = schedule.policy.max_attempts, schedule.policy.max_retry_duration
    if most_attempts == UNLIMITED or not longest or schedule.decided_by is Limit.RETENTION:
        return
    unlimited = "delete" if queue.from_queue_yaml else "use -1 for"
    if schedule.attempts > most_attempts * _OVERRUN and attempts.node:
        yield found(
            attempts.node,
            f"{_FAILING} gets {schedule.summary}, not {most_attempts:,}",
            label=f"retries go on until `{age.field}` is reached too",
            help=f"to stop at {count(most_attempts, 'attempt')}, delete `{age.field}`",
        )
    elif schedule.decided_by is Limit.ATTEMPTS and schedule.gives_up_after > longest * _OVERRUN:
        if schedule.attempts == schedule.backoff.attempts_by(longest) + 1:
            return
        limit = f"`{attempts.field}`" if attempts.node else f"the default `{attempts.field}`"
        yield found(
            age.node,
            f"{_FAILING} gets {schedule.summary}, not {duration(longest)}",
            label=f"retries go on until {limit} is reached too",
            help=f"to stop at {duration(longest)}, {unlimited} `{attempts.field}`",
        )


@retry_note
def endless_retries(queue: QueueSettings, schedule: Schedule) -> Iterator[Finding]:
    if _is_unlimited(schedule):
        attempts, age = queue.retry.max_attempts, queue.retry.max_retry_duration
        # Rounded, so that queues whose first waits differ can share the note.
        about = int(float(f"{schedule.attempts:.2g}"))
        yield found(
            attempts.node or queue.node["name"] or queue.node,
            f"{_FAILING} is retried without limit",
            label=f"about {count(about, 'attempt')} over {duration(schedule.gives_up_after)}",
            help=f"set `{attempts.field}` or `{age.field}`",
        )


@retry_note
def no_retries(queue: QueueSettings, schedule: Schedule) -> Iterator[Finding]:
    retry = queue.retry
    if schedule.attempts == 1 and schedule.decided_by is Limit.ATTEMPTS:
        has_backoff = retry.min_backoff.node or retry.max_backoff.node or retry.max_doublings.node
        yield found(
            retry.max_attempts.node,
            f"{_FAILING} is deleted after its first attempt",
            label="the backoff settings never apply"
            if has_backoff
            else "one timeout, 429 or 503 loses the task",
            help=f"raise `{retry.max_attempts.field}`, unless a task must never be retried",
        )


@retry_note
def short_retry_window(queue: QueueSettings, schedule: Schedule) -> Iterator[Finding]:
    retry = queue.retry
    if retry.min_backoff.node or schedule.decided_by is not Limit.ATTEMPTS:
        return
    if 0 < schedule.gives_up_after < _BRIEF_OUTAGE and not retry.max_retry_duration.node:
        yield found(
            retry.max_attempts.node,
            f"{_FAILING} gets {schedule.summary}",
            label="with the default backoff, any longer outage loses the task",
            help=f"set `{retry.min_backoff.field}`, so that the retries outlast a restart",
        )


@retry_note
def retries_outlive_retention(queue: QueueSettings, schedule: Schedule) -> Iterator[Finding]:
    if schedule.decided_by is not Limit.RETENTION or _is_unlimited(schedule):
        return
    policy, retry = schedule.policy, queue.retry
    if policy.max_attempts > schedule.attempts:
        field, goal = retry.max_attempts.field, count(policy.max_attempts, "attempt")
        at = retry.max_attempts.node or retry.max_backoff.node or queue.node
        # queue.yaml's limit leaves out the first attempt.
        most = f"{schedule.attempts - 1 if queue.from_queue_yaml else schedule.attempts:,} or less"
    else:
        field, goal = retry.max_retry_duration.field, duration(policy.max_retry_duration)
        at, most = retry.max_retry_duration.node, f"under {duration(policy.retention)}"
    yield found(
        at,
        f"{_FAILING} never reaches its limit of {goal}",
        label=f"retention deletes it after {schedule.summary}",
        help=f"lower `{field}` to {most}",
    )


@rule(Queue, QueueFile)
@alike_queues
def burst_above_rate(queue: QueueSettings) -> Iterator[Finding]:
    burst, rate = queue.burst, queue.rate.value
    if burst.basis is not Basis.WRITTEN or queue.resource.is_snapshot or queue.is_pull:
        return
    if rate and burst.known >= max(_LARGE_BURST, rate * _SLOW_REFILL):
        written = queue.rate.node.text or rate_text(rate)
        yield found(
            burst.node,
            f"{QUEUES} can send {burst.value:,} tasks back to back, despite a rate of {written}",
            label=f"the bucket is full again after {duration(burst.known / rate)} with no tasks",
            help=f"lower `{burst.field}` if the rate protects something downstream",
        )


@rule(Queue)
@alike_queues
def paused_queue(queue: QueueSettings) -> Iterator[Finding]:
    origin, kept = queue.resource.origin, queue.retention.value
    # A script that only updates a queue, like a snapshot, does not say that it stays paused.
    if origin.paused and queue.paused.value and kept and not origin.is_update:
        yield found(
            origin.paused,
            f"a pause holds back every task on {QUEUES}",
            label=f"each task is deleted, unsent, after {duration(kept)}",
            help="resume the queue once its handler is ready",
        )
