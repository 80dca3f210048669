"""--outage, against hand-worked cases and a simulation that steps each task through each second."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trafficlint.queues import outage
from trafficlint.queues.outage import ride_out
from trafficlint.queues.retry import RetryPolicy, schedule
from trafficlint.queues.simulation import Capacity, Load

DAY = 86400
RETRY = {"maxAttempts": 3, "minBackoff": "10s", "maxBackoff": "300s"}


def stepped(length, gap, at_once, latency, ticks_per_token, burst, slots, attempts, age, wait):
    """Lost, backlog, the end of the last early task, and the starts. Waits double up to 8 times."""
    tasks = [{"due": 0, "tries": 0, "early": True} for _ in range(at_once)]
    fill, starts, lost, backlog, done = burst * ticks_per_token, [], 0, None, 0
    for now in range(10**6):
        if now == length:
            backlog = len(tasks)
        if now >= length and not any(task["early"] for task in tasks):
            return lost, backlog, done, starts
        if now % gap == 0:
            tasks.append({"due": now, "tries": 0, "early": now < length})
        for task in sorted(tasks, key=lambda t: (t["due"], t["tries"], t.get("first", 0))):
            running = sum(start + latency > now for start in starts[-slots:])
            if task["due"] > now or fill < ticks_per_token or running == slots:
                break
            fill -= ticks_per_token
            starts.append(now)
            task["tries"] += 1
            too_old = not age or now + latency - task.setdefault("first", now) > age
            if now < length and not (task["tries"] >= attempts and too_old):
                task["due"] = now + latency + wait * min(8, 2 ** (task["tries"] - 1))
                continue
            tasks[:] = [other for other in tasks if other is not task]
            lost += now < length
            done = now + latency if task["early"] else done
        fill = min(burst * ticks_per_token, fill + 1)
    raise AssertionError("the early tasks never end")


@settings(max_examples=200)
@given(
    length=st.integers(1, 60),
    gap=st.integers(1, 6),
    at_once=st.integers(0, 5),
    latency=st.integers(0, 4),
    interval=st.integers(1, 3),
    burst=st.integers(1, 6),
    slots=st.integers(1, 4),
    attempts=st.integers(1, 6),
    age=st.sampled_from([0, 0, 7, 30]),
    wait=st.integers(1, 5),
)
def test_an_outage_agrees_with_stepping_each_task(
    length, gap, at_once, latency, interval, burst, slots, attempts, age, wait
):
    retry = schedule(RetryPolicy(attempts, age, wait, 8 * wait, 16, 31 * DAY, latency))
    load = Load(at_once, latency, arrivals=1 / gap, outage=length)
    result = ride_out(load, Capacity(1 / interval, burst, slots), retry)
    lost, backlog, done, starts = stepped(
        length, gap, at_once, latency, interval, burst, slots, attempts, age, wait
    )
    assert (result.lost, result.backlog) == (lost, backlog)
    shared = min(len(starts), len(result.trace.starts))
    assert result.trace.starts[:shared] == pytest.approx(starts[:shared])
    if gap < max(interval, latency / slots):
        assert result.caught_up_after is None
    elif gap > max(interval, latency / slots):
        assert result.caught_up_after >= done - length - 1e-6


@pytest.mark.parametrize(
    ("load", "capacity", "retention"),
    [
        (Load(0, 0.2, arrivals=20, outage=600), Capacity(60, 12, 1000), DAY),
        (Load(3000, 0.5, arrivals=10, outage=600), Capacity(500, 1, 15), DAY),
        (Load(0, 0.5, arrivals=20, outage=600), Capacity(500, 1, 1000), DAY),
        (Load(0, 0.5, arrivals=20, outage=600), Capacity(500, 1, 1000), 100),
    ],
)
def test_grouping_changes_little(monkeypatch, load, capacity, retention):
    retry = schedule(RetryPolicy(6, 0, 10, 300, 16, retention, load.latency))
    exact = ride_out(load, capacity, retry)
    monkeypatch.setattr(outage, "MOST_STEPS", 8000)
    rough = ride_out(load, capacity, retry)
    assert (exact.trace.group, rough.trace.group > 2) == (1, True)
    assert 3000 < len(rough.trace.starts) <= 9000
    for figure in ("lost", "expired", "backlog", "caught_up_after"):
        assert getattr(rough, figure) == pytest.approx(getattr(exact, figure), rel=0.02)
    for figure in ("peak_rate", "peak_in_flight"):
        assert getattr(rough, figure) == pytest.approx(getattr(exact, figure), rel=0.1)


@pytest.fixture
def mail(repo):
    name = "projects/shop/locations/us-central1/queues/mail"
    limits = {"maxDispatchesPerSecond": 5}
    repo.write({"mail.json": {"name": name, "rateLimits": limits, "retryConfig": RETRY}})
    return lambda flags: repo.json("dry-run", "--queue", "mail", *flags.split())["queues"][0]


def test_tasks_whose_retries_end_inside_the_outage_are_lost(mail):
    result = mail("--outage 100.5s --arrivals 1/s --latency 0s")["outage"]
    assert (result["lost"], result["backlog"], result["peak_in_flight"]) == (71, 30, None)
    assert (result["caught_up_after"], result["peak_rate"]) == (19.5, 3)


def test_the_json_of_an_outage(mail):
    assert mail("--outage 1m --arrivals 3/s --latency 1s --set maxAttempts=9")["outage"] == {
        "duration": 60,
        "arrivals": 3,
        "lost": 0,
        "expired": 0,
        "backlog": 180,
        "peak_rate": 5,
        "peak_in_flight": 5,
        "caught_up_after": pytest.approx(90, abs=15),
        "is_estimate": False,
        "remedy": None,
    }


def test_retries_of_failed_attempts_count_towards_what_arrivals_need(mail, repo):
    text = repo.run("dry-run", "--outage", "1m", "--arrivals", "4/s", "--fail-rate", 0.5).out
    assert "never catches up: arrivals need 7/s, and it sends 5/s" in " ".join(text.split())


def test_arrivals_that_fill_the_rate_exactly(mail, monkeypatch):
    question = "--outage 1s --arrivals 5/s --set maxAttempts=1 --latency 1s"
    result = mail(question)["outage"]
    assert (result["lost"], result["peak_rate"], result["peak_in_flight"]) == (5, 5, 5)
    assert result["caught_up_after"] == 0.8
    monkeypatch.setattr(outage, "MOST_STEPS", 150)
    result = mail(question.replace("1s", "60s", 1))["outage"]
    assert (result["is_estimate"], result["caught_up_after"]) == (True, None)


def test_an_outage_that_loses_all_at_once_leaves_nothing_to_catch_up(mail):
    result = mail("--outage 10s --arrivals 1/s --set maxAttempts=1")["outage"]
    assert (result["lost"], result["caught_up_after"], result["peak_rate"]) == (10, 0, 1)


def test_the_remedy_is_the_least_that_loses_nothing(mail):
    question = "--outage 2h --arrivals 6/m"
    assert mail(question)["outage"]["remedy"] == "maxAttempts 29"
    assert mail(f"{question} --set maxAttempts=29")["outage"]["lost"] == 0
    assert mail(f"{question} --set maxAttempts=28")["outage"]["lost"] > 0


def test_a_queue_with_no_room_to_spare_never_catches_up(mail, repo):
    assert mail("--outage 1m --arrivals 6/s")["outage"]["caught_up_after"] is None
    text = repo.run("dry-run", "--outage", "1m", "--arrivals", "6/s").out
    assert "never catches up: arrivals need 6/s" in text


def test_tasks_that_outwait_retention_are_lost_too(mail):
    result = mail("--outage 40d --arrivals 1/h --set maxAttempts=-1 --set maxBackoff=86400s")
    assert result["outage"]["lost"] == result["outage"]["expired"] >= 9 * 24
    assert result["outage"]["remedy"] is None


def test_a_task_that_hangs_is_retried_later(mail):
    assert mail("--latency 10m")["gives_up_after"] == 3 * 600 + 10 + 20


def test_a_backlog_that_is_wholly_lost_is_not_called_drained(mail, repo):
    text = repo.run("dry-run", "--backlog", 5, "--fail-rate", 1).out
    assert "=> no task succeeds" in text


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--outage soon --arrivals 1/s", "--outage"),
        ("--outage 0 --arrivals 1/s", "--outage"),
        ("--outage 366d --arrivals 1/s", "--outage"),
        ("--outage 1h", "--arrivals"),
        ("--outage 1h --arrivals 0/s", "--arrivals"),
        ("--outage 1h --arrivals fast", "--arrivals"),
        ("--arrivals 1/s", "--outage"),
        ("--set maxAttempts", "--set"),
        ("--set maxAtempts=3", "did you mean maxAttempts?"),
        ("--set maxAttempts=many", "--set"),
        ("--set maxDispatchesPerSecond=501", "--set"),
        ("--set minBackoff=301s", "--set"),
        ("--set minBackoff=5m", "--set"),
        ("--set maxBurstSize=50", "--set"),
    ],
)
def test_a_bad_value_names_its_flag(mail, repo, flags, named):
    result = repo.run("dry-run", "--queue", "mail", *flags.split())
    assert (result.code, named in result.err) == (2, True), result.err


DIALECTS = {
    "queue.yaml": "queue: [{name: mail, rate: 5/s, retry_parameters: {task_retry_limit: 2}}]",
    "main.tf": 'resource "google_cloud_tasks_queue" "q" {\n name = "mail"\n location = "us-east1"\n'
    " retry_config { max_attempts = 3 }\n}",
    "make.sh": "gcloud tasks queues create mail --max-attempts=3",
}


@pytest.mark.parametrize(
    ("file", "own"),
    [
        ("queue.yaml", "task_retry_limit=7"),
        ("main.tf", "max_attempts=8"),
        ("make.sh", "--max-attempts=8"),
    ],
)
def test_settings_and_remedies_use_the_queues_own_dialect(repo, file, own):
    repo.write({file: DIALECTS[file]})
    for setting in (own, "maxAttempts=8", "retryConfig.maxAttempts=8"):
        (queue,) = repo.json("dry-run", "--set", setting)["queues"]
        assert (queue["attempts"], queue["before"]["attempts"]) == (8, 3)
    (queue,) = repo.json("dry-run", "--outage", "10s", "--arrivals", "1/m")["queues"]
    assert queue["outage"]["remedy"] == own.replace("=", " ")


@pytest.mark.parametrize(
    ("promise", "remedy"),
    [
        ({"outlasts": "1m"}, "maxAttempts 4"),
        ({"survives": {"outage": "1m", "arrivals": "1/s"}}, "maxAttempts 4"),
        ({"gives-up-within": "15s"}, "maxAttempts 2"),
        ({"attempts": 7}, "maxAttempts 7"),
        ({"max-in-flight": 20}, "maxConcurrentDispatches 20"),
        ({"max-dispatches": "130/m"}, "maxDispatchesPerSecond 2"),
        ({"drains": {"backlog": 610, "within": "1m"}}, "maxDispatchesPerSecond 10"),
    ],
)
def test_a_failed_promise_names_the_smallest_change(mail, repo, promise, remedy):
    repo.write({"expect.json": {"trafficlint": 1, "expect": [{"queue": "mail", **promise}]}})
    result = repo.run("test")
    assert (result.code, f"; {remedy} would hold" in " ".join(result.out.split())) == (1, True)


@settings(max_examples=25)
@given(st.integers(1, 600), st.sampled_from([0.1, 0.2, 0.5]), st.sampled_from([0.3, 0.6, 0.9]))
def test_a_queue_with_room_for_its_retries_catches_up(length, fail_rate, use):
    retry = schedule(RetryPolicy(6, 0, 10, 300, 16, 31 * DAY))
    load = Load(100, fail_rate=fail_rate, arrivals=use * (1 - fail_rate), outage=length)
    result = ride_out(load, Capacity(1, 5, 1000), retry)
    assert result.trace.group == 1
    assert result.caught_up_after > 0


def test_an_api_name_keeps_the_apis_rules_on_a_queue_yaml(repo):
    repo.write({"queue.yaml": DIALECTS["queue.yaml"]})
    result = repo.run("dry-run", "--set", "maxAttempts=1.5")
    assert (result.code, "a whole number" in result.err) == (2, True)


def test_each_task_is_kept_from_its_own_arrival():
    """One dispatch in 10 s serves a task that is due every 5 s, until tasks wait over 100 s."""
    retry = schedule(RetryPolicy(1, 0, 10, 10, 16, 100))
    result = ride_out(Load(2, arrivals=0.2, outage=200), Capacity(0.1, 1, 1), retry)
    assert (result.lost - result.expired, result.expired) == (20, 12)


def test_too_many_attempts_to_follow_are_refused(mail, repo, monkeypatch):
    monkeypatch.setattr(outage, "MOST_STEPS", 50)
    flags = ["dry-run", "--backlog", 1, "--set", "maxAttempts=-1", "--set", "maxBackoff=10s"]
    assert repo.run(*flags, "--outage", "990s").code == 0
    result = repo.run(*flags, "--outage", "1000s")
    assert (result.code, "shorten --outage" in result.err) == (2, True)


def test_the_charts_of_an_estimate_keep_their_scale(mail, repo, monkeypatch):
    monkeypatch.setattr(outage, "MOST_STEPS", 700)
    text = repo.run("dry-run", "--outage", "1m", "--backlog", 500).out
    assert "groups of about 2," in text
    assert "=> loses no task, and catches up about 1 min" in text
    assert re.search(r"dispatches\n +[4-9](\.\d)?/s \|", text)
