"""Rules that no request can reach."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from trafficlint.checks.maps.field_index import Routed, field_index_of
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, found
from trafficlint.kinds.service_route import ServiceRoute
from trafficlint.kinds.url_map import PathMatcher, UrlMap
from trafficlint.model.condition import ANY_REQUEST, PATH, Condition, Match
from trafficlint.model.project import Project
from trafficlint.routing.path_index import may_shadow, regex_bounds
from trafficlint.sequences import grouped
from trafficlint.tree import Node
from trafficlint.wording import quote, series

if TYPE_CHECKING:
    from trafficlint.analysis.dead import Shadow
    from trafficlint.routing.table import Route, VirtualHost

_MOST_RELATED = 8


def _has_sure_order(matcher: PathMatcher) -> bool:
    """Path rules have no order to get wrong, and other rules report an order that is in doubt."""
    if matcher.path_rules or len(matcher.route_rules) < 2:
        return False
    unknowns = (r.node["priority"].unknown for r in matcher.route_rules if r.priority is None)
    return not any(unknown.invalid for unknown in unknowns if unknown)


def _place(route: "Route") -> Node:
    return route.node["priority"] or route.node


def _name(route: "Route") -> str:
    is_numbered = route.priority is not None or not isinstance(route.resource, UrlMap)
    return route.title if is_numbered else f"the rule on line {route.node.span.line}"


def _explained(shadow: "Shadow") -> Finding:
    from trafficlint.analysis.examples import request_text
    from trafficlint.routing.describe import effect_text, target_text
    from trafficlint.routing.services import effect_of

    route, blockers, meant, taken = shadow
    names, is_one = series([*map(_name, blockers)], most=4), len(blockers) == 1
    takes = f"{names} takes" if is_one else f"{names} between them take"
    own = effect_of(route)
    label = f"nothing goes to {target_text(own)} this way"
    if meant and taken and taken.route:
        theirs = effect_of(taken.route)
        is_same_target = target_text(own) == target_text(theirs)
        words = partial(effect_text, profile=route.profile) if is_same_target else target_text
        contrast = f", not {words(own)}" if words(own) != words(theirs) else ""
        label = f"{request_text(meant)} goes to {_name(taken.route)}: {words(theirs)}{contrast}"
    help = f"give it a lower `priority` than {_name(blockers[0])} and move it up, or delete it"
    if not isinstance(route.resource, UrlMap):
        help = f"move it above {_name(blockers[0])}, or delete it"
    if not (own.rewrite or own.redirect) and all(effect_of(blocker) == own for blocker in blockers):
        help = "delete it; its requests already get the same treatment"
    return found(
        _place(route),
        f"{_name(route)} is never reached: {takes} every request that it matches",
        label=label,
        related=[
            (_place(blocker), f"{_name(blocker)} is tried first")
            for blocker in blockers[:_MOST_RELATED]
        ],
        help=help,
    )


def shadowed_in(virtual_host: "VirtualHost") -> Iterator[Finding]:
    from trafficlint.analysis.prefilter import find_suspects

    # What a rule without `matchRules` takes is not documented, so it proves nothing.
    documented = [(route, match) for route, match in virtual_host.order if route.matches]
    suspects, ways = find_suspects(documented)
    if not suspects:
        return
    from trafficlint.analysis.dead import shadows
    from trafficlint.analysis.examples import entrances_of

    table = suspects[0].table
    hosts = entrances_of(table, table.project).hosts(virtual_host)
    for shadow in shadows(virtual_host, suspects, ways, hosts):
        priority = shadow.route.priority
        if priority is None or all(each.priority != priority for each in shadow.blockers):
            yield _explained(shadow)


@rule(UrlMap)
def shadowed_route(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for matcher in filter(_has_sure_order, url_map.matchers):
        if may_shadow([match.path for route in matcher.by_priority for match in route.matches]):
            from trafficlint.routing.lowering.url_map import map_table

            yield from shadowed_in(map_table(url_map, project).lowered[matcher])


def _cannot_hold(match: Match, conditions: list[Condition], filters: tuple[Node, ...] = ()) -> bool:
    from trafficlint.analysis.dead import takes_nothing

    paths = [each for each in conditions if each.subject == PATH]
    path = paths[0] if paths else ANY_REQUEST.path
    others = tuple(each for each in conditions if each.subject != PATH)
    return takes_nothing(Match(match.node, path, others, filters))


def _empty_range(condition: Condition) -> Finding:
    bounds = condition.bounds
    return found(
        condition.operand,
        f"no number is at least {bounds.start} and below {bounds.stop}",
        label=f"no value of {condition.name} passes, so this match rule takes no request",
        help="set `rangeEnd` to one more than the last number that should match",
    )


def _conflict(match: Match, conditions: list[Condition]) -> Iterator[Finding]:
    """`conditions` test one header or parameter."""
    from trafficlint.routing.matching import describe

    if not _cannot_hold(match, conditions):
        return
    # Leave out those that are no part of the conflict.
    if len(conditions) <= _MOST_RELATED:
        for spare in conditions:
            others = [each for each in conditions if each is not spare]
            if _cannot_hold(match, others):
                conditions = others
    *first, last = conditions
    if first:
        yield found(
            last.operand,
            f"this match rule requires that {series([*map(describe, conditions)], most=4)}",
            label="no request can pass them all",
            related=[(each.operand, describe(each)) for each in first[:_MOST_RELATED]],
            help="to take either, put each in its own entry of `matchRules`",
        )


def _pathless_regex(match: Match) -> Iterator[Finding]:
    path = match.path
    least, most = regex_bounds(path.text)
    lacks_slash = not least[:1] <= b"/" <= most
    if (lacks_slash or "\\?" in path.text) and _cannot_hold(match, [path]):
        query_help = "test the query with `queryParameterMatches`"
        yield found(
            path.operand,
            f"the regex {quote(path.text)} matches no path",
            label="it has to match the whole path, from the first / and without the query",
            help="start it with / or .*" if lacks_slash else query_help,
        )


def _conflicts(match: Match) -> Iterator[Finding]:
    by_subject = grouped(((c.subject, c.name), c) for c in match.others if not c.unknown)
    for conditions in by_subject.values():
        if len(conditions) > 1:
            yield from _conflict(match, conditions)


def _conflicting_filters(match: Match) -> Iterator[Finding]:
    filters = match.metadata_filters
    names = [label["name"].value for each in filters for label in each["filterLabels"].items]
    has_labels = all(each["filterLabels"].items for each in filters)
    if len(set(names)) < len(names) and has_labels and _cannot_hold(match, [], filters):
        yield found(
            match.node["metadataFilters"],
            "these metadata filters need one node label to have two values",
            label="no client can pass them",
            help="list the values in one filter whose `filterMatchCriteria` is MATCH_ANY",
        )


@rule(UrlMap, also_for=ServiceRoute)
def contradictory_match(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    for _, match in index.regex_paths:
        if not match.path.unknown:
            yield from _pathless_regex(match)
    for _, match in index.match_rules:
        if len(match.others) > 1:
            yield from _conflicts(match)
        if match.metadata_filters:
            yield from _conflicting_filters(match)
    for _, each in index.conditions:
        if each.field == "rangeMatch" and not (each.bounds or each.invert or each.unknown):
            yield _empty_range(each)
