"""What a route takes from its backend services."""

from trafficlint.kinds.backend_service import BackendService
from trafficlint.platforms.service_defaults import timeout_of
from trafficlint.routing.effect import Amount, Effect, is_ignored, seconds_in, unknown_in
from trafficlint.routing.table import Route


def services_of(route: Route) -> list[BackendService | None]:
    """For each of the route's backends, its definition if the project has one."""
    project = route.table.project
    return [project.resolve(node, BackendService, route.resource) for node in route.action.services]


def _largest(amounts: list[Amount | None]) -> Amount | None:
    return unknown_in(*amounts) or max(filter(None, amounts), default=None)


def effect_of(route: Route) -> Effect:
    """A limit that the route leaves out is the largest among its services, if all are known."""
    effect, own = route.action.effect, route.action.own_limits
    services = services_of(route)
    known = [service for service in services if service]
    if None in services:
        return effect
    profile, clients = route.profile, route.resource.facts.clients
    if "timeout" not in own and not profile.ignores("timeoutSec"):
        longest = _largest([timeout_of(each, route.table.project) for each in known])
        effect = effect._replace(timeout=longest)
    if "stream_duration" not in own and not is_ignored("maxStreamDuration", profile, clients):
        longest = _largest([seconds_in(each.node["maxStreamDuration"]) for each in known])
        effect = effect._replace(stream_duration=longest)
    return effect
