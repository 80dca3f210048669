"""Hosts, headers and paths that a proxyless gRPC client can never match."""

import re
from collections.abc import Iterator

from trafficlint.checks.maps.field_index import Routed, field_index_of
from trafficlint.checks.maps.likely_mistakes import pattern_in
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.service_route import ServiceRoute
from trafficlint.kinds.url_map import Level, UrlMap
from trafficlint.model.condition import HEADER, Condition, Operator
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.platforms.placement import Placement
from trafficlint.tree import Node
from trafficlint.wording import quote

_INSTEAD = {
    ":authority": "choose by host with a host rule",
    ":path": "match the path with `prefixMatch` or `fullPathMatch`",
    ":method": "delete it: every gRPC call is a POST",
}


def wildcard_hosts(hosts: list[Node], placement: Placement) -> Iterator[Finding]:
    for node in hosts:
        if str(node.value).startswith("*") and placement.profile.lacking("wildcardHost"):
            yield found(
                node,
                f"proxyless gRPC clients skip the wildcard host {quote(node.value)}",
                label="a target that only this covers fails to resolve",
                related=placement.evidence,
                help="list each name as clients dial it after xds:///, port included",
            )


@rule(UrlMap)
def proxyless_host(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    placement = field_index_of(url_map, project).placement
    yield from wildcard_hosts([host.node for host in url_map.hosts], placement)
    if not placement.profile.lacking("mapDefault"):
        return
    if not url_map.hosts:
        yield found(
            url_map.head,
            f"{url_map.title} has no host rule, and proxyless gRPC clients never use its default",
            label="no target resolves",
            related=placement.evidence,
            help="add a host rule with the name that clients dial after xds:///",
        )
        return
    served = {reference_in(node).name for route in url_map.routes[1:] for node in route.services}
    if not served or not all(isinstance(name, str) for name in served):
        return
    for node in url_map.default.services:
        name = reference_in(node).name
        if isinstance(name, str) and name not in served:
            yield found(
                node,
                f"backend service {quote(name)} is only the map's default",
                label="proxyless gRPC clients never reach it",
                related=placement.evidence,
                help="give it a host rule, unless it is only there because a default is required",
                at_most=Severity.NOTE,
            )


@rule(UrlMap, also_for=ServiceRoute)
def proxyless_header(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    if not index.placement.is_proxyless:
        return
    for _, condition in index.conditions:
        node = condition.node["key"] or condition.node[index.match_fields.names[HEADER]]
        name = condition.name
        if condition.subject != HEADER or not name:
            continue
        if index.placement.profile.hides(name):
            help = _INSTEAD.get(name, "send the value in metadata of your own")
            if name.endswith("-bin"):
                help = "send the value as text, under a name that does not end in -bin"
            yield found(
                node,
                f"proxyless gRPC clients cannot route on header {quote(node.text)}",
                label="to a rule it is always absent",
                related=index.placement.evidence,
                help=help,
            )
        elif node.text != name:
            yield found(
                node,
                f"header {quote(node.text)} has capitals, but gRPC metadata keys never do",
                label="Go clients, and older C++ and Python ones, may never match it",
                help=f"write {quote(name)}",
                at_most=Severity.NOTE,
                fix=replace_text(node, name),
            )


def _method_help(path: Condition, is_path_rule: bool) -> str:
    segments = [segment for segment in path.text.split("/") if segment]
    if dotted := re.fullmatch(r"(/(?:\w+\.)*[A-Z]\w*)\.([A-Z]\w*)", path.text):
        return f"a slash comes before the method: {quote(f'{dotted[1]}/{dotted[2]}')}"
    if len(segments) == 1 and path.operator is Operator.EXACT:
        service = f"/{segments[0]}/"
        if is_path_rule:
            return f"for every method of a service, write {quote(service + '*')}"
        return f"for every method of a service, use a `prefixMatch` of {quote(service)}"
    if not segments and path.operator is Operator.EXACT:
        return f"for every call, use {'/*' if is_path_rule else 'a `prefixMatch` of /'}"
    return "write /package.Service/Method, with dots in the package name and no slash at the end"


@rule(UrlMap)
def impossible_grpc_path(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    if not index.placement.is_proxyless:
        return
    from trafficlint.routing.matching import is_skipped_by_grpc

    for route, match in (*index.paths, *index.match_rules):
        path = match.path
        # A path that is wrong on any platform has its own finding.
        if path.text[:1] == "/" and is_skipped_by_grpc(path) and not pattern_in(path.text):
            yield found(
                path.operand,
                f"no gRPC call has a path like {quote(path.operand.value)}",
                label="clients skip the rule without a word",
                related=index.placement.evidence,
                help=_method_help(path, is_path_rule=route.level is Level.PATH_RULE),
            )
