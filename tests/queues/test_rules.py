"""The edges of each queue rule. The rule pages hold the plain cases."""

from datetime import UTC, datetime, timedelta

import pytest

PLACE = "projects/shop/locations/us-central1"
NAME = f"{PLACE}/queues/mail"
URL = "https://mailer.example.com/send"
ACCOUNT = {"serviceAccountEmail": "tasks@shop.iam.gserviceaccount.com"}
LIMITED = "task_retry_limit: 9, min_backoff_seconds: 10"


def drawn(repo, files, *flags):
    return [f"{f['severity']} {f['rule']}" for f in repo.write(files).findings(*flags)]


def listed(entry="", retry=LIMITED, rate="5/s", name="mail"):
    return f"queue:\n- {{name: {name}, rate: {rate}, retry_parameters: {{{retry}}}, {entry}}}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (listed(), None),
        (listed(rate="30000/m"), None),
        (listed(rate="30001/m"), "error invalid-queue-limit"),
        (listed(rate="0"), "error invalid-value"),
        (listed(rate="${RATE}"), None),
        (listed("mode: $MODE", rate="null"), None),
        (listed("mode: pul", rate="null"), "error invalid-value"),
        (listed("mode: pull, bucket_size: 0"), "error pull-queue-setting"),
        (listed("mode: push", rate="0/s"), None),
        (listed(name="123"), None),
        (listed(name="2024-01-31"), None),
        (listed(name="'on'"), None),
        (listed(name="on"), "warning misread-value"),
        (listed(name="1_000"), "warning misread-value"),
        (listed("target: 1.10"), "warning misread-value"),
        (listed("bucket_size: 0x10"), None),
        (listed("bucket_size: 08"), None),
        (listed("bucket_size: 007"), None),
        (listed("bucket_size: '010'"), None),
        (listed("bucket_size: 2.9"), "warning misread-value"),
        (listed("bucket_size: 0"), "warning zero-means-default"),
        (listed("max_concurrent_requests: 5001"), "warning adjusted-queue-setting"),
        (
            listed(retry="task_retry_limit: 3, min_backoff_seconds: 7200"),
            "note adjusted-queue-setting",
        ),
        (listed(retry=f"{LIMITED}, max_backoff_seconds: 0"), "error invalid-retry-config"),
        (listed(retry=f"{LIMITED}, max_backoff_seconds: 10, max_doublings: 0"), None),
        (listed(retry="task_retry_limit: 2, min_backoff_seconds: 9, max_doublings: 0"), None),
        (listed(retry="task_age_limit: 1h, min_backoff_seconds: 0"), None),
        (listed(retry="task_age_limit: 0.5s"), "error invalid-retry-config"),
        (
            listed(retry="task_age_limit: 1h, min_backoff_seconds: 0.00001"),
            "error invalid-retry-config",
        ),
        (listed(retry=f"{LIMITED}, task_age_limit: 80m"), None),
        (listed(retry=f"{LIMITED}, task_age_limit: 5m"), "note both-retry-limits"),
        (listed("acl: [{user_email: a@example.com}]"), "note ignored-queue-setting"),
    ],
)
def test_queue_yaml(repo, text, expected):
    assert drawn(repo, {"queue.yaml": text}) == ([expected] if expected else [])


def uri(**override):
    return {"httpTarget": {"uriOverride": override}}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"name": "projects/example.com:shop/locations/us-central1/queues/A-1"}, None),
        ({"name": "${PARENT}/queues/${ENV}-mail"}, None),
        ({"name": "${PARENT}/queues/${ENV}_mail"}, "error invalid-queue-name"),
        ({"name": f"{PLACE}/queues/{'a' * 101}"}, "error invalid-queue-name"),
        ({"name": f"{PLACE}/queues/"}, "error invalid-queue-name"),
        ({"name": "mail"}, "error invalid-queue-name"),
        ({"rateLimits": {"maxConcurrentDispatches": -1}}, "error invalid-queue-limit"),
        ({"rateLimits": {"maxConcurrentDispatches": -1}, "type": "PULL"}, None),
        ({"rateLimits": {"maxDispatchesPerSecond": 0}}, "warning zero-means-default"),
        ({"rateLimits": {"maxBurstSize": -1}}, "warning output-only-tasks-field"),
        ({"rateLimits": {"maxBurstSize": 100}, "state": "RUNNING"}, None),
        ({"rateLimits": {"maxBurstSize": 100}, "type": "PUSH"}, None),
        ({"rateLimits": {"maxBurstSize": 501}, "type": "PUSH"}, "error invalid-queue-limit"),
        ({"taskTtl": "315576000000.999999999s"}, None),
        ({"tombstoneTtl": "60s"}, "error invalid-queue-limit"),
        ({"retryConfig": {"maxAttempts": 0}}, "warning zero-means-default"),
        ({"retryConfig": {"maxDoublings": 0}}, "note zero-means-default"),
        ({"retryConfig": {"maxRetryDuration": "0s"}}, None),
        ({"retryConfig": {"maxRetryDuration": "60s"}}, "note both-retry-limits"),
        ({"retryConfig": {"maxRetryDuration": "60s", "maxAttempts": -1}}, None),
        ({"retryConfig": {"minBackoff": "-1s"}}, "error invalid-retry-config"),
        ({"retryConfig": {"minBackoff": "7200s"}}, "warning invalid-retry-config"),
        ({"retryConfig": {"minBackoff": "7200s", "maxBackoff": "$MAX"}}, None),
        ({"retryConfig": {"maxAttempts": -1}}, "note endless-retries"),
        ({"httpTarget": {"oidcToken": ACCOUNT, "oauthToken": ACCOUNT}}, "error invalid-task-token"),
        ({"httpTarget": {"oidcToken": {"audience": "mail"}}}, "warning invalid-task-token"),
        ({"httpTarget": {"oidcToken": ACCOUNT}}, "note task-token-mismatch"),
        ({"retryConfig": {"maxBackoff": "0s"}}, "note zero-means-default"),
        (uri(host="${HOST}", port=443), None),
        (uri(host=""), "error out-of-range"),
        (uri(host="a.example "), "warning suspect-uri-override"),
        (uri(host="[::1]"), None),
        (uri(host="https://${HOST}"), "warning suspect-uri-override"),
        (uri(host="a.example:8080"), "warning suspect-uri-override"),
        (uri(pathOverride={"path": "/a?b=1"}), "warning suspect-uri-override"),
        (uri(pathOverride={}), "note suspect-uri-override"),
        (uri(pathOverride={"path": ""}), None),
    ],
)
def test_api_queue(repo, fields, expected):
    files = {"mail.json": {"name": NAME, "rateLimits": {"maxDispatchesPerSecond": 5}} | fields}
    assert drawn(repo, files) == ([expected] if expected else [])


def http(**request):
    return {"httpRequest": {"url": URL} | request}


def in_days(days):
    return (datetime.now(UTC) + timedelta(days)).strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "error invalid-task-request"),
        (http() | {"appEngineHttpRequest": {}}, "error invalid-task-request"),
        (http(url="${BASE}/send"), None),
        (http(url="mailer/${PATH}"), "error invalid-task-request"),
        (http(url=URL + "é" * 400), "error invalid-task-request"),
        (http(httpMethod="PATCH", body="e30="), None),
        (http(httpMethod="${METHOD}", body="e30="), None),
        (http(body="AAAA" * 350_000), "error invalid-task-limit"),
        (http(headers={"X-Trace": "a" * 90_000}), "error invalid-task-limit"),
        (http(headers={"authorization": "x"}), None),
        (http(headers={"authorization": "x"}, oidcToken=ACCOUNT), "warning reserved-task-header"),
        (http(url="https://run.googleapis.com/v2/jobs", oauthToken=ACCOUNT), None),
        (
            http(oidcToken={"serviceAccountEmail": "a@other.iam.gserviceaccount.com"}),
            "warning task-token-mismatch",
        ),
        (http(url="https://me:pw@run.googleapis.com/", oauthToken=ACCOUNT), None),
        (http(oidcToken={"serviceAccountEmail": "tasks"}), "warning invalid-task-token"),
        (
            http(oidcToken={"serviceAccountEmail": "serviceAccount:$A"}),
            "warning invalid-task-token",
        ),
        (http(oidcToken={"serviceAccountEmail": "$A"}), None),
        (http() | {"name": f"{NAME}/tasks/1767225600123-mail"}, "note sequential-task-id"),
        (http() | {"name": f"{NAME}/tasks/2026-01-31T09-00"}, "note sequential-task-id"),
        (http() | {"name": f"{NAME}/tasks/1767225600abc9f2c"}, None),
        (http() | {"scheduleTime": in_days(29)}, None),
        (http() | {"scheduleTime": in_days(31)}, "error invalid-task-limit"),
        (http() | {"dispatchDeadline": "14s"}, "error invalid-task-limit"),
        (http() | {"dispatchCount": 2}, "warning output-only-tasks-field"),
        (http(headers={"User-Agent": "x"}) | {"dispatchCount": 2, "createTime": in_days(-1)}, None),
        (
            http() | {"retryConfig": {"minBackoff": "9s", "maxBackoff": "1s"}},
            "error invalid-retry-config",
        ),
        (
            {"appEngineHttpRequest": {"headers": {"User-Agent": "x"}}, "dispatchDeadline": "7200s"},
            None,
        ),
        ({"appEngineHttpRequest": {"relativeUri": "send"}}, "error invalid-task-request"),
        ({"appEngineHttpRequest": {"relativeUri": "/a b"}}, "error invalid-task-request"),
        (
            {"appEngineHttpRequest": {"httpMethod": "PATCH", "body": "e30="}},
            "error invalid-task-request",
        ),
    ],
)
def test_task(repo, fields, expected):
    files = {"task.json": {"name": f"{NAME}/tasks/order_17"} | fields}
    assert drawn(repo, files) == ([expected] if expected else [])


def test_queues_that_draw_the_same_note_share_it(repo):
    entries = "".join(f"- {{name: q{index}, rate: 5/s}}\n" for index in range(5))
    (note,) = repo.write({"queue.yaml": f"queue:\n{entries}"}).findings()
    assert 'queues "q0", "q1" and 3 more' in note["message"]
    assert [place["line"] for place in (note, *note["related"])] == [2, 3, 4, 5, 6]


def test_a_note_gives_the_computed_consequence(repo):
    retry = "min_backoff_seconds: 10, max_backoff_seconds: 300, max_doublings: 3"
    text = listed(retry=f"task_retry_limit: 4, task_age_limit: 2d, {retry}")
    (note,) = repo.write({"queue.yaml": text}).findings()
    assert note["message"].endswith("582 attempts over 2 days, not 5")


@pytest.mark.parametrize(("queues", "expected"), [(100, []), (101, ["note too-many-queues"])])
def test_the_quota_for_queue_yaml(repo, queues, expected):
    entries = "".join(f"- {{name: q{index}, mode: pull}}\n" for index in range(queues))
    assert drawn(repo, {"queue.yaml": f"queue:\n{entries}"}) == expected


def test_the_limit_that_the_retention_note_offers_is_reached(repo):
    def queue(attempts):
        return {"mail.json": {"name": NAME, "retryConfig": {"maxAttempts": attempts}}}

    (note,) = repo.write(queue(1000)).findings()
    assert note["help"] == "lower `maxAttempts` to 759 or less"
    assert drawn(repo, queue(759)) == []
    assert drawn(repo, queue(760)) == ["note retries-outlive-retention"]


@pytest.mark.parametrize(
    ("verbs", "expected"),
    [("create pause", 1), ("create pause resume", 0), ("update pause", 0)],
)
def test_a_queue_that_a_script_leaves_paused(repo, verbs, expected):
    flags = {"update": " --max-attempts=9"}
    lines = (f"gcloud tasks queues {verb} mail{flags.get(verb, '')}\n" for verb in verbs.split())
    assert len(repo.write({"up.sh": "".join(lines)}).findings(rule="paused-queue")) == expected


def test_the_instances_of_a_terraform_block_share_a_note(repo):
    block = """
        resource "google_cloud_tasks_queue" "shard" {
          count    = 4
          name     = "shard-${count.index}"
          location = "us-central1"
          retry_config { max_attempts = -1 }
        }
    """
    (note,) = repo.write({"main.tf": block}).findings()
    assert 'queues "shard-0", "shard-1" and 2 more' in note["message"]
    assert note["related"] == []


@pytest.mark.parametrize("text", ["{}", "mail"])
def test_a_queue_yaml_known_only_by_its_place(repo, text):
    files = {"queue.yaml": text, "app.yaml": "runtime: python312"}
    assert drawn(repo, files) == ["warning empty-queue-list"]


def test_app_engines_name_for_a_region_is_refused(repo):
    repo.write({"mail.json": {"name": "projects/shop/locations/us-central/queues/mail"}})
    assert repo.failures() == [("invalid-queue-name", "error")]


@pytest.mark.parametrize(("hours", "found"), [(30 * 24 - 1, 0), (30 * 24 + 1, 1)])
def test_a_task_may_be_scheduled_up_to_30_days_ahead(repo, hours, found):
    when = (datetime.now(UTC) + timedelta(hours=hours)).isoformat()
    repo.write({"t.json": {"httpRequest": {"url": "https://a.test"}, "scheduleTime": when}})
    assert len(repo.findings(rule="invalid-task-limit")) == found


@pytest.mark.parametrize(("letters", "found"), [(2062, 0), (2063, 1)])
def test_a_url_is_measured_once_it_is_encoded(repo, letters, found):
    repo.write({"t.json": {"httpRequest": {"url": "https://a.test/é" + "a" * letters}}})
    assert len(repo.findings(rule="invalid-task-request")) == found


def test_the_regional_quota_counts_only_queues_that_are_surely_in_one_place(repo):
    def labels(names):
        repo.write({"q.json": [{"name": name, "rateLimits": {}} for name in names]})
        return [each["label"] for each in repo.findings(rule="too-many-queues")]

    full = [f"projects/shop/locations/l/queues/q{number}" for number in range(1001)]
    assert labels(full) == ["unless the quota was raised, 1 cannot be created"]
    assert labels(full[1:]) == []
    assert labels(name.replace("/l/", "/${L}/") for name in full) == []
    assert labels(name.replace("/shop/", "/${P}/") for name in full) == []
