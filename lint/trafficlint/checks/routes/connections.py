"""TCP and TLS routes, which match connections."""

from collections.abc import Iterator

from trafficlint.checks.routes.hosts import position, shared_parents
from trafficlint.checks.routes.shared import INVALID
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, found
from trafficlint.kinds.service_route import AttachedRoute, TcpRoute, TlsRoute
from trafficlint.model.project import Project, per_project
from trafficlint.tree import Node
from trafficlint.wording import quote

# What a match takes: the port or name under which its route is found, and the same in words.
_Connection = tuple[str, str]


def _taken_by(match: Node) -> Iterator[tuple[_Connection, Node]]:
    """Nothing, where a part is unknown."""
    if any(node.unknown for node in match.walk()):
        return
    address, port = match["address"].text, match["port"].text
    if address and port:
        network = address.removesuffix("/32")
        yield (port, f"port {port} of {quote(network)}"), match["port"]
    protocols = sorted({node.text for node in match["alpn"].items if node.text})
    over = f" over {quote(', '.join(protocols))}" if protocols else ""
    for host in match["sniHost"].items:
        if host.text:
            yield (host.text, f"host {quote(host.text)}{over}"), host
    if protocols and match["sniHost"].absent:
        yield (protocols[0], f"any host{over}"), match["alpn"]


@per_project
def _connections(route: AttachedRoute, project: Project) -> dict[_Connection, Node]:
    return dict(pair for match in reversed(route.matches) for pair in _taken_by(match))


@rule(TcpRoute, TlsRoute)
def duplicate_match(route: AttachedRoute, project: Project) -> Iterator[Finding]:
    for (claim, text), node in _connections(route, project).items():
        for other in project.claiming(type(route), claim):
            first = _connections(other, project).get((claim, text))
            is_earlier = position(other) < position(route)
            if first and is_earlier and any(shared_parents(route, other, project)):
                yield found(
                    node,
                    f"two routes of one mesh or gateway match {text}",
                    label=INVALID,
                    related=[(first, f"{other.title} matches it too")],
                    help="give it to one route, and split its traffic there by `weight`",
                )
                break
