"""Which routes are attached to the same mesh or gateway, and what serves each."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from os.path import dirname
from typing import NamedTuple

from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.mesh import Gateway
from trafficlint.kinds.service_route import AttachedRoute, GrpcRoute, HttpRoute, ServiceRoute
from trafficlint.model.facts import Platform
from trafficlint.model.project import Project, per_project
from trafficlint.model.reference import Reference, reference_in
from trafficlint.model.resource import Resource
from trafficlint.platforms.placement import (
    MESHES,
    Placement,
    placed_on,
    proxyless_by,
    proxyless_by_protocol,
)
from trafficlint.sequences import grouped
from trafficlint.tree import Node


class Attachment(NamedTuple):
    """One entry of a route's `meshes` or `gateways`. `parent` is its definition, if known."""

    route: AttachedRoute
    node: Node
    kind: type[Resource]
    reference: Reference
    parent: Resource | None

    @property
    def shared_name(self) -> Hashable:
        """Gateways of one scope are served as one."""
        scope = self.parent.node["scope"].partial_text if isinstance(self.parent, Gateway) else None
        name = self.reference.name or self.node.unknown
        return self.kind.kind, bool(scope), scope or name, self.reference.location or "global"


@per_project
def attachments_of(route: AttachedRoute, project: Project) -> list[Attachment]:
    attachments = []
    for node, kind in route.parents:
        reference = reference_in(node)
        if "projects/" not in str(node.value):
            reference = reference.completed_by(Reference(project=route.identity.project))
        attachments.append(
            Attachment(route, node, kind, reference, project.resolve(node, kind, route))
        )
    return attachments


def _by_project(attachments: list[Attachment]) -> Iterable[list[Attachment]]:
    """A project's number, or one that is not shown, is taken for the only id if there is one."""
    projects = {each.reference.project for each in attachments} - {None}
    numbers = {name for name in projects if name and name.isdecimal()}
    if len(numbers) < 2 and len(projects - numbers) < 2:
        return [attachments]
    return grouped((each.reference.project, each) for each in attachments).values()


def siblings_among(routes: Iterable[AttachedRoute], project: Project) -> list[list[Attachment]]:
    """The attachments to each mesh or gateway scope, in the order of the routes."""
    attachments = (each for route in routes for each in attachments_of(route, project))
    by_name = grouped((each.shared_name, each) for each in attachments)
    return [group for namesakes in by_name.values() for group in _by_project(namesakes)]


def _claims(route: ServiceRoute) -> set[Hashable]:
    """What no other route of the mesh can have."""
    hosts: set[Hashable] = {node.value for node in route.hostnames if node}
    return hosts | {(route.kind, route.name)} if route.name else hosts


def variants_of(routes: Sequence[ServiceRoute]) -> list[list[ServiceRoute]]:
    """The sets of routes that one mesh may have at one time."""
    return [each for together in _by_environment(routes) for each in _without_rivals(together)]


def _by_environment(routes: Sequence[ServiceRoute]) -> list[Sequence[ServiceRoute]]:
    """A module's environments exclude each other. Those of several modules pair up by name."""
    names: dict[str, set[str]] = defaultdict(set)
    for route in routes:
        if environment := route.origin.environment:
            names[environment.module].add(environment.name)
    own: dict[str | None, list[ServiceRoute]] = defaultdict(list)
    for route in routes:
        environment = route.origin.environment
        name = environment.name if environment and len(names[environment.module]) > 1 else None
        own[name].append(route)
    shared = own.pop(None, [])
    return [some + shared for some in own.values()] or [routes]


def _without_rivals(routes: Sequence[ServiceRoute]) -> list[list[ServiceRoute]]:
    """Routes with the same name or host are not deployed together, so each gets its own mesh.

    They are taken for the stages in different folders or roots, or for versions within one.
    """
    times = Counter(claim for route in routes for claim in _claims(route))
    rivals = {r: stage_of(r) for r in routes if any(times[claim] > 1 for claim in _claims(r))}
    stages = dict.fromkeys(rivals.values())
    if len(stages) > 1:
        by_stage = grouped((stage_of(route), route) for route in routes)
        others = [route for route in routes if stage_of(route) not in stages]
        return [each for stage in stages for each in _without_rivals(by_stage[stage] + others)]
    # The first version of each route goes with the first of every other, and so on.
    seen: Counter[Hashable] = Counter()
    versions: dict[int, list[ServiceRoute]] = defaultdict(list)
    for route in rivals:
        version = max(seen[claim] for claim in _claims(route))
        versions[version].append(route)
        for claim in _claims(route):
            seen[claim] = version + 1
    common = [route for route in routes if route not in rivals]
    return [some + common for some in versions.values()] or [common]


def stage_of(route: Resource) -> str:
    """Its Terraform root or its folder, within which a variable has one value."""
    return route.origin.root or dirname(route.path)


@per_project
def placement_of_route(route: ServiceRoute, project: Project) -> Placement:
    """A route that fits both types is told by its services."""
    envoy = placed_on(Platform.MESH)
    if isinstance(route, GrpcRoute):
        return proxyless_by(route) or envoy
    if not (isinstance(route, HttpRoute) and route.may_be_grpc) or not route.may_be_proxyless:
        return envoy
    services = [project.resolve(node, BackendService, route) for node in route.services]
    known = [service for service in services if service and service.protocol]
    if known and all(service.protocol == "GRPC" for service in known):
        return proxyless_by_protocol(known[0])
    return envoy if known else Placement(MESHES)
