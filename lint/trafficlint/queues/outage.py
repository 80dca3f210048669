"""What an outage of the handler loses, and how the queue recovers from it."""

import math
from bisect import bisect_left
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from trafficlint.limits import UsageError
from trafficlint.queues.retry import Schedule, schedule_of
from trafficlint.queues.settings import QueueSettings
from trafficlint.queues.simulation import (
    INSTANT,
    Capacity,
    Load,
    TooManyStepsError,
    Trace,
    capacity_of,
    simulate,
)
from trafficlint.queues.what_if import RETRY_LIMITS, Adjustment, least_changes

# Past this many dispatches, tasks move in equal groups, which keeps the time under a second.
MOST_STEPS = 600_000
# A rate that is measured over this many groups is within 2%.
_GROUPS_IN_WINDOW = 50


class Outage(NamedTuple):
    """`lost` counts the tasks that existed before the outage ended, of which `expired` outwaited
    retention. The peaks and `caught_up_after` are from its end.

    `peak_in_flight` is None if attempts take no time, and `caught_up_after` if that never happens.
    `demand` is the dispatches that arrivals need each second, of a `steady_rate` at most.
    """

    load: Load
    trace: Trace
    lost: int
    expired: int
    peak_rate: float
    peak_in_flight: int | None
    caught_up_after: float | None
    demand: float
    steady_rate: float

    @property
    def backlog(self) -> int:
        return self.waiting_at(self.load.outage)

    def waiting_at(self, time: float) -> int:
        """The tasks that have arrived before that time and not left."""
        group = self.trace.group
        arrived = round(self.load.tasks / group)
        arrived += math.ceil(time * self.load.arrivals / group - INSTANT)
        left = bisect_left(self.trace.departures, time - INSTANT)
        return round(max(0, arrived - left) * group)


def _finest_trace(
    load: Load, capacity: Capacity, retry: Schedule, *, catches_up: bool, most_steps: int
) -> Trace:
    """Coarse runs show how small the groups can be, since no formula gives the steps."""
    run = partial(simulate, load, capacity, retry, catches_up=catches_up, most_steps=2 * most_steps)
    trace, groups = None, 1
    with suppress(TooManyStepsError):
        while True:
            trace = run(groups=groups)
            steps = len(trace.starts) + trace.expired
            finer = min(load.followed, groups * 30, groups * most_steps // steps)
            if finer <= groups or finer < min(2 * groups, load.followed):
                break
            groups = finer
    if trace is None:
        raise UsageError(
            "that is too many attempts to follow; shorten --outage, or lower --fail-rate"
        )
    return trace


def _busiest(starts: list[float], window: float) -> int:
    """The most starts in any stretch of that length."""
    most, total = 0, len(starts)
    for index, start in enumerate(starts):
        while index + most < total and starts[index + most] < start + window - INSTANT:
            most += 1
    return most


def _peaks(load: Load, capacity: Capacity, trace: Trace) -> tuple[float, int | None]:
    """The most dispatches in one second, and the most that run at once, after the outage."""
    after = trace.starts[bisect_left(trace.starts, load.outage - INSTANT) :]
    # When every task was lost, the arrivals alone are the peak.
    floor = min(load.arrivals, capacity.steady_rate(load.latency))
    if trace.group == 1:
        rate: float = max(_busiest(after, 1), math.ceil(floor))
        in_flight = max(_busiest(after, load.latency), math.ceil(floor * load.latency - INSTANT))
    else:
        span = after[-1] - load.outage if after else 0
        window = max(1, span * min(1, _GROUPS_IN_WINDOW / max(1, len(after))))
        measured = _busiest(after, window) * trace.group / window
        rate = round(max(floor, min(measured, capacity.steady_rate(load.latency))), 3)
        in_flight = min(capacity.concurrency, math.ceil(rate * load.latency))
    return rate, in_flight if load.latency else None


def ride_out(load: Load, capacity: Capacity, retry: Schedule, *, is_rough: bool = False) -> Outage:
    """`is_rough` trades precision for time."""
    fails = load.fail_rate
    attempts_each = retry.attempts if fails == 1 else (1 - fails**retry.attempts) / (1 - fails)
    demand, steady_rate = load.arrivals * attempts_each, capacity.steady_rate(load.latency)
    has_room = demand < steady_rate * (1 - INSTANT)
    most_steps = MOST_STEPS // 10 if is_rough else MOST_STEPS
    trace = _finest_trace(load, capacity, retry, catches_up=has_room, most_steps=most_steps)
    trace.departures.sort()
    # With just enough for the arrivals, only an exact run can show that nothing is left over.
    is_level = math.isclose(demand, steady_rate, rel_tol=INSTANT) and trace.group == 1
    is_never = trace.is_behind or not (has_room or is_level)
    last_end = trace.starts[-1] + trace.hold
    return Outage(
        load,
        trace,
        round((trace.gave_up + trace.expired) * trace.group),
        round(trace.expired * trace.group),
        *_peaks(load, capacity, trace),
        None if is_never else max(0.0, last_end - load.outage),
        demand,
        steady_rate,
    )


def change_that_outlasts(queue: QueueSettings, load: Load) -> Adjustment | None:
    """The least rise in a retry limit after which the simulator loses no task to the outage."""

    def outlasts(changed: QueueSettings) -> bool:
        retry = schedule_of(changed, latency=load.latency)
        return retry is not None and retry.outlasts(load.outage)

    if outlasts(queue):
        return None
    for change in least_changes(queue, RETRY_LIMITS, outlasts, up=True):
        capacity, retry = capacity_of(queue), schedule_of(change.queue, latency=load.latency)
        if not (capacity and retry and load.followed):
            return change
        if not ride_out(load._replace(fail_rate=0), capacity, retry, is_rough=True).lost:
            return change
    return None
