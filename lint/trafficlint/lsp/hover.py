"""The dry run of whatever is under the cursor."""

import shlex
from collections.abc import Iterator
from itertools import chain, islice

from trafficlint.analysis.examples import example_request, request_flags
from trafficlint.engine.dry_run.queue_run import run_queue
from trafficlint.lsp.cursor import command_at, covers, has_part_in, trail
from trafficlint.model.resource import Resource
from trafficlint.output.layout import Page, page_width
from trafficlint.output.queues.text import render_queue
from trafficlint.output.terminal import Paint
from trafficlint.queues.settings import queues_of
from trafficlint.routing.describe import aspects, match_text, target_text, way_text
from trafficlint.routing.lowering import tables_of
from trafficlint.routing.services import effect_of
from trafficlint.routing.table import Route, VirtualHost
from trafficlint.source import Span
from trafficlint.wording import code_fence, count, printable
from trafficlint.workspace.workspace import Workspace

# A Terraform `for_each`, or a loop in a script, makes many resources of one text.
_MOST_VIEWS = 3
_MOST_WAYS = 15


def hover_text(workspace: Workspace, cursor: Span) -> str:
    page = Page(Paint(enabled=False), page_width())
    command = command_at(cursor)
    views = chain.from_iterable(
        _views(resource, workspace, cursor, command, page) for resource in workspace.resources()
    )
    texts = ["\n".join(lines) for lines in islice(views, _MOST_VIEWS)]
    if others := sum(1 for _ in views):
        texts.append(f"and {others:,} more from the same text")
    return "\n\n".join(dict.fromkeys(texts))


def as_markdown(text: str) -> str:
    """In a fence that nothing in the text can close, so that users' values stay text."""
    fence = code_fence(text).ljust(3, "`")
    return f"{fence}text\n{text}\n{fence}"


def _views(
    resource: Resource, workspace: Workspace, cursor: Span, command: Span, page: Page
) -> Iterator[Iterator[str]]:
    # A script may write one queue in several commands.
    is_script = resource.origin.traits.is_flags
    for queue in queues_of(resource):
        if covers(queue.node, cursor) or (is_script and has_part_in(queue.node, command)):
            yield render_queue(run_queue(queue, workspace.project), page)
    for table in tables_of([resource], workspace.project)[:1]:
        parts = table.parts()
        nodes = [resource.node, *(node for _, node in trail(resource.node, cursor))]
        part = next((parts[node] for node in reversed(nodes) if node in parts), None)
        if isinstance(part, Route):
            yield _route(part, workspace, page)
        elif part:
            yield _virtual_host(part, page)


def _route(route: Route, workspace: Workspace, page: Page) -> Iterator[str]:
    target, *actions = aspects(effect_of(route), route.profile).values()
    title = "the default" if route.is_default else route.title
    yield from page.row("", f"{title} of {(route.virtual_host or route.table).title}")
    ways = _takes(route)
    if len(ways) > _MOST_WAYS:
        ways[_MOST_WAYS:] = [f"and {len(ways) - _MOST_WAYS:,} more"]
    yield from page.facts(("takes", text) for text in ways)
    yield from page.row("=> ", target)
    yield from page.facts(("does", action) for action in actions)
    yield ""
    if request := example_request(route):
        yield "A request that gets here:"
        choice = _choice(route, workspace)
        yield printable(f"  trafficlint dry-run {choice} {request_flags(request)}")
    else:
        yield "No request was found that gets here."


def _takes(route: Route) -> list[str]:
    if route.is_default:
        unlisted = f"hosts that no {route.table.host_noun} lists"
        return ["what no rule takes" if route.virtual_host else unlisted]
    if not route.label:
        return [way_text(route, match) for match in route.matches]
    return [*map(match_text, route.matches)] or ["any request"]


def _choice(route: Route, workspace: Workspace) -> str:
    """The arguments that single out the route's table."""
    path, table = route.resource.node.source.name, route.table
    name = table.resource.origin.address or table.name
    words = [f"./{path}" if path.startswith("-") else path]
    if name and len(tables_of(workspace.resources(), workspace.project)) > 1:
        words += ["--map", name]
    return shlex.join(words)


def _virtual_host(virtual_host: VirtualHost, page: Page) -> Iterator[str]:
    yield from page.row("", f"{virtual_host.title}, in the order tried")
    for route, match in virtual_host.order[:_MOST_WAYS]:
        yield from page.row(
            "  - ", f"{way_text(route, match)} => {target_text(route.action.effect)}"
        )
    if (others := len(virtual_host.order) - _MOST_WAYS) > 0:
        yield f"  and {count(others, 'more match', 'more matches')}"
    default = virtual_host.default
    target = target_text(default.action.effect) if default else "no route"
    yield from page.row("  - ", f"otherwise => {target}")
