"""What changes in how a queue runs, whichever formats define it before and after."""

from collections.abc import Iterable, Iterator
from typing import Any

from trafficlint.analysis.diff.changes import Change, depends_on, doubt_between, is_untraced
from trafficlint.analysis.diff.fields import (
    Field,
    FieldPath,
    FieldValues,
    field_changes,
    field_name,
    flatten,
)
from trafficlint.analysis.diff.live import is_live
from trafficlint.model.resource import LIVE, Resource
from trafficlint.queues.request_fields import LONGEST_HTTP_DEADLINE
from trafficlint.queues.retry import Schedule, schedule_of
from trafficlint.queues.settings import (
    LIVE_QUEUE,
    UNLIMITED,
    Basis,
    QueueSettings,
    RetrySettings,
    Setting,
    unknown_causes,
)
from trafficlint.tree import ABSENT, Text, Unknown
from trafficlint.wording import duration

STATE, RUNNING, PAUSED = "state", "running", "paused"
_HTTP, _APP_ENGINE, _LOGGING = "httpTarget", "appEngineRoutingOverride", "stackdriverLoggingConfig"
GIVES_UP, RETENTION = "gives up after", "retention"
ASPECTS = {
    "max_dispatches_per_second": "rate",
    "max_burst_size": "burst size",
    "max_concurrent_dispatches": "concurrency",
    "max_attempts": "attempt limit",
    "max_retry_duration": "age limit",
    "min_backoff": "first wait",
    "max_backoff": "longest wait",
    "max_doublings": "doublings",
}
_DEFAULTS = {
    "httpTarget.httpMethod": "HTTP_METHOD_UNSPECIFIED",
    "httpTarget.uriOverride.uriOverrideEnforceMode": "ALWAYS",
    "stackdriverLoggingConfig.samplingRatio": 0,
}
_SAFE_ORDER = "change the routing in this order: pause {}, update it, wait a minute, resume it"
_CLEAR_TARGET = (
    "a deploy leaves the old target on a queue that exists; clear it with "
    "gcloud tasks queues update --clear-routing-override"
)


def is_deploy(old: QueueSettings, new: QueueSettings) -> bool:
    """Whether a queue.yaml is put over a saved copy of the live queue."""
    return is_live(old.resource) and new.from_queue_yaml


def drops_target(old: QueueSettings, new: QueueSettings) -> bool:
    """`target` is the one key of queue.yaml that a deploy does not reset when it is left out."""
    return new.from_queue_yaml and new.app_engine_routing.absent and bool(old.app_engine_routing)


def _resumes(file: Resource) -> bool:
    return file.node["resume_paused_queues"].text != "False"


def _paused_after(old: QueueSettings, update: QueueSettings) -> Setting[bool]:
    """A `resume` is reported as a step of its own."""
    if update.resource.origin.paused is not None:
        return update.paused
    if old.resource.origin.is_update and old.resource.origin.paused is not None:
        # Both sides are scripts, and only the old one has the `pause`.
        return update.paused._replace(value=None, basis=Basis.UNKNOWN, remark=LIVE_QUEUE)
    return old.paused


def _applied(old: QueueSettings, new: QueueSettings) -> QueueSettings:
    """The new side, with the settings that applying it would leave as they are."""
    if new.resource.origin.is_update:

        def kept(before: Setting[Any], after: Setting[Any]) -> Setting[Any]:
            return before if after.node.absent and after.value is None else after

        pairs: Iterable[tuple[Any, Any]] = zip(old.retry, new.retry, strict=True)
        retry = RetrySettings(*(kept(*pair) for pair in pairs))
        rate, burst = kept(old.rate, new.rate), kept(old.burst, new.burst)
        slots = kept(old.concurrency, new.concurrency)
        is_pull = old.is_pull if new.node["type"].absent else new.is_pull
        retention = old.retention if new.retention.node.absent else new.retention
        new = new._replace(is_pull=is_pull, retention=retention, paused=_paused_after(old, new))
        return new._replace(retry=retry, rate=rate, burst=burst, concurrency=slots)
    if is_deploy(new, old) and new.retention.basis is Basis.DEFAULT:
        new = new._replace(retention=old.retention)
    if not new.from_queue_yaml:
        # A rate of 0 is how queue.yaml says that a queue is paused.
        return new._replace(rate=old.rate) if old.rate.value == 0 and new.paused.value else new
    if new.paused.value:
        new = new._replace(rate=old.rate)
    elif not _resumes(new.resource):
        new = new._replace(paused=old.paused)
    if is_deploy(old, new):
        new = new._replace(retention=old.retention, http_target=old.http_target)
        if drops_target(old, new):
            new = new._replace(app_engine_routing=old.app_engine_routing)
    return new


def _doubt(before: Setting[Any], after: Setting[Any]) -> str | None:
    """None if the two are the same, and empty if they surely differ."""
    if before.value is not None and after.value is not None:
        return None if before.value == after.value else ""
    vague = depends_on(unknown_causes(before, after))
    if (before.value, before.remark) != (after.value, after.remark):
        return vague
    was, now = before.node.unknown, after.node.unknown
    if was and now:
        return None if was == now and not is_untraced(now) else doubt_between([was], [now]) or vague
    return None if before.node.plain() == after.node.plain() else vague


def _shown(queue: QueueSettings, name: str) -> str:
    setting = queue.numbers[name]
    if setting.value is None:
        return setting.remark
    if setting.basis is Basis.ASSUMED:
        return f"picked by Cloud Tasks, probably {setting.value}"
    return queue.shown(name) + (" (default)" if setting.basis is Basis.DEFAULT else "")


def _state(queue: QueueSettings) -> str:
    paused = queue.paused
    if paused.value is None:
        return paused.remark
    return PAUSED if paused.value else RUNNING


def _has_own_burst(old: QueueSettings, new: QueueSettings) -> bool:
    """Outside queue.yaml, the burst size follows from the rate."""
    are_both_live = is_live(old.resource) and is_live(new.resource)
    if are_both_live or old.from_queue_yaml or new.from_queue_yaml:
        return True
    return any(q.burst.basis is Basis.WRITTEN and not is_live(q.resource) for q in (old, new))


def guessed_burst(old: QueueSettings, new: QueueSettings) -> int | None:
    """The burst size, if it is taken to be unchanged only on a guess at what Google picks."""
    is_guess = Basis.ASSUMED in (old.burst.basis, new.burst.basis) and _has_own_burst(old, new)
    return new.burst.value if is_guess and old.burst.value == new.burst.value else None


def _timeline(schedule: Schedule) -> object:
    """Waits never shrink and follow one formula, so these settle them all."""
    return schedule.attempts, schedule.last_attempt_at, schedule.waits()


def _is_idle(name: str, schedule: Schedule) -> bool:
    """Whether one of the two limits never decides, however long the attempts take."""
    attempts, age = schedule.policy.max_attempts, schedule.policy.max_retry_duration
    if name == "max_retry_duration":
        return attempts != UNLIMITED and age <= schedule.backoff.time_of(attempts)
    slowest = attempts * LONGEST_HTTP_DEADLINE + schedule.backoff.time_of(max(attempts, 1))
    return bool(age) and (attempts in (UNLIMITED, 1) or slowest <= age)


def _has_no_effect(name: str, was: Schedule | None, now: Schedule | None) -> bool:
    """Whether a retry setting may differ without a task ever noticing."""
    if not (was and now and name in RetrySettings._fields) or _timeline(was) != _timeline(now):
        return False
    is_limit = name in ("max_attempts", "max_retry_duration")
    return not is_limit or (_is_idle(name, was) and _is_idle(name, now))


def _numbers(old: QueueSettings, new: QueueSettings) -> Iterator[Change]:
    was, now = schedule_of(old), schedule_of(new)
    before, after = old.numbers, new.numbers
    names = [*ASPECTS] if not (old.is_pull or new.is_pull) else ["max_attempts"]
    for name in names:
        if name == "max_burst_size" and not _has_own_burst(old, new):
            continue
        doubt = _doubt(before[name], after[name])
        if doubt is not None and not _has_no_effect(name, was, now):
            yield Change((ASPECTS[name],), _shown(old, name), _shown(new, name), doubt)
    lives = old.retention, new.retention
    if any(each.node for each in lives) and (doubt := _doubt(*lives)) is not None:
        old_life, new_life = (duration(each.value) if each.value else each.remark for each in lives)
        yield Change((RETENTION,), old_life, new_life, doubt)
    if was and now and (was.attempts, was.gives_up_after) != (now.attempts, now.gives_up_after):
        yield Change((GIVES_UP,), was.summary, now.summary)


def _targets(queue: QueueSettings, others: Iterable[str]) -> dict[FieldPath, Field]:
    fields = dict(flatten(queue.http_target, (_HTTP,)))
    for part, field in (("pathOverride", "path"), ("queryOverride", "queryParams")):
        # An empty override clears that part of the URL.
        if queue.http_target["uriOverride"][part].is_mapping:
            fields.setdefault((_HTTP, "uriOverride", part, field), Field("empty"))
    fields.update(flatten(queue.app_engine_routing, (_APP_ENGINE,)))
    fields.pop((_APP_ENGINE, "host"), None)
    for key in others:
        fields.update(flatten(queue.node[key], (key,)))
    return fields


def _target_changes(old: QueueSettings, new: QueueSettings) -> Iterator[Change]:
    others: tuple[str, ...] = ()
    if old.from_queue_yaml == new.from_queue_yaml:
        others = ("acl",) if new.from_queue_yaml else (_LOGGING, "tombstoneTtl")
    before, after = _targets(old, others), _targets(new, others)
    if new.resource.origin.is_update:
        after = before | after
    rest = LIVE if old.resource.origin.is_update else None
    spell = new.resource.origin.spell
    sides = FieldValues(before, _DEFAULTS, rest), FieldValues(after, _DEFAULTS)
    for change in field_changes(sides, (old.resource, new.resource)):
        field = change.aspects[0]
        is_url = field.startswith(field_name((_HTTP, "uriOverride"), spell))
        if (is_url or field == spell(_HTTP)) and not new.resource.origin.reroutes_safely:
            change = change._replace(advice=(_SAFE_ORDER.format(new.name or "the queue"),))
        elif field.startswith(_APP_ENGINE) and drops_target(old, new):
            change = change._replace(advice=(_CLEAR_TARGET,))
        yield change


def _mode(queue: QueueSettings) -> Text:
    written = queue.node.fields.get("mode" if queue.from_queue_yaml else "type", ABSENT)
    return written.unknown or ("pull" if queue.is_pull else "push")


def queue_changes(old: QueueSettings, new: QueueSettings) -> list[Change]:
    new = _applied(old, new)
    changes, was, now = [], _mode(old), _mode(new)
    if was != now:
        causes = [str(mode) for mode in (was, now) if isinstance(mode, Unknown)]
        changes.append(Change(("mode",), str(was), str(now), depends_on(causes)))
    # In queue.yaml the state comes from the rate, which has a line of its own.
    doubt = _doubt(old.paused, new.paused)
    if doubt == "" or (doubt and not (old.from_queue_yaml or new.from_queue_yaml)):
        changes.append(Change((STATE,), _state(old), _state(new), doubt))
    return [*changes, *_numbers(old, new), *_target_changes(old, new)]


def _file_settings(file: Resource) -> FieldValues:
    fields = dict(flatten(file.node["total_storage_limit"], ("total_storage_limit",)))
    resumes = file.node["resume_paused_queues"]
    if not resumes.absent:
        fields["resume_paused_queues",] = Field(resumes.unknown or _resumes(file))
    if unknown := tuple(entry.unknown for entry in file.node["queue"].items if entry.unknown):
        fields["queue",] = Field(unknown)
    return FieldValues(fields, {"resume_paused_queues": True})


def queue_file_changes(old: Resource, new: Resource) -> list[Change]:
    """What changes in a queue.yaml outside its queues."""
    return [*field_changes((_file_settings(old), _file_settings(new)), (old, new))]
