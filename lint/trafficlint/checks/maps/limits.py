"""How much each product allows in one URL map."""

from collections.abc import Iterator, Sequence

from trafficlint.checks.maps.field_index import FieldIndex, field_index_of
from trafficlint.checks.rule import rule
from trafficlint.checks.support import over_limit
from trafficlint.finding import Finding, Severity
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.project import Project
from trafficlint.sequences import grouped
from trafficlint.tree import Node
from trafficlint.wording import quote

_PER_MATCHER = "spread the rules over more hosts, each with its own path matcher"
_PER_MAP = "split the map between load balancers"
# Each row of the limits table, with what it counts and how to get under it.
_COUNTED = {
    "hostRules": ("host rules", "list the hosts that share a path matcher in one rule"),
    "pathMatchers": ("path matchers", "let hosts with the same rules share one"),
    "hosts": ("hosts", "split it into host rules that name the same path matcher"),
    "rules": ("rules", f"merge the rules that share a target, or {_PER_MATCHER}"),
    "paths": ("paths", "split it into rules with the same target"),
    "matchRules": ("match rules", "split it into rules with the same target"),
    "headerMatches": ("header matches", "drop some"),
    "queryParameterMatches": ("query parameter matches", "drop some"),
    "metadataFilters": ("metadata filters", "put several labels in one filter with MATCH_ALL"),
    "weightedBackendServices": ("weighted services", "drop those of weight 0, or merge some"),
    "tests": ("tests", "move some to an expectation file for trafficlint test"),
    "predicates": ("path, header and query conditions", _PER_MATCHER),
    "templates": ("path templates", "use `prefixMatch` where no variable is needed"),
    "regexesPerMatcher": ("regexes", "use prefixes or templates, or join regexes with |"),
    "regexesPerMap": ("regexes", "use prefixes or templates, or join regexes with |"),
    "backends": ("backend services and buckets", _PER_MAP),
}


# A row of that table, what holds the items, and the items.
Counted = tuple[str, str, Sequence[Node]]


def _in_matchers(url_map: UrlMap, index: FieldIndex) -> Iterator[Counted]:
    most_rules = index.placement.profile.limit("rules")
    counts_predicates = index.placement.profile.limit("predicates")
    for matcher in url_map.matchers:
        rules = matcher.rules
        # A matcher with too many rules is one mistake, though it has too many conditions too.
        if most_rules and len(rules) > most_rules:
            yield "rules", matcher.title, [route.node for route in rules]
        elif counts_predicates:
            matches = [match for route in rules for match in route.matches]
            predicates = [match.path.operand for match in matches if match.path.operator]
            predicates += [condition.node for match in matches for condition in match.others]
            yield "predicates", matcher.title, predicates
    for item, feature in (("templates", "pathTemplateMatch"), ("regexesPerMatcher", "regexMatch")):
        by_matcher = grouped((route.matcher, node) for route, node in index.uses[feature])
        yield from ((item, each.title, nodes) for each, nodes in by_matcher.items() if each)


def _in_lists(url_map: UrlMap, index: FieldIndex) -> Iterator[Counted]:
    """Of the lists that a map may have thousands of, only those that may be too long."""
    limit, title = index.placement.profile.limit, url_map.title
    for key in ("hostRules", "pathMatchers", "tests"):
        yield key, title, url_map.node[key].items
    for host_rule in url_map.node["hostRules"].items:
        yield "hosts", "a host rule", host_rule["hosts"].items
    for key in ("headerMatches", "queryParameterMatches", "metadataFilters"):
        if limit(key):
            yield from ((key, "a match rule", node.items) for _, node in index.uses[key])
    if most := limit("weightedBackendServices"):
        for route, _ in index.uses["weightedBackendServices"]:
            if len(route.weighted) > most:
                yield "weightedBackendServices", route.title, route.weighted
    for key in ("paths", "matchRules"):
        if most := limit(key):
            crowded = (route for route in url_map.routes if len(route.matches) > most)
            yield from ((key, route.title, route.node[key].items) for route in crowded)
    yield "regexesPerMap", title, [node for _, node in index.uses["regexMatch"]]
    if limit("backends"):
        by_name = {(to.collection, to.name): node for node, to in url_map.links if node.text}
        yield "backends", title, [*by_name.values()]


def _least_bytes(url_map: UrlMap, index: FieldIndex) -> int:
    """The text that any encoding must hold: hosts, paths, conditions and service names."""
    texts = [host.node.text or "" for host in url_map.hosts]
    texts += [match.path.text for _, match in (*index.paths, *index.match_rules)]
    texts += [condition.name + condition.text for _, condition in index.conditions]
    names = {node.value: str(named.name) for node, named in url_map.links if node.text}
    texts += [names.get(node.value, "") for route in url_map.routes for node in route.services]
    return sum(map(len, texts))


@rule(UrlMap)
def map_limit(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    placement = index.placement
    for item, holder, nodes in (*_in_lists(url_map, index), *_in_matchers(url_map, index)):
        most = placement.profile.limit(item)
        if most and len(nodes) > most and len(certain := [*filter(None, nodes)]) > most:
            noun, help = _COUNTED[item]
            message = f"{holder} has {len(certain):,} {noun}"
            yield over_limit(certain[most], message, placement, f"{most:,}", help)
    longest = placement.profile.limit("regexLength")
    for _, node in index.uses["regexMatch"]:
        if longest and node.text and len(node.text) > longest:
            message = f"regex {quote(node.text)} has {len(node.text):,} characters"
            help = "shorten it, or use prefixes or templates"
            yield over_limit(node, message, placement, f"{longest:,}", help)
    most, kilobytes = placement.profile.limit("kilobytes"), _least_bytes(url_map, index) / 1024
    if most and kilobytes > most:
        message = f"{url_map.title} holds at least {int(kilobytes):,} KB"
        finding = over_limit(url_map.head, message, placement, f"{most:,} KB", _PER_MAP)
        yield finding._replace(severity=Severity.WARNING)
