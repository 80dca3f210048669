"""One walk over a URL map or a route, from which each rule takes the fields that it is about."""

from collections import defaultdict
from typing import TYPE_CHECKING

from trafficlint.checks.fields import is_set
from trafficlint.kinds.service_route import GrpcRoute, ServiceRoute
from trafficlint.kinds.url_map import MATCH_FIELDS, Level, MapRoute, PathMatcher, UrlMap
from trafficlint.model.condition import Condition, Match, Operator
from trafficlint.model.project import Project, per_project
from trafficlint.platforms.placement import placement_of_map
from trafficlint.tree import ABSENT, Node

if TYPE_CHECKING:
    from trafficlint.routing import table
    from trafficlint.routing.router import Selection

Routed = UrlMap | ServiceRoute
# A field, with the route that has it.
Use = tuple[MapRoute, Node]
# Each field that is indexed, with the name that it goes by at every level.
_ROUTE_FIELDS = {
    "urlRedirect": "urlRedirect",
    "defaultUrlRedirect": "urlRedirect",
    "customErrorResponsePolicy": "customErrorResponsePolicy",
    "defaultCustomErrorResponsePolicy": "customErrorResponsePolicy",
    "headerAction": "headerAction",
    "httpFilterConfigs": "httpFilterConfigs",
    "httpFilterMetadata": "httpFilterMetadata",
    "tests": "tests",
}
_PLAIN_MATCH_FIELDS = frozenset({"prefixMatch", "fullPathMatch", "ignoreCase"})
_TABLED_OPERATORS = (Operator.REGEX, Operator.RANGE)
_NESTED_FIELDS = {
    "urlRewrite": ("pathTemplateRewrite", "regexRewrite"),
    "corsPolicy": ("allowOriginRegexes",),
    "retryPolicy": ("perTryTimeout",),
}


class _ServiceRule(MapRoute):
    """A rule of a gRPC or HTTP route, as a rule for URL maps sees it."""

    def __init__(self, lowered: "table.Route") -> None:
        super().__init__(ABSENT, Level.ROUTE_RULE, None)
        self.node, self.matches, self._title = lowered.node, [*lowered.matches], lowered.title
        self.action = self.node["action"]
        self.redirect = self.action["redirect"]
        self.services = [each["serviceName"] for each in self.action["destinations"].items]

    @property
    def title(self) -> str:
        return self._title


class FieldIndex:
    def __init__(self, resource: Routed, project: Project) -> None:
        self._resource, self._project = resource, project
        # By the field's name in the support table.
        self.uses: defaultdict[str, list[Use]] = defaultdict(list)
        self.paths: list[tuple[MapRoute, Match]] = []
        self.match_rules: list[tuple[MapRoute, Match]] = []
        # Those of them that test the path with a regex.
        self.regex_paths: list[tuple[MapRoute, Match]] = []
        # Header and query conditions.
        self.conditions: list[tuple[MapRoute, Condition]] = []
        if isinstance(resource, UrlMap):
            self.placement, self.match_fields = placement_of_map(resource, project), MATCH_FIELDS
            self._note_routes(resource.routes)
        else:
            self._note_service_route(resource)

    def _note_service_route(self, route: ServiceRoute) -> None:
        from trafficlint.platforms.meshes import placement_of_route
        from trafficlint.routing.lowering.grpc_match import regexes_in
        from trafficlint.routing.lowering.mesh import HTTP_MATCH_FIELDS, lone_table

        self.placement = placement_of_route(route, self._project)
        self.match_fields = HTTP_MATCH_FIELDS
        self._note_routes([*map(_ServiceRule, lone_table(route, self._project).routes)])
        self.uses["urlRedirect"] = self.uses["redirect"]
        if isinstance(route, GrpcRoute):
            for rule, match in self.match_rules:
                self.uses["regexMatch"] += ((rule, node) for node in regexes_in(match.node))

    def _note_routes(self, routes: list[MapRoute]) -> None:
        for route in routes:
            if route.action.value is not None:
                self._note_action(route)
            for key in route.node.entries:
                if key in _ROUTE_FIELDS:
                    self._note(_ROUTE_FIELDS[key], route, route.node[key])
            if route.level is Level.PATH_RULE:
                self.paths += [(route, match) for match in route.matches]
            else:
                for match in route.matches:
                    self._note_match(route, match)

    def _note(self, name: str, route: MapRoute, node: Node) -> None:
        if is_set(node):
            self.uses[name].append((route, node))

    def _note_action(self, route: MapRoute) -> None:
        for key, node in route.action.fields.items():
            self._note(key, route, node)
            for inner in _NESTED_FIELDS.get(key, ()):
                if inner in node.fields:
                    self._note(inner, route, node[inner])
        for entry in route.weighted:
            if "headerAction" in entry.fields:
                self._note("headerAction", route, entry["headerAction"])

    def _note_match(self, route: MapRoute, match: Match) -> None:
        self.match_rules.append((route, match))
        if match.path.field == "regexMatch":
            self.regex_paths.append((route, match))
        for key, node in match.node.fields.items():
            if key not in _PLAIN_MATCH_FIELDS:
                self._note(key, route, node)
        for condition in match.others:
            self.conditions.append((route, condition))
            if condition.operator in _TABLED_OPERATORS:
                self._note(condition.field, route, condition.operand)

    def select(self, matcher: PathMatcher, path: str) -> "Selection":
        """Where a request with no header or query goes."""
        from trafficlint.routing.lowering.url_map import map_table
        from trafficlint.routing.request import Request
        from trafficlint.routing.router import select_in

        assert isinstance(self._resource, UrlMap)
        virtual_host = map_table(self._resource, self._project).lowered[matcher]
        return select_in(virtual_host, Request("http", "", path))

    def route_of(self, matcher: PathMatcher, path: str) -> tuple[MapRoute | None, Match | None]:
        """The route that takes a plain request, if that is known, and by which match."""
        selection = self.select(matcher, path)
        route = selection.route and selection.route.written
        return route if isinstance(route, MapRoute) else None, selection.match

    def working(self, feature: str) -> list[Use]:
        """A feature's uses, unless the platform lacks it, which is then the only finding."""
        uses = self.uses[feature]
        return [] if not uses or self.placement.profile.lacking(feature) else uses


@per_project
def field_index_of(resource: Routed, project: Project) -> FieldIndex:
    return FieldIndex(resource, project)
