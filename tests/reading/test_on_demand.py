"""A run reads and parses no more than its question needs. These count work, and never time."""

import json
import os
from collections import Counter

import pytest

from tests.analysis.test_diff_command import commit
from tests.gate.samples import CMEK, GOOD_MAP, queue
from tests.reading.test_large_folders import FOREIGN
from trafficlint.config import Options
from trafficlint.engine.check.report import findings_in
from trafficlint.workspace import reader, workspace
from trafficlint.workspace.opening import open_workspaces

SERVICE = {"name": "web", "loadBalancingScheme": "EXTERNAL_MANAGED", "timeoutSec": 7}
OTHERS = {
    "web.json": SERVICE,
    "far.json": SERVICE | {"name": "far"},
    "keys.json": CMEK,
    "pod.yaml": "app: web\n",
    "big.yaml": "notes: 'pathMatchers: []'\n" + "a: b\n" * 60_000,
    "app.py": "# web\n",
}


@pytest.fixture
def parsed(monkeypatch):
    """How often the whole text of each file was decoded for a dialect."""
    counts, real = Counter(), reader.Source

    def source(path, text, *more, **details):
        counts[os.path.basename(path)] += not text
        return real(path, text, *more, **details)

    monkeypatch.setattr(reader, "Source", source)
    return counts


@pytest.fixture
def opened(monkeypatch):
    counts, real = Counter(), os.open

    def counted(path, *more, **details):
        counts[os.path.basename(path)] += 1
        return real(path, *more, **details)

    monkeypatch.setattr(os, "open", counted)
    return counts


def test_a_hook_parses_only_the_files_that_may_define_what_it_names(repo, parsed, opened):
    repo.write({"map.yaml": GOOD_MAP.replace("s/api", "s/web"), **OTHERS})
    opened.clear()
    repo.run("check", "map.yaml")
    assert +parsed == {"map.yaml": 1, "web.json": 1}
    assert (opened["pod.yaml"], opened["app.py"]) == (1, 0)


def test_a_folders_check_parses_no_foreign_file(repo, parsed):
    repo.write(OTHERS).run("check")
    assert +parsed == {"web.json": 1, "far.json": 1, "keys.json": 1}


@pytest.mark.parametrize("command", ["check", "dry-run"])
def test_a_large_folders_foreign_files_are_opened_once(repo, opened, command):
    bucket = 'resource "google_storage_bucket" "b" {}\n'
    repo.write({**FOREIGN, "a.json": queue(), "b.tf": bucket, "c.yaml": "a: 1\n"})
    opened.clear()
    repo.run(command, ".", "a.json")
    assert {opened[os.path.basename(name)] for name in (*FOREIGN, "b.tf")} == {1}


def test_an_excluded_file_of_a_large_folder_is_not_opened(repo, opened):
    repo.write({**FOREIGN, "a.py": "code=1\n"})
    opened.clear()
    repo.run("check", "--exclude", "a.py")
    assert opened["a.py"] == 0


def test_deploy_scripts_wait_for_a_queue_that_may_reach_them(repo, monkeypatch):
    monkeypatch.delattr(workspace.Reader, "load_handlers")
    assert repo.write({"up.sh": "gcloud run deploy web\n"}).run("check").code == 0


def test_base_parses_an_unchanged_file_once(repo, parsed):
    commit(repo, {"a.json": queue("a"), "b.json": queue("b"), "c.yaml": "a: 1\n"})
    repo.write({"a.json": queue("z")}).run("diff", "--base", "HEAD")
    assert +parsed == {"a.json": 2, "b.json": 1}


def test_unsaved_text_takes_the_place_of_its_file_for_every_other(repo):
    repo.write({"keys.json": "{}", "mail.json": queue()})
    buffers = {str(repo.path / "keys.json"): json.dumps(CMEK).encode()}
    (project,) = open_workspaces(["mail.json"], Options(), buffers, short_lived=True)
    assert [finding.rule for finding in findings_in(project)] == ["cmek-routing-override"]
