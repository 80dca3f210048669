"""The one analysis: find a request that some match rules take and others do not, or prove none.

Each subject of a request is an axis, and each match is a box: a set of classes on every axis
that it tests. Sets of boxes are bit masks too, numbered in the order given.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from trafficlint import limits
from trafficlint.analysis.sets.axes import Axis, bits, keyed, lowest
from trafficlint.analysis.sets.constraints import (
    Constraint,
    OpaquePredicate,
    Test,
    alternatives,
    as_opaque,
)
from trafficlint.analysis.sets.languages import ANYTHING, Language
from trafficlint.analysis.sets.subjects import THE_PATH, Hosts, Subject, domain_of, request_with
from trafficlint.analysis.sets.values import TooHardError
from trafficlint.model.condition import Match
from trafficlint.platforms.profile import Profile
from trafficlint.routing.request import Request
from trafficlint.routing.table import Route, RouteMatch
from trafficlint.sequences import grouped

# By a Subject, or by an opaque predicate's question, whose classes are no and yes.
Box = dict[Hashable, int]
_NO, _YES = 1, 2
# How many of the boxes that hold a request are weighed to choose the one to get out of.
_WEIGHED = 48


def _has_pattern(test: Test) -> bool:
    return test.language is not None and test.language.tail not in ((), ANYTHING)


class Space:
    """`owners[n]` is the position among `matches` of the one that box n comes from.

    A question that runs past the work budget raises TooHardError.
    """

    def __init__(
        self,
        matches: Sequence[Match],
        hosts: Hosts,
        profile: Profile,
        *,
        trusts_names: bool = False,
    ) -> None:
        self._hosts, self._profile = hosts, profile
        options = [
            (owner, constraints)
            for owner, match in enumerate(matches)
            for constraints in alternatives(match, profile, trusts_names=trusts_names)
        ]
        tests: dict[Subject, dict[Test, None]] = defaultdict(dict)
        for _, constraints in options:
            for constraint in constraints:
                if isinstance(constraint, Test):
                    tests[constraint.subject][constraint] = None
        self._given_up: dict[Constraint, list[Constraint]] = {}
        # By a question that stands for a pattern: gives a value that passes it.
        self._samples: dict[Hashable, Callable[[], dict[Subject, str | None]]] = {}
        self._axes: dict[Hashable, Axis] = {s: self._axis(s, [*tests[s]]) for s in tests}
        boxes = [(owner, self._box(constraints)) for owner, constraints in options]
        self.owners = [owner for owner, box in boxes if all(box.values())]
        self.boxes = [box for _, box in boxes if all(box.values())]
        self._index()
        self._steps_left = limits.ANALYSIS_STEPS * 4 + limits.ANALYSIS_STEPS_PER_ITEM * len(options)

    def _axis(self, subject: Subject, tests: list[Test]) -> Axis:
        """Past the budget, regexes become opaque, then all patterns, and then everything."""
        domain = domain_of(subject, self._hosts, self._profile)
        patterns = [*filter(_has_pattern, tests)]
        for hard in ([], [test for test in patterns if test.is_regex], patterns):
            for test in hard:
                self._give_up(test, keeps_head=True)
            constraints = (c for test in tests for c in self._given_up.get(test, [test]))
            with suppress(TooHardError):
                return Axis(
                    (c.language for c in constraints if isinstance(c, Test) and c.language), domain
                )
        for test in tests:
            self._give_up(test, keeps_head=False)
        return Axis([Language("", ANYTHING)], domain._replace(landmarks=(), admits=lambda _: True))

    def _give_up(self, test: Test, *, keeps_head: bool) -> None:
        if test.language:
            head = test.language if keeps_head else Language("")
            self._given_up[test] = as_opaque(test, test.language, head)
            question = test.subject, test.language
            self._samples[question] = cache(partial(self._sample, *question))

    def _box(self, constraints: list[Constraint]) -> Box:
        if self._given_up:
            swaps = (self._given_up.get(each, [each]) for each in constraints)
            constraints = [constraint for swap in swaps for constraint in swap]
        box: Box = {}
        for constraint in constraints:
            if isinstance(constraint, OpaquePredicate):
                key, mask = constraint.question, _YES if constraint.wanted else _NO
            else:
                key, mask = constraint.subject, self._axes[constraint.subject].passing(constraint)
            box[key] = box.get(key, mask) & mask
        return {key: mask for key, mask in box.items() if not mask or mask != self._whole(key)}

    def _whole(self, key: Hashable) -> int:
        return self._axes[key].everything if key in self._axes else _NO | _YES

    def _index(self) -> None:
        """Index the boxes by class, to tell at once which of them hold one."""
        self.everything = (1 << len(self.boxes)) - 1
        users: dict[Hashable, dict[tuple[int, int], int]] = defaultdict(lambda: defaultdict(int))
        # The boxes that need more than the plainest value on an axis, each under one such axis.
        self._woken_by: dict[Hashable, int] = defaultdict(int)
        for index, box in enumerate(self.boxes):
            for key, mask in box.items():
                users[key][keyed(mask)] |= 1 << index
            needs = (key for key, mask in reversed(box.items()) if not mask & 1)
            self._woken_by[next(needs, None)] |= 1 << index
        # A class is held by the `usual` boxes, but for its own exceptions either way.
        self._holders: dict[Hashable, tuple[int, dict[int, int]]] = {}
        for key, by_mask in users.items():
            whole, usual = self._whole(key), self.everything
            exceptions: dict[int, int] = defaultdict(int)
            for (_, mask), boxes in by_mask.items():
                is_narrow = mask.bit_count() * 2 <= whole.bit_length()
                usual ^= boxes if is_narrow else 0
                for value in bits(mask if is_narrow else whole & ~mask):
                    exceptions[value] |= boxes
            self._holders[key] = (usual, exceptions)
        self._meeting: dict[Hashable, int] = {}
        # Whether every condition was worked out, so that a request found is sure to fit.
        self.is_exact = all(isinstance(key, Subject) for key in users)

    def _holding(self, key: Hashable, value: int) -> int:
        usual, exceptions = self._holders[key]
        return usual ^ exceptions.get(value, 0)

    def meeting(self, index: int) -> int:
        """The boxes that share a request with this one."""
        boxes = self.everything
        for key, mask in self.boxes[index].items():
            if (known := (key, keyed(mask))) not in self._meeting:
                union = 0
                for value in bits(mask):
                    union |= self._holding(key, value)
                    if union == self.everything:
                        break
                self._meeting[known] = union
            boxes &= self._meeting[known]
        return boxes

    def _hits(self, region: Box, avoid: int) -> list[int]:
        """Some of the boxes to avoid that hold the plainest request of a region."""
        awake = self._woken_by.get(None, 0)
        for key, mask in region.items():
            avoid &= self._holding(key, lowest(mask))
            awake |= self._woken_by.get(key, 0)
        hits = (
            index
            for index in bits(avoid & awake)
            if all(mask & 1 or key in region for key, mask in self.boxes[index].items())
        )
        return [*islice(hits, _WEIGHED)]

    def _exits(self, region: Box, index: int) -> list[Hashable]:
        """The axes along which a region sticks out of a box."""
        box = self.boxes[index]
        return [key for key in box if region.get(key, self._whole(key)) & ~box[key]]

    def find(self, inside: Iterable[int], avoid: int) -> Request | None:
        """A request in every box of `inside` and in none of `avoid`. It is yet to be replayed."""
        found = self._search(inside, avoid)
        return None if isinstance(found, int) else self._request(found)

    def cover(self, index: int, among: int) -> int | None:
        """Some of those boxes that between them hold all of this one. None if they do not."""
        found = self._search([index], among)
        return found if isinstance(found, int) else None

    def _search(self, inside: Iterable[int], avoid: int) -> Box | int:
        """A region whose plainest request fits, or else the boxes that prove there is none."""
        start: Box = {}
        for index in inside:
            for key, mask in self.boxes[index].items():
                start[key] = start.get(key, mask) & mask
        regions = [start] if all(start.values()) else []
        blockers = steps = 0
        # Once the whole budget is spent, questions that are easy still get their answer.
        budget = max(limits.ANALYSIS_STEPS_PER_ITEM, min(limits.ANALYSIS_STEPS, self._steps_left))
        while regions:
            if steps > budget:
                raise TooHardError
            region = regions.pop()
            hits = self._hits(region, avoid)
            if not hits:
                return region
            cost = 1 + len(region) + len(hits)
            steps, self._steps_left = steps + cost, self._steps_left - cost
            blocker = min(hits, key=lambda index: len(self._exits(region, index)))
            blockers |= 1 << blocker
            regions += reversed(self._outside(region, blocker))
        return blockers

    def _outside(self, region: Box, index: int) -> list[Box]:
        """What is left of a region without a box, in parts that do not overlap."""
        box, rest, parts = self.boxes[index], dict(region), []
        for key in self._exits(region, index):
            mask = rest.get(key, self._whole(key))
            parts.append({**rest, key: mask & ~box[key]})
            rest[key] = mask & box[key]
        return parts

    def _request(self, region: Box) -> Request:
        values: dict[Subject, str | None] = {}
        if THE_PATH in self._axes:
            values[THE_PATH] = self._axes[THE_PATH].values[0]
        for key, mask in region.items():
            if isinstance(key, Subject):
                values[key] = self._axes[key].values[lowest(mask)]
        for key, mask in region.items():
            if mask == _YES and key in self._samples:
                values |= self._samples[key]()
        present = {subject: value for subject, value in values.items() if value is not None}
        return request_with(present, self._hosts.example, self._profile)

    def _sample(self, subject: Subject, language: Language) -> dict[Subject, str | None]:
        """A pattern that was too hard among the others may be easy alone."""
        with suppress(TooHardError):
            axis = Axis([language], domain_of(subject, self._hosts, self._profile))
            if inside := axis.passing(Test(subject, language)):
                return {subject: axis.values[lowest(inside)]}
        return {}


class RouteSpace(Space):
    """`sources[n]` is the route and the match that box n comes from."""

    def __init__(self, matches: Sequence[RouteMatch], hosts: Hosts, profile: Profile) -> None:
        super().__init__([match for _, match in matches], hosts, profile)
        self.sources = [matches[owner] for owner in self.owners]
        self._by_route = grouped((route, index) for index, (route, _) in enumerate(self.sources))

    def boxes_of(self, route: Route) -> list[int]:
        return self._by_route.get(route, [])
