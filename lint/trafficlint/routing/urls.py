"""The URL that a rewrite sends on, or that a redirect sends back."""

from typing import Any

from trafficlint.model import patterns
from trafficlint.model.condition import PREFIX_PATHS, Match, Operator
from trafficlint.model.ports import without_port
from trafficlint.routing.effect import Redirect, Rewrite, unknown_in
from trafficlint.routing.request import Request
from trafficlint.tree import INVALID, Text, Unknown, join


def _swap_prefix(prefix: Text, match: Match | None, path: str) -> Text:
    """The matched part is swapped as it is, so `/a` to `/` turns `/a/b` into `//b`."""
    if match is None:
        return join([prefix.removesuffix("/") if isinstance(prefix, str) else prefix, path])
    is_prefix = match.path.operator in PREFIX_PATHS
    return join([prefix, path[len(match.path.text) :] if is_prefix else ""])


def _fill_template(template: Text, match: Match | None, path: str) -> Text:
    if isinstance(template, Unknown):
        return Unknown.named(str(template))
    if match is None or match.path.operator is not Operator.TEMPLATE:
        return INVALID
    values = patterns.template_captures(match.path.text, path) or {}
    return join(
        "".join(pieces) if variable is None else values.get(variable, INVALID)
        for variable, pieces in patterns.template_parts(template)
    )


def _substitute(pattern: Text, substitution: Text, path: str) -> Text:
    if isinstance(pattern, Unknown) or isinstance(substitution, Unknown):
        return Unknown.named(str(unknown_in(pattern, substitution)))
    compiled = patterns.regex(pattern)
    if compiled is None:
        return INVALID
    parts = patterns.substitution_parts(substitution, compiled)
    if any(isinstance(part, patterns.NoGroup) for part in parts):
        return INVALID

    def replacement(hit: Any) -> str:
        return "".join((hit[part] or "") if isinstance(part, int) else str(part) for part in parts)

    return str(compiled.sub(replacement, path))


def rewritten(rewrite: Rewrite | None, match: Match | None, request: Request) -> Text:
    """`match` is how the request got into its rule, and None for a default."""
    if rewrite is None:
        return request.url
    path: Text = request.path
    if rewrite.prefix:
        path = _swap_prefix(rewrite.prefix, match, request.path)
    elif rewrite.template:
        path = _fill_template(rewrite.template, match, request.path)
    elif rewrite.regex:
        path = _substitute(*rewrite.regex, request.path)
    query = request.target.removeprefix(request.path)
    return join([request.scheme, "://", rewrite.host or request.host, _rooted(path), query])


def _rooted(path: Text) -> Text:
    lacks_slash = path.invalid if isinstance(path, Unknown) else not path.startswith("/")
    return join(["/", path]) if lacks_slash else path


def redirected(redirect: Redirect, match: Match | None, request: Request) -> Text:
    scheme: Text = "https" if redirect.https else request.scheme
    if isinstance(redirect.https, Unknown) and request.scheme != "https":
        scheme = redirect.https
    path = redirect.path or request.path
    if redirect.prefix and not redirect.path:
        path = _swap_prefix(redirect.prefix, match, request.path)
    query: Text = request.target.removeprefix(request.path)
    # A query in the new path takes the place of the request's, and is never stripped.
    if redirect.strips_query is True or "?" in str(redirect.path):
        query = ""
    elif query and isinstance(redirect.strips_query, Unknown):
        query = redirect.strips_query
    host = redirect.host or request.host
    if port := redirect.port:
        name = without_port(host) if isinstance(host, str) else host
        host = join([name, ":", port if isinstance(port, Unknown) else str(port)])
    return join([scheme, "://", host, _rooted(path), query])


def without_dot_segments(path: str) -> str:
    """`/a/../b` as `/b`. Unlike `urljoin`, this keeps empty segments."""
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            kept = kept[:-1]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)
