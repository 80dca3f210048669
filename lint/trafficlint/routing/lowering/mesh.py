"""A mesh or gateway as a route table: each route that is attached to it is a virtual host."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from trafficlint.kinds.mesh import Gateway
from trafficlint.kinds.service_route import GrpcRoute, HttpRoute, ServiceRoute
from trafficlint.model.condition import ANY_REQUEST, HEADER, QUERY, Match, MatchFields
from trafficlint.model.facts import Platform
from trafficlint.model.project import Project, once_per_project, per_project
from trafficlint.platforms.meshes import Attachment, placement_of_route, siblings_among, variants_of
from trafficlint.platforms.placement import MESHES, Placement, placed_on
from trafficlint.platforms.profile import MESH, PROXYLESS, Profile
from trafficlint.routing.lowering.grpc_match import grpc_match, regexes_in
from trafficlint.routing.request import Request
from trafficlint.routing.table import Host, Route, RouteMatch, Table, VirtualHost
from trafficlint.tree import Node

if TYPE_CHECKING:
    from trafficlint.routing.effect import RouteAction

HTTP_MATCH_FIELDS = MatchFields(
    lists={HEADER: "headers", QUERY: "queryParameters"},
    names={HEADER: "header", QUERY: "queryParameter"},
    range_ends=("start", "end"),
)


class _Rule(Route):
    resource: ServiceRoute

    def __init__(self, node: Node, number: int, host: "_AttachedRoute", table: Table) -> None:
        self.table, self.virtual_host, self.resource = table, host, host.resource
        self.node, self.written, self._number = node, (host.resource, number), number
        read = grpc_match if isinstance(self.resource, GrpcRoute) else HTTP_MATCH_FIELDS.read
        self.matches = [*map(read, node["matches"].items)] or [ANY_REQUEST._replace(node=node)]

    @property
    def title(self) -> str:
        return f"rule {self._number}"

    def lower_action(self) -> "RouteAction":
        from trafficlint.routing.lowering.route_action import RuleActionReader

        return RuleActionReader(self.resource, self.profile).lower(self.node["action"])

    def assumptions_about(self, match: Match) -> Iterator[str]:
        if regexes_in(match.node):
            yield "a regular expression has to match the whole name or value"


class _AttachedRoute(VirtualHost):
    def __init__(self, route: ServiceRoute, profile: Profile, table: Table) -> None:
        self.resource, self.profile, self._table = route, profile, table
        self.node, self.name = route.node, route.identity.name
        self.noun = "route" if isinstance(route, HttpRoute) and route.may_be_grpc else route.noun

    @cached_property
    def rules(self) -> list[Route]:  # type: ignore[override]
        nodes = enumerate(self.resource.rules, 1)
        return [_Rule(node, number, self, self._table) for number, node in nodes]

    @cached_property
    def order(self) -> list[RouteMatch]:  # type: ignore[override]
        return [(rule, match) for rule in self.rules for match in rule.matches]


class MeshTable(Table):
    """With no `attachment`, it is one route by itself. With no `profile`, each has its own."""

    host_noun = "route"
    resources: Sequence[ServiceRoute]

    def __init__(
        self,
        routes: Sequence[ServiceRoute],
        attachment: Attachment | None,
        project: Project,
        profile: Profile | None = None,
        keeps: Callable[[Node], bool] | None = None,
    ) -> None:
        self.resources, self.attachment, self.project = routes, attachment, project
        self._keeps = keeps
        self._under: dict[Profile, MeshTable] = {}
        self.resource = (attachment and attachment.parent) or routes[0]
        self.noun, self.name = "route", routes[0].name
        if attachment:
            self.noun = attachment.kind.noun
            self.name = str(attachment.reference.name or attachment.node.value)
        self.hosts_node = routes[0].node["hostnames"] or routes[0].node
        kept = {route: [*filter(keeps or (lambda _: True), route.hostnames)] for route in routes}
        self.is_gateway = attachment is not None and attachment.kind is Gateway
        placements = {route: self._placement(route) for route in routes if kept[route] or not keeps}
        candidates = frozenset().union(*(each.candidates for each in placements.values()))
        self.placement = Placement(candidates or MESHES, is_inferred=True)
        self.profile = profile or _data_plane(self.placement)
        self.lowered = {
            route: _AttachedRoute(route, profile or _data_plane(placement), self)
            for route, placement in placements.items()
        }
        self.virtual_hosts = [*self.lowered.values()]
        self._set_hosts(
            [Host(node, host, host.name) for r, host in self.lowered.items() for node in kept[r]]
        )

    def _placement(self, route: ServiceRoute) -> Placement:
        if self.is_gateway:
            return placed_on(Platform.MESH)
        return placement_of_route(route, self.project)

    def under(self, profile: Profile) -> "MeshTable":
        if {self.profile, *(each.profile for each in self.virtual_hosts)} == {profile}:
            return self
        if profile not in self._under:
            arguments = (self.resources, self.attachment, self.project, profile, self._keeps)
            self._under[profile] = MeshTable(*arguments)
        return self._under[profile]

    def only(self, keeps: Callable[[Node], bool]) -> "MeshTable":
        """With some of its routes' host names, and the routes that have those."""
        return MeshTable(self.resources, self.attachment, self.project, keeps=keeps)

    def parts(self) -> dict[Node, Route | VirtualHost]:
        parts: list[Route | VirtualHost] = [*self.virtual_hosts, *self.routes]
        return {each.node: each for each in parts}

    def assumptions_about(self, request: Request, chosen: VirtualHost | None) -> Iterator[str]:
        if self.attachment is None:
            yield "the route is attached to the client's mesh, though it names none"
        elif self.is_gateway and request.is_proxyless:
            yield "the client is given this route, though only Envoy serves a gateway"
        if chosen is None:
            yield f"the {self.noun} has no route but those in this project"
        elif request.is_proxyless and chosen.noun == HttpRoute.noun:
            yield "a proxyless client is given this route, though Google names only gRPC routes"


def _data_plane(placement: Placement) -> Profile:
    """Only a sidecar can be sent every kind of request."""
    return PROXYLESS if placement.is_proxyless else MESH


def mesh_tables(routes: Sequence[ServiceRoute], project: Project) -> list[MeshTable]:
    """The tables that these routes make between them."""
    tables: list[MeshTable] = []
    for siblings in siblings_among(routes, project):
        members = {each.route: each for each in siblings if isinstance(each.route, ServiceRoute)}
        for variant in variants_of([*members]):
            # Each gateway of a scope serves the routes of all.
            parents = {members[r].reference.name: members[r] for r in reversed(variant)}
            tables += (MeshTable(variant, each, project) for each in reversed(parents.values()))
    return tables + [lone_table(route, project) for route in routes if not route.parents]


@per_project
def lone_table(route: ServiceRoute, project: Project) -> MeshTable:
    return MeshTable([route], None, project)


@once_per_project
def project_tables(project: Project) -> list[MeshTable]:
    return mesh_tables([*project.all(GrpcRoute), *project.all(HttpRoute)], project)
