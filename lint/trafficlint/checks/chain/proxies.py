"""What a target proxy demands of the map and the services behind it."""

import re
from collections.abc import Iterator
from functools import partial

from trafficlint.checks.fields import is_unset
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.target_proxy import HTTPS_PROXIES, TargetProxy
from trafficlint.kinds.url_map import MapRoute, UrlMap
from trafficlint.model.condition import ANY_REQUEST, HEADER, QUERY, Match
from trafficlint.model.ports import port_of
from trafficlint.model.project import Project
from trafficlint.platforms import chain
from trafficlint.platforms.placement import MESH_SCHEME

_REDIRECT_CHANGES = ("hostRedirect", "pathRedirect", "prefixRedirect")
# Headers by which a proxy tells the scheme or the port.
_SCHEME_HEADERS = "proto|scheme|forwarded|ssl|https|visitor"


@rule(BackendService)
def grpc_proxy_backend(service: BackendService, project: Project) -> Iterator[Finding]:
    proxies = chain.grpc_proxies_of(service, project)
    if not proxies:
        return
    related = [(proxies[0].node["urlMap"], "a target gRPC proxy reaches it through this map")]
    label = "Google refuses this behind a target gRPC proxy"
    unfit = partial(found, label=label, related=related)
    for key, wanted in (("protocol", "GRPC"), ("loadBalancingScheme", MESH_SCHEME)):
        node = service.node[key]
        if node.absent or node.is_other_than(wanted):
            message = f"`{key}` of {service.title} is {node.text or f'not set to {wanted}'}"
            fix = replace_text(node, wanted)
            yield unfit(node or service.node, message, help=f"set it to {wanted}", fix=fix)
    if service.identity.scope == "regions":
        at = service.node["region"] or service.node
        yield unfit(at, f"{service.title} is regional", help="use a global backend service")


@rule(TargetProxy)
def unvalidated_grpc_proxy(proxy: TargetProxy, project: Project) -> Iterator[Finding]:
    switch = proxy.node["validateForProxyless"]
    if proxy.is_grpc and is_unset(switch):
        yield found(
            switch or proxy.head,
            f"{proxy.title} does not set `validateForProxyless`",
            label="Google then accepts features that gRPC clients silently ignore",
            help="set it to true, unless only Envoy sidecars use this proxy",
        )


def _takes_everything(match: Match) -> bool:
    return match.path.takes_every_path and not match.others and not match.metadata_filters


def _matches_again(match: Match, route: MapRoute) -> bool:
    """Whether the request that follows the redirect is sure to pass the same conditions."""
    for condition in match.others:
        if condition.unknown:
            return False
        if condition.subject == HEADER and re.search(_SCHEME_HEADERS, condition.name):
            return False
        if condition.subject == QUERY and not is_unset(route.redirect["stripQuery"]):
            return False
    return True


def _loops(route: MapRoute, url_map: UrlMap) -> bool:
    """Whether some HTTPS request takes the route, and takes it again once redirected."""
    if not all(route.redirect[key].absent for key in _REDIRECT_CHANGES):
        return False
    if route.matcher is None:
        return all(host.node.is_other_than("*") for host in url_map.hosts)
    hosts = [h.node.text for h in url_map.hosts if url_map.matcher_of(h.rule) is route.matcher]
    if all(port_of(host or "", 443) == 80 for host in hosts):
        return False
    if route.is_default:
        matches = (m for each in route.matcher.rules for m in each.matches or [ANY_REQUEST])
        return not any(map(_takes_everything, matches))
    return not route.matches or any(_matches_again(match, route) for match in route.matches)


@rule(UrlMap)
def https_redirect_behind_https(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    proxies = chain.proxies_of(url_map, project)
    secure = [proxy for proxy in proxies if proxy.identity.collection == HTTPS_PROXIES]
    if not secure:
        return
    # Google accepts the redirect in a path matcher that no host uses.
    in_use = {None, *(url_map.matcher_of(rule) for rule in url_map.node["hostRules"].items)}
    for route in url_map.routes:
        node = route.redirect["httpsRedirect"]
        if not (node.flag and route.matcher in in_use):
            continue
        loops = _loops(route, url_map)
        yield found(
            node.key_span,
            f"`httpsRedirect` is true, but {url_map.title} already serves HTTPS",
            label="the request is sent back to itself"
            if loops
            else "Google documents this as barred",
            related=[(secure[0].node["urlMap"], "a target HTTPS proxy serves it")],
            help="put the redirect in a map of its own behind a target HTTP proxy"
            if loops
            else "delete it; the redirect keeps the request's scheme",
            at_most=Severity.ERROR if loops else Severity.NOTE,
        )
