import pytest

from tests.analysis.generated import load
from tests.analysis.support import header, rule, site
from trafficlint.analysis.prefilter import find_suspects
from trafficlint.routing.lowering.url_map import map_table
from trafficlint.routing.path_index import may_shadow

GOLD = {"prefixMatch": "/", **header("x-tier", exactMatch="gold")}


def on_root(**test):
    return {"prefixMatch": "/", **header("n", **test)}


def on_header(name, **test):
    return {"prefixMatch": "/", **header(name, **test)}


def asking(name="q", **test):
    return {"prefixMatch": "/", "queryParameterMatches": [{"name": name, **test}]}


def for_nodes(*filters, criteria="MATCH_ALL"):
    labels = ([{"name": name, "value": value} for name, value in each.items()] for each in filters)
    written = [{"filterMatchCriteria": criteria, "filterLabels": each} for each in labels]
    return {"prefixMatch": "/", "metadataFilters": written}


def in_range(start, end):
    return on_root(rangeMatch={"rangeStart": start, "rangeEnd": end})


def shadowed(repo, *rules, flags=()):
    repo.write({"map.json": site(*rules)})
    return repo.findings(*flags, rule="shadowed-route")


def test_names_the_blocker_a_request_and_where_it_goes(repo):
    repo.write({"map.json": site(rule("/api/"), rule("/api/v2/", to="next"))})
    text = " ".join(repo.run("check").out.split())
    assert "warning[shadowed-route]: route rule 2 is never reached: route rule 1 takes" in text
    assert "http://a.test/api/v2/ goes to route rule 1: api, not next" in text


def test_names_only_the_rules_that_are_needed_together(repo):
    rules = (rule(in_range(0, 10)), rule("/other"), rule(in_range(10, 20)), rule(in_range(5, 15)))
    (finding,) = shadowed(repo, *rules)
    assert "route rule 1 and route rule 3 between them take" in finding["message"]
    assert len(finding["related"]) == 2
    assert finding["help"].startswith("delete it")


@pytest.mark.parametrize(
    ("earlier", "later", "is_dead"),
    [
        ("/a", "/ab", True),
        ("/a/", "/a", False),
        ("", "/", True),
        ("/", "", True),
        ({"prefixMatch": "/A", "ignoreCase": True}, "/a/b", True),
        ("/a", {"prefixMatch": "/a/b", "ignoreCase": True}, False),
        ({"pathTemplateMatch": "/a/{rest=**}"}, "/a/b", True),
        ({"pathTemplateMatch": "/a/*"}, "/a/b", False),
        ({"regexMatch": r"/v\d+/.*"}, "/v12/", True),
        ("/v", {"regexMatch": "/v(1|2)/[a-z]+"}, True),
        ("/", GOLD, True),
        (GOLD, "/", False),
        # An inverted test fails for a request without the header.
        (on_root(exactMatch="1", invertMatch=True), "/", False),
        (on_root(regexMatch="[-+0-9]+"), in_range(-5, 5), True),
        (on_root(regexMatch="[0-4]"), in_range(0, 5), False),
        ("$PREFIX", "/a", False),
        (on_root(exactMatch="$ONE"), on_root(exactMatch="1"), False),
        ({"regexMatch": r"/\bv.*"}, "/v", False),
        ({"fullPathMatch": "/a"}, {"fullPathMatch": "/a"}, True),
        ({"fullPathMatch": "/a"}, "/ab", False),
        ("/a", {"fullPathMatch": "/a"}, True),
        ("/a/", {"pathTemplateMatch": "/a/{id}/b"}, True),
        ({"pathTemplateMatch": "/a/*/b"}, {"pathTemplateMatch": "/a/x/b"}, True),
        ({"pathTemplateMatch": "/*/b"}, {"pathTemplateMatch": "/*/*"}, False),
        ({"pathTemplateMatch": "/é/*"}, {"fullPathMatch": "/é/a"}, True),
        ({"pathTemplateMatch": "/*/é"}, {"fullPathMatch": "/a/è"}, False),
        ({"pathTemplateMatch": "/*/é"}, {"pathTemplateMatch": "/*/è"}, False),
        ({"prefixMatch": "/é", "ignoreCase": True}, "/É", False),
        ({"prefixMatch": "/ab", "ignoreCase": True}, {"regexMatch": "/[aA][bB]c"}, True),
        ("/ÿ", {"regexMatch": r"/[^\x00-\x7f]"}, False),
        ({"regexMatch": r"/[^\x00-\x7f]"}, {"fullPathMatch": "/é"}, True),
        ({"regexMatch": r"/[^\x00-\x7f]"}, {"fullPathMatch": "/\x01"}, False),
        ({"regexMatch": "/x"}, {"fullPathMatch": "/\x01"}, False),
        (on_root(exactMatch="1", invertMatch=True), on_root(exactMatch="2"), True),
        ({"prefixMatch": "/a", "ignoreCase": True}, {"fullPathMatch": "/a/$REST"}, True),
        (on_header("", presentMatch=True), on_header("$NAME", exactMatch="1"), False),
        # No path holds a query or a space, and no parameter holds an &.
        ({"regexMatch": "/[^? #\t]*"}, "/", True),
        (asking(regexMatch="[^& #\t]*"), asking(presentMatch=True), True),
        (asking(regexMatch=".+"), asking(presentMatch=True), False),
        (asking(presentMatch=True), asking(exactMatch="1"), True),
        (asking("host", exactMatch="a.test"), "/", False),
        (on_root(regexMatch=".+"), on_root(presentMatch=True), False),
        (on_root(regexMatch=".*"), on_root(presentMatch=True), True),
        (on_root(presentMatch=True), on_root(exactMatch="1", invertMatch=True), True),
        (on_root(presentMatch=False), on_root(presentMatch=True, invertMatch=True), True),
        (on_root(suffixMatch="b"), on_root(suffixMatch="ab"), True),
        (on_root(suffixMatch="é"), on_root(suffixMatch="è"), False),
        # Every request has a method and a host.
        (on_header(":method", presentMatch=True), "/", True),
        (on_header(":method", exactMatch="GET"), "/", False),
        (on_header(":method", regexMatch="[-A-Z_]+"), "/", True),
        (on_header(":authority", presentMatch=True), "/", True),
        (on_header("host", regexMatch="(?i)a.test(:.*)?"), "/", True),
        (on_header("host", exactMatch="a.test"), "/", False),
        (on_header("host", regexMatch="(?i)a.test(:..+)?"), "/", False),
        (on_header(":other", presentMatch=False), "/", True),
        (on_header("content-type", exactMatch="application/grpc"), "/", False),
        (on_header(":path", presentMatch=True, invertMatch=True), "/", False),
        (for_nodes({"a": "1"}), for_nodes({"a": "1", "b": "2"}), True),
        (for_nodes({"a": "1", "b": "2"}), for_nodes({"a": "1"}), False),
        (for_nodes({"a": "1", "b": "2"}, criteria="MATCH_ANY"), for_nodes({"b": "2"}), True),
        # What is known around a hole still counts, though the hole may be anything.
        ("/", "/a/$REST", True),
        ({"prefixMatch": "/a/", "ignoreCase": True}, "/a/${REST}b", True),
        ("/a/", {"prefixMatch": "/a/b", "ignoreCase": "$CASE"}, False),
        ("/a/", {"prefixMatch": "/a/$REST", "ignoreCase": True}, False),
        ({"prefixMatch": "/a", "ignoreCase": True}, {"regexMatch": "/a$REST"}, False),
        ("/$SAME", "/$SAME", False),
        (on_root(presentMatch=True), on_root(exactMatch="$ONE"), True),
        (on_root(presentMatch=True), on_root(presentMatch="$ON"), False),
        (on_root(regexMatch="(?i)a.*"), on_root(exactMatch="a$ONE"), True),
        (on_root(regexMatch="(?i)a.*"), on_root(exactMatch="a$ONE", invertMatch=True), False),
        (on_root(regexMatch="(?i)a.*"), on_root(exactMatch="a$ONE", invertMatch="$NOT"), False),
        (on_header("$ONE", presentMatch=True), on_header("$TWO", exactMatch="1"), False),
        (for_nodes({"a": "$ONE"}), for_nodes({"a": "$TWO"}), False),
        # A regex that is not worked out is still the same as its copy.
        (on_root(regexMatch=r"\ba"), on_root(regexMatch=r"\ba"), True),
        (on_root(regexMatch=r"\ba"), on_root(regexMatch=r"\ba", invertMatch=True), False),
    ],
)
def test_one_rule_behind_another(repo, earlier, later, is_dead):
    assert len(shadowed(repo, rule(earlier), rule(later, to="next"))) == is_dead


@pytest.mark.parametrize(
    ("earlier", "later", "is_dead"),
    [
        (on_header(":path", presentMatch=False), "/", True),
        (on_header("x-bin", presentMatch=False), "/", True),
        (on_header("host", presentMatch=True), "/", False),
        (on_header("host", presentMatch=True), on_header("host", exactMatch="b"), True),
        (on_header("content-type", exactMatch="application/grpc"), "/", True),
        (on_root(exactMatch="application/grpc"), "/", False),
        ({"regexMatch": "/a/[^/]+"}, "/a/", True),
        ({"regexMatch": "/a[^/]*/[^/]+"}, "/a", True),
        ({"fullPathMatch": "/a/b"}, "/a/b", False),
        (asking(presentMatch=False), "/", False),
    ],
)
def test_one_rule_behind_another_for_a_grpc_client(repo, earlier, later, is_dead):
    rules = rule(earlier), rule(later, to="next")
    assert len(shadowed(repo, *rules, flags=("--platform", "proxyless"))) == is_dead


@pytest.mark.parametrize(
    ("hosts", "pattern", "is_dead"),
    [
        (["*.a.test"], r"(?i).+\.a\.test(:\d+)?", True),
        (["*.a.test"], r"(?i)..+\.a\.test(:\d+)?", False),
        (["*.a.test"], r".+\.a\.test(:\d+)?", False),
        (["a.test"], r"a\.test(:\d+)?", False),
        (["a.test", "b.test"], r"(?i)a\.test(:\d+)?", False),
    ],
)
def test_a_host_header_can_only_be_one_that_leads_to_the_matcher(repo, hosts, pattern, is_dead):
    rules = rule(on_header("host", regexMatch=pattern)), rule("/", to="next")
    repo.write({"map.json": site(*rules, hosts=hosts)})
    assert len(repo.findings(rule="shadowed-route")) == is_dead


@pytest.mark.parametrize("last", [{"regexMatch": "/(a|b)"}, {"regexMatch": "/[ab]x"}])
def test_longer_paths_can_cover_a_regex_between_them(repo, last):
    rules = rule("/0"), rule("/a"), rule("/b"), rule(last), rule("/c")
    (finding,) = shadowed(repo, *rules)
    assert finding["message"].startswith("route rule 4 is never reached: route rule 2 and route")


def test_a_blocker_that_the_others_make_needless_is_not_named(repo):
    rules = [rule(in_range(*bounds)) for bounds in ((4, 6), (0, 5), (5, 10), (0, 10))]
    (finding,) = shadowed(repo, *rules)
    assert "route rule 2 and route rule 3 between them take" in finding["message"]


def test_the_example_goes_to_a_rule_that_is_named(repo):
    rules = rule({"fullPathMatch": "/a/b"}, to="odd"), rule("/a/"), rule("/a/b", to="next")
    (finding,) = shadowed(repo, *rules)
    assert finding["label"] == "http://a.test/a/bx goes to route rule 2: api, not next"


def test_a_rule_with_an_unknown_match_gets_no_example(repo):
    (finding,) = shadowed(repo, rule("/"), rule("/a/$REST", to="next"))
    assert finding["label"] == "nothing goes to next this way"


def test_paths_that_are_apart_need_no_analysis():
    def paths(*matches):
        loaded, _ = load(site(*map(rule, matches)), None)
        return [route.matches[0].path for route in loaded.matchers[0].route_rules]

    apart = {"fullPathMatch": "/a"}, "/a/b/", "/a/", {"regexMatch": "/b/[0-9]+"}, "/b", ""
    assert not may_shadow(paths(*apart))
    assert not may_shadow(paths("/c", {"regexMatch": "/(?:a+|a)/b"}))
    assert may_shadow(paths("/a/", "/a/b/"))


@pytest.mark.parametrize(
    ("earlier", "later", "is_suspect"),
    [
        (GOLD, "/", False),
        (GOLD, on_header("x-tier", exactMatch="free"), False),
        (GOLD, on_header("x-tier", presentMatch=True), False),
        (on_root(regexMatch="a+"), GOLD, False),
        ({"fullPathMatch": "/a"}, "/ab", False),
        ("/a/b", {"regexMatch": "/b.*"}, False),
        ("/c", {"regexMatch": "/b.*"}, False),
        (GOLD, on_header("x-tier", prefixMatch="g"), True),
    ],
)
def test_the_usual_rules_are_cleared_without_the_full_analysis(earlier, later, is_suspect):
    (matcher,) = map_table(*load(site(rule(earlier), rule(later)), None)).virtual_hosts
    suspects, near = find_suspects(matcher.order)
    assert (len(suspects), len(near)) == ((1, 2) if is_suspect else (0, 0))


def test_an_earlier_blocker_is_left_out_when_a_later_one_is_enough(repo):
    either = rule(on_root(exactMatch="1"), on_root(exactMatch="2"))
    (finding,) = shadowed(repo, rule(on_root(exactMatch="1")), either, either)
    assert "route rule 2 takes" in finding["message"]


def test_a_dead_rule_is_found_among_paths_that_are_apart(repo):
    rules = rule("/a/1"), rule("/a/"), rule("/b/1"), rule("/b/3"), rule("/b/"), rule("/b/2")
    (finding,) = shadowed(repo, *rules)
    assert finding["message"].startswith("route rule 6 is never reached: route rule 5 takes")


def test_a_rule_with_one_live_match_rule_is_not_dead(repo):
    assert shadowed(repo, rule("/a"), rule("/a/b", "/c")) == []


def test_a_match_rule_that_takes_nothing_keeps_no_rule_alive(repo):
    assert len(shadowed(repo, rule("/a"), rule("/a/b", in_range(3, 3)))) == 1


def test_the_platform_decides_which_requests_there_are(repo):
    rules = (rule({"regexMatch": "/[^/]+/[^/]+"}), rule("/", to="next"))
    assert shadowed(repo, *rules) == []
    assert len(shadowed(repo, *rules, flags=("--platform", "proxyless"))) == 1


def test_a_regex_past_the_budget_proves_nothing(repo):
    hard = {"regexMatch": "/(a|b)*a(a|b){24}"}
    assert shadowed(repo, rule(hard), rule({"regexMatch": "/(a|b)*aa(a|b){23}"})) == []


def test_a_rule_that_contradicts_itself_is_another_finding(repo):
    both = {
        "prefixMatch": "/",
        "headerMatches": [{"headerName": "n", "exactMatch": v} for v in "ab"],
    }
    repo.write({"map.json": site(rule("/"), rule(both))})
    assert repo.failures() == [("contradictory-match", "warning")]
