"""The hosts that stand for all others before a table."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count

from trafficlint.analysis.sets.languages import (
    DIGIT,
    EVERY_CHARACTER,
    Language,
    bit_of,
    repeated,
    spelt,
)
from trafficlint.analysis.sets.subjects import ANY_HOST, Hosts, request_with
from trafficlint.model.ports import without_port
from trafficlint.platforms.profile import HostPort, Profile
from trafficlint.routing.hosts import choose_host
from trafficlint.routing.table import Host, Table, VirtualHost
from trafficlint.tree import Unknown

# A virtual host; None for a host that is not listed; or what the choice depends on.
Destination = VirtualHost | Unknown | None


def with_hosts_as_written(table: Table, placeholders: Collection[Unknown]) -> Table:
    """The same routes, with `$DOMAIN` as a host of that very name."""

    def as_written(host: Host) -> Host:
        unknown = host.node.unknown
        node = host.node.holding(str(unknown)) if unknown in placeholders else host.node
        return host._replace(node=node)

    return table.with_hosts([*map(as_written, table.hosts)]) if placeholders else table


def destination(table: Table, host: str) -> Destination:
    chosen, depends_on, _ = choose_host(table, request_with({}, host, table.profile))
    return depends_on or (chosen.target if chosen else None)


def _patterns(tables: Sequence[Table]) -> list[str]:
    return [*dict.fromkeys(h.node.text for each in tables for h in each.hosts if h.node.text)]


def sample_hosts(tables: Sequence[Table], profile: Profile) -> dict[str, str]:
    """A host from each class that the tables tell apart, with the pattern behind it.

    A host that no pattern names comes last, under `*`.
    """
    patterns = _patterns(tables)
    taken = {without_port(pattern).lower() for pattern in patterns}
    # `*` and `*:81` take every name, so no stranger can keep clear of them.
    suffixes = tuple(name[1:] for name in taken if name.startswith(("*.", "*-")))

    def fresh(suffix: str) -> str:
        names = (f"{'x' if suffix[:1] == '-' else 'www'}{n or ''}{suffix}" for n in count())
        return next(name for name in names if without_port(name).lower() not in taken)

    strangers = chain((ANY_HOST, "other.example"), (f"host{n}" for n in count()))
    stranger = next(name for name in strangers if name not in taken and not name.endswith(suffixes))
    samples: dict[str, str] = {}
    for pattern in sorted(patterns, key=lambda pattern: pattern.startswith("*")):
        if not pattern.startswith("*"):
            samples[pattern] = pattern
        elif not profile.ignores("wildcardHost") and pattern != "*":
            is_port = pattern.startswith("*:")
            samples.setdefault(stranger + pattern[1:] if is_port else fresh(pattern[1:]), pattern)
    samples.setdefault(stranger, "*")
    if profile.host_port is HostPort.OPTIONAL:
        samples |= {h: h for h in _across_ports(samples, patterns) if h not in samples}
    return samples


def _across_ports(samples: Collection[str], patterns: list[str]) -> Iterator[str]:
    """A load balancer puts `a.example:81` to a wildcard with that port, and then to the name."""
    bare = [host for host in samples if host == without_port(host)]
    for pattern in patterns:
        name = without_port(pattern)
        if name.startswith("*") and (port := pattern.removeprefix(name)):
            yield from (host + port for host in bare if host.lower().endswith(name[1:].lower()))


def hosts_to(targets: dict[Table, Destination], example: str) -> Hosts:
    """Those that lead to each table's target, for rules that test the host as a header."""

    def admits(host: str) -> bool:
        return all(destination(table, host) == target for table, target in targets.items())

    def languages() -> list[Language]:
        port = (bit_of(":"), repeated(DIGIT, 1))
        plain = [
            Language("", (repeated(EVERY_CHARACTER, 1), *spelt(pattern[1:], folds=True)))
            if pattern.startswith("*")
            else Language(pattern, folds=True)
            for pattern in _patterns([*targets])
        ]
        return plain + [each._replace(tail=(*each.tail, *port)) for each in plain]

    return Hosts(example, languages, admits)
