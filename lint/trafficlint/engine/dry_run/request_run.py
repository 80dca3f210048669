"""Dry-run one request: its route, its attempts, and what its backend services do with it."""

from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.engine.check.findings import Scan, scan
from trafficlint.engine.check.report import Review
from trafficlint.engine.dry_run.map_choice import (
    as_sent,
    listed,
    maps_named,
    plural,
    selected_tables,
    turned_off_tables,
)
from trafficlint.engine.inputs import SelectedFiles, about_update, nothing_found
from trafficlint.finding import Severity
from trafficlint.kinds.backend_service import BackendService
from trafficlint.limits import UsageError
from trafficlint.model.facts import Client
from trafficlint.model.resource import Resource
from trafficlint.platforms.profile import Profile
from trafficlint.platforms.service_defaults import SERVERLESS_TIMEOUT, is_serverless
from trafficlint.routing import attempts, balancing
from trafficlint.routing.choice import best_maps
from trafficlint.routing.ejection import Detection, Ejection, detection_in, eject
from trafficlint.routing.hosts import choose_host
from trafficlint.routing.outcome import Delivery, Outcome, outcome_of
from trafficlint.routing.redirects import RedirectChain, follow_redirects
from trafficlint.routing.request import Request
from trafficlint.routing.services import services_of
from trafficlint.routing.table import Table
from trafficlint.routing.trace import Decision, trace
from trafficlint.tree import Unknown
from trafficlint.wording import count, duration, series


class RequestQuestion(NamedTuple):
    """Times are seconds, and rates are from 0 to 1."""

    request: Request
    map_name: str | None = None
    deadline: float | None = None
    fail_rate: float | None = None
    latency: float | None = None
    in_flight: int | None = None
    host_success: tuple[float, ...] = ()


class BackendRun(NamedTuple):
    """Only `delivery` is set for a service that is not in the project."""

    delivery: Delivery
    service: BackendService | None = None
    picks: tuple[tuple[balancing.Pick, list[Client]], ...] = ()
    affinity: balancing.Affinity | None = None
    breaker: balancing.Breaker | None = None
    detection: Detection | Unknown | None = None
    ejection: Ejection | None = None


class RequestRun(NamedTuple):
    question: RequestQuestion
    outcome: Outcome
    trace: list[Decision]
    redirects: RedirectChain
    waits: list[tuple[float, float]]
    odds: attempts.Odds | Unknown | None
    backends: list[BackendRun]
    # The route's fields that the data plane does not act on.
    ignored: list[str]
    assumptions: list[str]


def run_request(inputs: SelectedFiles, question: RequestQuestion) -> RequestRun:
    maps = selected_tables(inputs)
    # One that variables turn off answers only if it is named, or there is no other.
    if not maps or question.map_name not in (None, *(table.name for table in maps)):
        maps += turned_off_tables(inputs)
    if not maps:
        raise nothing_found("URL map or route", inputs.flaws)
    request = question.request
    best = best_maps(maps_named(maps, question.map_name), request)
    best, about_choice = _in_one_environment(best)
    # Without a default, a host that no table lists has no route, whichever is asked.
    has_default = any(table.for_request(request).default for table in best)
    is_unlisted = not has_default and not choose_host(best[0], request).host
    if len(best) > 1 and not is_unlisted:
        raise UsageError(
            f"{plural(best)} could take this request: {listed(best)}; "
            "choose one with --map, or pass only its file"
        )
    run = _run(best[0], question)
    is_one_block = len({(t.resource.node.span, t.resource.origin.address) for t in maps}) == 1
    if not is_one_block and question.map_name is None and not run.outcome.selection.host:
        about_choice.append(f"of {plural(maps)}, the request is for this (see --map)")
    run.assumptions[:0] = about_choice
    selected = run.outcome.selection.route
    resource = selected.resource if selected else best[0].resource
    run.assumptions.extend(_about_errors(resource, inputs))
    return run


def _in_one_environment(tables: list[Table]) -> tuple[list[Table], list[str]]:
    """Of one module's environments the first answers, which is then an assumption."""
    environments = {table.resource.origin.environment for table in tables}
    known = sorted(filter(None, environments), key=lambda each: each.path)
    if len(known) < max(len(environments), 2) or len({each.module for each in known}) > 1:
        return tables, []
    first, *others = known
    names = series([each.name for each in others], "or", most=5)
    assumption = f"the environment is {first.name}; for {names}, pass only its file"
    return [table for table in tables if table.resource.origin.environment == first], [assumption]


def _about_errors(resource: Resource, inputs: SelectedFiles) -> Iterator[str]:
    for workspace in inputs.workspaces:
        if resource in workspace.resources():
            environment = resource.origin.environment
            workspace.select((environment and environment.path) or resource.path)
            # The file may be read again, and its map and services often share a name.
            own = [(f, r) for f, r in scan(workspace).found if r and r.kind == resource.kind]
            findings = Review(Scan(workspace, [*own])).less_baseline().findings
            label = resource.origin.address or resource.name
            errors = [f for f in findings if f.severity is Severity.ERROR and f.resource == label]
            if errors:
                first = f"{errors[0].rule} at line {errors[0].span.line}"
                more = f" and {count(len(errors) - 1, 'more error')}" if len(errors) > 1 else ""
                noun = resource.noun.split()[-1]
                yield f"Google accepts the {noun}, though check reports {first}{more}"


def _run(table: Table, question: RequestQuestion) -> RequestRun:
    outcome = outcome_of(table, as_sent(question.request, table), question.deadline)
    profile = outcome.table.profile
    route, effect = outcome.selection.route, outcome.effect
    services = services_of(route) if route and outcome.backends else []
    backends = [
        _backend(delivery, service, question, outcome.table)
        for delivery, service in zip(outcome.backends, services, strict=True)
    ]
    is_asked = question.fail_rate is not None or question.latency is not None
    odds = None
    if backends and (is_asked or effect.abort or effect.delay):
        odds = attempts.odds(outcome, profile, question.fail_rate or 0, question.latency or 0)
    assumptions = [
        *(text for each in (*table.resources, *services) if each for text in about_update(each)),
        *outcome.assumptions,
        *_about_deadline(outcome, services),
        *_about_attempts(question, outcome),
        *(text for each in backends for text in _about_backend(each, question.in_flight, profile)),
    ]
    return RequestRun(
        question,
        outcome,
        [*trace(outcome)],
        follow_redirects(outcome),
        attempts.waits(outcome.max_attempts, profile),
        odds,
        backends,
        [*route.action.ignored] if route else [],
        [*dict.fromkeys(assumptions)],
    )


def _backend(
    delivery: Delivery, service: BackendService | None, question: RequestQuestion, table: Table
) -> BackendRun:
    if service is None:
        return BackendRun(delivery)
    request, settings = question.request, service.node["outlierDetection"]
    profile, clients = table.profile, table.resource.facts.clients
    picks = balancing.picks(service, profile, clients)
    policies = [pick.policy for pick in picks]
    detection = ejection = None
    if not settings.absent and profile.acts_on("outlierDetection", clients):
        detection = detection_in(settings)
    if isinstance(detection, Detection) and question.host_success:
        ejection = eject(detection, question.host_success, is_grpc=request.is_proxyless)
    return BackendRun(
        delivery,
        service,
        tuple(picks.items()),
        balancing.affinity_of(service, request, delivery.headers, profile, policies),
        balancing.breaker_of(service, profile, clients),
        detection,
        ejection,
    )


def _about_deadline(outcome: Outcome, services: list[BackendService | None]) -> Iterator[str]:
    is_left_to_backend = None in services and outcome.effect.timeout is None
    if outcome.deadline and is_left_to_backend and not outcome.request.is_proxyless:
        yield "the backend, which is not in this project, has no shorter timeout of its own"
    route, project = outcome.selection.route, outcome.table.project
    if route and "timeout" not in route.action.own_limits and not outcome.table.profile.is_mesh:
        for service in filter(None, services):
            if is_serverless(service, project) is None:
                longest = duration(SERVERLESS_TIMEOUT)
                yield f"{service.title} has no serverless group, which would give it {longest}"


def _about_attempts(question: RequestQuestion, outcome: Outcome) -> Iterator[str]:
    if question.fail_rate and outcome.retrying_platforms:
        yield "the platform has no retry of its own, unlike a load balancer (see --platform)"
    if not question.fail_rate or outcome.retry is None or outcome.max_attempts == 1:
        return
    conditions = series([*map(str, outcome.retry.conditions)], "or")
    yield f"attempts fail independently of each other, and each failure is {conditions}"
    if question.latency is None and outcome.deadline:
        yield "an attempt takes no time (see --latency)"
    if not outcome.request.is_proxyless:
        yield "retries are not held back by the backend's maxRetries, which limits those in flight"


def _about_backend(backend: BackendRun, in_flight: int | None, profile: Profile) -> Iterator[str]:
    is_grpc, breaker, detection = profile.is_proxyless, backend.breaker, backend.detection
    sender = "client" if is_grpc else "proxy"
    if breaker and in_flight is not None:
        yield f"one {sender} has that many in flight to each service"
        if is_grpc and not breaker.is_written:
            yield f"without maxRequests, a gRPC client applies its own limit of {breaker.limit:,}"
        if not is_grpc:
            yield "maxConnections and maxPendingRequests are not reached first"
    if isinstance(detection, Detection) and backend.ejection:
        volume, interval = count(detection.volume, "request"), duration(detection.interval)
        yield f"each host gets at least {volume} from one {sender} every {interval}"
        if is_grpc:
            yield "outlier settings that are left out take Google's defaults, not gRPC's"
        else:
            yield "no host is ejected sooner for a run of consecutive errors"
