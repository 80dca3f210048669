"""A URL map as a route table: each path matcher is a virtual host."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.kinds.url_map import Level, MapRoute, PathMatcher, UrlMap
from trafficlint.logic import first_unknown
from trafficlint.model.condition import ANY_REQUEST, Match, Operator
from trafficlint.model.project import Project, per_project
from trafficlint.platforms import chain
from trafficlint.platforms.placement import placement_of_map
from trafficlint.platforms.profile import Profile
from trafficlint.routing.request import Request
from trafficlint.routing.table import Host, Route, RouteMatch, Table, VirtualHost
from trafficlint.tree import INVALID, Node

if TYPE_CHECKING:
    from trafficlint.routing.effect import RouteAction

_NOT_ACTIONS = ("matchRules", "paths", "priority", "description", "service")


class _Route(Route):
    written: MapRoute
    resource: UrlMap

    def __init__(self, written: MapRoute, table: "MapTable", host: VirtualHost | None) -> None:
        self.table, self.virtual_host, self.resource = table, host, table.resource
        self.written, self.node, self.matches = written, written.node, written.matches
        self.is_default, self.priority = written.is_default, written.priority
        if table.drops_filters:
            self.matches = [match._replace(metadata_filters=()) for match in self.matches]

    @property
    def title(self) -> str:
        return self.written.title

    @property
    def label(self) -> str:
        if self.is_default:
            host = self.virtual_host
            return f"the default of {host.noun} {host.name}" if host else "the default of the map"
        if self.written.level is Level.PATH_RULE:
            return ""
        return "rule" if self.priority is None else f"rule {self.priority}"

    @property
    def place(self) -> Node:
        """A default has no block of its own, so it is the field that makes it."""
        written = self.written
        fields = (written.service, written.redirect, written.action) if self.is_default else ()
        return next((field for field in fields if not field.absent), self.node)

    def lower_action(self) -> "RouteAction":
        # Most checks ask only what routes match.
        from trafficlint.routing.lowering.map_action import MapActionReader

        return MapActionReader(self.written, self.resource, self.profile).lower()

    @property
    def action_key(self) -> Hashable:
        if self.is_default:
            return self
        fields = [field for field in self.node.fields.items() if field[0] not in _NOT_ACTIONS]
        return self.virtual_host, self.written.level, self.written.service.value, repr(fields)

    def assumptions_about(self, match: Match) -> Iterator[str]:
        if not self.matches:
            yield "a route rule without matchRules takes every request"
        elif not match.path.operator and not match.path.unknown:
            yield "a match rule without a path takes every path"


def _specificity(entry: RouteMatch) -> tuple[bool, bool, int]:
    path = entry[1].path
    return path.operator is not Operator.EXACT, not path.unknown, -len(path.text)


class _Matcher(VirtualHost):
    noun = "path matcher"

    def __init__(self, matcher: PathMatcher, table: "MapTable") -> None:
        self._matcher, self._table = matcher, table
        self.profile, self.node, self.name = table.profile, matcher.node, matcher.name
        self.default = _Route(matcher.default, table, self)

    @cached_property
    def rules(self) -> list[Route]:  # type: ignore[override]
        rules = self._matcher.path_rules + self._matcher.by_priority
        return [_Route(rule, self._table, self) for rule in rules]

    @cached_property
    def order(self) -> list[RouteMatch]:  # type: ignore[override]
        """Path rules go exact paths first, then longest prefix."""
        split = len(self._matcher.path_rules)
        paths = [(rule, match) for rule in self.rules[:split] for match in rule.matches]
        others = [(rule, m) for rule in self.rules[split:] for m in rule.matches or [ANY_REQUEST]]
        return sorted(paths, key=_specificity) + others


class MapTable(Table):
    noun, host_noun = UrlMap.noun, "host rule"
    resource: UrlMap

    def __init__(self, url_map: UrlMap, project: Project, profile: Profile) -> None:
        self.resource, self.resources, self.name = url_map, [url_map], url_map.name
        self.project, self.profile = project, profile
        self.placement = placement_of_map(url_map, project)
        self.hosts_node = url_map.node["hostRules"] or url_map.node
        self.tests = url_map.node["tests"].items
        self.drops_filters = profile.ignores("metadataFilters")
        self.lowered = {matcher: _Matcher(matcher, self) for matcher in url_map.matchers}
        self.virtual_hosts = [*self.lowered.values()]
        self.map_default = _Route(url_map.default, self, None)
        self.default = None if profile.ignores("mapDefault") else self.map_default
        self._missing = first_unknown(*(each.node["name"] for each in url_map.matchers)) or INVALID
        self._set_hosts([self._host(node, rule) for node, rule in url_map.hosts])

    def _host(self, node: Node, rule: Node) -> Host:
        name, matcher = rule["pathMatcher"], self.resource.matcher_of(rule)
        target = self.lowered[matcher] if matcher else name.unknown or self._missing
        return Host(node, target, name.partial_text)

    @cached_property
    def by_written(self) -> dict[Hashable, Route]:
        return {route.written: route for route in (self.map_default, *self.routes)}

    def under(self, profile: Profile) -> "MapTable":
        return _lowered((self.resource, profile), self.project)

    def parts(self) -> dict[Node, Route | VirtualHost]:
        parts: dict[Node, Route | VirtualHost] = {}
        for (_, rule), host in zip(self.resource.hosts, self.hosts, strict=True):
            if isinstance(host.target, VirtualHost):
                parts[rule] = host.target
        for route in self.by_written.values():
            if not route.is_default:
                parts[route.node] = route
                continue
            fields = route.node.fields.items()
            parts |= {node: route for key, node in fields if key.startswith("default")}
        return parts | {each.node: each for each in self.virtual_hosts}

    def assumptions_about(self, request: Request, chosen: VirtualHost | None) -> Iterator[str]:
        platform = self.placement.platform
        if request.is_proxyless and platform and not self.placement.profile.is_mesh:
            yield f"a gRPC client is given this map, though it is for {platform.noun}"

    @property
    def forwarding_rules(self) -> list[ForwardingRule]:
        return chain.forwarding_rules_of(self.resource, self.project)


@per_project
def _lowered(subject: tuple[UrlMap, Profile], project: Project) -> MapTable:
    url_map, profile = subject
    return MapTable(url_map, project, profile)


def map_table(url_map: UrlMap, project: Project) -> MapTable:
    """Under the profile that covers every request that can reach the map."""
    return _lowered((url_map, placement_of_map(url_map, project).for_all_requests), project)
