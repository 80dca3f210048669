"""What changes in a backend service, or in another resource that is a list of settings."""

from collections.abc import Mapping

from trafficlint.analysis.diff.changes import Change
from trafficlint.analysis.diff.fields import (
    Field,
    FieldPath,
    FieldValues,
    dotted,
    field_changes,
    flatten,
)
from trafficlint.analysis.diff.live import is_live
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.kinds.health_check import HealthCheck
from trafficlint.kinds.target_proxy import TargetProxy
from trafficlint.model.project import Project
from trafficlint.model.resource import LIVE, Resource
from trafficlint.platforms import service_defaults, support
from trafficlint.platforms.placement import placement_of_service
from trafficlint.routing.balancing import default_policy
from trafficlint.shape.schema import load_schema

_NOT_BEHAVIOUR = ("description", "fingerprint", "labelFingerprint", "labels", "name", "params")
# The API marks these as output only because another call sets them.
_SET_APART = ("securityPolicy", "edgeSecurityPolicy")
_OUTLIERS = "outlierDetection"
_HEALTH_DEFAULTS = {
    "checkIntervalSec": 5,
    "timeoutSec": 5,
    "healthyThreshold": 2,
    "unhealthyThreshold": 2,
    "logConfig.enable": False,
    **{f"{protocol}HealthCheck.port": 80 for protocol in ("http", "tcp")},
    **{f"{protocol}HealthCheck.port": 443 for protocol in ("https", "http2", "ssl")},
    **{
        f"{protocol}HealthCheck.{field}": default
        for protocol in ("http", "https", "http2", "tcp", "ssl")
        for field, default in (("proxyHeader", "NONE"), ("requestPath", "/"))
    },
}
_DEFAULTS: dict[type[Resource], Mapping[str, object]] = {
    HealthCheck: _HEALTH_DEFAULTS,
    ForwardingRule: {"IPProtocol": "TCP", "ipVersion": "IPV4", "loadBalancingScheme": "EXTERNAL"},
    TargetProxy: {"quicOverride": "NONE", "tlsEarlyData": "DISABLED"},
}


def _defaults(resource: Resource) -> Mapping[str, object]:
    target = resource.node["target"].text or ""
    # A Private Service Connect endpoint has no scheme at all.
    if "/serviceAttachments/" in target or target in ("all-apis", "vpc-sc"):
        return {**_DEFAULTS[ForwardingRule], "loadBalancingScheme": None}
    if not isinstance(resource, BackendService):
        return _DEFAULTS.get(type(resource), {})
    scheme = resource.node["loadBalancingScheme"].text or "EXTERNAL"
    is_regional = resource.identity.scope == "regions"
    is_passthrough = scheme == "INTERNAL" or (scheme == "EXTERNAL" and is_regional)
    policy = default_policy(resource.node["sessionAffinity"])
    return {
        **service_defaults.DEFAULTS,
        "loadBalancingScheme": "EXTERNAL",
        "protocol": "TCP" if is_passthrough else "HTTP",
        "localityLbPolicy": policy,
        _OUTLIERS: "off",
    }


def _without_effect(resource: Resource) -> set[str]:
    """The fields that the platform ignores, where the service itself shows which that is."""
    if not isinstance(resource, BackendService):
        return set()
    placement = placement_of_service(resource, Project.of([resource]))
    if placement.is_inferred:
        return set()
    return set(filter(placement.profile.ignores, support.features()))


def _fields(resource: Resource, ignored: set[str]) -> dict[FieldPath, Field]:
    fields = {
        path: field
        for path, field in flatten(resource.node)
        if ignored.isdisjoint((*path[:1], dotted(path[:2]), dotted(path)))
        and path[-1:] != ("description",)
    }
    # Even an empty block turns it on.
    return fields | {(_OUTLIERS,): Field("on")} if resource.node[_OUTLIERS].is_mapping else fields


def settings_changes(old: Resource, new: Resource) -> list[Change]:
    shapes = load_schema(new.kind).root.descendants()
    ignored = {".".join((*at, n)) for at, s in shapes for n in s.fields if s.is_output_only(n)}
    ignored.update(_NOT_BEHAVIOUR, _without_effect(old) & _without_effect(new))
    # An API file cannot set them, so it says nothing of a live resource's.
    if is_live(old) == is_live(new) or not (
        old.origin.traits.is_verbatim and new.origin.traits.is_verbatim
    ):
        ignored.difference_update(_SET_APART)
    if is_live(old) and is_live(new):
        ignored.discard("iap.oauth2ClientSecretSha256")
    before, after = _fields(old, ignored), _fields(new, ignored)
    if new.origin.is_update:
        after = before | {path: field for path, field in after.items() if field.value != LIVE}
    elif new.node[_OUTLIERS].absent:
        before = {path: field for path, field in before.items() if path[:-1] != (_OUTLIERS,)}
    rest = LIVE if old.origin.is_update else None
    sides = FieldValues(before, _defaults(old), rest), FieldValues(after, _defaults(new))
    changes = [*field_changes(sides, (old, new))]
    # Session affinity changes the policy that applies when none is written.
    policy = ("localityLbPolicy",)
    is_default = (policy not in side.fields and type(side[policy].value) is str for side in sides)
    if isinstance(new, BackendService) and all(is_default):
        was, now = (side.shown(policy) for side in sides)
        if was != now:
            changes.append(Change((new.origin.spell(*policy),), was, now))
    return changes
