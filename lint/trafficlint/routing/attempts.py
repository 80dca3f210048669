"""The waits between a request's attempts, and the chance that the caller sees a failure."""

import math
from bisect import bisect_left, bisect_right
from typing import NamedTuple, cast

from trafficlint.platforms.profile import Profile
from trafficlint.routing.effect import unknown_in
from trafficlint.routing.outcome import Outcome
from trafficlint.tree import Unknown

# No field of a URL map sets these. The last one repeats.
_BACKOFF = (0.025, 0.05, 0.1, 0.2, 0.25)


class Odds(NamedTuple):
    """`failure` is the share of calls that fail, `load` the attempts that one call sends."""

    failure: float
    load: float
    # How many attempts can finish before the deadline, without an injected delay.
    in_time: int


def waits(attempts: int | Unknown, profile: Profile) -> list[tuple[float, float]]:
    """The least and the most before each retry, until they stop growing. Empty if not known."""
    if isinstance(attempts, Unknown) or profile.jitter is None:
        return []
    low, high = profile.jitter
    return [(round(wait * low, 6), round(wait * high, 6)) for wait in _BACKOFF[: attempts - 1]]


def odds(outcome: Outcome, profile: Profile, fail_rate: float, latency: float) -> Odds | Unknown:
    """Attempts fail independently, in a way that is retried. An injected abort never is."""
    effect, retry = outcome.effect, outcome.retry
    per_try = retry.per_try_timeout if retry else None
    limits = (outcome.max_attempts, per_try, outcome.deadline)
    if unknown := unknown_in(limits, effect.delay, effect.abort):
        return unknown
    if isinstance(per_try, float) and latency > per_try:
        fail_rate, latency = 1.0, per_try
    attempts = range(cast("int", outcome.max_attempts))
    mean_jitter = sum(profile.jitter or (0, 1)) / 2

    def start(earlier: int) -> float:
        waited = sum(_BACKOFF[:earlier]) + max(0, earlier - len(_BACKOFF)) * _BACKOFF[-1]
        return earlier * latency + waited * mean_jitter

    def within(seconds: float) -> Odds:
        started = bisect_left(attempts, seconds, key=start)
        finished = min(started, bisect_right(attempts, seconds - latency, key=start))
        load = started if fail_rate == 1 else (1 - fail_rate**started) / (1 - fail_rate)
        return Odds(fail_rate**finished, load, finished)

    delayed, delay = cast("tuple[float, float]", effect.delay or (0, 0))
    aborted = cast("float", effect.abort.share if effect.abort else 0)
    deadline = cast("float", outcome.deadline or math.inf)
    prompt, late = within(deadline), within(deadline - delay)
    failure = (1 - delayed) * prompt.failure + delayed * late.failure
    load = (1 - delayed) * prompt.load + delayed * late.load
    return Odds(aborted + (1 - aborted) * failure, (1 - aborted) * load, prompt.in_time)
