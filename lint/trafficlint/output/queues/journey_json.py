"""Where a queue sends its tasks, and one task's journey, for programs."""

from itertools import islice

from trafficlint.journey.model import Journey, Way
from trafficlint.output.json_values import Json, known, place_json, share_json
from trafficlint.queues.settings import QueueSettings
from trafficlint.queues.target import target_of
from trafficlint.routing.describe import route_text

_MOST_WAYS = 50


def target_json(queue: QueueSettings) -> Json | None:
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


def journey_json(journey: Journey) -> Json:
    limit, handler = journey.first_limit, journey.handler
    # With many routes to pick from, each queue would repeat all their backends.
    shares = islice(journey.shares.items(), _MOST_WAYS if len(journey.ways) > 1 else None)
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
