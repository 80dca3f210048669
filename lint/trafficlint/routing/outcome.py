"""What happens to one request: the route that it takes, and what that route does to it."""

from enum import StrEnum
from typing import NamedTuple

from trafficlint.model.facts import Platform
from trafficlint.platforms.profile import Profile
from trafficlint.routing import urls
from trafficlint.routing.assumptions import assumptions_about
from trafficlint.routing.effect import Abort, Amount, Effect, Retry, unknown_in
from trafficlint.routing.header_edits import Headers, edited
from trafficlint.routing.listener import Listener, listeners_of
from trafficlint.routing.request import Request
from trafficlint.routing.router import Selection, select
from trafficlint.routing.services import effect_of
from trafficlint.routing.table import Table
from trafficlint.tree import Text, Unknown

_BUILT_IN_RETRY = Retry(("gateway-error",), 2)
_NO_OTHER_RULES = "the map has no forwarding rule but those in this project"
_FILTERED = "the forwarding rule's metadata filter hides the map from this client"


class OutcomeKind(StrEnum):
    FORWARD = "forward"
    REDIRECT = "redirect"
    RESPOND = "respond"
    NO_ROUTE = "no-route"
    DEPENDS = "depends"


class Delivery(NamedTuple):
    """One backend's part. `headers` are as sent, in lower case and without the host."""

    name: Text
    share: Amount
    headers: Headers


class Outcome(NamedTuple):
    kind: OutcomeKind
    request: Request
    # As lowered for the request.
    table: Table
    selection: Selection = Selection(None)
    effect: Effect = Effect()
    # As sent to the backend, or as redirected to.
    url: Text | None = None
    # Of a redirect or a direct response.
    status: int | Unknown | None = None
    backends: tuple[Delivery, ...] = ()
    # The route's policy, or the load balancer's built-in one.
    retry: Retry | None = None
    # The least of the caller's deadline, the timeout and the longest stream.
    deadline: Amount | None = None
    # As the caller sees it.
    abort: Abort | None = None
    depends_on: Unknown | None = None
    # Why there is no route, or why the redirect comes from no rule.
    reason: str = ""
    listeners: tuple[Listener, ...] = ()
    assumptions: tuple[str, ...] = ()
    # Whether the request got as far as the hosts.
    was_routed: bool = False

    @property
    def max_attempts(self) -> int | Unknown:
        return self.retry.attempts if self.retry else 1

    @property
    def retrying_platforms(self) -> set[Platform | None]:
        """With no retry that is certain, the possible platforms that have one built in."""
        if self.retry or not self.backends:
            return set()
        method, profiles = self.request.method, self.table.profile.each
        return {each.platform for each in profiles if method in (each.built_in_retry or ())}


def outcome_of(table: Table, request: Request, deadline: float | None = None) -> Outcome:
    """From the forwarding rule on. `deadline` is the caller's own, in seconds."""
    table = table.for_request(request)
    listeners = listeners_of(table, request)
    answers = [listener.takes for listener in listeners]
    assumed: tuple[str, ...] = ()
    if answers and True not in answers:
        stopped = Outcome(OutcomeKind.NO_ROUTE, request, table, listeners=listeners)
        if unknown := unknown_in(*answers):
            return stopped._replace(kind=OutcomeKind.DEPENDS, depends_on=unknown)
        stopped = stopped._replace(assumptions=(_NO_OTHER_RULES,))
        if any(listener.has_port for listener in listeners):
            return stopped._replace(reason=_FILTERED)
        if request.is_proxyless:
            reason = f"no forwarding rule of this map has port {request.port}"
            return stopped._replace(reason=reason)
        assumed = (
            f"the request reaches the map, though none of its forwarding rules in this project "
            f"has port {request.port}",
        )
    elif request.is_proxyless and table.forwarding_rules == []:
        assumed = (f"a forwarding rule on port {request.port} leads to this map",)
    outcome = outcome_in_table(table, request, deadline)
    return outcome._replace(listeners=listeners, assumptions=assumed + outcome.assumptions)


def outcome_in_table(table: Table, request: Request, deadline: float | None = None) -> Outcome:
    """For a request that has reached the table."""
    table = table.for_request(request)
    if not table.profile.is_mesh and "/../" in f"{request.path}/":
        return _without_dot_segments(table, request)
    selection = select(table, request)
    effect = effect_of(selection.route) if selection.route else Effect()
    assumed = tuple(assumptions_about(table, request, selection, effect))
    outcome = Outcome(OutcomeKind.NO_ROUTE, request, table, selection, effect, assumptions=assumed)
    outcome = outcome._replace(was_routed=True)
    if unknown := selection.depends_on or effect.depends_on:
        return outcome._replace(kind=OutcomeKind.DEPENDS, depends_on=unknown)
    if selection.route is None:
        return outcome._replace(reason=_why_no_route(outcome))
    if effect.backends:
        return _forwarded(outcome, deadline)
    if effect.response and not request.is_proxyless:
        return outcome._replace(kind=OutcomeKind.RESPOND, status=effect.response.status)
    if effect.redirect is None:
        what = "gRPC cannot give a direct response" if effect.response else "it has no destination"
        return outcome._replace(reason=f"{selection.route.title} takes it, but {what}")
    if request.is_proxyless:
        return outcome._replace(reason="gRPC cannot follow a redirect, so the call fails")
    url = urls.redirected(effect.redirect, selection.match, request)
    return outcome._replace(kind=OutcomeKind.REDIRECT, url=url, status=effect.redirect.status)


def _without_dot_segments(table: Table, request: Request) -> Outcome:
    url = request._replace(path=urls.without_dot_segments(request.path)).url
    reason = "a load balancer resolves .. before it looks at any rule"
    outcome = Outcome(OutcomeKind.REDIRECT, request, table, url=url, status=302, reason=reason)
    assumed = ("a load balancer serves the map; a sidecar routes .. as is",)
    return outcome._replace(assumptions=assumed) if table.profile.may_be_mesh else outcome


def _why_no_route(outcome: Outcome) -> str:
    is_call, virtual_host = outcome.request.is_proxyless, outcome.selection.virtual_host
    ending = "the call fails with UNAVAILABLE" if is_call else "the proxy answers 404"
    if virtual_host:
        return f"no rule of {virtual_host.title} takes it, so {ending}"
    ending = "the name does not resolve" if is_call else "the mesh does not route it"
    return f"no {outcome.table.host_noun} lists this host, so {ending}"


def retry_in_effect(effect: Effect, profile: Profile, method: str) -> Retry | None:
    """The route's policy, or the load balancer's built-in one."""
    is_retried = all(method in (each.built_in_retry or ()) for each in profile.each)
    return effect.retry or (_BUILT_IN_RETRY if is_retried else None)


def _forwarded(outcome: Outcome, deadline: float | None) -> Outcome:
    request, effect = outcome.request, outcome.effect
    backends = tuple(
        Delivery(each.name, each.share, edited(request.headers, each.edits + effect.edits))
        for each in effect.backends
    )
    # A name with known text in it, such as `${env}-web`, still says where the request goes.
    nameless = [b.name for b in backends if isinstance(b.name, Unknown) and not any(b.name.parts)]
    depends_on = unknown_in(*nameless, *(each.share for each in backends))
    limits = (deadline, effect.timeout, effect.stream_duration)
    return outcome._replace(
        kind=OutcomeKind.DEPENDS if depends_on else OutcomeKind.FORWARD,
        depends_on=depends_on,
        url=urls.rewritten(effect.rewrite, outcome.selection.match, request),
        backends=backends,
        retry=retry_in_effect(effect, outcome.table.profile, request.method),
        deadline=unknown_in(limits) or min(filter(None, limits), default=None),
        abort=effect.abort and effect.abort.as_seen(is_grpc=request.is_proxyless),
    )
