"""A queue's dry run for programs. Times are seconds, and what is not known is null."""

from trafficlint.engine.dry_run.queue_run import QueueRun
from trafficlint.output.json_values import Json, known, place_json, switch_json
from trafficlint.output.queues.journey_json import journey_json, target_json
from trafficlint.queues.backlog import Backlog
from trafficlint.queues.dispatch import Dispatch
from trafficlint.queues.outage import Outage


def _dispatch(sent: Dispatch) -> Json:
    return {
        "method": known(sent.method),
        "url": known(sent.url),
        "depends_on": sent.depends_on,
        "headers": {name: str(value) for name, value in sent.headers.items()},
        "dropped_headers": sent.dropped_headers,
        "token": sent.token or None,
        "body_bytes": sent.body_bytes,
        "deadline": sent.deadline,
        "replaced": [
            {"part": part, "before": str(before), "after": str(after), **place_json(node.place)}
            for part, before, after, node in sent.replaced
        ],
    }


def _backlog(backlog: Backlog) -> Json:
    return {
        "drained_after": round(backlog.drained_after, 6),
        "first_attempts_end": round(backlog.first_attempts_end, 6),
        "opening_burst": backlog.opening_burst,
        "steady_rate": backlog.steady_rate,
        "limited_by": backlog.limited_by,
        "dispatches": backlog.dispatches,
        "gave_up": backlog.gave_up,
        "expired": backlog.expired,
    }


def _outage(outage: Outage | None) -> Json:
    caught_up = outage and outage.caught_up_after
    return {
        "lost": outage and outage.lost,
        "expired": outage and outage.expired,
        "backlog": outage and outage.backlog,
        "peak_rate": outage and outage.peak_rate,
        "peak_in_flight": outage and outage.peak_in_flight,
        "caught_up_after": caught_up and round(caught_up, 6),
        "is_estimate": outage and outage.trace.group > 1,
    }


def queue_json(run: QueueRun) -> Json:
    """One item of `queues`. A pull queue has only an attempt limit, so the rest is null."""
    queue, schedule, used = run.queue, run.schedule, run.settings
    result: Json = {
        "name": queue.name,
        **place_json(queue.node.place),
        **switch_json(queue.resource),
        "mode": "pull" if queue.is_pull else "push",
        "paused": queue.paused.value,
        **{name: used[name].value if name in used else None for name in queue.numbers},
        "retention": queue.retention.value,
        "basis": {name: setting.basis for name, setting in used.items()},
        "attempts": schedule and schedule.attempts,
        "gives_up_after": schedule and schedule.gives_up_after,
        "decided_by": schedule and schedule.decided_by,
        "waits": schedule and schedule.waits(),
        "depends_on": run.depends_on,
        "target": target_json(queue),
        "journey": run.journey and journey_json(run.journey),
    }
    if run.dispatch:
        result["dispatch"] = _dispatch(run.dispatch)
    if run.load and run.load.outage:
        asked = {"duration": run.load.outage, "arrivals": run.load.arrivals}
        result["outage"] = asked | _outage(run.outage) | {"remedy": run.remedy}
    elif run.load:
        answer = _backlog(run.backlog) if run.backlog else {"drained_after": None}
        result["backlog"] = {
            "tasks": run.load.tasks,
            "latency": run.load.latency,
            "fail_rate": run.load.fail_rate,
            **answer,
        }
    if run.before:
        result["before"] = queue_json(run.before)
        result["warnings"] = [{"rule": f.rule, "message": f.message} for f in run.warnings]
    return result | {"assumptions": run.assumptions}
