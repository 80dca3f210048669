"""What `gcloud app deploy queue.yaml` refuses once the file has parsed, or deploys differently."""

import re
from collections.abc import Iterator

from trafficlint.checks.queues.each_queue import each_queue, queues_in
from trafficlint.checks.rule import rule
from trafficlint.edits import remove_field, replace_value
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.queue_yaml import DEPLOY_REFUSES, QueueFile
from trafficlint.model.project import Project
from trafficlint.queues.settings import MAX_CONCURRENCY, Basis, QueueSettings
from trafficlint.sequences import repeats
from trafficlint.tree import Node
from trafficlint.wording import duration, quote, series

_PUSH_KEYS = ("rate", "bucket_size", "max_concurrent_requests", "target")
_PUSH_RETRY_KEYS = ("task_age_limit", "min_backoff_seconds", "max_backoff_seconds", "max_doublings")
_YAML_1_1 = {
    "(?i)y|n|yes|no|on|off|true|false": "YAML 1.1 reads it as a boolean",
    r"[-+]?0[0-7]+": "YAML 1.1 reads a leading 0 as octal",
    r"[-+]?\d+(:\d+)+(\.\d*)?": "YAML 1.1 reads it in base 60",
}


@rule(QueueFile)
@each_queue
def missing_queue_rate(queue: QueueSettings) -> Iterator[Finding]:
    mode = queue.node["mode"]
    if queue.rate.node.absent and (mode.absent or mode.text == "push"):
        yield found(
            queue.node,
            f"{queue.title} is a push queue with no `rate`",
            label=DEPLOY_REFUSES,
            help="add a rate such as `rate: 5/s`, or `mode: pull` if workers lease its tasks",
        )


@rule(QueueFile)
@each_queue
def pull_queue_setting(queue: QueueSettings) -> Iterator[Finding]:
    if not queue.is_pull:
        return
    entry, retry = queue.node, queue.node["retry_parameters"]
    nodes = [*(entry[key] for key in _PUSH_KEYS), *(retry[key] for key in _PUSH_RETRY_KEYS)]
    if barred := sorted(filter(None, nodes), key=lambda node: node.start):
        names = series([f"`{node.key}`" for node in barred])
        yield found(
            barred[0].key_span,
            f"{queue.title} is a pull queue, so it cannot have {names}",
            label=DEPLOY_REFUSES,
            related=[(entry["mode"], "the mode is set here")],
            help="a pull queue takes only `name`, `mode`, `acl` and `task_retry_limit`",
            fix=remove_field(barred[0]) if len(barred) == 1 else None,
        )


@rule(QueueFile)
def empty_queue_list(file: QueueFile, project: Project) -> Iterator[Finding]:
    queues = file.node["queue"]
    if not queues.items:
        yield found(
            queues or file.node,
            "queue.yaml lists no queue",
            label="deploying it pauses every queue but default",
            help="list every queue of the project under `queue`, or delete the file",
        )


@rule(QueueFile)
def duplicate_queue(file: QueueFile, project: Project) -> Iterator[Finding]:
    named = (queue for queue in queues_in(file, project) if queue.node["name"])
    for queue, first in repeats(named, lambda queue: queue.node["name"].value):
        yield found(
            queue.node["name"],
            f"{queue.title} is listed twice",
            label="a deploy applies both entries, this one last",
            related=[(first.node["name"], "first listed here")],
            help="keep one entry, or rename one",
        )


def _misreading(node: Node) -> str | None:
    """Why an unquoted scalar does not deploy as it reads."""
    written = node.span.text
    if written == str(node.value) or node.unknown or not re.fullmatch(r"[\w.:+-]+", written):
        return None
    reason = next((why for form, why in _YAML_1_1.items() if re.fullmatch(form, written)), None)
    if node.text is not None:
        return reason or "YAML reads it as a number"
    reason = reason or "the fraction is cut off"
    try:
        return reason if float(written) != node.value else None
    except ValueError:
        return None if re.match(r"[-+]?0[xb]", written) else reason


@rule(QueueFile)
def misread_value(file: QueueFile, project: Project) -> Iterator[Finding]:
    retyped = {id(node) for node, written in file.origin.converted if not isinstance(written, str)}
    for queue in queues_in(file, project):
        for node in (*queue.node.fields.values(), *queue.node["retry_parameters"].fields.values()):
            if node.number is None and id(node) not in retyped:
                continue
            if reason := _misreading(node):
                written, is_text = node.span.text, node.text is not None
                yield found(
                    node,
                    f"`{node.key}` is written {written} and deploys as {quote(node.value)}",
                    label=reason,
                    help="put it in quotes" if is_text else "write the number in plain digits",
                    fix=replace_value(node.holding(written), written) if is_text else None,
                )


@rule(QueueFile)
@each_queue
def adjusted_queue_setting(queue: QueueSettings) -> Iterator[Finding]:
    if queue.is_pull:
        return
    slots = queue.concurrency
    if slots.basis is Basis.CHANGED and slots.node.integer:
        is_low = slots.value == 1
        yield found(
            slots.node,
            f"`{slots.field}` is {slots.node.integer:,} and deploys as {slots.value:,}",
            label="one task runs at a time" if is_low else "gcloud lowers it to the maximum",
            help=f"use 1 to {MAX_CONCURRENCY:,}; there is no value for unlimited",
            fix=None if is_low else replace_value(slots.node, slots.value, safe=True),
        )
    least, most = queue.retry.min_backoff, queue.retry.max_backoff
    if most.basis is Basis.CHANGED and most.node.absent:
        yield found(
            least.node,
            f"every wait on {queue.title} is {duration(most.known)}, with no doubling",
            label=f"above the default `{most.field}`, which gcloud raises to match",
            help=f"set `{most.field}` to let the waits grow",
            at_most=Severity.NOTE,
        )


@rule(QueueFile)
@each_queue
def zero_rate_without_mode(queue: QueueSettings) -> Iterator[Finding]:
    if queue.rate.value == 0 and queue.node["mode"].absent:
        yield found(
            queue.rate.node,
            f"a rate of 0 pauses {queue.title} only if it exists already",
            label="gcloud creates a new queue without pausing it",
            help="add `mode: push`, and gcloud pauses a new queue too",
        )


@rule(QueueFile)
def ignored_queue_setting(file: QueueFile, project: Project) -> Iterator[Finding]:
    if limit := file.node["total_storage_limit"]:
        yield found(
            limit.key_span,
            f"`total_storage_limit` does not cap stored tasks at {limit.value}",
            label="gcloud app deploy never sends it",
            help="delete it",
            fix=remove_field(limit),
        )
    if acls := [acl for queue in queues_in(file, project) if (acl := queue.node["acl"])]:
        yield found(
            acls[0].key_span,
            "`acl` neither grants nor removes access",
            label="gcloud app deploy never sends it",
            related=[(acl.key_span, "nor this one") for acl in acls[1:]],
            help="grant access with gcloud tasks queues add-iam-policy-binding",
        )
