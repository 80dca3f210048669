"""`diff` between versions of a mesh, and between a URL map and the routes that replace it."""

import random
import shutil

import pytest

from tests.routes.builders import HOST, PLACE, grpc, http, method, rule, to
from tests.support import ROOT, trafficlint


def compare(repo, old, new, *flags):
    for folder, documents in (("old", old), ("new", new)):
        shutil.rmtree(repo.path / folder, ignore_errors=True)
        repo.write({f"{folder}/{n}.json": document for n, document in enumerate(documents)})
    return repo.json("diff", "old", "new", *flags)


def link(name):
    return f"projects/shop/global/backendServices/{name}"


def url_map(*rules, name="shop", host=HOST, default="ledger"):
    rules = [each | {"priority": priority} for priority, each in enumerate(rules, 1)]
    matcher = {"name": "main", "defaultService": link(default), "routeRules": rules}
    return {
        "name": name,
        "defaultService": link(default),
        "hostRules": [{"hosts": [host], "pathMatcher": "main"}],
        "pathMatchers": [matcher],
    }


def test_the_example_mesh_is_the_same_in_both_apis():
    folders = ROOT / "fixtures/shop/mesh", ROOT / "fixtures/shop-routes"
    assert trafficlint("diff", *folders).code == 0
    assert trafficlint("diff", *reversed(folders)).code == 0
    assert trafficlint("test", folders[1]).code == 0


def test_both_apis_side_by_side_draw_nothing(repo):
    shutil.copytree(ROOT / "fixtures/shop/mesh", repo.path / "mesh")
    before = repo.findings()
    for name in ("mesh.yaml", "ledger.yaml"):
        shutil.copy(ROOT / "fixtures/shop-routes" / name, repo.path / "mesh")
    assert repo.findings() == before


# The same test in each API.
PATHS = [
    ({"prefixMatch": "/"}, {}),
    ({"prefixMatch": "/a.B/"}, method("a.B", None)),
    ({"prefixMatch": "/a.C/"}, method(r"a\.C", ".*", type="REGULAR_EXPRESSION")),
    ({"fullPathMatch": "/a.B/Get"}, method("a.B", "Get")),
    ({"fullPathMatch": "/a.B/Put", "ignoreCase": True}, method("a.B", "Put", caseSensitive=False)),
    ({"regexMatch": ".*/Get"}, method(None, "Get")),
]
HEADERS = [
    ([], []),
    ([{"headerName": "t", "exactMatch": "1"}], [{"key": "t", "value": "1"}]),
    (
        [{"headerName": "t", "prefixMatch": "2"}],
        [{"key": "t", "value": "(?s)2.*", "type": "REGULAR_EXPRESSION"}],
    ),
]


@pytest.mark.parametrize("seed", range(12))
def test_a_migration_is_proved_and_each_slip_gets_a_call(repo, seed):
    rng, before, after = random.Random(seed), [], []
    for number in range(4):
        (path, name), (old_headers, new_headers) = rng.choice(PATHS), rng.choice(HEADERS)
        match = path | {"headerMatches": old_headers}
        before.append({"matchRules": [match], "service": link(f"s{number}")})
        after.append(rule(name | {"headers": new_headers}, target=f"s{number}"))
    assert compare(repo, [url_map(*before)], [grpc(*after, rule())])["same"]
    changes = compare(repo, [url_map(*before)], [grpc(*after[1:], rule())])["changes"]
    assert changes
    for request in (change["request"] for change in changes):
        flags = [
            word
            for name, value in request["headers"].items()
            for word in ("-H", f"{name}: {value}")
        ]
        runs = [
            repo.json("dry-run", side, "--url", request["url"], *flags) for side in ("old", "new")
        ]
        assert runs[0]["backends"][0]["name"] == "s0" != runs[1]["backends"][0]["name"]


def test_a_forgotten_default_is_shown(repo):
    old = url_map({"matchRules": [{"fullPathMatch": "/shop.Ledger/Post"}], "service": link("a")})
    [change] = compare(repo, [old], [grpc(rule(method(), target="a"))])["changes"]
    assert (change["before"], change["after"]) == ("ledger", "no route")


def test_several_maps_become_one_mesh(repo):
    maps = [url_map(name=name, host=name, default=name) for name in "ab"]
    routes = [grpc(rule(target=name), name=name, hosts=[name]) for name in "abc"]
    assert compare(repo, maps, routes[:2])["same"]
    assert compare(repo, [maps[1], routes[0]], routes[:2])["same"]
    [change] = compare(repo, maps, routes)["changes"]
    assert change["request"]["url"].startswith("xds:///c/")


def test_an_http_route_lacks_the_maps_default(repo):
    [change] = compare(repo, [url_map()], [http()])["changes"]
    assert (change["cases"][0]["hosts"], change["after"]) == (["*"], "no route")


def test_moving_a_host_to_another_route_is_no_change(repo):
    apart = [grpc(name=name, hosts=[name]) for name in "ab"]
    assert compare(repo, [grpc(hosts=["a", "b"])], apart)["same"]


def test_a_removed_host_falls_to_a_wildcard(repo):
    others = http(rule(target="rest"), name="rest", hosts=["*.internal"])
    [change] = compare(repo, [others, http()], [others])["changes"]
    assert (change["before"], change["after"]) == ("ledger", "rest")


def answering(**action):
    return http(rule(target=None, **action))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (grpc(), grpc(rule(timeout="1s"))),
        (grpc(), grpc(rule(idleTimeout="0s"))),
        (grpc(), grpc(rule(statefulSessionAffinity={"cookieTtl": "0s"}))),
        (grpc(), grpc(rule(futureField=1))),
        (grpc(), grpc(meshes=[])),
        (grpc(), grpc(labels=1)),
        (grpc(), grpc(meshes=[f"{PLACE}/meshes/other"])),
        (grpc(), grpc(meshes=["projects/test/locations/global/meshes/shop"])),
        (grpc(), http()),
        (grpc(hosts=["*.a"]), grpc(rule(target="b"), hosts=["*.a"])),
        (http(), http(rule(corsPolicy={"allowOrigins": ["a"]}))),
        (http(), http(rule(destinations=[to("ledger", responseHeaderModifier={"remove": ["a"]})]))),
        (answering(redirect={"portRedirect": 1}), answering(redirect={"portRedirect": 2})),
        tuple(answering(directResponse={"status": 200, "stringBody": body}) for body in "ab"),
        tuple(
            grpc(
                rule(
                    destinations=[
                        {"serviceName": f"projects/{n}/locations/global/backendServices/a"}
                    ]
                )
            )
            for n in "12"
        ),
    ],
)
def test_no_edit_is_missed(repo, old, new):
    assert not compare(repo, [old], [new])["same"]
    assert compare(repo, [new], [new])["same"]


def test_two_files_of_one_project(repo):
    repo.write({"a.json": grpc(), "b.json": grpc(rule(target="next"), name="next")})
    renaming, change = repo.json("diff", "a.json", "b.json")["changes"]
    assert renaming["aspects"] == ["name"]
    assert (change["before"], change["after"]) == ("ledger", "next")


OTHER = "other.internal"


def verdicts(answer):
    changes = (*answer["changes"], *answer["undecided"])
    return sorted((each["resource"], each["summary"][:20]) for each in changes)


def test_a_map_goes_to_the_mesh_that_has_most_of_its_hosts(repo):
    old = url_map()
    old["hostRules"][0]["hosts"] += [OTHER, "third.internal"]
    most = grpc(hosts=[HOST, OTHER])
    one = grpc(name="b", hosts=["third.internal", "x", "y"], meshes=[f"{PLACE}/meshes/far"])
    assert [v for v in verdicts(compare(repo, [old], [most, one])) if v[1] == "added"] == [
        ("far", "added")
    ]


def test_a_load_balancers_map_is_not_replaced_by_a_mesh(repo):
    service = {"name": "ledger", "loadBalancingScheme": "EXTERNAL_MANAGED"}
    answer = compare(repo, [url_map(), service], [grpc(), service])
    assert verdicts(answer) == [("shop", "added"), ("shop", "removed")]


def test_a_map_that_stays_is_not_replaced(repo):
    answer = compare(repo, [url_map()], [url_map(), grpc(rule(target="b"))])
    assert verdicts(answer) == [("shop", "added")]


def test_a_host_that_moves_beside_one_that_stays_is_assumed_to_move_in_order(repo):
    answer = compare(repo, [grpc(hosts=[HOST, OTHER])], [grpc(), grpc(name="b", hosts=[OTHER])])
    assert answer["same"]
    assert "a host leaves its old route" in answer["assumptions"][0]


def test_a_route_that_loses_its_mesh_says_so(repo):
    (change,) = compare(repo, [grpc()], [grpc(meshes=[])])["changes"]
    assert (change["before"], change["after"]) == ('mesh "shop"', "none")


def test_a_route_that_moves_after_a_new_one_is_reported(repo):
    moved = grpc() | {"name": "projects/test/locations/global/grpcRoutes/ledger"}
    answer = compare(repo, [grpc()], [grpc(name="a", hosts=[OTHER]), moved])
    assert ["project"] in [each["aspects"] for each in answer["changes"]]


def test_a_host_in_other_letters_is_the_same(repo):
    assert compare(repo, [url_map(host=HOST.upper())], [grpc()])["compared"] == 1


def test_a_map_goes_to_the_mesh_beside_it_if_two_fit(repo):
    far = grpc(name="b", meshes=[f"{PLACE}/meshes/far"])
    repo.write({"old/x/a.json": url_map(), "new/a/b.json": far, "new/x/a.json": grpc()})
    assert verdicts(repo.json("diff", "old", "new")) == [("far", "added")]
