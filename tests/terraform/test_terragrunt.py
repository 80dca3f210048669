"""Terragrunt units over a module that is on disk."""

import pytest

from tests.terraform.support import places, queue, rate, rates

MODULE = 'variable "rate" {\n default = 1\n}\n' + queue(rate("var.rate"))
SOURCE = 'terraform {\n source = "../../modules//queue"\n}\n'
INCLUDE = 'include "root" {\n path = find_in_parent_folders("root.hcl")\n expose = true\n}\n'
UNIT = "live/prod/terragrunt.hcl"


@pytest.fixture
def live(repo):
    return repo.write({"trafficlint.toml": "", "modules/queue/main.tf": MODULE})


@pytest.mark.parametrize(
    ("unit", "others", "expected"),
    [
        ("", {}, 1),
        ("locals {\n a = local.b + 1\n b = 6\n}\ninputs = { rate = local.a }", {}, 7),
        ("locals {\n rate = local.b + 1\n b = 6\n}\ninputs = local", {}, 7),
        ("locals {\n rate = 7\n}\ninputs = merge({ rate = 2 }, local)", {}, 7),
        (INCLUDE, {"root.hcl": "inputs = { rate = 7 }"}, 7),
        (INCLUDE + "inputs = { rate = 7 }", {"root.hcl": "inputs = { rate = 2 }"}, 7),
        (
            INCLUDE + "inputs = { rate = include.root.locals.r }",
            {"root.hcl": "locals {\n r = 7\n}"},
            7,
        ),
        (
            INCLUDE,
            {
                "root.hcl": 'inputs = read_terragrunt_config("../env.hcl").locals',
                "live/env.hcl": "locals {\n rate = 7\n}",
            },
            7,
        ),
        (INCLUDE, {"root.hcl": "inputs = { rate = length(path_relative_to_include()) }"}, 9),
        ('inputs = yamldecode(file("v.yaml"))', {"live/prod/v.yaml": "rate: 7"}, 7),
        ("inputs = { rate = 2 }", {"live/prod/terraform.tfvars": "rate = 7"}, 7),
        (
            'terraform {\n extra_arguments v {\n optional_var_files = ["a.tfvars", "b"]\n}\n}',
            {"live/prod/a.tfvars": "rate = 7"},
            7,
        ),
        ("inputs = { rate = 7, all = local }", {}, 7),
        (
            "locals {\n a = 7\n rate = local.a\n b = local.rate\n}\ninputs = { rate = local.b }",
            {},
            7,
        ),
        (
            "locals {\n a = local.rate\n rate = local.b\n b = 7\n}\ninputs = { rate = local.a }",
            {},
            7,
        ),
        (
            'inputs = read_terragrunt_config("../env.hcl").inputs',
            {"live/env.hcl": INCLUDE, "root.hcl": "inputs = { rate = 7 }"},
            7,
        ),
        ("inputs = { rate = local.a }", {}, None),
        (
            "locals {\n rate = local.a + local.b\n a = 3\n b = local.a + 1\n}\n"
            "inputs = merge({ rate = local.b }, local)",
            {},
            7,
        ),
        (
            INCLUDE + "inputs = { rate = length(include.root.terraform.source) }",
            {"root.hcl": 'terraform { source = "a/b/c/d" }'},
            7,
        ),
        (
            'inputs = read_terragrunt_config("../dev/terragrunt.hcl", {}).inputs',
            {"live/dev/terragrunt.hcl": INCLUDE, "root.hcl": "inputs = { rate = 7 }"},
            7,
        ),
        ('inputs = read_terragrunt_config("none.hcl", { rate = 7 })', {}, 7),
        ('include { path = "base.hcl" }', {"live/prod/base.hcl": INCLUDE}, 1),
        ('include { path = "terragrunt.hcl" }\ninputs = { rate = 7 }', {}, 7),
        ("inputs = { rate = length(path_relative_to_include()) }", {}, 1),
        (
            INCLUDE + 'include "env" { path = "../env.hcl" }\n'
            'inputs = { rate = length(path_relative_to_include("env")) }',
            {"root.hcl": "a = 1", "live/env.hcl": "a = 1"},
            4,
        ),
        (INCLUDE + "inputs = { rate = length(path_relative_to_include()) }", {"root.hcl": ""}, 9),
        ('inputs = { rate = run_cmd("a") == null ? 1 : 7 }', {}, 7),
        ('generate "a" { path = "a.tfvars" }\ngenerate "b" { contents = "" }', {}, 1),
        ('generate "a" {\n path = "a.tf"\n contents = ""\n}', {}, 1),
        # What is not known does not fall back on the default.
        (INCLUDE, {}, None),
        (INCLUDE + "inputs = { rate = length(path_relative_to_include()) }", {}, None),
        (
            INCLUDE + "inputs = { rate = include.root.terraform.source }",
            {"root.hcl": "a = 1"},
            None,
        ),
        (INCLUDE + "inputs = { rate = length(include.root.a) }", {"root.hcl": SOURCE}, None),
        ('terraform {\n extra_arguments v { required_var_files = ["none"] }\n}', {}, None),
        ("include {}", {}, None),
        ('inputs = { rate = get_env("RATE", 5) }', {}, None),
        ("inputs = { rate = dependency.a.outputs.rate }", {}, None),
        ('inputs = jsondecode(run_cmd("cat", "x"))', {}, None),
        ('inputs = read_terragrunt_config("terragrunt.hcl").locals.absent', {}, None),
    ],
)
def test_inputs(live, unit, others, expected):
    assert rates(live.write({UNIT: SOURCE + unit, **others})) == {"mail": expected}


@pytest.mark.parametrize(("strategy", "expected"), [("deep", 3), ("shallow", 1)])
def test_merge_strategies(live, strategy, expected):
    module = 'variable "m" {\n type = any\n}\n' + queue(rate("length(flatten(values(var.m)))"))
    include = f'include {{\n path = "../../root.hcl"\n merge_strategy = "{strategy}"\n}}\n'
    live.write(
        {"modules/queue/main.tf": module, "root.hcl": "inputs = { m = { a = [1], b = [1] } }"}
    )
    live.write({UNIT: SOURCE + include + "inputs = { m = { a = [1] } }"})
    assert rates(live) == {"mail": expected}


@pytest.mark.parametrize("selected", [".", UNIT, "root.hcl", "modules/queue/main.tf"])
def test_a_finding_points_at_the_input(live, selected):
    source = 'terraform {\n source = "${get_parent_terragrunt_dir()}/modules/queue"\n}\n'
    live.write({"root.hcl": source + "inputs = { rate = 9000 }", UNIT: INCLUDE})
    live.write({"live/dev/terragrunt.hcl": INCLUDE + "inputs = { rate = 5 }"})
    (finding,) = [each for each in live.findings(selected) if each["severity"] == "error"]
    assert places(finding)[0] == ("root.hcl", 4)
    assert finding["message"].endswith("(in environment prod)")


def test_two_units_are_compared(live):
    live.write({UNIT: SOURCE, "live/dev/terragrunt.hcl": SOURCE + "inputs = { rate = 5 }"})
    changes = live.json("diff", "live/dev", "live/prod")["changes"]
    assert (changes[0]["before"], changes[0]["after"]) == ("5/s", "1/s")


def test_a_broken_unit_is_reported_and_hides_no_other(live):
    live.write({UNIT: SOURCE + "inputs = {", "live/dev/terragrunt.hcl": SOURCE})
    assert live.failures() == [("syntax-error", "error")]
    assert rates(live) == {"mail": 1}


def test_a_file_outside_the_project_is_not_opened(repo):
    repo.write({"root.hcl": "inputs = { rate = 7 }", "p/trafficlint.toml": ""})
    repo.write({"p/modules/queue/main.tf": MODULE})
    repo.write({f"p/{UNIT}": SOURCE + 'include {\n path = "../../../root.hcl"\n}'})
    assert rates(repo, "p") == {"mail": None}


@pytest.mark.parametrize(
    ("source", "notes"),
    [
        ("/home/someone/infra/modules/queue", 1),
        ("git::https://example.com/infra.git//modules/queue?ref=v1", 1),
        ("git::https://example.com/infra.git//modules/database?ref=v1", 0),
    ],
)
def test_a_unit_over_another_copy_of_a_module_is_named(live, source, notes):
    live.write({UNIT: f'terraform {{\n source = "{source}"\n}}\ninputs = {{ rate = 9000 }}'})
    found = live.findings(rule="unread-definition")
    assert [each["path"] for each in found] == [UNIT] * notes
    assert all("../../modules/queue" in each["help"] for each in found)


def diff_after(repo, files, edited):
    """The exit code of `diff` with nothing edited, and with a 1 made a 2 in one file."""
    files = {"trafficlint.toml": "", "modules/queue/main.tf": MODULE} | files
    repo.write({f"{side}/{name}": files[name] for side in ("old", "new") for name in files})
    untouched = repo.run("diff", "old", "new").code
    repo.write({f"new/{edited}": files[edited].replace("1", "2")})
    return untouched, repo.run("diff", "old", "new").code


@pytest.mark.parametrize(
    "call",
    [
        'sops_decrypt_file("v.json")',
        'sops_decrypt_file("${get_terragrunt_dir()}/v.json")',
        'sops_decrypt_file("${get_env("STAGE")}.json")',
        'read_tfvars_file("v.json")',
        'run_cmd("--terragrunt-quiet", "cat", "./v.json")',
        'run_cmd("sh", "-c", "jq . <v.json")',
        'read_terragrunt_config("v.json").text',
    ],
)
def test_diff_sees_an_edit_to_a_file_that_only_a_run_would_read(repo, call):
    unit = f"{SOURCE}inputs = {{ rate = jsondecode({call}).rate }}"
    files = {UNIT: unit, "live/prod/v.json": '{"rate": 1}'}
    assert diff_after(repo, files, "live/prod/v.json") == (0, 1)


@pytest.mark.parametrize(
    "argument", ['source_file = "v.json"', 'program = ["jq", ".", "${path.module}/v.json"]']
)
def test_diff_sees_an_edit_to_a_file_that_a_data_source_reads(repo, argument):
    module = f'data "other" "v" {{\n {argument}\n}}\n' + queue(rate("data.other.v.result.rate"))
    files = {"modules/queue/main.tf": module, "modules/queue/v.json": '{"rate": 1}'}
    assert diff_after(repo, files, "modules/queue/v.json") == (0, 1)


@pytest.mark.parametrize(
    "root",
    [
        'generate "p" {\n path = "p.tf"\n contents = "provider google { project = \\"p1\\" }"\n}',
        'locals {\n n = 1\n}\ngenerate "p" {\n path = "p.tf"\n contents = "# ${local.n}"\n}',
        'generate = { p = { path = "p.tf", contents = "locals { n = 1 }" } }',
    ],
)
def test_diff_sees_an_edit_to_generated_code(repo, root):
    assert diff_after(repo, {UNIT: SOURCE + INCLUDE, "root.hcl": root}, "root.hcl") == (0, 1)


def test_a_generated_variable_file_beats_the_inputs(live):
    generated = 'generate "v" {\n path = "v.auto.tfvars"\n contents = "rate = 7"\n}\n'
    live.write({UNIT: SOURCE + generated + "inputs = { rate = 9000 }"})
    assert (rates(live), live.failures()) == ({"mail": None}, [])


@pytest.mark.parametrize(("under", "over"), [("[1, 2]", "{ a = 1 }"), ("{ a = 1, b = 2 }", "[1]")])
def test_a_deep_merge_replaces_a_value_of_another_type(live, under, over):
    module = 'variable "m" {\n type = any\n}\n' + queue(rate("length(var.m)"))
    include = 'include {\n path = "../../root.hcl"\n merge_strategy = "deep"\n}\n'
    live.write({"modules/queue/main.tf": module, "root.hcl": f"inputs = {{ m = {under} }}"})
    assert rates(live.write({UNIT: SOURCE + include + f"inputs = {{ m = {over} }}"})) == {"mail": 1}


@pytest.mark.parametrize("source", ["queue", "../../../queue", "../none/queue"])
def test_a_source_that_is_no_module_of_the_project_gives_no_inputs(repo, source):
    repo.write(
        {"p/trafficlint.toml": "", "queue/main.tf": MODULE, "p/live/prod/queue/main.tf": MODULE}
    )
    repo.write({f"p/{UNIT}": f'terraform {{ source = "{source}" }}\ninputs = {{ rate = 9000 }}'})
    assert repo.failures("p") == []
    assert len(repo.findings("p", rule="unread-definition")) == ("/" in source)


def test_checking_a_data_file_shows_what_a_unit_makes_of_it(live):
    unit = SOURCE + 'inputs = yamldecode(file("v.yaml"))'
    live.write({UNIT: unit, "live/prod/v.yaml": "rate: 9000"})
    assert live.failures("live/prod/v.yaml") == [("out-of-range", "error")]


@pytest.mark.parametrize("code", ['generate "p" { path = "p.tf" }', "generate = { p = {} }"])
def test_generated_code_is_no_drift_from_an_export(live, code):
    live.write({UNIT: SOURCE + code})
    live.write({"now.json": live.run("convert", "live", "--to", "json").out})
    assert "generate" not in live.run("diff", "now.json", "live").out


def test_diff_sees_an_edit_to_an_include_that_is_not_read(repo):
    files = {UNIT: SOURCE + 'include { path = "../root.json" }', "live/root.json": '{"a": 1}'}
    assert diff_after(repo, files, "live/root.json") == (0, 1)


def test_a_module_that_is_called_may_also_be_a_unit(live):
    live.write({"app/main.tf": 'module "q" { source = "../modules/queue" }'})
    live.write({UNIT: SOURCE + "inputs = { rate = 9000 }"})
    assert live.failures("modules/queue/main.tf") == [("out-of-range", "error")]


def test_a_unit_over_a_module_with_nothing_of_ours_is_not_named(live):
    live.write({"other/queue/main.tf": "", UNIT: 'terraform { source = "../../other/queue" }'})
    assert live.findings() == []


def test_checking_a_file_that_only_a_run_reads_checks_its_unit(live):
    live.write(
        {UNIT: SOURCE + 'inputs = { a = sops_decrypt_file("v.yaml") }', "live/prod/v.yaml": "a: 1"}
    )
    assert live.json("check", "--allow-empty", "live/prod/v.yaml")["checked"] == [
        "live/prod/v.yaml"
    ]


def test_an_excluded_unit_is_not_read(live):
    live.write({"trafficlint.toml": 'exclude = ["live"]', UNIT: SOURCE + "inputs = { rate = 7 }"})
    assert rates(live) == {"mail": 1}
