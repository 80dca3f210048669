"""The routes of the service routing APIs. Each names the meshes and gateways that it serves."""

from collections.abc import Iterator
from functools import cached_property

from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.mesh import Gateway, Mesh, NetworkResource, network_types
from trafficlint.model.facts import Platform
from trafficlint.model.reference import Reference, reference_in
from trafficlint.model.resource import Resource, Signature
from trafficlint.tree import Node, Text

_HOSTNAMES = Signature(shared="hostnames", telling="grpcService")
# The address of a match is a range.
_TCP_HINT = r"""/tcpRoutes/|originalDestination|address[\\"']*\s*:[^\n]*/[0-9]"""
_WITH_HOSTS = ("grpc-route", "http-route")
# In a rule of a route that has hostnames, the keys that only one of the two types has.
_GRPC_KEYS = "method grpcService grpcMethod key"
_HTTP_KEYS = (
    "prefixMatch fullPathMatch regexMatch ignoreCase queryParameters header redirect urlRewrite "
    "directResponse requestHeaderModifier responseHeaderModifier requestMirrorPolicy corsPolicy "
    "perTryTimeout"
)


class AttachedRoute(NetworkResource):
    refers_to = (BackendService, Mesh, Gateway)

    @property
    def rules(self) -> list[Node]:
        return self.node["rules"].items

    @property
    def matches(self) -> list[Node]:
        return [match for rule in self.rules for match in rule["matches"].items]

    @property
    def parents(self) -> list[tuple[Node, type[Resource]]]:
        meshes = [(node, Mesh) for node in self.node["meshes"].items]
        return [*meshes, *((node, Gateway) for node in self.node["gateways"].items)]

    @property
    def may_be_proxyless(self) -> bool:
        """Only Envoy serves a gateway."""
        is_for_gateways = self.node["gateways"].value and self.node["meshes"].absent
        return not is_for_gateways and self.facts.platform is not Platform.MESH

    @property
    def is_regional(self) -> bool:
        places = [self.identity, *(reference_in(node) for node, _ in self.parents)]
        return any(place.location not in (None, "global") for place in places)

    @cached_property
    def services(self) -> list[Node]:
        """The first mention of each backend service, mirrors included."""
        first: dict[object, Node] = {}
        for rule in self.rules:
            action = rule["action"]
            mirror = action["requestMirrorPolicy"]["destination"]
            for each in (*action["destinations"].items, mirror):
                first.setdefault(each["serviceName"].value, each["serviceName"])
        return [node for node in first.values() if not node.absent]

    def references(self) -> Iterator[tuple[Node, type[Resource]]]:
        yield from ((node, BackendService) for node in self.services)
        yield from self.parents


class ServiceRoute(AttachedRoute):
    """A route that is chosen by host name, and whose rules are tried in order."""

    decides_traffic = True
    signature = _HOSTNAMES
    rivals = _WITH_HOSTS

    @property
    def hostnames(self) -> list[Node]:
        return self.node["hostnames"].items

    @property
    def claims(self) -> list[Text]:
        return [node.partial_text for node in self.hostnames if node and node.partial_text]


class GrpcRoute(ServiceRoute):
    kind = "grpc-route"
    noun = "gRPC route"
    collections = ("grpcRoutes",)
    terraform_types = network_types("grpc_route")
    gcloud_groups = ("network-services grpc-routes",)


class HttpRoute(ServiceRoute):
    """It also stands for a route that fits both types, since its schema takes either."""

    kind = "http-route"
    noun = "HTTP route"
    collections = ("httpRoutes",)
    terraform_types = network_types("http_route")
    gcloud_groups = ("network-services http-routes",)
    peers = ("queue", "task")

    def _identify(self) -> Reference:
        is_told = not _keys_in(self.node).isdisjoint(_HTTP_KEYS.split())
        told = Reference(collection=self.collections[0] if is_told else None)
        return super()._identify().completed_by(told)

    @property
    def may_be_grpc(self) -> bool:
        return self.identity.collection is None

    @property
    def other_kind(self) -> str:
        return GrpcRoute.kind if self.may_be_grpc else ""

    @property
    def title(self) -> str:
        return super().title.replace("HTTP route", "route") if self.may_be_grpc else super().title


class TcpRoute(AttachedRoute):
    kind = "tcp-route"
    noun = "TCP route"
    collections = ("tcpRoutes",)
    signature = Signature(pattern=_TCP_HINT)
    terraform_types = network_types("tcp_route")
    gcloud_groups = ("network-services tcp-routes",)
    peers = _WITH_HOSTS
    rivals = (kind,)

    @property
    def ports(self) -> list[Node]:
        return [match["port"] for match in self.matches]

    @property
    def claims(self) -> list[Text]:
        return [port.text for port in self.ports if port.text]


class TlsRoute(AttachedRoute):
    kind = "tls-route"
    noun = "TLS route"
    collections = ("tlsRoutes",)
    signature = Signature(pattern=r"""/tlsRoutes/|(?:sniHost|alpn)[\\"']*\s*:""")
    terraform_types = network_types("tls_route")
    gcloud_groups = ("network-services tls-routes",)
    rivals = (kind,)

    @property
    def claims(self) -> list[Text]:
        names = (node for each in self.matches for node in (each["sniHost"] or each["alpn"]).items)
        return [node.text for node in names if node.text]


def _keys_in(route: Node) -> set[str]:
    return {key for node in route["rules"].walk() for key in node.fields}


def route_kind(node: Node) -> type[AttachedRoute] | None:
    """Which route a document with a short name is, if any. Helm charts have `hostnames` too."""
    if node.fields.keys().isdisjoint(("hostnames", "meshes", "gateways")):
        return None
    keys = _keys_in(node)
    is_attached = any(
        f"/{key}/" in str(item.value) for key in ("meshes", "gateways") for item in node[key].items
    )
    has_target = {"action", "destinations", "serviceName"} <= keys
    if not (is_attached or (node["hostnames"] and (has_target or "grpcService" in keys))):
        return None
    if node["hostnames"].absent:
        if not keys.isdisjoint(("sniHost", "alpn")):
            return TlsRoute
        if "action" in keys and keys.isdisjoint(f"{_GRPC_KEYS} {_HTTP_KEYS}".split()):
            return TcpRoute
    if not (keys or node["hostnames"]):
        return None
    grpc, http = (len(keys.intersection(own.split())) for own in (_GRPC_KEYS, _HTTP_KEYS))
    return GrpcRoute if grpc and grpc >= http else HttpRoute
