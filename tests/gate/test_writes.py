"""Nothing that a run writes may cost the user a file or an edit."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.gate.samples import MAP
from tests.support import TOOL

FIXABLE = "name: {}\nloadBalancingScheme: EXTERNAL_MANAGED\ndescription: 5\n"


def test_a_fix_keeps_an_edit_made_while_other_files_were_written(repo, monkeypatch):
    repo.write({f"{name}.yaml": FIXABLE.format(name) for name in "ab"})
    edited = FIXABLE.format("b") + "# an edit\n"
    monkeypatch.setattr(os, "fsync", lambda _: Path("b.yaml").write_text(edited))
    result = repo.run("check", "--fix")
    assert (result.code, "b.yaml changed" in result.err) == (2, True)
    assert Path("b.yaml").read_text() == edited
    assert sorted(os.listdir()) == ["a.yaml", "b.yaml", "trafficlint.toml"]


@pytest.mark.parametrize("flags", [(), ("--fix",)])
@pytest.mark.parametrize(
    "target", ["map.yaml", "link.json", "trafficlint.toml", "a.tfvars", "run.yaml"]
)
def test_a_report_never_overwrites_an_input(repo, target, flags):
    repo.write({"map.yaml": MAP, "trafficlint.toml": "", "a.tfvars": "a = 1"})
    service = "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: a}\n"
    Path("run.yaml").write_text(service)
    Path("link.json").symlink_to("map.yaml")
    before = Path(target).read_bytes()
    result = repo.run("check", *flags, "--report", f"json={target}")
    assert (result.code, "is an input" in result.err) == (2, True)
    assert Path(target).read_bytes() == before


@pytest.mark.parametrize("format", ["json", "sarif", "gitlab", "text", "junit"])
def test_a_report_replaces_an_earlier_one(repo, format):
    repo.write({"map.yaml": MAP})
    name = "out" if format in ("text", "junit") else "out.json"
    assert [repo.run("check", "--report", f"{format}={name}").code for _ in range(2)] == [1, 1]


def test_a_failed_write_leaves_the_earlier_report(repo, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    repo.write({"map.yaml": MAP, "out.txt": "earlier"})
    monkeypatch.setattr(os, "fsync", disk_full)
    assert repo.run("check", "--report", "text=out.txt").code == 2
    assert (Path("out.txt").read_text(), len(os.listdir())) == ("earlier", 3)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("check >&-", 1),
        ("check 2>&-", 1),
        ("check - <&-", 2),
        ("dry-run <&- >&- 2>&-", 0),
        ("check --report json=/dev/stdout | cat", 0),
    ],
)
def test_closed_streams_give_no_traceback(repo, line, code):
    repo.write({"map.yaml": MAP})
    done = subprocess.run(["bash", "-c", f'"$0" {line}', TOOL], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr, "cannot" in done.stderr) == (
        code,
        False,
        False,
    )


def test_named_files_that_hold_nothing_are_no_pass(repo):
    repo.write({"plan.json": "", "ci.yaml": "jobs: {}"})
    result = repo.run("check", "plan.json", "ci.yaml", "--format", "json")
    assert (result.code, len(result.json["skipped"])) == (2, 2)
    assert repo.run("check", "--allow-empty", "plan.json").code == 0
    assert repo.run("check", ".").code == 0


def test_the_json_lists_the_resources_that_were_read(repo):
    repo.write({"web.yaml": "# The shop\n" + FIXABLE.format("web")})
    listed = {"kind": "backend-service", "name": "web", "path": "web.yaml", "line": 2}
    assert repo.json("check")["resources"] == [{**listed, "environment": None}]


def test_a_report_may_go_to_a_pipe(repo):
    reading, writing = os.pipe()
    repo.write({"map.yaml": MAP}).run("check", "--report", f"concise=/dev/fd/{writing}")
    os.close(writing)
    with open(reading) as pipe:
        assert pipe.read().startswith("map.yaml:12:")


def test_a_report_overwrites_no_input_of_a_second_project(repo):
    repo.write({f"{name}/trafficlint.toml": "" for name in "ab"} | {"a/m.yaml": MAP})
    result = repo.run("check", "a", "b", "--report", "json=a/trafficlint.toml")
    assert "would overwrite a/trafficlint.toml" in result.err


def test_a_report_does_not_overwrite_a_file_that_terraform_reads(repo):
    module = 'resource "google_cloud_tasks_queue" "q" {\n  name = "q"\n  location = "us-east1"\n'
    module += '  count = length(jsondecode(file("n.json")))\n}\n'
    repo.write({"main.tf": module, "n.json": [1], "old.json": [1]})
    assert repo.run("check", "main.tf", "--report", "json=n.json").code == 2
    assert repo.run("check", "main.tf", "--report", "json=old.json").code == 0
