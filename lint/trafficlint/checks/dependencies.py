"""Fields that need another field to have some value, as the API reference states them."""

from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.checks.fields import REFUSED, barred, conflict, is_active, is_set, is_unset
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.endpoint_group import EndpointGroup
from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.kinds.health_check import HealthCheck
from trafficlint.model.project import Project
from trafficlint.model.resource import ComputeResource
from trafficlint.platforms.placement import MESH_SCHEME
from trafficlint.platforms.service_defaults import DEFAULTS, field_at
from trafficlint.sequences import grouped
from trafficlint.tree import Node
from trafficlint.wording import series

SCHEME = "loadBalancingScheme"
_PASSTHROUGH = "INTERNAL EXTERNAL EXTERNAL_PASSTHROUGH"
_MANAGED = "EXTERNAL_MANAGED INTERNAL_MANAGED"
_INTERNAL = "INTERNAL INTERNAL_MANAGED"
_SERVERLESS_BLOCKS = ("cloudRun", "appEngine", "cloudFunction", "serverlessDeployment")


class Needs(NamedTuple):
    """Each of `fields` may be set only if `other` has one of `values`. Lists are space-separated.

    Where the reference says only that a field does not apply, the severity is lower.
    """

    fields: str
    other: str
    values: str
    severity: Severity = Severity.ERROR


class Excludes(NamedTuple):
    """None of `fields` may be set together with `other`."""

    fields: str
    other: str


# The rows about each field, with its dotted path, under the path's first key.
Dependencies = dict[str, list[tuple[str, Needs | Excludes]]]


def _table(*rows: Needs | Excludes) -> Dependencies:
    paths = ((path, row) for row in rows for path in row.fields.split())
    return grouped((path.partition(".")[0], (path, row)) for path, row in paths)


# What a field is when it is left out, if that is the same in every dialect.
_WHEN_ABSENT = {
    "externalManagedBackendBucketMigrationState": "not set",
    "externalManagedMigrationState": "not set",
    "logConfig.optionalMode": "EXCLUDE_ALL_OPTIONAL",
    "sessionAffinity": "NONE",
    "subsetting.policy": "NONE",
}
_WARNING, _NOTE = Severity.WARNING, Severity.NOTE
_SERVICE = _table(
    Excludes(
        "connectionDraining.drainingTimeoutSec connectionTrackingPolicy failoverPolicy "
        "healthChecks networkPassThroughLbTrafficPolicy sessionAffinity subsetting",
        "haPolicy",
    ),
    Excludes(
        "tlsSettings.sni tlsSettings.subjectAltNames tlsSettings.authenticationConfig",
        "tlsSettings.identity",
    ),
    Needs("haPolicy network", SCHEME, "INTERNAL EXTERNAL"),
    Needs("connectionTrackingPolicy failoverPolicy", SCHEME, _PASSTHROUGH, _WARNING),
    Needs("networkPassThroughLbTrafficPolicy", SCHEME, "INTERNAL", _WARNING),
    Needs("iap.enabled", SCHEME, f"EXTERNAL {_MANAGED} {MESH_SCHEME}", _WARNING),
    Needs("serviceLbPolicy", SCHEME, f"{_MANAGED} {MESH_SCHEME}"),
    Needs("securitySettings.clientTlsPolicy", SCHEME, MESH_SCHEME, _WARNING),
    Needs("securitySettings.subjectAltNames", SCHEME, MESH_SCHEME, _WARNING),
    Needs("subsetting.subsetSize", SCHEME, f"INTERNAL_MANAGED {MESH_SCHEME}"),
    Needs("subsetting.subsetSize", "subsetting.policy", "CONSISTENT_HASH_SUBSETTING"),
    Needs("externalManagedMigrationTestingPercentage", SCHEME, "EXTERNAL"),
    Needs(
        "externalManagedMigrationTestingPercentage",
        "externalManagedMigrationState",
        "TEST_BY_PERCENTAGE",
    ),
    Needs("tlsSettings", "protocol", "SSL HTTPS HTTP2"),
    Needs("logConfig.optionalMode logConfig.optionalFields", "logConfig.enable", "true", _WARNING),
    Needs("logConfig.optionalFields", "logConfig.optionalMode", "CUSTOM"),
    Needs("strongSessionAffinityCookie", "sessionAffinity", "STRONG_COOKIE_AFFINITY", _NOTE),
    Needs("affinityCookieTtlSec", "sessionAffinity", "GENERATED_COOKIE HTTP_COOKIE", _NOTE),
)
_BACKEND = _table(
    Needs(
        "maxInFlightRequests maxInFlightRequestsPerEndpoint maxInFlightRequestsPerInstance",
        "balancingMode",
        "IN_FLIGHT UTILIZATION CUSTOM_METRICS",
        _WARNING,
    ),
)
_FORWARDING_RULE = _table(
    Needs("backendService", SCHEME, _PASSTHROUGH),
    Needs("sourceIpRanges", SCHEME, "EXTERNAL"),
    Needs("isMirroringCollector", SCHEME, "INTERNAL"),
    Needs("metadataFilters", SCHEME, MESH_SCHEME, _WARNING),
    Needs("serviceLabel", SCHEME, _INTERNAL, _NOTE),
    Needs("allPorts", SCHEME, _PASSTHROUGH),
    Needs("allPorts", "IPProtocol", "TCP UDP SCTP L3_DEFAULT"),
    Needs("ports portRange", "IPProtocol", "TCP UDP SCTP"),
    Needs("externalManagedBackendBucketMigrationTestingPercentage", SCHEME, "EXTERNAL"),
    Needs(
        "externalManagedBackendBucketMigrationTestingPercentage",
        "externalManagedBackendBucketMigrationState",
        "TEST_BY_PERCENTAGE",
    ),
)
_HEALTH_CHECK = _table(
    Needs("sourceRegions", "type", "HTTP HTTPS TCP"),
    Excludes(
        "tcpHealthCheck.request tcpHealthCheck.proxyHeader httpHealthCheck.proxyHeader "
        "httpsHealthCheck.proxyHeader",
        "sourceRegions",
    ),
)
_TYPE = "networkEndpointType"
_WITH_PORTS = "GCE_VM_IP_PORT NON_GCP_PRIVATE_IP_PORT INTERNET_IP_PORT INTERNET_FQDN_PORT"
_ENDPOINT_GROUP = _table(
    Needs(" ".join(_SERVERLESS_BLOCKS), _TYPE, "SERVERLESS"),
    Needs("pscData pscTargetService", _TYPE, "PRIVATE_SERVICE_CONNECT"),
    Needs("defaultPort", _TYPE, f"{_WITH_PORTS} GCE_VM_IP_PORTMAP"),
)
_TABLES: dict[type[ComputeResource], Dependencies] = {
    BackendService: _SERVICE,
    ForwardingRule: _FORWARDING_RULE,
    HealthCheck: _HEALTH_CHECK,
    EndpointGroup: _ENDPOINT_GROUP,
}


def _unmet(path: str, field: Node, need: Needs, other: Node) -> Finding | None:
    values = need.values.split()
    actual = other.text if other.flag is None else str(other.flag).lower()
    if other.absent:
        actual = _WHEN_ABSENT.get(need.other)
    if other.unknown and all(map(other.is_other_than, values)):
        actual = str(other.unknown)
    if actual is None or actual in values:
        return None
    return found(
        field.key_span,
        f"`{path}` is set, but `{need.other}` is {actual}",
        label=REFUSED if need.severity is Severity.ERROR else "it does not apply here",
        related=[(other, "this rules it out")] if other else (),
        help=f"delete it, or set `{need.other}` to {series(values, 'or')}",
        at_most=need.severity,
    )


def _broken(holder: Node, table: Dependencies) -> list[Finding]:
    """At most one finding for each field."""
    findings: dict[str, Finding] = {}
    for path, row in [entry for key in holder.fields if key in table for entry in table[key]]:
        field = field_at(holder, path)
        if path in findings or not is_active(field) or field.value == DEFAULTS.get(path):
            continue
        other = field_at(holder, row.other)
        if isinstance(row, Needs) and (finding := _unmet(path, field, row, other)):
            findings[path] = finding
        elif isinstance(row, Excludes) and is_active(other):
            where = f"together with `{row.other}`"
            findings[path] = barred(field, where, "keep one", [(other, "the other")])
    return [*findings.values()]


def _failover_without_backup(service: BackendService) -> Iterator[Finding]:
    ratio, backends = service.node["failoverPolicy"]["failoverRatio"], service.node["backends"]
    if is_set(ratio) and backends.items and all(is_unset(b["failover"]) for b in backends.items):
        yield found(
            ratio.key_span,
            f"`failoverRatio` is set, but {service.title} has no failover backend",
            label="traffic has nowhere to fail over to",
            help="set `failover` on the backup group, or delete it",
            at_most=Severity.WARNING,
        )


@rule(BackendService, ForwardingRule, HealthCheck, EndpointGroup)
def inapplicable_field(resource: ComputeResource, project: Project) -> Iterator[Finding]:
    if resource.is_snapshot:
        return
    node = resource.node
    yield from _broken(node, _TABLES[type(resource)])
    for backend in node["backends"].items:
        yield from _broken(backend, _BACKEND)
    yield from conflict(node, _SERVERLESS_BLOCKS)
    if isinstance(resource, BackendService) and resource.is_passthrough:
        yield from _failover_without_backup(resource)


RULES = [inapplicable_field]
