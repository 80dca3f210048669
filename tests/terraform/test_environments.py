"""Each variable file that Terraform does not load by itself is one environment."""

import pytest

from tests.terraform.support import modules_of, places, queue, rate
from trafficlint import limits

MAIN = 'variable "rate" {}\n' + queue(rate("var.rate"))
STAGES = {"main.tf": MAIN, "envs/staging.tfvars": "rate = 5", "envs/prod.tfvars": "rate = 50"}
SITE = """
variable "backend" {}
resource "google_compute_url_map" "site" {
  name            = "site"
  default_service = "projects/p/global/backendServices/${var.backend}"
}
"""
SITES = {"main.tf": SITE, "a.tfvars": 'backend = "blue"', "b.tfvars": 'backend = "green"'}


def rates(repo, *flags):
    queues = repo.json("dry-run", *flags)["queues"]
    return {each["environment"]: each["max_dispatches_per_second"] for each in queues}


def failing(repo, *paths):
    return [each for each in repo.findings(*paths) if each["severity"] != "note"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.tfvars": "rate = 1", "b.tfvars.json": '{"rate": 2}'}, {"a": 1, "b": 2}),
        ({"envs/a/terraform.tfvars": "rate = 1", "envs/b/b.tfvars": "rate = 2"}, {"a": 1, "b": 2}),
        ({"terraform.tfvars": "rate = 1", "b.tfvars": "rate = 2"}, {"default": 1, "b": 2}),
        ({"x/a.tfvars": "rate = 1", "y/a.tfvars": "rate = 2"}, {"x/a.tfvars": 1, "y/a.tfvars": 2}),
        ({"example.tfvars": "rate = 1", "other.tfvars": "bucket = 1"}, {None: None}),
        ({"common.tfvars": "rate = 1", "b.tfvars": "rate = 2"}, {"b": 2}),
        ({"common.tfvars": "rate = 1"}, {"common": 1}),
        ({"main.tfvars": "rate = 1", "b.tfvars": "rate = ["}, {"main": 1, "b": None}),
        ({"a.tfvars": b"\xff\xff"}, {None: None}),
    ],
)
def test_which_files_are_environments(repo, files, expected):
    assert rates(repo.write({"main.tf": MAIN, **files})) == expected


def test_a_shared_file_goes_under_each_environment(repo):
    repo.write({"main.tf": MAIN + 'variable "x" {}', "common.tfvars": "rate = 3"})
    assert rates(repo.write({"envs/a.tfvars": "x = 1"})) == {"a": 3}


def test_files_beside_the_modules_go_to_those_whose_variables_they_set(repo):
    repo.write({"stacks/queues/main.tf": MAIN, "stacks/site/main.tf": SITE})
    report = repo.write({"vars/prod.tfvars": "rate = 2"}).json("dry-run")
    assert [each["environment"] for each in report["queues"] + report["maps"]] == ["prod", None]


def test_a_file_that_fits_another_module_whole_is_not_shared(repo):
    other = 'variable "rate" {}\nvariable "size" {}'
    repo.write({"stacks/queues/main.tf": MAIN, "stacks/other/main.tf": other})
    assert rates(repo.write({"vars/a.tfvars": "rate = 2\nsize = 1"})) == {None: None}
    assert rates(repo.write({"vars/a.tfvars": "rate = 2\nzone = 1"})) == {"a": 2}


def test_a_file_from_outside_needs_half_its_variables_to_fit(repo):
    repo.write({"stacks/queues/main.tf": MAIN, "vars/broken.tfvars": "rate = ["})
    assert rates(repo.write({"vars/a.tfvars": "rate = 2\nzone = 1\nsize = 1"})) == {None: None}


def test_a_shared_file_goes_only_under_the_environments_below_it(repo):
    repo.write({"main.tf": MAIN + 'variable "x" {}', "eu/common.tfvars": "rate = 3"})
    assert rates(repo.write({"eu/a.tfvars": "x = 1", "us/b.tfvars": "x = 1"})) == {
        "a": 3,
        "b": None,
    }


def test_a_file_named_after_a_module_is_for_that_one_alone(repo):
    repo.write({"live/a/main.tf": MAIN, "live/b/main.tf": MAIN})
    repo.write({"vars/a.tfvars": "rate = 1", "vars/b.tfvars": "rate = 2"})
    assert len(repo.json("dry-run")["queues"]) == 2
    assert rates(repo, "live/a") == {"a": 1}


def test_one_is_chosen_by_its_file(repo):
    assert rates(repo.write(STAGES), "envs/prod.tfvars") == {"prod": 50}
    assert rates(repo, "--var-file", "envs/prod.tfvars") == {None: 50}
    assert "mail (staging)" in repo.run("dry-run").out


@pytest.mark.parametrize("selected", [".", "main.tf", "envs/prod.tfvars"])
def test_a_finding_names_its_environment(repo, selected):
    (finding,) = failing(repo.write({**STAGES, "envs/prod.tfvars": "rate = 9000"}), selected)
    assert finding["message"].endswith("(in environment prod)")
    assert places(finding)[0] == ("envs/prod.tfvars", 1)
    assert failing(repo, "envs/staging.tfvars") == []


@pytest.mark.parametrize("selected", [".", "main.tf", "a.tfvars"])
@pytest.mark.parametrize(("last", "ending"), [("true", ""), ("false", "a and b)")])
def test_a_shared_finding_is_reported_once(repo, selected, last, ending):
    body = "count = var.on ? 1 : 0\n" + rate(9000)
    repo.write({"main.tf": 'variable "on" {}\nvariable "e" {}\n' + queue(body, '"q-${var.e}"')})
    for name, value in {"a": "true", "b": "true", "c": last}.items():
        repo.write({f"{name}.tfvars": f'on = {value}\ne = "{name}"'})
    (finding,) = failing(repo, selected)
    assert finding["message"].partition("(in environments ")[2] == ending


def test_a_waiver_for_one_environments_resource_leaves_the_others(repo):
    repo.write({"main.tf": 'variable "e" {}\n' + queue(rate(9000), "var.e")})
    repo.write({"a.tfvars": 'e = "one"', "b.tfvars": 'e = "two"'})
    (rule,) = {finding["rule"] for finding in failing(repo)}
    waiver = f'[[waivers]]\nrules = ["{rule}"]\nresource = "one"\nreason = "known"'
    (finding,) = failing(repo.write({"trafficlint.toml": waiver}))
    assert finding["message"].endswith("(in environment b)")


def test_a_broken_file_hides_no_other_environment(repo):
    repo.write({**STAGES, "envs/staging.tfvars": "rate = [", "envs/prod.tfvars": "rate = 9000"})
    assert [f["path"] for f in failing(repo)] == ["envs/prod.tfvars", "envs/staging.tfvars"]


def test_a_request_says_which_environment_answers(repo):
    run = repo.write(SITES).json("dry-run", "--url", "http://x/")
    assert run["backends"][0]["name"] == "blue"
    assert run["assumptions"][0] == "the environment is a; for b, pass only its file"
    assert repo.json("dry-run", "b.tfvars", "--url", "http://x/")["backends"][0]["name"] == "green"


@pytest.mark.parametrize(
    ("path", "extra", "expected"),
    [
        ("expect.yaml", {}, {"a": "passed", "b": "failed"}),
        ("expect.yaml", {"environment": "a"}, {"a": "passed"}),
        ("expect.yaml", {"environment": "c"}, {None: "failed"}),
        ("envs/b/expect.yaml", {}, {"b": "failed"}),
        ("envs/expect.yaml", {}, {"a": "passed", "b": "failed"}),
    ],
)
@pytest.mark.parametrize(
    "entry", [{"url": "http://x/", "backend": "blue"}, {"queue": "mail", "max-in-flight": 1}]
)
def test_which_environments_an_expectation_is_about(repo, path, extra, expected, entry):
    limit = 'rate_limits {\n max_concurrent_dispatches = var.backend == "blue" ? 1 : 2\n}'
    repo.write({"main.tf": SITE + queue(limit)})
    repo.write({f"envs/{name}/terraform.tfvars": SITES[f"{name}.tfvars"] for name in "ab"})
    repo.write({path: {"trafficlint": 1, "expect": [entry | extra]}})
    assert {each["environment"]: each["status"] for each in repo.json("test")["tests"]} == expected


def changes(repo, old, new):
    for side, files in {"old": old, "new": new}.items():
        repo.write({f"{side}/{name}": text for name, text in files.items()})
    return [(c["environment"], c["after"]) for c in repo.json("diff", "old", "new")["changes"]]


def test_each_is_compared_with_its_own_past(repo):
    new = {**STAGES, "envs/dev.tfvars": "rate = 50", "envs/prod.tfvars": "rate = 5"}
    assert {*changes(repo, STAGES, new)} >= {("dev", "defined"), ("prod", "5/s")}
    assert "staging" not in dict(changes(repo, STAGES, new))


def test_a_resource_that_changes_environment_is_removed_and_added(repo):
    main = 'variable "on" {}\n' + queue("count = var.on")
    old = {"main.tf": main, "a.tfvars": "on = 1", "b.tfvars": "on = 0"}
    new = {"main.tf": main, "a.tfvars": "on = 0", "b.tfvars": "on = 1"}
    assert sorted(changes(repo, old, new)) == [("a", "not defined"), ("b", "defined")]


def test_a_file_becomes_an_environment_when_the_module_around_it_goes(tmp_path):
    main, outer = str(tmp_path / "app/main.tf"), str(tmp_path / "main.tf")
    texts = {main: MAIN, outer: "", str(tmp_path / "vars/prod.tfvars"): "rate = 1"}
    modules = modules_of(texts)
    assert [each.environment for each in modules.load(main).resources] == [None]
    del texts[outer]
    modules.forget(outer)
    assert [each.environment for each in modules.load(main).resources] == ["prod"]


def test_too_many_are_refused(repo, monkeypatch):
    monkeypatch.setattr(limits, "TERRAFORM_ENVIRONMENTS", 2)
    assert failing(repo.write(STAGES)) == []
    (finding,) = failing(repo.write({"dev.tfvars": "rate = 1"}))
    assert "limit of 2 environments" in finding["message"]
    assert failing(repo, "--var-file", "dev.tfvars") == []
