"""Commands that change a resource which another file, or another job, defines."""

from collections.abc import Sequence
from functools import partial

from trafficlint.dialects.document import Update
from trafficlint.dialects.gcloud.steps import Step
from trafficlint.model.resource import Resource
from trafficlint.tree import Node

_RATE, _BURST = ("rateLimits", "maxDispatchesPerSecond"), ("rateLimits", "maxBurstSize")


def update_of(resource: Resource, steps: Sequence[Step]) -> Update:
    """`resource` is what the steps make of a resource that is not known."""
    return Update(resource, steps[0].at, partial(_applied, steps))


def _applied(steps: Sequence[Step], node: Node) -> Node:
    for step in steps:
        # Cloud Tasks works out the burst size anew from the rate.
        mask = [*step.mask, _BURST] if _RATE in step.mask else step.mask
        after, edited = step._replace(mask=mask).applied_to(node)
        # The definition may have been written or exported after this edit was first made.
        if not (edited and (edited.is_repeated or _repeats_a_name(after))):
            node = after
    return node


def _repeats_a_name(node: Node) -> bool:
    names = [matcher["name"].partial_text for matcher in node["pathMatchers"].items if matcher]
    return len({*names}) < len(names)
