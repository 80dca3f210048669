"""Policies for custom errors, caching, headers and mirroring."""

import re
from collections.abc import Iterator

from trafficlint.checks import caching
from trafficlint.checks.fields import (
    REFUSED,
    barred,
    conflict,
    is_set,
    is_unset,
    listed_twice,
    refused,
)
from trafficlint.checks.maps.field_index import field_index_of
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.url_map import MapRoute, UrlMap
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.platforms.service_defaults import is_serverless
from trafficlint.sequences import repeats
from trafficlint.tree import Node
from trafficlint.wording import quote

_SERVICE_KEY_FIELDS = (
    "includeHost",
    "includeProtocol",
    "includeQueryString",
    "excludedQueryParameters",
    "includedCookieNames",
)

_HEADER_NAME = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_RESERVED_HEADERS = frozenset(
    "host authority x-user-ip keep-alive transfer-encoding te connection trailer upgrade".split()
)
_RESERVED_PREFIXES = ("x-google", "x-goog-", "x-gfe", "x-amz-")


def _error_rules(rules: list[Node]) -> Iterator[Finding]:
    codes = [code for each in rules for code in each["matchResponseCodes"].items if code.text]
    for code in codes:
        if not re.fullmatch("[45](?:xx|XX|[0-9][0-9])", str(code.text)):
            message = f"{quote(code.text)} is not an error code"
            yield refused(code, message, help="use 4xx, 5xx, or one from 400 to 599")
    yield from listed_twice(codes, "the code", "delete one; an exact code already beats a range")
    for path in (each["path"] for each in rules):
        if path.text and (not path.text.startswith("/") or path.text.endswith("/")):
            meant = "/" + path.text.strip("/")
            yield refused(
                path,
                f"error page {quote(path.text)} must start with / and not end with one",
                help="give the path of a file in the bucket",
                fix=replace_text(path, meant) if meant != "/" else None,
            )


@rule(UrlMap)
def invalid_error_policy(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for route, policy in field_index_of(url_map, project).working("customErrorResponsePolicy"):
        rules, bucket = policy["errorResponseRules"].items, policy["errorService"]
        yield from _error_rules(rules)
        if reference_in(bucket).collection == "backendServices":
            message = f"`errorService` names backend service {quote(reference_in(bucket).name)}"
            yield refused(bucket, message, help="name a backend bucket")
        levels = (route, route.matcher.default if route.matcher else route, url_map.default)
        has_bucket = not all(is_unset(level.error_policy["errorService"]) for level in levels)
        if any(each["path"] for each in rules) and not has_bucket:
            yield found(
                policy,
                "the policy names error pages, but no `errorService` to serve them",
                label=REFUSED if route.matcher is None else "nor does any level above it",
                help="set `errorService` to the backend bucket that holds them",
                at_most=Severity.ERROR if route.matcher is None else Severity.WARNING,
            )


def _cache_keys(route: MapRoute, policy: Node) -> Iterator[Finding]:
    keys = policy["cacheKeyPolicy"]
    yield from caching.too_many_names(policy["cacheBypassRequestHeaderNames"])
    yield from caching.too_many_names(keys["includedCookieNames"])
    if reference_in(route.service).collection == "backendBuckets":
        for node in filter(is_set, (keys[key] for key in _SERVICE_KEY_FIELDS)):
            yield barred(node, "on a route to a backend bucket")
    else:
        yield from conflict(keys, ("includedQueryParameters", "excludedQueryParameters"))


def _behind_iap(
    route: MapRoute, policy: Node, url_map: UrlMap, project: Project
) -> Iterator[Finding]:
    for node in route.services:
        service = project.resolve(node, BackendService, url_map)
        if service and (enabled := service.node["iap"]["enabled"]).flag:
            yield refused(
                policy,
                f"{route.title} caches {service.title}, which is behind Identity-Aware Proxy",
                related=[(enabled, "it is turned on here")],
                help="delete the policy, or serve what may be cached from another service",
            )
            return


@rule(UrlMap)
def invalid_cache_policy(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for policy in (route.action["cachePolicy"] for route in url_map.routes if route.action.value):
        # Terraform does not send an empty block.
        if policy.value == {} and not url_map.origin.traits.fills_defaults:
            help = "set `cacheMode`, or delete it"
            yield refused(policy.key_span, "`cachePolicy` is empty", help=help)
    for route, policy in field_index_of(url_map, project).working("cachePolicy"):
        yield from caching.cache_times(policy)
        yield from caching.negative_caching(policy, policy["negativeCaching"].flag is False)
        yield from _cache_keys(route, policy)
        yield from _behind_iap(route, policy, url_map, project)
    for route, policy in field_index_of(url_map, project).working("imageOptimizationPolicy"):
        services = [project.resolve(node, BackendService, url_map) for node in route.services]
        uncached = [each for each in services if each and is_unset(each.node["enableCDN"])]
        if uncached and route.action["cachePolicy"].absent:
            yield refused(
                policy,
                f"images are optimised only with Cloud CDN, which {uncached[0].title} leaves off",
                help="set `enableCDN` on the service, or add a `cachePolicy` to the route",
                at_most=Severity.WARNING,
            )


def _restricted_headers(options: list[Node]) -> Iterator[tuple[Node, str, str]]:
    """What the regional and internal load balancers bar, each with what to do about it."""
    names = [option["headerName"] for option in options]
    for option in options:
        name, value = option["headerName"], option["headerValue"]
        lower = (name.text or "").lower()
        if lower in _RESERVED_HEADERS or lower.startswith(_RESERVED_PREFIXES):
            help = "use `hostRewrite`" if lower in ("host", "authority") else "use another name"
            yield name, f"header {quote(name.text)} is reserved", help
        elif lower and (value.absent or (value.text is not None and not value.text.strip())):
            yield name, f"header {quote(name.text)} has no value", "give it a `headerValue`"
    for name, _ in repeats(names, lambda name: name.text and name.text.lower()):
        yield name, f"header {quote(name.text)} is added twice", "join the values with a comma"


@rule(UrlMap)
def invalid_header_action(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    index = field_index_of(url_map, project)
    is_strict = index.placement.profile.refuses_reserved_headers
    label = REFUSED if is_strict else "the regional and internal load balancers refuse this"
    at_most = Severity.ERROR if is_strict else Severity.NOTE
    for _, action in index.working("headerAction"):
        for key in ("requestHeadersToAdd", "responseHeadersToAdd"):
            options = action[key].items
            for option in options:
                name = option["headerName"]
                if name.absent or not (name.text is None or re.fullmatch(_HEADER_NAME, name.text)):
                    yield found(
                        name or option,
                        f"{quote(name.text)} is not a header name"
                        if name
                        else "an added header has no `headerName`",
                        label=REFUSED if is_strict else "HTTP cannot carry it",
                        help="use letters, digits and hyphens; the value goes in `headerValue`",
                        at_most=Severity.ERROR if is_strict else Severity.WARNING,
                    )
            for node, message, help in _restricted_headers(options):
                yield found(node, message, label=label, help=help, at_most=at_most)


@rule(UrlMap)
def serverless_mirror(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for route, policy in field_index_of(url_map, project).working("requestMirrorPolicy"):
        for node in (policy["backendService"], *route.services):
            service = project.resolve(node, BackendService, url_map)
            if service and is_serverless(service, project):
                yield found(
                    policy.key_span,
                    f"requests are mirrored, but {service.title} is serverless",
                    label="Google does not support mirroring to or from one",
                    related=[(service.node["backends"], "its groups")],
                    help="delete the policy, or split the traffic by weight",
                )
                break
