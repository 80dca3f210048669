"""What a route does to a request: URLs, headers, faults, deadlines and retries."""

from itertools import product
from math import prod

import pytest

from tests.dry_run.maps import (
    CALL,
    HOST,
    SITE,
    ask,
    prose,
    redirect,
    ref,
    retries,
    rule,
    service,
    split,
    url_map,
)

MESH = ("--platform", "mesh")


def answer_for(repo, route, url, *flags):
    return ask(repo.write({"map.json": url_map(route)}), url, *flags)


def test_shares_are_in_file_order(repo):
    answer = answer_for(repo, rule(weightedBackendServices=split(b=1, a=3, off=0)), SITE)
    shares = [(backend["name"], backend["share"]) for backend in answer["backends"]]
    assert shares == [("b", 0.25), ("a", 0.75), ("off", 0)]


@pytest.mark.parametrize(
    ("match", "rewrite", "sent"),
    [
        ({"prefixMatch": "/u"}, {"pathPrefixRewrite": "/"}, f"{SITE}//7/a/b?q=1"),
        ({"prefixMatch": "/u/"}, {"pathPrefixRewrite": "/"}, f"{SITE}/7/a/b?q=1"),
        ({"prefixMatch": "/"}, {"hostRewrite": "inner"}, "http://inner/u/7/a/b?q=1"),
        (
            {"pathTemplateMatch": "/u/{id}/{rest=**}"},
            {"pathTemplateRewrite": "/{rest}/x/{id}"},
            f"{SITE}/a/b/x/7?q=1",
        ),
        (
            {"prefixMatch": "/"},
            {"regexRewrite": {"pathPattern": "/u/([0-9]+)", "pathSubstitution": r"/\1"}},
            f"{SITE}/7/a/b?q=1",
        ),
    ],
)
def test_rewrites(repo, match, rewrite, sent):
    assert answer_for(repo, rule(match, urlRewrite=rewrite), f"{SITE}/u/7/a/b?q=1")["url"] == sent


@pytest.mark.parametrize(
    ("fields", "status", "url"),
    [
        ({"prefixRedirect": "/new"}, 301, f"{SITE}/new/x?q=1"),
        ({"pathRedirect": "/new", "stripQuery": True}, 301, f"{SITE}/new"),
        (
            {"httpsRedirect": True, "redirectResponseCode": "FOUND"},
            302,
            f"https://{HOST}/old/x?q=1",
        ),
        ({"hostRedirect": "example.org"}, 301, "http://example.org/old/x?q=1"),
    ],
)
def test_redirects(repo, fields, status, url):
    answer = answer_for(repo, redirect("/old", **fields), f"{SITE}/old/x?q=1")
    assert (answer["status"], answer["url"], answer["loop"]) == (status, url, False)


def test_redirects_are_followed_to_a_backend(repo):
    hops = (redirect("/a", pathRedirect="/b"), redirect("/b", pathRedirect="/c"))
    answer = ask(repo.write({"map.json": url_map(*hops)}), f"{SITE}/a")
    assert [hop["outcome"] for hop in answer["redirects"]] == ["redirect", "forward"]


@pytest.mark.parametrize(
    ("hops", "words"),
    [
        ([redirect("/a", pathRedirect="/b"), redirect("/b", pathRedirect="/a")], "never end"),
        ([redirect("/a", prefixRedirect="/a/a")], "after 20 hops"),
    ],
)
def test_a_redirect_loop_is_an_answer(repo, hops, words):
    assert ask(repo.write({"map.json": url_map(*hops)}), f"{SITE}/a")["loop"] is True
    assert words in prose(repo, "dry-run", "--url", f"{SITE}/a")


def adds(value, replace):
    return {"requestHeadersToAdd": [{"headerName": "X", "headerValue": value, "replace": replace}]}


def test_header_edits_run_from_the_service_out_to_the_map(repo):
    (weighted,) = split(api=1)
    route = rule(weightedBackendServices=[weighted | {"headerAction": adds("service", True)}])
    route["headerAction"] = adds("rule", False) | {"requestHeadersToRemove": ["y"]}
    repo.write({"map.json": url_map(route, headerAction=adds("map", False))})
    (backend,) = ask(repo, SITE, "-H", "x: caller", "-H", "y: 1")["backends"]
    assert backend["headers"] == [["x", "service"], ["x", "rule"], ["x", "map"]]


def test_a_proxy_mirrors_and_a_grpc_client_does_not(repo):
    route = rule(requestMirrorPolicy={"backendService": ref("copy")})
    assert answer_for(repo, route, SITE)["mirror"] == {"name": "copy", "share": 1}
    call = ask(repo, CALL)
    assert (call["mirror"], call["ignored"]) == (None, ["requestMirrorPolicy"])


@pytest.mark.parametrize(
    ("url", "code", "status"),
    [
        (SITE, 503, 503),
        (CALL, 503, "UNAVAILABLE"),
        (CALL, 404, "UNIMPLEMENTED"),
        (CALL, 500, "UNKNOWN"),
    ],
)
def test_an_abort_is_never_retried(repo, url, code, status):
    fault = {"abort": {"httpStatus": code, "percentage": 30}}
    answer = answer_for(repo, rule(faultInjectionPolicy=fault, retryPolicy=retries(3)), url)
    assert answer["abort"] == {"share": 0.3, "status": status}
    assert answer["failure_chance"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("status", "codes"),
    {
        "INTERNAL": [400],
        "UNAUTHENTICATED": [401],
        "PERMISSION_DENIED": [403],
        "UNIMPLEMENTED": [404],
        "UNAVAILABLE": [429, 502, 503, 504],
        "UNKNOWN": [402, 405, 500, 505],
    }.items(),
)
def test_a_grpc_client_sees_an_abort_as_one_of_its_own_codes(repo, status, codes):
    for code in codes:
        fault = {"abort": {"httpStatus": code, "percentage": 1}}
        repo.write({"map.json": url_map(rule(faultInjectionPolicy=fault))})
        assert ask(repo, CALL)["abort"]["status"] == status


@pytest.mark.parametrize(
    ("name", "status", "method"),
    [
        ("MOVED_PERMANENTLY_DEFAULT", 301, "GET"),
        ("FOUND", 302, "GET"),
        ("SEE_OTHER", 303, "GET"),
        ("TEMPORARY_REDIRECT", 307, "PUT"),
        ("PERMANENT_REDIRECT", 308, "PUT"),
    ],
)
def test_a_redirect_code_decides_the_next_method(repo, name, status, method):
    match = {
        "prefixMatch": "/b",
        "headerMatches": [{"headerName": ":method", "exactMatch": method}],
    }
    moved = redirect("/a", pathRedirect="/b", redirectResponseCode=name)
    repo.write({"map.json": url_map(moved, rule(match))})
    answer = ask(repo, f"{SITE}/a", "-X", "PUT")
    assert (answer["status"], answer["redirects"][0]["backends"][0]["name"]) == (status, "api")


def test_a_delay_past_the_deadline_fails_the_call(repo):
    route = rule(faultInjectionPolicy={"delay": {"fixedDelay": {"seconds": 3}, "percentage": 40}})
    assert answer_for(repo, route, CALL, "--deadline", "2s")["failure_chance"] == pytest.approx(0.4)
    assert "and so miss the deadline" in prose(repo, "dry-run", "--url", CALL, "--deadline", "2s")
    assert ask(repo, CALL, "--deadline", "4s")["failure_chance"] == 0


@pytest.mark.parametrize(
    ("action", "url", "flags", "deadline"),
    [
        ({"maxStreamDuration": {"seconds": 5}}, CALL, ["--deadline", "9s"], 5),
        ({"maxStreamDuration": {"seconds": 5}}, CALL, ["--deadline", "500ms"], 0.5),
        ({"maxStreamDuration": {"seconds": 0}}, CALL, [], None),
        ({"timeout": {"seconds": 2}}, CALL, [], 60),
        ({"timeout": {"seconds": 2}}, SITE, [], 2),
        ({}, SITE, [], 45),
    ],
)
def test_the_least_limit_is_the_deadline(repo, action, url, flags, deadline):
    repo.write({"api.json": service(timeoutSec=45, maxStreamDuration={"seconds": 60})})
    assert answer_for(repo, rule(**action), url, *flags)["deadline"] == deadline


@pytest.mark.parametrize(
    ("policy", "url", "flags", "attempts"),
    [
        (retries(10), CALL, [], 5),
        (retries(10), SITE, MESH, 11),
        (retries(3, "5xx"), CALL, [], 1),
        (retries(3), CALL, ["--client", "go@1.40"], 1),
        (retries(3, "5xx"), SITE, ["--platform", "global"], 3),
        ({"retryConditions": ["unavailable"]}, CALL, [], 2),
        (None, SITE, ["--platform", "regional"], 2),
        (None, SITE, ["--platform", "regional", "--method", "post"], 1),
    ],
)
def test_attempts(repo, policy, url, flags, attempts):
    assert answer_for(repo, rule(retryPolicy=policy), url, *flags)["max_attempts"] == attempts


@pytest.mark.parametrize("number", [1, 3, 4])
@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_odds_agree_with_counting_every_history(repo, number, rate):
    failure = load = 0
    for fails in product([True, False], repeat=number + 1):
        chance = prod(rate if failed else 1 - rate for failed in fails)
        failure += chance * all(fails)
        load += chance * (len(fails) if all(fails) else fails.index(False) + 1)
    answer = answer_for(repo, rule(retryPolicy=retries(number)), CALL, "--fail-rate", rate)
    assert answer["failure_chance"] == pytest.approx(failure)
    assert answer["attempts_per_request"] == pytest.approx(load)


def test_retries_in_words(repo):
    repo.write({"map.json": url_map(rule(retryPolicy=retries(3)))})
    text = prose(repo, "dry-run", "--url", CALL, "--fail-rate", "30%")
    assert "after 20-30, 40-60 and 80-120 ms" in text
    assert "0.81% of calls fail if 30% of attempts do" in text


def test_a_deadline_cuts_the_retries_short(repo):
    flags = ("--fail-rate", 0.5, "--latency", "400ms", "--deadline", "1s")
    assert answer_for(repo, rule(retryPolicy=retries(4)), CALL, *flags)["failure_chance"] == 0.25


def test_an_attempt_slower_than_its_timeout_always_fails(repo):
    route = rule(retryPolicy=retries(2, "5xx", perTryTimeout={"seconds": 1}))
    answer = answer_for(repo, route, SITE, "--latency", "2s", *MESH)
    assert (answer["failure_chance"], answer["attempts_per_request"]) == (1, 3)


def test_an_http_filter_is_an_assumption(repo):
    route = rule() | {"httpFilterConfigs": [{"filterName": "envoy.wasm"}]}
    assert "HTTP filters" in answer_for(repo, route, SITE, *MESH)["assumptions"][0]


def test_an_attempt_that_outlasts_its_timeout_is_named_as_the_cause(repo):
    policy = retries(2, "5xx", perTryTimeout={"seconds": 2})
    repo.write({"map.json": url_map(rule(retryPolicy=policy))})
    text = prose(repo, "dry-run", "--url", SITE, "--latency", "3s")
    assert "every attempt is cut off by the perTryTimeout of 2 s" in text
