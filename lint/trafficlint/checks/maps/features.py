"""Features that the map's platform lacks, or that the declared gRPC clients do."""

from collections.abc import Iterator

from trafficlint.checks.maps.field_index import FieldIndex, Routed, Use, field_index_of
from trafficlint.checks.rule import rule
from trafficlint.checks.support import unsupported
from trafficlint.edits import remove_field
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.service_route import ServiceRoute
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.facts import Platform
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.platforms import chain
from trafficlint.platforms.placement import Placement
from trafficlint.platforms.profile import ESSENTIAL
from trafficlint.platforms.support import Support, is_tabled, shortfalls, works_on
from trafficlint.tree import Node
from trafficlint.wording import count, quote, series

# Where a route is already reported for the second, the first is part of the same mistake.
_PART_OF = {
    "allowOriginRegexes": ("corsPolicy",),
    "perTryTimeout": ("retryPolicy",),
    "regexRewrite": ("urlRewrite",),
    "pathTemplateRewrite": ("urlRewrite", "pathTemplateMatch"),
}
_PROXYLESS_HELP = {
    "timeout": "use `maxStreamDuration`, which caps the call's deadline",
    "perTryTimeout": "delete it; `maxStreamDuration` caps all attempts together",
    "queryParameterMatches": "a gRPC call has no query; match its metadata with `headerMatches`",
    "headerAction": "set the metadata in a client interceptor",
    "tests": "move them to an expectation file for trafficlint test",
}
_WITHOUT = {
    "maxStreamDuration": "its calls keep their own deadlines",
    "faultInjectionPolicy": "it injects no fault",
    "retryPolicy": "it never retries",
}


def _help(feature: str, placement: Placement) -> str:
    homes = works_on(feature)
    advice = _PROXYLESS_HELP.get(feature) if placement.is_proxyless else None
    if placement.is_inferred and Platform.MESH in homes:
        return f"{advice or 'do without it'}. If only Envoy uses this map, pass --platform mesh"
    if advice:
        return advice
    if placement.platform is Platform.CLASSIC and Platform.GLOBAL in homes:
        return "do without it, or migrate the load balancer to the scheme EXTERNAL_MANAGED"
    if len(homes) > 2:
        return "do without it"
    return f"do without it; it works only on {series([home.noun for home in homes])}"


def _unsupported(feature: str, node: Node, verdict: Support, placement: Placement) -> Finding:
    at, subject = node.key_span, f"`{feature}`"
    if feature == "backendBucket":
        at, subject = node.place, f"backend bucket {quote(reference_in(node).name)}"
    finding = unsupported(at, subject, verdict, placement, _help(feature, placement))
    return finding if feature in ESSENTIAL else finding._replace(fix=remove_field(node))


def _uses(url_map: UrlMap, index: FieldIndex) -> dict[str, list[Use]]:
    buckets = [node for node, named in url_map.links if named.collection == "backendBuckets"]
    uses = {**index.uses, "backendBucket": [(url_map.default, node) for node in buckets]}
    return {feature: each for feature, each in uses.items() if each and is_tabled(feature)}


def _may_be_accepted(url_map: UrlMap, placement: Placement, project: Project) -> bool:
    """Google holds a map to its gRPC proxy's limits only once a forwarding rule joins them.

    Other files rarely include that rule, so only Terraform can show that there is none.
    """
    is_behind_proxy = placement.is_proxyless and not url_map.facts.platform
    return (
        is_behind_proxy
        and url_map.origin.traits.fills_defaults
        and not chain.forwarding_rules_of(url_map, project)
    )


@rule(UrlMap)
def unsupported_route_feature(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    placement, uses = index.placement, _uses(url_map, index)
    verdicts = {feature: placement.profile.lacking(feature) for feature in uses}
    for feature, verdict in verdicts.items():
        if verdict is None:
            continue
        if verdict is Support.REFUSED and _may_be_accepted(url_map, placement, project):
            verdict = Support.UNSUPPORTED
        wholes = [whole for whole in _PART_OF.get(feature, ()) if verdicts.get(whole)]
        reported = {route for whole in wholes for route, _ in uses[whole]}
        for route, node in uses[feature]:
            if route not in reported:
                yield _unsupported(feature, node, verdict, placement)
    if not any(verdicts.values()):
        yield from _no_common_platform(uses, placement)


def _no_common_platform(uses: dict[str, list[Use]], placement: Placement) -> Iterator[Finding]:
    """With the platform unknown, two features may still rule out every one between them."""
    earlier: dict[str, Node] = {}
    for feature in uses:
        _, node = uses[feature][0]
        homes = [each for each in placement.profile.each if not each.lacking(feature)]
        rivals = (other for other in earlier if all(each.lacking(other) for each in homes))
        if other := next(rivals, None):
            yield found(
                node,
                f"no product supports both `{feature}` and `{other}`",
                label="wherever this map is served, one of them does not work",
                related=[(earlier[other], "the other")],
                help="pass --platform to see which one to drop",
                at_most=Severity.WARNING,
            )
            return
        earlier[feature] = node


@rule(UrlMap, also_for=ServiceRoute)
def old_client_for_route(resource: Routed, project: Project) -> Iterator[Finding]:
    clients = resource.facts.clients
    if not clients:
        return
    index = field_index_of(resource, project)
    if Platform.PROXYLESS not in index.placement.candidates:
        return
    is_certain = index.placement.is_proxyless
    condition = "" if is_certain else ", if it uses this map"
    at_most = Severity.WARNING if is_certain else Severity.NOTE
    is_regional = isinstance(resource, ServiceRoute) and resource.is_regional
    too_old = dict(shortfalls("regionalMesh" if is_regional else "xds", clients))
    mesh = "a regional mesh" if is_regional else "Cloud Service Mesh"
    for client, needs in too_old.items():
        yield found(
            resource.head,
            f"gRPC {client} is too old for {mesh}",
            label=f"it cannot resolve any host{condition}",
            help=f"upgrade to {needs} or later",
            at_most=at_most,
        )
    connected = [client for client in clients if client not in too_old]
    for feature, consequence in _WITHOUT.items():
        nodes = [node for _, node in index.uses[feature]]
        if not nodes:
            continue
        more = f" here or on {count(len(nodes) - 1, 'other route')}" if len(nodes) > 1 else ""
        for client, needs in shortfalls(feature, connected):
            yield found(
                nodes[0].key_span,
                f"gRPC {client} ignores `{feature}`",
                label=f"{consequence}{more}{condition}",
                help=f"upgrade to {needs} or later",
                at_most=at_most,
            )
