"""Where a queue sends its tasks, and one task's journey, for people."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from trafficlint.engine.dry_run.queue_run import QueueRun
from trafficlint.journey.model import Journey, Way, WayBackend
from trafficlint.kinds.handler import Figure, Handler
from trafficlint.output.layout import Page, short_location
from trafficlint.output.queues.rows import answer_rows
from trafficlint.queues.request_fields import APP_ENGINE_PARTS
from trafficlint.queues.target import QueueTarget, target_of
from trafficlint.routing.describe import amount_text, aspects, route_text, target_text
from trafficlint.secrecy import redacted
from trafficlint.tree import Node, Unknown
from trafficlint.wording import count, duration, number, percent, series

_MOST_WAYS = 6
_MOST_NAMES = 4


def _hop(word: str, text: str, node: Node | None, page: Page) -> Iterator[str]:
    place = "" if node is None else short_location(node.place)
    # What the command line gives has no line.
    return page.row(f"  {word:<9}", text, re.sub(r"^(--[a-z]+):1$", r"\1", place))


def _without_override(run: QueueRun) -> str:
    if run.queue.resource.origin.is_update:
        return "this update sets no override, so the live queue decides"
    what = "service" if run.queue.from_queue_yaml else "URL"
    return f"the queue overrides nothing, so each task chooses its {what}"


def target_section(run: QueueRun, page: Page) -> Iterator[str]:
    yield page.paint("Where its tasks go", "bold")
    target = target_of(run.queue)
    if target.is_empty:
        yield from page.row("  ", _without_override(run))
        return
    for part, (value, node) in target.parts.items():
        yield from _hop(part, redacted(str(value)) or "cleared", node, page)
    for name, (value, node) in target.headers.items():
        yield from _hop("header", f"{name}: {value}", node, page)
    if target.token:
        yield from _hop("token", str(target.token.value), target.token.node, page)
    if remark := _remark(target, run):
        yield from page.row("  ", remark, styles=("dim",))


def _remark(target: QueueTarget, run: QueueRun) -> str:
    if target.only_fills_in:
        return "IF_NOT_EXISTS: a part of the URL is used only where the task's has none"
    if run.queue.resource.origin.is_update:
        return "the live queue may override more"
    if target.parts.keys() & APP_ENGINE_PARTS and not run.queue.from_queue_yaml:
        return "this routes App Engine tasks; an HTTP task chooses its own URL"
    left = [part for part in ("host", "path") if part not in target.parts]
    return f"each task chooses its {series(left)}" if left and not run.queue.from_queue_yaml else ""


def target_summary(run: QueueRun) -> str:
    """One line for the overview. Empty if the queue overrides nothing."""
    if whole := run.queue.http_target.unknown:
        return f"depends on {whole}"
    target = target_of(run.queue)
    parts = {part: str(override.value) for part, override in target.parts.items()}
    method, query = parts.pop("method", ""), parts.pop("query", None)
    phrases = [f"{part} {value or 'cleared'}" for part, value in parts.items()]
    journey = run.journey
    if journey:
        phrases = [f"{method} {journey.address.url}".lstrip()]
        phrases += [f"{part} {parts[part]}" for part in APP_ENGINE_PARTS if part in parts]
    elif method:
        phrases.append(f"method {method}")
    if query is not None and not (journey and "?" in str(journey.address.path)):
        phrases.append(f"query {redacted(query) or 'cleared'}")
    phrases += [f"header {name}" for name in target.headers]
    phrases += [str(target.token.value).partition(",")[0]] if target.token else []
    text = ", ".join(phrases) + (" (IF_NOT_EXISTS)" if target.only_fills_in else "")
    if journey and journey.ways and not journey.is_assumed:
        stops = [f"backend {_some_backends(journey)}"] if journey.ways.shares else []
        stops += [journey.ways.handler.title] if journey.ways.handler else []
        text += "".join(f" => {stop}" for stop in stops or [journey.ways[0].dead_end] if stop)
    return text


def _some_backends(journey: Journey) -> str:
    names = [*map(str, islice(journey.ways.shares, _MOST_NAMES))]
    if more := len(journey.ways.shares) - len(names):
        names.append(f"{more:,} more")
    return series(names, "or")


def _figure(figure: Figure, noun: str, text: str) -> str:
    if isinstance(figure.value, Unknown):
        return f"its {noun} depends on {figure.value}"
    return text.format(number(figure.value or 0)) + (" (default)" if figure.node.absent else "")


def _handler(handler: Handler, page: Page) -> Iterator[str]:
    text = _figure(handler.concurrency, "concurrency", "{} at once per instance")
    if handler.instances.value:
        text += f", {_figure(handler.instances, 'scale', 'instances up to {}')}"
    return _hop("handler", f"{handler.title}: {text}", handler.head, page)


def _backends(backends: Sequence[WayBackend], page: Page) -> Iterator[str]:
    for name, share, service, handlers in backends:
        text = f"{amount_text(share, percent)} {name}" if len(backends) > 1 else str(name)
        text += "" if service else ", which is not in this project"
        yield from _hop("backend", text, service.head if service else None, page)
        for handler in handlers:
            yield from _handler(handler, page)


def _way(journey: Journey, way: Way, page: Page) -> Iterator[str]:
    if way.route:
        actions = aspects(way.effect, way.route.profile).items()
        shown = [text for field, text in actions if field in ("rewrite", "retry", "abort")]
        text = "; ".join([route_text(way.route), *shown])
        yield from _hop("route", text, way.route.place, page)
        if isinstance(way.tries, int) and way.tries > 1 and not way.effect.retry:
            built_in = f"the load balancer tries a {journey.address.method} again on 502 to 504"
            yield from _hop("", built_in, None, page)
        yield from _backends(way.backends, page)
    elif way.handlers:
        yield from _handler(way.handlers[0], page)
    if way.dead_end:
        return
    for index, limit in enumerate([journey.deadline, *way.limits]):
        if isinstance(limit.seconds, Unknown):
            text = f"{limit.title} depends on {limit.seconds}"
        else:
            text = f"{duration(limit.seconds)}, {limit.title}{limit.basis}"
        node = limit.node if limit.is_written else None
        yield from _hop("" if index else "limits", text, node, page)


def _ways(ways: Sequence[Way], page: Page) -> Iterator[str]:
    for way in ways[:_MOST_WAYS]:
        if way.route:
            text = f"{route_text(way.route)} => {target_text(way.effect)}"
            yield from _hop("route", text, way.route.place, page)
        else:
            yield from _hop("route", "otherwise none", None, page)
    if more := len(ways[_MOST_WAYS:]):
        yield from _hop("", f"and {more:,} more", None, page)


def _hits(journey: Journey) -> str:
    hits, tries = journey.max_hits, {way.tries for way in journey.ways}
    if hits is None:
        return ""
    text = f"a failing task runs the handler {'once' if hits == 1 else f'up to {hits:,} times'}"
    if len(tries) == 1 and tries != {1}:
        text += f" ({count(journey.attempts or 0, 'attempt')}, each tried {tries.pop()} times)"
    return text


def _verdict(run: QueueRun) -> str:
    journey = run.journey
    assert journey is not None
    if journey.ways and all(way.dead_end for way in journey.ways):
        fails = ", and every attempt fails" if all(way.always_fails for way in journey.ways) else ""
        return f"{journey.ways[0].dead_end}: no handler runs{fails}"
    limit = journey.first_limit
    clauses = [f"the way depends on {journey.depends_on}"] if journey.depends_on else []
    if limit:
        after = amount_text(limit.seconds, duration)
        clauses.append(f"{limit.title} ends an attempt after {after}")
    elif not clauses:
        clauses.append("the first limit is not known")
    return "; ".join(filter(None, [*clauses, _hits(journey)]))


def journey_section(run: QueueRun, journey: Journey, page: Page) -> Iterator[str]:
    yield page.paint("The journey", "bold")
    address, table = journey.address, journey.table
    yield from _hop("request", f"{address.method} {address.url}", address.node, page)
    if table:
        yield from _hop("map", table.name or table.title, table.resource.head, page)
    if len(journey.ways) == 1:
        yield from _way(journey, journey.ways[0], page)
    else:
        yield from _ways(journey.ways, page)
    if journey.ways or journey.depends_on:
        yield from answer_rows(run, _verdict, page)
    else:
        text = "no URL map or handler in this project is known to serve the host"
        yield from page.row("=> ", text)
