"""Compare a mesh's routes by host: with their earlier selves, or with a URL map they replace."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from trafficlint.analysis.diff.changes import Change, doubt_between
from trafficlint.analysis.diff.identity import (
    are_written_alike,
    identity_changes,
    identity_of,
    link_changes,
    mistake_changes,
    other_moves,
)
from trafficlint.analysis.diff.route_diff import route_changes
from trafficlint.engine.check.reach import with_all_above
from trafficlint.engine.diff.pairs import Pair, Unit, is_untouched
from trafficlint.engine.diff.sides import Side
from trafficlint.kinds.service_route import HttpRoute, ServiceRoute
from trafficlint.model.reference import has_project_number
from trafficlint.model.resource import Resource
from trafficlint.platforms.placement import profiles_to_compare
from trafficlint.platforms.profile import MESH, PROXYLESS
from trafficlint.routing.effect import unknowns_in
from trafficlint.routing.lowering.mesh import MeshTable, mesh_tables
from trafficlint.routing.table import Table, VirtualHost
from trafficlint.sequences import grouped
from trafficlint.tree import Node

Assume = Callable[[str], None]
_ONLY_GRPC_ROUTES = "Google documents only gRPC routes for proxyless clients"


def mesh_units(side: Side) -> Iterator[Unit]:
    """Only the side's own routes count, since the other side's may be in the same project."""
    items = {item.resource: item for item in side.items}
    by_project = grouped((items[r].project, r) for r in items if isinstance(r, ServiceRoute))
    for project, routes in by_project.items():
        for table in mesh_tables(routes, project):
            yield Unit(items[table.resources[0]], table=table)


def _key(host: Node) -> object:
    return host.text.lower() if host.text else host.value


def _targets(table: Table) -> dict[object, VirtualHost]:
    hosts = reversed(table.hosts)
    return {_key(h.node): h.target for h in hosts if isinstance(h.target, VirtualHost)}


def _only(table: Table, hosts: set[object]) -> Table:
    return table.only(lambda host: _key(host) in hosts) if isinstance(table, MeshTable) else table


def with_migrations(pairs: list[Pair]) -> list[Pair]:
    """Pair each URL map that only one side has with the other side's routes for its hosts."""
    forwards = _migrated(pairs)
    return [(old, new) for new, old in _migrated([(new, old) for old, new in forwards])]


def _successors(pairs: list[Pair]) -> dict[Unit, list[Unit]]:
    """For each new mesh, the old maps that are gone and whose hosts it serves best."""
    meshes = {new: _targets(new.table).keys() for _, new in pairs if new and new.table}
    gone = [old for old, new in pairs if old and not new and old.resource.is_route_table]
    successors: dict[Unit, list[Unit]] = defaultdict(list)
    for old in gone:
        hosts = _targets(old.routes).keys()
        fits = {
            mesh: (len(hosts & own), mesh.item.folder == old.item.folder)
            for mesh, own in meshes.items()
            if hosts & own
        }
        if fits and old.routes.profile.may_be_mesh:
            successors[max(fits, key=fits.__getitem__)].append(old)
    return successors


def _migrated(pairs: list[Pair]) -> list[Pair]:
    successors = _successors(pairs)
    # A mesh takes the place of the forwarding rules and proxies.
    replaced = {mesh.routes.resource for mesh in successors}
    for gone in (each for maps in successors.values() for each in maps):
        replaced.update(with_all_above([gone.resource], gone.item.project))
    result: list[Pair] = []
    for old, new in pairs:
        if new and new.table and new in successors:
            result += _shared_out(old, new, successors[new])
        elif (old and new) or not _is_among(old or new, replaced):
            result.append((old, new))
    return result


def _is_among(unit: Unit | None, resources: set[Resource]) -> bool:
    return bool(unit and not unit.table and unit.resource in resources)


def _shared_out(before: Unit | None, mesh: Unit, maps: list[Unit]) -> Iterator[Pair]:
    """Each map gets its own hosts. The rest go to the mesh as it was, or else to the first map."""
    table = mesh.routes
    shares = [{*_targets(each.routes)} for each in maps]
    rest = {*_targets(table)}.difference(*shares)
    if before:
        yield before, mesh._replace(table=_only(table, rest | {*_targets(before.routes)}))
    else:
        shares[0] |= rest
    for url_map, hosts in zip(maps, shares, strict=True):
        yield url_map, mesh._replace(table=_only(table, hosts))


def table_changes(old: Unit, new: Unit, assume: Assume) -> list[Change]:
    before, after = old.routes, new.routes
    changes = [*_lost_clients(before, after)]
    if isinstance(before, MeshTable) and isinstance(after, MeshTable):
        changes += [*_attachment_changes(before, after), *_resource_changes(before, after)]
        parts = [*_edited_parts(before, after)]
        if _has_moved_host(before, after):
            assume("a host leaves its old route before another takes it, as Google demands")
    else:
        assume(f"{after.title} takes the place of {before.title}, and its clients follow")
        was, now = profiles_to_compare(before.placement, after.placement)
        parts = [(before.under(was), after.under(now))]
    for was_part, now_part in parts:
        if now_part.profile.is_proxyless:
            assume(f"only proxyless gRPC clients use {new.title}")
        for route in (*was_part.routes, *now_part.routes):
            for assumption in route.action.assumptions:
                assume(assumption)
        changes += route_changes(was_part, now_part)
    return changes or [*mistake_changes(*map(_trees, (before, after)))]


def _trees(table: Table) -> Node:
    return table.resource.node.holding([each.node for each in table.resources])


def _edited_parts(old: Table, new: Table) -> Iterator[tuple[Table, Table]]:
    """The hosts that gRPC clients call, and then the others. Untouched ones are left out."""
    was, now = _targets(old), _targets(new)
    calls, others, wildcards = set(), set(), set()
    for host in was.keys() | now.keys():
        sides = [side[host] for side in (was, now) if host in side]
        is_wildcard = str(host).startswith("*")
        if len(sides) == 2 and _is_same(*sides):
            if is_wildcard:
                wildcards.add(host)
        elif all(side.profile.is_proxyless for side in sides) and not is_wildcard:
            calls.add(host)
        else:
            others.add(host)
    if calls:
        yield _only(old, calls).under(PROXYLESS), _only(new, calls).under(PROXYLESS)
    if others:
        # A host that one side lacks may fall to a wildcard there.
        others |= wildcards
        yield _only(old, others).under(MESH), _only(new, others).under(MESH)


def _is_same(old: VirtualHost, new: VirtualHost) -> bool:
    return old.profile == new.profile and is_untouched(old.node["rules"], new.node["rules"])


def _has_moved_host(old: Table, new: Table) -> bool:
    was = _targets(old)
    return any(was[host].name != now.name for host, now in _targets(new).items() if host in was)


def _lost_clients(old: Table, new: Table) -> Iterator[Change]:
    was = _targets(old)
    for host, target in _targets(new).items():
        if host in was and was[host].profile.is_proxyless and target.noun == HttpRoute.noun:
            yield Change((f"clients of {host}",), was[host].title, target.title, _ONLY_GRPC_ROUTES)


def _attachment_changes(old: MeshTable, new: MeshTable) -> Iterator[Change]:
    was, now = old.attachment, new.attachment
    if was is None or now is None:
        if was is not now:
            before, after = (side.title if side.attachment else "none" for side in (old, new))
            yield Change(("attachment",), before, after)
        return
    if was.node.value == now.node.value:
        return
    reference = was.reference
    if has_project_number(was.node) != has_project_number(now.node):
        reference = reference._replace(project=None)
    doubt = doubt_between(unknowns_in(was.node.value), unknowns_in(now.node.value))
    is_moved = was.kind is not now.kind or not reference.agrees_with(now.reference)
    if is_moved or (doubt and are_written_alike(was.route, now.route)):
        yield Change(("attachment",), str(was.node.value), str(now.node.value), doubt)


def _resource_changes(old: MeshTable, new: MeshTable) -> Iterator[Change]:
    """What happens to a route besides its rules."""
    earlier = {route.name: route for route in old.resources}
    names = {route.name for route in new.resources}
    # One that is gone, where a new one has its very hosts, was renamed.
    gone = {frozenset(r.claims): r for r in old.resources if r.name not in names}
    for route in new.resources:
        twin = earlier.get(route.name) or gone.get(frozenset(route.claims))
        if not (twin and are_written_alike(twin, route)):
            continue
        yield from link_changes(twin, route)
        was, now = (identity_of(each, each.identity.name) for each in (twin, route))
        moves = [*identity_changes(twin, was, route, now)] or other_moves(twin, route)
        yield from (move._replace(before=f"{twin.title}: {move.before}") for move in moves)
