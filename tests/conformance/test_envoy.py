"""Generated requests go through generated maps and routes to a real Envoy, and to our router."""

import json
import random
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.conformance import generate, generate_routes, ours, routes_to_xds, to_xds
from tests.conformance.envoy_plane import LOOPBACK, RESPONSE_HEADERS, running_envoy
from trafficlint.routing.header_edits import Direction, edited
from trafficlint.routing.request import Request

MAPS, MESHES, REQUESTS_EACH = 200, 120, 100

pytestmark = pytest.mark.envoy


def own_headers(headers):
    """The generated ones, each with its values in order. Envoy and the client add others."""
    ours = [(name.lower(), value) for name, value in headers if len(name) == len("x-a")]
    return sorted(ours, key=lambda header: header[0])


def send(connection, method, host, target, headers):
    connection.putrequest(method, target, skip_host=True, skip_accept_encoding=True)
    for name, value in (("Host", host), ("Content-Length", "0"), *headers):
        connection.putheader(name, value)
    connection.endheaders()
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != 200:
        return reply.status, reply.getheader("location"), own_headers(reply.getheaders())
    echo = json.loads(body)
    sent_host = {name.lower(): value for name, value in echo["headers"]}["host"]
    url = f"http://{sent_host}{echo['target']}"
    return echo["backend"], url, own_headers(echo["headers"]), own_headers(reply.getheaders())


def returned(headers, edits):
    edits = [
        edit._replace(direction=Direction.REQUEST)
        for edit in edits
        if edit.direction == Direction.RESPONSE
    ]
    return own_headers(edited(headers, edits))


def allowed_by(outcome):
    edits = outcome.effect.edits
    if outcome.kind == "no-route":
        return [(404, None, [])]
    if outcome.kind in ("redirect", "respond"):
        return [(outcome.status, outcome.url, returned([], edits))]
    assert outcome.kind == "forward"
    allowed = []
    for backend, share in zip(outcome.backends, outcome.effect.backends, strict=True):
        response = returned(RESPONSE_HEADERS, share.edits + edits)
        if backend.share:
            allowed.append((backend.name, outcome.url, own_headers(backend.headers), response))
    return allowed


def compare_requests(configs, routers, folder):
    """Counts the requests of each sort."""
    seen = Counter()
    with running_envoy(configs, folder) as ports:
        for seed, (route, port) in enumerate(zip(routers, ports, strict=True)):
            rng = random.Random(f"requests {seed}")
            with closing(HTTPConnection(LOOPBACK, port, timeout=20)) as connection:
                for _ in range(REQUESTS_EACH):
                    method, host, target, headers = sent = generate.http_request(rng)
                    request = Request.parse(f"http://{host}{target}", headers, method)
                    outcome = route(request)
                    assert send(connection, *sent) in allowed_by(outcome), (seed, sent)
                    seen[str(outcome.kind)] += 1
                    seen["rewritten"] += outcome.kind == "forward" and outcome.url != request.url
                    seen["with header edits"] += bool(outcome.effect.edits)
    print(f"\n{len(configs) * REQUESTS_EACH:,} requests agreed with Envoy: {dict(seen)}")
    return seen


def test_requests_through_url_maps_agree(tmp_path):
    maps = [generate.url_map(random.Random(seed), grpc=False) for seed in range(MAPS)]
    configs = [to_xds.route_configuration(m, ours.short_name, proxyless=False) for m in maps]
    routers = (ours.router(url_map, tmp_path / "map.json") for url_map in maps)
    seen = compare_requests(configs, routers, tmp_path)
    assert min(seen.values()) >= 500


def test_requests_through_http_routes_agree(tmp_path):
    meshes = [generate_routes.mesh_routes(random.Random(n), grpc=False) for n in range(MESHES)]
    configs = [routes_to_xds.route_configuration(routes, ours.short_name) for routes in meshes]
    routers = (ours.mesh_router(routes, tmp_path / str(n)) for n, routes in enumerate(meshes))
    seen = compare_requests(configs, routers, tmp_path)
    assert {"forward", "redirect", "respond", "no-route"} <= set(seen)
    assert min(seen.values()) >= 300
