"""When Cloud Tasks tries a task that always fails, and when it stops.

Everything is in closed form and in whole nanoseconds, so a billion attempts cost no more than ten.
"""

from bisect import bisect_right
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from trafficlint.queues.settings import UNLIMITED, QueueSettings
from trafficlint.wording import count, duration

_NANOS = 10**9


class RetryPolicy(NamedTuple):
    """Known values of the settings of the same names, and how long each attempt takes."""

    max_attempts: int
    max_retry_duration: float
    min_backoff: float
    max_backoff: float
    max_doublings: int
    retention: float
    latency: float = 0.0


class Limit(StrEnum):
    ATTEMPTS = "attempts"
    DURATION = "duration"
    RETENTION = "retention"


def _nanos(seconds: float) -> int:
    return round(seconds * _NANOS)


class Backoff:
    """The waits double, then grow in equal steps, then stay at the longest."""

    def __init__(self, policy: RetryPolicy) -> None:
        self._latency = _nanos(policy.latency)
        self._longest = max(1, _nanos(policy.max_backoff))
        self._first = min(self._longest, max(1, _nanos(policy.min_backoff)))
        useful_doublings = (self._longest // self._first).bit_length() - 1
        self._doublings = min(policy.max_doublings, useful_doublings)
        # How many waits are shorter than the longest.
        self.growing = self._doublings + (self._longest - 1) // (self._first << self._doublings)

    def wait(self, failure: int) -> float:
        """The wait after a failure, counted from 1."""
        return (self._waited(failure) - self._waited(failure - 1)) / _NANOS

    def time_of(self, attempt: int) -> float:
        """When an attempt, counted from 1, starts."""
        return self._elapsed(attempt - 1) / _NANOS

    def attempts_by(self, seconds: float) -> int:
        """How many attempts start in that time, its end included."""
        limit = _nanos(seconds)
        while_growing = self._elapsed(self.growing)
        if limit >= while_growing:
            return self.growing + 1 + (limit - while_growing) // (self._longest + self._latency)
        enough = 1
        while self._elapsed(enough) <= limit:
            enough *= 2
        return bisect_right(range(enough), limit, key=self._elapsed)

    def _elapsed(self, failures: int) -> int:
        return self._waited(failures) + failures * self._latency

    def _waited(self, waits: int) -> int:
        growing = min(waits, self.growing)
        doubled = min(growing, self._doublings)
        steps = growing - doubled
        units = (1 << doubled) - 1 + (steps * (steps + 1) // 2 << doubled)
        return self._first * units + self._longest * (waits - growing)


class Schedule(NamedTuple):
    """Times are seconds from the start of the first attempt."""

    policy: RetryPolicy
    backoff: Backoff
    attempts: int
    decided_by: Limit

    @property
    def last_attempt_at(self) -> float:
        return self.backoff.time_of(self.attempts)

    @property
    def gives_up_after(self) -> float:
        """When the task is deleted."""
        if self.decided_by is Limit.RETENTION:
            return self.policy.retention
        return self.last_attempt_at + self.policy.latency

    def outlasts(self, outage: float) -> bool:
        """The worst case is a task whose first attempt falls as the outage begins."""
        return self.last_attempt_at >= outage

    @property
    def summary(self) -> str:
        """`582 attempts over 2 days`."""
        span = f" over {duration(self.gives_up_after)}" if self.gives_up_after else ""
        return count(self.attempts, "attempt") + span

    def waits(self, most: int = 100) -> list[float]:
        return [self.backoff.wait(failure) for failure in range(1, min(self.attempts, most + 1))]


def attempts_by_age(policy: RetryPolicy, backoff: Backoff) -> int:
    """The age is judged when an attempt fails, so the last attempt ends after the limit."""
    return backoff.attempts_by(policy.max_retry_duration - policy.latency) + 1


@lru_cache(maxsize=1024)
def schedule(policy: RetryPolicy) -> Schedule:
    """With both limits set, retries go on until both are reached. Retention always applies."""
    backoff = Backoff(policy)
    limits = []
    if policy.max_attempts != UNLIMITED:
        limits.append((policy.max_attempts, Limit.ATTEMPTS))
    if policy.max_retry_duration:
        limits.append((attempts_by_age(policy, backoff), Limit.DURATION))
    kept = (backoff.attempts_by(policy.retention), Limit.RETENTION)
    reached = max(limits, key=lambda limit: limit[0], default=kept)
    return Schedule(policy, backoff, *(reached if reached[0] <= kept[0] else kept))


def schedule_of(queue: QueueSettings, latency: float = 0.0) -> Schedule | None:
    """None for a pull queue, or where a setting is unknown or refused."""
    values: list[Any] = [setting.value for setting in (*queue.retry, queue.retention)]
    if queue.is_pull or None in values:
        return None
    policy = RetryPolicy._make([*values, latency])
    return schedule(policy) if policy.min_backoff <= policy.max_backoff else None
