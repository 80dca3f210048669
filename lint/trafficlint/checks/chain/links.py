"""References that name another project's resource, or a near miss for one of this project's."""

import re
from collections.abc import Iterable, Iterator

from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.kinds.target_proxy import TargetProxy
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.project import Project, per_project
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import ComputeResource
from trafficlint.platforms.placement import placement_of_map
from trafficlint.sequences import grouped
from trafficlint.tree import Node
from trafficlint.wording import quote

# What must be in the project of the resource that names it, by collection.
_SAME_PROJECT = frozenset(
    "healthChecks httpHealthChecks httpsHealthChecks instanceGroups networkEndpointGroups "
    "securityPolicies sslCertificates sslPolicies urlMaps".split()
) | frozenset(TargetProxy.collections)
_OTHER_LINKS = ("securityPolicy", "edgeSecurityPolicy", "sslPolicy")


def _project_id(project: str | None) -> str | None:
    """A project's number, or a placeholder, may stand for any id."""
    return project if re.fullmatch(r"[a-z][a-z0-9:.-]*", project or "") else None


def _links(resource: ComputeResource) -> Iterator[Node]:
    yield from (node for node, _ in resource.references())
    yield from (resource.node[key] for key in _OTHER_LINKS)
    yield from resource.node["sslCertificates"].items


@rule(UrlMap, BackendService, TargetProxy, ForwardingRule)
def cross_project_reference(resource: ComputeResource, project: Project) -> Iterator[Finding]:
    home = _project_id(resource.identity.project)
    # The settings give one project for many files, which need not hold for this one.
    is_assumed = home == resource.facts.project and home != resource.origin.identity.project
    if home is None or is_assumed or resource.is_snapshot:
        return
    barred, label = _SAME_PROJECT, "Google refuses this reference across projects"
    if isinstance(resource, UrlMap):
        if not placement_of_map(resource, project).profile.lacking("crossProjectService"):
            return
        barred, label = frozenset({"backendServices"}), "the classic load balancer cannot do this"
    for node in _links(resource):
        named = reference_in(node)
        if named.collection in barred and _project_id(named.project) not in (None, home):
            yield found(
                node,
                f"{quote(named.name)} is in project {quote(named.project)}, "
                f"but {resource.title} is in {quote(home)}",
                label=label,
                help=f"create it in {quote(home)}",
            )


def _shortenings(name: str) -> set[str]:
    """Two names that are one typo apart have one of these in common."""
    return {name, *(name[:at] + name[at + 1 :] for at in range(len(name)))}


def _by_shortening(services: Iterable[BackendService]) -> dict[str, list[BackendService]]:
    named = (service for service in services if isinstance(service.identity.name, str))
    return grouped((shorter, each) for each in named for shorter in _shortenings(each.name))


def _is_typo(name: str, other: str) -> bool:
    """One letter swapped, added, lost or changed, but not one that tells siblings apart."""
    if re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return False
    if len(name) != len(other):
        return True
    changed = [at for at in range(len(name)) if name[at] != other[at]]
    if len(changed) == 1:
        # Short words such as `-a` and `-b`, or `us` and `uk`, are labels.
        word = name[: changed[0]].rpartition("-")[2] + name[changed[0] :].partition("-")[0]
        return len(word) > 4
    is_adjacent = len(changed) == 2 and changed[1] == changed[0] + 1
    return is_adjacent and sorted(name) == sorted(other)


@per_project
def _near_misses(name: str, project: Project) -> list[BackendService]:
    # One typo leaves one half whole, so only files that mention a half need be read.
    middle = len(name) // 2
    first = project.mentioning(BackendService, name[:middle])
    second = project.mentioning(BackendService, name[middle + 1 :])
    if first is None or second is None:
        services = project.all(BackendService)
        index = project.remember(_by_shortening, lambda: _by_shortening(services))
    else:
        index = _by_shortening([*first, *second])
    shared = sorted(index.keys() & _shortenings(name)) if index else []
    near = (service for shorter in shared for service in index[shorter])
    return [service for service in dict.fromkeys(near) if _is_typo(name, service.name)]


@rule(UrlMap)
def misspelt_backend(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    if url_map.is_snapshot:
        return
    for node, named in url_map.links:
        name = named.name
        if not isinstance(name, str) or named.collection not in (None, "backendServices"):
            continue
        if not 2 < len(name) < 64 or project.named(BackendService, name):
            continue
        for service in _near_misses(name, project):
            if named._replace(name=service.name).agrees_with(service.identity):
                is_unused = not project.referrers(service, UrlMap)
                meant = node.text and node.text.removesuffix(name) + service.name
                yield found(
                    node,
                    f"backend service {quote(name)} is not defined, but {quote(service.name)} is",
                    label="Google refuses a map whose service does not exist",
                    help=f"did you mean {service.name}?",
                    at_most=Severity.WARNING if is_unused else Severity.NOTE,
                    fix=replace_text(node, meant),
                )
                break
