"""Where Google's documentation is silent or at odds with itself, say what was taken to hold."""

from collections.abc import Iterator

from trafficlint.model.condition import HEADER, Condition, Match, Operator
from trafficlint.platforms.profile import Profile
from trafficlint.platforms.support import shortfalls
from trafficlint.routing.effect import CLIENT_FEATURES, Effect
from trafficlint.routing.request import Request
from trafficlint.routing.router import Selection, contenders
from trafficlint.routing.services import services_of
from trafficlint.routing.table import Route, Table
from trafficlint.wording import count


def assumptions_about(
    table: Table, request: Request, selection: Selection, effect: Effect
) -> Iterator[str]:
    yield from table.assumptions_about(request, selection.virtual_host)
    if not request.is_proxyless and table.placement.is_proxyless:
        yield "a sidecar proxies the request; for a proxyless call, use xds:///host/pkg.Svc/Method"
    yield from assumptions_about_routing(request, selection)
    route = selection.route
    if route is None:
        return
    if request.is_proxyless:
        yield from _about_clients(route, effect)
    if effect.backends:
        yield from _about_retries(route, effect)
        if request.is_proxyless and effect.stream_duration is None and None in services_of(route):
            yield "the backend service, which is not in this project, sets no maxStreamDuration"


def assumptions_about_routing(request: Request, selection: Selection) -> Iterator[str]:
    """Those that bear on where the request goes, and under which URL."""
    yield from selection.assumptions
    yield from dict.fromkeys(_about_matching(request, selection))
    if selection.route:
        yield from _about_url(selection.route, selection.match)
        yield from selection.route.action.assumptions


def _about_clients(route: Route, effect: Effect) -> Iterator[str]:
    clients = route.resource.facts.clients
    for client, needs in shortfalls("xds", clients):
        yield f"{client} can join the mesh, though that needs {needs}"
    for feature, fields in CLIENT_FEATURES.items():
        if any(getattr(effect, field) for field in fields):
            for client, needs in shortfalls(feature, clients):
                yield f"the caller is not {client}, which ignores {feature} (it needs {needs})"


def _about_matching(request: Request, selection: Selection) -> Iterator[str]:
    for route, match in contenders(selection, request):
        yield from route.assumptions_about(match)
        if request.is_proxyless and match.path.operator is Operator.TEMPLATE:
            yield "path templates work, though a gRPC client that is sent one refuses the map"
        if match.metadata_filters and not request.node_labels:
            yield "the client has no node labels (see --node-label)"
        for condition in match.others:
            if condition.subject == HEADER:
                yield from _about_header(condition, request, route.profile)


def _about_header(condition: Condition, request: Request, profile: Profile) -> Iterator[str]:
    value, name = request.header(condition.name), condition.name
    is_any_client = request.is_proxyless and not request.language
    if condition.operator is Operator.PRESENT:
        if condition.operand.flag is False:
            yield "presentMatch: false asks for the header to be absent, as it does in xDS"
        if is_any_client and value == "":
            yield f"the empty {name} header counts as present; a Go client takes it as absent"
    elif value is None and condition.invert and not profile.absent_fails_inverted:
        yield f"the absent {name} header fails its inverted match, as it does in Envoy and gRPC"
    is_range = condition.operator is Operator.RANGE
    if is_range and is_any_client and value == str(condition.bounds.stop):
        yield "a range leaves out its end; a Java client includes it"
    if not request.is_proxyless and sum(key.lower() == name for key, _ in request.headers) > 1:
        yield f"the {name} headers are joined with commas; recent Envoys test each on its own"


def _about_url(route: Route, match: Match | None) -> Iterator[str]:
    effect = route.action.effect
    change = effect.redirect or effect.rewrite
    has_prefix = change and change.prefix
    if has_prefix and route.is_default:
        yield "a default's prefix goes in front of the path, with one slash between them"
    elif has_prefix and match and match.path.operator is Operator.ANY:
        yield "a rule without a path matches the empty prefix, so its prefix goes before the slash"
    if effect.rewrite and effect.rewrite.regex:
        yield "regexRewrite replaces every match in the path, as Envoy does"


def _about_retries(route: Route, effect: Effect) -> Iterator[str]:
    retry, profile = effect.retry, route.profile
    attempts = retry.attempts if retry and retry.conditions else None
    if profile.retries_count_first_attempt:
        if attempts:
            yield "numRetries counts the first attempt, as this load balancer's guide says"
        if route.action.set_aside.get("timeout") is not None:
            yield "the route's timeout is ignored without a retryPolicy, as the guide says"
    elif profile.may_count_first_attempt and isinstance(attempts, int):
        fewer = count(attempts - 1, "attempt")
        yield f"this is not the global external load balancer, which makes {fewer} (see --platform)"
    if retry and not retry.conditions:
        yield "a retry policy without conditions never retries, as in Envoy"
