"""Forwarding rules: their ports, and their fit with their target."""

import re
from collections.abc import Iterator

from trafficlint.checks.chain.url_maps import MIGRATION_SCHEMES
from trafficlint.checks.fields import barred, conflict, is_set, is_unset, refused, too_many
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, found
from trafficlint.kinds.address import ip_version
from trafficlint.kinds.forwarding_rule import HIGHEST_PORT, ForwardingRule
from trafficlint.kinds.target_proxy import GRPC_PROXIES, HTTP_PROXIES, HTTPS_PROXIES, TargetProxy
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.platforms import chain
from trafficlint.platforms.placement import MESH_SCHEME
from trafficlint.tree import ABSENT
from trafficlint.wording import quote

_ANY_ADDRESS = "0.0.0.0"
_PORT_FIELDS = ("portRange", "ports", "allPorts")
_MOST_PORTS = 5
_API_BUNDLES = ("all-apis", "vpc-sc")
# What people name as a rule's target, with what to do instead.
_NOT_TARGETS: dict[str | None, str] = {
    "backendBuckets": "name a target proxy, whose URL map names the bucket",
    "backendServices": "name a target proxy, or for a passthrough rule use `backendService`",
    "urlMaps": "name a target proxy that serves the map",
}


@rule(ForwardingRule)
def invalid_port_range(forwarding: ForwardingRule, project: Project) -> Iterator[Finding]:
    node = forwarding.node["portRange"]
    if node.text and not forwarding.ports:
        yield found(
            node,
            f"`portRange` cannot be {quote(node.text)}",
            help=f"write one port, or a rising range such as 80-8080, up to {HIGHEST_PORT}",
        )


@rule(ForwardingRule)
def grpc_forwarding_rule(forwarding: ForwardingRule, project: Project) -> Iterator[Finding]:
    node = forwarding.node
    proxy = project.resolve(node["target"], TargetProxy, forwarding)
    if reference_in(node["target"]).collection != GRPC_PROXIES and not (proxy and proxy.is_grpc):
        return
    label = "Google refuses this in front of a target gRPC proxy"
    for key, wanted in (("loadBalancingScheme", MESH_SCHEME), ("IPProtocol", "TCP")):
        if node[key].is_other_than(wanted) or (key != "IPProtocol" and node[key].absent):
            message = f"`{key}` is {node[key].text or f'not set to {wanted}'}"
            fix = replace_text(node[key], wanted)
            at = node[key] or node["target"]
            yield found(at, message, label=label, help=f"set it to {wanted}", fix=fix)
    if forwarding.identity.scope == "regions":
        message = f"{forwarding.title} is regional"
        yield found(node["region"] or node, message, label=label, help="make it global")
    address, switch = node["IPAddress"], proxy.node["validateForProxyless"] if proxy else ABSENT
    if switch.flag and ip_version(address) and address.text != _ANY_ADDRESS:
        yield refused(
            address,
            f"`IPAddress` is {address.text}, but proxyless clients choose a rule by port alone",
            related=[(switch, "the proxy is for proxyless clients")],
            help=f"use {_ANY_ADDRESS}",
            fix=replace_text(address, _ANY_ADDRESS),
        )


@rule(ForwardingRule)
def scheme_mismatch(forwarding: ForwardingRule, project: Project) -> Iterator[Finding]:
    url_map = chain.map_behind(forwarding, project) if forwarding.scheme else None
    if not url_map or chain.has_grpc_proxy(url_map, project):
        return
    services = [service for _, service in chain.services_behind(url_map, project) if service.scheme]
    schemes = {service.scheme for service in services}
    # A migration moves the services first, so a classic rule may front managed ones.
    is_migrating = forwarding.scheme == "EXTERNAL" and schemes <= MIGRATION_SCHEMES
    if len(schemes) == 1 and forwarding.scheme not in schemes and not is_migrating:
        service = services[0]
        yield found(
            forwarding.node["loadBalancingScheme"],
            f"{forwarding.title} has the scheme {forwarding.scheme}, "
            f"but {service.title} has {service.scheme}",
            label="Google refuses a chain of two kinds of load balancer",
            related=[(service.node["loadBalancingScheme"], "the service's scheme")],
            help="use one `loadBalancingScheme` from the rule to the services",
        )


@rule(ForwardingRule)
def invalid_forwarding_rule(forwarding: ForwardingRule, project: Project) -> Iterator[Finding]:
    node = forwarding.node
    yield from conflict(node, ("target", "backendService"))
    yield from _port_faults(forwarding)
    yield from _target_faults(forwarding)
    is_premium_only = forwarding.identity.scope == "global" or forwarding.scheme == "INTERNAL"
    if node["networkTier"].text == "STANDARD" and is_premium_only:
        kind = "an internal" if forwarding.scheme == "INTERNAL" else "a global"
        message = f"{kind} forwarding rule cannot be in the STANDARD tier"
        yield refused(node["networkTier"], message, help="use PREMIUM")
    if forwarding.identity.scope == "global" and is_set(node["sourceIpRanges"]):
        yield barred(node["sourceIpRanges"], "on a global forwarding rule")


def _target_faults(forwarding: ForwardingRule) -> Iterator[Finding]:
    target, scheme, name = (forwarding.node[k] for k in ("target", "loadBalancingScheme", "name"))
    named = reference_in(target)
    is_for_apis = target.text in _API_BUNDLES
    if named.collection in _NOT_TARGETS:
        message = f"{quote(named.name)} is in {named.collection}, which cannot be a `target`"
        yield refused(target, message, help=_NOT_TARGETS[named.collection])
    elif (is_for_apis or named.collection == "serviceAttachments") and is_set(scheme):
        yield refused(
            scheme,
            f"a Private Service Connect endpoint cannot have the scheme {scheme.value}",
            related=[(target, "this makes it an endpoint")],
            help='set `loadBalancingScheme` to ""',
        )
    if is_for_apis and name.text and not re.fullmatch("[a-z][a-z0-9]{0,19}", name.text):
        message = f"an endpoint for Google APIs cannot be named {quote(name.text)}"
        help = "use up to 20 lower-case letters and digits, starting with a letter"
        yield refused(name, message, help=help)


def _port_faults(forwarding: ForwardingRule) -> Iterator[Finding]:
    node, ports = forwarding.node, forwarding.ports
    listed = [port for port in node["ports"].items if port]
    is_proxied = reference_in(node["target"]).collection in (HTTP_PROXIES, HTTPS_PROXIES)
    lacks_ports = all(is_unset(node[key]) for key in _PORT_FIELDS)
    if clash := next(conflict(node, _PORT_FIELDS), None):
        yield clash
    elif listed and is_proxied:
        message = "a rule in front of a target proxy cannot list `ports`"
        yield refused(node["ports"], message, help="put one port in `portRange`")
    elif listed:
        yield from too_many(listed, _MOST_PORTS, "`ports`", "ports", "set `allPorts` instead")
    elif is_proxied and len(ports or ()) > 1 and forwarding.scheme not in (None, MESH_SCHEME):
        message = "an Application Load Balancer's rule takes one port, not a range"
        yield refused(node["portRange"], message, help="write one rule for each port")
    elif lacks_ports and forwarding.scheme == "INTERNAL":
        if is_set(node["backendService"]):
            message = f"{forwarding.title} names a backend service, but no port"
            yield refused(node["backendService"], message, help="set `ports` or `allPorts`")
    elif lacks_ports and node["IPProtocol"].text == "L3_DEFAULT":
        yield refused(node["IPProtocol"], "L3_DEFAULT needs `allPorts`", help="set it to true")
