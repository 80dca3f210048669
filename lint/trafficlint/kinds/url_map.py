"""A URL map: host rules choose a path matcher, whose rules choose a route."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from trafficlint.kinds.backend_service import BackendService
from trafficlint.model.condition import HEADER, PATH, QUERY, Condition, Match, MatchFields, Operator
from trafficlint.model.reference import Reference, reference_in
from trafficlint.model.resource import ComputeResource, Resource, Signature, compute_types
from trafficlint.tree import ABSENT, INVALID, Node, Text
from trafficlint.wording import titled

MATCH_FIELDS = MatchFields(
    lists={HEADER: "headerMatches", QUERY: "queryParameterMatches"},
    names={HEADER: "headerName", QUERY: "name"},
    range_ends=("rangeStart", "rangeEnd"),
)


def _path_pattern(node: Node) -> Match:
    """`/a/*` is the prefix `/a/`; any other path is exact."""
    text = node.text
    if text is None:
        return Match(node, Condition(PATH, Operator.PREFIX, node, unknown=node.unknown or INVALID))
    if text.endswith("/*"):
        return Match(node, Condition(PATH, Operator.PREFIX, node, text[:-1]))
    return Match(node, Condition(PATH, Operator.EXACT, node, text))


class Level(StrEnum):
    MAP = "map default"
    MATCHER = "path matcher default"
    PATH_RULE = "path rule"
    ROUTE_RULE = "route rule"


_DEFAULTS = (Level.MAP, Level.MATCHER)


class Backend(NamedTuple):
    """A route's `service`, or one of its weighted services with its list entry."""

    service: Node
    entry: Node = ABSENT


class MapRoute:
    """Anything that decides a request's fate: a rule, or a matcher's or the map's default."""

    def __init__(self, node: Node, level: Level, matcher: "PathMatcher | None") -> None:
        self.node = node
        self.level = level
        self.matcher = matcher
        self.is_default = level in _DEFAULTS
        self.priority = node["priority"].integer
        # Alternatives. A default has none, and nor has a route rule without `matchRules`.
        self.matches: list[Match] = []
        if self.is_default:
            self.service = node["defaultService"]
            self.action = node["defaultRouteAction"]
            self.redirect = node["defaultUrlRedirect"]
        else:
            self.service = node["service"]
            self.action = node["routeAction"]
            self.redirect = node["urlRedirect"]
            if level is Level.PATH_RULE:
                self.matches = [*map(_path_pattern, node["paths"].items)]
            else:
                self.matches = [*map(MATCH_FIELDS.read, node["matchRules"].items)]
        self.weighted = self.action["weightedBackendServices"].items if self.action.value else []
        # Those that it forwards to.
        self.services = [] if self.service.absent else [self.service]
        if self.weighted and not self.service:
            self.services = [entry["backendService"] for entry in self.weighted]

    @property
    def error_policy(self) -> Node:
        key = "defaultCustomErrorResponsePolicy" if self.is_default else "customErrorResponsePolicy"
        return self.node[key]

    @property
    def backends(self) -> list[Backend]:
        if self.weighted and not self.service:
            return [*map(Backend, self.services, self.weighted)]
        return [*map(Backend, self.services)]

    @property
    def title(self) -> str:
        if self.level is Level.PATH_RULE and self.matches:
            more = ", ..." if len(self.matches) > 1 else ""
            return f"path rule {self.matches[0].node.value}{more}"
        if self.priority is not None:
            return f"route rule {self.priority}"
        return f"the {self.level}"


class PathMatcher:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.name: Text | None = node["name"].partial_text
        self.default = MapRoute(node, Level.MATCHER, self)
        self.path_rules = [
            MapRoute(rule, Level.PATH_RULE, self) for rule in node["pathRules"].items
        ]
        self.route_rules = [
            MapRoute(rule, Level.ROUTE_RULE, self) for rule in node["routeRules"].items
        ]

    @property
    def title(self) -> str:
        return titled("path matcher", self.name)

    @property
    def rules(self) -> list[MapRoute]:
        """In file order."""
        return self.path_rules + self.route_rules

    @property
    def by_priority(self) -> list[MapRoute]:
        """The route rules in the order tried."""
        rules = self.route_rules
        # Google demands that the list ascends, so with unknown priorities its order stands.
        if any(rule.priority is None and rule.node["priority"].unknown for rule in rules):
            return rules
        return sorted(rules, key=lambda rule: rule.priority or 0)


class ListedHost(NamedTuple):
    """One entry of a host rule's `hosts`."""

    node: Node
    rule: Node


class UrlMap(ComputeResource):
    kind = "url-map"
    noun = "URL map"
    collections = ("urlMaps",)
    signature = Signature(
        own="pathMatchers defaultUrlRedirect defaultRouteAction",
        shared="defaultService hostRules",
        telling="pathMatcher",
        lookalike=("pathRules routeRules", "hostRules pathMatchers"),  # A path matcher by itself.
    )
    terraform_types = compute_types("url_map")
    gcloud_groups = ("compute url-maps",)
    has_import = True
    decides_traffic = True
    is_route_table = True
    rule_groups = ("files", "maps", "chain")
    peers = ("queue", "task")
    refers_to = (BackendService,)

    @cached_property
    def default(self) -> MapRoute:
        return MapRoute(self.node, Level.MAP, None)

    @cached_property
    def matchers(self) -> list[PathMatcher]:
        return [PathMatcher(node) for node in self.node["pathMatchers"].items]

    @cached_property
    def hosts(self) -> list[ListedHost]:
        rules = self.node["hostRules"].items
        return [ListedHost(node, rule) for rule in rules for node in rule["hosts"].items]

    @cached_property
    def routes(self) -> list[MapRoute]:
        """Every default and every rule."""
        routes = [self.default]
        for matcher in self.matchers:
            routes += [matcher.default, *matcher.rules]
        return routes

    @cached_property
    def _matchers_by_name(self) -> dict[Text | None, PathMatcher]:
        return {matcher.name: matcher for matcher in reversed(self.matchers) if matcher.name}

    def matcher_of(self, host_rule: Node) -> PathMatcher | None:
        return self._matchers_by_name.get(host_rule["pathMatcher"].partial_text)

    def part_named(self, holder: Node, field: str) -> Node | None:
        matcher = self.matcher_of(holder) if field == "pathMatcher" else None
        return matcher.node if matcher else None

    @cached_property
    def services(self) -> list[Node]:
        """The first mention of each backend service or bucket, mirrors included."""
        first: dict[object, Node] = {}
        for route in self.routes:
            for node in route.services:
                first.setdefault(node.value, node)
            if route.action.value:
                mirror = route.action["requestMirrorPolicy"]["backendService"]
                first.setdefault(mirror.value, mirror)
        return [node for node in first.values() if not node.absent]

    @cached_property
    def links(self) -> list[tuple[Node, Reference]]:
        """Each of `services`, with what it names."""
        return [(node, reference_in(node)) for node in self.services]

    def references(self) -> Iterator[tuple[Node, type[Resource]]]:
        return ((node, BackendService) for node in self.services)
