"""What one route, or a handler alone, does to a task."""

from collections.abc import Iterator

from trafficlint.journey.handlers import handlers_behind
from trafficlint.journey.model import Owner, TimeLimit, Way, WayBackend
from trafficlint.kinds.handler import Handler
from trafficlint.model.project import Project, per_project
from trafficlint.platforms.service_defaults import is_serverless, timeout_of
from trafficlint.routing.describe import target_text
from trafficlint.routing.effect import Effect
from trafficlint.routing.outcome import retry_in_effect
from trafficlint.routing.services import effect_of, services_of
from trafficlint.routing.table import Route
from trafficlint.tree import Node, Unknown
from trafficlint.wording import snake_case

NO_ROUTE = Way(tries=0, dead_end="no route")
# Under these, a request is tried again only if it never got to the handler.
_BEFORE_THE_HANDLER = {"connect-failure", "refused-stream"}


def field_of(route: Route, name: str) -> Node:
    """Where the route's action has a field of that name."""
    nodes = (node for written in route.action.written for node in written.walk())
    return next((node for node in nodes if snake_case(node.key) == snake_case(name)), route.place)


def _handler_limit(handler: Handler) -> TimeLimit:
    seconds, node = handler.timeout
    title = f"the timeout of {handler.title}"
    place = handler.head if node.absent else node
    return TimeLimit(seconds or 0, Owner.HANDLER, title, place, is_written=not node.absent)


def _route_limits(route: Route, effect: Effect) -> Iterator[TimeLimit]:
    own = {name: getattr(effect, field) for field, name in route.action.own_limits.items()}
    own["perTryTimeout"] = effect.retry and effect.retry.per_try_timeout
    for name, seconds in own.items():
        if seconds:
            title = f"the {name} of {route.label or route.title}"
            yield TimeLimit(seconds, Owner.ROUTE, title, field_of(route, name), is_written=True)


def _service_limits(route: Route, effect: Effect) -> Iterator[TimeLimit]:
    """A limit that the route leaves out is the largest among its services."""
    own, project = route.action.own_limits, route.table.project
    services = services_of(route)
    known = [service for service in services if service]
    if "timeout" not in own and len(known) < len(services):
        missing = Unknown.named("a backend service that is not in the project")
        yield TimeLimit(missing, Owner.BACKEND_SERVICE, "its timeout", route.place, False)
    elif "timeout" not in own and effect.timeout:
        service = next(each for each in known if timeout_of(each, project) == effect.timeout)
        node, serverless = service.node["timeoutSec"], is_serverless(service, project)
        seconds = effect.timeout
        if serverless is None:
            seconds = Unknown.named(f"whether the groups of {service.title} are serverless")
        is_written = not (node.absent or serverless)
        title, place = f"the timeout of {service.title}", node if is_written else service.head
        yield TimeLimit(seconds, Owner.BACKEND_SERVICE, title, place, is_written, bool(serverless))
    if "stream_duration" not in own and effect.stream_duration:
        service = next(each for each in known if not each.node["maxStreamDuration"].absent)
        title, node = f"the longest stream of {service.title}", service.node["maxStreamDuration"]
        yield TimeLimit(effect.stream_duration, Owner.BACKEND_SERVICE, title, node, True)


def straight_to(handler: Handler) -> Way:
    return Way(handlers=[handler], limits=[_handler_limit(handler)])


@per_project
def way_through(subject: tuple[Route, str], project: Project) -> Way:
    """`subject` is the route, and the task's method."""
    route, method = subject
    effect = effect_of(route)
    if unknown := effect.depends_on:
        limit = TimeLimit(unknown, Owner.ROUTE, "its timeout", route.place, is_written=False)
        return Way(route, effect, limits=[limit], tries=unknown)
    if not effect.backends:
        return Way(route, effect, tries=0, dead_end=target_text(effect))
    backends = [
        WayBackend(
            each.name, each.share, service, handlers_behind(service, project) if service else []
        )
        for each, service in zip(effect.backends, services_of(route), strict=False)
        if each.share != 0
    ]
    handlers = [*dict.fromkeys(handler for each in backends for handler in each.handlers)]
    limits = [
        *_route_limits(route, effect),
        *_service_limits(route, effect),
        *map(_handler_limit, handlers),
    ]
    retry = retry_in_effect(effect, route.profile, method)
    reruns = retry and not _BEFORE_THE_HANDLER.issuperset(retry.conditions)
    return Way(route, effect, backends, handlers, limits, retry.attempts if retry and reruns else 1)
