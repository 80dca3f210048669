"""Where reports cut, wrap and round, and what they give to other programs."""

import io
import json
from contextlib import redirect_stdout

import pytest

from trafficlint.cli import run

QUEUE = "projects/p/locations/us-east1/queues/q"
WEB = "global/backendServices/web"
MISSPELT = "queue:\n- {name: q, rate: 1/s, bucket_sise: 1}\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def on_a_terminal(*arguments):
    with redirect_stdout(Terminal()) as out:
        run([*arguments])
    return out.getvalue()


def excerpt(repo, before, after):
    line = f"- {{name: q, {before}sise: 1, rate: 1/s}} #{after}"
    out = repo.write({"queue.yaml": f"queue:\n{line}\n"}).run("check").out
    shown = next(each for each in out.partition("unknown-field")[2].splitlines() if " 2 |" in each)
    return line, shown.removeprefix(" 2 | ")


def test_a_line_of_120_characters_is_shown_whole(repo):
    line, shown = excerpt(repo, " " * 80, "x" * 7)
    assert (len(line), shown) == (120, line)


def test_a_longer_line_shows_where_it_is_cut(repo):
    line, shown = excerpt(repo, " " * 80, "x" * 80)
    assert shown == f"...{line[32:152]}..."


def test_an_annotation_without_a_label_has_no_brackets(repo):
    repo.write({"queue.yaml": "queue:\n- name: q\n  rate: [\n"})
    (finding,) = repo.findings()
    (result,) = json.loads(repo.run("check", "--format", "sarif").out)["runs"][0]["results"]
    assert not finding["label"]
    assert result["message"]["text"].splitlines()[0] == finding["message"]


def test_sarif_numbers_related_places_from_one(repo):
    repo.write({"queue.yaml": "queue:\n- {name: q, rate: 1/s}\n- {name: q, rate: 2/s}\n"})
    results = json.loads(repo.run("check", "--format", "sarif").out)["runs"][0]["results"]
    assert {place["id"] for each in results for place in each["relatedLocations"]} == {1}


def test_a_patch_ends_a_name_that_has_a_space_with_a_tab(repo):
    out = repo.write({"my app/queue.yaml": MISSPELT}).run("check", "--diff", "--unsafe-fixes").out
    assert out.startswith("--- a/my app/queue.yaml\t\n+++ b/my app/queue.yaml\t\n")


def test_json_lists_the_first_hundred_waits(repo):
    repo.write({"q.json": {"name": QUEUE, "retryConfig": {"maxAttempts": 200}}})
    (queue,) = repo.json("dry-run", "--queue", "q")["queues"]
    assert (len(queue["waits"]), queue["waits"][:2]) == (100, [0.1, 0.2])


@pytest.mark.parametrize(("path", "listed"), [({"pathOverride": {"path": "/r"}}, 52), ({}, 50)])
def test_json_cuts_the_backends_only_if_tasks_pick_their_way(repo, path, listed):
    shares = [{"backendService": f"{WEB}{n}", "weight": 1} for n in range(52)]
    rule = {
        "priority": 1,
        "matchRules": [{"prefixMatch": "/r"}],
        "routeAction": {"weightedBackendServices": shares},
    }
    url_map = {
        "name": "m",
        "defaultService": WEB,
        "hostRules": [{"hosts": ["a.test"], "pathMatcher": "m"}],
        "pathMatchers": [{"name": "m", "defaultService": WEB, "routeRules": [rule]}],
    }
    queue = {"name": QUEUE, "httpTarget": {"uriOverride": {"host": "a.test", **path}}}
    repo.write({"q.json": queue, "map.json": url_map})
    (shown,) = repo.json("dry-run", "--queue", "q")["queues"]
    assert len(shown["journey"]["backends"]) == listed


def test_a_long_url_stays_on_one_line(repo):
    url = "https://a.test/" + "long-name-" * 10 + "end"
    repo.write({"q.json": {"name": QUEUE, "rateLimits": {"maxDispatchesPerSecond": 1}}})
    assert url in repo.run("dry-run", "--queue", "q", "--url", url).out


@pytest.mark.parametrize(
    ("variables", "is_coloured"),
    [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_a_terminal_gets_colour_unless_it_is_turned_off(repo, monkeypatch, variables, is_coloured):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    repo.write({"queue.yaml": MISSPELT})
    assert ("\x1b[" in on_a_terminal("check")) == is_coloured


def test_json_is_indented_only_for_a_terminal(repo):
    repo.write({"queue.yaml": MISSPELT})
    assert on_a_terminal("check", "--format", "json").startswith('{\n  "')
    assert repo.run("check", "--format", "json").out.count("\n") == 1
