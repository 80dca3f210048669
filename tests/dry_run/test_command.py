"""The overview, the diagram, the options, and the example project."""

import re
import shlex

import pytest

from tests.dry_run.maps import CALL, SITE, ask, prose, rule, service, split, url_map
from tests.support import ROOT, trafficlint

DEMO = re.findall(r"\$\(BIN\)/trafficlint (.+)", (ROOT / "Makefile").read_text())


@pytest.mark.parametrize("command", DEMO)
def test_the_demo_succeeds_and_fits_the_screen(monkeypatch, command):
    monkeypatch.chdir(ROOT)
    code, out, err = trafficlint(*shlex.split(command))
    assert (code, err) == (0, "")
    assert command.startswith("check") or max(map(len, out.splitlines())) <= 80


def test_the_overview_lists_rules_in_the_order_tried(repo):
    routes = url_map(rule({"prefixMatch": "/late"}), rule(weightedBackendServices=split(a=1, b=3)))
    routes["pathMatchers"][0]["routeRules"][0]["priority"] = 9
    (overview,) = repo.write({"map.json": routes}).json("dry-run")["maps"]
    (matcher,) = overview["path_matchers"]
    assert [(route["when"], route["target"]) for route in matcher["routes"]] == [
        ("rule 2: prefix /", "25% a, 75% b"),
        ("rule 9: prefix /late", "api"),
        ("otherwise", "web"),
    ]
    assert overview["default"]["target"] == "fallback"


def test_the_overview_shows_what_a_grpc_client_never_uses(repo):
    repo.write({"map.json": url_map(hosts=["a.example.com", "*.example.com"])})
    text = prose(repo, "dry-run", "--platform", "proxyless")
    assert "(gRPC skips *.example.com)" in text
    assert "fallback" not in text


def test_the_overview_shows_broken_links(repo):
    routes = url_map()
    routes["hostRules"][0]["pathMatcher"] = "other"
    text = prose(repo.write({"map.json": routes}), "dry-run")
    assert "no path matcher is named other" in text
    assert "path matcher main (no host rule is known to lead here)" in text


def test_a_backend_is_drawn_once(repo):
    routes = url_map(rule({"prefixMatch": "/a"}), rule(weightedBackendServices=split(api=1, b=3)))
    chart = repo.write({"map.json": routes}).run("dry-run", "--format", "mermaid").out
    (api,) = re.findall(r'(\w+)\[\("api"\)\]', chart)
    assert len(re.findall(rf"-->\S* {api}\n", chart)) == 2
    assert f'-->|"25%"| {api}' in chart


ODD = '/"]\nclick a href "http://b"\x1b[2J<i>```%%'


def test_odd_text_stays_text(repo):
    repo.write({"map.json": url_map(rule({"prefixMatch": ODD}))})
    chart = repo.run("dry-run", "--format", "mermaid").out
    (label,) = re.findall(r'(?m)^ +\w+\["rule 1: prefix ([^"]*)"\]$', chart)
    assert not re.search(r"[<`\]]|%%|://", label)
    for command in (["dry-run"], ["dry-run", "--url", SITE], ["test"]):
        assert "\x1b" not in repo.run(*command).out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--url", "www.example.com/a"], "should look like https://host/path"),
        (["--url", SITE, "-H", "x-tier gold"], "-H takes 'name: value'"),
        (["--url", SITE, "--fail-rate", "30"], "a share from 0 to 1"),
        (["--url", SITE, "--fail-rate", "nan"], "a share from 0 to 1"),
        (["--url", SITE, "--host-success", "1,,1"], "a share from 0 to 1"),
        (["--url", SITE, "--deadline", "soon"], "a time such as"),
        (["--url", SITE, "--deadline", "0s"], "above 0"),
        (["--url", SITE, "--in-flight", "0"], "from 1 up"),
        (["--url", SITE, "--task", "task.json"], "--task does not go with"),
        (["--url", SITE, "--format", "mermaid"], "draws the overview"),
        (["-H", "a: b"], "-H goes with --url"),
        (["--latency", "1s"], "--latency goes with --url or --queue"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(repo, flags, words):
    code, out, err = repo.write({"map.json": url_map()}).run("dry-run", *flags)
    assert (code, out) == (2, "")
    assert words in err


def test_a_file_that_does_not_parse_is_named(repo):
    code, _, err = repo.write({"map.yaml": "pathMatchers: [\n"}).run("dry-run", "--url", SITE)
    assert code == 2
    assert "found no URL map or route; map.yaml:" in err


def test_an_answer_from_a_flawed_file_says_so(repo):
    repo.write({"map.json": url_map(), "api.json": service(timeoutSecs=5)})
    code, _, err = repo.run("dry-run", "--url", CALL)
    assert (code, "api.json:4" in err) == (0, True)
    assert "timeoutSecs" in ask(repo, CALL)["problems"][0]


def test_a_services_error_is_not_put_down_to_the_map_of_the_same_name(repo):
    url_map = {"kind": "compute#urlMap", "name": "web", "defaultService": "web"}
    service = {"kind": "compute#backendService", "name": "web", "healthChecks": ["a", "b"]}
    repo.write({"site.json": [url_map, service]})
    assert repo.failures() != []
    answer = repo.json("dry-run", "--url", "http://a.test/")
    assert not [text for text in answer["assumptions"] if "check reports" in text]


def test_the_overview_says_that_a_host_rule_names_no_path_matcher(repo):
    routes = {"kind": "compute#urlMap", "defaultService": "web", "hostRules": [{"hosts": ["a"]}]}
    (overview,) = repo.write({"map.json": routes}).json("dry-run")["maps"]
    (branch,) = overview["path_matchers"]
    assert (branch["name"], branch["remark"]) == ("", "its host rule names no path matcher")


def test_one_blank_line_comes_before_the_assumptions_of_an_overview(repo):
    files = {
        "create.sh": "gcloud tasks queues create q --location=l\n",
        "update.sh": "gcloud tasks queues update q --location=l --max-attempts=3\n",
    }
    assert "chooses\n\nAssuming that\n" in repo.write(files).run("dry-run").out
