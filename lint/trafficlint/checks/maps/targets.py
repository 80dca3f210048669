"""Where a route sends its requests: exactly one service, split or redirect."""

from collections.abc import Iterator
from itertools import starmap

from trafficlint.checks.fields import ONLY_ONE, is_set, is_unset, refused
from trafficlint.checks.maps.field_index import field_index_of
from trafficlint.checks.rule import rule
from trafficlint.edits import remove_field, replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import STREAM_PROTOCOLS
from trafficlint.kinds.handler import is_handler_link
from trafficlint.kinds.url_map import Level, MapRoute, UrlMap
from trafficlint.model.project import Project
from trafficlint.model.reference import Reference
from trafficlint.platforms import chain
from trafficlint.tree import Node
from trafficlint.wording import closest, quote, series

_RULE_TARGETS = ("service", "weightedBackendServices", "urlRedirect")
_DEFAULT_TARGETS = ("defaultService", "weightedBackendServices", "defaultUrlRedirect")
_BACKENDS = ("backendServices", "backendBuckets")
_OTHER_COLLECTIONS = frozenset(
    "instanceGroups instanceGroupManagers networkEndpointGroups instances targetPools "
    "healthChecks urlMaps forwardingRules services buckets".split()
)


def _subject(route: MapRoute, url_map: UrlMap) -> str:
    if route.matcher is None:
        return url_map.title
    return route.matcher.title if route.is_default else route.title


def _is_plainly_single(route: MapRoute) -> bool:
    """The usual routes, told apart cheaply."""
    if route.redirect.value is None:
        return bool(route.weighted) != bool(route.service.value)
    return bool(route.redirect.value) and route.service.absent and route.action.absent


@rule(UrlMap)
def route_target(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for route in url_map.routes:
        if _is_plainly_single(route):
            continue
        names = _DEFAULT_TARGETS if route.is_default else _RULE_TARGETS
        nodes = (route.service, route.action["weightedBackendServices"], route.redirect)
        targets = {name: node for name, node in zip(names, nodes, strict=True) if is_set(node)}
        if len(targets) > 1:
            first, *_, last = sorted(targets.values(), key=lambda node: node.start)
            yield found(
                last.key_span,
                f"{_subject(route, url_map)} sets {series([f'`{name}`' for name in targets])}",
                label=ONLY_ONE,
                related=[(first.key_span, "the other target")],
                help="delete all but one",
            )
        elif all(map(is_unset, nodes)):
            unmatched = "hosts" if route.level is Level.MAP else "paths"
            yield refused(
                route.node["name"] or route.node,
                f"{_subject(route, url_map)} has no default for unmatched {unmatched}"
                if route.is_default
                else f"{route.title} sends its requests nowhere",
                help=f"add {series([f'`{name}`' for name in names], 'or')}",
            )
        elif is_set(route.redirect) and any(map(is_set, route.action.fields.values())):
            yield found(
                route.action.key_span,
                f"{_subject(route, url_map)} redirects, so it has no request to act on",
                label="Google may refuse this, or else ignores it",
                related=[(route.redirect.key_span, "the redirect")],
                help="delete the route action, or forward to a service instead",
                at_most=Severity.WARNING,
                fix=remove_field(route.action),
            )


@rule(UrlMap)
def invalid_split(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    for route, split in field_index_of(url_map, project).working("weightedBackendServices"):
        has_weight = False
        for entry in route.weighted:
            has_weight = has_weight or bool(entry["weight"].value)
            if entry["backendService"].absent:
                message = "a weighted service has no `backendService`"
                yield refused(entry, message, help="name the service")
        if has_weight:
            continue
        is_written = any(entry["weight"] for entry in route.weighted)
        yield found(
            split,
            f"every weight in {route.title} is 0"
            if is_written
            else f"no service in {route.title} has a `weight`",
            label="Google needs one weight above 0",
            help="give a service a `weight` from 1 to 1000",
            at_most=Severity.ERROR if is_written else Severity.WARNING,
        )


def misnamed(node: Node, reference: Reference) -> Finding | None:
    collection, text = reference.collection, node.text
    if collection in _BACKENDS:
        if reference.scope or text is None or not reference.project:
            return None
        return found(
            node,
            f"the reference to {quote(reference.name)} names no scope",
            label="Google refuses the URL as malformed",
            help=f"write projects/{reference.project}/global/{collection}/{reference.name}, "
            "or regions/REGION in place of global",
        )
    if text and text.partition("://")[0] == "gs":
        help = "create a backend bucket for it, and name that"
        return refused(node, f"{quote(text)} is a Cloud Storage bucket", help=help)
    if is_handler_link(node.partial_text):
        return refused(
            node,
            "a URL map cannot route straight to a Cloud Run service or a function",
            help="name a backend service whose backend is a serverless endpoint group for it",
        )
    if collection is None or not (reference.scope or reference.project):
        return None
    if collection in _OTHER_COLLECTIONS:
        return refused(
            node,
            f"{quote(reference.name)} is in {collection}, which a URL map cannot route to",
            help="name a backend service or a backend bucket",
        )
    meant = closest(collection, _BACKENDS, cutoff=0.85)
    if meant is None:
        return None
    return refused(
        node,
        f"{quote(collection)} is not a kind of resource",
        help=f"did you mean {meant}?",
        fix=replace_text(node, text.replace(f"/{collection}/", f"/{meant}/")) if text else None,
    )


@rule(UrlMap)
def invalid_service_reference(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    yield from filter(None, starmap(misnamed, url_map.links))
    # Behind a gRPC proxy, the service has a finding of its own.
    for node, service in chain.services_behind(url_map, project):
        is_stream = service.protocol in STREAM_PROTOCOLS
        if is_stream and not chain.grpc_proxies_of(service, project):
            yield refused(
                node,
                f"{service.title} speaks {service.protocol}, which a URL map cannot route to",
                related=[(service.node["protocol"], "its protocol")],
                help="give it the `protocol` HTTP, HTTPS or HTTP2",
            )


@rule(UrlMap)
def affinity_under_split(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    sticky = {
        node.value: service
        for node, service in chain.services_behind(url_map, project)
        if service.node["sessionAffinity"].text not in (None, "NONE")
    }
    if not sticky:
        return
    for route, split in field_index_of(url_map, project).working("weightedBackendServices"):
        live = [e["backendService"].value for e in route.weighted if e["weight"].integer]
        if len({*live}) > 1 and (name := next((name for name in live if name in sticky), None)):
            # One note for a service, however many routes split to it.
            service = sticky.pop(name)
            yield found(
                split,
                f"{service.title} has session affinity, but {route.title} splits by weight first",
                label=f"one client's requests spread over {len({*live})} services",
                related=[(service.node["sessionAffinity"], "the affinity")],
                help="to keep a client on one service, route on a header instead of by weight",
            )
