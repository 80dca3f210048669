"""A target proxy, which stands between a forwarding rule and a URL map."""

from collections.abc import Iterator

from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.reference import Reference
from trafficlint.model.resource import (
    ComputeResource,
    Resource,
    Signature,
    TerraformType,
    compute_types,
)
from trafficlint.tree import Node

GRPC_PROXIES = "targetGrpcProxies"
HTTP_PROXIES = "targetHttpProxies"
HTTPS_PROXIES = "targetHttpsProxies"
_TELLING_FIELDS = {
    "validateForProxyless": GRPC_PROXIES,
    "sslCertificates": HTTPS_PROXIES,
    "certificateMap": HTTPS_PROXIES,
}


class TargetProxy(ComputeResource):
    """`identity.collection` is its type, or None where a file does not show it."""

    kind = "target-proxy"
    noun = "target proxy"
    collections = (GRPC_PROXIES, HTTP_PROXIES, HTTPS_PROXIES)
    signature = Signature(own="validateForProxyless", shared="urlMap")
    terraform_types = (
        *compute_types("target_http_proxy", HTTP_PROXIES),
        *compute_types("target_https_proxy", HTTPS_PROXIES),
        TerraformType("google_compute_target_grpc_proxy", "global", GRPC_PROXIES),
    )
    gcloud_groups = tuple(f"compute target-{type}-proxies" for type in ("grpc", "http", "https"))
    has_import = True
    rule_groups = ("files", "chain", "frontends")
    refers_to = (UrlMap,)

    def _identify(self) -> Reference:
        told = (name for field, name in _TELLING_FIELDS.items() if self.node[field])
        return super()._identify().completed_by(Reference(collection=next(told, None)))

    @property
    def is_grpc(self) -> bool:
        return self.identity.collection == GRPC_PROXIES

    def references(self) -> Iterator[tuple[Node, type[Resource]]]:
        yield self.node["urlMap"], UrlMap
