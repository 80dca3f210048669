"""Each limit allows exactly its number, and refuses one more."""

import pytest

from tests.maps.build import (
    LATER,
    WEB,
    drawn,
    host_rule,
    matcher,
    matching,
    on,
    path_rule,
    route_rule,
    service,
    split,
    url_map,
    with_paths,
    words,
)


def many(pattern, amount):
    return [pattern.replace("#", str(number)) for number in range(amount)]


def hosts(amount):
    return url_map(hosts=many("h#", amount))


def host_rules(amount):
    return url_map(hostRules=[host_rule(host) for host in many("h#", amount)])


def rules(amount):
    return with_paths(*map(path_rule, many("/#", amount)))


def paths(amount):
    return with_paths(path_rule(*many("/#", amount)))


def each_matching(operator, pattern):
    return lambda amount: matching(*({operator: path} for path in many(pattern, amount)))


def conditions(amount):
    tests = [{"headerName": name, "presentMatch": True} for name in many("h#", amount)]
    return matching({"headerMatches": tests})


def filters(amount):
    labels = [{"name": "a", "value": "b"}]
    each = {"filterMatchCriteria": "MATCH_ANY", "filterLabels": labels}
    return matching({"prefixMatch": "/", "metadataFilters": [each] * amount})


def weights(amount):
    return matching(service=None, routeAction=split(*[1] * amount))


def map_tests(amount):
    return url_map(tests=[{"host": h, "path": "/", "service": WEB} for h in many("h#", amount)])


def regex_length(amount):
    return matching({"regexMatch": "/".ljust(amount, "a")})


def spread(*rule_lists, key):
    names = many("m#", len(rule_lists))
    matchers = [matcher(name, **{key: own}) for name, own in zip(names, rule_lists, strict=True)]
    return url_map(*matchers, hostRules=[host_rule(name, to=name) for name in names])


def regex_matchers(amount):
    return spread(*[[route_rule({"regexMatch": "/a+"}, priority=1)]] * amount, key="routeRules")


def services(amount):
    others = [path_rule(f"/{name}", service=service(name)) for name in many("s#", amount - 1)]
    return spread(others[::3], others[1::3], others[2::3], key="pathRules")


regexes = each_matching("regexMatch", "/#/a+")


@pytest.mark.parametrize(
    ("build", "platform", "most"),
    [
        (hosts, "mesh", 100),
        (hosts, None, 1000),
        (host_rules, "classic", 1000),
        (host_rules, "internal", 2000),
        (host_rules, None, 2500),
        (rules, "mesh", 500),
        (rules, "global", 1000),
        (rules, None, 1000),
        (paths, "mesh", 50),
        (paths, "regional", 1000),
        (each_matching("prefixMatch", "/#/"), "proxyless", 50),
        (each_matching("pathTemplateMatch", "/#/*"), "global", 100),
        (conditions, "mesh", 50),
        (filters, "mesh", 5),
        (weights, None, 10),
        (map_tests, "global", 100),
        (regexes, "internal", 5),
        (regexes, "global", 1),
        (regex_matchers, "global", 1),
        (regex_length, "regional", 250),
        (services, "global", 2500),
    ],
)
def test_at_and_past_the_limit(repo, build, platform, most):
    assert drawn(repo, build(most), *on(platform)) == ""
    assert drawn(repo, build(most + 1), *on(platform)) == "error map-limit"


@pytest.mark.parametrize("resource", [paths(1001), regexes(6), regex_length(251), map_tests(101)])
def test_a_limit_that_some_platform_lacks_needs_the_platform(repo, resource):
    assert drawn(repo, resource) == ""


def test_regexes_are_counted_by_matcher_on_the_regional_load_balancer(repo):
    assert drawn(repo, regex_matchers(6), *on("regional")) == ""


def test_a_limit_says_whose_it_is(repo):
    assert "Cloud Service Mesh with Envoy allows 100" in words(repo, hosts(101), *on("mesh"))
    assert "no product that could serve this map" in words(repo, weights(11))


def test_an_unknown_list_is_not_counted(repo):
    assert drawn(repo, url_map(hostRules=[{"hosts": LATER, "pathMatcher": "main"}])) == ""


def test_size_is_a_warning(repo):
    resource = with_paths(path_rule(*many("/#".ljust(700, "a"), 100)))
    assert drawn(repo, resource, *on("classic")) == "warning map-limit"
    assert drawn(repo, resource, *on("global")) == ""


@pytest.mark.parametrize(("extra", "expected"), [(0, ""), (1, "warning map-limit")])
def test_size_counts_hosts_paths_and_service_names(repo, extra, expected):
    names = len("web") * 2 + len("api")
    host = "h" * (100 - names + extra)
    lengths = [1024] * 63 + [1024 - 100]
    rule = path_rule(*(f"/{number}".ljust(length, "a") for number, length in enumerate(lengths)))
    resource = url_map(matcher(pathRules=[rule]), hosts=[host])
    assert drawn(repo, resource, *on("classic")) == expected


def test_conditions_are_counted_at_the_most_rules(repo):
    resource = with_paths(path_rule("/a", "/b"), *map(path_rule, many("/#", 999)))
    assert "1,001 path, header and query conditions" in words(repo, resource, *on("global"))
