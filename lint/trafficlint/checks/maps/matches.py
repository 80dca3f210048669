"""Fields that exclude each other, and conditions, regexes and templates that are malformed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from trafficlint.checks.fields import Fault, barred, conflict, is_unset, refused
from trafficlint.checks.maps.field_index import FieldIndex, Routed, field_index_of
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding
from trafficlint.kinds.service_route import HttpRoute, ServiceRoute
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model import patterns
from trafficlint.model.condition import HEADER, OPERATORS, PATH
from trafficlint.model.project import Project
from trafficlint.sequences import repeats
from trafficlint.tree import Node
from trafficlint.wording import quote, series

_ONE_OF = {
    "urlRedirect": ("pathRedirect", "prefixRedirect"),
    "urlRewrite": ("pathPrefixRewrite", "pathTemplateRewrite", "regexRewrite"),
}
_MOST_OPERATORS = 5
# What people bring from other dialects, and what to do in RE2.
_REGEX_HELP = (
    (r"\(\?<?[=!]", "RE2 has no lookaround: add a second condition, or an earlier rule"),
    (r"\\[1-9]|\\k<|\(\?P=", "RE2 has no backreferences"),
    (r"\(\?>|[*+?}]\+", "RE2 has no atomic groups or possessive repeats: use plain ones"),
    (r"^\*", "this is a regex, not a glob: write .* for any text"),
)


def case_with_regex(switch: Node) -> Finding:
    return barred(switch, "with a regex", "delete it, and start the regex with (?i)")


def conflicting_tests(index: FieldIndex) -> Iterator[Finding]:
    """A match rule has one test of the path, and a header or query match one of its value."""
    for _, match in index.match_rules:
        if len(match.node.fields) > 1:
            yield from conflict(match.node, OPERATORS[PATH], "give each its own match rule")
    for _, condition in index.conditions:
        if len(condition.node.fields) > 2:
            help = f"give each its own {condition.subject} match; all must then hold"
            yield from conflict(condition.node, OPERATORS[condition.subject], help)


@rule(UrlMap)
def conflicting_fields(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    yield from conflicting_tests(index)
    for _, match in index.regex_paths:
        if match.node["ignoreCase"].flag:
            yield case_with_regex(match.node["ignoreCase"])
    for feature, keys in _ONE_OF.items():
        for _, node in index.working(feature):
            yield from conflict(node, keys)


@rule(UrlMap, also_for=HttpRoute)
def incomplete_match(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    for _, condition in index.conditions:
        if condition.name and condition.operator:
            continue
        node, subject = condition.node, condition.subject
        noun = "header" if subject == HEADER else "query parameter"
        name, operators = index.match_fields.names[subject], OPERATORS[subject]
        if is_unset(node[name]):
            yield refused(node, f"a {noun} match has no `{name}`", help=f"name the {noun}")
        elif all(node[operator].absent for operator in operators):
            yield refused(
                node,
                f"the match on {noun} {quote(node[name].value)} tests nothing",
                help=f"add {series([f'`{operator}`' for operator in operators], 'or')}",
            )


@rule(UrlMap, also_for=ServiceRoute)
def invalid_regex(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    nodes = [node for _, node in index.working("regexMatch")]
    nodes += [node["pathPattern"] for _, node in index.working("regexRewrite")]
    nodes += [item for _, node in index.uses["allowOriginRegexes"] for item in node.items]
    if not nodes:
        return
    reasons = dict(patterns.regex_errors({node.text for node in nodes if node.text}))
    for node in nodes:
        if node.text and (reason := reasons.get(node.text)):
            advice = (help for sign, help in _REGEX_HELP if re.search(sign, node.text))
            yield refused(
                node,
                f"{quote(node.text)} is not an RE2 regex: {reason.partition(':')[0]}",
                help=next(advice, "see https://github.com/google/re2/wiki/Syntax"),
            )


def template_fault(template: str) -> Fault | None:
    if not template.startswith("/"):
        return Fault("does not start with /", "start it with /")
    return _operators_fault(patterns.template_operators(template))


@lru_cache(maxsize=256)
def _operators_fault(operators: tuple[str, ...]) -> Fault | None:
    if "{" in operators or "}" in operators:
        return Fault("has an unmatched brace", "write a variable as {name}, {name=*} or {name=**}")
    variables = patterns.template_variables("".join(operators))
    for name in variables:
        if not re.fullmatch("[a-zA-Z][a-zA-Z0-9_]*", name):
            help = "use a letter, then letters, digits and _; only * and ** can follow an ="
            return Fault(f"has a variable named {quote(name)}", help)
    for name, _ in repeats(variables, str):
        return Fault(f"has two variables named {quote(name)}", "rename one")
    if len(operators) > _MOST_OPERATORS:
        help = f"use at most {_MOST_OPERATORS}; one {{name=**}} can take several segments"
        return Fault(f"has {len(operators)} variables and wildcards", help)
    after = " ".join(operators).partition("**")[2]
    if "*" in after or "{" in after:
        return Fault("has a wildcard or variable after **", "make ** the last; * takes one segment")
    return None


@rule(UrlMap)
def invalid_path_template(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for _, node in field_index_of(url_map, project).working("pathTemplateMatch"):
        if node.text and (fault := template_fault(node.text)):
            yield fault.at(node, "template")
