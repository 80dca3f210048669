"""Which way into one virtual host shares requests with which way into another."""

from collections.abc import Iterator, Sequence

from trafficlint.analysis.sets.axes import before, bits, keyed
from trafficlint.analysis.sets.space import Space
from trafficlint.analysis.sets.subjects import Hosts
from trafficlint.model.condition import Match
from trafficlint.platforms.profile import Profile
from trafficlint.routing.request import Request
from trafficlint.sequences import grouped


class Overlaps(Space):
    """Two lists of match rules, in each of which the first that holds wins."""

    def __init__(
        self, old: Sequence[Match], new: Sequence[Match], hosts: Hosts, profile: Profile
    ) -> None:
        super().__init__([*old, *new], hosts, profile, trusts_names=True)
        self._old_ways = len(old)
        self._old_boxes = sum(owner < len(old) for owner in self.owners)

    def candidates(self) -> Iterator[tuple[int, int]]:
        """An old and a new box that overlap, unless a copy of one is tried before the other.

        So rules that both sides have in the same order cost one pair each, however they overlap.
        """
        split = self._old_boxes
        keys = [frozenset(zip(box, map(keyed, box.values()), strict=True)) for box in self.boxes]
        copies = grouped((keys[index], index) for index in range(split, len(keys)))
        remaining, seen = self.everything & ~before(split), set()
        for index, key in enumerate(keys[:split]):
            if key in seen:
                continue
            seen.add(key)
            own = copies.get(key, [])
            others = self.meeting(index) & remaining
            if own:
                others &= before(own[0] + 1)
            yield from ((index, other) for other in bits(others))
            for copy in own:
                remaining ^= 1 << copy

    def positions(self, old: int, new: int) -> tuple[int, int]:
        """Where the boxes' match rules are in the two lists."""
        return self.owners[old], self.owners[new] - self._old_ways

    def request(self, old: int, new: int) -> Request | None:
        """One for which both boxes are the first on their sides. May raise TooHardError."""
        earlier = before(old) | (before(new) & ~before(self._old_boxes))
        return self.find([old, new], earlier)
