"""The paths that rules match, and the order of a path matcher's rules."""

import re
from collections.abc import Iterator
from itertools import pairwise

from trafficlint.checks.fields import (
    MAY_REFUSE,
    ONLY_ONE,
    REFUSED,
    Fault,
    is_set,
    listed_twice,
    refused,
)
from trafficlint.checks.maps.field_index import FieldIndex, field_index_of
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.url_map import MapRoute, UrlMap
from trafficlint.model.condition import LITERAL_PATHS
from trafficlint.model.project import Project
from trafficlint.sequences import repeats
from trafficlint.tree import Node
from trafficlint.wording import quote

_PLAIN_PATH = r"/[^*?#]*(?:(?<=/)\*)?"
_LONGEST_PATH = 1024
PATH_LIST = r"[,|;]\s*/|\s/"


def _known_runs(node: Node) -> tuple[str, ...]:
    return node.unknown.parts if node.unknown else (node.text or "",)


def _path_fault(node: Node) -> Fault | None:
    runs, text = _known_runs(node), str(node.value)
    if (runs[0] or node.text is not None) and not runs[0].startswith("/"):
        meant = "/" + text if re.fullmatch(_PLAIN_PATH, "/" + text) else None
        help = f"write {quote(meant)}" if meant else "start with /"
        return Fault("does not start with /", help, meant)
    if any("?" in run or "#" in run for run in runs):
        help = "match the path alone; a route rule can test the query with `queryParameterMatches`"
        return Fault("has a query or fragment", help)
    # A hole may be empty, or end in a slash.
    stem = "/".join(runs if runs[-1] else runs[:-1])
    if "*" not in stem.removesuffix("/*"):
        return None
    wrong = "has `*` elsewhere than in a final /*"
    if re.search(PATH_LIST, text):
        return Fault("is several paths in one", "give each path its own list item")
    bare = text.rstrip("*")
    if "*" in bare:
        return Fault(wrong, "use a route rule with `pathTemplateMatch`")
    if bare.endswith("/"):
        return Fault(wrong, f"write {quote(bare + '*')}, which takes every depth", bare + "*")
    return Fault(wrong, f"list {quote(bare)} and {quote(bare + '/*')}, or use `prefixMatch`")


@rule(UrlMap)
def invalid_path(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index, is_plain = field_index_of(url_map, project), re.compile(_PLAIN_PATH).fullmatch
    for _, match in index.paths:
        node, text = match.node, match.node.text or ""
        if len(text) > _LONGEST_PATH:
            message = f"a path has {len(text):,} characters"
            yield refused(node, message, help=f"use at most {_LONGEST_PATH:,}")
        elif not is_plain(text) and (fault := _path_fault(node)):
            yield fault.at(node, "path")
    yield from slashless_paths(index)


def slashless_paths(index: FieldIndex) -> Iterator[Finding]:
    for _, match in index.match_rules:
        path = match.path
        start = path.text or _known_runs(path.operand)[0]
        if start and start[0] != "/" and path.operator in LITERAL_PATHS:
            yield _slashless(path.field, path.operand)


def _slashless(field: str, node: Node) -> Finding:
    text, is_prefix = str(node.value), field == "prefixMatch"
    help, meant = f"write {quote('/' + text)}", "/" + text
    if text.startswith(("^", ".*", "(")):
        help, meant = "use `regexMatch` for a regex", ""
    elif text == "*":
        help, meant = "a `prefixMatch` of / takes every path", "/" if is_prefix else ""
    elif "://" in text:
        help, meant = "match the path alone, and put the host in a host rule", ""
    return found(
        node,
        f"`{field}` {quote(text)} does not start with /",
        label=REFUSED if is_prefix else "no request matches this",
        help=help,
        at_most=Severity.ERROR if is_prefix else Severity.WARNING,
        fix=replace_text(node, meant),
    )


@rule(UrlMap)
def duplicate_path(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for matcher in url_map.matchers:
        paths = [match.node for route in matcher.path_rules for match in route.matches]
        yield from listed_twice(paths, "path", "delete one; a path matcher takes each path once")


@rule(UrlMap)
def mixed_rule_kinds(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for matcher in url_map.matchers:
        path_rules, route_rules = matcher.node["pathRules"], matcher.node["routeRules"]
        if is_set(path_rules) and is_set(route_rules):
            yield found(
                route_rules,
                f"{matcher.title} has both `pathRules` and `routeRules`",
                label=ONLY_ONE,
                related=[(path_rules, "the path rules")],
                help="write the path rules as route rules: /a/* is a `prefixMatch` of /a/",
            )


@rule(UrlMap)
def route_priority(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for matcher in url_map.matchers:
        rules = matcher.route_rules
        numbered = [(route.priority, route) for route in rules if route.priority is not None]
        if len(numbered) != len(rules):
            yield from _unnumbered(rules)
        if url_map.origin.traits.fills_defaults:
            yield from _dropped_zero(rules)
        if all(before < after for (before, _), (after, _) in pairwise(numbered)):
            continue
        repeated = set()
        for (priority, route), (_, first) in repeats(numbered, lambda entry: entry[0]):
            repeated.add(route)
            yield refused(
                route.node["priority"],
                f"two route rules of {matcher.title} have priority {priority}",
                related=[(first.node["priority"], "the first")],
                help="give each its own number; the lowest is tried first",
            )
        yield from _first_descent([entry for entry in numbered if entry[1] not in repeated])


def _first_descent(numbered: list[tuple[int, MapRoute]]) -> Iterator[Finding]:
    for (before, earlier), (after, later) in pairwise(numbered):
        if after < before:
            yield found(
                later.node["priority"],
                f"priority {after} is listed after priority {before}",
                label="Google refuses route rules that do not ascend",
                related=[(earlier.node["priority"], "the rule before it")],
                help="sort the rules by `priority`, lowest first",
            )
            return


def _unnumbered(rules: list[MapRoute]) -> Iterator[Finding]:
    for route in rules:
        if route.node["priority"].absent:
            is_alone = len(rules) == 1
            yield found(
                route.node,
                "a route rule has no `priority`",
                label=MAY_REFUSE if is_alone else "Google needs a priority to order the rules",
                help="number the rules in the order to try them, such as 10, 20, 30",
                at_most=Severity.NOTE if is_alone else Severity.WARNING,
            )


def _dropped_zero(rules: list[MapRoute]) -> Iterator[Finding]:
    if first := next((route for route in rules if route.priority == 0), None):
        yield found(
            first.node["priority"],
            "Terraform's provider leaves a `priority` of 0 out of its request",
            label="Google may refuse a rule without one",
            help="number the rules from 1",
            at_most=Severity.NOTE if len(rules) == 1 else Severity.WARNING,
        )


@rule(UrlMap)
def empty_rule(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for matcher in url_map.matchers:
        for route in matcher.path_rules:
            if not route.matches:
                message = "a path rule has no `paths`"
                yield found(route.node, message, label="no request takes it", help="list its paths")
        for route in matcher.route_rules:
            if not route.matches:
                yield found(
                    route.node,
                    f"{route.title} has no `matchRules`",
                    label="Google does not say what such a rule matches",
                    help="to take every request, add a match rule with a `prefixMatch` of /",
                    at_most=Severity.NOTE,
                )
