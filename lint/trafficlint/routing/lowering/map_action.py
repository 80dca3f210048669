"""What one route of a URL map does."""

import re
from collections.abc import Iterator

from trafficlint.kinds.url_map import Level, MapRoute, UrlMap
from trafficlint.logic import first_unknown
from trafficlint.platforms.profile import Profile
from trafficlint.routing.effect import Effect, Policies, RouteAction, Service, Share, seconds_in
from trafficlint.routing.header_edits import Direction, HeaderEdit, Verb, header_name
from trafficlint.routing.lowering.actions import ActionReader, limit_in, redirect_in, shares_of
from trafficlint.tree import ABSENT, INVALID, REST, Node, Unknown

_POLICIES = ("corsPolicy", "cachePolicy", "dynamicCompressionPolicy", "imageOptimizationPolicy")
_FILTERS = ("httpFilterConfigs", "httpFilterMetadata")
_UNSIMULATED = "the rule's HTTP filters, which are not simulated, leave the request as it is"
_ERRORS = "customErrorResponsePolicy"


def _addition(option: Node, direction: Direction) -> HeaderEdit:
    value, replace = option["headerValue"].partial_text or "", option["replace"]
    has_variable = isinstance(value, str) and re.search(r"\{\w+\}", value) is not None
    replaces = not has_variable if replace.absent else replace.flag
    verb = replace.unknown or (Verb.SET if replaces else Verb.APPEND)
    return HeaderEdit(direction, verb, header_name(option["headerName"]), value)


def _open_target(route: MapRoute) -> Unknown | None:
    """A route needs exactly one target, so one that is certain rules out those that are not."""
    weighted = route.action["weightedBackendServices"]
    certain = sum(map(bool, (route.service, route.redirect, any(route.weighted))))
    # A dynamic block may turn out empty, so alone it is a target, and beside another no rival.
    may_split = bool(weighted and route.weighted)
    if certain == 0 and not may_split:
        return first_unknown(route.service, route.redirect, weighted) or INVALID
    return None if certain <= 1 else INVALID


class MapActionReader(ActionReader):
    def __init__(self, route: MapRoute, url_map: UrlMap, profile: Profile) -> None:
        super().__init__(url_map, profile)
        self.route = route
        # The route, then the defaults above it.
        above = route.matcher.default if route.matcher else route
        self.levels = [*dict.fromkeys((route, above, url_map.default))]

    def lower(self) -> RouteAction:
        route = self.route
        self.used += [route.service, route.redirect, route.action["weightedBackendServices"]]
        if depends_on := _open_target(route):
            return RouteAction(Effect(depends_on=depends_on), written=self.used)
        has_filters = any(match.metadata_filters for match in route.matches)
        if has_filters and self.profile.ignores("metadataFilters"):
            self.ignored["metadataFilters"] = None
        if filters := self._filters():
            self.assumptions.append(_UNSIMULATED)
        action = self._redirecting() if route.redirect else self._forwarding()
        if filters:
            effect = action.effect._replace(policies=filters + action.effect.policies)
            action = action._replace(effect=effect)
        return self.with_notes(action)

    def _redirecting(self) -> RouteAction:
        edits = tuple(edit for edit in self._level_edits() if edit.direction == Direction.RESPONSE)
        node = self.route.redirect
        redirect = redirect_in(node, code="redirectResponseCode", prefix="prefixRedirect")
        return RouteAction(Effect(redirect=redirect, edits=edits))

    def _forwarding(self) -> RouteAction:
        action, profile = self.route.action, self.profile
        # Most routes only name a service, and a large map has thousands.
        effect = Effect() if action.absent else self.forwarding(action, "backendService")
        timeout = self.field(action, "timeout")
        policy, set_aside = action["retryPolicy"], {}
        if policy.absent and profile.timeout_needs_retry_policy:
            set_aside["timeout"], timeout = seconds_in(timeout), ABSENT
        if not (profile.is_proxyless or policy["retryConditions"].items):
            set_aside["retry"] = policy["numRetries"].integer
        stream = self.field(action, "maxStreamDuration")
        effect = effect._replace(
            policies=self._policies(),
            backends=self._backends(),
            edits=self._level_edits(),
            timeout=limit_in(timeout),
            stream_duration=limit_in(stream),
        )
        limits = (("timeout", "timeout", timeout), ("stream_duration", "maxStreamDuration", stream))
        return RouteAction(
            effect,
            services=[backend.service for backend in self.route.backends],
            own_limits={field: name for field, name, node in limits if not node.absent},
            retries_asked=policy["numRetries"].integer,
            set_aside=set_aside,
            rest=action[REST].unknown,
        )

    def _backends(self) -> tuple[Share, ...]:
        backends = self.route.backends
        weights = [backend.entry["weight"] for backend in backends]
        shares = shares_of(weights)
        if len(backends) == 1 and not backends[0].entry.is_gap and weights[0].integer != 0:
            shares = [1.0]
        return tuple(
            Share(Service(service), share, (*self._edits(entry),))
            for (service, entry), share in zip(backends, shares, strict=True)
        )

    def _level_edits(self) -> tuple[HeaderEdit, ...]:
        holders = (level.node for level in self.levels if level.level is not Level.PATH_RULE)
        return tuple(edit for holder in holders for edit in self._edits(holder))

    def _edits(self, holder: Node) -> Iterator[HeaderEdit]:
        """A header that one action both removes and appends to ends up removed."""
        action = self.field(holder, "headerAction")
        if action.absent:
            return
        for direction in Direction:
            removed = [header_name(name) for name in action[f"{direction}HeadersToRemove"].items]
            yield from (HeaderEdit(direction, Verb.REMOVE, name) for name in removed)
            for option in action[f"{direction}HeadersToAdd"].items:
                edit = _addition(option, direction)
                if edit.verb != Verb.APPEND or edit.name not in removed:
                    yield edit

    def _policies(self) -> Policies:
        action = self.route.action
        own = () if action.absent else ((key, self.field(action, key)) for key in _POLICIES)
        policies = [
            (key, self.frozen(node)) for key, node in own if node and not node["disabled"].flag
        ]
        levels = (self.acted_on(level.error_policy, _ERRORS) for level in self.levels)
        if errors := tuple(self.frozen(policy) for policy in levels if policy):
            policies.append((_ERRORS, errors))
        return tuple(policies)

    def _filters(self) -> Policies:
        if self.route.level is not Level.ROUTE_RULE:
            return ()
        nodes = ((key, self.field(self.route.node, key)) for key in _FILTERS)
        return tuple((key, self.frozen(node)) for key, node in nodes if node and node.items)
