"""What Cloud CDN demands of a cache policy, on a backend service or on a route."""

from collections.abc import Iterator

from trafficlint.checks.fields import barred, is_set, listed_twice, refused, seconds, too_many
from trafficlint.finding import Finding
from trafficlint.kinds.backend_service import BARRED_TTLS
from trafficlint.tree import Node
from trafficlint.wording import duration, series

_NEGATIVE_CODES = (300, 301, 302, 307, 308, 404, 405, 410, 421, 451, 501)
_MOST_NAMES = 5
_YEAR = 31_622_400
_LONGEST = {"clientTtl": _YEAR, "defaultTtl": _YEAR, "maxTtl": _YEAR, "serveWhileStale": 604_800}
_LONGEST_NEGATIVE = 1800


def _too_long(key: str, node: Node, longest: float, bound: str) -> Iterator[Finding]:
    if (time := seconds(node) or 0) > longest:
        message = f"`{key}` is {duration(time)}, above {bound} of {duration(longest)}"
        yield refused(node, message, help=f"use at most {longest:,.0f} seconds")


def cache_times(policy: Node) -> Iterator[Finding]:
    mode = policy["cacheMode"].text
    unusable = BARRED_TTLS.get(mode, ())
    ceiling = None if unusable else seconds(policy["maxTtl"])
    for key, longest in _LONGEST.items():
        node = policy[key]
        # An export shows 0 for a time that the mode does not use.
        if key in unusable and seconds(node):
            yield barred(node, f"when `cacheMode` is {mode}", "delete it, or use CACHE_ALL_STATIC")
        elif ceiling and ceiling < longest and key in ("clientTtl", "defaultTtl"):
            yield from _too_long(key, node, ceiling, "the `maxTtl`")
        else:
            yield from _too_long(key, node, longest, "the maximum")
    for entry in policy["negativeCachingPolicy"].items:
        yield from _too_long("ttl", entry["ttl"], _LONGEST_NEGATIVE, "the maximum")


def negative_caching(policy: Node, is_off: bool) -> Iterator[Finding]:
    entries = policy["negativeCachingPolicy"]
    if is_set(entries) and is_off:
        message = "`negativeCachingPolicy` is set, but negative caching is off"
        yield refused(entries, message, help="set `negativeCaching` to true")
    codes = [entry["code"] for entry in entries.items]
    for code in codes:
        if code.integer not in (None, *_NEGATIVE_CODES):
            help = f"use {series([*map(str, _NEGATIVE_CODES)], 'or', most=len(_NEGATIVE_CODES))}"
            yield refused(code, f"status {code.integer} cannot be cached", help=help)
    yield from listed_twice(codes, "status")


def too_many_names(field: Node) -> Iterator[Finding]:
    return too_many(field.items, _MOST_NAMES, f"`{field.key}`", "names", "drop the rest")
