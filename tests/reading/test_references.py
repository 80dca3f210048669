"""What a link or a host says, in each of the forms that people write."""

import pytest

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
