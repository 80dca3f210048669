"""Fields that gcloud demands, and the limits that Google's reference states."""

import re
from collections.abc import Iterator

from trafficlint.checks.routes.shared import INVALID, route_rule
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, found
from trafficlint.kinds.forwarding_rule import HIGHEST_PORT
from trafficlint.kinds.mesh import Gateway, NetworkResource
from trafficlint.model.project import Project
from trafficlint.routing.effect import seconds_in
from trafficlint.tree import Node
from trafficlint.wording import count, quote, series

# By kind and path, what gcloud's import demands.
_REQUIRED = {
    "mesh": {"": "name"},
    "grpc-route": {
        "": "name hostnames rules",
        "rules": "action",
        "rules.action.destinations": "serviceName",
        "rules.matches.method": "grpcService grpcMethod",
        "rules.matches.headers": "key value",
    },
    "http-route": {"": "name hostnames rules"},
}
_PORTS = (1, HIGHEST_PORT)
_PERCENT = (0, 100)
# The least and the most, by path.
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "interceptionPort": _PORTS,
    "ports": _PORTS,
    "rules.action.destinations.weight": (0, None),
    "rules.action.faultInjectionPolicy.abort.httpStatus": (200, 599),
    "rules.action.faultInjectionPolicy.abort.percentage": _PERCENT,
    "rules.action.faultInjectionPolicy.delay.percentage": _PERCENT,
    "rules.action.requestMirrorPolicy.mirrorPercent": _PERCENT,
    "rules.action.retryPolicy.numRetries": (1, None),
    "rules.action.redirect.portRedirect": _PORTS,
    "rules.action.directResponse.status": (1, None),
    "rules.action.statefulSessionAffinity.cookieTtl": (0, 86400),
}
_LENGTHS = {
    "description": 1024,
    "rules.action.directResponse.stringBody": 1024,
    # Base64 takes four characters for three of the 4,096 bytes.
    "rules.action.directResponse.bytesBody": 5464,
}


def nodes_at(node: Node, path: str) -> list[Node]:
    """Everything that is written at a dotted path, through any lists."""
    nodes = [node]
    for key in filter(None, path.split(".")):
        parents, nodes = nodes, []
        for parent in parents:
            child = parent[key]
            if child.value is not None:
                nodes += child.items if child.is_list else [child]
    return nodes


@rule(NetworkResource)
def missing_field(resource: NetworkResource, project: Project) -> Iterator[Finding]:
    # Terraform's loader has its own list, and the REST API takes a method without a name.
    if resource.is_snapshot or not resource.origin.traits.is_imported:
        return
    label = "gcloud refuses to import this"
    for path, keys in _REQUIRED.get(resource.kind, {}).items():
        for node in nodes_at(resource.node, path):
            missing = [f"`{key}`" for key in keys.split() if node[key].absent]
            if not missing:
                continue
            help = f"add {series(missing)}"
            if path.endswith("method"):
                help += "; to take any, set `type` to REGULAR_EXPRESSION and write .*"
            holder = f"`{path.rpartition('.')[2]}`" if path else resource.title
            if path.endswith("s"):
                holder = f"an item of {holder}"
            yield found(node, f"{holder} has no {series(missing, 'or')}", label=label, help=help)


@route_rule(NetworkResource)
def out_of_range(resource: NetworkResource, project: Project) -> Iterator[Finding]:
    # What Google gave back, it has accepted.
    if resource.is_snapshot:
        return
    actions = nodes_at(resource.node, "rules.action")
    # Most routes set few of these, and each path that is walked costs a pass over the rules.
    written = {*resource.node.fields, *(key for action in actions for key in action.fields)}

    def values_at(path: str) -> list[Node]:
        first_key = path.removeprefix("rules.action.").partition(".")[0]
        return nodes_at(resource.node, path) if first_key in written else []

    for path, (least, most) in _NUMBERS.items():
        for node in values_at(path):
            value = seconds_in(node) if node.text else node.number
            if isinstance(value, int | float) and not least <= value <= (most or value):
                message = f"`{path.rpartition('.')[2]}` cannot be {quote(node.value)}"
                allowed = f"{least:,} to {most:,}" if most else f"at least {least:,}"
                help = f"use {allowed}{' seconds' if node.text else ''}"
                yield found(node, message, label=INVALID, help=help)
    for path, longest in _LENGTHS.items():
        for node in values_at(path):
            if (length := len(node.text or "")) > longest:
                message = f"`{path.rpartition('.')[2]}` has {count(length, 'character')}"
                yield found(node, message, label=INVALID, help=f"use at most {longest:,}")


@route_rule(Gateway)
def invalid_value(gateway: Gateway, project: Project) -> Iterator[Finding]:
    scope = gateway.node["scope"]
    is_ours = gateway.node["type"].text == "OPEN_MESH"
    if is_ours and scope.text and not re.fullmatch("[A-Za-z][A-Za-z0-9-]{0,63}", scope.text):
        yield found(
            scope,
            f"`scope` cannot be {quote(scope.text)}",
            label=INVALID,
            help="use up to 64 letters, digits and hyphens, starting with a letter",
        )
