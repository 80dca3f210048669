"""How a route changes a URL, in a form that is equal for rules that are only spelt differently."""

from collections.abc import Hashable, Iterator
from os.path import commonprefix
from typing import NamedTuple

from trafficlint.model import patterns
from trafficlint.model.condition import PREFIX_PATHS, Condition, Match
from trafficlint.routing import urls
from trafficlint.routing.effect import Effect
from trafficlint.routing.request import Request
from trafficlint.tree import Text, Unknown

_KEPT = ("swap", "", "")


class UrlForm(NamedTuple):
    """Equal forms give equal URLs for every request that both rules take."""

    host: Text | None = None
    path: Hashable = _KEPT
    https: bool | Unknown = False
    strips_query: bool | Unknown = False
    port: int | Unknown | None = None


def _swap(start: str, replacement: str) -> Hashable:
    """`/a/x/` to `/b/x/` does what `/a` to `/b` does."""
    kept = len(commonprefix([start[::-1], replacement[::-1]]))
    return "swap", start[: len(start) - kept], replacement[: len(replacement) - kept]


def _by_prefix(prefix: Text, match: Match | None) -> Hashable:
    if match is None:
        return _swap("", prefix.removesuffix("/")) if isinstance(prefix, str) else ("add", prefix)
    path = match.path
    if path.operator not in PREFIX_PATHS:
        return "set", prefix
    if isinstance(prefix, Unknown) or path.unknown or path.ignore_case:
        return "cut", path.unknown or len(path.text), prefix
    return _swap(path.text, prefix)


def _by_template(template: Text, path: Condition | None) -> Hashable:
    if isinstance(template, Unknown) or path is None or path.unknown:
        return "fill", path and path.operand.value, template
    numbers = {name: n for n, name in enumerate(patterns.template_variables(path.text))}
    taken = [(v is not None, pieces) for v, pieces in patterns.template_parts(path.text)]
    given = [
        "".join(pieces) if variable is None else numbers.get(variable)
        for variable, pieces in patterns.template_parts(template)
    ]
    if taken[1:] == [(True, ("**",))] and given[1:] == [0] and isinstance(given[0], str):
        is_variable, (start, *globs) = taken[0]
        if not (is_variable or globs):
            return _swap(start, given[0])
    return "fill", (*taken,), (*given,)


def url_form(effect: Effect, match: Match | None) -> UrlForm:
    """`match` is the way into a rule, and None for a default."""
    if redirect := effect.redirect:
        path = _by_prefix(redirect.prefix, match) if redirect.prefix else _KEPT
        path = ("set", redirect.path) if redirect.path else path
        return UrlForm(redirect.host, path, redirect.https, redirect.strips_query, redirect.port)
    if not (rewrite := effect.rewrite):
        return UrlForm()
    if rewrite.prefix:
        return UrlForm(rewrite.host, _by_prefix(rewrite.prefix, match))
    if rewrite.template:
        return UrlForm(rewrite.host, _by_template(rewrite.template, match and match.path))
    return UrlForm(rewrite.host, rewrite.regex or _KEPT)


def url_for(effect: Effect, match: Match | None, request: Request) -> Text:
    if effect.redirect:
        return urls.redirected(effect.redirect, match, request)
    return urls.rewritten(effect.rewrite, match, request)


def variations(request: Request, hosts: list[str]) -> Iterator[Request]:
    """The request, then others near it, on which two forms that agree on it may part."""
    path = request.path
    yield request
    yield request._replace(query="&".join(filter(None, (request.query, "page=2"))))
    yield request._replace(scheme="http")
    yield from (request._replace(host=host) for host in (*hosts[:3], f"{hosts[0]}:8080"))
    for other in (path + "y", path + "/y", path.replace("/x", "/y", 1), path.swapcase()):
        yield request._replace(path=other)
