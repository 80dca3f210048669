"""A profile: everything in which one platform differs from another."""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from trafficlint.model.facts import Client, Platform
from trafficlint.platforms import support
from trafficlint.platforms.support import Support

GRPC_CONDITIONS = (
    "cancelled",
    "deadline-exceeded",
    "internal",
    "resource-exhausted",
    "unavailable",
)
# Without one of these a route would have no target, or would match more.
ESSENTIAL = frozenset(
    "urlRedirect weightedBackendServices regexMatch rangeMatch pathTemplateMatch "
    "queryParameterMatches backendBucket".split()
)
_BODILESS = frozenset({"GET", "HEAD", "DELETE", "OPTIONS", "TRACE"})


class HostPort(Enum):
    """How the port in a request's host is matched against host rules."""

    LITERAL = auto()
    DROPPED = auto()
    # With the port first. That a rule without one then matches is an assumption.
    OPTIONAL = auto()


class Profile(NamedTuple):
    """One platform, or what several have in common. A default is what is assumed otherwise."""

    candidates: frozenset[Platform]
    is_mesh: bool = False
    is_proxyless: bool = False
    # A mesh takes tests too, but Google's Terraform provider saves mesh maps whose tests fail.
    runs_map_tests: bool = False
    refuses_reserved_headers: bool = False

    host_port: HostPort = HostPort.OPTIONAL
    # Set below the point where the data plane routes, so no rule sees them.
    hidden_headers: frozenset[str] = frozenset()
    # Whether an absent header is known to fail an inverted match.
    absent_fails_inverted: bool = False

    # The only retry conditions that count. None for all.
    retry_conditions: tuple[str, ...] | None = None
    retries_count_first_attempt: bool = False
    most_attempts: int | None = None
    # The range of factors by which a wait differs from the backoff. None if undocumented.
    jitter: tuple[float, float] | None = None
    # The methods that are retried once on 502 to 504 without a policy. None if that is open.
    built_in_retry: frozenset[str] | None = None
    timeout_needs_retry_policy: bool = False

    has_balancing_policies: bool = True
    affinity_cookie: str = "GCILB"
    default_max_requests: int | None = None

    @property
    def platform(self) -> Platform | None:
        return next(iter(self.candidates)) if len(self.candidates) == 1 else None

    @property
    def each(self) -> list["Profile"]:
        """The profile of each platform that is still possible."""
        return [each for platform, each in PROFILES.items() if platform in self.candidates]

    @property
    def may_be_mesh(self) -> bool:
        return any(each.is_mesh for each in self.each)

    @property
    def may_count_first_attempt(self) -> bool:
        return any(each.retries_count_first_attempt for each in self.each)

    def lacking(self, feature: str) -> Support | None:
        """The mildest verdict, if the feature works on no candidate."""
        return support.lacking(feature, self.candidates)

    def acts_on(self, feature: str, clients: tuple[Client, ...]) -> bool:
        """False if the platform lacks the feature, or every declared gRPC client does."""
        if not (self.is_proxyless and clients):
            return not self.lacking(feature)
        release = "maxRequests" if feature == "circuitBreakers" else feature
        return len([*support.shortfalls(release, clients)]) < len(clients)

    def ignores(self, feature: str) -> bool:
        """Whether traffic is the same without the field. A gRPC client skips what it lacks."""
        if feature in ESSENTIAL or not support.is_tabled(feature):
            return False
        verdict = self.lacking(feature)
        return verdict is not None and (verdict is not Support.REFUSED or self.is_proxyless)

    def limit(self, item: str) -> int | None:
        """The most that any candidate allows. None if one of them states no limit."""
        return support.limit(item, self.candidates)

    def hides(self, header: str) -> bool:
        return header in self.hidden_headers or (self.is_proxyless and header.endswith("-bin"))


_ENVOY = Profile(frozenset(), absent_fails_inverted=True, jitter=(0.0, 1.0))
_MESH = _ENVOY._replace(is_mesh=True, host_port=HostPort.LITERAL, built_in_retry=frozenset())
_MANAGED_ENVOY = _ENVOY._replace(refuses_reserved_headers=True, built_in_retry=_BODILESS)
_FRONT_END = Profile(frozenset(), runs_map_tests=True, affinity_cookie="GCLB")
_TRAITS = {
    Platform.PROXYLESS: _MESH._replace(
        is_proxyless=True,
        hidden_headers=frozenset(
            ":authority :method :path :scheme user-agent accept-encoding content-encoding "
            "grpc-accept-encoding grpc-encoding grpc-previous-rpc-attempts grpc-tags-bin "
            "grpc-timeout grpc-trace-bin".split()
        ),
        retry_conditions=GRPC_CONDITIONS,
        most_attempts=5,
        jitter=(0.8, 1.2),
        default_max_requests=1024,
    ),
    Platform.MESH: _MESH,
    Platform.GLOBAL: _FRONT_END._replace(
        retries_count_first_attempt=True, built_in_retry=_BODILESS, timeout_needs_retry_policy=True
    ),
    Platform.CLASSIC: _FRONT_END._replace(
        host_port=HostPort.DROPPED, has_balancing_policies=False, built_in_retry=frozenset({"GET"})
    ),
    Platform.REGIONAL: _MANAGED_ENVOY,
    Platform.INTERNAL: _MANAGED_ENVOY,
}
PROFILES = {name: each._replace(candidates=frozenset({name})) for name, each in _TRAITS.items()}
PROXYLESS, MESH = PROFILES[Platform.PROXYLESS], PROFILES[Platform.MESH]


@cache
def profile_of(candidates: frozenset[Platform]) -> Profile:
    """What holds on all of the platforms."""
    shared = {}
    for trait in Profile._fields[1:]:
        values = {getattr(PROFILES[platform], trait) for platform in candidates}
        if len(values) == 1:
            shared[trait] = values.pop()
    return Profile(candidates, **shared)
