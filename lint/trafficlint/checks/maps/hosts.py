"""Host rules, and the path matchers that they name."""

import re
from collections.abc import Iterator

from trafficlint.checks.fields import MAY_REFUSE, REFUSED, Fault, is_unset, listed_twice, refused
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.forwarding_rule import HIGHEST_PORT
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.project import Project
from trafficlint.sequences import repeats
from trafficlint.tree import Node, filled
from trafficlint.wording import closest, quote, series

# Past this many names, looking for the one that was meant costs more than it is worth.
_MOST_COMPARISONS = 20_000


def host_in(url: str) -> str:
    return url.split("://")[-1].partition("/")[0]


def host_fault(host: str) -> Fault | None:
    if "/" in host:
        bare = host_in(host)
        if host.rstrip("/").endswith(bare):
            return Fault("is a URL, not a host", f"write {quote(bare)}", bare)
        return Fault("is a URL, not a host", "put the path in a path matcher")
    if "," in host or len(host.split()) > 1:
        return Fault("is not one host name", "give each host its own list item")
    if host != host.strip():
        return Fault("has space around it", "delete the space", host.strip())
    if not host:
        return Fault("is empty", 'name a host, or use "*" for all')
    if "*" in host[1:]:
        return Fault("has `*` after its first character", "a wildcard can only start a host")
    if host[0] == "*" and host[1:2] not in ("", ".", "-", ":"):
        return Fault("needs `.` or `-` after its `*`", f"did you mean {quote('*.' + host[1:])}?")
    if host.startswith("["):
        return None
    name, colon, port = host.partition(":")
    if colon and not (re.fullmatch("[0-9]{1,5}", port) and int(port) <= HIGHEST_PORT):
        help = f"end it with a port up to {HIGHEST_PORT}, or with no colon"
        return Fault("has no valid port", help)
    if not name.isascii():
        return Fault("is not ASCII", "write it in Punycode, starting xn--")
    if stray := re.search(r"[^\w.*-]", name):
        return Fault(f"contains {quote(stray[0])}", "write a host name; regexes do not work here")
    return None


def can_be_judged(host: Node) -> bool:
    """Whatever fills the holes, a slash in the known text makes it a URL."""
    return "/" in filled(host.unknown) if host.unknown else host.text is not None


@rule(UrlMap)
def invalid_host(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for node, _ in url_map.hosts:
        if can_be_judged(node) and (fault := host_fault(str(node.value))):
            yield fault.at(node, "host")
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
            yield refused(host_rule, message, help="name one of the path matchers")
    wanted, defined = _names(url_map)
    dangling = _unpaired(wanted, defined)
    if not dangling:
        return
    names = [node.text for node in defined if node.text]
    others = f", or use {series([*map(quote, names)], 'or', most=4)}" if names else ""
    suggests = len(dangling) * len(names) <= _MOST_COMPARISONS
    for node in dangling:
        meant = closest(node.text or "", names, cutoff=0.75) if suggests else None
        yield refused(
            node,
            f"{url_map.title} has no path matcher {quote(node.text)}",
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
    _, defined = _names(url_map)
    return listed_twice(defined, "the path matcher name", "rename one, or merge their rules")
