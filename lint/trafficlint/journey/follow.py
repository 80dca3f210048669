"""Follow a task from its queue to the routes that it may take, or straight to its handler."""

from collections.abc import Sequence

from trafficlint.journey.address import SentRequest, address_of
from trafficlint.journey.handlers import handler_at, is_googles_host
from trafficlint.journey.model import Journey, Owner, TimeLimit, Ways
from trafficlint.journey.ways import NO_ROUTE, straight_to, way_through
from trafficlint.kinds.task import Task
from trafficlint.model.condition import HEADER, Condition, Match
from trafficlint.model.nearest import Neighbourhood
from trafficlint.model.project import Project, once_per_project, per_project
from trafficlint.model.resource import Resource
from trafficlint.queues.dispatch import HTTP_DEADLINE
from trafficlint.queues.retry import schedule_of
from trafficlint.queues.settings import QueueSettings, duration_in, for_task
from trafficlint.routing.choice import HostIndex, best_maps, choice_key
from trafficlint.routing.hosts import choose_host, names_host
from trafficlint.routing.listener import listeners_of
from trafficlint.routing.lowering import all_tables
from trafficlint.routing.matching import judge
from trafficlint.routing.table import Route, Table, VirtualHost
from trafficlint.tree import ABSENT, Unknown
from trafficlint.wording import series


def follow(
    queue: QueueSettings | None,
    task: Task | None,
    project: Project,
    tables: Sequence[Table] | None = None,
) -> Journey | None:
    """None if each task picks its host. `tables` are those that the user says the host leads to."""
    holder = queue.resource if queue else task
    address = address_of(queue, task)
    if not (holder and address):
        return None
    schedule = schedule_of(for_task(queue, task)) if queue else None
    deadline, attempts = _deadline(task, address), schedule.attempts if schedule else None
    journey = Journey(queue, task, address, deadline, attempts, assumptions=address.assumptions)
    if tables is None and is_googles_host(address.host):
        handler = handler_at(address, holder, project)
        return journey._replace(ways=Ways([straight_to(handler)] if handler else []))
    candidates = _Candidates(tables) if tables is not None else _candidates_for(address, project)
    nearest, is_assumed = candidates.nearest(holder), candidates.is_assumed
    if len(nearest) > 1 and not is_assumed:
        places = [f"{each.name} ({each.resource.node.place.location})" for each in nearest]
        return journey._replace(depends_on=f"which of {series(places, most=3)} serves the host")
    if len(nearest) != 1:
        is_open = isinstance(address.host, Unknown)
        return journey._replace(depends_on=str(address.host) if is_open else "")
    return _through(nearest[0], journey._replace(is_assumed=is_assumed))


def _deadline(task: Task | None, address: SentRequest) -> TimeLimit:
    node = task.node["dispatchDeadline"] if task else ABSENT
    if written := node.unknown or duration_in(node):
        return TimeLimit(written, Owner.TASK, "the task's dispatchDeadline", node, is_written=True)
    title = "the default dispatchDeadline"
    return TimeLimit(HTTP_DEADLINE, Owner.TASK, title, address.node, is_written=False)


@once_per_project
def _host_index(project: Project) -> HostIndex:
    """Cloud Tasks is no gRPC client."""
    tables = all_tables(project)
    return HostIndex([t for t in tables if not t.placement.is_proxyless or t.placement.is_inferred])


class _Candidates:
    """The tables that a host may lead to. `is_assumed` if none of them lists it."""

    def __init__(self, tables: Sequence[Table], *, is_assumed: bool = False) -> None:
        self.tables = tables
        self.is_assumed = is_assumed
        self._neighbourhood = Neighbourhood((table.resource, table) for table in tables)

    def nearest(self, holder: Resource) -> Sequence[Table]:
        """Of twins, such as those of two environments, the ones beside the queue."""
        # A queue may call a host that only another environment serves.
        return self._neighbourhood.nearest(None, holder) or self.tables


def _candidates_for(address: SentRequest, project: Project) -> _Candidates:
    request = address.request
    # Many queues may ask the same of all the tables. Hosts that none may name fare alike.
    key: tuple[object, ...] = (_candidates_for, address.host, choice_key(request))
    if isinstance(address.host, str) and not _host_index(project).may_name(request):
        key = (_candidates_for, request.scheme, request.port)
    return project.remember(key, lambda: _find_candidates(address, project))


def _find_candidates(address: SentRequest, project: Project) -> _Candidates:
    index, request = _host_index(project), address.request
    listing = [table for table in index.may_name(request) if lists_host(table, address)]
    if isinstance(address.host, Unknown):
        return _Candidates(best_maps(listing, request))
    best = index.best(request)
    # On another port, a map that lists no host may take the request: a redirect to HTTPS.
    fits = listing or all(map(_takes_any_host, best))
    return _Candidates(best if fits else [], is_assumed=not listing)


def lists_host(table: Table, address: SentRequest) -> bool:
    if isinstance(address.host, Unknown):
        return any(host == address.host for _, host in table.unknown_hosts)
    return names_host(table, address.request)


def _takes_any_host(table: Table) -> bool:
    return bool(table.default) and all(host.node.text == "*" for host in table.hosts)


def _through(table: Table, journey: Journey) -> Journey:
    address, request = journey.address, journey.address.request
    table, assumptions = table.for_request(request), [*journey.assumptions]
    if journey.is_assumed:
        assumptions.append(f"{address.host} leads to {table.title}, which takes any host")
    if {listener.takes for listener in listeners_of(table, request)} == {False}:
        assumptions.append(
            f"a forwarding rule that is not in this project leads port {request.port} to the map"
        )
    journey = journey._replace(table=table, assumptions=assumptions)
    host, doubt, _ = choose_host(table, request)
    if isinstance(address.host, Unknown):
        host = next((each for each, text in table.unknown_hosts if text == address.host), None)
        doubt = address.host if host is None and table.hosts else None
    target = doubt or (host.target if host else None)
    if isinstance(target, Unknown):
        return journey._replace(depends_on=str(target))
    if target and isinstance(address.path, Unknown) and "?" not in address.path.parts[0]:
        ways = _every_way((target, address.method), table.project)
        cause = series(address.path.holes) if target.rules else ""
        return journey._replace(ways=ways, depends_on=cause)
    routes, cause = _routes_in(target, address) if target else ([table.default], "")
    return journey._replace(ways=_ways(routes, address.method, table.project), depends_on=cause)


def _ways(routes: Sequence[Route | None], method: str, project: Project) -> Ways:
    return Ways(way_through((route, method), project) if route else NO_ROUTE for route in routes)


@per_project
def _every_way(subject: tuple[VirtualHost, str], project: Project) -> Ways:
    """For a task of that method whose path is not known."""
    virtual_host, method = subject
    return _ways([*virtual_host.rules, virtual_host.default], method, project)


def _routes_in(virtual_host: VirtualHost, address: SentRequest) -> tuple[list[Route | None], str]:
    """Those that may take the task, and what chooses among them. None stands for no route."""
    request = address.request
    routes: dict[Route | None, None] = {}
    causes: dict[str, None] = {}
    for position in virtual_host.paths.positions_for(request.path):
        route, match = virtual_host.order[position]
        holds = _takes(match, address)
        if holds is True and route.node:
            return [*routes | {route: None}], series([*causes])
        if holds is not False:
            routes[route] = None
            causes[str(route.node.unknown if holds is True else holds)] = None
    return [*routes, virtual_host.default], series([*causes])


def _takes(match: Match, address: SentRequest) -> bool | Unknown:
    decided = tuple(each for each in match.others if _is_decided(each, address))
    holds = judge(match._replace(others=decided), address.request).holds
    if holds is True and len(decided) < len(match.others):
        return Unknown.named("each task's headers and query")
    return holds


def _is_decided(condition: Condition, address: SentRequest) -> bool:
    """Whether the files show what the task has for the header or parameter that is tested."""
    if condition.subject != HEADER:
        has_query = "?" in str(address.path)
        return isinstance(address.path, str) and (has_query or not address.is_partial)
    if condition.name in address.headers:
        return isinstance(address.headers[condition.name], str)
    if condition.name.startswith("x-cloudtasks-"):
        return False
    return not address.is_partial or condition.name in ("host", ":authority", ":method")
