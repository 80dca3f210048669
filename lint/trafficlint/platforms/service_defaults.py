"""What Google uses for a backend service's setting that is left out."""

from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.endpoint_group import EndpointGroup
from trafficlint.model.project import Project, per_project
from trafficlint.model.reference import reference_in
from trafficlint.tree import Node, Unknown

# It cannot be changed, though `timeoutSec` still shows its default.
SERVERLESS_TIMEOUT = 3600.0

# Times are seconds. A block's defaults apply only once the block is written.
DEFAULTS: dict[str, float | str] = {
    "timeoutSec": 30,
    "sessionAffinity": "NONE",
    "affinityCookieTtlSec": 0,
    "port": 80,
    "portName": "http",
    "enableCDN": False,
    "compressionMode": "DISABLED",
    "ipAddressSelectionPolicy": "IPV4_ONLY",
    "backends.capacityScaler": 1,
    "backends.failover": False,
    "backends.preference": "DEFAULT",
    "connectionDraining.drainingTimeoutSec": 0,
    "iap.enabled": False,
    "logConfig.enable": False,
    "logConfig.optionalMode": "EXCLUDE_ALL_OPTIONAL",
    "logConfig.sampleRate": 1,
    "circuitBreakers.maxRetries": 1,
    "consistentHash.minimumRingSize": 1024,
    "outlierDetection.interval": 1,
    "outlierDetection.baseEjectionTime": 30,
    "outlierDetection.maxEjectionPercent": 50,
    "outlierDetection.enforcingSuccessRate": 100,
    "outlierDetection.successRateMinimumHosts": 5,
    "outlierDetection.successRateRequestVolume": 100,
    "outlierDetection.successRateStdevFactor": 1900,
    "outlierDetection.consecutiveErrors": 5,
    "outlierDetection.enforcingConsecutiveErrors": 0,
    "outlierDetection.consecutiveGatewayFailure": 3,
    "outlierDetection.enforcingConsecutiveGatewayFailure": 100,
}


def field_at(service: Node, path: str) -> Node:
    for key in path.split("."):
        service = service[key]
    return service


@per_project
def is_serverless(service: BackendService, project: Project) -> bool | None:
    """None if a group that is not known, or is defined elsewhere, may make it so."""
    backends = service.node["backends"].items
    for backend in backends:
        named = reference_in(backend["group"])
        group = project.resolve(backend["group"], EndpointGroup, service)
        if group and group.endpoint_type:
            return group.endpoint_type == "SERVERLESS"
        # Serverless groups are regional, and share a service with no other type.
        if named.collection == "instanceGroups" or named.scope in ("zones", "global"):
            return False
    # Google refuses either of these on a serverless service.
    has_timeout = service.node["timeoutSec"].integer not in (None, DEFAULTS["timeoutSec"])
    has_check = any(service.node["healthChecks"].items)
    return None if backends and not (has_timeout or has_check) else False


def timeout_of(service: BackendService, project: Project) -> float | Unknown:
    if is_serverless(service, project):
        return SERVERLESS_TIMEOUT
    node = service.node["timeoutSec"]
    return node.unknown or node.number or float(DEFAULTS["timeoutSec"])
