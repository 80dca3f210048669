"""What an expectation file can promise about a queue."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from trafficlint.journey.model import Journey, one_attempt
from trafficlint.logic import first_unknown
from trafficlint.queues.backlog import drain
from trafficlint.queues.outage import change_that_outlasts, ride_out
from trafficlint.queues.retry import Schedule, schedule_of
from trafficlint.queues.settings import Basis, QueueSettings, Setting, unknown_causes
from trafficlint.queues.simulation import Load, capacity_of
from trafficlint.queues.what_if import RETRY_LIMITS, Adjustment, change_to, least_changes
from trafficlint.syntax.durations import UNIT_SECONDS, parse_duration
from trafficlint.testing.assertions import Assertion, undecided, written
from trafficlint.tree import INVALID, Node, Unknown
from trafficlint.wording import count, duration, series

# These hold only if a task can succeed on its journey.
ABOUT_LOADS = ("drains", "survives")
_WINDOWS = {"s": "a second", "m": "a minute", "h": "an hour", "d": "a day"}
Judge = Callable[[Node, QueueSettings], Assertion]
# Changes of one setting that may make a failed promise hold, the likeliest first.
Remedies = Callable[[Node, QueueSettings, Judge], Iterable[Adjustment]]


def seconds_of(node: Node) -> float:
    return parse_duration(node.text or "") or 0


def _blocked(node: Node, *settings: Setting[Any]) -> Assertion:
    """For settings that are unknown, or that Google refuses."""
    names = unknown_causes(*settings)
    is_invalid = not names or str(INVALID) in names
    return undecided(node, INVALID if is_invalid else Unknown.named(series(names)))


def _of_schedule(judge: Callable[[Node, Schedule], Assertion]) -> Judge:
    def promise(node: Node, queue: QueueSettings) -> Assertion:
        schedule = schedule_of(queue)
        return judge(node, schedule) if schedule else _blocked(node, *queue.retry, queue.retention)

    return promise


def _outlasts(node: Node, schedule: Schedule) -> Assertion:
    """The worst case is a task whose first attempt falls as the outage begins."""
    outage, last = seconds_of(node), schedule.last_attempt_at
    actual = f"the last of {schedule.attempts:,} after {duration(last)}" if last else "no retry"
    expected = f"an attempt after an outage of {duration(outage)}"
    return Assertion(node, schedule.outlasts(outage), expected, actual)


def _gives_up_within(node: Node, schedule: Schedule) -> Assertion:
    most = seconds_of(node)
    expected = f"a failing task to be gone within {duration(most)}"
    return Assertion(node, schedule.gives_up_after <= most, expected, schedule.summary)


def _attempts(node: Node, schedule: Schedule) -> Assertion:
    wanted = written(node)
    return Assertion(node, schedule.attempts == wanted, count(wanted, "attempt"), schedule.summary)


def _burst_assumption(queue: QueueSettings) -> str:
    is_assumed = queue.burst.basis is Basis.ASSUMED
    return f"Cloud Tasks picks a burst size of {queue.burst.value}" if is_assumed else ""


def _max_dispatches(node: Node, queue: QueueSettings) -> Assertion:
    """The busiest window opens with a full bucket, and ends just short of its length."""
    amount, _, unit = str(node.text).partition("/")
    rate, burst = queue.rate.value, queue.burst.value
    if rate is None or burst is None:
        return _blocked(node, queue.rate, queue.burst)
    # gcloud rounds a rate to nine places, which must not tip 10/m over into one more.
    refills = max(0, math.ceil((rate - 5e-10) * UNIT_SECONDS[unit]) - 1)
    most = burst + refills if rate else 0
    return Assertion(
        node,
        most <= int(amount),
        f"at most {count(int(amount), 'dispatch', 'dispatches')} in {_WINDOWS[unit]}",
        f"up to {most:,}: a burst of {burst:,}, then {refills:,} more" if most else "none",
        _burst_assumption(queue) if refills < int(amount) else "",
    )


def _max_in_flight(node: Node, queue: QueueSettings) -> Assertion:
    wanted, most = written(node), queue.concurrency.value
    if most is None:
        return _blocked(node, queue.concurrency)
    return Assertion(node, most <= wanted, f"at most {wanted:,} in flight", f"up to {most:,}")


def _load_settings(queue: QueueSettings) -> tuple[Setting[Any], ...]:
    return queue.rate, queue.burst, queue.concurrency, queue.retention, *queue.retry


def _drains(node: Node, queue: QueueSettings) -> Assertion:
    load = Load(written(node["backlog"]), seconds_of(node["latency"]))
    most, schedule = seconds_of(node["within"]), schedule_of(queue)
    expected = f"{count(load.tasks, 'task')} to drain within {duration(most)}"
    capacity = capacity_of(queue)
    if queue.paused.value:
        return Assertion(node, False, expected, "a paused queue")
    if queue.paused.value is None or not (schedule and capacity):
        return _blocked(node, queue.paused, *_load_settings(queue))
    backlog = drain(load, capacity, schedule)
    took = round(backlog.drained_after, 3)
    actual = f"{count(backlog.expired, 'task')} expired" if backlog.expired else duration(took)
    holds = took <= most and not backlog.expired
    return Assertion(node, holds, expected, actual, _burst_assumption(queue))


def _outage_load(node: Node) -> Load:
    amount, _, unit = str(node["arrivals"].text).partition("/")
    arrivals, outage = int(amount) / UNIT_SECONDS[unit], seconds_of(node["outage"])
    tasks, latency = node["backlog"].integer or 0, seconds_of(node["latency"])
    return Load(tasks, latency, arrivals=arrivals, outage=outage)


def _survives(node: Node, queue: QueueSettings) -> Assertion:
    load, capacity = _outage_load(node), capacity_of(queue)
    schedule = schedule_of(queue, latency=load.latency)
    if not (schedule and capacity):
        return _blocked(node, *_load_settings(queue))
    expected = f"an outage of {duration(load.outage)} to lose no task"
    lost = ride_out(load, capacity, schedule).lost if load.followed else 0
    actual = f"{count(lost, 'task')} lost"
    return Assertion(node, not lost, expected, actual, _burst_assumption(queue))


def _by_moving(*names: str, up: bool) -> Remedies:
    def remedies(node: Node, queue: QueueSettings, judge: Judge) -> Iterable[Adjustment]:
        # Elsewhere, Cloud Tasks picks the burst size.
        movable = [name for name in names if name != "max_burst_size" or queue.from_queue_yaml]
        return least_changes(queue, movable, lambda tried: judge(node, tried).holds is True, up=up)

    return remedies


def _exact_attempts(node: Node, queue: QueueSettings, judge: Judge) -> Iterable[Adjustment]:
    return [change_to(queue, "max_attempts", written(node))]


def _drain_faster(node: Node, queue: QueueSettings, judge: Judge) -> Iterable[Adjustment]:
    """Searches with each limit's own bound, since a simulation for each try would be slow."""
    tasks: int = written(node["backlog"])
    latency = seconds_of(node["latency"])

    def is_fast_enough(tried: QueueSettings) -> bool:
        if not (limits := capacity_of(tried)):
            return False
        waits = ((tasks - limits.burst) / limits.rate, (tasks - 1) // limits.concurrency * latency)
        return max(waits) + latency <= seconds_of(node["within"])

    names = ("max_dispatches_per_second", "max_concurrent_dispatches")
    return least_changes(queue, names, is_fast_enough, up=True)


def _retry_longer(node: Node, queue: QueueSettings, judge: Judge) -> Iterable[Adjustment]:
    return filter(None, [change_that_outlasts(queue, _outage_load(node))])


PROMISES: dict[str, tuple[Judge, Remedies]] = {
    "outlasts": (_of_schedule(_outlasts), _by_moving(*RETRY_LIMITS, up=True)),
    "gives-up-within": (_of_schedule(_gives_up_within), _by_moving(*RETRY_LIMITS, up=False)),
    "attempts": (_of_schedule(_attempts), _exact_attempts),
    "max-dispatches": (
        _max_dispatches,
        _by_moving("max_dispatches_per_second", "max_burst_size", up=False),
    ),
    "max-in-flight": (_max_in_flight, _by_moving("max_concurrent_dispatches", up=False)),
    "drains": (_drains, _drain_faster),
    "survives": (_survives, _retry_longer),
}


def _judged(key: str, node: Node, queue: QueueSettings) -> Assertion:
    judge, remedies = PROMISES[key]
    assertion = judge(node, queue)
    if assertion.holds is False:
        for change in remedies(node, queue, judge):
            if judge(node, change.queue).holds is True:
                return assertion._replace(actual=f"{assertion.actual}; {change.text} would hold")
    return assertion


def promises_about(
    entry: Node, queue: QueueSettings, journey: Journey | None
) -> Iterator[Assertion]:
    for key, node in entry.fields.items():
        if key not in PROMISES:
            continue
        if queue.is_pull:
            yield Assertion(node, False, "a push queue", "a pull queue, whose workers set the pace")
        elif unknown := first_unknown(node):
            yield undecided(node, unknown)
        elif key in ABOUT_LOADS and (cause := one_attempt(seconds_of(node["latency"]), journey)[1]):
            yield Assertion(node, False, "tasks that succeed", f"none, since {cause}")
        else:
            yield _judged(key, node, queue)
