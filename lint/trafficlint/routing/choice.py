"""Which of several route tables a request is meant for."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from enum import IntEnum, auto

from trafficlint.model.ports import without_port
from trafficlint.routing.hosts import choose_host, names_host, wildcards_for
from trafficlint.routing.listener import listeners_of
from trafficlint.routing.request import Request
from trafficlint.routing.table import Table


class _Strength(IntEnum):
    """How strongly a map matches a request, weakest first."""

    OTHER_PORT = auto()
    BY_DEFAULT = auto()
    NAMES_HOST_ON_OTHER_PORT = auto()
    # A map with no host rule on the right port is typically the redirect to HTTPS.
    TAKES_WHOLE_PORT = auto()
    MAY_NAME_HOST = auto()
    NAMES_HOST = auto()


def _fit(table: Table, request: Request) -> tuple[bool, _Strength, bool]:
    placement = table.placement
    takes = {listener.takes for listener in listeners_of(table, request)}
    is_closed = takes == {False}
    if request.is_proxyless:
        suits = placement.profile.may_be_mesh
    else:
        suits = not placement.is_proxyless or placement.is_inferred
    if names_host(table, request):
        strength = _Strength.NAMES_HOST_ON_OTHER_PORT if is_closed else _Strength.NAMES_HOST
    elif choose_host(table, request).depends_on and not is_closed:
        strength = _Strength.MAY_NAME_HOST
    elif True in takes and not table.hosts:
        strength = _Strength.TAKES_WHOLE_PORT
    else:
        strength = _Strength.OTHER_PORT if is_closed else _Strength.BY_DEFAULT
    return suits, strength, True in takes


def best_maps(maps: Sequence[Table], request: Request) -> list[Table]:
    """Those whose kind, hosts and ports fit the request best."""
    if len(maps) < 2:
        return [*maps]
    fits = [_fit(table, request) for table in maps]
    best = max(fits)
    # One route may be attached to several meshes, and gives the same answer in each.
    by_host: dict[object, Table] = {}
    for table, fit in zip(maps, fits, strict=True):
        if fit == best:
            host = choose_host(table, request).host
            by_host.setdefault(host.node if host else table, table)
    return [*by_host.values()]


def choice_key(request: Request) -> Hashable:
    """All that `best_maps` asks of a request."""
    return request.scheme, request.host, tuple(request.node_labels.items())


class HostIndex:
    """Gives what `best_maps` does, without asking every table about every request."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables
        # The positions of the tables that list each pattern. Under "" go those with unknown ones.
        self._listing: dict[str, list[int]] = defaultdict(list)
        for position, table in enumerate(tables):
            for pattern in {*table.known_hosts, *("" for _ in table.unknown_hosts)} - {"*"}:
                self._listing[pattern].append(position)

    def may_name(self, request: Request) -> list[Table]:
        """Those with an unknown host, or with one other than `*` that may take the request."""
        hosts = {request.host.lower(), without_port(request.host.lower())}
        keys = ("", *hosts, *wildcards_for(hosts))
        positions = {at for key in keys for at in self._listing.get(key, ())}
        return [self._tables[at] for at in sorted(positions)]

    def best(self, request: Request) -> list[Table]:
        best = best_maps(self.may_name(request), request)
        # No table that does not list the host can fit as well as that.
        if best and _fit(best[0], request)[:2] == (True, _Strength.NAMES_HOST):
            return best
        return best_maps(self._tables, request)
