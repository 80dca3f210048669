"""Plans in the shape that Terraform's JSON output format describes."""

import json
import re

import pytest

from tests.support import ROOT, trafficlint

QUEUE, MAP = "google_cloud_tasks_queue", "google_compute_url_map"
SERVICE = "google_compute_backend_service"
MAIL = {"name": "mail", "location": "us-central1", "project": "shop"}


def change(address, after, before=None, **marks):
    actions = ["update" if before and after else "create" if after else "delete"]
    return {
        "address": address,
        "mode": "managed",
        "type": re.search(r"google_\w+", address)[0],
        "change": {"actions": actions, "before": before, "after": after, **marks},
    }


def write_plan(repo, *changes, **root_module):
    plan = {"format_version": "1.2", "terraform_version": "1.9.5", "resource_changes": changes}
    plan["configuration"] = {"root_module": root_module}
    return repo.write({"plan.json": json.dumps(plan, separators=(",", ":")).encode()})


def references(*longest):
    """Terraform lists each reference with its shorter forms."""
    ends = ((each, end.start()) for each in longest for end in re.finditer(r"[.\[]|$", each))
    return {"references": [each[:end] for each, end in ends if "." in each[:end]][::-1]}


def new_service(address, name, scheme="EXTERNAL_MANAGED"):
    after = {"name": name, "project": "shop", "load_balancing_scheme": scheme, "backend": []}
    return change(address, after, after_unknown={"id": True, "protocol": True, "cdn_policy": True})


def new_map(address=f"{MAP}.site"):
    after = {"name": "site", "project": "shop", "host_rule": [], "default_url_redirect": []}
    return change(address, after, after_unknown={"default_service": True, "self_link": True})


def default_backend(repo):
    answer = repo.json("dry-run", "plan.json", "--url", "https://example.com/")
    return answer["backends"][0]["name"] if answer["outcome"] == "forward" else answer["outcome"]


def test_a_finding_on_a_block_points_at_its_name(repo):
    after = {"name": "web", "load_balancing_scheme": "EXTERNAL"}
    after["outlier_detection"] = [{"consecutive_errors": 4}]
    (finding,) = write_plan(repo, change(f"{SERVICE}.web", after)).findings()
    text = (repo.path / "plan.json").read_text()
    assert text[finding["column"] - 1 : finding["end_column"] - 1] == '"outlier_detection"'


def test_a_second_plan_in_one_file_is_not_passed_over(repo):
    one = (write_plan(repo, change(f"{QUEUE}.mail", MAIL)).path / "plan.json").read_bytes()
    assert repo.write({"plan.json": one * 2}).failures() == [("syntax-error", "error")]


def test_a_plan_with_a_list_for_a_key_is_a_syntax_error(repo):
    text = (write_plan(repo, change(f"{QUEUE}.mail", MAIL)).path / "plan.json").read_text()
    repo.write({"plan.json": text.replace('"configuration":', "[]")[:-1]})
    assert repo.failures() == [("syntax-error", "error")]


def test_a_finding_names_the_address_and_points_at_the_value(repo):
    address = f'module.jobs["eu"].{QUEUE}.this[0]'
    write_plan(repo, change(address, MAIL | {"rate_limits": [{"max_dispatches_per_second": 900}]}))
    (finding,) = repo.findings()
    assert finding["message"].startswith(f"{address}: `max_dispatches_per_second`")
    text = (repo.path / "plan.json").read_text()
    assert text[finding["column"] - 1 : finding["end_column"] - 1] == "900"


def test_what_only_means_unset_is_absent(repo):
    match = {
        "prefix_match": "/",
        "full_path_match": "",
        "regex_match": "",
        "ignore_case": False,
        "metadata_filters": [],
        "header_matches": [
            {"header_name": "x", "exact_match": "1", "present_match": False, "range_match": []}
        ],
    }
    web = "https://www.googleapis.com/compute/v1/projects/shop/global/backendServices/web"
    rule = {"priority": 1, "service": web, "match_rules": [match], "url_redirect": []}
    matcher = {"name": "m", "default_service": web, "path_rule": [], "route_rules": [rule]}
    url_map = {"name": "site", "default_service": web, "path_matcher": [matcher], "map_id": 7}
    url_map |= {"host_rule": [{"hosts": ["*"], "path_matcher": "m", "description": ""}]}
    limits = {"max_burst_size": 100, "max_concurrent_dispatches": 0, "max_dispatches_per_second": 5}
    queue = MAIL | {"state": "RUNNING", "rate_limits": [limits], "timeouts": None}
    write_plan(repo, change(f"{MAP}.a", url_map, url_map), change(f"{QUEUE}.a", queue, queue))
    report = repo.json("check")
    assert (report["findings"], report["checked"]) == ([], ["plan.json"])
    assert repo.json("dry-run")["queues"][0]["max_concurrent_dispatches"] == 1000


def test_a_value_that_google_fills_in_is_the_default_and_a_computed_one_is_unknown(repo):
    unknown = {"retry_config": [{"max_attempts": True, "min_backoff": True}], "rate_limits": True}
    retry = [{"max_attempts": references("random_integer.n.result")}]
    write_plan(
        repo,
        change(f"{QUEUE}.mail", MAIL | {"retry_config": [{}]}, after_unknown=unknown),
        resources=[{"address": f"{QUEUE}.mail", "expressions": {"retry_config": retry}}],
    )
    (queue,) = repo.json("dry-run")["queues"]
    assert (queue["max_dispatches_per_second"], queue["min_backoff"]) == (500, 0.1)
    assert queue["max_attempts"] is None


def test_a_block_that_may_exist_proves_nothing(repo):
    planned = change(f"{MAP}.a", {"name": "a"}, after_unknown={"default_url_redirect": True})
    write_plan(repo, planned, resources=[{"address": f"{MAP}.a", "expressions": {}}])
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("written", "backend"),
    [
        ([f'{SERVICE}.all["b"].id'], "b"),
        ([f"{SERVICE}.all", "each.key"], "a"),
        (["module.web.link"], "inner"),
        ([f'{SERVICE}.all["b"].id', "var.fallback"], "depends"),
        (["local.service"], "depends"),
    ],
)
def test_references_are_recovered_from_the_configuration(repo, written, backend):
    output = {"link": {"expression": references(f"{SERVICE}.this.self_link")}}
    write_plan(
        repo,
        new_map(f'{MAP}.site["a"]'),
        *(new_service(f'{SERVICE}.all["{key}"]', key) for key in "ab"),
        new_service(f"module.web.{SERVICE}.this", "inner"),
        resources=[
            {"address": f"{MAP}.site", "expressions": {"default_service": references(*written)}}
        ],
        module_calls={"web": {"module": {"outputs": output}}},
    )
    answer = repo.json("dry-run", "plan.json", "--url", "https://example.com/")
    names = [each["name"] for each in answer["backends"] if not each["name"].startswith("$")]
    assert names == ([] if backend == "depends" else [backend])


def test_a_reference_is_followed_into_nested_modules(repo):
    inner = {"address": f"{MAP}.site", "expressions": {"default_service": references("var.b")}}
    nested = {"expressions": {"b": references("var.a")}, "module": {"resources": [inner]}}
    outer = {"a": references(f"{SERVICE}.web.id")}
    write_plan(
        repo,
        new_map(f"module.outer[0].module.nested.{MAP}.site"),
        new_service(f"{SERVICE}.web", "web"),
        module_calls={
            "outer": {"expressions": outer, "module": {"module_calls": {"nested": nested}}}
        },
    )
    assert default_backend(repo) == "web"


def test_backends_are_paired_with_their_blocks_whatever_the_order(repo):
    group, groups = "google_compute_instance_group", "google_compute_network_endpoint_group"
    backends = [{"balancing_mode": "RATE", "max_rate": 5}, {"balancing_mode": "UTILIZATION"}]
    after = {"name": "web", "load_balancing_scheme": "EXTERNAL_MANAGED", "backend": backends}
    after["health_checks"] = ["global/healthChecks/web"]
    blocks = [
        {"group": references(f"{groups}.a.id")},
        {"group": references(f"{group}.b.id"), "balancing_mode": {"constant_value": "RATE"}},
    ]
    write_plan(
        repo,
        change(f"{SERVICE}.web", after, after_unknown={"backend": [{"group": True}] * 2}),
        change(
            f"{groups}.a", {"name": "a", "zone": "z", "network_endpoint_type": "GCE_VM_IP_PORT"}
        ),
        change(f"{group}.b", {"name": "b", "zone": "z"}),
        resources=[{"address": f"{SERVICE}.web", "expressions": {"backend": blocks}}],
    )
    assert any("UTILIZATION" in finding["message"] for finding in repo.findings())


@pytest.mark.parametrize(
    "marks",
    [
        {"after_sensitive": {"http_target": [{"uri_override": [{"host": True}]}]}},
        {"before_sensitive": {"http_target": True}},
        {"after_sensitive": True},
    ],
)
def test_sensitive_values_are_never_printed(repo, marks):
    def queue(host, rate):
        target = [{"uri_override": [{"host": host}]}]
        return MAIL | {"http_target": target, "rate_limits": [{"max_dispatches_per_second": rate}]}

    iap = {"name": "web", "iap": [{"enabled": True, "oauth2_client_secret": "hunter2"}]}
    write_plan(
        repo,
        change(f"{QUEUE}.mail", queue("https://hunter2", 0.5), queue("hunter2.old", 5), **marks),
        change(f"{SERVICE}.web", iap, {"name": "web"}),
    )
    for command in (["check", "--cmek"], ["dry-run"], ["diff"]):
        for format in ("text", "json"):
            result = repo.run(*command, "plan.json", "--format", format)
            assert result.code < 2
            assert "hunter2" not in result.out + result.err


def test_a_deleted_resource_is_not_checked(repo):
    broken = MAIL | {"rate_limits": [{"max_dispatches_per_second": 900}]}
    assert write_plan(repo, change(f"{QUEUE}.mail", None, broken)).findings() == []


def test_a_state_is_read_too(repo):
    resource = {"address": f"module.a.{QUEUE}.mail", "type": QUEUE, "values": MAIL}
    values = {"root_module": {"child_modules": [{"address": "module.a", "resources": [resource]}]}}
    repo.write({"state.json": {"format_version": "1.0", "values": values}})
    assert [queue["name"] for queue in repo.json("dry-run")["queues"]] == ["mail"]


def test_a_truncated_plan_is_a_finding_and_is_not_quoted(repo):
    write_plan(repo, change(f"{QUEUE}.mail", MAIL | {"token": "hunter2"}))
    repo.write({"plan.json": (repo.path / "plan.json").read_bytes()[:-40]})
    assert repo.failures() == [("syntax-error", "error")]
    assert "hunter2" not in repo.run("check").out


def test_a_plan_with_nothing_of_ours_is_skipped(repo):
    write_plan(repo, change("google_storage_bucket.a", {"name": "a", "note": QUEUE}))
    assert repo.json("check", "--allow-empty", "plan.json")["checked"] == []


def test_diff_compares_before_and_after():
    result = trafficlint("diff", ROOT / "fixtures/terraform-plan/plan.json", "--format", "json")
    assert result.code == 1
    assert any("mail" in change["resource"] for change in result.json["changes"])


@pytest.mark.parametrize("opening", [{}, {"applyable": True}, {"checks": [{"address": {}}]}])
def test_a_plan_with_sorted_keys_is_still_a_plan(repo, opening):
    fast = MAIL | {"rate_limits": [{"max_dispatches_per_second": 900}]}
    plan = json.loads((write_plan(repo, change(f"{QUEUE}.q", fast)).path / "plan.json").read_text())
    repo.write({"plan.json": json.dumps(plan | opening, indent=2, sort_keys=True)})
    assert [severity for _, severity in repo.failures()] == ["error"]


def test_nan_in_a_plan_is_a_syntax_error(repo):
    after = MAIL | {"rate_limits": [{"max_dispatches_per_second": float("nan")}]}
    write_plan(repo, change(f"{QUEUE}.mail", after))
    assert repo.failures() == [("syntax-error", "error")]
    assert repo.run("diff", "plan.json").code == 2


@pytest.mark.parametrize(("keys", "backend"), [(["web"], "web"), (["web", "api"], "depends")])
def test_a_reference_to_a_block_means_its_only_instance(repo, keys, backend):
    services = [new_service(f'{SERVICE}.s["{key}"]', key) for key in keys]
    link = {"default_service": references(f"{SERVICE}.s", "var.chosen")}
    configured = [{"address": f"{MAP}.site", "expressions": link}]
    assert default_backend(write_plan(repo, *services, new_map(), resources=configured)) == backend


def test_a_module_may_be_called_data(repo):
    fast = MAIL | {"rate_limits": [{"max_dispatches_per_second": 900}]}
    read = change(f"data.{QUEUE}.theirs", fast) | {"mode": "data"}
    (finding,) = write_plan(repo, read, change(f"module.data.{QUEUE}.mail", fast)).findings()
    assert finding["message"].startswith(f"module.data.{QUEUE}.mail: ")


def test_a_sensitive_zero_is_not_given_away_as_unset(repo):
    after = MAIL | {"retry_config": [{"max_doublings": 0}]}
    marks = {"after_sensitive": {"retry_config": [{"max_doublings": True}]}}
    write_plan(repo, change(f"{QUEUE}.mail", after, **marks))
    assert "the sensitive" in repo.run("dry-run", "--queue", "mail").out
