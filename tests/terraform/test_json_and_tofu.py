"""Terraform's JSON syntax and OpenTofu's file names."""

import json

import pytest

from tests.terraform.support import places, queue, rate, rates


def in_json(body, **others):
    mail = {"name": "mail", "location": "us-central1", **body}
    return {"resource": {"google_cloud_tasks_queue": {"mail": mail}}, **others}


def limit(value):
    return {"rate_limits": {"max_dispatches_per_second": value}}


@pytest.mark.parametrize(
    "body",
    [
        limit(7),
        {"rate_limits": [{"//": "a comment", "max_dispatches_per_second": 7}], "//": {"a": 1}},
        limit("${var.o.rate}"),
        limit('${lookup(local.rates, "mail")}'),
        limit("%{ if true }7%{ endif }"),
        {
            "dynamic": {
                "rate_limits": {
                    "for_each": [7],
                    "iterator": "it",
                    "content": {"max_dispatches_per_second": "${it.value}"},
                }
            }
        },
        {**limit(7), "retry_config": None, "lifecycle": {"ignore_changes": ["name"]}},
    ],
)
def test_ways_to_write_a_value(repo, body):
    variable = {"o": {"type": "object({rate = optional(number, 7)})", "default": {}}}
    repo.write({"main.tf.json": in_json(body, variable=variable, locals=[{"rates": {"mail": 7}}])})
    assert rates(repo) == {"mail": 7}
    assert repo.failures() == []


def test_a_default_is_no_template(repo):
    document = in_json({"name": "${var.n}"}, variable={"n": {"default": "${x}"}})
    assert ("invalid-queue-name", "error") in repo.write({"m.tf.json": document}).failures()


def test_a_block_type_may_repeat(repo):
    first, second = json.dumps(in_json(limit(1))), json.dumps(in_json(limit(2)))
    text = first[:-1] + "," + second[1:].replace("mail", "sms")
    assert rates(repo.write({"main.tf.json": text})) == {"mail": 1, "sms": 2}


def test_json_calls_and_overrides_hcl(repo):
    repo.write({"m/main.tf": 'variable "r" {}\n' + queue(rate("var.r"))})
    repo.write({"main.tf.json": {"module": {"m": {"source": "./m", "r": 9000}}}})
    (finding,) = [f for f in repo.findings("main.tf.json") if f["severity"] == "error"]
    assert places(finding)[0] == ("main.tf.json", 5)
    assert rates(repo.write({"m/override.tf.json": in_json(limit(3))})) == {"mail": 3}


def test_a_safe_fix_leaves_json(repo):
    limits = {"max_dispatches_per_second": 5, "max_burst_size": 3}
    repo.write({"main.tf.json": in_json({"rate_limits": limits})}).run("check", "--fix")
    assert json.loads((repo.path / "main.tf.json").read_text()) == in_json(limit(5))


@pytest.mark.parametrize(
    "text",
    [
        '{"resource": {"google_cloud_tasks_queue": {',
        '["google_cloud_tasks_queue", {"google_cloud_tasks_queue": 1}]',
    ],
)
def test_a_broken_file_is_reported(repo, text):
    assert repo.write({"main.tf.json": text}).failures() == [("syntax-error", "error")]


def test_a_malformed_template_is_unknown(repo):
    assert rates(repo.write({"main.tf.json": in_json(limit("${1 +"))})) == {"mail": None}


def test_a_tofu_file_replaces_its_namesake(repo):
    repo.write({"a.tf": queue(rate(9000)), "a.tofu": queue(rate("local.r"))})
    repo.write({"b.tf.json": {"locals": {"r": 1}}, "b.tofu.json": {"locals": {"r": 2}}})
    assert rates(repo) == {"mail": 2}
    assert [each["path"] for each in repo.json("check")["skipped"]] == ["a.tf"]


def test_a_hidden_file_is_no_part_of_the_module(repo):
    repo.write({"a.tf": queue(), ".b.tf": queue(rate(9000))})
    assert (repo.json("check")["skipped"], repo.failures()) == ([], [])


def test_the_languages_own_blocks_are_blocks(repo):
    own = {"timeouts": {"create": "1m"}, "provisioner": {"local-exec": {"command": "true"}}}
    own |= {"lifecycle": {"ignore_changes": ["name"]}, "connection": {"host": "a"}}
    moved = {"from": "google_cloud_tasks_queue.old", "to": "google_cloud_tasks_queue.mail"}
    hcl = queue('lifecycle { ignore_changes = [name] }\nconnection { host = "a" }', label="old")
    repo.write({"old/a.tf": hcl, "new/a.tf.json": in_json(own, moved=moved)})
    assert repo.run("diff", "old", "new").code == 0


def test_a_provisioner_is_compared(repo):
    for side in ("pause", "resume"):
        command = {"local-exec": {"command": f"gcloud tasks queues {side} mail"}}
        repo.write({f"{side}/a.tf.json": in_json({"provisioner": command})})
    assert "the provisioner of" in repo.run("diff", "pause", "resume").out


def test_the_providers_version_is_read(repo):
    service = {"name": "web", "outlier_detection": {"consecutive_errors": 4}}
    document = {"resource": {"google_compute_backend_service": {"web": service}}}
    assert repo.write({"a.tf.json": document}).failures() == []
    required = {"terraform": {"required_providers": {"google": {"version": "~> 7.0"}}}}
    assert repo.write({"b.tf.json": required}).failures() != []


def test_a_dynamic_block_may_stand_in_a_nested_one(repo):
    inner = {"uri_override": {"for_each": ["a.com"], "content": {"host": "${uri_override.value}"}}}
    repo.write({"a.tf.json": in_json({"http_target": {"dynamic": inner}})})
    assert repo.json("dry-run", "--queue", "mail")["queues"][0]["target"]["host"] == "a.com"


def test_the_content_of_a_dynamic_block_has_the_blocks_of_its_type(repo):
    path = {"path_override": {"for_each": ["/a"], "content": {"path": "${path_override.value}"}}}
    target = {"for_each": [1], "content": {"uri_override": {"dynamic": path}}}
    repo.write({"a.tf.json": in_json({"dynamic": {"http_target": target}})})
    assert repo.json("dry-run", "--queue", "mail")["queues"][0]["target"]["path"] == "/a"


@pytest.mark.parametrize(
    ("body", "marked"),
    [
        ({"rate_limits": [{}, {}]}, "{"),
        ({"dynamic": {"rate_limits": {"for_each": [1, 2], "content": {}}}}, '"rate_limits"'),
        ({"state": "PAUSED"}, '"state"'),
    ],
)
def test_a_block_is_marked_at_its_key_or_in_a_list_at_its_brace(repo, body, marked):
    (finding,) = repo.write({"a.tf.json": in_json(body)}).findings()
    line = (repo.path / "a.tf.json").read_text().splitlines()[finding["line"] - 1]
    assert line[finding["column"] - 1 : finding["end_column"] - 1] == marked


@pytest.mark.parametrize(
    ("value", "failures"), [("${var.a}", []), ([{}, "${var.a}"], [("repeated-block", "error")])]
)
def test_a_block_that_is_no_object_is_not_dropped(repo, value, failures):
    repo.write({"a.tf.json": in_json({"rate_limits": value}, variable={"a": {}})})
    assert (rates(repo), repo.failures()) == ({"mail": None}, failures)
