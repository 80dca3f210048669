"""Each link of the chain must be global, or stay in one region."""

from collections.abc import Iterator

from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, found
from trafficlint.kinds import KINDS
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.kinds.target_proxy import TargetProxy
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.project import Project
from trafficlint.model.reference import Reference, reference_in
from trafficlint.model.resource import ComputeResource
from trafficlint.platforms import chain
from trafficlint.tree import Node
from trafficlint.wording import quote

_GROUPS = ("instanceGroups", "networkEndpointGroups")
_NOUNS = {name: kind.noun for kind in KINDS.values() for name in kind.collections}
_NOUNS["instanceGroups"] = "instance group"


def _region(reference: Reference) -> str | None:
    location = reference.location
    return location.rpartition("-")[0] if location and reference.scope == "zones" else location


def _where(reference: Reference) -> str:
    return "global" if reference.scope == "global" else f"in {reference.location or 'a region'}"


def _may_name(holder: ComputeResource, home: Reference, named: Reference) -> bool:
    if home.scope == "global":
        return named.scope == "global" or named.collection in _GROUPS
    if named.scope == "global":
        # Passthrough services take global checks, and a Standard Tier rule a global proxy.
        return isinstance(holder, BackendService | ForwardingRule)
    return len({home.location, _region(named)} - {None, ""}) < 2


def _links(resource: ComputeResource) -> Iterator[tuple[Node, Reference]]:
    for node, kind in resource.references():
        named = reference_in(node)
        is_link = named.collection in kind.collections or named.collection == "instanceGroups"
        if is_link and named.scope in ("global", "regions", "zones"):
            yield node, named


def _beyond_standard_tier(forwarding: ForwardingRule, project: Project) -> Iterator[Finding]:
    tier, region = forwarding.node["networkTier"], forwarding.identity.location
    url_map = chain.map_behind(forwarding, project)
    if not (tier.text == "STANDARD" and region and url_map):
        return
    for _, service in chain.services_behind(url_map, project):
        # A regional service's own links hold its groups to its region.
        if service.identity.scope != "global":
            continue
        for group in (backend["group"] for backend in service.node["backends"].items):
            named = reference_in(group)
            if _region(named) not in (None, "", region):
                yield found(
                    tier,
                    f"{forwarding.title} is in the STANDARD tier in {region}, "
                    f"but {service.title} has a group {_where(named)}",
                    label="Google refuses a backend outside the rule's region",
                    related=[(group, "the group")],
                    help="keep every backend in that region, or use a global rule in PREMIUM",
                )
                return


@rule(UrlMap, BackendService, TargetProxy, ForwardingRule)
def mixed_regions(resource: ComputeResource, project: Project) -> Iterator[Finding]:
    if isinstance(resource, ForwardingRule):
        yield from _beyond_standard_tier(resource, project)
    links = [*_links(resource)]
    if not links:
        return
    home, owner = resource.identity, resource.title
    proof = resource.node["region"] or resource.node["name"]
    if home.scope not in ("global", "regions"):
        if not isinstance(resource, UrlMap):
            return
        # A map is wherever its first service is.
        proof, home = links[0]
        owner = quote(home.name)
    for node, named in links:
        if not _may_name(resource, home, named):
            yield found(
                node,
                f"{_NOUNS[str(named.collection)]} {quote(named.name)} is {_where(named)}, "
                f"but {owner} is {_where(home)}",
                label="Google refuses a link between the two",
                related=[(proof, f"this is {_where(home)}")] if proof else (),
                help=f"use one that is {_where(home)}",
            )
