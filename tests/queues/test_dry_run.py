"""dry-run --queue and --task, through the command."""

import pytest

from trafficlint.output.terminal import Paint

NAME = "projects/shop/locations/us-central1/queues/mail"
ACCOUNT = {"serviceAccountEmail": "tasks@shop.iam.gserviceaccount.com"}
BOTH_LIMITS = """
    queue:
    - name: mail
      rate: 5/s
      bucket_size: 0
      retry_parameters:
        task_retry_limit: 4
        task_age_limit: 2d
        min_backoff_seconds: 10
        max_backoff_seconds: 300
        max_doublings: 3
"""


def queue_run(repo, *flags):
    (run,) = repo.json("dry-run", "--queue", "mail", *flags)["queues"]
    return run


def sent(repo, queue, task):
    repo.write({"mail.json": {"name": NAME, **queue}, "task.json": task})
    return queue_run(repo, "--task", "task.json")


def test_the_view_marks_defaults_and_says_which_limit_decided(repo):
    text = repo.write({"queue.yaml": BOTH_LIMITS}).run("dry-run", "--queue", "mail").out
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "bucket_size 5 changed: 0 counts as not set" in lines
    assert "max_concurrent_requests 1,000 default" in lines
    assert f"8-582 5 min each up to 2 days {'#' * 26}" in lines
    assert "deleted after 582 attempts over 2 days: task_age_limit decides" in text


@pytest.mark.parametrize(
    "entry",
    [
        "rate: 5/s",
        "rate: 1/d, bucket_size: 500, retry_parameters: {task_retry_limit: 0}",
        "rate: 500/s, retry_parameters: {max_doublings: 1, min_backoff_seconds: 0.001}",
        "rate: 0/s, retry_parameters: {min_backoff_seconds: 0.01, max_backoff_seconds: 0.01}",
        "rate: 9999/s, retry_parameters: {min_backoff_seconds: 9, max_backoff_seconds: 1}",
        "mode: pull",
    ],
)
def test_every_view_fits_80_columns(repo, entry):
    repo.write({"queue.yaml": f"queue:\n- {{name: mail, {entry}}}\n"})
    flags = ("--backlog", 900, "--latency", "3s", "--fail-rate", 0.2)
    result = repo.run("dry-run", "--queue", "mail", *flags)
    assert result.code == 0
    assert "\n=> " in result.out
    assert max(map(len, result.out.splitlines())) <= 80


def test_api_defaults(repo):
    run = queue_run(repo.write({"mail.json": {"name": NAME}}))
    assert (run["attempts"], run["gives_up_after"], len(run["waits"])) == (100, 305353.5, 99)
    assert run["basis"]["max_burst_size"] == "assumed"
    assert any("burst size" in assumption for assumption in run["assumptions"])


def test_an_unknown_setting_is_named_and_never_guessed(repo):
    repo.write({"queue.yaml": BOTH_LIMITS.replace("limit: 4", "limit: ${RETRIES}")})
    run = queue_run(repo)
    assert (run["max_attempts"], run["attempts"], run["depends_on"]) == (None, None, ["${RETRIES}"])
    assert queue_run(repo, "--var", "RETRIES=4")["attempts"] == 582


@pytest.mark.parametrize(
    ("override", "url"),
    [
        ({"host": "b.example"}, "https://b.example:8443/send?id=1"),
        ({"scheme": "HTTP", "port": 80}, "http://a.example:80/send?id=1"),
        ({"port": "0"}, "https://a.example/send?id=1"),
        ({"pathOverride": {"path": "/v2"}}, "https://a.example:8443/v2?id=1"),
        ({"pathOverride": {"path": ""}}, "https://a.example:8443?id=1"),
        ({"queryOverride": {"queryParams": "x=2"}}, "https://a.example:8443/send?x=2"),
        ({"queryOverride": {}}, "https://a.example:8443/send"),
        ({"host": "b.example", "uriOverrideEnforceMode": 1}, "https://a.example:8443/send?id=1"),
        ({"host": "${HOST}"}, None),
    ],
)
def test_uri_override_replaces_only_the_parts_given(repo, override, url):
    task = {"httpRequest": {"url": "https://a.example:8443/send?id=1"}}
    assert sent(repo, {"httpTarget": {"uriOverride": override}}, task)["dispatch"]["url"] == url


@pytest.mark.parametrize(
    ("written", "shown", "depends_on"),
    [
        ("https://me:hunter2@a.example:1/x", "https://me:(hidden)@b.example:1/x", []),
        ("https://a.example/orders/${ID}", "https://b.example/orders/${ID}", ["${ID}"]),
        ("${BASE}/orders", "to an unknown URL", ["${BASE}"]),
    ],
)
def test_a_host_override_on_an_unusual_url(repo, written, shown, depends_on):
    queue = {"httpTarget": {"uriOverride": {"host": "b.example"}}}
    run = sent(repo, queue, {"httpRequest": {"url": written}})
    assert run["dispatch"]["depends_on"] == depends_on
    assert f"=> POST {shown}\n" in repo.run("dry-run", "--queue", "mail", "--task", "task.json").out


def test_the_overview_keeps_a_long_name_whole_within_80_columns(repo):
    name = "export-" * 9 + "nightly"
    entries = f"- {{name: {name}, rate: 1/m}}\n- {{name: leased, mode: pull}}\n"
    lines = repo.write({"queue.yaml": f"queue:\n{entries}"}).run("dry-run").out.splitlines()
    assert lines[1:4] == [
        name,
        "        1/min  5      1,000      87,615 attempts over 10 years",
        "leased  pull                     leases without limit",
    ]


def test_if_not_exists_fills_in_what_the_url_lacks(repo):
    override = {
        "port": 9,
        "pathOverride": {"path": "/v2"},
        "uriOverrideEnforceMode": "IF_NOT_EXISTS",
    }
    task = {"httpRequest": {"url": "https://[::1]/send"}}
    run = sent(repo, {"httpTarget": {"uriOverride": override}}, task)
    assert run["dispatch"]["url"] == "https://[::1]:9/send"


def test_the_queue_wins_on_method_headers_and_token(repo):
    target = {
        "httpMethod": "GET",
        "headerOverrides": [{"header": {"key": "x-tenant", "value": "all"}}],
        "oidcToken": ACCOUNT | {"audience": "mail"},
    }
    headers = {"X-Tenant": "one", "Host": "other", "Authorization": "Basic x"}
    request = {
        "url": "https://a.example",
        "body": "e30=",
        "headers": headers,
        "oauthToken": ACCOUNT,
    }
    dispatch = sent(repo, {"httpTarget": target}, {"httpRequest": request})["dispatch"]
    assert (dispatch["method"], dispatch["body_bytes"]) == ("GET", 0)
    assert dispatch["headers"] == {"x-tenant": "all"}
    assert dispatch["dropped_headers"] == ["Host", "Authorization"]
    assert dispatch["token"].startswith("OIDC")
    parts = [change["part"] for change in dispatch["replaced"]]
    assert parts == ["method", "body", "header x-tenant", "token"]


def test_credentials_in_headers_are_not_printed(repo):
    target = {"headerOverrides": [{"header": {"key": "X-Api-Key", "value": "hunter2"}}]}
    request = {"url": "https://a.example", "headers": {"Authorization": "Bearer hunter2"}}
    assert "hunter2" not in str(sent(repo, {"httpTarget": target}, {"httpRequest": request}))


def test_app_engine_routing_is_replaced_whole_and_http_target_is_not_applied(repo):
    queue = {"appEngineRoutingOverride": {"service": "worker"}, "httpTarget": {"httpMethod": "PUT"}}
    request = {"relativeUri": "/send", "appEngineRouting": {"service": "web", "version": "v1"}}
    dispatch = sent(repo, queue, {"appEngineHttpRequest": request})["dispatch"]
    assert (dispatch["method"], dispatch["url"]) == ("POST", "https://worker.shop.appspot.com/send")


def test_queue_yaml_target_routes_an_app_engine_task(repo):
    files = {"queue.yaml": "queue: [{name: mail, rate: 5/s, target: v2.worker}]"}
    repo.write(files | {"task.json": {"task": {"appEngineHttpRequest": {}}}})
    run = queue_run(repo, "--task", "task.json", "--project", "shop")
    assert run["dispatch"]["url"] == "https://v2.worker.shop.appspot.com/"


def test_an_update_by_gcloud_states_what_it_cannot_see(repo):
    script = "gcloud tasks queues update mail --http-uri-override=host:b.example\n"
    repo.write({"up.sh": script, "task.json": {"httpRequest": {"url": "https://a.example/send"}}})
    run = queue_run(repo, "--task", "task.json")
    assert run["dispatch"]["url"] == "https://b.example/send"
    assert run["assumptions"] == [
        "the live queue has no override but those that this update sets",
        "gcloud's empty override leaves the path and query alone",
    ]


def test_a_tasks_own_retry_config_wins(repo):
    task = {"httpRequest": {"url": "https://a.example"}, "retryConfig": {"maxAttempts": 3}}
    run = sent(repo, {"retryConfig": {"maxAttempts": 9, "minBackoff": "10s"}}, task)
    assert (run["max_attempts"], run["waits"]) == (3, [0.1, 0.2])


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--queue", "mial"], "the queues are mail"),
        (["--queue", "mails"], "did you mean mail?"),
        (["--queue", "mail", "--task", "none.json"], "does not exist"),
        (["--queue", "mail", "--task", "."], "is a folder"),
        (["--queue", "mail", "--task", "empty.json"], "no httpRequest.url"),
        (["--queue", "mail", "--task", "typo.json"], "did you mean `url`?"),
    ],
)
def test_a_question_with_no_answer_says_why(repo, flags, reason):
    tasks = {"empty.json": {}, "typo.json": {"httpRequest": {"urls": "https://a.example"}}}
    result = repo.write({"queue.yaml": BOTH_LIMITS} | tasks).run("dry-run", *flags)
    assert result.code == 2
    assert reason in result.err


def test_the_last_entry_with_a_name_is_the_one_that_runs(repo):
    repo.write({"queue.yaml": "queue:\n- {name: a, rate: 1/s}\n- {name: a, rate: 2/s}\n"})
    (queue,) = repo.json("dry-run", "--queue", "a")["queues"]
    assert queue["max_dispatches_per_second"] == 2


def test_a_task_whose_request_is_under_a_strange_key_is_refused(repo):
    repo.write({"queue.yaml": "queue:\n- {name: a, rate: 1/s}\n", "t.json": {"zebra": {}}})
    result = repo.run("dry-run", "queue.yaml", "--task", "t.json")
    assert (result.code, result.out) == (2, "")
    assert 'unknown field "zebra"' in result.err


def test_the_overview_says_why_a_figure_is_missing(repo):
    result = repo.write({"queue.yaml": "queue:\n- name: a\n  rate: 40000/m\n"}).run("dry-run")
    assert "? a placeholder, or a value that is refused" in result.out


def test_settings_that_need_a_look_are_yellow(repo, monkeypatch):
    monkeypatch.setattr(Paint, "for_stream", lambda stream=None: Paint(enabled=True))
    entry = "name: q, rate: '${RATE}', bucket_size: 0"
    repo.write({"queue.yaml": f"queue: [{{{entry}}}]"})
    lines = repo.run("dry-run", "--set", "max_doublings=3").out.splitlines()
    yellow = [line.split()[0] for line in lines if "\x1b[33m" in line]
    assert yellow == ["rate", "bucket_size", "max_doublings"]


@pytest.mark.parametrize(
    ("length", "shares_line"), [(24, [True, True]), (25, [True, False]), (26, [False, False])]
)
def test_a_long_name_gets_a_line_of_its_own_in_the_overview(repo, length, shares_line):
    name = "q" * length
    repo.write({"queue.yaml": f"queue: [{{name: {name}, rate: 1/s, target: w}}]"})
    lines = [line.split() for line in repo.run("dry-run").out.splitlines()]
    assert [line != [name] for line in lines if name in line] == shares_line
