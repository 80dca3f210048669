"""Every route of a table, grouped by the hosts that lead to it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.routing.table import Route, Table, VirtualHost
from trafficlint.tree import Node, Text, Unknown
from trafficlint.wording import series


class Branch(NamedTuple):
    """The hosts of one virtual host. `remark` says why no request gets there."""

    hosts: list[str]
    name: str
    virtual_host: VirtualHost | None
    routes: list[Route]
    node: Node
    remark: str = ""


def _depending(what: str, nodes: list[Node]) -> str:
    causes = dict.fromkeys(str(node.unknown) for node in nodes if node.is_gap)
    return f"{what} depend on {series([*causes])}" if causes else ""


def _branch(target: VirtualHost, hosts: list[str], node: Node, remark: str) -> Branch:
    routes = [route for route in target.routes if not route.node.is_gap]
    remark = remark or _depending("other routes", [route.node for route in target.rules])
    return Branch(hosts, str(target.name or ""), target, routes, node, remark)


def _why_no_target(name: Text | None, table: Table) -> str:
    if isinstance(name, Unknown):
        return f"depends on {name}"
    if name is None:
        return "its host rule names no path matcher"
    others = dict.fromkeys(each.name for each in table.virtual_hosts)
    causes = [str(each) for each in others if isinstance(each, Unknown) and each.could_be(name)]
    if causes:
        return f"its routes depend on {series(causes)}"
    return f"no path matcher is named {name}"


def branches_of(table: Table) -> Iterator[Branch]:
    groups = defaultdict(list)
    gaps = [each.node for each in table.virtual_hosts if each.node.is_gap]
    for host in table.hosts:
        if host.node.is_gap and not isinstance(host.target_name, str):
            gaps.append(host.node)
        else:
            groups[host.target, host.target_name].append(host.node)
    for (target, name), nodes in groups.items():
        hosts = [str(node.value) for node in nodes]
        if isinstance(target, Unknown):
            yield Branch(hosts, str(name or ""), None, [], nodes[0], _why_no_target(name, table))
            continue
        wildcards = [host for host in hosts if host.startswith("*")]
        skips = wildcards and target.profile.ignores("wildcardHost")
        remark = f"gRPC skips {', '.join(wildcards)}" if skips else ""
        yield _branch(target, hosts, nodes[0], remark)
    reached = {host.target for host in table.hosts}
    for target in table.virtual_hosts:
        if target not in reached and not target.node.is_gap:
            yield _branch(target, [], target.node, f"no {table.host_noun} is known to lead here")
    if gaps:
        yield Branch([], "", None, [], gaps[0], _depending("other hosts and routes", gaps))
