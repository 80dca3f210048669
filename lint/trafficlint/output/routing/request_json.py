"""A request's dry run for programs. A number that depends on an unknown value is null."""

from trafficlint.engine.dry_run.request_run import BackendRun, RequestRun
from trafficlint.output.json_values import Json, known, place_json, share_json, switch_json
from trafficlint.routing.attempts import Odds
from trafficlint.routing.ejection import Detection
from trafficlint.routing.header_edits import HeaderEdit, shown_value
from trafficlint.routing.outcome import Outcome


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _edit(edit: HeaderEdit) -> Json:
    fields = {field: str(value) for field, value in edit._asdict().items()}
    return fields | {"value": shown_value(edit.name, edit.value)}


def _backend(backend: BackendRun, in_flight: int | None) -> Json:
    delivery, affinity, breaker = backend.delivery, backend.affinity, backend.breaker
    result: Json = {
        **share_json(delivery.name, delivery.share),
        "headers": [[str(name), shown_value(name, value)] for name, value in delivery.headers],
        "defined_at": backend.service and place_json(backend.service.node.place),
    }
    if backend.service is None:
        return result
    result["balancing"] = [
        {
            "policy": _text(pick.policy),
            "custom_policies": [*map(str, pick.custom)],
            "clients": [*map(str, clients)],
        }
        for pick, clients in backend.picks
    ]
    result["affinity"] = affinity and {
        "kind": str(affinity.kind),
        "key": str(affinity.key) or None,
        "has_key": known(affinity.has_key),
        "obstacle": affinity.obstacle or None,
    }
    result["circuit_breaker"] = breaker and {
        "max_requests": known(breaker.limit),
        "refused": None if in_flight is None else known(breaker.refused(in_flight)),
    }
    result["outlier_detection"] = None
    if isinstance(detection := backend.detection, Detection):
        result["outlier_detection"] = {
            "interval": detection.interval,
            "first_ejection": detection.base_time,
            "longest_ejection": detection.longest_time,
            **(backend.ejection._asdict() if backend.ejection else {}),
        }
    return result


def _hop(outcome: Outcome) -> Json:
    return {
        "request": outcome.request.url,
        "outcome": outcome.kind,
        "status": known(outcome.status),
        "url": _text(outcome.url),
        "backends": [share_json(b.name, b.share) for b in outcome.backends],
    }


def request_json(run: RequestRun) -> Json:
    outcome, table, odds = run.outcome, run.outcome.table, run.odds
    effect, abort, retry = outcome.effect, outcome.abort, outcome.retry
    delay, mirror = effect.delay, effect.mirror
    return {
        **_hop(outcome),
        "map": {
            "name": table.name,
            **place_json(table.resource.node.place),
            **switch_json(table.resource),
        },
        "platform": table.profile.platform,
        "depends_on": _text(outcome.depends_on),
        "reason": outcome.reason or None,
        "backends": [_backend(backend, run.question.in_flight) for backend in run.backends],
        "redirects": [_hop(hop) for hop in run.redirects.hops],
        "loop": run.redirects.is_loop,
        "header_edits": [_edit(edit) for edit in effect.edits],
        "mirror": mirror and share_json(mirror.name, mirror.share),
        "delay": delay and {"share": known(delay.share), "seconds": known(delay.seconds)},
        "abort": abort and {"share": known(abort.share), "status": known(abort.status)},
        "deadline": known(outcome.deadline),
        "max_attempts": None if outcome.retrying_platforms else known(outcome.max_attempts),
        "retry": retry
        and {
            "conditions": [*map(str, retry.conditions)],
            "per_try_timeout": known(retry.per_try_timeout),
            "waits": [{"least": least, "most": most} for least, most in run.waits],
        },
        "failure_chance": odds.failure if isinstance(odds, Odds) else None,
        "attempts_per_request": odds.load if isinstance(odds, Odds) else None,
        "ignored": run.ignored,
        "trace": [
            {
                "subject": step.subject,
                "matched": known(step.holds),
                "reason": step.reason,
                **place_json(step.node.place),
            }
            for step in run.trace
        ],
        "assumptions": run.assumptions,
    }
