"""How much each of a service's groups may take: balancing modes, targets and scalers."""

from collections.abc import Iterator

from trafficlint.checks.backends.groups import BackendGroup, GroupType, groups_of
from trafficlint.checks.fields import barred, conflict, refused
from trafficlint.checks.rule import rule
from trafficlint.edits import remove_field, replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import STREAM_PROTOCOLS, BackendService
from trafficlint.model.project import Project
from trafficlint.platforms.placement import HTTP_PROTOCOLS
from trafficlint.wording import quote

# For each mode, the target for the whole group, for an endpoint and for an instance.
_TARGETS: dict[str | None, tuple[str, str, str]] = {
    "RATE": ("maxRate", "maxRatePerEndpoint", "maxRatePerInstance"),
    "CONNECTION": ("maxConnections", "maxConnectionsPerEndpoint", "maxConnectionsPerInstance"),
}
_ALL_TARGETS = (*_TARGETS["RATE"], *_TARGETS["CONNECTION"], "maxUtilization")
_BALANCED = (GroupType.INSTANCES, GroupType.ZONAL)


def _refused_mode(
    service: BackendService, group: BackendGroup, mode: str
) -> tuple[str, str] | None:
    """What rules the mode out, and the mode to use instead."""
    if group.type in (GroupType.SERVERLESS, GroupType.PRIVATE_SERVICE):
        return (group.type, "") if mode in _TARGETS else None
    if service.is_passthrough:
        cause = f"the scheme {service.scheme} in a region"
        return None if mode == "CONNECTION" else (cause, "CONNECTION")
    if group.type is GroupType.ZONAL and mode == "UTILIZATION":
        is_stream = service.protocol in STREAM_PROTOCOLS
        return group.type, "CONNECTION" if is_stream else "RATE"
    if mode == "CONNECTION" and service.protocol in HTTP_PROTOCOLS and service.scheme:
        return f"the protocol {service.protocol}", "RATE"
    return None


@rule(BackendService)
def balancing_mode(service: BackendService, project: Project) -> Iterator[Finding]:
    for group in groups_of(service, project):
        node = group.node["balancingMode"]
        if node.text and (refusal := _refused_mode(service, group, node.text)):
            cause, instead = refusal
            is_written = node.text in node.span.text
            yield refused(
                node,
                f"`balancingMode` {node.text}{'' if is_written else ', the default,'} "
                f"cannot be used with {cause}",
                related=group.evidence if cause is group.type else (),
                help=f"set `balancingMode` to {instead}" if instead else "leave the mode out",
                fix=replace_text(node, instead) if instead == "CONNECTION" else None,
            )
        elif service.is_passthrough or group.type is GroupType.SERVERLESS:
            yield from _barred_targets(service, group)
        else:
            yield from _missing_target(service, group)
            yield from _unusable_targets(group)


def _barred_targets(service: BackendService, group: BackendGroup) -> Iterator[Finding]:
    keys: tuple[str, ...] = _ALL_TARGETS
    where, evidence = f"on {group.type}", group.evidence
    if service.is_passthrough:
        keys, where = (*keys, "capacityScaler"), "on a passthrough load balancer"
        evidence = [(service.node["loadBalancingScheme"], f"the scheme is {service.scheme}")]
    if service.is_snapshot:
        return
    for key in keys:
        if group.node[key].number:
            yield barred(group.node[key], where, related=evidence)


def _missing_target(service: BackendService, group: BackendGroup) -> Iterator[Finding]:
    node = group.node["balancingMode"]
    keys = _TARGETS.get(node.text)
    if not keys or not all(group.node[key].absent for key in keys):
        return
    # Only a passthrough load balancer counts connections without a target.
    is_proxied = "MANAGED" in (service.scheme or "") or (
        service.identity.scope == "global" and service.scheme == "EXTERNAL"
    )
    if node.text == "RATE" or (is_proxied and group.type in _BALANCED):
        whole, per_endpoint, per_instance = keys
        each = per_instance if group.type is GroupType.INSTANCES else per_endpoint
        message = f"`balancingMode` is {node.text}, but no target is set"
        yield refused(node, message, help=f"set `{whole}` or `{each}`")


def _unusable_targets(group: BackendGroup) -> Iterator[Finding]:
    mode = group.node["balancingMode"].text
    for wanted, keys in _TARGETS.items():
        if mode == wanted or mode not in _TARGETS:
            yield from conflict(group.node, keys)
            continue
        written = [node for key, node in group.node.fields.items() if key in keys and node.number]
        for node in written:
            yield found(
                node.key_span,
                f"`{node.key}` is not available when `balancingMode` is {mode}",
                label="this limit is not applied",
                help="delete it, or change the mode",
                at_most=Severity.WARNING,
                fix=remove_field(node),
            )


def _zero_capacity(group: BackendGroup) -> str | None:
    """The field that lets the group take nothing."""
    backend = group.node
    if backend["balancingMode"].text == "RATE":
        rates = [key for key in _TARGETS["RATE"] if not backend[key].absent]
        if rates and all(backend[key].number == 0 for key in rates):
            return rates[0]
    # Groups without a balancing mode, and passthrough services, are exported with a 0.
    is_scaled = group.type in _BALANCED and backend["balancingMode"].text != "CONNECTION"
    return "capacityScaler" if is_scaled and backend["capacityScaler"].number == 0 else None


@rule(BackendService)
def capacity_scaler(service: BackendService, project: Project) -> Iterator[Finding]:
    if service.is_passthrough:
        return
    groups = groups_of(service, project)
    for node in (group.node["capacityScaler"] for group in groups):
        if 0 < (node.number or 0) < 0.1:
            message = f"`capacityScaler` is {quote(node.number)}, between 0 and 0.1"
            yield refused(node, message, help="use 0, or 0.1 to 1")
    zeros = [group.node[key] for group in groups if (key := _zero_capacity(group))]
    if zeros and len(zeros) == len(service.node["backends"].items) and not service.is_snapshot:
        yield found(
            zeros[0],
            f"`{zeros[0].key}` is 0, and no other backend of {service.title} has any capacity",
            label="Google refuses to drain the last backend",
            help="raise it, or add the backend that takes over",
        )
