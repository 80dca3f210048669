"""Settings that the platform, or a declared gRPC client, does not support."""

from collections.abc import Iterator
from functools import cache

from trafficlint.checks.backends.groups import groups_of
from trafficlint.checks.rule import rule
from trafficlint.checks.support import unsupported
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.model.project import Project
from trafficlint.platforms.placement import Placement, placement_of_service
from trafficlint.platforms.profile import Profile
from trafficlint.platforms.service_defaults import DEFAULTS, field_at
from trafficlint.platforms.support import Support, features, is_tabled, shortfalls, works_on
from trafficlint.tree import Node
from trafficlint.wording import series

_COOKIES = ("consistentHash.httpCookie", "affinityCookieTtlSec", "strongSessionAffinityCookie")
# Terraform fills these in, so they also show in plans and in exports.
_PROVIDER_DEFAULTS = {
    "circuitBreakers.maxConnections": 1024,
    "circuitBreakers.maxPendingRequests": 1024,
    "circuitBreakers.maxRetries": 3,
}
_REFUSED_BY_GRPC = ("MAGLEV", "RANDOM", "ORIGINAL_DESTINATION", "WEIGHTED_MAGLEV")
_INSTEAD = {"timeoutSec": "delete it, and cap calls with `maxStreamDuration`"}


@cache
def _lacked_by(profile: Profile) -> list[tuple[str, str, Support]]:
    """Each feature that the platform lacks, with the top-level field that holds it."""
    # The table has a block before its fields, which it then speaks for.
    verdicts = ((path, profile.lacking(path)) for path in features())
    return [(path, path.partition(".")[0], verdict) for path, verdict in verdicts if verdict]


def _is_chosen(service: BackendService, path: str, node: Node) -> bool:
    """Whether someone asked for this, as against a default that a tool wrote out."""
    if not node or node.unknown or node.value in ([], {}, DEFAULTS.get(path)):
        return False
    if path == "localityLbPolicy":
        # Services with the scheme EXTERNAL are exported with one of these.
        return node.text not in ("MAGLEV", "WEIGHTED_MAGLEV", "ROUND_ROBIN", "INVALID_LB_POLICY")
    is_filled = service.is_snapshot or service.origin.traits.fills_defaults
    return not (is_filled and node.value == _PROVIDER_DEFAULTS.get(path))


@rule(BackendService)
def unsupported_service_feature(service: BackendService, project: Project) -> Iterator[Finding]:
    placement = placement_of_service(service, project)
    reported: set[str] = set()
    if placement.is_proxyless:
        for node, what, label, help in _proxyless_values(service, project):
            if node is service.node["sessionAffinity"]:
                reported.update(_COOKIES)
            yield found(
                node,
                f"proxyless gRPC does not support {what}",
                label=label,
                related=placement.evidence,
                help=help,
                at_most=Severity.WARNING,
            )
    written = service.node.fields
    for path, block, verdict in _lacked_by(placement.profile):
        if block not in written or block in reported or path in reported:
            continue
        node = field_at(service.node, path)
        if _is_chosen(service, path, node):
            reported.add(path)
            yield _unsupported(node, path, verdict, placement)
    if placement.is_proxyless:
        return
    for key in ("protocol", "sessionAffinity"):
        choice = f"{key}={service.node[key].text}"
        if is_tabled(choice) and (lack := placement.profile.lacking(choice)):
            yield _unsupported(service.node[key], choice, lack, placement)


def _unsupported(node: Node, path: str, verdict: Support, placement: Placement) -> Finding:
    elsewhere = series([platform.noun for platform in works_on(path)], "or")
    field, _, value = path.rpartition(".")[2].partition("=")
    at, subject = (node.place, f"`{field}` {value}") if value else (node.key_span, f"`{field}`")
    help = _INSTEAD.get(path, f"{'change' if value else 'delete'} it; it works on {elsewhere}")
    return unsupported(at, subject, verdict, placement, help)


def _proxyless_values(
    service: BackendService, project: Project
) -> Iterator[tuple[Node, str, str, str]]:
    policy, affinity = service.node["localityLbPolicy"], service.node["sessionAffinity"]
    if policy.text in _REFUSED_BY_GRPC and not service.node["localityLbPolicies"].items:
        label = "clients refuse the service, so every call fails"
        yield policy, f"the policy {policy.text}", label, "use ROUND_ROBIN or RING_HASH"
    if affinity.text not in (None, "NONE", "HEADER_FIELD"):
        label = "calls do not stay on one endpoint"
        yield affinity, f"{affinity.text} affinity", label, "use HEADER_FIELD with RING_HASH"
    for group in groups_of(service, project):
        if group.endpoint_type == "NON_GCP_PRIVATE_IP_PORT":
            help = "reach these endpoints through Envoy"
            yield group.node["group"], "hybrid network endpoint groups", "", help


@rule(BackendService)
def old_client_for_service(service: BackendService, project: Project) -> Iterator[Finding]:
    node, clients = service.node, service.facts.clients
    if not (clients and placement_of_service(service, project).is_proxyless):
        return
    policy = node["localityLbPolicy"]
    used = {
        key: node[key] for key in ("outlierDetection", "localityLbPolicies", "maxStreamDuration")
    }
    used["maxRequests"] = node["circuitBreakers"]["maxRequests"]
    if policy.text in ("RING_HASH", "LEAST_REQUEST") and not node["localityLbPolicies"].items:
        used[policy.text] = policy
    for feature, field in used.items():
        if not field:
            continue
        for client, needs in shortfalls(feature, clients):
            is_policy = field is policy
            yield found(
                field if is_policy else field.key_span,
                f"gRPC {client} does not support {feature if is_policy else f'`{feature}`'}",
                label="this client refuses the service" if is_policy else "this client ignores it",
                help=f"upgrade to {needs} or later" if needs else "no release of it does",
            )
