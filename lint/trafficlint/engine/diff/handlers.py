"""Compare the limits that Cloud Run services and functions put on tasks."""

from collections.abc import Iterator
from functools import lru_cache

from trafficlint.analysis.diff.changes import Change, doubt_between
from trafficlint.checks.journey.subjects import reached_handlers
from trafficlint.engine.diff.assignments import assignments, variables_in
from trafficlint.engine.diff.pairs import Unit
from trafficlint.engine.diff.sides import Side
from trafficlint.engine.diff.unread import Unread
from trafficlint.journey.follow import follow
from trafficlint.kinds.handler import Handler
from trafficlint.kinds.queue import Queue
from trafficlint.model.project import Project, once_per_project
from trafficlint.model.resource import Resource
from trafficlint.queues.settings import queues_of
from trafficlint.routing.describe import amount_text
from trafficlint.routing.effect import unknowns_in
from trafficlint.sequences import grouped
from trafficlint.source import HCL, SHELL
from trafficlint.wording import duration, number
from trafficlint.workspace.workspace import Workspace

Namesakes = list[tuple[Resource, Workspace]]
_FIGURES = {"timeout": duration, "concurrency": number, "instances": number}


def handler_changes(old: Unit, new: Unit) -> Iterator[Change]:
    """The limits of the handler that a queue's tasks reach on both sides."""
    projects = old.item.project, new.item.project
    first, second = (follow(unit.queue, None, unit.item.project) for unit in (old, new))
    if not (first and second):
        return
    before, after = first.ways.handler, second.ways.handler
    is_same_way = (first.address.url, first.ways.shares) == (second.address.url, second.ways.shares)
    if is_same_way and bool(before) != bool(after) and all(p.all(Handler) for p in projects):
        titles = [each.title if each else "not found" for each in (before, after)]
        yield Change(("handler",), titles[0], titles[1], "it may be defined elsewhere")
    if not (before and after) or before.name != after.name:
        return
    for name, render in _FIGURES.items():
        was, now = getattr(before, name).value, getattr(after, name).value
        if was != now:
            texts = [amount_text(each, render) if each else "not set" for each in (was, now)]
            doubt = doubt_between(unknowns_in(was), unknowns_in(now))
            yield Change((f"handler {name}",), texts[0], texts[1], doubt)


def edited_handlers(old: Side, new: Side) -> tuple[list[Unread], list[str]]:
    """The edits that `handler_changes` does not show: undecided parts, and assumptions."""
    before, undecided, assumptions = _handlers(old), [], []
    for title, now in _handlers(new).items():
        was, (handler, workspace) = before.get(title, now), now[0]
        if _figures(was) != _figures(now):
            is_unseen = title not in _titles_behind_queues(workspace.project)
        else:
            is_unseen = was is not now and _settings(was, old.top) != _settings(now, new.top)
        if is_unseen and title in {each.title for each in reached_handlers(workspace.project)}:
            span, what = handler.head.place, f"the limits of {title}"
            text = f"{span.location}: {what} may have changed, and tasks reach it"
            undecided.append(Unread(text, what, span))
        elif is_unseen:
            assumptions.append(f"no task reaches {title}, whose limits may have changed")
    return undecided, assumptions


def _handlers(side: Side) -> dict[str, Namesakes]:
    found = ((each, workspace) for workspace in side.workspaces for each in workspace.handlers())
    return grouped((each.title, (each, workspace)) for each, workspace in found)


def _figures(handlers: Namesakes) -> list[object]:
    return [getattr(handler, name).value for handler, _ in handlers for name in _FIGURES]


def _settings(handlers: Namesakes, top: str) -> list[str]:
    """Digests of the lines that may fill in their limits, such as a build's `--substitutions`."""
    digests: list[str] = []
    for handler, workspace in handlers:
        # The variables of scripts and of Terraform are followed, so the figures show an edit.
        if handler.node.source.syntax not in (SHELL, HCL):
            nodes = (getattr(handler, name).node for name in _FIGURES)
            names = {name for node in nodes for name in variables_in(node.span.text)}
            digests += _lines_setting(frozenset(names), workspace, top)
    return digests


@lru_cache(maxsize=64)
def _lines_setting(names: frozenset[str], workspace: Workspace, top: str) -> list[str]:
    """Many services use the same names, and each search reads the whole project."""
    return [line.digest for line in assignments({*names}, workspace, top)]


@once_per_project
def _titles_behind_queues(project: Project) -> set[str]:
    journeys = (follow(queues_of(queue)[0], None, project) for queue in project.all(Queue))
    return {journey.ways.handler.title for journey in journeys if journey and journey.ways.handler}
