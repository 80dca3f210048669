"""A check that is shared with a second core says exactly what one core would."""

import os
import subprocess
import sys
import threading
from unittest.mock import Mock

import pytest

from trafficlint.config import Options
from trafficlint.engine.check.findings import untracked
from trafficlint.engine.check.sharing import shared_scan
from trafficlint.workspace import hint_index, opening, search_ahead
from trafficlint.workspace.opening import open_workspaces

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")

SERVICES = "projects/p/global/backendServices"
TCP_SERVICE = "name: web-1\nloadBalancingScheme: EXTERNAL\nprotocol: TCP\n"
WAIVER = "  # trafficlint: ignore[unknown-path-matcher] on its way"


def url_map(number, matcher="main", comment=""):
    return (
        f"name: site-{number}\ndefaultService: {SERVICES}/web-{number}\n"
        f"hostRules:\n- hosts: [a.test]\n  pathMatcher: {matcher}{comment}\n"
        f"pathMatchers:\n- name: main\n  defaultService: {SERVICES}/api\n"
    )


MAPS = {f"m{number:02}.yaml": url_map(number) for number in range(80)}
CHANGES = {
    "clean": {},
    "a finding in each half": {"m03.yaml": url_map(3, "mian"), "m70.yaml": url_map(70, "mian")},
    "a waived finding": {"m70.yaml": url_map(70, "mian", WAIVER)},
    "an unused waiver": {"m70.yaml": url_map(70, "main", WAIVER)},
    "a broken file": {"m70.yaml": url_map(70) + "tests: [\n"},
    "a placeholder": {"m70.yaml": url_map(70, "${MATCHER}")},
    "across halves": {"z.yaml": TCP_SERVICE},
    "a file that is not ours": {"m70.yaml": "defaultService: {cpu: 1}\nreplicas: 2\n"},
    "a file that Terraform reads": {
        "m70.yaml": "hostRules: 5\nqueue: a_b\n",
        "main.tf": 'resource "google_cloud_tasks_queue" "q" {\n  location = "us-central1"\n'
        '  name = yamldecode(file("m70.yaml")).queue\n}\n',
    },
    "an ignored rule": {
        "m70.yaml": url_map(70, "mian"),
        "trafficlint.toml": 'ignore = ["unknown-path-matcher"]\n',
    },
}


def outputs(repo, *flags):
    """On two cores, and on one."""
    for cores in ({0, 1}, {0}):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "sched_getaffinity", lambda pid, cores=cores: cores)
            # pytest-xdist has a thread of its own.
            patch.setattr(threading, "active_count", lambda: 1)
            yield repo.run("check", *flags)


@pytest.mark.parametrize("change", CHANGES)
def test_the_report_is_that_of_one_core(repo, change):
    repo.write({"trafficlint.toml": "", **MAPS, **CHANGES[change]})
    shared, alone = outputs(repo)
    assert shared == alone
    assert shared[0] in (0, 1)


def test_the_baseline_is_counted_as_on_one_core(repo):
    faulty = {"m70.yaml": url_map(70, "mian"), "m71.yaml": url_map(71, "mian")}
    repo.write({"trafficlint.toml": "", **MAPS, **faulty}).run("check", "--write-baseline")
    for mended in ({}, {"m71.yaml": url_map(71)}):
        repo.write(mended)
        shared, alone = outputs(repo)
        assert shared == alone
        assert "baseline" in shared[1]


def test_a_variable_that_only_one_half_uses_is_not_idle(repo):
    repo.write({**MAPS, "m70.yaml": url_map(70, "${MATCHER}")})
    shared, alone = outputs(repo, "--var", "MATCHER=main")
    assert shared == alone


def test_a_failed_fork_clears_nothing(repo, monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    shared, alone = outputs(repo.write({**MAPS, **CHANGES["a finding in each half"]}))
    assert shared == alone


@pytest.mark.parametrize(
    ("cores", "threads", "files", "cleared"),
    [(2, 1, 80, 39), (2, 1, 60, 30), (2, 1, 59, 0), (1, 1, 80, 0), (2, 2, 80, 0)],
)
def test_the_second_core_clears_its_half(repo, monkeypatch, cores, threads, files, cleared):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(cores))
    monkeypatch.setattr(threading, "active_count", lambda: threads)
    maps = [*{**MAPS, **CHANGES["a finding in each half"]}.items()][:files]
    repo.write({**dict(maps), "a.sh": "gcloud tasks queues create q\n", "a.yaml": "a: 1\n"})
    (workspace,) = open_workspaces(["."], Options())
    assert len(shared_scan(workspace, untracked).cleared) == cleared


FORKS = {
    "works": os.fork,
    "is refused": BlockingIOError,
    "dies": lambda fork=os.fork: fork() or os._exit(1),
}


@pytest.fixture
def large_repo(repo, monkeypatch):
    """Each file counts for thousands."""
    monkeypatch.setattr(opening, "LARGE_INDEX_BYTES", 1)
    repo.write({"f1.yaml": "a: 1\n", "f2.json": "{}", "m.yaml": url_map(1), "z.sh": "make\n"})
    for command in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", *command], check=True)
    return repo


@pytest.mark.parametrize("outcome", FORKS)
@pytest.mark.parametrize("others", [[], ["a.yaml"]], ids=["one half", "the other"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_shared_search_finds_a_neighbour(large_repo, monkeypatch, outcome, others, encoding):
    large_repo.write({**dict.fromkeys(others, "a: 1\n"), "s.yaml": TCP_SERVICE.encode(encoding)})
    monkeypatch.setattr(os, "fork", fork := Mock(side_effect=FORKS[outcome]))
    shared, alone = outputs(large_repo, "m.yaml")
    assert shared == alone
    assert "s.yaml" in shared.out
    assert fork.call_count == 1


def test_the_second_core_lists_and_searches_its_half(large_repo, monkeypatch):
    monkeypatch.setattr(hint_index, "small_file", opened := Mock(wraps=hint_index.small_file))
    monkeypatch.setattr(search_ahead, "list_files", listed := Mock(wraps=search_ahead.list_files))
    assert next(outputs(large_repo, "m.yaml")).code == 0
    assert not listed.called
    assert [os.path.basename(call.args[0]) for call in opened.call_args_list] == ["f1.yaml"]


@pytest.mark.parametrize("others", [[], ["a.yaml"]], ids=["one half", "the other"])
def test_a_shared_search_takes_standard_input_over_the_disk(large_repo, monkeypatch, others):
    large_repo.write({**dict.fromkeys(others, "a: 1\n"), "s.yaml": "a: 1\n"})
    monkeypatch.setattr(sys, "stdin", Mock(**{"buffer.read.return_value": TCP_SERVICE.encode()}))
    shared, alone = outputs(large_repo, "--stdin-filename", "s.yaml")
    assert shared == alone
    assert "m.yaml" in shared.out


def test_the_json_and_a_report_file_know_every_file(repo):
    shared, alone = outputs(repo.write(MAPS), "--format", "json")
    assert shared == alone
    assert len(shared.json["resources"]) == len(MAPS)
