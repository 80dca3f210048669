"""`convert` keeps a queue's behaviour, or says what it cannot keep."""

import json
import random
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import ROOT
from trafficlint.engine.convert import proof

FILES = {"terraform": "out/main.tf", "gcloud": "out/queues.sh", "json": "out/queues.json"}
PLACE = ("--project", "shop", "--location", "us-central1")
NAME = "projects/shop/locations/us-central1/queues/"
MAIL = """
    queue:
    - name: mail
      rate: 6/m
      target: v2.worker
      retry_parameters: {task_retry_limit: 4, min_backoff_seconds: 0.1}
    - name: 2nd-try
      rate: 500/s
"""


def converted(repo, path, format, *flags):
    result = repo.run("convert", path, "--to", format, *flags)
    assert result.code == 0, result.err
    repo.write({FILES[format]: result.out.encode()})
    return result


def behaviour(repo, path, name):
    """What the dry run says, apart from the burst size."""
    (queue,) = repo.json("dry-run", path, "--queue", name)["queues"]
    keys = [*queue["basis"], "waits", "paused"]
    return {key: queue[key] for key in keys if key != "max_burst_size"}


def test_terraform_is_what_a_person_would_write(repo):
    repo.write({"queue.yaml": MAIL})
    assert converted(repo, "queue.yaml", "terraform", *PLACE).out.split("\n\n", 1)[1] == (
        f"""import {{
  to = google_cloud_tasks_queue.mail
  id = "{NAME}mail"
}}

resource "google_cloud_tasks_queue" "mail" {{
  name     = "mail"
  project  = "shop"
  location = "us-central1"

  rate_limits {{
    max_dispatches_per_second = 0.1
  }}

  retry_config {{
    max_attempts = 5
  }}

  app_engine_routing_override {{
    service = "worker"
    version = "v2"
  }}
}}

import {{
  to = google_cloud_tasks_queue.queue_2nd_try
  id = "{NAME}2nd-try"
}}

resource "google_cloud_tasks_queue" "queue_2nd_try" {{
  name     = "2nd-try"
  project  = "shop"
  location = "us-central1"

  retry_config {{
    max_attempts = -1
  }}
}}
"""
    )


def calls_of(script, *, exists):
    """Run a script in bash, where a function stands in for gcloud and prints its arguments."""
    stub = f"""gcloud() {{
      if [ "$3" = describe ]; then return {int(not exists)}; fi
      printf '%s\\0' "${{@:3}}"; printf '\\1'
    }}\n"""
    done = subprocess.run(["bash", "-c", stub + script], capture_output=True, check=True)
    return [call.split("\0")[:-1] for call in done.stdout.decode().split("\1")[:-1]]


def test_the_script_updates_a_queue_that_exists_and_creates_one_that_does_not(repo):
    queues = [
        {"name": NAME + "a", "retryConfig": {"maxAttempts": -1}, "state": "PAUSED"},
        {"name": NAME + "plain"},
    ]
    script = converted(repo.write({"live.json": queues}), "live.json", "gcloud").out
    place = ["--project=shop", "--location=us-central1"]
    assert calls_of(script, exists=True) == [
        ["update", "a", "--max-attempts=unlimited", *place],
        ["pause", "a", *place],
    ]
    assert [call[:2] for call in calls_of(script, exists=False)] == [
        ["create", "a"],
        ["pause", "a"],
        ["create", "plain"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "$(touch made) `touch made` $HOME 'a' \"b\" \\",
        "${a} $${b} %{ if c } {{ d }} <E> _F_",
        "a,b;c: é",
    ],
)
def test_users_text_stays_text(repo, text):
    target = {
        "uriOverride": {"host": "a.test", "queryOverride": {"queryParams": "a=1,2;3"}},
        "headerOverrides": [{"header": {"key": "X-Note", "value": "TEXT"}}],
    }
    escaped = "".join(f"\\u{ord(char):04x}" for char in text)
    repo.write(
        {"q.json": json.dumps({"name": NAME + "q", "httpTarget": target}).replace("TEXT", escaped)}
    )
    (call,) = calls_of(converted(repo, "q.json", "gcloud").out, exists=True)
    assert f"--http-header-override=X-Note:{text}" in call
    assert not (repo.path / "made").exists()
    (queue,) = json.loads(converted(repo, "q.json", "json").out)
    assert queue["httpTarget"]["headerOverrides"][0]["header"]["value"] == text
    converted(repo, "q.json", "terraform")
    assert repo.json("diff", "q.json", FILES["terraform"])["same"]


def test_what_is_not_kept_is_listed_with_its_consequence(repo):
    text = "total_storage_limit: 1G\nqueue:\n- {name: a, rate: 1/s, bucket_size: 200}\n"
    repo.write({"queue.yaml": text + "- {name: b, rate: 0/s}\n"})
    result = converted(repo, "queue.yaml", "terraform")
    assert 'desired_state = "PAUSED"' in result.out
    for said in ("fewer tasks may start", "after 31 days", "storage limit of 1G", "rate of 0 (b)"):
        assert said in result.err


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("queue.yaml", "queue:\n- {name: a, rate: 1/s}\n- {name: b, mode: pull}\n", "pull queue"),
        (
            "queue.yaml",
            "queue:\n- {name: a, rate: 1/s}\n- {name: b, rate: 900/s}\n",
            "queue.yaml:3",
        ),
        ("queue.yaml", "queue:\n- name: a\n  rate: $RATE\n  bucket_size: 1\n", "depends on $RATE"),
        ("queue.yaml", "queue:\n- name: a-$ENV\n  rate: 1/s\n", "depends on a-$ENV"),
        ("queue.yaml", "queue:\n- {name: a, rate: 1/s}\n$MORE\n", "$MORE"),
        ("q.sh", "gcloud tasks queues update a --max-attempts=3\n", "only updated"),
        ("q.json", {"name": "projects/$P/locations/us-east1/queues/a"}, "depends on $P"),
        ("q.json", [{"name": NAME + "a"}] * 2, "also defined"),
        ("m.json", {"name": "m", "defaultService": "global/backendServices/a"}, "found no queue"),
        (
            "q.json",
            {
                "name": NAME + "a",
                "httpTarget": {"headerOverrides": [{"header": {"key": "a", "value": "b"}}]},
            },
            "cannot be written as gcloud",
        ),
    ],
)
def test_what_cannot_be_converted_gives_no_output(repo, name, text, said):
    result = repo.write({name: text}).run("convert", name, "--to", "gcloud")
    assert (result.code, result.out) == (2, "")
    assert said in result.err


def test_the_push_queues_can_be_picked_out(repo):
    path = ROOT / "fixtures/queues/app-engine"
    queues = json.loads(converted(repo, path, "json", "--queue", "mail", *PLACE).out)
    assert [queue["name"] for queue in queues] == [NAME + "mail"]


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("project", ["shop", "shop-script", "shop-terraform"])
def test_every_dialect_converts_to_every_format(repo, project, format):
    converted(repo, ROOT / "fixtures" / project, format)
    assert repo.json("diff", ROOT / "fixtures/shop/queues", FILES[format])["same"]


def test_more_queues_than_a_reader_takes_at_once(repo):
    entries = "".join(f"- {{name: q{n}, rate: {n % 400 + 1}/s}}\n" for n in range(1100))
    repo.write({"queue.yaml": f"queue:\n{entries}"})
    assert converted(repo, "queue.yaml", "gcloud").out.count("\ncreate_or_update q") == 1100


@pytest.mark.parametrize("format", FILES)
def test_what_is_not_read_back_differs_only_in_names_and_digits(repo, monkeypatch, format):
    pick = random.Random(17)
    queues = [
        {
            "name": f"job-{number}",
            "rate": f"{pick.randint(1, 500)}/s",
            "target": pick.choice(["worker", f"v{pick.randint(1, 9)}.worker"]),
            "retry_parameters": {
                "task_retry_limit": pick.randint(0, 120),
                "min_backoff_seconds": pick.choice([0.1, 0.25, pick.randint(1, 99)]),
            },
        }
        for number in range(250)
    ]
    repo.write({"queue.yaml": {"queue": queues}})
    read = []
    open_text = proof.open_workspaces

    def record(paths, options, texts):
        read.extend(text.decode() for text in texts.values())
        return open_text(paths, options, texts)

    monkeypatch.setattr(proof, "_ALWAYS_READ", 0)
    monkeypatch.setattr(proof, "open_workspaces", record)
    printed = converted(repo, "queue.yaml", format, *PLACE).out

    def forms(text):
        lines = re.sub(r"job[-_]\d+", "job", text).splitlines()
        return {re.sub("[2-9]", "1", line).rstrip(", \\") for line in lines}

    assert sum(map(len, read)) < len(printed) / 2
    assert forms(printed) == forms("\n".join(read))
    accepted = ("--ignore", "burst size", "--ignore", "retention")
    assert repo.json("diff", "queue.yaml", FILES[format], *accepted)["same"]


def api_queues(*overrides):
    targets = ({"uriOverride": {"host": "a.test", **each}} for each in overrides)
    return [{"name": f"{NAME}q{n}", "httpTarget": each} for n, each in enumerate(targets)]


def listed_queues(*limits):
    retries = ({"task_retry_limit": limit} for limit in limits)
    entries = ({"rate": "1/s", "retry_parameters": each} for each in retries)
    return {"queue": [{"name": f"q{n}", **each} for n, each in enumerate(entries)]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.json", api_queues(*[{}] * 101, {"pathOverride": {}})),
        ("queue.yaml", listed_queues(*[1111111111] * 101, 2**31 - 1)),
    ],
)
def test_a_queue_that_cannot_be_written_is_refused_at_the_end_of_a_long_list(repo, name, content):
    result = repo.write({name: content}).run("convert", name, "--to", "gcloud")
    assert (result.code, result.out) == (2, "")
    assert 'queue "q101" cannot be written as gcloud' in result.err


SECRET_TARGET = {
    "httpMethod": "POST",
    "uriOverride": {"host": "a.example", "queryOverride": {"queryParams": "a=1,2&sig=Zq7query"}},
    "headerOverrides": [
        {"header": {"key": "X-Api-Key", "value": "Zq7header"}},
        {"header": {"key": "X-Upstream", "value": "Bearer Zq7bearer"}},
        {"header": {"key": "X-Team", "value": "payments"}},
    ],
}


@pytest.mark.parametrize("format", FILES)
def test_a_secret_becomes_a_variable(repo, format):
    repo.write({"q.json": [{"name": NAME + name, "httpTarget": SECRET_TARGET} for name in "ab"]})
    result = converted(repo, "q.json", format)
    assert "Zq7" not in result.out + result.err
    assert "payments" in result.out
    assert "set queue_query_params, queue_x_api_key and queue_x_upstream " in result.err.lower()
    assert ("sensitive = true" in result.out) == (format == "terraform")
    if format != "terraform":
        values = {"QUERY_PARAMS": "a=1,2&sig=Zq7query", "X_API_KEY": "Zq7header"}
        values["X_UPSTREAM"] = "Bearer Zq7bearer"
        flags = [f"--var=QUEUE_{name}={value}" for name, value in values.items()]
        assert repo.json("diff", "q.json", FILES[format], *flags)["same"]


def test_a_module_that_may_hold_queues_is_named(repo):
    text = 'resource "google_cloud_tasks_queue" "a" {\n name = "a"\n location = "us-east1"\n}\n'
    text += 'module "more" {\n source = "GoogleCloudPlatform/cloud-tasks/google"\n}\n'
    assert "module.more" in converted(repo.write({"in/main.tf": text}), "in", "json").err


def optional(**fields):
    return st.fixed_dictionaries({}, optional=fields)


RETRIES = optional(
    task_retry_limit=st.integers(0, 200),
    task_age_limit=st.builds("{}{}".format, st.integers(1, 400), st.sampled_from("smhd")),
    min_backoff_seconds=st.sampled_from([0, 0.1, 0.25, 1, 30]),
    max_backoff_seconds=st.sampled_from([0, 30, 45.5, 3600, 86400]),
    max_doublings=st.integers(0, 20),
)
RATES = st.builds("{}/{}".format, st.sampled_from([0.5, 1, 7, 100, 500]), st.sampled_from("smhd"))
OTHERS = optional(
    bucket_size=st.integers(0, 500),
    max_concurrent_requests=st.integers(0, 6000),
    target=st.sampled_from(["worker", "v1.worker"]),
    retry_parameters=RETRIES,
)


@settings(max_examples=30)
@given(rate=RATES, others=OTHERS)
def test_a_generated_queue_keeps_its_rates_limits_and_retries(repo, rate, others):
    repo.write({"queue.yaml": {"queue": [{"name": "q", "rate": rate, **others}]}})
    wanted = behaviour(repo, "queue.yaml", "q")
    for format, path in FILES.items():
        converted(repo, "queue.yaml", format)
        assert behaviour(repo, path, "q") == wanted
        accepted = ("--ignore", "burst size", "--ignore", "retention")
        assert repo.json("diff", "queue.yaml", path, *accepted)["same"]


def test_terraform_has_a_blank_line_between_blocks(repo):
    override = {"pathOverride": {"path": "/a"}, "queryOverride": {"queryParams": "b"}}
    repo.write({"q.json": {"name": NAME + "q", "httpTarget": {"uriOverride": override}}})
    assert "      }\n\n      query_override {" in converted(repo, "q.json", "terraform").out
