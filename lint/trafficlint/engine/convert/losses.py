"""What a conversion cannot keep, each with its consequence."""

from collections.abc import Iterator, Sequence

from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.queues.retry import schedule_of
from trafficlint.queues.settings import API_RETENTION, QueueSettings, picked_burst
from trafficlint.sequences import grouped
from trafficlint.wording import duration, series

_BURST = "the burst size"


def _of_queue(queue: QueueSettings, format: str) -> Iterator[tuple[str, str]]:
    """Pairs of what is lost and what follows. Queues with the same pair share a line."""
    burst, rate = queue.burst.known, queue.rate.known
    if rate and burst != picked_burst(rate):
        effect = "more" if picked_burst(rate) > burst else "fewer"
        yield (
            _BURST,
            f"Cloud Tasks picks it from the rate at the next update, so {effect} tasks may start "
            "at once after a quiet spell",
        )
    elif rate and queue.from_queue_yaml:
        yield _BURST, "Cloud Tasks picks it from the rate, and will probably pick the same"
    if (retention := queue.retention.value) and retention != API_RETENTION:
        consequence = (
            "a queue that exists keeps it, but a new one deletes tasks after "
            f"{duration(API_RETENTION)}"
        )
        schedule = schedule_of(queue)
        if schedule and schedule.gives_up_after > API_RETENTION:
            consequence += ", and so stops retrying them then"
        yield f"the retention of {duration(retention)}", consequence
    if queue.node["tombstoneTtl"]:
        yield "tombstoneTtl", "on a new queue, a task's name can be used again sooner or later"
    if queue.node["acl"]:
        yield "the acl", "grant those accounts the Cloud Tasks Enqueuer role instead"
    if queue.paused.value and format == "json":
        yield "the pause", "the API ignores `state` in a request, so call its `pause` method"
    if rate == 0:
        yield (
            "the rate of 0",
            "it is written as a pause; a queue that exists keeps its earlier rate, and a new one "
            "runs at 500/s once it is resumed",
        )
    uri = queue.http_target["uriOverride"]
    if format == "gcloud" and uri and (uri["pathOverride"].absent or uri["queryOverride"].absent):
        yield (
            "a task's own path and query",
            "gcloud sends an empty override for each that is left out, which may clear it",
        )


def losses(queues: Sequence[QueueSettings], format: str) -> Iterator[str]:
    names = grouped((loss, queue.name) for queue in queues for loss in _of_queue(queue, format))
    for (what, consequence), losers in names.items():
        yield f"{what} ({series(losers, most=4)}): {consequence}"
    files = (queue.resource for queue in queues if isinstance(queue.resource, QueueFile))
    for file in dict.fromkeys(files):
        if limit := file.node["total_storage_limit"]:
            yield (
                f"the storage limit of {limit.value} ({limit.span.location}): Cloud Tasks has "
                "no such limit, so nothing caps the size of a backlog"
            )
