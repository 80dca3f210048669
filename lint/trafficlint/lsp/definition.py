"""Where the path matcher or resource that is named under the cursor is defined."""

from collections.abc import Iterator

from trafficlint.lsp.cursor import trail
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Resource
from trafficlint.source import Span
from trafficlint.tree import Node
from trafficlint.workspace.workspace import Workspace


def definitions(workspace: Workspace, cursor: Span) -> list[Span]:
    """Several where a name has twins that are equally near."""
    nodes = (
        node
        for resource in workspace.resources()
        for node in _named_at(cursor, resource, workspace.project)
    )
    return [*dict.fromkeys((node["name"] or node).place for node in nodes)]


def _named_at(cursor: Span, resource: Resource, project: Project) -> Iterator[Node]:
    steps = trail(resource.node, cursor)
    if not steps:
        return
    field, node = steps[-1]
    holder = steps[-2][1] if len(steps) > 1 else resource.node
    if part := resource.part_named(holder, str(field)):
        yield part
    elif field != "name" and (name := reference_in(node).name):
        # A URL map lists only the first mention of each service, so mentions go by their text.
        for kind in {kind for other, kind in resource.references() if other.value == node.value}:
            if target := project.resolve(node, kind, resource):
                yield target.node
            elif reference_in(node).collection in (None, *kind.collections):
                twins = project.named(kind, name)
                yield from (t.node for t in twins if reference_in(node).agrees_with(t.identity))
