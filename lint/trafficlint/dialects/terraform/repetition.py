"""`count`, `for_each` and `dynamic`: the instances that they give, and the names that each sees."""

from trafficlint import limits
from trafficlint.dialects.terraform.configuration import iterator_of
from trafficlint.dialects.terraform.evaluate import Evaluator, Names
from trafficlint.dialects.terraform.unknowns import derived
from trafficlint.dialects.terraform.values import (
    EvaluationError,
    SetOf,
    Value,
    as_number,
    entries,
)
from trafficlint.limits import Budget, keep_within
from trafficlint.syntax.hcl import Block, Body


def repeated_by(block: Block) -> str | None:
    return next((word for word in ("count", "for_each") if word in block.body.attributes), None)


def _check_instances(amount: int, budget: Budget) -> None:
    keep_within(limits.TERRAFORM_INSTANCES, amount, "a block in it repeats more than", "times")
    budget.spend(4 * amount)


def repetitions(block: Block, amount: Value, budget: Budget) -> dict[str | int, Names] | None:
    """By each instance's key. None if the instances are not known."""
    span = block.head
    if repeated_by(block) == "count":
        try:
            number = max(int(as_number(amount.data)), 0)
        except EvaluationError:
            return None
        _check_instances(number, budget)
        return {i: {"count": Value({"index": Value(i, amount.span)}, span)} for i in range(number)}
    # An empty list may be a set or a map by its declared type.
    if not (isinstance(amount.data, dict | SetOf) or amount.data == []):
        return None
    _check_instances(len(amount.data), budget)
    keyed = entries(amount)
    if not all(isinstance(key.data, str) for key, _ in keyed):
        return None
    return {key.data: {"each": Value({"key": key, "value": value}, span)} for key, value in keyed}


def unknown_repetition(block: Block, amount: Value) -> Names:
    """What the one instance that stands for an unknown number of them sees."""
    parts = {
        part: derived(
            f"each {part} of {{}}", block.head, amount, optional=False, origin=block.labels
        )
        for part in ("index", "key", "value")
    }
    return {"count" if repeated_by(block) == "count" else "each": Value(parts, block.head)}


class Dynamic:
    """A `dynamic` block, with the value of its `for_each`. That is null if it is malformed."""

    def __init__(self, block: Block, names: Names, evaluator: Evaluator) -> None:
        self._block, self._names, self._budget = block, names, evaluator.budget
        self._contents = block.body.of_type("content")
        given = evaluator.attribute(block.body, "for_each", names) if self._contents else None
        self.collection = given or Value(None, block.head)
        self.is_known = isinstance(self.collection.data, list | dict)

    def content(self, key: Value, value: Value) -> tuple[Body, Names]:
        item = Value({"key": key, "value": value}, value.span)
        return self._contents[0].body, {**self._names, iterator_of(self._block): item}

    def contents(self) -> list[tuple[Body, Names]]:
        _check_instances(len(self.collection.data), self._budget)
        return [self.content(key, value) for key, value in entries(self.collection)]
