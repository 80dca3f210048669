"""The route tables that a command is about, and how a message names them."""

from collections import Counter
from collections.abc import Sequence

from trafficlint.engine.inputs import SelectedFiles, turned_off
from trafficlint.limits import UsageError
from trafficlint.routing.lowering import tables_of
from trafficlint.routing.request import Request
from trafficlint.routing.table import Table
from trafficlint.wording import closest, quote, series


def selected_tables(inputs: SelectedFiles) -> list[Table]:
    workspaces = inputs.workspaces
    return [table for each in workspaces for table in tables_of(each.resources(), each.project)]


def turned_off_tables(inputs: SelectedFiles) -> list[Table]:
    return [table for each in inputs.workspaces for table in tables_of(*turned_off(each))]


def shown_tables(inputs: SelectedFiles, name: str | None) -> Sequence[Table]:
    """An overview has those that variables turn off, too."""
    return maps_named([*selected_tables(inputs), *turned_off_tables(inputs)], name)


def maps_named(maps: Sequence[Table], name: str | None) -> Sequence[Table]:
    """Those with that name or Terraform address, of which there must be one. All for None."""
    if name is None:
        return maps
    if named := [t for t in maps if name in (t.name, t.resource.origin.address)]:
        return named
    names = [*dict.fromkeys(table.name for table in maps if table.name)]
    raise UsageError(
        f"no URL map, mesh or gateway is named {quote(name)}; {name_hint(name, names)}"
    )


def as_sent(request: Request, table: Table) -> Request:
    """A gRPC call is in the language of the table's clients, if they have only one."""
    languages = {client.language for client in table.resource.facts.clients}
    is_known = request.is_proxyless and len(languages) == 1
    return request._replace(language=languages.pop()) if is_known else request


def name_hint(name: str, names: Sequence[str]) -> str:
    meant = closest(name, names)
    return f"did you mean {meant}?" if meant else f"found {series(names) or 'no other'}"


def plural(maps: Sequence[Table]) -> str:
    """`2 URL maps`."""
    nouns = {table.noun for table in maps}
    noun = nouns.pop() if len(nouns) == 1 else "route table"
    return f"{len(maps):,} {noun}{'es' if noun.endswith('sh') else 's'}"


def listed(maps: Sequence[Table]) -> str:
    """Versions of one mesh are told apart by a route that the others lack."""
    times = Counter(resource for table in maps for resource in table.resources)
    places = []
    for table in maps:
        own = min(table.resources, key=times.__getitem__)
        places.append(f"{table.name} ({own.node.place.location})".strip())
    return series(places, most=5)
