"""Plans in the shape that Terraform's JSON output format describes."""

import json
import re

import pytest

from tests.support import ROOT, trafficlint
from trafficlint.dialects.terraform.plan import load_plan
from trafficlint.model.facts import Facts
from trafficlint.source import Source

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
        ([f'{SERVICE}.all["a"].id', f'{SERVICE}.all["b"].id'], "depends"),
        ([f"{SERVICE}.all", "var.key"], "depends"),
        ([f'{SERVICE}.all["b"].id', "count.index"], "b"),
        ([f'{SERVICE}.all["b"].name'], "depends"),
        ([f"{SERVICE}.none.id"], "depends"),
        ([f"data.{SERVICE}.found.id"], "found"),
        (["module.web.link[0]"], "depends"),
        (["module.web.link.id"], "depends"),
        (["module.web"], "depends"),
    ],
)
def test_references_are_recovered_from_the_configuration(repo, written, backend):
    output = {"link": {"expression": references(f"{SERVICE}.this.self_link")}}
    write_plan(
        repo,
        new_map(f'{MAP}.site["a"]'),
        *(new_service(f'{SERVICE}.all["{key}"]', key) for key in "ab"),
        new_service(f"module.web.{SERVICE}.this", "inner"),
        new_service(f"data.{SERVICE}.found", "found") | {"mode": "data"},
        resources=[
            {"address": f"{MAP}.site", "expressions": {"default_service": references(*written)}}
        ],
        module_calls={"web": {"module": {"outputs": output}}},
    )
    answer = repo.json("dry-run", "plan.json", "--url", "https://example.com/")
    names = [each["name"] for each in answer["backends"] if not each["name"].startswith("$")]
    assert names == ([] if backend == "depends" else [backend])


@pytest.mark.parametrize(
    ("written", "backend"), [("var.b", "web"), ("var.b.id", "depends"), ("var.b[0]", "depends")]
)
def test_a_reference_is_followed_into_nested_modules(repo, written, backend):
    inner = {"address": f"{MAP}.site", "expressions": {"default_service": references(written)}}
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
    assert default_backend(repo) == backend


def test_references_that_go_in_a_circle_are_unknown(repo):
    call = {"expressions": {"a": references("module.m.o")}}
    call["module"] = {"outputs": {"o": {"expression": references("var.a")}}}
    site = {"address": f"{MAP}.site", "expressions": {"default_service": references("module.m.o")}}
    write_plan(repo, new_map(), resources=[site], module_calls={"m": call})
    assert default_backend(repo) == "depends"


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


def marked(repo, place):
    return (repo.path / "plan.json").read_text()[place["column"] - 1 : place["end_column"] - 1]


def planned(repo):
    """The tree of the first resource."""
    source = Source("plan.json", (repo.path / "plan.json").read_text())
    return load_plan(source, Facts()).resources[0].node


def test_a_finding_about_a_whole_resource_points_at_its_address(repo):
    write_plan(repo, change(f"{QUEUE}.a", MAIL), change(f"{MAP}.site", {"description": "a"}))
    assert {marked(repo, each) for each in repo.findings()} == {f'"{MAP}.site"'}


def test_a_finding_on_one_of_several_blocks_points_at_its_brace(repo):
    limits = [{"max_dispatches_per_second": 1}, {"max_dispatches_per_second": 2}]
    (finding,) = write_plan(repo, change(f"{QUEUE}.a", MAIL | {"rate_limits": limits})).findings()
    assert [marked(repo, place) for place in (finding, *finding["related"])] == ["{", "{"]


@pytest.mark.parametrize(("good", "bad", "first"), [('"shop"', "NaN", "N"), ('"shop"', "'a'", "'")])
def test_a_syntax_error_points_at_the_mistake(repo, good, bad, first):
    text = (write_plan(repo, change(f"{QUEUE}.a", MAIL)).path / "plan.json").read_text()
    (finding,) = repo.write({"plan.json": text.replace(good, bad)}).findings()
    assert marked(repo, finding) == first


def test_a_deposed_object_is_not_checked(repo):
    fast = MAIL | {"rate_limits": [{"max_dispatches_per_second": 900}]}
    old = change(f"{QUEUE}.a", fast) | {"deposed": "00000001"}
    assert write_plan(repo, change(f"{QUEUE}.a", MAIL), old).findings() == []


def test_a_plan_cut_down_to_its_planned_values_is_read(repo):
    values = {"root_module": {"resources": [{"type": QUEUE, "values": MAIL}]}}
    repo.write({"plan.json": {"format_version": "1.2", "planned_values": values}})
    assert [queue["name"] for queue in repo.json("dry-run")["queues"]] == ["mail"]
    repo.write({"plan.json": {"format_version": "1.2", "prior_state": {"values": values}}})
    assert repo.json("check", "--allow-empty")["resources"] == []


@pytest.mark.parametrize(("actions", "code"), [(["update"], 0), (["delete", "create"], 1)])
def test_a_replacement_is_a_change_and_a_move_is_none(repo, actions, code):
    moved = change(f"{QUEUE}.post", MAIL, MAIL, actions=actions)
    write_plan(repo, moved | {"previous_address": f"{QUEUE}.mail"})
    assert repo.run("diff", "plan.json").code == code


def test_a_value_after_an_empty_one_is_hidden_too(repo):
    override = {"scheme": "", "host": "hunter2", "port": None}
    marks = {"after_sensitive": {"http_target": [{"uri_override": [{"host": True}]}]}}
    after = MAIL | {"http_target": [{"uri_override": [override]}]}
    host = planned(write_plan(repo, change(f"{QUEUE}.a", after, **marks)))
    host = host["httpTarget"]["uriOverride"]["host"]
    assert host.unknown
    assert not host.is_gap


@pytest.mark.parametrize(
    ("name", "field", "expressions", "state"),
    [
        ("timeout_sec", "timeoutSec", {}, "unset"),
        ("timeout_sec", "timeoutSec", None, "may be set"),
        ("timeout_sec", "timeoutSec", {"timeout_sec": references("var.a")}, "set"),
        ("outlier_detection", "outlierDetection", {}, "may be set"),
        ("cdn_policy", "cdnPolicy", None, "unset"),
        ("health_checks", "healthChecks", {"health_checks": references("local.a")}, "may be set"),
    ],
)
def test_what_is_known_after_apply_is_set_only_if_it_is_written(
    repo, name, field, expressions, state
):
    service = change(f"{SERVICE}.web", {"name": "web"}, after_unknown={name: True, "project": True})
    configured = [] if expressions is None else [{"address": f"{SERVICE}.web"}]
    resources = [
        each | ({"expressions": expressions} if expressions else {}) for each in configured
    ]
    node = planned(write_plan(repo, service, resources=resources))[field]
    assert ("unset" if node.absent else "set" if node else "may be set") == state
    assert "project" not in repo.run("check").out


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("google_cloud_run_v2_service.w.uri", "google_cloud_run_v2_service.w.uri"),
        ("google_cloud_run_v2_service.w", f"{QUEUE}.a.http_target.0.uri_override.0.host"),
        ("random_pet.w.id", f"{QUEUE}.a.http_target.0.uri_override.0.host"),
    ],
)
def test_an_unknown_host_is_named_after_its_handler_or_its_place(repo, written, shown):
    def target(host):
        return {"http_target": [{"uri_override": [{"host": host}]}]}

    queue = change(f"{QUEUE}.a", MAIL | target(None), after_unknown=target(True))
    resources = [{"address": f"{QUEUE}.a", "expressions": target(references(written))}]
    node = planned(write_plan(repo, queue, resources=resources))
    assert str(node["httpTarget"]["uriOverride"]["host"].value) == f"${{{shown}}}"


@pytest.mark.parametrize("constant", [5, 5.0, "5"])
def test_each_backend_takes_the_block_whose_constants_it_has(repo, constant):
    group = "google_compute_instance_group"
    backends = [{"max_rate": 5}, {"max_rate": 5}, {"max_rate": 7}]
    blocks = [
        {"group": references(f"{group}.{name}.id"), "max_rate": {"constant_value": rate}}
        for name, rate in (("a", 9), ("b", constant), ("c", constant))
    ]
    unknown = {"backend": [{"group": True}] * 2}
    write_plan(
        repo,
        change(f"{SERVICE}.web", {"name": "web", "backend": backends}, after_unknown=unknown),
        *(change(f"{group}.{name}", {"name": name, "zone": "z"}) for name in "abc"),
        resources=[{"address": f"{SERVICE}.web", "expressions": {"backend": blocks}}],
    )
    groups = [each["group"].value for each in planned(repo)["backends"].items]
    assert groups == ["zones/z/instanceGroups/b", "zones/z/instanceGroups/c", None]


def test_an_unknown_differs_between_plans_with_other_variables(repo):
    limits = {"rate_limits": [{"max_dispatches_per_second": True}]}
    queue = change(f"{QUEUE}.a", MAIL | {"rate_limits": [{}]}, after_unknown=limits)
    plan = json.loads((write_plan(repo, queue).path / "plan.json").read_text())
    for name, rate in (("a", 1), ("b", 1), ("c", 2)):
        extra = {"variables": {"rate": {"value": rate}}, "timestamp": name}
        repo.write({f"{name}.json": plan | extra})
    assert [repo.run("diff", "a.json", other).code for other in ("b.json", "c.json")] == [0, 1]


@pytest.mark.parametrize(("written", "sent"), [({"constant_value": 0}, 0), (None, None)])
def test_a_zero_is_kept_where_it_is_written_or_always_sent(repo, written, sent):
    after = MAIL | {"retry_config": [{"max_doublings": 0}]}
    resource = {
        "address": f"{QUEUE}.a",
        "expressions": {"retry_config": [{"max_doublings": written}]},
    }
    write_plan(repo, change(f"{QUEUE}.a", after), resources=[resource])
    assert planned(repo)["retryConfig"]["maxDoublings"].value == sent
    write_plan(repo, change(f"{SERVICE}.a", {"name": "a", "backend": [{"capacity_scaler": 0}]}))
    assert planned(repo)["backends"].items[0]["capacityScaler"].value == 0


def test_a_project_that_the_provider_fills_in_is_not_unknown(repo):
    queue = change(f"{QUEUE}.a", MAIL | {"project": None}, after_unknown={"project": True})
    assert write_plan(repo, queue).run("convert", "plan.json", "--to", "terraform").code == 0


def test_a_link_to_a_resource_with_an_unknown_name_keeps_its_form(repo):
    site = {
        "address": f"{MAP}.site",
        "expressions": {"default_service": references(f"{SERVICE}.a.id")},
    }
    write_plan(repo, new_map(), change(f"{SERVICE}.a", {"name": None}), resources=[site])
    assert (
        str(planned(repo)["defaultService"].value)
        == f"global/backendServices/${{{SERVICE}.a.name}}"
    )


def test_blocks_that_a_dynamic_one_adds_to_are_not_paired(repo):
    limits = [{"max_dispatches_per_second": 1}] * 2
    resource = {"address": f"{QUEUE}.a", "expressions": {"rate_limits": [{}]}}
    write_plan(repo, change(f"{QUEUE}.a", MAIL | {"rate_limits": limits}), resources=[resource])
    assert repo.failures() == [("repeated-block", "error")]


def test_a_moved_resource_with_no_moved_block_is_another(repo):
    write_plan(repo, change(f"{QUEUE}.mail", MAIL))
    repo.write({"old.json": (repo.path / "plan.json").read_bytes()})
    for former, code in ((None, 1), (f"{QUEUE}.mail", 0)):
        write_plan(repo, change(f"{QUEUE}.post", MAIL) | {"previous_address": former})
        assert repo.run("diff", "old.json", "plan.json").code == code


def test_the_providers_own_checks_have_passed_in_a_plan(repo):
    after = {"name": "a", "load_balancing_scheme": "EXTERNAL_MANAGED", "timeout_secs": 1}
    after["backend"] = [{"group": "zones/z/instanceGroups/g"}]
    write_plan(repo, change("google_compute_region_backend_service.a", after))
    assert repo.findings(rule="regional-backend-capacity") == []
    assert planned(repo)["timeoutSec"].absent


@pytest.mark.parametrize(
    ("name", "before", "rules"),
    [
        ("plan.json", "\n" * 10, ["out-of-range"]),
        ("plan.json", "[command] terraform show\n", ["syntax-error"]),
        ("plan.yaml", "log: ", []),
        ("plan.json", '{"wrapped": ', []),
    ],
)
def test_only_a_json_file_may_have_a_line_of_log_before_its_plan(repo, name, before, rules):
    fast = MAIL | {"rate_limits": [{"max_dispatches_per_second": 900}]}
    text = (write_plan(repo, change(f"{QUEUE}.a", fast)).path / "plan.json").read_text()
    findings = repo.write({name: (before + text + "}" * before.count("{")).encode()}).findings(name)
    assert [each["rule"] for each in findings] == rules
    assert all(each["column"] == 1 for each in findings if each["rule"] == "syntax-error")
