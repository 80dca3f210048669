"""Prove that no request reaches a rule, and say why."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from trafficlint.analysis.replays import ReplayBudget
from trafficlint.analysis.sets.axes import before, bits
from trafficlint.analysis.sets.space import RouteSpace, Space
from trafficlint.analysis.sets.subjects import Hosts
from trafficlint.analysis.sets.values import TooHardError
from trafficlint.model.condition import Match
from trafficlint.platforms.profile import MESH
from trafficlint.routing.matching import judge
from trafficlint.routing.request import Request
from trafficlint.routing.router import Selection, select_in
from trafficlint.routing.table import Route, RouteMatch, VirtualHost

# Trying to do without each blocker in turn is worth it only for a list that a person would read.
_MOST_TO_THIN = 8


class Shadow(NamedTuple):
    """`meant` is a request that the rule would take, and `taken` is where the router sends it."""

    route: Route
    blockers: list[Route]
    meant: Request | None = None
    taken: Selection | None = None


class _Prover:
    def __init__(self, virtual_host: VirtualHost, matches: list[RouteMatch], hosts: Hosts) -> None:
        self.virtual_host = virtual_host
        self.replays = ReplayBudget()
        self.space = RouteSpace(matches, hosts, virtual_host.profile)

    def _blockers(self, route: Route, among: int) -> list[Route] | None:
        """None if some request gets past those boxes."""
        used = 0
        for index in self.space.boxes_of(route):
            blockers = self.space.cover(index, among)
            if blockers is None:
                return None
            used |= blockers
        return [*dict.fromkeys(self.space.sources[index][0] for index in bits(used))]

    def _mask(self, routes: Sequence[Route]) -> int:
        return sum(1 << index for route in routes for index in self.space.boxes_of(route))

    def shadow(self, route: Route) -> Shadow | None:
        boxes = self.space.boxes_of(route)
        earlier = before(min(boxes, default=0))
        blockers = self._blockers(route, earlier)
        if not blockers:
            return None
        if len(blockers) <= _MOST_TO_THIN:
            for spare in tuple(blockers):
                others = [blocker for blocker in blockers if blocker is not spare]
                blockers = self._blockers(route, self._mask(others)) or blockers
        # Best is a request that goes to one of the rules that are named.
        for avoid in (earlier & ~self._mask(blockers), 0):
            for index in boxes:
                if replayed := self._replayed(index, avoid):
                    return Shadow(route, blockers, *replayed)
        return Shadow(route, blockers)

    def _replayed(self, index: int, avoid: int) -> tuple[Request, Selection] | None:
        with suppress(TooHardError):
            request = self.space.find([index], avoid)
            _, match = self.space.sources[index]
            if request is None or judge(match, request).holds is not True:
                return None
            if self.replays.allow(request, self.virtual_host):
                taken = select_in(self.virtual_host, request)
                return (request, taken) if taken.route else None
        return None


def shadows(
    virtual_host: VirtualHost, suspects: list[Route], matches: list[RouteMatch], hosts: Hosts
) -> Iterator[Shadow]:
    """Those of the suspects that earlier `matches` certainly leave nothing to."""
    prover = _Prover(virtual_host, matches, hosts)
    for route in suspects:
        with suppress(TooHardError):
            if shadow := prover.shadow(route):
                yield shadow


def takes_nothing(match: Match) -> bool:
    return not Space([match], Hosts(), MESH).boxes
