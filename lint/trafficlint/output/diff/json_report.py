"""A diff for programs."""

from trafficlint.analysis.diff.changes import Change, RouteCase, RouteLabel
from trafficlint.engine.diff.compare import Diff
from trafficlint.engine.diff.entries import Entry
from trafficlint.engine.diff.unread import Unread
from trafficlint.output.diff.words import summary
from trafficlint.output.json_values import Json, example_json, place_json


def _route(label: RouteLabel) -> Json:
    return {"route": label.text, **place_json(label.span)}


def _case(case: RouteCase) -> Json:
    routes = {"before": _route(case.before), "after": _route(case.after)}
    return {"hosts": case.hosts, **routes, "request": example_json(case.request)}


def _change(entry: Entry, change: Change) -> Json:
    result = {
        "resource": entry.unit.name,
        "kind": entry.unit.kind,
        "environment": entry.unit.resource.environment,
        **place_json(entry.unit.span),
        "summary": summary(entry, change),
        "aspects": change.aspects,
        "before": change.before,
        "after": change.after,
        "advice": change.advice,
    }
    if change.queues:
        result["queues"] = change.queues
    if change.doubt:
        result["reason"] = change.doubt
    elif change.cases:
        result["request"] = example_json(change.cases[0].request)
    return result | {"cases": [*map(_case, change.cases)]} if change.cases else result


def _unread(unread: Unread) -> Json:
    summary = f"{unread.key} is not modelled" if unread.key else "a file was not read"
    place = place_json(unread.span) if unread.span else {}
    return {"resource": "", **place, "summary": summary, "reason": unread.text}


def diff_json(diff: Diff) -> Json:
    pairs = [(entry, change) for entry in diff.entries for change in entry.changes]
    undecided = [_change(entry, change) for entry, change in pairs if change.doubt]
    return {
        "same": diff.is_same,
        "compared": diff.compared,
        "changes": [_change(entry, change) for entry, change in pairs if not change.doubt],
        "undecided": [*undecided, *map(_unread, diff.unread)],
        "unread_unchanged": diff.unchanged,
        "ignored": dict(diff.ignored),
        "assumptions": diff.assumptions,
    }
