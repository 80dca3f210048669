"""Outlier detection and circuit breakers: settings that cannot do their job."""

from collections.abc import Iterator

from trafficlint.checks.backends.groups import groups_of
from trafficlint.checks.rule import rule
from trafficlint.edits import remove_field
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.model.project import Project
from trafficlint.platforms.placement import placement_of_service
from trafficlint.platforms.service_defaults import DEFAULTS
from trafficlint.wording import count

_CONSECUTIVE = (
    "consecutiveErrors",
    "enforcingConsecutiveErrors",
    "consecutiveGatewayFailure",
    "enforcingConsecutiveGatewayFailure",
)
_CHANCES = (
    "enforcingSuccessRate",
    "enforcingConsecutiveErrors",
    "enforcingConsecutiveGatewayFailure",
)


def _setting(service: BackendService, key: str) -> int | None:
    """As written or by default. None if it is unknown."""
    node = service.node["outlierDetection"][key]
    return int(DEFAULTS[f"outlierDetection.{key}"]) if node.absent else node.integer


@rule(BackendService)
def proxyless_outlier_field(service: BackendService, project: Project) -> Iterator[Finding]:
    fields = service.node["outlierDetection"].fields
    # A tool's default has no key in the file, and there is nothing to delete.
    fields = {key: node for key, node in fields.items() if node.key_end > node.key_start}
    ignored = [node for key, node in fields.items() if key in _CONSECUTIVE and node]
    if not (ignored and (placement := placement_of_service(service, project)).is_proxyless):
        return
    for node in ignored:
        yield found(
            node.key_span,
            f"proxyless gRPC clients of {service.title} ignore `{node.key}`",
            label="a run of errors ejects no endpoint",
            related=placement.evidence,
            help="delete it; gRPC ejects by success rate, which `successRateStdevFactor` tunes",
            # An emptied block would turn all outlier detection off.
            fix=remove_field(node) if len(ignored) < len(fields) else None,
        )


@rule(BackendService)
def outlier_never_ejects(service: BackendService, project: Project) -> Iterator[Finding]:
    block = service.node["outlierDetection"]
    if not block:
        return
    is_proxyless = placement_of_service(service, project).is_proxyless
    by_success_rate, *by_errors = (_setting(service, key) for key in _CHANCES)
    # gRPC has no detection by consecutive errors.
    has_no_other = is_proxyless or all(chance == 0 for chance in by_errors)
    stopper = None
    if _setting(service, "maxEjectionPercent") == 0:
        stopper = "maxEjectionPercent"
    elif by_success_rate == 0 and has_no_other:
        stopper = "enforcingSuccessRate"
    if stopper:
        yield found(
            block[stopper],
            f"outlier detection on {service.title} can never eject an endpoint",
            label=f"`{stopper}` is 0"
            + ("" if is_proxyless or stopper not in _CHANCES else ", as are the other chances"),
            help="raise it, or delete `outlierDetection`",
        )
    elif by_success_rate and has_no_other:
        yield from _too_few_endpoints(service, project)


def _too_few_endpoints(service: BackendService, project: Project) -> Iterator[Finding]:
    block = service.node["outlierDetection"]
    factor = _setting(service, "successRateStdevFactor")
    minimum = _setting(service, "successRateMinimumHosts")
    if factor is None or minimum is None:
        return
    # One of n endpoints lies at most sqrt(n - 1) standard deviations below their mean.
    needed = max(factor**2 // 1000**2 + 2, minimum)
    groups = [group.definition for group in groups_of(service, project)]
    sizes = [group.node["size"].integer if group else None for group in groups]
    is_known = all(sizes) and all(service.node["backends"].items)
    endpoints = sum(filter(None, sizes)) if is_known else 0
    if 0 < endpoints < needed:
        message = f"{service.title} has {count(endpoints, 'endpoint')}"
    elif needed > minimum and not endpoints:
        message = f"`successRateMinimumHosts` is {minimum}"
    else:
        return
    yield found(
        block["successRateMinimumHosts"] or block["successRateStdevFactor"] or block,
        f"{message}, but ejection by success rate needs at least {needed:,}",
        label=f"with a `successRateStdevFactor` of {factor}, a smaller pool keeps even a dead one",
        help="run more endpoints, or lower `successRateStdevFactor` and `successRateMinimumHosts`",
        at_most=Severity.NOTE,
    )


@rule(BackendService)
def impossible_percentage(service: BackendService, project: Project) -> Iterator[Finding]:
    for key, node in service.node["outlierDetection"].fields.items():
        if key in ("maxEjectionPercent", *_CHANCES) and not 0 <= (node.integer or 0) <= 100:
            yield found(
                node,
                f"`{key}` is a percentage, but it is {node.integer:,}",
                label="gRPC and Envoy refuse such a service, so its calls fail",
                help="use 0 to 100",
            )


@rule(BackendService)
def blocking_circuit_breaker(service: BackendService, project: Project) -> Iterator[Finding]:
    for key, node in service.node["circuitBreakers"].fields.items():
        if node.integer is not None and node.integer < (1 if key == "maxRequests" else 0):
            yield found(
                node,
                f"`{key}` is {node.integer}, which does not mean unlimited",
                label="a limit of 0 lets no request through" if node.integer == 0 else "",
                help="set a limit above 0, or delete it to use the default",
            )
