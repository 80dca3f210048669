"""Matches that Google accepts, but that take other requests than their author meant."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from trafficlint.checks.maps.field_index import FieldIndex, Routed, field_index_of
from trafficlint.checks.maps.paths import PATH_LIST
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.service_route import HttpRoute
from trafficlint.kinds.url_map import MapRoute, PathMatcher, UrlMap
from trafficlint.model.condition import HEADER, LITERAL_PATHS, Condition, Operator
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.tree import filled
from trafficlint.wording import quote

_PATTERNS = (
    ("list", PATH_LIST + r"|\{[\w.-]*[A-Za-z][\w.-]*,[^{}]*\}"),
    ("regex", r"\.[*+]|\\[dw.]|\[[^/\]]*\][*+{]|\(.*\|.*\)|\$$"),
    ("wildcard", r"\*"),
    ("variable", r"\{[A-Za-z_]\w*\}|/:[A-Za-z_]\w*(?:/|$)"),
    ("query", r"[?#]"),
)
_SPECIAL = frozenset(",|;: *?#{$\\+")
_HELP = {
    "list": "give each path its own entry",
    "regex": "use `regexMatch` in a route rule",
    "wildcard": "use `pathTemplateMatch`, where * is one segment and ** the rest",
    "variable": "use `pathTemplateMatch` in a route rule",
    "query": "match the path alone, and the query with `queryParameterMatches`",
}


def pattern_in(path: str) -> str | None:
    """The kind of pattern that a literal path looks like."""
    if _SPECIAL.isdisjoint(path):
        return None
    return next((kind for kind, regex in _PATTERNS if re.search(regex, path)), None)


def _literal(path: Condition, kind: str, subject: str) -> Finding:
    text, help, meant = str(path.operand.value), _HELP[kind], None
    stem = text.removesuffix(".*").rstrip("*")
    if stem != text and not pattern_in(stem):
        is_prefix = path.operator is Operator.PREFIX
        help = f"write {quote(stem)}" if is_prefix else f"use a `prefixMatch` of {quote(stem)}"
        meant = stem if is_prefix else None
    labels = {
        "list": "none of the paths in it matches",
        "query": "a path is compared without its query, so this never matches",
    }
    return found(
        path.operand,
        f"{subject} {quote(text)} is plain text, not a {'URL' if kind == 'query' else kind}",
        label=labels.get(kind, "only a path with those very characters matches"),
        help=help,
        fix=replace_text(path.operand, meant),
    )


@rule(UrlMap, also_for=HttpRoute)
def literal_pattern(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    for _, match in index.match_rules:
        path = match.path
        if path.operator in LITERAL_PATHS:
            text = path.text or filled(path.operand.partial_text or "", "x")
            if text[:1] == "/" and (kind := pattern_in(text)):
                yield _literal(path, kind, f"`{path.field}`")
            elif "," in text and text[0] == "/" and path.operator is Operator.PREFIX:
                # Some URLs do have commas, such as /w_100,h_100/.
                yield _literal(path, "list", "`prefixMatch`")._replace(severity=Severity.NOTE)
    for _, match in index.paths:
        text = match.path.text
        # Google refuses the rest in a path rule.
        if (kind := pattern_in(text)) and text[:1] == "/" and set(text).isdisjoint("*?#"):
            yield _literal(match.path, kind, "path")
    for _, condition in index.conditions:
        text, operator = condition.text, condition.operator
        if "*" not in text or "/*" in text or condition.name in ("accept-encoding", "if-match"):
            continue
        open_end = text[-1] if operator is Operator.PREFIX else text[0]
        if operator in (Operator.PREFIX, Operator.SUFFIX) and open_end == "*":
            meant = text.strip("*")
            yield found(
                condition.operand,
                f"`{condition.field}` {quote(text)} is plain text, not a wildcard",
                label="only a value with that very * matches",
                help=f"write {quote(meant)}" if meant else "use `presentMatch` for any value",
                fix=replace_text(condition.operand, meant),
            )


@rule(UrlMap, also_for=HttpRoute)
def split_match_rule(resource: Routed, project: Project) -> Iterator[Finding]:
    match_rules = field_index_of(resource, project).match_rules
    pathless = [(r, m) for r, m in match_rules if not (m.path.operator or m.path.unknown)]
    if not pathless:
        return
    path_only = {r: m for r, m in reversed(match_rules) if m.path.operator and not m.others}
    for route, match in pathless:
        if match.others and match.others[0].name and (sibling := path_only.get(route)):
            from trafficlint.routing.matching import describe

            path, condition = describe(sibling.path), describe(match.others[0])
            yield found(
                match.node,
                f"{route.title} takes a request when {path} OR when {condition}",
                label="as a match rule of its own, this holds on every path",
                related=[(sibling.node, "and this holds without it")],
                help="for AND, put both in one match rule; for OR, add a `prefixMatch` of / here",
            )


@rule(UrlMap, also_for=HttpRoute)
def inverted_header_match(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    if not index.placement.profile.absent_fails_inverted:
        return
    headers = [(route, c) for route, c in index.conditions if c.subject == HEADER and c.name]
    # An author who tests for the header's presence has thought of its absence.
    seen = {(route.matcher, c.name) for route, c in headers if c.operator is Operator.PRESENT}
    for route, condition in headers:
        is_always_sent = condition.name.startswith(":") or condition.name == "host"
        key = (route.matcher, condition.name)
        if condition.invert and condition.operator and key not in seen and not is_always_sent:
            seen.add(key)
            yield found(
                condition.node["invertMatch"].key_span,
                f"a request with no {quote(condition.name)} header does not match {route.title}",
                label="inverting a test of the value still needs the header",
                help="to take those too, add a match rule with an inverted `presentMatch`",
            )


def _where_to(route: MapRoute) -> str:
    return quote(reference_in(route.service).name)


def _fallback(
    index: FieldIndex, matcher: PathMatcher, route: MapRoute, path: str
) -> MapRoute | None:
    """The route that takes a path instead, if it surely sends it elsewhere."""
    other, _ = index.route_of(matcher, path)
    if other is None:
        return None
    name, own = reference_in(other.service).name, reference_in(route.service).name
    return other if isinstance(name, str) and isinstance(own, str) and name != own else None


@rule(UrlMap)
def exact_root_path(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    if index.placement.is_proxyless:
        return
    for route, match in (*index.paths, *index.match_rules):
        path = match.path
        if path.text != "/" or path.operator is not Operator.EXACT or match.others:
            continue
        # A rewrite or redirect of the root alone is a landing page.
        if route.matcher is None or not route.action.absent:
            continue
        other = _fallback(index, route.matcher, route, "/x")
        if other is route.matcher.default:
            is_path_rule = match.node is path.operand
            yield found(
                path.operand,
                f'"/" matches only the root, so {_where_to(route)} gets no other page from it',
                label=f"/x goes to {_where_to(other)}, the default",
                help=f"for every path, {'write /*' if is_path_rule else 'use `prefixMatch`'}",
                fix=replace_text(path.operand, "/*") if is_path_rule else None,
            )


def _uncovered_in(index: FieldIndex, matcher: PathMatcher) -> Iterator[Finding]:
    rules = matcher.path_rules
    if all(route.service.value == matcher.default.service.value for route in rules):
        return
    by_path = {match.node.text: (route, match) for route in rules for match in route.matches}
    for path, (route, match) in by_path.items():
        if not (path and path.endswith("/*")) or (bare := path[:-2]) in by_path:
            continue
        # A bucket has no page at a folder's bare name.
        is_service = reference_in(route.service).collection == "backendServices"
        is_plain = bare[:1] == "/" and not pattern_in(bare)
        if is_service and is_plain and (other := _fallback(index, matcher, route, bare)):
            yield found(
                match.node,
                f"{quote(path)} does not cover {quote(bare)}",
                label=f"{bare} goes to {_where_to(other)}, not {_where_to(route)}",
                help=f"list {quote(bare)} beside it, and likewise for the map's other paths",
            )


@rule(UrlMap)
def uncovered_path(url_map: UrlMap, project: Project) -> Iterable[Finding]:
    index = field_index_of(url_map, project)
    if index.placement.is_proxyless:
        return ()
    # One note teaches the lesson; a map often has dozens of such paths.
    return islice((note for each in url_map.matchers for note in _uncovered_in(index, each)), 1)
