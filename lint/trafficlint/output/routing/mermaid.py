"""Queues, routes, services and handlers as a Mermaid flowchart."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from trafficlint.engine.dry_run.overview import branches_of
from trafficlint.engine.dry_run.queue_run import QueueRun
from trafficlint.journey.handlers import handlers_behind
from trafficlint.kinds.handler import Handler
from trafficlint.model.resource import Resource
from trafficlint.output.queues.journey_text import target_summary
from trafficlint.output.routing.overview import branch_title, route_phrases
from trafficlint.routing.describe import amount_text
from trafficlint.routing.services import services_of
from trafficlint.routing.table import Route, Table
from trafficlint.secrecy import redacted
from trafficlint.wording import duration, percent, printable

# Besides punctuation: what would start a list, a link, an icon or a directive.
_ACTIVE = r"[^a-zA-Z0-9 ,./=:%-]|^-|\.(?= )|(?<=www)\.|:(?! )|%(?=%)"

# A queue that may take more routes than this gets one arrow, to their map.
_MOST_ARROWS = 8
_HEXAGON = "{{{{{}}}}}"


@lru_cache(maxsize=256)
def _label(*lines: str) -> str:
    """Anything that Mermaid, Markdown or HTML could act on becomes a character code."""
    shown = (printable(redacted(line)) for line in lines)
    plain = (re.sub(_ACTIVE, lambda char: f"#{ord(char[0])};", line) for line in shown)
    return f'"{"<br>".join(plain) or " "}"'


class _Chart:
    """One map's part. Ids are numbered, so that users' names appear only in labels."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.ids: dict[object, str] = {}
        self.lines: list[str] = []

    def node(self, key: object, shape: str, *label: str) -> str:
        if key not in self.ids:
            self.ids[key] = f"{self.prefix}n{len(self.ids)}"
            self.lines.append(self.ids[key] + shape.format(_label(*label)))
        return self.ids[key]

    def edge(self, start: str, end: str, label: str = "", arrow: str = "-->") -> None:
        self.lines.append(f"{start} {arrow}{f'|{_label(label)}|' if label else ''} {end}")

    def route(self, route: Route) -> str:
        when, target, *actions = route_phrases(route)
        rule = self.node(route.written, "[{}]", when, *actions)
        effect = route.action.effect
        for backend in effect.backends:
            share = amount_text(backend.share, percent) if len(effect.backends) > 1 else ""
            self.edge(rule, self.node(backend.service, "[({})]", str(backend.name)), share)
        if mirror := effect.mirror:
            self.edge(rule, self.node(mirror.service, "[({})]", str(mirror.name)), arrow="-.->")
        if not effect.backends:
            self.edge(rule, self.node(target, "[/{}/]", target))
        return rule


def _map_chart(table: Table, prefix: str) -> _Chart:
    chart = _Chart(prefix)
    for index, branch in enumerate(branches_of(table)):
        hosts = chart.node(("hosts", index), "([{}])", branch_title(branch))
        for route in branch.routes:
            chart.edge(hosts, chart.route(route))
    if table.default:
        chart.route(table.default)
    return chart


def _switch(resource: Resource) -> list[str]:
    notes = [f"turned off by {variable}" for variable in resource.origin.turned_off_by]
    return [f"in {resource.environment}", *notes] if resource.environment else notes


def _handler_node(handler: Handler, around: _Chart) -> str:
    timeout = amount_text(handler.timeout.value or 0, duration)
    return around.node(handler, "[[{}]]", handler.title, f"timeout {timeout}")


def _link_handlers(table: Table, chart: _Chart, around: _Chart) -> None:
    links = {}
    for route in table.routes:
        for backend, service in zip(route.action.effect.backends, services_of(route), strict=True):
            if service and backend.service in chart.ids:
                links[chart.ids[backend.service]] = handlers_behind(service, table.project)
    for start, handlers in links.items():
        for handler in handlers:
            around.edge(start, _handler_node(handler, around))


def _link_queue(run: QueueRun, charts: dict[Resource, _Chart], around: _Chart) -> None:
    details = [run.schedule.summary] if run.schedule else []
    title = f"queue {run.queue.name}".strip()
    queue = around.node(id(run), _HEXAGON, title, *_switch(run.queue.resource), *details)
    journey = run.journey
    chart = charts.get(journey.table.resource) if journey and journey.table else None
    if journey and chart and journey.ways and not journey.is_assumed:
        if len(journey.ways) > _MOST_ARROWS:
            around.edge(queue, chart.prefix, f"any of {len(journey.ways):,} routes", arrow="-.->")
            return
        for way in journey.ways:
            if way.route and way.route.written in chart.ids:
                arrow = "-.->" if journey.depends_on else "==>"
                around.edge(queue, chart.ids[way.route.written], arrow=arrow)
    elif journey and journey.ways.handler and not journey.table:
        around.edge(queue, _handler_node(journey.ways.handler, around), arrow="==>")
    elif target := target_summary(run):
        around.edge(queue, around.node(target, "[/{}/]", target), arrow="==>")


def render_mermaid(tables: Sequence[Table], queues: Sequence[QueueRun]) -> Iterator[str]:
    yield "flowchart LR"
    charts, around = {}, _Chart("q")
    for index, table in enumerate(tables):
        chart = charts[table.resource] = _map_chart(table, f"m{index}")
        title = _label(table.name or table.noun, *_switch(table.resource))
        yield f"  subgraph {chart.prefix}[{title}]"
        yield from (f"    {line}" for line in chart.lines)
        yield "  end"
        _link_handlers(table, chart, around)
    for run in queues:
        _link_queue(run, charts, around)
    yield from (f"  {line}" for line in around.lines)
