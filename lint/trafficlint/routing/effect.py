"""What a route does to whatever request it takes.

An Effect holds no position and has its defaults applied, so two routes that behave alike have
equal Effects however they are written. A value that is not known stays an Unknown.
"""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from trafficlint.model.facts import Client
from trafficlint.model.reference import Reference, has_project_number, reference_in
from trafficlint.platforms.profile import Profile
from trafficlint.routing.header_edits import HeaderEdit
from trafficlint.routing.statuses import grpc_status
from trafficlint.syntax.durations import parse_duration
from trafficlint.tree import INVALID, Node, Text, Unknown

Amount: TypeAlias = float | Unknown
# The parts that are named and compared, but not simulated: each field with its content.
Policies = tuple[tuple[str, object], ...]
# The route actions that an old gRPC client ignores, each with the Effect's fields for it.
CLIENT_FEATURES = {
    "retryPolicy": ("retry",),
    "faultInjectionPolicy": ("delay", "abort"),
    "maxStreamDuration": ("stream_duration",),
}
# The Effect's fields that may come from a backend service.
INHERITED_LIMITS = ("timeout", "stream_duration")


class Service:
    """A backend service or bucket. Two are equal unless their references disagree."""

    __slots__ = ("is_by_number", "name", "reference")

    def __init__(self, node: Node) -> None:
        written = reference_in(node)
        self.name: Text = written.name or node.unknown or INVALID
        self.reference: Reference = written if written.name else written._replace(name=self.name)
        self.is_by_number = has_project_number(node)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Service):
            return False
        if self.is_by_number != other.is_by_number:
            return self.reference._replace(project=None).agrees_with(other.reference)
        return self.reference.agrees_with(other.reference)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"Service({self.name!r})"


class Share(NamedTuple):
    """`edits` are the weighted service's own, which run before the route's."""

    service: Service
    share: Amount
    edits: tuple[HeaderEdit, ...] = ()

    @property
    def name(self) -> Text:
        return self.service.name


class Rewrite(NamedTuple):
    host: Text | None = None
    prefix: Text | None = None
    template: Text | None = None
    # The pattern and its substitution.
    regex: tuple[Text, Text] | None = None


class Redirect(NamedTuple):
    status: int | Unknown
    https: bool | Unknown
    host: Text | None
    path: Text | None
    prefix: Text | None
    strips_query: bool | Unknown
    port: int | Unknown | None = None

    @property
    def is_unknown(self) -> bool:
        """Whether one unknown stands for the whole block."""
        return isinstance(self.status, Unknown) and self.status == self.host


class Response(NamedTuple):
    """An answer that the proxy gives itself. `body` is a digest, and empty for none."""

    status: int | Unknown
    body: Text


class Delay(NamedTuple):
    share: Amount
    seconds: Amount


class Abort(NamedTuple):
    """`status` is the HTTP number."""

    share: Amount
    status: int | Text

    def as_seen(self, *, is_grpc: bool) -> "Abort":
        """A gRPC client gets the name of one of its own codes."""
        if is_grpc and isinstance(self.status, int):
            return self._replace(status=grpc_status(self.status))
        return self


class Retry(NamedTuple):
    """`conditions` are sorted, and are those that the data plane knows. `attempts` counts all."""

    conditions: tuple[Text, ...]
    attempts: int | Unknown
    per_try_timeout: Amount | None = None


class Effect(NamedTuple):
    """Shares are from 0 to 1 and times are seconds. None means that there is no such step."""

    # In file order, those of weight 0 included.
    backends: tuple[Share, ...] = ()
    redirect: Redirect | None = None
    response: Response | None = None
    rewrite: Rewrite | None = None
    # In the order applied.
    edits: tuple[HeaderEdit, ...] = ()
    mirror: Share | None = None
    delay: Delay | None = None
    abort: Abort | None = None
    # Also None when it is left to a backend service that is not in the project.
    timeout: Amount | None = None
    stream_duration: Amount | None = None
    retry: Retry | None = None
    policies: Policies = ()
    # Set when it is open whether, or where, the route forwards or redirects.
    depends_on: Unknown | None = None


class RouteAction(NamedTuple):
    """A route's effect before its services are looked at, and how that was written."""

    effect: Effect
    # The reference to each of the effect's backends.
    services: Sequence[Node] = ()
    # The limits that the route sets itself: the Effect's field, and the API's name for it.
    own_limits: Mapping[str, str] = MappingProxyType({})
    retries_asked: int | None = None
    # Values that are only assumed to do nothing, by the Effect's field.
    set_aside: Mapping[str, Amount | None] = MappingProxyType({})
    # The fields that the effect is worked out from, and the names of those that do nothing.
    written: Sequence[Node] = ()
    ignored: Sequence[str] = ()
    # What may supply any field that is not written.
    rest: Unknown | None = None
    # Where Google does not say what the fields do.
    assumptions: Sequence[str] = ()


def unknowns_in(value: object) -> Iterator[Unknown]:
    """Every Unknown in an Effect, or in any part of one."""
    if isinstance(value, Unknown):
        yield value
    elif isinstance(value, Service):
        yield from unknowns_in(value.name)
    elif isinstance(value, tuple):
        for part in filter(None, value):
            yield from unknowns_in(part)


def unknown_in(*values: object) -> Unknown | None:
    """The first Unknown among the values, at any depth."""
    return next(unknowns_in(values), None)


def seconds_in(duration: Node) -> Amount | None:
    """Of `{seconds: 5}` or of `5s`."""
    if duration.absent:
        return None
    if duration.text:
        return parse_duration(duration.text) or 0.0
    whole, nanos = duration["seconds"], duration["nanos"]
    return whole.unknown or nanos.unknown or (whole.integer or 0) + (nanos.integer or 0) / 1e9


def is_ignored(feature: str, profile: Profile, clients: tuple[Client, ...]) -> bool:
    """Whether the platform skips a field, or every declared gRPC client is too old for it."""
    if profile.is_proxyless and feature in CLIENT_FEATURES:
        return not profile.acts_on(feature, clients)
    return profile.ignores(feature)
