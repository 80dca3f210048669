"""The routes of tables as a tree for people, and as JSON."""

from collections.abc import Iterator

from trafficlint.analysis.examples import example_request, request_text
from trafficlint.engine.dry_run.overview import Branch, branches_of
from trafficlint.output.json_values import Json, example_json, place_json, share_json, switch_json
from trafficlint.output.layout import Page, line_under, map_heading
from trafficlint.routing.describe import aspects, route_text
from trafficlint.routing.table import Route, Table

_WIDEST_COLUMN = 30
NO_EXAMPLE = "found no request that reaches it"


def route_phrases(route: Route) -> list[str]:
    """When it applies, its target, and then each thing that it does besides."""
    if not route.is_default:
        when = route_text(route)
    elif route.virtual_host:
        when = "otherwise"
    else:
        when = "any other host" if route.table.hosts else "any host"
    return [when, *aspects(route.action.effect, route.profile).values()]


def _routes(routes: list[Route], indent: str, table: Table, page: Page) -> Iterator[str]:
    phrases = [route_phrases(route) for route in routes]
    column = max((len(when) for when, *_ in phrases if len(when) <= _WIDEST_COLUMN), default=0)
    for route, (when, target, *actions) in zip(routes, phrases, strict=True):
        place = line_under(table.resource.node, route.place)
        if len(when) > column:
            yield from page.row(indent, when, place, hanging=f"{indent}  ")
            when, place = "", ""
        label = f"{indent}{when:{column}}  -> "
        yield from page.row(label, target, place, label_style=None, styles=("green",))
        for action in actions:
            yield from page.row(" " * len(label), action, styles=("dim",))
        if not route.is_default:
            request = example_request(route)
            if request is None and any(host.node.is_gap for host in table.hosts):
                # An unknown host rule may take any request, which says nothing of this route.
                continue
            hint = f"e.g. {request_text(request)}" if request else NO_EXAMPLE
            yield from page.row(" " * len(label), hint, styles=("dim",))


def branch_title(branch: Branch) -> str:
    title = ", ".join(branch.hosts)
    if not title and branch.virtual_host:
        title = f"{branch.virtual_host.noun} {branch.name}"
    return f"{title} ({branch.remark})" if title and branch.remark else title or branch.remark


def render_map(table: Table, page: Page) -> Iterator[str]:
    yield from map_heading(table, table.placement.platform, page)
    for branch in branches_of(table):
        place = line_under(table.resource.node, branch.node)
        yield from page.row("  ", branch_title(branch), place, styles=("cyan",))
        yield from _routes(branch.routes, "    ", table, page)
    if "*" in table.known_hosts and not table.profile.ignores("wildcardHost"):
        return
    if table.default:
        yield from _routes([table.default], "  ", table, page)
    else:
        fate = "does not resolve" if table.profile.is_proxyless else "has no route"
        yield page.paint(f"  any other host {fate}", "dim")


def _route_json(route: Route) -> Json:
    when, target, *actions = route_phrases(route)
    return {
        "when": when,
        "target": target,
        "backends": [share_json(b.name, b.share) for b in route.action.effect.backends],
        "actions": actions,
        "request": example_json(example_request(route)),
        **place_json(route.place.place),
    }


def map_json(table: Table) -> Json:
    return {
        "name": table.name,
        "kind": table.noun.lower().replace(" ", "-"),
        **place_json(table.resource.node.place),
        **switch_json(table.resource),
        "platform": table.placement.platform,
        "path_matchers": [
            {
                "name": branch.name,
                "hosts": branch.hosts,
                "remark": branch.remark or None,
                "routes": [_route_json(route) for route in branch.routes],
            }
            for branch in branches_of(table)
        ],
        "default": table.default and _route_json(table.default),
    }
