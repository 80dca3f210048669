"""What the analysis says when its work runs out, and what a long report leaves out."""

import pytest

from tests.analysis.generated import load
from tests.analysis.support import changes, header, rule, site
from trafficlint.analysis.examples import example_request
from trafficlint.routing.lowering.url_map import map_table


@pytest.fixture
def budget(monkeypatch):
    def set_to(steps, per_item):
        monkeypatch.setattr("trafficlint.limits.ANALYSIS_STEPS", steps)
        monkeypatch.setattr("trafficlint.limits.ANALYSIS_STEPS_PER_ITEM", per_item)

    return set_to


def on(**values):
    tests = [{"headerName": name, "exactMatch": value} for name, value in values.items()]
    return {"prefixMatch": "/", "headerMatches": tests}


def reasons(answer):
    return {each["reason"] for each in answer["undecided"]}


def test_work_that_grows_with_the_map_needs_no_budget_of_its_own(repo, budget):
    budget(0, 100)
    old, new = (site(*(rule(f"/{n}/", to=f"{to}{n}") for n in range(60))) for to in "ab")
    answer = changes(repo, old, new)
    assert (len(answer["changes"]), answer["undecided"]) == (60, [])


def test_rules_that_all_overlap_are_compared_only_so_far(repo, budget):
    budget(100, 100)
    old, new = (site(*(rule(on(**{to: str(n)}), to=to) for n in range(12))) for to in "ab")
    answer = changes(repo, old, new)
    assert answer["changes"]
    assert reasons(answer) == {"too many rules overlap to compare them all"}


def test_a_search_that_runs_out_leaves_only_its_own_rule_undecided(repo, budget):
    budget(0, 10)
    shared = [rule({"prefixMatch": "/a", **header(f"h{n}", presentMatch=False)}) for n in range(9)]
    old, new = (site(*shared, rule("/a", to=to), rule("/b", to=to)) for to in "xy")
    answer = changes(repo, old, new)
    assert reasons(answer) == {"the match rules are too hard to compare"}
    assert [each["request"]["url"] for each in answer["changes"]] == ["http://a.test/b"]


def test_a_search_that_runs_out_proves_no_rule_dead(repo, budget):
    parts = [rule({"fullPathMatch": f"/{n}"}) for n in range(10)]
    repo.write({"map.json": site(*parts, rule({"regexMatch": "/[0-9]"}))})
    budget(1_000, 0)
    assert len(repo.findings(rule="shadowed-route")) == 1
    budget(10, 10)
    assert repo.findings(rule="shadowed-route") == []


@pytest.mark.parametrize(
    ("steps", "per_item", "examples"), [(20, 0, 10), (20, 20, 20), (40, 0, 20)]
)
def test_examples_stop_when_replaying_them_costs_too_much(budget, steps, per_item, examples):
    budget(steps, per_item)
    table = map_table(*load(site(*(rule(on(h=str(n))) for n in range(20))), None))
    (matcher,) = table.virtual_hosts
    assert sum(example_request(route) is not None for route in matcher.rules) == examples


def test_a_dead_rule_is_reported_though_its_example_costs_too_much(repo, budget):
    others = [rule(on(h=str(n))) for n in range(120)]
    repo.write({"map.json": site(rule("/"), *others)})
    budget(100, 10)
    labels = [each["label"] for each in repo.findings(rule="shadowed-route")]
    assert len(labels) == 120
    assert "goes to route rule 1" in labels[0]
    assert labels[-1] == "nothing goes to api this way"


def test_a_regex_that_is_too_hard_leaves_the_other_patterns_exact(repo):
    hard = {"regexMatch": "/h(a|b)*a(a|b){24}"}
    rules = rule(hard), rule({"pathTemplateMatch": "/t/*"}), rule({"fullPathMatch": "/t/a"})
    repo.write({"map.json": site(*rules, rule("/"), rule(hard))})
    messages = [each["message"][:44] for each in repo.findings(rule="shadowed-route")]
    assert messages[0] == "route rule 3 is never reached: route rule 2 "
    answer = changes(repo, site(*rules), site(rules[0], rule("/t/", to="next")))
    assert [each["request"]["url"] for each in answer["changes"]] == [
        "http://a.test/t/a",
        "http://a.test/t/",
    ]


def markdown(repo, old, new):
    repo.write({"old/a.json": old, "new/a.json": new})
    return repo.run("diff", "old", "new", "--format", "markdown").out


def backend(name, header_line):
    return {"kind": "compute#backendService", "name": name, "customRequestHeaders": [header_line]}


@pytest.mark.parametrize(
    ("value", "shown"),
    [("v" * 400, f"`{'v' * 400}`"), ("v" * 401, f"`{'v' * 400}...`"), ("a`b", "`` a`b ``")],
)
def test_a_value_in_a_comment_is_code_of_a_bounded_length(repo, value, shown):
    assert f"| {shown} |" in markdown(repo, backend("s", "h: a"), backend("s", f"h: {value}"))


def test_a_comment_stays_within_what_github_takes(repo):
    old, new = ([backend(f"s{n}", f"h: {to * 400}") for n in range(70)] for to in "ab")
    text = markdown(repo, old, new)
    assert 59_000 < len(text) < 60_200
    assert text.endswith("run `trafficlint diff` to see it.\n")


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize("extra", [0, 1])
def test_a_person_is_shown_five_cases_and_fifty_changes(repo, format, extra):
    alike = [{"fullPathMatch": f"/a{n}"} for n in range(5 + extra)]
    others = [rule({"fullPathMatch": f"/b{n}"}, to=f"s{n}") for n in range(49 + extra)]
    repo.write({"old/a.json": site(), "new/a.json": site(rule(*alike), *others)})
    text = repo.run("diff", "old", "new", "--format", format).out
    assert "path /a4" in text
    assert "s48" in text
    assert "/a5" not in text
    assert "s49" not in text
    assert text.lower().count("and 1 more") == 2 * extra


@pytest.mark.parametrize(("length", "is_beside"), [(12, True), (13, False)])
def test_a_long_field_name_gets_a_line_of_its_own(repo, length, is_beside):
    name = "h" * length
    old, new = (backend("s", f"{name}: {value}") for value in "ab")
    repo.write({"old/a.json": old, "new/a.json": new})
    after = "  a -> b" if is_beside else "\n      a -> b"
    assert f"  customRequestHeaders[{name}]{after}\n" in repo.run("diff", "old", "new").out


@pytest.mark.parametrize(("rules", "is_folded"), [(6, False), (7, True)])
def test_a_trace_folds_a_long_run_of_rules_for_other_paths(repo, rules, is_folded):
    repo.write({"map.json": site(*(rule(f"/a{n}") for n in range(rules)))})
    text = repo.run("dry-run", "--url", "http://a.test/b").out
    assert ("7 matches for other paths" in text, "/a5" in text) == (is_folded, not is_folded)


@pytest.mark.parametrize(("rules", "arrows"), [(7, 8), (8, 1)])
def test_a_chart_draws_up_to_eight_arrows_from_a_queue(repo, rules, arrows):
    target = {"uriOverride": {"host": "a.test"}}
    queue = {"name": "projects/p/locations/l/queues/q", "httpTarget": target}
    repo.write({"map.json": site(*(rule(f"/a{n}") for n in range(rules))), "q.json": queue})
    assert repo.run("dry-run", "--format", "mermaid").out.count("-.->") == arrows
