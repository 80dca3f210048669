"""How a client chooses among a service's endpoints: policy lists and affinity."""

import json
import re
from collections.abc import Iterator
from functools import partial

from trafficlint.checks.fields import refused
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import HASHING_POLICIES, BackendService
from trafficlint.model.project import Project
from trafficlint.platforms.placement import placement_of_service
from trafficlint.tree import Node
from trafficlint.wording import quote

_MOST_POLICIES = 10
_LISTABLE = ("ROUND_ROBIN", "LEAST_REQUEST")
_AFFINITY_KEYS = {"HEADER_FIELD": "httpHeaderName", "HTTP_COOKIE": "httpCookie"}
_LARGEST_RING = 8_388_608
_unsticky = partial(
    found, label="requests with one key do not stay on one endpoint", at_most=Severity.WARNING
)


def _entries(service: BackendService) -> list[Node]:
    return [entry for entry in service.node["localityLbPolicies"].items if entry]


@rule(BackendService)
def too_many_lb_policies(service: BackendService, project: Project) -> Iterator[Finding]:
    entries = _entries(service)
    if len(entries) > _MOST_POLICIES:
        yield found(
            entries[_MOST_POLICIES],
            f"{service.title} lists {len(entries)} `localityLbPolicies`",
            label=f"Google refuses more than {_MOST_POLICIES}",
            help="a client uses only the first that it knows, so drop those that none needs",
        )


@rule(BackendService)
def invalid_lb_policy(service: BackendService, project: Project) -> Iterator[Finding]:
    first: dict[object, Node] = {}
    for entry in _entries(service):
        built_in, custom = entry["policy"], entry["customPolicy"]
        name = (built_in or custom)["name"]
        if built_in and custom:
            message = "one entry has both `policy` and `customPolicy`"
            yield refused(custom, message, help="make them two entries")
        elif built_in["name"].absent and custom["name"].absent:
            message = "this entry of `localityLbPolicies` names no policy"
            yield found(entry, message, help="set `policy.name` or `customPolicy.name`")
        elif name and first.setdefault((bool(custom), name.value), name) is not name:
            yield refused(
                name,
                f"the policy {quote(name.value)} is listed twice",
                related=[(first[bool(custom), name.value], "first listed here")],
                help="delete this entry; no client would reach it",
            )
        elif built_in and name.text and name.text not in _LISTABLE:
            yield found(
                name,
                f"{name.text} is not supported in `localityLbPolicies`",
                help=f"use {' or '.join(_LISTABLE)}, or set it in `localityLbPolicy`",
                at_most=Severity.WARNING,
            )
        elif custom:
            yield from _custom_policy(name, custom["data"])


def _custom_policy(name: Node, data: Node) -> Iterator[Finding]:
    if name.text is not None and not re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", name.text):
        yield found(
            name,
            f"the custom policy name {quote(name.text)} is not a protobuf message name",
            help="write it as the clients register it, such as myorg.FewestErrors",
            at_most=Severity.WARNING,
        )
    try:
        is_object = not data.text or isinstance(json.loads(data.text), dict)
    except (ValueError, RecursionError):
        is_object = False
    if not is_object:
        yield found(
            data,
            "`data` does not hold a JSON object",
            label="clients cannot configure the policy from it",
            help="""write JSON inside the text, such as '{"window": 5}'""",
            at_most=Severity.WARNING,
        )


@rule(BackendService)
def no_fallback_lb_policy(service: BackendService, project: Project) -> Iterator[Finding]:
    entries = service.node["localityLbPolicies"].items
    if entries and all(entry["customPolicy"] and entry["policy"].absent for entry in entries):
        yield found(
            service.node["localityLbPolicies"],
            f"{service.title} lists only custom policies",
            label="every call fails in a client that has registered none of them",
            help="end the list with the policy ROUND_ROBIN",
        )


@rule(BackendService)
def ineffective_affinity(service: BackendService, project: Project) -> Iterator[Finding]:
    node = service.node
    affinity, hashing = node["sessionAffinity"], node["consistentHash"]
    if affinity.unknown or not (affinity or hashing):
        return
    kind = affinity.text or "NONE"
    if kind == "STRONG_COOKIE_AFFINITY":
        if node["strongSessionAffinityCookie"].absent:
            message = f"{kind} needs `strongSessionAffinityCookie`"
            yield refused(affinity, message, help="add it, with the cookie's `name`")
        return
    placement = placement_of_service(service, project)
    # Classic and passthrough load balancers keep affinity without a hashing policy.
    if not (placement.candidates and placement.profile.has_balancing_policies):
        return
    size = hashing["minimumRingSize"]
    if fault := next(_affinity_faults(service, kind, placement.is_proxyless), None):
        yield fault
    elif placement.is_proxyless and (size.integer or 0) > _LARGEST_RING:
        yield found(
            size,
            f"`minimumRingSize` is {size.integer:,}, above gRPC's limit of {_LARGEST_RING:,}",
            label="clients refuse the service, so every call fails",
            help="use 4,096 or less; gRPC builds no larger ring by default",
            at_most=Severity.WARNING,
        )


def _affinity_faults(service: BackendService, kind: str, is_proxyless: bool) -> Iterator[Finding]:
    node = service.node
    affinity, hashing = node["sessionAffinity"], node["consistentHash"]
    for wanted, key in _AFFINITY_KEYS.items():
        if kind == wanted and hashing[key].absent:
            message = f"{kind} affinity has no key to hash"
            yield _unsticky(affinity, message, help=f"set `consistentHash.{key}`")
        elif kind != wanted and hashing[key]:
            message = f"`{key}` is set, but `sessionAffinity` is {kind}"
            yield _unsticky(hashing[key], message, help=f"set `sessionAffinity` to {wanted}")
    if kind == "NONE" or (is_proxyless and kind != "HEADER_FIELD"):
        return
    policy, use_ring = node["localityLbPolicy"], "set `localityLbPolicy` to RING_HASH"
    if _entries(service):
        message = f"`localityLbPolicies` overrides the hashing that {kind} affinity needs"
        yield _unsticky(node["localityLbPolicies"], message, help=f"delete it, and {use_ring}")
    elif policy.text and policy.text not in HASHING_POLICIES:
        message = f"{kind} affinity needs a hashing policy, not {policy.text}"
        yield _unsticky(policy, message, help=use_ring)
    elif policy.absent and is_proxyless:
        message = "with affinity set, `localityLbPolicy` defaults to MAGLEV"
        label = "gRPC clients refuse MAGLEV, so every call fails"
        yield _unsticky(affinity, message, label=label, help=use_ring)
