"""Backend service settings that exclude each other: Cloud CDN, protocols and service bindings."""

from collections.abc import Iterator

from trafficlint.checks import caching
from trafficlint.checks.fields import (
    ONLY_ONE,
    barred,
    conflict,
    is_set,
    is_unset,
    listed_twice,
    refused,
)
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, found
from trafficlint.kinds.backend_service import PASSTHROUGH_PROTOCOLS, BackendService
from trafficlint.model.project import Project
from trafficlint.platforms.placement import MESH_SCHEME


@rule(BackendService)
def cdn_policy(service: BackendService, project: Project) -> Iterator[Finding]:
    enabled, iap = service.node["enableCDN"], service.node["iap"]["enabled"]
    if enabled.flag and iap.flag:
        yield found(
            enabled,
            f"{service.title} has both Cloud CDN and Identity-Aware Proxy turned on",
            label=ONLY_ONE,
            related=[(iap, "Identity-Aware Proxy")],
            help="serve what may be cached from another service",
        )
    if policy := service.node["cdnPolicy"]:
        query_lists = ("queryStringWhitelist", "queryStringBlacklist")
        yield from caching.cache_times(policy)
        yield from caching.negative_caching(policy, is_unset(policy["negativeCaching"]))
        yield from caching.too_many_names(policy["bypassCacheOnRequestHeaders"])
        yield from conflict(policy["cacheKeyPolicy"], query_lists)
        names = [each["headerName"] for each in policy["bypassCacheOnRequestHeaders"].items]
        yield from listed_twice(names, "the header")


@rule(BackendService)
def service_binding_conflict(service: BackendService, project: Project) -> Iterator[Finding]:
    bindings = service.node["serviceBindings"]
    if not is_set(bindings):
        return
    if service.scheme not in (None, MESH_SCHEME):
        message = f"`serviceBindings` cannot be used with the scheme {service.scheme}"
        yield refused(bindings, message, help=f"use {MESH_SCHEME}")
    for field in filter(is_set, (service.node["backends"], service.node["healthChecks"])):
        related = [(bindings, "the endpoints come from here")]
        yield barred(field, "together with `serviceBindings`", related=related)


@rule(BackendService)
def passthrough_protocol(service: BackendService, project: Project) -> Iterator[Finding]:
    scheme = service.node["loadBalancingScheme"]
    if service.scheme == "INTERNAL" and service.protocol not in (None, *PASSTHROUGH_PROTOCOLS):
        default = "" if "INTERNAL" in scheme.span.text else ", the default,"
        yield refused(
            service.node["protocol"],
            f"the scheme INTERNAL{default} cannot carry the protocol {service.protocol}",
            related=[(scheme, "a passthrough load balancer")],
            help="use TCP or UDP, or set `loadBalancingScheme` to INTERNAL_MANAGED",
        )
