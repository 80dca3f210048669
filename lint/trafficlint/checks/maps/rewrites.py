"""Rewrites and redirects: what they need, and the URLs that come out of them."""

from collections.abc import Iterator
from itertools import islice

from trafficlint.checks.fields import refused
from trafficlint.checks.maps.field_index import FieldIndex, Routed, field_index_of
from trafficlint.checks.maps.hosts import host_in
from trafficlint.checks.maps.matches import template_fault
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.service_route import HttpRoute
from trafficlint.kinds.url_map import Level, MapRoute, UrlMap
from trafficlint.model import patterns
from trafficlint.model.condition import LITERAL_PATHS, Match, Operator
from trafficlint.model.project import Project
from trafficlint.tree import Node
from trafficlint.wording import closest, count, quote, series

_MOST_GROUPS = 8
_URL_PARTS = {
    "urlRedirect": ("hostRedirect", "pathRedirect", "prefixRedirect"),
    "urlRewrite": ("hostRewrite", "pathPrefixRewrite"),
}
_PREFIX_FIELDS = {"urlRedirect": "prefixRedirect", "urlRewrite": "pathPrefixRewrite"}


def _template_rewrite(route: MapRoute, node: Node) -> Iterator[Finding]:
    paths = [match.path for match in route.matches]
    templates = [path for path in paths if path.operator is Operator.TEMPLATE]
    if route.level is not Level.ROUTE_RULE or not (templates or any(p.unknown for p in paths)):
        yield refused(
            node.key_span,
            f"`pathTemplateRewrite` needs a `pathTemplateMatch`, and {route.title} has none",
            help="match with a template in a route rule, or use `pathPrefixRewrite`",
        )
        return
    text = node.text or ""
    if "*" in text:
        message = f"the rewrite {quote(text)} has a wildcard"
        help = "name it in the match, as {rest=**}, and write {rest} here"
        yield refused(node, message, help=help)
        return
    for path in templates:
        captured = patterns.template_variables(path.text)
        missing = [name for name in patterns.template_variables(text) if name not in captured]
        if (captured and not missing) or template_fault(path.text):
            continue
        if missing:
            meant = closest(missing[0], captured, cutoff=0.7)
            names = series([f"{{{name}}}" for name in captured])
            yield refused(
                node,
                f"the rewrite uses {{{missing[0]}}}, which {quote(path.text)} does not capture",
                related=[(path.operand, f"this captures {names or 'nothing'}")],
                help=f"did you mean {{{meant}}}?" if meant else "capture it in the template",
            )
            return
        yield found(
            path.operand,
            f"template {quote(path.text)} has no variable",
            label="Google documents that `pathTemplateRewrite` needs one",
            help="name a wildcard, as {rest=**}; the rewrite need not use it",
            at_most=Severity.WARNING,
        )


def _regex_rewrite(route: MapRoute, node: Node) -> Iterator[Finding]:
    if route.level is not Level.ROUTE_RULE:
        message = f"`regexRewrite` cannot be used in a {route.level}"
        yield refused(node, message, help="move it to a route rule")
        return
    pattern, substitution = node["pathPattern"], node["pathSubstitution"]
    for key in ("pathPattern", "pathSubstitution"):
        if node[key].absent:
            yield refused(node, f"`regexRewrite` has no `{key}`", help="add it")
    compiled = pattern.text and patterns.regex(pattern.text)
    if not compiled:
        return
    groups = count(compiled.groups, "group")
    parts = patterns.substitution_parts(substitution.text or "", compiled)
    missing = next((part for part in parts if isinstance(part, patterns.NoGroup)), None)
    if compiled.groups > _MOST_GROUPS:
        yield found(
            pattern,
            f"`pathPattern` has {groups}",
            label=f"Google allows {_MOST_GROUPS}",
            help="write the groups that the substitution does not use as (?:...)",
        )
    elif missing and missing.is_reference:
        lack = "no such group" if "<" in missing.escape else groups
        yield found(
            substitution,
            f"`pathSubstitution` uses {missing.escape}, but the pattern has {lack}",
            label="the rewrite cannot be made",
            help="add the group to `pathPattern`, or correct the reference",
            at_most=Severity.WARNING,
        )


@rule(UrlMap)
def invalid_rewrite(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    for route, node in index.working("pathTemplateRewrite"):
        yield from _template_rewrite(route, node)
    for route, node in index.working("regexRewrite"):
        yield from _regex_rewrite(route, node)


@rule(UrlMap, also_for=HttpRoute)
def misplaced_url_part(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    for feature, (host_key, *path_keys) in _URL_PARTS.items():
        is_redirect = feature == "urlRedirect"
        for _, holder in index.working(feature):
            for key, node in holder.fields.items():
                text = node.text or ""
                if key == host_key and "/" in text:
                    host = host_in(text)
                    is_all = text.rstrip("/").endswith(host) and not text.startswith("https:")
                    scheme = " and `httpsRedirect` for the scheme" if is_redirect else ""
                    yield found(
                        node,
                        f"`{key}` takes a host, but {quote(text)} is a URL",
                        label="the whole text is used as the host name",
                        help=f"write {quote(host)}; use `{path_keys[0]}` for a path{scheme}",
                        fix=replace_text(node, host) if is_all else None,
                    )
                elif key in path_keys and text.startswith(("http://", "https://")):
                    yield found(
                        node,
                        f"`{key}` takes a path, but {quote(text)} is a URL",
                        label="the whole text is used as the path",
                        help=f"put the host in `{host_key}`, and only the path here",
                    )


def _slash_fault(
    index: FieldIndex, route: MapRoute, match: Match, node: Node, verb: str
) -> Finding | None:
    old, new = match.path.text, node.text or ""
    if match.path.operator is not Operator.PREFIX or old[:1] != "/" or new[:1] != "/":
        return None
    if old.endswith("/") == new.endswith("/"):
        return None
    before = f"{old.removesuffix('/')}/x"
    if route.matcher and not (match.others or match.metadata_filters):
        _, taken = index.route_of(route.matcher, before)
        if taken is None or taken.node is not match.node:
            return None
    after = new + before[len(old) :]
    if old.endswith("/"):
        wrong, help, meant = "loses a slash", f"write {quote(new + '/')}", new + "/"
    else:
        meant = new.rstrip("/")
        wrong = "doubles a slash"
        help = f"write {quote(meant)}" if meant else f"match {quote(old + '/')} instead"
    return found(
        node,
        f"replacing {quote(old)} with {quote(new)} {wrong}",
        label=f"{before} is {verb} to {after}",
        related=[(match.path.operand, "the part that is replaced")],
        help=help,
        fix=replace_text(node, meant) if len(route.matches) == 1 else None,
    )


@rule(UrlMap, also_for=HttpRoute)
def rewrite_slash(resource: Routed, project: Project) -> Iterator[Finding]:
    index = field_index_of(resource, project)
    for feature, key in _PREFIX_FIELDS.items():
        verb = "redirected" if feature == "urlRedirect" else "rewritten"
        for route, holder in index.working(feature):
            faults = (_slash_fault(index, route, each, holder[key], verb) for each in route.matches)
            yield from islice(filter(None, faults), 1)


def _cannot_take(match: Match, path: str) -> bool:
    """A quick no, which spares the router nearly every redirect."""
    is_literal = match.path.operator in LITERAL_PATHS
    return is_literal and not path.lower().startswith(match.path.text.lower())


def _hops(index: FieldIndex, route: MapRoute) -> list[str]:
    """The paths of a request that the route redirects three times running, if there is one."""
    path, prefix = route.redirect["pathRedirect"], route.redirect["prefixRedirect"]
    target = path.text or prefix.text
    if target and route.matches and all(_cannot_take(match, target) for match in route.matches):
        return []
    if path.unknown or prefix.unknown or (path.text and prefix.text):
        return []
    first = route.matches[0].path if route.matches else None
    own = first.text if first and first.operator in LITERAL_PATHS else "/"
    hops = [(target or own).partition("?")[0]]
    matcher = route.matcher
    for _ in range(3):
        taken_by, match = index.route_of(matcher, hops[-1]) if matcher else (route, None)
        if taken_by is not route or not hops[-1].startswith("/"):
            return []
        if not prefix.text:
            hops.append(hops[-1])
        elif match is None:
            hops.append(prefix.text.removesuffix("/") + hops[-1])
        elif match.path.operator in LITERAL_PATHS:
            hops.append(prefix.text + hops[-1][len(match.path.text) :])
        else:
            return []
    return hops


@rule(UrlMap)
def redirect_loop(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    redirects = index.working("urlRedirect")
    if not redirects:
        return
    matchers = {host.node.text: url_map.matcher_of(host.rule) for host in url_map.hosts}
    for route, redirect in redirects:
        # A redirect to HTTPS is answered by another proxy, whose map we cannot assume.
        if redirect["httpsRedirect"].value:
            continue
        host = redirect["hostRedirect"]
        returns = host.absent or (route.matcher and matchers.get(host.text or "") is route.matcher)
        if returns and (hops := _hops(index, route)) and not _is_diverted(index, route, hops[0]):
            grows = hops[0] != hops[1]
            yield found(
                redirect,
                f"{route.title} redirects to a URL that it redirects again",
                label=f"{' -> '.join(hops[:3])} -> ..." if grows else f"{hops[0]} loops for ever",
                help="redirect to another host or path, or add a rule that serves the new URL",
            )


def _is_diverted(index: FieldIndex, route: MapRoute, path: str) -> bool:
    """Whether a header or query could send the redirected request to another rule."""
    if route.matcher is None:
        return False
    from trafficlint.routing.request import Request
    from trafficlint.routing.router import contenders

    tried = contenders(index.select(route.matcher, path), Request("http", "", path))
    return any(match.others or match.metadata_filters for _, match in tried)
