"""Which resources can have a finding that points into the selected files."""

from collections.abc import Callable, Iterator

from trafficlint.kinds import KINDS
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource

Step = Callable[[Resource, Project], Iterator[Resource]]


def _above(resource: Resource, project: Project) -> Iterator[Resource]:
    for kind in KINDS.values():
        if isinstance(resource, kind.refers_to):
            yield from (holder for holder, _ in project.referrers(resource, kind))


def _below(resource: Resource, project: Project) -> Iterator[Resource]:
    targets = (project.resolve(node, kind, resource) for node, kind in resource.references())
    return (target for target in targets if target)


def _chain(start: list[Resource], step: Step, project: Project) -> list[Resource]:
    chain, seen = [*start], {*start}
    for resource in chain:
        new = [other for other in dict.fromkeys(step(resource, project)) if other not in seen]
        seen.update(new)
        chain += new
    return chain


def with_all_above(resources: list[Resource], project: Project) -> list[Resource]:
    """The resources, those that name them, and so on up to the forwarding rules."""
    return _chain(resources, _above, project)


def affected(selected: list[Resource], context: list[Resource], project: Project) -> list[Resource]:
    """The selected resources, all that is above or below them in a chain, and their peers."""
    chains = *with_all_above(selected, project), *_chain(selected, _below, project)
    everything = dict.fromkeys(chains)
    claims = ((kind, value) for r in everything for kind in r.rivals for value in r.claims)
    for kind, value in dict.fromkeys(claims):
        everything |= dict.fromkeys(project.claiming(KINDS[kind], value))
    for kind in dict.fromkeys(peer for r in (*everything, *context) for peer in r.peers):
        everything |= dict.fromkeys(project.all(KINDS[kind]))
    return [*everything]
