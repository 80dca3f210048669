"""One thing that a test expects, beside what happens."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from trafficlint.tree import Node, Unknown
from trafficlint.wording import series


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNDECIDED = "undecided"


class Assertion(NamedTuple):
    """`holds` is an Unknown when the answer depends on it. `node` is where it is written."""

    node: Node
    holds: bool | Unknown
    expected: str
    actual: str
    # What the answer rests on, where Google does not say.
    assumption: str = ""

    @property
    def status(self) -> Status:
        """A value that is invalid will not be filled in later, so the assertion can never hold."""
        if isinstance(self.holds, Unknown):
            return Status.FAILED if self.holds.invalid else Status.UNDECIDED
        return Status.PASSED if self.holds else Status.FAILED


def status_of(assertions: Sequence[Assertion]) -> Status:
    statuses = {assertion.status for assertion in assertions}
    return next((s for s in (Status.FAILED, Status.UNDECIDED) if s in statuses), Status.PASSED)


def undecided(node: Node, unknown: Unknown) -> Assertion:
    # The text around the holes may be part of a secret.
    return Assertion(node, unknown, "", f"depends on {series([*dict.fromkeys(unknown.holes)])}")


def written(node: Node) -> Any:
    """The plain value of an assertion. The schema has given it its type, and it has no holes."""
    return node.plain()


def same_number(expected: float, actual: float | Unknown | None) -> bool | Unknown:
    return actual if isinstance(actual, Unknown) else actual == expected
