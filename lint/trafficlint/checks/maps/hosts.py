"""Host rules, and the path matchers that they name."""

import re
from collections.abc import Iterator

from trafficlint.checks.fields import MAY_REFUSE, REFUSED, is_unset
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.forwarding_rule import HIGHEST_PORT
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.project import Project
from trafficlint.sequences import repeats
from trafficlint.tree import Node, filled
from trafficlint.wording import closest, quote, series

_PLAIN_HOST = r"\*|(?:\*[-.])?[A-Za-z0-9_][A-Za-z0-9_.-]*(?::[0-9]{1,4})?"
# Past this many names, looking for the one that was meant costs more than it is worth.
_MOST_COMPARISONS = 20_000


def host_in(url: str) -> str:
    return url.split("://")[-1].partition("/")[0]


def host_fault(host: str) -> tuple[str, str, str | None] | None:
    """What is wrong, what to do, and the host that was surely meant."""
    if "/" in host:
        bare = host_in(host)
        has_path = not host.rstrip("/").endswith(bare)
        help = "put the path in a path matcher" if has_path else f"write {quote(bare)}"
        return "is a URL, not a host", help, None if has_path else bare
    if "," in host or len(host.split()) > 1:
        return "is not one host name", "give each host its own list item", None
    if host != host.strip():
        return "has space around it", "delete the space", host.strip()
    if not host:
        return "is empty", 'name a host, or use "*" for all', None
    if "*" in host[1:]:
        return "has `*` after its first character", "a wildcard can only start a host", None
    if host[0] == "*" and host[1:2] not in ("", ".", "-", ":"):
        return "needs `.` or `-` after its `*`", f"did you mean {quote('*.' + host[1:])}?", None
    if host.startswith("["):
        return None
    name, colon, port = host.partition(":")
    if colon and not (re.fullmatch("[0-9]{1,5}", port) and int(port) <= HIGHEST_PORT):
        help = f"end it with a port up to {HIGHEST_PORT}, or with no colon"
        return "has no valid port", help, None
    if not name.isascii():
        return "is not ASCII", "write it in Punycode, starting xn--", None
    if stray := re.search(r"[^\w.*-]", name):
        return f"contains {quote(stray[0])}", "write a host name; regexes do not work here", None
    return None


@rule(UrlMap)
def invalid_host(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    is_plain = re.compile(_PLAIN_HOST).fullmatch
    for node, _ in url_map.hosts:
        # Whatever fills the holes, a slash in the known text makes it a URL.
        has_slash = node.unknown and "/" in filled(node.unknown)
        if not has_slash and (node.text is None or is_plain(node.text)):
            continue
        if fault := host_fault(str(node.value)):
            wrong, help, meant = fault
            message = f"host {quote(node.value)} {wrong}"
            yield found(node, message, label=REFUSED, help=help, fix=replace_text(node, meant))
    for host_rule in url_map.node["hostRules"].items:
        if is_unset(host_rule["hosts"]):
            yield found(
                host_rule,
                "a host rule has no `hosts`",
                label="no request takes it",
                help='list its hosts, or "*" for all',
                at_most=Severity.WARNING,
            )


@rule(UrlMap)
def duplicate_host(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for host, first in repeats(url_map.hosts, lambda host: (host.node.text or "").lower() or None):
        is_shared = host.rule is not first.rule
        is_refused = is_shared and host.node.text == first.node.text
        yield found(
            host.node,
            f"host {quote(host.node.text)} is "
            + ("in two host rules" if is_shared else "listed twice"),
            label=REFUSED if is_refused else MAY_REFUSE,
            related=[(first.node, "first listed here")],
            help="a host has one path matcher, so merge their rules"
            if host.rule["pathMatcher"].value != first.rule["pathMatcher"].value
            else "delete one",
            at_most=Severity.ERROR if is_refused else Severity.WARNING,
        )


def _unpaired(these: list[Node], those: list[Node]) -> list[Node]:
    """Those of `these` names that none of `those` is, or could turn out to be."""
    known = {node.text for node in those}
    unknown = {node.unknown for node in those if node.unknown}
    return [
        node
        for node in these
        if node.text and node.text not in known and not any(u.could_be(node.text) for u in unknown)
    ]


def _names(url_map: UrlMap) -> tuple[list[Node], list[Node]]:
    """The names that host rules ask for, and those that path matchers have."""
    wanted = [host_rule["pathMatcher"] for host_rule in url_map.node["hostRules"].items]
    return wanted, [matcher.node["name"] for matcher in url_map.matchers]


@rule(UrlMap)
def unknown_path_matcher(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for host_rule in url_map.node["hostRules"].items:
        if is_unset(host_rule["pathMatcher"]):
            message = "a host rule has no `pathMatcher`"
            yield found(host_rule, message, label=REFUSED, help="name one of the path matchers")
    wanted, defined = _names(url_map)
    dangling = _unpaired(wanted, defined)
    if not dangling:
        return
    names = [node.text for node in defined if node.text]
    others = f", or use {series([*map(quote, names)], 'or', most=4)}" if names else ""
    suggests = len(dangling) * len(names) <= _MOST_COMPARISONS
    for node in dangling:
        meant = closest(node.text or "", names, cutoff=0.75) if suggests else None
        yield found(
            node,
            f"{url_map.title} has no path matcher {quote(node.text)}",
            label=REFUSED,
            help=f"did you mean {quote(meant)}?" if meant else f"define it{others}",
            fix=replace_text(node, meant),
        )


@rule(UrlMap)
def unused_path_matcher(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    wanted, defined = _names(url_map)
    # A host rule that names nothing was probably meant for the unused one.
    if any(map(is_unset, wanted)) or _unpaired(wanted, defined):
        return
    for node in _unpaired(defined, wanted):
        yield found(
            node,
            f"no host rule names path matcher {quote(node.text)}",
            label="no request reaches its rules",
            help='add a host rule for it, with the host "*" to take every request, or delete it',
        )
    for matcher in url_map.matchers:
        if matcher.node["name"].absent:
            yield found(
                matcher.node,
                "a path matcher has no `name`",
                label="no host rule can reach it",
                help="name it, and use that name in a host rule",
            )


@rule(UrlMap)
def duplicate_path_matcher(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for name, first in repeats(_names(url_map)[1], lambda name: name.text):
        yield found(
            name,
            f"two path matchers are named {quote(name.text)}",
            label=REFUSED,
            related=[(first, "the first")],
            help="rename one, or merge their rules",
        )
