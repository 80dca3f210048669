"""A backend service."""

from collections.abc import Iterator
from functools import cached_property

from trafficlint.kinds.endpoint_group import EndpointGroup
from trafficlint.kinds.health_check import HealthCheck
from trafficlint.model.resource import ComputeResource, Resource, Signature, compute_types
from trafficlint.tree import Node

PASSTHROUGH_PROTOCOLS = ("TCP", "UDP", "UNSPECIFIED")
HASHING_POLICIES = ("RING_HASH", "MAGLEV", "WEIGHTED_MAGLEV", "WEIGHTED_GCP_RENDEZVOUS")
STREAM_PROTOCOLS = ("TCP", "SSL", "UDP")
# For each of Cloud CDN's cache modes, the times that it has no use for.
BARRED_TTLS: dict[str | None, tuple[str, ...]] = {
    "USE_ORIGIN_HEADERS": ("defaultTtl", "maxTtl", "clientTtl"),
    "FORCE_CACHE_ALL": ("maxTtl",),
}


class BackendService(ComputeResource):
    kind = "backend-service"
    noun = "backend service"
    collections = ("backendServices",)
    signature = Signature(
        own="loadBalancingScheme localityLbPolicy localityLbPolicies enableCDN "
        "affinityCookieTtlSec",
        shared="backends healthChecks outlierDetection circuitBreakers cdnPolicy consistentHash "
        "connectionDraining",
        telling="balancingMode",
    )
    terraform_types = compute_types("backend_service")
    gcloud_groups = ("compute backend-services",)
    has_import = True
    decides_traffic = True
    rule_groups = ("files", "dependencies", "backends", "chain")
    refers_to = (HealthCheck, EndpointGroup)

    @cached_property
    def protocol(self) -> str | None:
        return self.node["protocol"].text

    @cached_property
    def is_passthrough(self) -> bool:
        """Whether it certainly serves a passthrough Network Load Balancer."""
        is_regional = self.identity.scope == "regions" and self.protocol in PASSTHROUGH_PROTOCOLS
        return self.scheme == "INTERNAL" or (self.scheme == "EXTERNAL" and is_regional)

    def references(self) -> Iterator[tuple[Node, type[Resource]]]:
        for check in self.node["healthChecks"].items:
            yield check, HealthCheck
        for backend in self.node["backends"].items:
            yield backend["group"], EndpointGroup
