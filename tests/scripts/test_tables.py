"""Projects of shell, one to a line in `tables/*.txt`, each under a line `== KIND PATH`.

A project's text goes in PATH, until `▸other/path↵` starts another file. `↵` is a line end, `⇥` a
tab, and the words in SHORT stand for longer text. Lines that start with `//` are comments.

    limits    After ` => `, each queue's most attempts, with ? for unknown. Then any flags.
    marks     «...» is around the text of each finding that fails the gate.
    says      After ` => `, words that `check` prints; after ` !> `, words that it does not.
    changes   «old|new» is an edit that `diff` must not call no change.
    keeps     «old|new» is an edit that is no change.
"""

import re
from pathlib import Path

import pytest

from tests.edges.test_cases import has

SHORT = {
    "QUEUES": "gcloud tasks queues",
    "LIMIT=": "gcloud tasks queues create q --max-attempts=",
    "MAPS": "gcloud compute url-maps",
    "STEPS": "jobs:↵  a:↵    runs-on: ubuntu-latest↵    steps:",
    "BUILDER": "steps:↵- name: gcr.io/cloud-builders/gcloud",
    "↵": "\n",
    "⇥": "\t",
}


def rows(wanted):
    found = []
    for table in sorted(Path(__file__).with_name("tables").glob("*.txt")):
        for number, line in enumerate(table.read_text(encoding="utf-8").splitlines(), 1):
            if line.startswith("== "):
                _, kind, path = line.split()
            elif line and not line.startswith("//") and kind == wanted:
                found.append(pytest.param(f"▸{path}↵{line}", id=f"{table.name}:{number}"))
    return found


def files_in(row):
    for short, text in SHORT.items():
        row = row.replace(short, text)
    return dict(each.split("\n", 1) for each in row.split("▸")[1:])


def write(repo, row, folder="."):
    files = {name: text for name, text in files_in(row).items() if text}
    repo.write({f"{folder}/{name}": text.encode() for name, text in files.items()})
    repo.write({f"{folder}/trafficlint.toml": ""})
    # A runbook is read only when it is named.
    return [name for name in files if name.endswith(".md")]


@pytest.mark.parametrize("row", rows("limits"))
def test_the_limits_that_queues_get(repo, row):
    project, _, expected = row.rpartition(" => ")
    limits, *flags = expected.split(" --")
    arguments = [*write(repo, project), *(f"--{flag}" for flag in flags)]
    # A value that is refused would pass for an unknown one.
    assert not repo.findings(*arguments, rule="invalid-value")
    report = repo.json("dry-run", *arguments)
    found = [str(queue["max_attempts"] or "?") for queue in report["queues"]]
    assert sorted(found) == sorted(limits.split())


@pytest.mark.parametrize("row", rows("marks"))
def test_where_findings_point(repo, row):
    found = repo.findings(*write(repo, re.sub("[«»]", "", row)))
    files = files_in(re.sub("[«»]", "", row))
    places = [
        (each["path"], each[f"{end}line"], each[f"{end}column"], mark)
        for each in found
        for end, mark in (("", "«"), ("end_", "»"))
        if each["severity"] != "note"
    ]
    for path, line, column, mark in sorted(places, reverse=True):
        lines = files[path].split("\n")
        lines[line - 1] = lines[line - 1][: column - 1] + mark + lines[line - 1][column - 1 :]
        files[path] = "\n".join(lines)
    assert files == files_in(row)


@pytest.mark.parametrize("row", rows("says"))
def test_what_check_says(repo, row):
    project, *claims = re.split(r" (=>|!>) ", row)
    named = write(repo, project)
    paths = [word[1:] for word in claims[-1].split() if word.startswith("@")]
    result = repo.run("check", "--allow-empty", *(paths or named))
    output = " ".join(f"{result.out}{result.err}".split())
    for sign, words in zip(claims[::2], claims[1::2], strict=True):
        assert has(output, words.partition(" @")[0]) == (sign == "=>"), output


def diff(repo, row):
    for side, group in (("old", 1), ("new", 2)):
        edited = re.sub(r"«(.*?)\|(.*?)»", rf"\{group}", row)
        write(repo, f"{edited}▸other.sh↵QUEUES create other", side)
    return repo.run("diff", "old", "new")


@pytest.mark.parametrize("row", rows("changes"))
def test_an_edit_that_may_matter_is_seen(repo, row):
    assert diff(repo, row).code == 1


@pytest.mark.parametrize("row", rows("keeps"))
def test_an_edit_that_cannot_matter_is_no_change(repo, row):
    result = diff(repo, row)
    assert result.code == 0, result.out
