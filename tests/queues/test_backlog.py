"""--backlog, against hand-worked cases and a bucket that is stepped through time."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trafficlint.queues import backlog
from trafficlint.queues.backlog import drain
from trafficlint.queues.retry import RetryPolicy, schedule
from trafficlint.queues.simulation import Capacity, Load

DAY = 86400
FIVE_ATTEMPTS = schedule(RetryPolicy(5, 0, 10, 300, 3, 31 * DAY))


def stepped_starts(tasks, ticks_per_token, burst, concurrency, latency):
    """One tick at a time, with the bucket as a count of token fractions."""
    fill, starts, now = burst * ticks_per_token, [], 0
    while len(starts) < tasks:
        running = sum(start + latency > now for start in starts)
        if fill >= ticks_per_token and running < concurrency:
            fill -= ticks_per_token
            starts.append(now)
        else:
            now, fill = now + 1, min(burst * ticks_per_token, fill + 1)
    return starts


@given(
    st.integers(1, 40), st.integers(1, 4), st.integers(1, 9), st.integers(1, 9), st.integers(0, 9)
)
def test_dispatch_times_agree_with_a_stepped_bucket(tasks, interval, burst, concurrency, latency):
    result = drain(Load(tasks, latency), Capacity(1 / interval, burst, concurrency), FIVE_ATTEMPTS)
    starts = stepped_starts(tasks, interval, burst, concurrency, latency)
    assert result.starts == pytest.approx(starts)
    assert result.drained_after == pytest.approx(starts[-1] + latency)
    assert result.opening_burst == starts.count(0)


@pytest.mark.parametrize("capacity", [Capacity(50, 10, 1000), Capacity(500, 100, 3)])
def test_grouping_a_large_backlog_changes_little(monkeypatch, capacity):
    load = Load(20_000, 0.2, 0.4)
    exact = drain(load, capacity, FIVE_ATTEMPTS)
    monkeypatch.setattr(backlog, "MOST_STEPS", 5_000)
    grouped = drain(load, capacity, FIVE_ATTEMPTS)
    assert (exact.group, grouped.group > 10) == (1, True)
    assert grouped.drained_after == pytest.approx(exact.drained_after, rel=0.01)
    assert grouped.dispatches == pytest.approx(exact.dispatches, rel=0.01)
    assert grouped.gave_up == pytest.approx(exact.gave_up, rel=0.1)


def test_groups_expire_as_their_tasks_would(monkeypatch):
    monkeypatch.setattr(backlog, "MOST_STEPS", 1000)
    result = drain(Load(10_000), Capacity(100 / DAY, 10, 10), FIVE_ATTEMPTS)
    assert (result.group, result.expired) == (10, pytest.approx(10_000 - 3100, abs=20))


def run(repo, entry, *flags):
    repo.write({"queue.yaml": f"queue:\n- {{name: mail, {entry}}}\n"})
    return repo.json("dry-run", "--queue", "mail", *flags)["queues"][0]["backlog"]


def test_a_full_bucket_goes_first_and_the_rate_holds_the_rest(repo):
    result = run(repo, "rate: 6/m, bucket_size: 200", "--backlog", 300)
    assert (result["opening_burst"], result["limited_by"]) == (200, "rate")
    assert result["drained_after"] == 1000


def test_slow_handlers_make_concurrency_the_limit(repo):
    entry = "rate: 500/s, bucket_size: 100, max_concurrent_requests: 10"
    result = run(repo, entry, "--backlog", 1000, "--latency", "2s")
    assert (result["steady_rate"], result["limited_by"]) == (5, "concurrency")
    assert result["drained_after"] == 200


def test_failures_add_dispatches_and_lose_tasks(repo):
    entry = "rate: 100/s, retry_parameters: {task_retry_limit: 2}"
    result = run(repo, entry, "--backlog", 1000, "--fail-rate", 0.5)
    assert (result["dispatches"], result["gave_up"]) == (1000 + 500 + 250, 125)


def test_time_spent_queued_counts_towards_the_age_limit(repo):
    entry = "rate: 1/s, bucket_size: 1, retry_parameters: {task_age_limit: 1m}"
    result = run(repo, entry, "--backlog", 100, "--fail-rate", 1)
    assert (result["dispatches"], result["gave_up"]) == (200, 100)


def test_tasks_that_outwait_retention_expire(repo):
    result = run(repo, "rate: 1/d, bucket_size: 1", "--backlog", 4000)
    assert (result["dispatches"], result["expired"]) == (3650, 350)


@pytest.mark.parametrize("entry", ["rate: 0/s", "rate: $RATE", "mode: pull"])
def test_no_time_is_made_up(repo, entry):
    assert run(repo, entry, "--backlog", 10)["drained_after"] is None


def test_an_endless_simulation_is_refused(repo):
    repo.write(
        {"queue.yaml": "queue: [{name: a, rate: 5/s, retry_parameters: {max_backoff_seconds: 1}}]"}
    )
    result = repo.run("dry-run", "--queue", "a", "--backlog", 10, "--fail-rate", 1)
    assert (result.code, "lower --fail-rate" in result.err) == (2, True)


@pytest.mark.parametrize(("tasks", "latency"), [(101, "0s"), (3000, "50ms")])
def test_the_chart_is_labelled_with_the_steady_rate(repo, tasks, latency):
    entry = "name: mail, rate: 500/s, bucket_size: 100, max_concurrent_requests: 40"
    repo.write({"queue.yaml": f"queue: [{{{entry}}}]"})
    text = repo.run("dry-run", "--queue", "mail", "--backlog", tasks, "--latency", latency).out
    assert "\n  500/s |#" in text


def test_the_chart_of_an_estimate_keeps_its_scale(repo, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_STEPS", 500)
    repo.write({"queue.yaml": "queue: [{name: mail, rate: 10/s, bucket_size: 2}]"})
    text = repo.run("dry-run", "--backlog", 1000).out
    assert "groups of about 2," in text
    assert f"\n  10/s |{'#' * 50}" in text


def test_an_estimate_keeps_the_few_tasks_that_fail_longest(monkeypatch):
    load, capacity = Load(1000, fail_rate=0.2), Capacity(500, 500, 1000)
    exact = drain(load, capacity, FIVE_ATTEMPTS)
    monkeypatch.setattr(backlog, "MOST_STEPS", 100)
    grouped = drain(load, capacity, FIVE_ATTEMPTS)
    assert grouped.drained_after == pytest.approx(exact.drained_after, rel=0.02)
