"""Cut all the values of a path or header into classes that no condition can tell apart.

Every language is followed at once, a character at a time, so that each class turns up with a
short example. Literal heads are walked as a trie, and tails as one automaton built on demand.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from os.path import commonprefix
from string import ascii_letters
from typing import NamedTuple

from trafficlint import limits
from trafficlint.analysis.sets.languages import (
    ANYTHING,
    Chain,
    Language,
    Repeat,
    any_of,
    bit_of,
    first_of,
)
from trafficlint.sequences import grouped

State = frozenset[int]
_NOWHERE: State = frozenset()
# Patterns that keep apart need a few; those that overlap need more than any budget.
_STEPS_PER_CHARACTER = 10


class TooHardError(Exception):
    """The work budget ran out, so the answer is undecided."""


class ValueShape(NamedTuple):
    """What a subject's values look like.

    `ending` gives the text that completes a value's start: none if it is whole as it is, and None
    if nothing can. Two starts with the same ending must allow the same continuations.
    """

    alphabet: int
    ending: Callable[[str], str | None]
    may_be_empty: bool = False


class _Automaton:
    """A node reads a character or forks. The node `~n` means that language n is matched."""

    def __init__(self, alphabet: int) -> None:
        self.alphabet = alphabet
        self.reads: dict[int, tuple[int, int]] = {}
        self.forks: dict[int, list[int]] = {}
        self.work = 0
        self._moves: dict[State, list[tuple[int, State]]] = {_NOWHERE: []}

    @property
    def size(self) -> int:
        return len(self.reads) + len(self.forks)

    def add(self, chain: Chain, then: int) -> int:
        for part in reversed(chain):
            if isinstance(part, Repeat):
                then = self._add_group(part, then)
            else:
                node = self.size
                self.reads[node], then = (part & self.alphabet, then), node
        return then

    def _fork(self, targets: list[int]) -> int:
        node = self.size
        self.forks[node] = targets
        return node

    def _add_group(self, group: Repeat, end: int) -> int:
        def once(then: int) -> list[int]:
            return [self.add(option, then) for option in group.options]

        start = end
        if group.most is None:
            start = self._fork([end])
            self.forks[start] += once(start)
        for _ in range(group.least, group.most or 0):
            start = self._fork([end, *once(start)])
        for _ in range(group.least):
            start = self._fork(once(start))
        return start

    def closure(self, nodes: list[int]) -> State:
        seen = set(nodes)
        for node in nodes:
            for target in self.forks.get(node, ()):
                if target not in seen:
                    seen.add(target)
                    nodes.append(target)
        self.work += len(nodes)
        return frozenset(node for node in nodes if node not in self.forks)

    def moves(self, state: State) -> list[tuple[int, State]]:
        """Disjoint sets of characters, each with where it leads. Any other leads nowhere."""
        if state not in self._moves:
            by_mask = grouped(self.reads[node] for node in state if node >= 0)
            classes = _split([self.alphabet], [*by_mask])
            self.work += len(classes) * len(by_mask)
            moves = self._moves[state] = []
            for chars in classes:
                if targets := [n for mask, nodes in by_mask.items() if mask & chars for n in nodes]:
                    moves.append((chars, self.closure(targets)))
        return self._moves[state]


def _split(classes: list[int], masks: list[int]) -> list[int]:
    for mask in masks:
        classes = [part for chars in classes for part in (chars & mask, chars & ~mask) if part]
    return sorted(classes, key=lambda chars: chars & -chars)


class _Place(NamedTuple):
    """After `word`: the heads still being spelt, the tails' state, and the prefixes passed."""

    word: str
    heads: tuple[int, ...]
    state: State
    held: frozenset[int]


class _Walk:
    def __init__(self, languages: Sequence[Language], shape: ValueShape) -> None:
        self.languages = languages
        self.shape = shape
        self.automaton = _Automaton(shape.alphabet)
        self.starts = {
            index: self.automaton.add(language.tail, ~index)
            for index, language in enumerate(languages)
            if language.tail != ANYTHING
        }
        self.found: dict[frozenset[int], str] = {}

    def run(self) -> dict[frozenset[int], str]:
        languages, automaton = self.languages, self.automaton
        letters = {char for language in languages for char in language.head}
        barred = {char for char in letters if not bit_of(char) & self.shape.alphabet}
        heads = [i for i, language in enumerate(languages) if barred.isdisjoint(language.head)]
        size = automaton.size + sum(len(language.head) for language in languages)
        budget = limits.ANALYSIS_STEPS + _STEPS_PER_CHARACTER * size
        queue = [self._arrive("", heads, _NOWHERE, frozenset())]
        seen = set()
        for place in queue:
            for after in self._visit(place):
                automaton.work += 5 + len(after.heads)
                ending = self.shape.ending(after.word)
                spelt = len(after.word) if after.heads else 0
                key = (ending, spelt, after.heads, after.state, after.held)
                if ending is not None and key not in seen:
                    seen.add(key)
                    queue.append(after)
            if automaton.work > budget:
                raise TooHardError
        if self.shape.may_be_empty:
            self.found.setdefault(_matched(queue[0]), "")
        return self.found

    def _arrive(self, word: str, heads: list[int], state: State, held: frozenset[int]) -> _Place:
        if ended := [i for i in heads if len(self.languages[i].head) == len(word)]:
            heads = [i for i in heads if len(self.languages[i].head) > len(word)]
            held = held.union(i for i in ended if i not in self.starts)
            state |= self.automaton.closure([self.starts[i] for i in ended if i in self.starts])
        return _Place(word, tuple(heads), state, held)

    def _by_next_character(self, place: _Place) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for index in place.heads:
            head, _, folds = self.languages[index]
            char = head[len(place.word)]
            groups.setdefault(char, []).append(index)
            if folds and char in ascii_letters:
                groups.setdefault(char.swapcase(), []).append(index)
        return groups

    def _visit(self, place: _Place) -> Iterator[_Place]:
        word, _, state, held = place
        ending = self.shape.ending(word)
        if ending == "":
            self.found.setdefault(_matched(place), word)
        groups, moves = self._by_next_character(place), self.automaton.moves(state)
        if not moves and ending and ending[0] not in groups:
            self.found.setdefault(held, word + ending)
        # With no tail under way, whatever strays from the heads is in a class that is known.
        only_heads = not moves and held in self.found
        for char, heads in groups.items():
            after = next((to for chars, to in moves if chars & bit_of(char)), _NOWHERE)
            run = self._shared_run(heads, len(word) + 1) if only_heads else ""
            yield self._arrive(word + char + run, heads, after, held)
        if only_heads:
            return
        free = self.shape.alphabet & ~any_of("".join(filter(str.isascii, groups)))
        astray = free & ~sum(chars for chars, _ in moves)
        for chars, after in (*moves, (astray, _NOWHERE)):
            # A slash is the one character that a shape treats differently.
            for part in (chars & free & ~bit_of("/"), chars & free & bit_of("/")):
                if part:
                    yield _Place(word + _other_than(groups, first_of(part)), (), after, held)

    def _shared_run(self, heads: list[int], start: int) -> str:
        languages = [self.languages[index] for index in heads]
        if len({language.folds for language in languages}) > 1:
            return ""
        return commonprefix([language.head[start:] for language in languages])


def _other_than(taken: Container[str], char: str) -> str:
    """One character stands for all outside ASCII, so a head may have that very one."""
    while char in taken:
        char = chr(ord(char) + 1)
    return char


def _matched(place: _Place) -> frozenset[int]:
    return place.held.union(~node for node in place.state if node < 0)


def classes_of(languages: Sequence[Language], shape: ValueShape) -> dict[frozenset[int], str]:
    """For each set of the languages that some value is in, and in no other: such a value."""
    return _Walk(languages, shape).run()
