"""Which of a table's hosts takes a request."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trafficlint.model.ports import without_port
from trafficlint.platforms.profile import HostPort
from trafficlint.routing.request import Request
from trafficlint.routing.table import Host, Table
from trafficlint.tree import Unknown

PORT_ASSUMPTION = "a host rule without a port also takes requests that name one"


class HostChoice(NamedTuple):
    """`host` is None when no rule takes it. With `depends_on`, it is the rule that might."""

    host: Host | None
    depends_on: Unknown | None = None
    assumption: str = ""


def wildcards_for(hosts: Iterable[str]) -> Iterator[str]:
    """The patterns that take each host, longest first. A * stands for at least one character."""
    return (f"*{host[cut:]}" for host in hosts for cut in range(1, len(host)))


def _could_take(pattern: Unknown, host: str, wildcards: bool) -> bool:
    if wildcards and pattern.parts[0][:1] in ("", "*"):
        return host.endswith(pattern.parts[-1].lower())
    return pattern._replace(parts=tuple(map(str.lower, pattern.parts))).could_be(host)


def _choose(table: Table, spellings: list[str], wildcards: bool) -> HostChoice:
    """Exact, then the longest wildcard, then `*`."""
    known = table.known_hosts
    for host in spellings:
        if host in known:
            return HostChoice(known[host])
        for entry, pattern in table.unknown_hosts:
            if _could_take(pattern, host, wildcards):
                return HostChoice(entry, pattern)
    patterns = (*wildcards_for(spellings), "*") if wildcards else ()
    return HostChoice(next((known[each] for each in patterns if each in known), None))


def choose_host(table: Table, request: Request, port: HostPort | None = None) -> HostChoice:
    """`port` overrides how the table's platform treats a port."""
    host, port = request.host.lower(), port or table.profile.host_port
    bare = without_port(host)
    if request.is_proxyless or port is HostPort.LITERAL or bare == host:
        return _choose(table, [host], wildcards=not request.is_proxyless)
    if port is HostPort.DROPPED:
        return _choose(table, [bare], wildcards=True)
    choice = _choose(table, [host, bare], wildcards=True)
    assumed = choice != _choose(table, [host], wildcards=True)
    return choice._replace(assumption=PORT_ASSUMPTION) if assumed else choice


def names_host(table: Table, request: Request) -> bool:
    """Whether a host other than `*` takes the request, on any platform."""
    host, depends_on, _ = choose_host(table, request, HostPort.OPTIONAL)
    return host is not None and depends_on is None and host.node.text != "*"
