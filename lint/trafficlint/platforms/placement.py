"""Which product serves a URL map or a backend service, and how we know."""

from typing import NamedTuple

from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.kinds.service_route import GrpcRoute
from trafficlint.kinds.target_proxy import TargetProxy
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.facts import Platform
from trafficlint.model.project import Project, per_project
from trafficlint.model.resource import Resource
from trafficlint.platforms import chain
from trafficlint.platforms.profile import MESH, PROXYLESS, Profile, profile_of
from trafficlint.tree import ABSENT, Node

MESH_SCHEME = "INTERNAL_SELF_MANAGED"
MESHES = frozenset({Platform.PROXYLESS, Platform.MESH})
_BY_SCHEME = {
    MESH_SCHEME: frozenset({Platform.MESH}),
    "EXTERNAL": frozenset({Platform.CLASSIC}),
    "EXTERNAL_MANAGED": frozenset({Platform.GLOBAL, Platform.REGIONAL}),
    "INTERNAL_MANAGED": frozenset({Platform.INTERNAL}),
}
_BY_SCOPE: dict[str | None, frozenset[Platform]] = {
    "global": frozenset(Platform) - {Platform.REGIONAL},
    "regions": frozenset({Platform.MESH, Platform.REGIONAL, Platform.INTERNAL}),
}
_ANY = frozenset(Platform)
HTTP_PROTOCOLS = ("HTTP", "HTTPS", "HTTP2", "H2C")


class Placement(NamedTuple):
    """The platforms that it may be on. A rule may fire only if it holds for all of them.

    Empty for a passthrough or TCP proxy load balancer, which the support tables do not cover.
    """

    candidates: frozenset[Platform]
    # Ready for a finding's `related`. Empty when the user declared the platform.
    evidence: tuple[tuple[Node, str], ...] = ()
    # A backend's protocol suggests proxyless clients without proving them.
    is_inferred: bool = False
    # Sidecars use the map as well as proxyless clients.
    is_shared: bool = False

    @property
    def profile(self) -> Profile:
        return profile_of(self.candidates)

    @property
    def for_all_requests(self) -> Profile:
        """The profile under which to reason about every request that can arrive."""
        return MESH if self.is_shared else self.profile

    def for_request(self, *, is_proxyless: bool) -> Profile:
        """The URL's scheme says whether there is a proxy; the placement says which."""
        if is_proxyless:
            return PROXYLESS
        return MESH if self.is_proxyless else profile_of(self.candidates - {Platform.PROXYLESS})

    @property
    def platform(self) -> Platform | None:
        return self.profile.platform

    @property
    def is_proxyless(self) -> bool:
        return self.platform is Platform.PROXYLESS


def placed_on(platform: Platform, *evidence: tuple[Node, str]) -> Placement:
    return Placement(frozenset({platform}), evidence)


def _behind(proxy: TargetProxy) -> Placement:
    return placed_on(Platform.PROXYLESS, (proxy.node["urlMap"], "a target gRPC proxy serves it"))


def _likely_proxyless(node: Node, reason: str) -> Placement:
    return placed_on(Platform.PROXYLESS, (node, reason))._replace(is_inferred=True)


def proxyless_by_protocol(service: BackendService) -> Placement:
    return _likely_proxyless(service.node["protocol"], "GRPC in a mesh implies proxyless clients")


def proxyless_by(route: GrpcRoute) -> Placement | None:
    """Sidecars can use a gRPC route too, so its clients are only inferred."""
    inferred = _likely_proxyless(route.head, "a gRPC route serves proxyless clients")
    return inferred if route.may_be_proxyless else None


def _by_scheme(node: Node, scope: str | None) -> Placement:
    scheme = node["loadBalancingScheme"]
    in_scope = _BY_SCOPE.get(scope, _ANY)
    if scheme.text is None:
        return Placement(in_scope)
    candidates = _BY_SCHEME.get(scheme.text, frozenset()) & in_scope
    return Placement(candidates, ((scheme, f"the scheme is {scheme.text}"),))


def _own_placement(service: BackendService, scope: str | None) -> Placement:
    if service.scheme == MESH_SCHEME and service.protocol == "GRPC" and scope != "regions":
        return proxyless_by_protocol(service)
    placement = _by_scheme(service.node, scope)
    is_open = service.scheme == MESH_SCHEME and service.protocol is None and scope != "regions"
    return placement._replace(candidates=MESHES) if is_open else placement


@per_project
def placement_of_service(service: BackendService, project: Project) -> Placement:
    if proxies := chain.grpc_proxies_of(service, project):
        return _behind(proxies[0])
    scope = service.identity.scope
    own, declared = _own_placement(service, scope), service.facts.platform
    # A declared platform fills in what the file leaves open; it does not overrule the scheme.
    possible = own.candidates | MESHES if service.scheme == MESH_SCHEME else own.candidates
    if declared and declared in possible:
        return placed_on(declared)
    if service.scheme in (MESH_SCHEME, None):
        routes = (route for route, _ in project.referrers(service, GrpcRoute))
        if reached := next(filter(None, map(proxyless_by, routes)), None):
            return reached
    serves_http = service.protocol in HTTP_PROTOCOLS or service.node["protocol"].absent
    if service.scheme == "EXTERNAL" and (scope == "regions" or not serves_http):
        return Placement(frozenset())
    return own


def _scope_of_neighbours(url_map: UrlMap, project: Project) -> str | None:
    """A map is global or regional as its services and proxies are."""
    scopes = {named.scope for _, named in url_map.links}
    scopes |= {service.identity.scope for _, service in chain.services_behind(url_map, project)}
    scopes |= {proxy.identity.scope for proxy in chain.proxies_of(url_map, project)}
    scopes.discard(None)
    return scopes.pop() if len(scopes) == 1 else None


@per_project
def placement_of_map(url_map: UrlMap, project: Project) -> Placement:
    if url_map.facts.platform:
        return placed_on(url_map.facts.platform)
    proxies = chain.proxies_of(url_map, project)
    if grpc := [proxy for proxy in proxies if proxy.is_grpc]:
        return _behind(grpc[0])._replace(is_shared=len(grpc) < len(proxies))
    scope = url_map.identity.scope or _scope_of_neighbours(url_map, project)
    services = [service for _, service in chain.services_behind(url_map, project) if service.scheme]
    rules = [rule for rule in chain.forwarding_rules_of(url_map, project) if rule.scheme]
    # A migration from the classic load balancer mixes schemes, and then nothing is certain.
    if len({holder.node["loadBalancingScheme"].text for holder in (*services, *rules)}) != 1:
        return Placement(_BY_SCOPE.get(scope, _ANY))
    if not proxies and all(service.protocol == "GRPC" for service in services):
        placement = _own_placement(services[0], scope)
    else:
        placement = _by_scheme((*services, *rules)[0].node, scope)
    return placement if placement.candidates else Placement(_BY_SCOPE.get(scope, _ANY))


def lacks_platform(resource: Resource, project: Project) -> bool:
    """Whether it is a map about which nothing says what serves it."""
    return isinstance(resource, UrlMap) and placement_of_map(resource, project).platform is None


def placement_of_proxy(proxy: TargetProxy, project: Project) -> Placement:
    if url_map := project.resolve(proxy.node["urlMap"], UrlMap, proxy):
        return placement_of_map(url_map, project)
    rules = [rule for rule, _ in project.referrers(proxy, ForwardingRule)]
    is_agreed = len({rule.scheme for rule in rules}) == 1
    return _by_scheme(rules[0].node if is_agreed else ABSENT, proxy.identity.scope)


def profiles_to_compare(old: Placement, new: Placement) -> tuple[Profile, Profile]:
    """A side that does not show its platform, such as a lone export, takes the other's."""
    before, after = old.for_all_requests, new.for_all_requests
    if before.platform is None and after.platform is None:
        either = profile_of(before.candidates | after.candidates)
        return either, either
    before, after = (before if before.platform else after), (after if after.platform else before)
    # Only a sidecar can be sent the requests of both.
    return (MESH, MESH) if before.is_proxyless != after.is_proxyless else (before, after)
