"""What a route's rules match, and what they leave over."""

import re
from collections.abc import Iterator

from trafficlint.checks.fields import conflict
from trafficlint.checks.maps.dead_routes import shadowed_in
from trafficlint.checks.maps.field_index import field_index_of
from trafficlint.checks.maps.matches import case_with_regex, conflicting_tests
from trafficlint.checks.maps.paths import slashless_paths
from trafficlint.checks.routes.fields import nodes_at
from trafficlint.checks.routes.shared import route_rule
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, found
from trafficlint.kinds.service_route import GrpcRoute, HttpRoute, ServiceRoute
from trafficlint.model.project import Project
from trafficlint.routing.lowering.grpc_match import METHOD_NAMES, REGULAR_EXPRESSION
from trafficlint.routing.lowering.mesh import lone_table
from trafficlint.routing.request import Request
from trafficlint.routing.router import select_in
from trafficlint.tree import Node
from trafficlint.wording import quote

_ONE_OF = {
    "redirect": ("pathRedirect", "prefixRewrite"),
    "directResponse": ("stringBody", "bytesBody"),
}
_NAMES = {"grpcService": r"[\w.-]*", "grpcMethod": r"[\w-]*"}


@rule(ServiceRoute)
def shadowed_route(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    if len(route.rules) > 1:
        yield from shadowed_in(lone_table(route, project).lowered[route])


@rule(ServiceRoute)
def no_catch_all(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    virtual_host = lone_table(route, project).lowered[route]
    is_call = virtual_host.profile.is_proxyless
    host = next((node.text for node in route.hostnames if node.text), "HOST").replace("*", "www")
    scheme, path = ("xds", "/pkg.Service/Method") if is_call else ("http", "/x")
    request = Request(scheme, host, path)
    selection = select_in(virtual_host, request)
    if route.rules and not (selection.route or selection.depends_on):
        yield found(
            route.node["rules"].key_span,
            f"no rule of {route.title} takes what the others leave",
            label=f"{request.url} {'fails with UNAVAILABLE' if is_call else 'gets 404'}",
            help="a route has no default; for one, end with a rule that has no `matches`",
        )


@route_rule(ServiceRoute)
def conflicting_fields(route: ServiceRoute, project: Project) -> Iterator[Finding]:
    index = field_index_of(route, project)
    if isinstance(route, GrpcRoute):
        for _, match in index.match_rules:
            method = match.node["method"]
            # Terraform's provider sends true by itself, and Google takes that.
            if method["type"].text == REGULAR_EXPRESSION and method["caseSensitive"].flag is False:
                yield case_with_regex(method["caseSensitive"])
        return
    yield from conflicting_tests(index)
    for action in nodes_at(route.node, "rules.action"):
        for key, rivals in _ONE_OF.items():
            yield from conflict(action[key], rivals)


@route_rule(HttpRoute)
def invalid_path(route: HttpRoute, project: Project) -> Iterator[Finding]:
    for finding in slashless_paths(field_index_of(route, project)):
        yield finding._replace(label="no request matches this")


def _impossible_name(node: Node, key: str) -> Finding:
    text, meant = node.text or "", None
    if re.fullmatch(_NAMES[key], text.strip("/")):
        meant = text.strip("/")
        help = f"write {quote(meant)}"
    elif re.search(r"[*+?|\[(^$\\]", text):
        help = "for a pattern, set `type` to REGULAR_EXPRESSION, where .* takes any name"
    else:
        help = "write package.Service in `grpcService`, and the method alone in `grpcMethod`"
    return found(
        node,
        f"no gRPC call has the {'service' if key == 'grpcService' else 'method'} {quote(text)}",
        label="it is compared as plain text, so nothing matches",
        help=help,
        fix=replace_text(node, meant),
    )


@rule(GrpcRoute)
def impossible_grpc_path(route: GrpcRoute, project: Project) -> Iterator[Finding]:
    for _, match in field_index_of(route, project).match_rules:
        method = match.node["method"]
        if method["type"].unknown or method["type"].text == REGULAR_EXPRESSION:
            continue
        wrong = [k for k in METHOD_NAMES if not re.fullmatch(_NAMES[k], method[k].text or "")]
        if wrong:
            yield _impossible_name(method[wrong[0]], wrong[0])
