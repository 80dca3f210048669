"""A route's host names, and the meshes and gateways that it is attached to."""

import re
from collections.abc import Iterator
from itertools import islice, product

from trafficlint.checks.fields import MAY_REFUSE, REFUSED, Fault, is_unset, listed_twice
from trafficlint.checks.maps.hosts import can_be_judged, host_fault
from trafficlint.checks.maps.proxyless import wildcard_hosts
from trafficlint.checks.routes.shared import INVALID, route_rule
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.service_route import (
    AttachedRoute,
    GrpcRoute,
    HttpRoute,
    ServiceRoute,
    TcpRoute,
)
from trafficlint.model.ports import port_of, without_port
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Resource
from trafficlint.platforms.meshes import Attachment, attachments_of, placement_of_route, stage_of
from trafficlint.tree import Node
from trafficlint.wording import quote

_LABEL = "[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?"
_HOSTNAME = rf"(?:\*\.)?(?:{_LABEL}\.)*{_LABEL}"
# A project's id or number, as opposed to a placeholder for one.
_PROJECT = "[a-z0-9][-.:a-z0-9]*"


def _hostname_fault(host: str) -> Fault | None:
    name = without_port(host)
    if re.fullmatch(r"[0-9]+(\.[0-9]+){3}|\[.*", name):
        return Fault("is an IP address", "name the service; a TCP route matches by address")
    if fault := host_fault(host):
        return fault
    if re.fullmatch(_HOSTNAME, name):
        return None
    meant = name.lower().removesuffix(".")
    if re.fullmatch(_HOSTNAME, meant):
        meant += host[len(name) :]
        wrong = "ends in a dot" if name.endswith(".") else "has capitals"
        return Fault(wrong, f"write {quote(meant)}", meant)
    help = "use lower-case letters, digits and hyphens between dots; only `*.` can come first"
    return Fault("is not a host name", help)


@route_rule(ServiceRoute)
def invalid_host(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    if route.node["hostnames"].value == []:
        message, help = f"{route.title} has no host name", "list one"
        yield found(route.node["hostnames"], message, label=INVALID, help=help)
    for node in route.hostnames:
        if node.text == "*":
            # On a proxyless route it is reported as a wildcard.
            if not placement_of_route(route, project).is_proxyless:
                yield found(
                    node,
                    'Google\'s reference does not allow the host "*" by itself',
                    label="one of its guides does",
                    help="list the names, or a wildcard such as *.example.com",
                    at_most=Severity.NOTE,
                )
        elif can_be_judged(node) and (fault := _hostname_fault(str(node.value))):
            yield fault.at(node, "host")


@rule(GrpcRoute)
def proxyless_host(route: GrpcRoute, project: Project) -> Iterator[Finding]:
    return wildcard_hosts(route.hostnames, placement_of_route(route, project))


def _are_versions(one: Resource, other: Resource) -> bool:
    """Whether they are one route, so that importing either replaces the other."""
    types = {one.identity.collection, other.identity.collection} - {None}
    return len(types) < 2 and (one.name == other.name or not (one.name and other.name))


def _certainty(one: Attachment, other: Attachment) -> Severity | None:
    """How sure it is that two routes are in the same mesh at once. None if there is no telling."""
    routes = one.route, other.route
    if one.shared_name != other.shared_name:
        return None
    if _are_versions(*routes) or not one.route.deploys_with(other.route):
        return None
    if any(route.origin.is_conditional for route in routes) or not (one.node and other.node):
        return None
    projects = {each.reference.project or "" for each in (one, other)}
    if all(re.fullmatch(_PROJECT, name) for name in projects):
        is_id_and_number = len({name.isdecimal() for name in projects}) == 2
        doubtful = Severity.WARNING if is_id_and_number else None
        return Severity.ERROR if len(projects) == 1 else doubtful
    # A variable may have another value in another folder.
    are_defined = one.parent and other.parent and len(projects) == 1
    is_alike = are_defined or one.node.value == other.node.value
    return Severity.ERROR if is_alike and stage_of(one.route) == stage_of(other.route) else None


def shared_parents(
    route: AttachedRoute, other: AttachedRoute, project: Project
) -> Iterator[tuple[Attachment, Attachment, Severity]]:
    """Their attachments to one mesh or gateway, and the most that a clash there can be."""
    for pair in product(attachments_of(route, project), attachments_of(other, project)):
        if sure := _certainty(*pair):
            yield *pair, sure


def position(route: Resource) -> tuple[str, int, str]:
    return route.path, route.node.start, route.name


def _clashes(route: ServiceRoute, host: Node, project: Project) -> Iterator[Finding]:
    """With the routes that come before it, so that a pair is reported once."""
    name = host.partial_text or ""
    rivals = [*project.claiming(GrpcRoute, name), *project.claiming(HttpRoute, name)]
    for other in sorted(rivals, key=position):
        if position(other) < position(route):
            first = next(node for node in other.hostnames if node.value == name)
            for own, theirs, sure in shared_parents(route, other, project):
                parent = f"{own.kind.noun} {quote(own.reference.name)}"
                if own.reference.name != theirs.reference.name:
                    parent = "one gateway scope"
                proviso = "" if sure is Severity.ERROR else ", if the two projects are one"
                yield found(
                    host,
                    f"host {quote(host.value)} is on two routes of {parent}",
                    label=REFUSED + proviso,
                    related=[(first, f"{other.title} has it too")],
                    help="a host has one route, so merge their rules",
                    at_most=sure,
                )


@rule(ServiceRoute)
def duplicate_host(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    for finding in listed_twice(route.hostnames, "host", "delete one"):
        yield finding._replace(label=MAY_REFUSE, severity=Severity.WARNING)
    first_mentions = {node.value: node for node in reversed(route.hostnames) if node}
    for host in first_mentions.values():
        yield from islice(_clashes(route, host, project), 1)


@rule(ServiceRoute)
def port_taken(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    for host in route.hostnames:
        port = port_of(host.text or "", default=0)
        holders = project.claiming(TcpRoute, str(port)) if port else []
        rivals = (each for each in holders if any(shared_parents(route, each, project)))
        if tcp := next(rivals, None):
            yield found(
                host,
                f"port {port} of {quote(host.text)} belongs to {tcp.title}",
                label="the mesh's other routes get nothing on that port",
                related=[(node, "taken here") for node in tcp.ports if node.text == str(port)][:1],
                help="give one of the two another port",
            )


@rule(ServiceRoute)
def unattached_route(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    if is_unset(route.node["meshes"]) and is_unset(route.node["gateways"]):
        yield found(
            route.head,
            f"{route.title} names no mesh or gateway",
            label="no client is given it",
            help="list one under `meshes` or `gateways`",
        )


def _location(node: Node) -> str | None:
    reference = reference_in(node)
    return "global" if reference.scope == "global" else reference.location


@route_rule(ServiceRoute)
def mixed_regions(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    parents = [node for node, _ in route.parents]
    places = [(route.head, route.identity.location), *((node, _location(node)) for node in parents)]
    regional = [(node, location) for node, location in places if location not in (None, "global")]
    if not regional:
        return
    home, region = regional[0]
    for node, location in (*places, *((node, _location(node)) for node in route.services)):
        if location not in (None, region):
            where = "global" if location == "global" else f"in {location}"
            yield found(
                node,
                f"{quote(reference_in(node).name)} is {where}, but the route is in {region}",
                label=INVALID,
                related=[(home, f"this is in {region}")],
                help="keep the route, its mesh and its backend services in one region",
            )
            return
