"""Take each arm of a choice in turn, and keep what holds whichever was taken."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from trafficlint.dialects.gcloud.place import Branches, Choice, Fork
from trafficlint.dialects.gcloud.state import Changes, File, State
from trafficlint.dialects.gcloud.values import texts_of
from trafficlint.tree import digest

# Whether a statement succeeds. None if only a run could tell.
Status: TypeAlias = bool | None
Arm: TypeAlias = Callable[[], Status]
# From the one that leaves least to the one that leaves most.
WAYS_OUT = ("continue", "break", "return", "exit")
_STEPS_PER_ARM, _STEPS_PER_PROCESS = 4, 8


def do_nothing() -> Status:
    return True


class _Scope(NamedTuple):
    """What a `return`, `break`, `continue` or `exit` leaves."""

    depth: int
    ways_out: tuple[str, ...]
    # What the runs that left early had changed, and digests of why they left.
    changes: list[Changes]
    reasons: list[str]


class Forks:
    def __init__(self, state: State) -> None:
        self.state = state
        self.branches: Branches = {}
        # The exit, return, break or continue that is under way.
        self.leaving: str | None = None
        # How many commands of interest have been seen.
        self.seen = 0
        self.open_forks = 0
        # How often an arm has exited with success, which makes all that follows conditional.
        self.possible_exits = 0
        self.numbers = count(1)
        self.choices: dict[Fork, Choice] = {}
        # Digests of the choices by which a run may have left before this place.
        self.gates: tuple[str, ...] = ()
        # Whether the exit under way reports a failure, as a check of the arguments does.
        self.is_failing = False
        # Digests of the commands and choices so far, kept only within a condition or a loop.
        self.trace: list[str] = []
        self.open_conditions = 0
        self._loop_choices: list[str] = []
        self._scopes: list[_Scope] = []

    def note(self, origin: str) -> None:
        if self.open_conditions:
            self.trace.append(origin)

    def fork(
        self,
        arms: Sequence[Arm],
        choice: Choice,
        key: object = None,
        *,
        is_loop: bool = False,
        further: Sequence[str] = (),
    ) -> Status:
        """Forks with one `key` go the same way. Without one, the fork is a guard.

        The arms add to `further` the digests of conditions within them that make no fork.
        """
        if len(arms) == 1:
            return arms[0]()
        fork = Fork(key or next(self.numbers), len(arms), is_guard=key is None)
        state, outer, gates = self.state, self.branches, self.gates
        state.spend(len(arms) * (_STEPS_PER_ARM + len(outer) // 16))
        changes, going_on, exits, has_left_work = [], [], set(), False
        left: list[tuple[str, Changes]] = []
        new_gates: list[str] = []
        self.open_forks += 1
        for index, arm in enumerate(arms):
            if fork in outer and index not in outer[fork]:
                continue
            self.branches, seen = {**outer, fork: frozenset({index})}, self.seen
            self.gates = gates
            state.layers.append({})
            arm()
            layer = state.layers.pop()
            new_gates += self.gates[len(gates) :]
            if self.leaving:
                exits.add(self.leaving)
                has_left_work |= self.seen > seen
                if not self.is_failing:
                    left.append((self.leaving, layer))
                    new_gates.append(f"{self.leaving} on arm {index}")
                    self.possible_exits += self.leaving == "exit"
            else:
                going_on.append(index)
                changes.append(layer)
            self.leaving = None
        self.open_forks -= 1
        for how, layer in left:
            is_set_aside = going_on and self._set_aside(how, layer, choice)
            if not is_set_aside and how != "exit":
                changes.append(layer)
        choice = self._loop_choice(changes) if is_loop else choice
        self.choices.setdefault(fork, choice)
        origin = digest(choice.origin, further)
        self.note(origin)
        # After `describe || exit`, a command runs only where it could succeed anyway.
        self.gates = gates
        if new_gates and choice.probe is None:
            self.gates = (*gates, digest(choice.origin, new_gates))
            self._loop_choices.append(self.gates[-1])
        state.merge(changes, origin)
        # What follows is an alternative to the work of an arm that left.
        is_narrowed = has_left_work and going_on
        self.branches = {**outer, fork: frozenset(going_on)} if is_narrowed else outer
        if not going_on and (self.open_forks or exits != {"exit"}):
            self.is_failing = not left
            self.leaving = min(exits, key=WAYS_OUT.index)
        return None

    def _set_aside(self, how: str, layer: Changes, choice: Choice) -> bool:
        """Keep what a run has changed until the place that it leaves for."""
        scope = next((scope for scope in reversed(self._scopes) if how in scope.ways_out), None)
        if scope is None:
            return False
        layers = (*self.state.layers[scope.depth :], layer)
        scope.changes.append({key: value for each in layers for key, value in each.items()})
        scope.reasons.append(choice.origin)
        self.state.spend(len(scope.changes[-1]) // 4)
        return True

    def until_left(self, ways_out: tuple[str, ...], run: Arm) -> Status:
        """Afterwards, only what holds however it was left is known."""
        state = self.state
        scope = _Scope(len(state.layers), ways_out, [], [])
        self._scopes.append(scope)
        state.layers.append({})
        status = run()
        layer = state.layers.pop()
        self._scopes.pop()
        if not scope.changes:
            state.layers[-1].update(layer)
        elif self.leaving == "exit" and self.is_failing:
            state.merge(scope.changes, digest(scope.reasons))
            self.leaving = None
        else:
            state.merge([*scope.changes, layer], digest(scope.reasons))
        self.leaving = None if self.leaving in ways_out else self.leaving
        return None if scope.changes else status

    def _loop_choice(self, passes: list[Changes]) -> Choice:
        """A later pass also depends on what an earlier one leaves in the variables it reads."""
        _, carried = self.state.loops[-1]
        last = passes[0] if passes else {}
        left = [(name, texts_of(last[name])) for name in sorted(carried & last.keys())]
        return Choice(digest(self._loop_choices, left))

    def apart(self, run: Arm) -> Status:
        """As in another process: only the files that it writes outlast it."""
        state, outer, gates = self.state, self.branches, self.gates
        state.spend(_STEPS_PER_PROCESS)
        state.layers.append({})
        self.open_forks += 1
        status = self.until_left(WAYS_OUT, run)
        self.open_forks -= 1
        for key, binding in state.layers.pop().items():
            if isinstance(key, File):
                state.set(key, binding)
        self.branches, self.gates, self.leaving = outer, gates, None
        return status
