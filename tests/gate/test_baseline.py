"""The baseline: recorded findings pass, and new ones fail."""

import json
from pathlib import Path

import pytest

from tests.gate.samples import CMEK, GOOD_MAP, MAP, ONE_OF_EACH, queue, rules

BASELINE = Path("trafficlint-baseline.json")
SECOND_RULE = """\
  - priority: 2
    matchRules:
    - prefixMatch: {}
    service: global/backendServices/api
"""


@pytest.fixture
def recorded(repo):
    result = repo.write({"map.yaml": MAP}).run("check", "--write-baseline")
    assert result == (0, "", "trafficlint-baseline.json now holds 1 finding.\n")
    return repo


def entries():
    return [(e["path"], e["rule"]) for e in json.loads(BASELINE.read_text())["findings"]]


def test_recorded_findings_pass_and_are_counted(recorded):
    result = recorded.run("check")
    assert result.code == 0
    assert "Not shown: 1 in the baseline." in result.out
    assert rules(recorded, "--no-baseline") == ["invalid-path"]


@pytest.mark.parametrize(
    "text",
    [
        "# moved\n\n" + MAP,
        MAP.replace("api/", '"api/"  # now quoted'),
        MAP.replace("\n", "\r\n"),
        MAP.replace("\n    - prefix", "\n      -   prefix"),
    ],
)
def test_an_entry_survives_a_change_of_layout(recorded, text):
    assert recorded.write({"map.yaml": text.encode()}).findings() == []


@pytest.mark.parametrize("path", ["web/", "api/"])
def test_a_new_finding_fails_even_if_it_looks_like_an_old_one(recorded, path):
    recorded.write({"map.yaml": MAP + SECOND_RULE.format(path)})
    assert [finding["line"] for finding in recorded.findings(rule="invalid-path")] == [16]


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        (
            "map.yaml",
            GOOD_MAP.replace("- hosts", "- hots: 1\n  hosts"),
            "- hots",
            "- description: a\n  hots",
        ),
        ("deploy.sh", "gcloud tasks queues create a --max-atempts 5", " a ", " a --quiet "),
    ],
)
def test_an_entry_does_not_depend_on_its_neighbours(repo, name, text, old, new):
    repo.write({name: text}).run("check", "--write-baseline")
    report = repo.write({name: text.replace(old, new)}).json("check")
    assert (report["findings"], report["baselined"]) == ([], 1)


def test_an_entry_belongs_to_its_file(recorded):
    assert [f["path"] for f in recorded.write({"copy.yaml": MAP}).findings()] == ["copy.yaml"]


def test_a_finding_that_became_more_severe_is_new(repo):
    repo.write({"map.yaml": MAP, "trafficlint.toml": 'severity.invalid-path = "note"'})
    repo.run("check", "--write-baseline")
    assert rules(repo.write({"trafficlint.toml": ""})) == ["invalid-path"]


def test_an_entry_belongs_to_its_queue(repo):
    text = "queue:\n" + "".join(f"- name: {n}\n  rate: 1/s\n  bucket_size: {{}}\n" for n in "ab")
    repo.write({"queue.yaml": text.format(900, 5)}).run("check", "--write-baseline")
    assert repo.write({"queue.yaml": text.format(5, 900)}).failures() == [("out-of-range", "error")]


def test_an_entry_belongs_to_its_route_though_json_marks_only_a_brace(repo):
    def site(*targets):
        routes = [
            {"priority": n, "matchRules": [{"prefixMatch": f"/{n}"}], **target}
            for n, target in enumerate(targets)
        ]
        matcher = {"name": "main", "defaultService": "web", "routeRules": routes}
        hosts = [{"hosts": ["*"], "pathMatcher": "main"}]
        return {
            "map.json": {"defaultService": "web", "hostRules": hosts, "pathMatchers": [matcher]}
        }

    repo.write(site({}, {"service": "web"})).run("check", "--write-baseline")
    assert repo.write(site({"service": "web"}, {})).failures() == [("route-target", "error")]


@pytest.mark.parametrize(("queues", "code"), [("bc", 0), ("c", 0), ("bcd", 1), ("bd", 1)])
def test_a_further_queue_that_a_deploy_would_pause_is_new(repo, queues, code):
    def script(names):
        return {"make.sh": "".join(f"gcloud tasks queues create {name}\n" for name in names)}

    repo.write({"queue.yaml": "queue:\n- name: a\n  rate: 1/s\n", **script("bc")})
    repo.run("check", "--write-baseline")
    assert repo.write(script(queues)).run("check").code == code


def test_a_mended_finding_is_mentioned_and_then_dropped(recorded):
    result = recorded.write({"map.yaml": GOOD_MAP}).run("check")
    assert result.code == 0
    assert "1 entry with no finding left" in result.out
    recorded.run("check", "--write-baseline")
    assert entries() == []


def test_a_partial_run_keeps_the_other_entries(repo):
    repo.write(ONE_OF_EACH).run("check", "--write-baseline")
    before = BASELINE.read_bytes()
    repo.run("check", "--write-baseline", "note.yaml")
    repo.run("check", "--write-baseline", "--select", "maps")
    repo.run("check", "--write-baseline", "--exclude", "error.yaml")
    assert BASELINE.read_bytes() == before
    Path("note.yaml").unlink()
    repo.run("check", "--write-baseline", "error.yaml")
    assert entries() == [("error.yaml", "invalid-path"), ("warning.yaml", "duplicate-key")]


def test_a_finding_that_points_into_the_given_file_is_recorded_once(repo):
    repo.write({"mail.json": queue(), "cmek.json": CMEK})
    for _ in range(2):
        repo.run("check", "--write-baseline", "cmek.json")
        assert entries() == [("mail.json", "cmek-routing-override")]
    assert repo.run("check", "cmek.json").code == 0


def test_it_is_found_from_any_folder(repo, monkeypatch):
    repo.write({"deploy/map.yaml": MAP, "ci/a": "", "trafficlint.toml": 'baseline = "ci/old.json"'})
    assert repo.run("check").err == "trafficlint: ci/old.json is missing\n"
    repo.run("check", "--write-baseline")
    monkeypatch.chdir("deploy")
    assert repo.run("check").code == 0
    assert json.loads(Path("../ci/old.json").read_text())["findings"][0]["path"] == (
        "../deploy/map.yaml"
    )


def test_a_clean_project_gets_no_file(repo):
    assert repo.write({"map.yaml": GOOD_MAP}).run("check", "--write-baseline").code == 0
    assert not BASELINE.exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"version": 2, "files": {}}', "needs a newer trafficlint"),
        ('{"version": 1, "findings": [{"path": "map.yaml"}]}', "rule"),
        ("<<<<<<< HEAD", "not a usable baseline"),
    ],
)
def test_an_unusable_baseline_stops_the_run_and_is_not_overwritten(repo, content, words):
    repo.write({"map.yaml": MAP, BASELINE: content})
    for flags in ([], ["--write-baseline"]):
        result = repo.run("check", *flags)
        assert result.code == 2
        assert words in result.err
    assert BASELINE.read_text() == content


def test_the_stored_form_of_an_entry_never_changes(repo):
    rules = "  pathRules:\n  - paths: [/a, b]\n    service: global/backendServices/api\n"
    script = "true\ngcloud tasks queues create mail --max-attempts -9 --max-doublings=-9\n"
    repo.write({"map.yaml": MAP.partition("  routeRules")[0] + rules, "a.sh": script})
    repo.run("check", "--write-baseline")
    stored = json.loads(BASELINE.read_text())["findings"]
    assert [(each["fingerprint"][:8], each["within"]) for each in stored] == [
        ("06d9ae09", ""),
        ("249e274f", ""),
        ("19d21072", "main /a"),
    ]


def test_each_entry_accepts_one_of_several_equal_findings(repo):
    line = "gcloud tasks queues update mail --max-attempts=-9\n"
    repo.write({"a.sh": line * 2}).run("check", "--write-baseline")
    assert repo.findings() == []
    assert len(repo.write({"a.sh": line * 3}).findings()) == 1


def test_a_clean_project_does_not_keep_the_next_from_its_baseline(repo):
    repo.write({f"{name}/trafficlint.toml": "" for name in "ab"} | {"b/m.yaml": MAP})
    assert repo.run("check", "a", "b", "--write-baseline").err.startswith(f"b/{BASELINE} now")


def test_a_renamed_resource_in_data_is_new(repo):
    text = "name: projects/p/locations/l/queues/${NAME}\nrateLimits: {maxDispatchesPerSecond: 900}"
    repo.write({"a.yaml": text}).run("check", "--write-baseline", "--var", "NAME=a")
    assert rules(repo, "--var", "NAME=b") == ["out-of-range"]


def test_a_baseline_is_left_out_on_request_even_if_the_settings_name_it(repo):
    repo.write({"trafficlint.toml": 'baseline = "gone.json"', "map.yaml": MAP})
    assert rules(repo, "--no-baseline") == ["invalid-path"]


def test_an_entry_does_not_take_its_key_from_the_line_above(repo):
    text = GOOD_MAP.replace("prefixMatch: /api/", "prefixMatch:\n        api/")
    repo.write({"map.yaml": text}).run("check", "--write-baseline")
    assert json.loads(BASELINE.read_text())["findings"][0]["fingerprint"][:8] == "96ede869"
