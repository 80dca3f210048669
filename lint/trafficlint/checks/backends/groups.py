"""A backend service's groups: their types, and what each type allows."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from trafficlint.checks.fields import barred, is_active, is_unset, refused
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.endpoint_group import EndpointGroup
from trafficlint.model.project import Project, per_project
from trafficlint.model.reference import Reference, reference_in
from trafficlint.platforms.placement import MESH_SCHEME
from trafficlint.platforms.service_defaults import DEFAULTS
from trafficlint.sequences import repeats
from trafficlint.tree import Node
from trafficlint.wording import quote, series

_NOT_GROUPS = ("instanceGroupManagers", "instanceTemplates", "instances", "services", "targetPools")
# The reference names only the first. The provider's own sample uses the second.
_HA_ENDPOINTS = ("GCE_VM_IP", "GCE_VM_IP_DEDICATED_BACKEND")
_BY_SUCCESS_RATE = (
    "enforcingSuccessRate",
    "successRateMinimumHosts",
    "successRateRequestVolume",
    "successRateStdevFactor",
)


class GroupType(StrEnum):
    INSTANCES = "an instance group"
    ZONAL = "a zonal network endpoint group"
    SERVERLESS = "a serverless network endpoint group"
    INTERNET = "a global internet network endpoint group"
    PRIVATE_SERVICE = "a Private Service Connect network endpoint group"


_BY_ENDPOINT_TYPE: dict[str | None, GroupType] = {
    "SERVERLESS": GroupType.SERVERLESS,
    "PRIVATE_SERVICE_CONNECT": GroupType.PRIVATE_SERVICE,
}
# A regional group may be serverless, internet or Private Service Connect.
_BY_SCOPE: dict[str | None, GroupType] = {"zones": GroupType.ZONAL, "global": GroupType.INTERNET}


class BackendGroup(NamedTuple):
    """One entry of `backends`. `type` is None when nothing shows it."""

    node: Node
    reference: Reference
    type: GroupType | None
    definition: EndpointGroup | None

    @property
    def endpoint_type(self) -> str | None:
        return self.definition.endpoint_type if self.definition else None

    @property
    def evidence(self) -> list[tuple[Node, str]]:
        proof = self.node["group"]
        if self.definition and self.endpoint_type in _BY_ENDPOINT_TYPE:
            proof = self.definition.node["networkEndpointType"] or self.definition.node
        return [(proof, f"this is {self.type}")]


def _group_type(reference: Reference, definition: EndpointGroup | None) -> GroupType | None:
    if reference.collection == "instanceGroups":
        return GroupType.INSTANCES
    if definition and definition.endpoint_type in _BY_ENDPOINT_TYPE:
        return _BY_ENDPOINT_TYPE[definition.endpoint_type]
    is_endpoints = reference.collection == "networkEndpointGroups"
    return _BY_SCOPE.get(reference.scope) if is_endpoints else None


@per_project
def groups_of(service: BackendService, project: Project) -> list[BackendGroup]:
    groups = []
    for node in filter(None, service.node["backends"].items):
        reference = reference_in(node["group"])
        definition = project.resolve(node["group"], EndpointGroup, service)
        groups.append(BackendGroup(node, reference, _group_type(reference, definition), definition))
    return groups


@rule(BackendService)
def invalid_backend_group(service: BackendService, project: Project) -> Iterator[Finding]:
    groups = groups_of(service, project)
    yield from _stray_leader(service, groups)
    for group in groups:
        node, collection = group.node["group"], group.reference.collection
        help = "name an instance group or a network endpoint group"
        # The beta API takes `service` in place of `group`.
        if is_unset(node) and is_unset(group.node["service"]):
            yield refused(node or group.node, "a backend has no `group`", help=help)
        elif collection == "instanceGroupManagers" and ".instance_group_urls" in str(node.value):
            message = "a node pool's `instance_group_urls` are managers, which cannot be backends"
            yield refused(node, message, help="use `managed_instance_group_urls`")
        elif collection in _NOT_GROUPS and group.reference.scope:
            if collection == "instanceGroupManagers":
                help = "name the manager's instance group, which is in instanceGroups"
            message = f"{quote(group.reference.name)} is in {collection}, which cannot be a backend"
            yield refused(node, message, help=help)


def _stray_leader(service: BackendService, groups: list[BackendGroup]) -> Iterator[Finding]:
    leader, backends = service.node["haPolicy"]["leader"]["backendGroup"], service.node["backends"]
    if not (leader.text and backends.items and all(b["group"].text for b in backends.items)):
        return
    named = reference_in(leader)
    if not any(named.agrees_with(group.reference) for group in groups):
        yield refused(
            leader,
            f"the leader's group {quote(named.name)} is not a backend of {service.title}",
            related=[(backends.key_span, "its backends")],
            help="add the group to `backends`, or name one that is there",
        )


@rule(BackendService)
def duplicate_backend(service: BackendService, project: Project) -> Iterator[Finding]:
    known = [group for group in groups_of(service, project) if group.node["group"].text]
    for group, first in repeats(known, lambda group: group.reference):
        yield found(
            group.node["group"],
            f"the group {quote(group.reference.name)} is listed twice",
            label="one group cannot have two capacities",
            related=[(first.node["group"], "first listed here")],
            help="keep one entry",
        )


@rule(BackendService)
def group_restriction(service: BackendService, project: Project) -> Iterator[Finding]:
    groups = groups_of(service, project)
    by_type = {group.type: group for group in reversed(groups) if group.type}
    for field, group in _barred_settings(service, by_type):
        yield barred(field, f"on a service with {group.type}", related=group.evidence)
    # A group that the scheme rules out is not reported again for `haPolicy`.
    scheme_faults = [*_wrong_scheme(service, groups)]
    yield from scheme_faults or _unfit_for_ha(service, groups)
    if serverless := by_type.get(GroupType.SERVERLESS):
        yield from _success_rate_settings(service, serverless)
        yield from _shared_regions(groups)
    alone = by_type.get(GroupType.SERVERLESS) or by_type.get(GroupType.INTERNET)
    if alone and len(by_type) > 1:
        yield found(
            alone.node["group"],
            f"{service.title} mixes {series(sorted(by_type))}",
            label="this type of group cannot share a service with another",
            help="give each type its own backend service",
            at_most=Severity.WARNING,
        )


def _barred_settings(
    service: BackendService, by_type: dict[GroupType, BackendGroup]
) -> Iterator[tuple[Node, BackendGroup]]:
    node = service.node
    if serverless := by_type.get(GroupType.SERVERLESS):
        # The defaults appear in exports of services that Google accepted.
        for key in ("timeoutSec", "portName"):
            if node[key].value not in (None, "", DEFAULTS[key]) and not node[key].unknown:
                yield node[key], serverless
    own = by_type.get(GroupType.INSTANCES) or by_type.get(GroupType.ZONAL) or serverless
    if own and is_active(signing := node["securitySettings"]["awsV4Authentication"]):
        yield signing, own
    # A mesh checks the health of internet endpoints.
    is_outside_mesh = node["loadBalancingScheme"].is_other_than(MESH_SCHEME)
    internet = by_type.get(GroupType.INTERNET) if is_outside_mesh else None
    unchecked = serverless or internet or by_type.get(GroupType.PRIVATE_SERVICE)
    if unchecked and any(node["healthChecks"].items):
        yield node["healthChecks"], unchecked


def _wrong_scheme(service: BackendService, groups: list[BackendGroup]) -> Iterator[Finding]:
    is_regional_classic = service.scheme == "EXTERNAL" and service.identity.scope == "regions"
    if service.scheme != "INTERNAL" and not is_regional_classic:
        return
    for group in groups:
        endpoints = group.endpoint_type
        if endpoints in ("SERVERLESS", "PRIVATE_SERVICE_CONNECT", "GCE_VM_IP_PORT"):
            yield refused(
                service.node["loadBalancingScheme"],
                f"a regional service with the scheme {service.scheme} "
                f"cannot have a group of the type {endpoints}",
                related=group.evidence,
                help="set `loadBalancingScheme` to EXTERNAL_MANAGED or INTERNAL_MANAGED",
            )
            return


def _unfit_for_ha(service: BackendService, groups: list[BackendGroup]) -> Iterator[Finding]:
    policy = service.node["haPolicy"]
    if not (service.is_passthrough and is_active(policy)):
        return
    for group in groups:
        endpoints = group.endpoint_type
        if group.type not in (None, GroupType.ZONAL) or endpoints not in (None, *_HA_ENDPOINTS):
            yield refused(
                group.node["group"],
                f"a service with `haPolicy` cannot have the group {quote(group.reference.name)}",
                related=[(policy.key_span, "set here")],
                help="use zonal network endpoint groups of the type GCE_VM_IP",
            )


def _success_rate_settings(service: BackendService, serverless: BackendGroup) -> Iterator[Finding]:
    # The classic load balancer has no outlier detection, which is then the only finding.
    if service.is_snapshot or service.scheme == "EXTERNAL":
        return
    for key in _BY_SUCCESS_RATE:
        node = service.node["outlierDetection"][key]
        if node.integer not in (None, 0, DEFAULTS[f"outlierDetection.{key}"]):
            yield found(
                node.key_span,
                f"`{key}` is not supported on a service with {serverless.type}",
                label="it has no effect, or is refused",
                related=serverless.evidence,
                help="delete it, and eject by `consecutiveErrors` or `consecutiveGatewayFailure`",
                at_most=Severity.WARNING,
            )


def _shared_regions(groups: list[BackendGroup]) -> Iterator[Finding]:
    serverless = (group for group in groups if group.type is GroupType.SERVERLESS)
    for group, first in repeats(serverless, lambda group: group.reference.location):
        if group.definition is not first.definition:
            yield found(
                group.node["group"],
                f"this is a second serverless group in {group.reference.location}",
                label="Google allows a service one in each region",
                related=[(first.node["group"], "the first")],
                help="give it a backend service of its own, and route to that in the URL map",
            )
