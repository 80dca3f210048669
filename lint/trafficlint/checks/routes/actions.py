"""Where a route's rules send requests."""

from collections.abc import Iterator

from trafficlint.checks.fields import is_set, is_unset
from trafficlint.checks.maps.field_index import field_index_of
from trafficlint.checks.maps.targets import misnamed
from trafficlint.checks.routes.shared import INVALID, route_rule
from trafficlint.finding import Finding, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.service_route import GrpcRoute, ServiceRoute
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.platforms.placement import MESH_SCHEME
from trafficlint.tree import ABSENT
from trafficlint.wording import quote, series

_TARGETS = ("directResponse", "redirect", "destinations")


@route_rule(ServiceRoute)
def route_target(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    if route.node["rules"].value == []:
        message, help = f"{route.title} has no rules", "add one, with no `matches` to take all"
        yield found(route.node["rules"], message, label="it takes nothing", help=help)
    is_grpc = isinstance(route, GrpcRoute)
    for number, node in enumerate(route.rules, 1):
        action = node["action"]
        targets = [key for key in _TARGETS if is_set(action[key])]
        # That is a missing field already.
        is_reported = is_grpc and action.absent and route.origin.traits.is_imported
        # Aborting every request is a way of blocking a path.
        blocks = action["faultInjectionPolicy"]["abort"]["percentage"].integer == 100
        if len(targets) > 1:
            yield found(
                action[targets[1]].key_span,
                f"rule {number} sets {series([f'`{key}`' for key in targets])}",
                label="a request can have only one of these fates",
                related=[(action[targets[0]].key_span, "the other target")],
                help="delete all but one",
            )
        elif all(is_unset(action[key]) for key in _TARGETS) and not (is_reported or blocks):
            yield found(
                action or node,
                f"rule {number} sends its requests nowhere",
                label="they fail",
                help=f"add `destinations`{'' if is_grpc else ' or `redirect`'}",
            )


@route_rule(ServiceRoute)
def invalid_split(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    # What Google gives back may have 0 for no weight, or no weight for 0.
    if route.is_snapshot or route.origin.traits.holds_state:
        return
    for holder, split in field_index_of(route, project).uses["destinations"]:
        weights = [each["weight"] for each in split.items]
        bare = [each for each in split.items if each["weight"].absent]
        if bare and (given := next(filter(None, weights), None)):
            yield found(
                bare[0],
                f"some destinations of {holder.title} have a `weight`, and this one has none",
                label=INVALID,
                related=[(given, "this one has")],
                help="give every destination a weight, or none for equal shares",
            )
        elif all(weight.integer == 0 for weight in weights):
            yield found(
                split,
                f"every weight in {holder.title} is 0",
                label="Google does not say where its requests then go",
                help="give a destination a `weight` above 0, or delete them all for equal shares",
            )


@route_rule(ServiceRoute)
def invalid_service_reference(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    for node in route.services:
        service = project.resolve(node, BackendService, route)
        scheme = service.node["loadBalancingScheme"] if service else ABSENT
        if finding := misnamed(node, reference_in(node)):
            yield finding._replace(label=INVALID)
        elif service and route.parents and scheme.is_other_than(MESH_SCHEME):
            yield found(
                node,
                f"{service.title} has the scheme {quote(scheme.value)}, which is not a mesh's",
                label="Google's guides attach no other to a route",
                related=[(scheme, "its scheme")],
                help=f"give it the `loadBalancingScheme` {MESH_SCHEME}",
            )
