"""trafficlint.toml, [tool.trafficlint] and the flags that win over them."""

import json
import os
import re
import subprocess

import jsonschema
import pytest

from tests.gate.samples import MAP, ONE_OF_EACH, queue, rules
from tests.support import ROOT
from trafficlint import limits

ALL = ["duplicate-key", "exported-field", "invalid-path"]


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", [], ALL),
        ('select = ["invalid-path"]', [], ["invalid-path"]),
        ('ignore = ["files"]', [], ["invalid-path"]),
        ('select = ["files"]\nignore = ["duplicate-key"]', [], ["exported-field"]),
        ('select = ["files"]', ["--select", "maps"], ["invalid-path"]),
        ('ignore = ["invalid-path"]', ["--select", "invalid-path"], ["invalid-path"]),
        ('ignore = ["invalid-path"]', ["--ignore", "duplicate-key"], ["exported-field"]),
        ("", ["--ignore", "duplicate-key,exported-field"], ["invalid-path"]),
        ('exclude = ["*.yaml", "!note.yaml"]', [], ["exported-field"]),
        ('exclude = ["note.yaml"]', ["--exclude", "error.*"], ["duplicate-key"]),
    ],
)
def test_choosing_rules_and_files(repo, settings, flags, expected):
    repo.write({**ONE_OF_EACH, "trafficlint.toml": settings})
    assert rules(repo, *flags) == expected


@pytest.mark.parametrize(
    ("level", "failing"),
    [
        ("never", []),
        ("error", ["error.yaml"]),
        ("warning", ["error.yaml", "warning.yaml"]),
        ("note", ["error.yaml", "warning.yaml", "note.yaml"]),
    ],
)
def test_fail_on(repo, level, failing):
    repo.write({**ONE_OF_EACH, "trafficlint.toml": f'fail-on = "{level}"'})
    assert [name for name in ONE_OF_EACH if repo.run("check", name).code] == failing
    assert repo.run("check", "--fail-on", "never").code == 0


def test_a_rules_own_severity_wins_over_its_groups(repo):
    settings = '[severity]\nexported-field = "error"\nfiles = "note"'
    repo.write({**ONE_OF_EACH, "trafficlint.toml": settings})
    assert repo.failures() == [("invalid-path", "error"), ("exported-field", "error")]


def test_select_never_hides_a_file_that_was_not_read(repo):
    repo.write({"map.yaml": MAP + "  - [\n"})
    assert rules(repo, "--select", "queues") == ["syntax-error"]


def test_a_file_that_was_not_read_is_never_called_checked(repo):
    repo.write({"map.yaml": MAP + "  - [\n"})
    report = repo.json("check", "--ignore", "syntax-error")
    assert (report["checked"], report["skipped"][0]["path"]) == ([], "map.yaml")


def test_a_named_file_is_still_excluded_and_listed_as_skipped(repo):
    repo.write({"old/map.yaml": MAP, "trafficlint.toml": 'exclude = ["old/"]'})
    result = repo.run("check", "--allow-empty", "old/map.yaml")
    assert result.code == 0
    assert "Skipped: old/map.yaml is excluded" in result.out


def test_overrides_set_facts_by_path_and_flags_win(repo):
    settings = """
        cmek = true
        [[overrides]]
        paths = ["staging/"]
        cmek = false
    """
    files = {"prod/a.json": queue("a"), "staging/b.json": queue("b")}
    repo.write({**files, "trafficlint.toml": settings})
    assert [finding["path"] for finding in repo.findings()] == ["prod/a.json"]
    assert len(repo.findings("--cmek")) == 2
    assert repo.findings("--no-cmek") == []


def test_variables_merge_by_name(repo):
    template = MAP.replace("api/", "${A}").replace("priority: 1", "priority: ${N}")
    repo.write({"map.yaml": template, "trafficlint.toml": 'vars = { A = "api/", N = -1 }'})
    assert rules(repo, "--var", "N=1") == ["invalid-path"]
    assert len(repo.failures("--var", "A=/api/")) == 1


def test_paths_are_relative_to_the_file_wherever_the_command_runs(repo, monkeypatch):
    settings = 'exclude = ["/deploy/old.yaml"]'
    repo.write({"deploy/old.yaml": MAP, "deploy/new.yaml": MAP, "trafficlint.toml": settings})
    monkeypatch.chdir("deploy")
    assert repo.json("check")["checked"] == ["new.yaml"]


def test_a_nested_file_starts_a_project_that_inherits_nothing(repo):
    team = '[project]\nname = "team"\n[tool.trafficlint]\nignore = ["duplicate-key"]'
    repo.write({f"team/{name}": text for name, text in ONE_OF_EACH.items()})
    repo.write({"trafficlint.toml": 'ignore = ["maps"]', "team/pyproject.toml": team})
    assert rules(repo) == ["exported-field", "invalid-path"]


def test_a_pyproject_without_our_table_is_no_project(repo):
    files = {"team/pyproject.toml": "# see [tool.trafficlint]\n[broken", "team/map.yaml": MAP}
    repo.write({**files, "trafficlint.toml": 'ignore = ["maps"]'})
    assert repo.run("check").code == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "head"), [("trafficlint.toml", ""), ("pyproject.toml", "[tool.trafficlint]\r\n")]
)
def test_settings_as_windows_saves_them(repo, encoding, name, head):
    settings = f'{head}ignore = ["invalid-path"]\r\n'.encode(encoding)
    repo.write({f"team/{name}": settings, "team/map.yaml": MAP})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('ignroe = ["invalid-path"]', "did you mean `ignore`?"),
        ('fail_on = "error"', "did you mean `fail-on`?"),
        ('ignore = ["invalid-pth"]', "did you mean invalid-path?"),
        ('[severity]\ninvalid-pth = "note"', "did you mean invalid-path?"),
        ('[severity]\ninvalid-path = "warn"', "warning"),
        ('platform = "proxyles"', "proxyless"),
        ('ignore = "invalid-path"', "list"),
        ("project = 2024-01-01", "project"),
        ('clients = ["rust@1"]', "java@1.47"),
        ('var-files = ["gone.tfvars"]', "gone.tfvars does not exist"),
        ('exclude = ["[z-a]"]', "not a valid path pattern"),
        ("[[overrides]]\ncmek = true", "paths"),
        ('[[waivers]]\nrules = ["invalid-path"]', "`resource` or `paths`"),
        ('[[waivers]]\nrules = ["maps"]\nresource = "site"', "is a group"),
        ("[tool.trafficlint]\ncmek = true", "top level"),
        ("ignore = [", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_in_the_settings_stops_the_run(repo, settings, words):
    result = repo.write({"trafficlint.toml": settings, "map.yaml": MAP}).run("check")
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("trafficlint: trafficlint.toml: ")
    assert words in result.err


FILES = ["a.yaml", "ab.yaml", "x/a.yaml", "x/y/a.yaml", "x/y/b.yaml", "z/x/a.yaml", "[q].yaml"]


@pytest.mark.parametrize(
    "pattern",
    r"a.yaml /a.yaml x x/ /x/ x/*.yaml x/** **/x x/**/a.yaml y/a.yaml a?.yaml [ab].yaml [!a].yaml "
    r"*b.yaml */a.yaml a.yaml/ \[q\].yaml **/y/** x/* x/*/ [a]b.yaml a*.yaml a.yaml* [a]*".split(),
)
def test_patterns_mean_what_they_do_to_git(repo, pattern):
    repo.write({**dict.fromkeys(FILES, MAP), "trafficlint.toml": f"exclude = ['{pattern}']"})
    checked = repo.json("check")["checked"]
    subprocess.run(["git", "init", "-q"], check=True)
    listing = subprocess.check_output(["git", "ls-files", "-o", "-x", pattern, "*.yaml"], text=True)
    assert checked == sorted(listing.split())


@pytest.mark.parametrize("name", ["config", "baseline"])
def test_schemas_are_valid_on_their_own(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text("utf-8"))
    assert (
        list(jsonschema.Draft7Validator(jsonschema.Draft7Validator.META_SCHEMA).iter_errors(schema))
        == []
    )


def test_the_manual_has_every_key_and_its_examples_load(repo):
    manual = (ROOT / "docs" / "configuration.md").read_text("utf-8")
    keys = json.loads((ROOT / "schemas" / "config.schema.json").read_text("utf-8"))["properties"]
    assert set(re.findall(r"(?m)^\| `(\w[\w-]*)` \|", manual)) == set(keys)
    for settings in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL):
        repo.write({"trafficlint.toml": settings, "envs/prod/prod.tfvars": ""})
        assert repo.run("check")[::2] == (0, "")


def test_an_empty_shell_variable_turns_nothing_off(repo):
    repo.write({"map.yaml": MAP})
    assert repo.run("check", "--select", "").code == 1
    assert repo.run("check", "--exclude", "").code == 2


def test_a_pattern_does_not_match_the_folders_above_the_project(repo, monkeypatch):
    repo.write({"build/shop/map.yaml": MAP, "build/shop/ci/notes.txt": ""})
    monkeypatch.chdir("build/shop/ci")
    assert repo.run("check", "..", "--exclude", "build/").code == 1
    assert repo.run("check", "..", "--exclude", "../map.yaml").code == 0


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ("{a = ", "}")])
def test_settings_may_nest_just_to_the_limit(repo, monkeypatch, opening, closing):
    monkeypatch.setattr(limits, "NESTING_DEPTH", 5)
    for depth in (4, 5):
        repo.write({"trafficlint.toml": f"cmek = {opening * depth}1{closing * depth}"})
        assert ("deeper than the limit of 5 levels" in repo.run("check").err) == (depth == 5)


def test_settings_may_be_just_as_large_as_the_limit(repo, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", limits.MIB)
    assert repo.write({"trafficlint.toml": b"#" * limits.MIB}).run("check").code == 0
    result = repo.write({"trafficlint.toml": b"#" * (limits.MIB + 1)}).run("check")
    assert "trafficlint.toml is larger than the limit of 1 MiB" in result.err


def test_a_pyproject_that_cannot_be_read_is_no_settings_file(repo, monkeypatch):
    repo.write({"a/pyproject.toml/x": "", "b/pyproject.toml": "[tool.trafficlint]\nnope = 1"})
    repo.write({"a/map.yaml": MAP, "b/map.yaml": MAP})
    monkeypatch.setattr(os, "access", lambda path, mode: os.path.isdir(path))
    assert repo.run("check").code == 1
