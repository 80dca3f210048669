"""Which files are read, and what happens when the file system is not tidy."""

import json
import os
import subprocess

import pytest

from tests.gate.samples import CMEK, GOOD_MAP, MAP
from tests.gate.samples import queue as routed_queue
from tests.terraform.support import queue, rate, rates

BAD = "queue:\n- name: mail\n  rate: fast/s\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def paths(findings):
    return sorted({finding["path"] for finding in findings})


@pytest.mark.parametrize("setting", ["no repository", "repository", "repository, git missing"])
def test_a_walk_honours_gitignore_but_a_named_file_is_checked(repo, monkeypatch, setting):
    files = ("queue.yaml", "build/queue.yaml", "a/old.yaml", "node_modules/x/queue.yaml")
    repo.write(dict.fromkeys(files, BAD) | {".gitignore": "build/", "a/.gitignore": "old.*"})
    if setting != "no repository":
        git("init")
    if setting.endswith("git missing"):
        monkeypatch.setenv("PATH", "")
    assert paths(repo.findings()) == ["queue.yaml"]
    assert paths(repo.findings("build/queue.yaml")) == ["build/queue.yaml"]


def test_a_tracked_file_that_was_deleted_is_passed_over(repo):
    repo.write({"queue.yaml": BAD, "gone.yaml": BAD})
    git("init")
    git("add", ".")
    os.remove("gone.yaml")
    assert paths(repo.findings()) == ["queue.yaml"]


def test_a_path_that_does_not_exist_is_a_usage_error(repo):
    result = repo.run("check", "missing.yaml")
    assert (result.code, result.err) == (2, "trafficlint: missing.yaml does not exist\n")


@posix_only
def test_links_and_pipes_hide_nothing(repo):
    repo.write({"queue.yaml": BAD})
    os.symlink("nowhere", "broken.yaml")
    os.symlink("loop.yaml", "loop.yaml")
    os.symlink(".", "circle")
    os.mkfifo("pipe.yaml")
    assert paths(repo.findings()) == ["queue.yaml"]
    report = repo.json("check", "broken.yaml", "loop.yaml", "pipe.yaml", "queue.yaml")
    unread = [finding for finding in report["findings"] if finding["rule"] == "unreadable-file"]
    assert paths(unread) == ["broken.yaml", "loop.yaml", "pipe.yaml"]
    assert "queue.yaml" in paths(report["findings"])


@posix_only
def test_a_link_out_of_the_repository_is_read_only_when_named(repo, monkeypatch):
    repo.write({"outside.yaml": BAD, "repo/shared.txt": BAD})
    monkeypatch.chdir("repo")
    git("init")
    os.symlink("../outside.yaml", "out.yaml")
    os.symlink("shared.txt", "queue.yaml")
    walked = repo.json("check")
    assert (paths(walked["findings"]), paths(walked["skipped"])) == (["queue.yaml"], ["out.yaml"])
    assert paths(repo.findings("out.yaml")) == ["out.yaml"]


@posix_only
def test_a_variable_file_that_links_out_of_the_repository_is_unknown(repo, monkeypatch):
    main = 'variable "rate" {\n default = 1\n}\n' + queue(rate("var.rate"))
    repo.write({"outside.tfvars": "rate = 7", "repo/main.tf": main})
    monkeypatch.chdir("repo")
    git("init")
    os.symlink("../outside.tfvars", "terraform.tfvars")
    assert rates(repo) == {"mail": None}
    assert rates(repo, "--var-file", "terraform.tfvars") == {"mail": 7}


def test_an_unreadable_file_fails_the_gate_only_when_it_was_named(repo, monkeypatch):
    repo.write({"queue.yaml": BAD, "locked.yaml": BAD})
    real_open = os.open

    # Modes do not stop root, who often runs CI.
    def refusing_open(path, *rest):
        if path.endswith("locked.yaml"):
            raise PermissionError(13, "Permission denied")
        return real_open(path, *rest)

    monkeypatch.setattr(os, "open", refusing_open)
    walked = repo.json("check")
    assert (paths(walked["findings"]), paths(walked["skipped"])) == (
        ["queue.yaml"],
        ["locked.yaml"],
    )
    assert repo.failures("locked.yaml") == [("unreadable-file", "error")]


@pytest.mark.parametrize("folder", ["with space", "日本語", "a[1]", "100%", "it's"])
def test_odd_folder_names(repo, folder):
    repo.write({f"{folder}/queue.yaml": BAD})
    git("init")
    assert paths(repo.findings()) == paths(repo.findings(folder)) == [f"{folder}/queue.yaml"]


def test_a_nested_config_file_starts_another_project(repo):
    queue = {
        "name": "projects/p/locations/us-east1/queues/mail",
        "httpTarget": {"uriOverride": {"host": "mail.example.com"}},
    }
    cmek = {
        "name": "projects/p/locations/us-east1/cmekConfig",
        "kmsKey": "projects/p/locations/us-east1/keyRings/r/cryptoKeys/k",
    }
    repo.write({"team/queue.json": queue, "cmek.json": cmek})
    assert repo.failures("team/queue.json") == [("cmek-routing-override", "error")]
    assert repo.write({"team/trafficlint.toml": ""}).failures("team/queue.json") == []


@pytest.mark.parametrize("setting", ["submodule", "clone", "git missing"])
def test_a_repository_inside_another_is_listed_and_not_entered(repo, monkeypatch, setting):
    repo.write({"vendor/lb.d/queue.yaml": BAD, "queue.yaml": BAD})
    git("init")
    git("-C", "vendor/lb.d", "init")
    if setting == "submodule":
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        git("-C", "vendor/lb.d", *identity, "commit", "--allow-empty", "-m", "Start")
        git("submodule", "add", "./vendor/lb.d", "vendor/lb.d")
    if setting == "git missing":
        monkeypatch.setenv("PATH", "")
    report = repo.json("check")
    assert (paths(report["findings"]), paths(report["skipped"])) == (
        ["queue.yaml"],
        ["vendor/lb.d"],
    )
    assert paths(repo.findings("vendor/lb.d")) == ["vendor/lb.d/queue.yaml"]


def test_a_folder_that_cannot_be_listed_is_not_passed_in_silence(repo, monkeypatch):
    repo.write({"locked/queue.yaml": BAD})

    def refusing(real):
        def call(path, *rest):
            if path.endswith("locked"):
                raise PermissionError(13, "Permission denied")
            return real(path, *rest)

        return call

    for name in ("open", "scandir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    assert paths(repo.json("check")["skipped"]) == ["locked"]
    assert repo.failures("locked") == [("unreadable-file", "error")]


def test_a_loose_file_sees_the_files_beside_it(repo):
    os.remove("trafficlint.toml")
    repo.write({"mail.json": routed_queue(), "keys.data": CMEK, "keys.yaml/a.json": CMEK})
    assert repo.findings("mail.json") == []
    assert paths(repo.write({"keys.json": CMEK}).findings("mail.json")) == ["mail.json"]


def test_a_walk_of_a_subfolder_honours_the_gitignore_files_above_it(repo, monkeypatch):
    repo.write({"top/.git/HEAD": "", ".gitignore": "kept.*", "top/.gitignore": "old.*"})
    repo.write({f"top/a/b/{name}": BAD for name in ("kept.yaml", "old.yaml")})
    monkeypatch.setenv("PATH", "")
    assert paths(repo.findings("top/a/b")) == ["top/a/b/kept.yaml"]


@posix_only
def test_a_walk_enters_repositories_below_it_but_no_linked_folder(repo):
    repo.write({"top/one/.git/HEAD": "", "top/one/queue.yaml": BAD, "away/queue.yaml": BAD})
    os.symlink("../away", "top/link")
    assert paths(repo.findings("top")) == ["top/one/queue.yaml"]


def test_an_excluded_file_is_no_neighbour(repo):
    repo.write({"mail.json": routed_queue(), "keys.json": CMEK})
    repo.write({"up.sh": "make.sh -9\n./make.sh -9\n"})
    repo.write({"make.sh": "gcloud tasks queues create a --max-attempts=$1\n"})
    assert len(repo.findings("mail.json", "make.sh")) == 2
    assert (
        repo.findings("mail.json", "make.sh", "--exclude", "keys.json", "--exclude", "up.sh") == []
    )


def test_a_name_that_only_a_variable_spells_is_found(repo):
    service = {"name": "${NAME}", "loadBalancingScheme": "EXTERNAL_MANAGED", "timeoutSec": 7}
    repo.write({"map.yaml": GOOD_MAP, "service.json": service})
    assert '"web"' in str(repo.json("check", "map.yaml")["unchecked"])
    assert '"web"' not in str(repo.json("check", "map.yaml", "--var", "NAME=web")["unchecked"])


def test_a_variable_that_one_of_two_projects_uses_is_not_idle(repo):
    repo.write({"a/trafficlint.toml": "", "a/map.yaml": GOOD_MAP, "b/trafficlint.toml": ""})
    repo.write({"b/map.yaml": GOOD_MAP.replace("site", "${NAME}")})
    assert "fills nothing" not in repo.run("check", "a", "b", "--var", "NAME=site").out


@posix_only
def test_a_named_pipe_is_refused_with_the_way_to_check_a_stream(repo):
    os.mkfifo("map.yaml")
    (finding,) = repo.findings("map.yaml")
    assert finding["help"] == "to check a stream, pass - as the path"


@pytest.mark.parametrize(
    ("name", "text", "rules"),
    [
        ("notes.doc", f"{GOOD_MAP}tests: [", []),
        ("notes.doc", MAP, ["invalid-path"]),
        ("up.run", "#!/bin/sh\ngcloud tasks queues create a\nif true; then\n", ["syntax-error"]),
        ("notes", "#!/usr/bin/python\ngcloud tasks queues create a_b", ["unread-definition"]),
        ("notes", "run with sh\ngcloud tasks queues create a_b", ["unread-definition"]),
        ("plan.out", '{"format_version": "1.2", "google_cloud_tasks_queue": [', ["syntax-error"]),
    ],
)
def test_a_file_of_another_name_is_reported_only_if_it_is_surely_ours(repo, name, text, rules):
    assert [finding["rule"] for finding in repo.write({name: text}).findings(name)] == rules


def test_a_folder_that_cannot_be_listed_hides_no_other(repo, monkeypatch):
    def scandir(folder, real=os.scandir):
        if os.path.basename(folder) == "locked":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    repo.write({"locked/a.yaml": BAD, "open/deeper/queue.yaml": BAD})
    monkeypatch.setattr(os, "scandir", scandir)
    assert paths(repo.findings()) == ["open/deeper/queue.yaml"]


def test_a_walk_passes_over_names_that_nothing_reads(repo):
    assert repo.write({"queue.data": BAD, "a.yaml": "a: 1\n"}).json("check")["checked"] == []


def test_the_baseline_is_never_taken_for_configuration(repo):
    repo.write({"queue.yaml": BAD, "kept.json": {"version": 1, "findings": []}})
    skipped = repo.json("check", "queue.yaml", "kept.json", "--baseline", "kept.json")["skipped"]
    assert skipped == [{"path": "kept.json", "reason": "is excluded by the configuration"}]


@pytest.mark.parametrize("updates", [16, 17])
def test_only_so_many_updates_of_one_resource_are_followed(repo, updates):
    update = "gcloud tasks queues update {} --max-attempts={}\n"
    repo.write({f"a{n}.sh": update.format("mail", n + 2) for n in range(updates)})
    repo.write({"b.sh": update.format("post", 77), "a.json": routed_queue()})
    queues = repo.write({"b.json": routed_queue("post")}).json("dry-run")["queues"]
    attempts = [each["max_attempts"] for each in queues]
    assert (100 in attempts, 77 in attempts) == (updates == 17, True)


def test_git_lists_a_tracked_file_that_a_pattern_covers_even_inside_a_hook(repo, monkeypatch):
    repo.write({"old.yaml": BAD, ".gitignore": "old.*"})
    git("init")
    git("add", "--force", "old.yaml")
    monkeypatch.setenv("GIT_INDEX_FILE", "elsewhere")
    assert paths(repo.findings()) == ["old.yaml"]


def test_a_pattern_for_a_folder_leaves_a_file_of_that_name(repo):
    assert paths(repo.write({"a.yaml": BAD, ".gitignore": "a.yaml/"}).findings()) == ["a.yaml"]


def test_a_neighbour_is_found_far_down_its_file(repo):
    text = "#\n" * 20_000 + json.dumps(CMEK)
    assert repo.write({"mail.json": routed_queue(), "keys.yaml": text}).findings("mail.json")
