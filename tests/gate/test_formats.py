"""Every report format: its shape, and that users' text stays text."""

import json
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.gate.samples import CMEK, GOOD_MAP, MAP, ONE_OF_EACH, queue
from trafficlint import catalog
from trafficlint.output.findings.formats import Format

CONTROLS = "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202e]"
AWKWARD = [
    *"\x00\x07\r\n\x85\u2028\u202e\ufffe<&\"'%,:{}😀",
    *("\x1b[2J", "\n::error::x", "%0A", "]]>", "{0}", "[a](b)", "</failure>"),
]


def report(repo, format, *arguments):
    return repo.run("check", "--format", format, *arguments).out


@pytest.mark.parametrize("format", Format)
def test_the_format_never_changes_the_exit_code(repo, format):
    repo.write(ONE_OF_EACH)
    assert [repo.run("check", "--format", format, name).code for name in ONE_OF_EACH] == [1, 1, 0]


@pytest.mark.parametrize("format", Format)
def test_the_order_of_the_paths_changes_nothing(repo, format):
    repo.write(ONE_OF_EACH)
    assert report(repo, format, *ONE_OF_EACH) == report(repo, format, *reversed(ONE_OF_EACH))


@pytest.mark.parametrize("format", Format)
def test_a_second_report_is_the_same_as_a_first(repo, format):
    result = repo.write(ONE_OF_EACH).run("check", "--report", f"{format}=out/report")
    assert result.out.startswith("error[invalid-path]")
    assert Path("out/report").read_text() == report(repo, format, *ONE_OF_EACH)


@pytest.mark.parametrize("format", Format)
def test_a_report_left_in_the_project_is_not_taken_for_configuration(repo, format):
    repo.write({**ONE_OF_EACH, "mail.json": queue(), "cmek.json": CMEK})
    before = repo.json("check", "--report", f"{format}=report.json")
    assert repo.json("check") == before


def test_text_points_at_the_value_past_wide_characters_and_tabs(repo):
    repo.write({"q.json": '{"name": "projects/p/locations/l/queues/q",\n\t"漢字": 1, "stat": 1}'})
    excerpt = re.search(r'( 2 \|.*)"stat": 1}\n(.*?)\^{6}', report(repo, "text").split("\n\n")[1])
    assert len(excerpt[1]) + len("漢字") == len(excerpt[2])


def test_text_shows_only_a_window_of_a_long_line(repo):
    body = {"description": "x" * 5000, "kind": "compute#urlMap", "hostRuls": [], "name": "y" * 60}
    lines = report(repo.write({"map.json": json.dumps(body)}), "text").splitlines()
    assert any('"hostRuls": []' in line for line in lines)
    assert max(map(len, lines)) < 200


def test_concise_keeps_the_summary_out_of_the_way(repo):
    result = repo.write(ONE_OF_EACH).run("check", "--format", "concise")
    assert [line.partition("]: ")[0] for line in result.out.splitlines()] == [
        "error.yaml:12:20: error[invalid-path",
        "note.yaml:1:1: note[exported-field",
        "warning.yaml:2:1: warning[duplicate-key",
    ]
    assert result.err.startswith("1 error, 1 warning, 1 note in 3 files.\n")


def test_json_gives_the_place_and_the_edit(repo):
    (finding,) = repo.write({"map.yaml": MAP}).findings()
    place = {"path": "map.yaml", "line": 12, "column": 20, "end_line": 12, "end_column": 24}
    assert finding.items() >= {**place, "resource": "site", "related": []}.items()
    assert (finding["fix"]["safe"], finding["fix"]["edits"]) == (
        False,
        [{**place, "text": "/api/"}],
    )


def test_sarif_has_rule_help_and_related_locations(repo):
    repo.write({"my queues/mail.json": queue(), "cmek.json": CMEK})
    (run,) = json.loads(report(repo, "sarif"))["runs"]
    (result,) = run["results"]
    rule, page = run["tool"]["driver"]["rules"][result["ruleIndex"]], catalog.page(result["ruleId"])
    assert (rule["id"], result["level"]) == ("cmek-routing-override", "error")
    assert (rule["helpUri"], rule["help"]["markdown"]) == (page.source, page.text)
    places = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
    assert [(at["artifactLocation"]["uri"], at["region"]["startLine"]) for at in places] == [
        ("my%20queues/mail.json", 5),
        ("cmek.json", 3),
    ]


def test_fingerprints_are_unique_and_survive_moved_lines(repo):
    def fingerprints(text):
        repo.write({"a.yaml": text, "b.yaml": text})
        results = json.loads(report(repo, "sarif"))["runs"][0]["results"]
        in_sarif = [result["partialFingerprints"]["trafficlint/v1"] for result in results]
        assert in_sarif == [issue["fingerprint"] for issue in json.loads(report(repo, "gitlab"))]
        return in_sarif

    twice = MAP.replace("    - prefixMatch: api/\n", "    - prefixMatch: api/\n" * 2)
    assert len(set(fingerprints(twice))) >= 4
    assert fingerprints("# moved\n" + twice) == fingerprints(twice)


def test_github_levels_and_places(repo):
    lines = report(repo.write(ONE_OF_EACH), "github").splitlines()
    assert [line.split()[0] for line in lines] == ["::error", "::notice", "::warning"]
    assert lines[0].startswith(
        "::error file=error.yaml,line=12,endLine=12,col=20,endColumn=24,title=invalid-path::"
    )


def test_gitlab_levels_and_places(repo):
    issues = json.loads(report(repo.write(ONE_OF_EACH), "gitlab"))
    assert [issue["severity"] for issue in issues] == ["critical", "info", "major"]
    assert issues[0]["check_name"] == "invalid-path"
    assert issues[0]["location"] == {"path": "error.yaml", "lines": {"begin": 12}}


def test_junit_fails_what_the_gate_fails(repo):
    files = {**ONE_OF_EACH, "good.yaml": GOOD_MAP, "other.yaml": "a: 1"}
    suite = ElementTree.fromstring(report(repo.write(files), "junit", *files))[0]
    assert {case.get("file"): [child.tag for child in case] for case in suite} == {
        "error.yaml": ["failure"],
        "warning.yaml": ["failure"],
        "note.yaml": ["system-out"],
        "good.yaml": [],
        "other.yaml": ["skipped"],
    }
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["5", "2", "1"]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=5).map("".join))
def test_users_text_stays_text(repo, text):
    name = "m" + re.sub("[\0/]", "", text) + ".json"
    body = {"name": "site", "defaultService": "global/backendServices/web", f"<{text}>": 1}
    repo.write({name: json.dumps(body, ensure_ascii=False).encode()})
    results = {format: repo.run("check", "--format", format) for format in Format}
    (repo.path / name).unlink()
    assert not re.search(CONTROLS, "".join(each.out + each.err for each in results.values()))
    out = {format: result.out for format, result in results.items()}

    (finding,) = json.loads(out["json"])["findings"]
    assert (finding["path"], text in finding["message"]) == (name, True)
    assert not re.search(r"(?m)^\s*::", out["text"])
    assert out["concise"].count("\n") == 1
    assert re.fullmatch(r"::\w+ file=[^,:\n]+(,\w+=[\w-]+){5}::.*\n", out["github"])
    assert unquote(out["github"]).count("\n") == 2
    assert json.loads(out["gitlab"])[0]["location"]["path"] == name
    assert [each.tag for each in ElementTree.fromstring(out["junit"])[0][0].iter()] == [
        "testcase",
        "failure",
    ]
    (result,) = json.loads(out["sarif"])["runs"][0]["results"]
    assert unquote(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == name
    # SARIF would read these as an argument and a link.
    assert not re.search(r"[{}]|(?<!\\)\]\(", re.sub(r"\{\{|\}\}", "", result["message"]["text"]))


def test_a_diff_cannot_move_the_cursor(repo):
    body = {**queue(), "rateLimts": {}}
    body["httpTarget"]["uriOverride"]["pathOverride"] = {"path": "/\x9b2J"}
    repo.write({"mail.json": json.dumps(body, ensure_ascii=False)})
    assert r'"/\x9b2J"' in repo.run("check", "--diff", "--unsafe-fixes").out


def test_sarif_text_is_never_taken_for_a_link(repo):
    for path, shown in (("[a](b)", r"\[a\](b)"), ("[a]", "[a]")):
        repo.write({"map.yaml": MAP.replace("api/\n", f"'{path}'\n")})
        (run,) = repo.run("check", "--format", "sarif").json["runs"]
        assert f'"{shown}" does not start' in run["results"][0]["message"]["text"]


def test_a_report_for_a_program_is_one_line(repo):
    assert repo.write({"map.yaml": MAP}).run("check", "--format", "json").out.count("\n") == 1


def test_a_block_with_no_key_is_marked_on_its_first_line(repo):
    repo.write({"map.yaml": MAP.replace("    service: global/backendServices/api\n", "")})
    (finding,) = repo.findings(rule="route-target")
    assert [finding[key] for key in ("line", "column", "end_line", "end_column")] == [10, 5, 10, 16]
