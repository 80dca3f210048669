"""A queue's dry run for programs. Times are seconds, and what is not known is null."""

from itertools import islice

from trafficlint.engine.dry_run.queue_run import QueueRun
from trafficlint.journey.model import Journey, Way
from trafficlint.output.json_values import Json, known, place_json, share_json, switch_json
from trafficlint.queues.backlog import Backlog
from trafficlint.queues.dispatch import Dispatch
from trafficlint.queues.outage import Outage
from trafficlint.queues.settings import QueueSettings
from trafficlint.queues.target import target_of
from trafficlint.routing.describe import route_text

_MOST_WAYS = 50


def _target(queue: QueueSettings) -> Json | None:
    target = target_of(queue)
    if target.is_empty or queue.is_pull:
        return None
    result: Json = {part: known(override.value) for part, override in target.parts.items()}
    if "port" in target.parts:
        result["port"] = target.parts["port"].node.integer
    return result | {
        "headers": {name: str(override.value) for name, override in target.headers.items()},
        "token": target.token and str(target.token.value),
        "only_fills_in": target.only_fills_in,
    }


def _way(journey: Journey, way: Way) -> Json:
    limits = [] if way.dead_end else [journey.deadline, *way.limits]
    return {
        "route": way.route and route_text(way.route),
        **place_json(way.route.place.place if way.route else None),
        "dead_end": way.dead_end or None,
        "backends": [share_json(b.name, b.share) for b in way.backends],
        "handlers": [
            {
                "name": handler.name,
                **place_json(handler.head.place),
                "concurrency": known(handler.concurrency.value),
                "max_instances": known(handler.instances.value),
            }
            for handler in way.handlers
        ],
        "limits": [
            {
                "seconds": known(limit.seconds),
                "set_by": limit.owner,
                **place_json(limit.node.place if limit.is_written else None),
            }
            for limit in limits
        ],
        "tries": known(way.tries),
    }


def _journey(journey: Journey) -> Json:
    limit, handler = journey.first_limit, journey.ways.handler
    # With many routes to pick from, each queue would repeat all their backends.
    shares = islice(journey.ways.shares.items(), _MOST_WAYS if len(journey.ways) > 1 else None)
    return {
        "url": known(journey.address.url),
        "map": journey.table and journey.table.name,
        "backends": [share_json(name, share) for name, share in shares],
        "handler": handler and handler.name,
        "deadline": limit and limit.seconds,
        "deadline_set_by": limit and limit.owner,
        "max_hits": journey.max_hits,
        "depends_on": journey.depends_on or None,
        "ways": [_way(journey, way) for way in journey.ways[:_MOST_WAYS]],
    }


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
        "target": _target(queue),
        "journey": run.journey and _journey(run.journey),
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
