"""The analysis against the router, asked one request at a time.

ANALYSIS_ROUNDS=2000 runs them for longer.
"""

import os
import random
from collections import Counter

import pytest
import re2

from tests.analysis import generated
from trafficlint.analysis.diff.route_diff import route_changes
from trafficlint.analysis.examples import example_request
from trafficlint.analysis.sets.axes import Axis
from trafficlint.analysis.sets.constraints import Test as Demand
from trafficlint.analysis.sets.regexes import regex_language
from trafficlint.analysis.sets.subjects import Hosts, Subject, domain_of
from trafficlint.checks.maps.dead_routes import shadowed_route
from trafficlint.model.facts import Platform
from trafficlint.platforms.profile import MESH
from trafficlint.routing.lowering.url_map import map_table
from trafficlint.routing.matching import judge
from trafficlint.routing.request import Request
from trafficlint.routing.router import select, select_in
from trafficlint.routing.services import effect_of
from trafficlint.routing.urls import redirected, rewritten

ROUNDS = int(os.environ.get("ANALYSIS_ROUNDS", "60"))


@pytest.mark.parametrize("platform", [None, Platform.PROXYLESS])
def test_a_rule_is_reported_dead_exactly_when_no_request_reaches_it(platform):
    seen = Counter()
    for seed in range(ROUNDS * 2):
        rng = random.Random(seed)
        document = generated.url_map(rng)
        document["hostRules"] = [{"hosts": ["a.test"], "pathMatcher": "m"}]
        url_map, project = generated.load(document, platform)
        table = map_table(url_map, project)
        matcher = table.virtual_hosts[0]
        # An example is a request like any other, so it can only prove a rule alive.
        found = ((route, example_request(route)) for route in table.routes)
        examples = {route: request for route, request in found if request}
        requests = [*generated.requests(rng, platform, 400, ["a.test"]), *examples.values()]
        reached = {select_in(matcher, request).route for request in requests}
        reported = {finding.span.start for finding in shadowed_route.check(url_map, project)}
        for rule in matcher.rules:
            is_reported = rule.node["priority"].start in reported
            if rule in reached:
                assert not is_reported, (seed, rule.title)
                assert rule in examples, (seed, rule.title)
            elif any(judge(m, request).holds for m in rule.matches for request in requests):
                assert is_reported, (seed, rule.title)
            seen[is_reported] += 1
    assert min(seen[True], seen[False]) > ROUNDS // 2


def fate(table, request):
    """What the request's sender and its backends can observe, and the way that it went."""
    route, _, _, match, *_ = select(table, request)
    if route is None:
        return None, None
    effect = effect_of(route)
    start = (match.node if match else route.place).start
    if effect.redirect:
        return (effect.redirect.status, redirected(effect.redirect, match, request)), start
    shares = {each.name: each.share for each in effect.backends if each.share}
    return (shares, rewritten(effect.rewrite, match, request), effect.stream_duration), start


def _starts(case):
    return tuple(way.span and way.span.start for way in (case.before, case.after))


@pytest.mark.parametrize("platform", generated.PLATFORMS)
def test_a_diff_misses_no_change_and_invents_none(platform):
    seen = Counter()
    for seed in range(ROUNDS):
        rng = random.Random(f"{platform}{seed}")
        document = generated.url_map(rng)
        old = map_table(*generated.load(document, platform))
        new = map_table(*generated.load(generated.edited(rng, document), platform))
        changes = route_changes(old, new)
        listed = {_starts(case) for change in changes for case in change.cases}
        for request in generated.requests(rng, platform, 400):
            (before, was), (after, now) = (fate(side, request) for side in (old, new))
            assert before == after or (was, now) in listed, (seed, request)
        for change in changes:
            seen["undecided" if change.doubt else "changed"] += 1
            assert change.doubt or change.cases[0].request, seed
            for case in (case for case in change.cases if case.request):
                (before, was), (after, now) = (fate(s, case.request) for s in (old, new))
                assert before != after, (seed, case)
                assert (was, now) == _starts(case), (seed, case)
        seen["same"] += not changes
    assert seen["same"]
    assert seen["undecided"] * 100 < seen["changed"]


HOST_PATTERNS = (
    "a.test b.test A.test:81 *.test *.b.test *-x.test *.test:81 *.B.test:82 *:81 * *.com "
    "example.com www.test other.example"
).split()
HOST_NAMES = "a.test b.test c.test c.b.test c-x.test c-x.b.test example.com c.com c".split()


@pytest.mark.parametrize("platform", generated.PLATFORMS)
def test_a_diff_finds_every_kind_of_host_that_moves(platform):
    def table(rng):
        hosts = {host: rng.choice("mno") for host in rng.sample(HOST_PATTERNS, rng.randint(1, 5))}
        document = {
            "name": "hosts",
            "defaultService": generated.service("s"),
            "hostRules": [{"hosts": [host], "pathMatcher": name} for host, name in hosts.items()],
            "pathMatchers": [{"name": n, "defaultService": generated.service(n)} for n in "mno"],
        }
        return map_table(*generated.load(document, platform))

    scheme = "xds" if platform is Platform.PROXYLESS else "http"
    hosts = [name + port for name in HOST_NAMES for port in ("", ":81", ":82")]
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        sides = table(rng), table(rng)
        cases = [case for change in route_changes(*sides) for case in change.cases]
        requests = [Request(scheme, host, "/p.S/M") for host in hosts]
        requests += [case.request for case in cases]
        fates = [[fate(side, request) for side in sides] for request in requests]
        moves = {(was, now) for (before, was), (after, now) in fates if _to(before) != _to(after)}
        assert moves == {_starts(case) for case in cases}, seed


def _to(fate):
    return fate and fate[0]


def test_path_rules_written_as_route_rules_are_no_change():
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        document = generated.url_map(rng)
        document["hostRules"] = [{"hosts": ["*"], "pathMatcher": "n"}]
        old = map_table(*generated.load(document, None))
        matcher = document["pathMatchers"][1]
        rules = matcher.pop("pathRules")
        rules.sort(key=lambda rule: (rule["paths"][0].endswith("*"), -len(rule["paths"][0])))
        for rule in rules:
            (path,) = rule.pop("paths")
            match = {"prefixMatch": path[:-1]} if path.endswith("*") else {"fullPathMatch": path}
            rule["matchRules"] = [match]
        matcher["routeRules"] = rules
        assert route_changes(old, map_table(*generated.load(document, None))) == [], seed


def _regex(rng, depth=0):
    atoms = ("a", "b", "ab", "A", ".", "[^a]", "\\d", "\\.", "(?i:a)", "(?i)b")
    pieces = [
        (
            f"({_regex(rng, 1)}|{_regex(rng, 1)})"
            if rng.random() < 0.25 > depth
            else rng.choice(atoms)
        )
        + rng.choice(("", "", "", "*", "+", "?", "{2}", "{1,2}", "*?"))
        for _ in range(rng.randint(1, 3))
    ]
    return "".join(pieces)


def test_regexes_are_cut_into_the_classes_that_re2_gives():
    words = [""]
    for word in words:
        words += [word + char for char in "abAB1." if len(word) < 3]
    subject = Subject("header", "h")
    for seed in range(ROUNDS * 2):
        rng = random.Random(seed)
        patterns = [_regex(rng) for _ in range(3)]
        compiled, languages = [*map(re2.compile, patterns)], [*map(regex_language, patterns)]
        axis = Axis(languages, domain_of(subject, Hosts(), MESH))
        masks = [axis.passing(Demand(subject, language)) for language in languages]
        classes = set()
        for index, value in [*enumerate(axis.values)][1:]:
            verdicts = tuple(bool(each.fullmatch(value)) for each in compiled)
            assert verdicts == tuple(bool(mask >> index & 1) for mask in masks), (patterns, value)
            classes.add(verdicts)
        assert {tuple(bool(c.fullmatch(word)) for c in compiled) for word in words} <= classes
