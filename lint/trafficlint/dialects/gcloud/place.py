"""The choices by which a run comes to a command."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from trafficlint.source import Span
from trafficlint.tree import Text


class Fork(NamedTuple):
    """A choice between `arms`. A guard asks how things stand, as `describe || create` does."""

    key: object
    arms: int
    is_guard: bool = False


# For each fork, the arms that lead to a place.
Branches: TypeAlias = Mapping[Fork, frozenset[int]]


class Probe(NamedTuple):
    """A test of whether the resource of this name exists, and the answer that says it does."""

    name: Text
    if_present: bool = True

    @property
    def arm_if_absent(self) -> int:
        return 1 if self.if_present else 0


class Choice(NamedTuple):
    """What decides a fork. With a `probe`, the first arm is taken if that succeeds."""

    origin: str
    probe: Probe | None = None
    # Of a `case`, its subject and then each arm's patterns.
    arms: tuple[Text, ...] = ()

    def of_arms(self, taken: frozenset[int]) -> object:
        """Why these arms are taken. Another arm of a `case` may come and go."""
        if not self.arms:
            return self.origin, sorted(taken)
        return self.arms[0], [self.arms[arm + 1 : arm + 2] for arm in sorted(taken)]


class Place(NamedTuple):
    """How a run comes to a command."""

    branches: Branches
    # Digests of the choices by which a run may have left earlier.
    gates: tuple[str, ...]
    # The calls that lead to the command, and then the command.
    stack: tuple[Span, ...]
    # Shared by the whole run, since a loop's choice is known only at its end.
    choices: dict[Fork, Choice]
    # Whether the script looks at its status, and so expects that it may fail.
    is_tested: bool = False

    def conditions(self, name: Text | None = None, *, creates: bool = False) -> list[object]:
        """What decides whether it runs, less a guard that asks whether `name` exists."""
        found: list[object] = [*self.gates]
        for fork, arms in self.branches.items():
            choice = self.choices.get(fork, Choice(""))
            probe = choice.probe
            if probe is None or probe.name != name or (probe.arm_if_absent in arms) != creates:
                found.append(choice.of_arms(arms))
        return found
