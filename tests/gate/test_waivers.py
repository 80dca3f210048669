"""Waivers in comments and in the settings."""

import os

import pytest

from tests.gate.samples import CMEK, GOOD_MAP, MAP, queue, rules
from trafficlint.config import Options
from trafficlint.engine.check.report import findings_in
from trafficlint.suppress.waive import waiver_fix
from trafficlint.workspace.opening import open_workspaces

LINE = "    - prefixMatch: api/\n"
WAIVER = "# trafficlint: ignore[invalid-path]"
SCRIPT = """\
#!/bin/sh
gcloud tasks queues create mail --location=us-central1 \\
  --min-backoff=10s \\
  --max-backoff=1s
"""
TERRAFORM = """\
resource "google_cloud_tasks_queue" "mail" {
  name     = "mail"
  location = "us-central1"
  retry_config {
    min_backoff = "10s"
    max_backoff = "1s"
  }
}
"""


def beside(comment, text=MAP):
    return text.replace("api/\n", f"api/  {comment}\n")


def above(*comments):
    return MAP.replace(LINE, "".join(f"    {comment}\n" for comment in comments) + LINE)


@pytest.mark.parametrize(
    "text",
    [
        beside(WAIVER),
        beside(f"{WAIVER} the old clients need it"),
        beside(f"# noqa {WAIVER}"),
        beside("#trafficlint:ignore[ invalid-path ]"),
        above(WAIVER),
        above(WAIVER, "# since the old clients need it"),
        above(WAIVER).replace("\n", "\r\n"),
        MAP + "# trafficlint: ignore-file[invalid-path]",
    ],
)
def test_a_comment_waives(repo, text):
    result = repo.write({"map.yaml": text.encode()}).run("check")
    assert result.code == 0
    assert result.out.startswith("No findings in 1 file.\nNot shown: 1 waived.\n")


@pytest.mark.parametrize(
    ("text", "also"),
    [
        (above(WAIVER, ""), ["unused-waiver"]),
        (MAP.replace("matchRules:", f"matchRules:  {WAIVER}"), ["unused-waiver"]),
        (beside("# trafficlint: ignore[duplicate-key]"), ["unused-waiver"]),
        (beside("# trafficlint: ignore[invalid-pth]"), ["invalid-waiver"]),
        (beside("# trafficlint: ignore[maps]"), ["invalid-waiver"]),
        (beside("# trafficlint: ignore"), ["invalid-waiver"]),
        (beside("# trafficlint: disable=invalid-path"), ["invalid-waiver"]),
        (beside("# trafficlint: see the runbook"), []),
        (MAP + 'description: "a # trafficlint: ignore-file[invalid-path]"\n', []),
    ],
)
def test_a_comment_that_waives_nothing(repo, text, also):
    assert rules(repo.write({"map.yaml": text})) == ["invalid-path", *also]


def test_each_name_in_a_waiver_is_judged_alone(repo):
    repo.write({"map.yaml": beside("# trafficlint: ignore[invalid-path, duplicate-key]")})
    (finding,) = repo.findings()
    assert finding["message"] == "there is no duplicate-key finding to waive here"


def test_a_misspelt_waiver_is_mended(repo):
    repo.write({"map.yaml": beside("# trafficlint: ignore[invalid-pth]")})
    assert repo.findings(rule="invalid-waiver")[0]["help"] == "did you mean invalid-path?"
    assert repo.run("check", "--fix", "--unsafe-fixes", "--select", "waivers").code == 0
    assert (repo.path / "map.yaml").read_text() == beside(WAIVER)


def test_a_waiver_is_not_unused_while_its_rule_cannot_run(repo):
    repo.write({"map.yaml": beside(WAIVER, GOOD_MAP)})
    assert rules(repo) == ["unused-waiver"]
    assert rules(repo, "--ignore", "invalid-path") == []
    repo.write({"map.yaml": beside(WAIVER) + "  - [\n"})
    assert rules(repo) == ["syntax-error"]


def test_a_waiver_holds_when_only_the_other_file_is_passed(repo):
    text = f"""
        name: {queue()["name"]}
        httpTarget:
          uriOverride:
            host: mailer.example.com  # trafficlint: ignore[cmek-routing-override]
    """
    repo.write({"mail.yaml": text, "cmek.json": CMEK})
    report = repo.json("check", "cmek.json")
    assert (report["findings"], report["waived"]) == ([], 1)


@pytest.mark.parametrize(
    ("scope", "left"),
    [
        ('resource = "a"', ["b.json"]),
        ('paths = ["b.*"]', ["a.json"]),
        ('resource = "a"\npaths = ["b.*"]', ["a.json", "b.json", "trafficlint.toml"]),
    ],
)
def test_the_settings_waive_by_resource_and_path(repo, scope, left):
    settings = f'cmek = true\n[[waivers]]\nrules = ["cmek-routing-override"]\n{scope}'
    repo.write({"a.json": queue("a"), "b.json": queue("b"), "trafficlint.toml": settings})
    assert [finding["path"] for finding in repo.findings()] == left


def test_a_waiver_in_the_settings_is_unused_only_for_the_whole_project(repo):
    settings = 'cmek = false\n\n[[waivers]]\nrules = ["invalid-path"]\nresource = "gone"'
    repo.write({"map.yaml": GOOD_MAP, "trafficlint.toml": settings})
    assert repo.findings("map.yaml") == []
    assert [(f["rule"], f["line"]) for f in repo.findings()] == [("unused-waiver", 3)]


@pytest.mark.parametrize(
    "files",
    [
        {"map.yaml": MAP},
        {"map.yaml": MAP.replace("\n", "\r\n")},
        {"deploy.sh": SCRIPT},
        {"main.tf": TERRAFORM},
        {"q [1].json": queue(), "cmek.json": CMEK},
        {"a/q.json": queue(), "a/pyproject.toml": "[tool.trafficlint]\ncmek = true"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_editors_waiver_silences_its_finding(repo, files):
    repo.write(files)
    (workspace,) = open_workspaces([next(iter(files))], Options())
    (finding,) = findings_in(workspace)
    ((source, start, end), text), *_ = waiver_fix(finding, workspace.config).edits
    repo.write({source.path: (source.text[:start] + text + source.text[end:]).encode()})
    report = repo.json("check")
    assert (report["findings"], report["waived"]) == ([], 1)


@pytest.mark.parametrize("form", ["// {}", "/* {} */"])
def test_terraforms_other_comments(repo, form):
    (finding,) = repo.write({"main.tf": TERRAFORM}).findings()
    lines = TERRAFORM.splitlines()
    lines[finding["line"] - 1] += " " + form.format(f"trafficlint: ignore[{finding['rule']}]")
    assert repo.write({"main.tf": "\n".join(lines)}).findings() == []


def test_a_path_that_starts_with_a_star_is_no_comment(repo):
    paths = "[\n      /*/a,  # trafficlint: ignore[invalid-path]\n      b/\n      ]"
    head = MAP.partition("  routeRules")[0]
    repo.write({"map.yaml": f"{head}  pathRules:\n  - service: api\n    paths: {paths}\n"})
    assert [(f["rule"], f["line"]) for f in repo.findings()] == [("invalid-path", 13)]


@pytest.mark.parametrize(
    ("resource", "waived"),
    [
        ("module.team.google_cloud_tasks_queue.q", 4),
        ('module.team["a"].google_cloud_tasks_queue.q', 2),
        ('module.team["a"].google_cloud_tasks_queue.q[1]', 1),
        ("module.team", 0),
    ],
)
def test_a_terraform_address_covers_its_own_instances(repo, resource, waived):
    module = """
        variable "team" {}
        resource "google_cloud_tasks_queue" "q" {
          count    = 2
          name     = "${var.team}${count.index}"
          location = "us-central1"
          retry_config { max_attempts = -2 - count.index - (var.team == "a" ? 0 : 5) }
        }
    """
    call = (
        'module "team" {\n source = "./queue"\n for_each = toset(["a", "b"])\n team = each.key\n}'
    )
    settings = f"[[waivers]]\nrules = ['out-of-range']\nresource = '{resource}'"
    repo.write({"main.tf": call, "queue/main.tf": module, "trafficlint.toml": settings})
    assert repo.json("check")["waived"] == waived


@pytest.mark.parametrize(
    ("settings", "gap"), [("", ""), ("cmek = false\n", "\n"), ("cmek = false", "\n\n")]
)
def test_the_editors_waiver_for_json_follows_a_blank_line(repo, settings, gap):
    mistaken = queue() | {"rateLimits": {"maxDispatchesPerSecond": 900}}
    repo.write({"trafficlint.toml": settings.encode(), "q.json": mistaken})
    (workspace,) = open_workspaces(["q.json"], Options())
    (finding,) = findings_in(workspace)
    fix = waiver_fix(finding, workspace.config)
    assert (fix.safe, fix.edits[0].text.partition("[")[0]) == (True, gap)


@pytest.mark.parametrize("content", [beside("# trafficlint: ignore", GOOD_MAP), None])
def test_the_editor_offers_no_waiver_for_a_waiver_or_a_file_that_is_not_read(repo, content):
    repo.write({"a.yaml": content}) if content else os.mkfifo("a.yaml")
    (workspace,) = open_workspaces(["a.yaml"], Options())
    (finding,) = findings_in(workspace)
    assert waiver_fix(finding, workspace.config) is None


@pytest.mark.parametrize(
    ("line", "waived"), [("/* {} */\n", 1), ("/* {}\n", 1), ("/* {} */ b = 1\n", 0)]
)
def test_a_block_comment_waives_the_next_line_only_if_it_is_alone(repo, line, waived):
    (finding,) = repo.write({"main.tf": TERRAFORM}).findings()
    lines = TERRAFORM.splitlines(keepends=True)
    text = line.format(f"trafficlint: ignore[{finding['rule']}]")
    lines[finding["line"] - 1] = text + ("" if "*/" in text else "*/ ") + lines[finding["line"] - 1]
    text = "".join(lines).replace("b = 1", "max_attempts = 3")
    assert repo.write({"main.tf": text}).json("check")["waived"] == waived


def test_a_terraform_comment_needs_no_space_before_it(repo):
    (finding,) = repo.write({"main.tf": TERRAFORM}).findings()
    lines = TERRAFORM.splitlines()
    lines[finding["line"] - 1] += f"# trafficlint: ignore[{finding['rule']}]"
    assert repo.write({"main.tf": "\n".join(lines)}).findings() == []


@pytest.mark.parametrize(
    "text",
    [
        "gcloud tasks queues create a --max-attempts=-9\n# WAIVER",
        "# WAIVER\ngcloud tasks queues create b\ngcloud tasks queues create a --max-attempts=-9 \\",
        "gcloud tasks queues create b \\\n -q\n# WAIVER\ntrue\ngcloud tasks queues create a_b",
    ],
)
def test_a_comment_at_either_end_of_a_script_reaches_no_further_than_its_command(repo, text):
    repo.write({"a.sh": text.replace("WAIVER", "trafficlint: ignore[out-of-range]").encode()})
    assert "unused-waiver" in rules(repo)
