"""What a link or a host says, in each of the forms that people write."""

import pytest

from trafficlint.model.nearest import distance
from trafficlint.model.ports import port_of, without_port
from trafficlint.model.reference import parse_reference


@pytest.mark.parametrize(
    ("link", "parts"),
    [
        ("web", "web - - - -"),
        ("global/backendServices/web", "web backendServices - global -"),
        ("regions/r/urlMaps/web", "web urlMaps - regions r"),
        ("projects/global/zones/z/instanceGroups/g", "g instanceGroups global zones z"),
        ("https://a.test/v1/projects/p/global/healthChecks/h", "h healthChecks p global -"),
        ("projects/p/locations/global/backendServices/web", "web backendServices p global -"),
        ("projects/p/locations/r/backendServices/web", "web backendServices p regions r"),
        ("projects/p/locations/global/meshes/m", "m meshes p locations global"),
    ],
)
def test_a_link_gives_its_name_collection_project_scope_and_location(link, parts):
    assert [part or "-" for part in parse_reference(link)] == parts.split()


@pytest.mark.parametrize(
    ("host", "name", "port"),
    [
        ("a.test:8", "a.test", 8),
        ("[::1]:8080", "[::1]", 8080),
        ("[::1]", "[::1]", 80),
        ("8080", "8080", 80),
        ("a.test:", "a.test:", 80),
        ("a.test:٨", "a.test:٨", 80),
    ],
)
def test_a_host_may_end_in_a_port(host, name, port):
    assert (without_port(host), port_of(host)) == (name, port)


def test_files_are_nearer_by_fewer_folders_up_and_then_down():
    paths = ["/a/b/c/x", "/a/b/c/y", "/a/b/c/d/y", "/a/b/y", "/a/b/e/y", "/a/y", "/a/e/c/y"]
    assert [distance("/a/b/c/x", path) for path in paths] == [
        (-1, 0),
        (0, 0),
        (0, 1),
        (1, 0),
        (1, 1),
        (2, 0),
        (2, 2),
    ]


def test_a_regex_that_is_refused_leaves_nothing_on_the_terminal(repo, capfd):
    rule = {"priority": 1, "service": "a", "matchRules": [{"regexMatch": "/(quiet"}]}
    repo.write({"m.json": {"name": "m", "pathMatchers": [{"name": "p", "routeRules": [rule]}]}})
    assert repo.findings(rule="invalid-regex")
    assert capfd.readouterr().err == ""
