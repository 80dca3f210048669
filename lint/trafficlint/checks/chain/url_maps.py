"""Whether a URL map agrees with the services behind it and the ports in front of it."""

from collections.abc import Iterator

from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.ports import port_of, without_port
from trafficlint.model.project import Project
from trafficlint.platforms import chain
from trafficlint.platforms.placement import placement_of_map
from trafficlint.wording import quote, series

MIGRATION_SCHEMES = {"EXTERNAL", "EXTERNAL_MANAGED"}


@rule(UrlMap)
def mixed_schemes(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    # Behind a gRPC proxy, the service with the wrong scheme has a finding of its own.
    if chain.has_grpc_proxy(url_map, project):
        return
    services = [(node, s) for node, s in chain.services_behind(url_map, project) if s.scheme]
    is_migrating = not all(s.node["externalManagedMigrationState"].absent for _, s in services)
    for node, service in services[1:]:
        first = services[0][1]
        may_migrate = {first.scheme, service.scheme} == MIGRATION_SCHEMES
        if service.scheme != first.scheme and not (may_migrate and is_migrating):
            yield found(
                node,
                f"{service.title} has the scheme {service.scheme}, "
                f"but {quote(first.name)} has {first.scheme}",
                label="one map serves one kind of load balancer",
                related=[
                    (each.node["loadBalancingScheme"], f"the scheme of {quote(each.name)}")
                    for each in (service, first)
                ],
                help="give every service of the map the same `loadBalancingScheme`",
                at_most=Severity.WARNING if may_migrate else Severity.ERROR,
            )


@rule(UrlMap)
def unreachable_host_port(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    rules = chain.forwarding_rules_of(url_map, project)
    ranges = [rule.ports for rule in rules if rule.ports]
    if not rules or len(ranges) < len(rules) or not placement_of_map(url_map, project).is_proxyless:
        return
    hosts = [(host.node, host.node.text) for host in url_map.hosts if host.node.text]
    ports = {text: port_of(text) for _, text in hosts}
    # `h` beside `h:8080` is a harmless habit, as long as one spelling works.
    served = {without_port(text) for text, port in ports.items() if any(port in r for r in ranges)}
    open_ports = series([str(rule.node["portRange"].text) for rule in rules], "or")
    for node, text in hosts:
        if without_port(text) not in served and "*" not in text:
            yield found(
                node,
                f"a client of {quote(text)} looks for port {ports[text]}, "
                f"but the map is served on {open_ports}",
                label="the client cannot resolve its target",
                related=[(rule.node["portRange"], "a forwarding rule's port") for rule in rules],
                help=f"write the host as {without_port(text)}:{ranges[0].start}, and dial it so",
            )
