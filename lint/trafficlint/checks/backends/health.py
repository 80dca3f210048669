"""Health checks, and a backend service's use of them."""

from collections.abc import Iterator

from trafficlint.checks.backends.groups import GroupType, groups_of
from trafficlint.checks.fields import barred, is_set, is_unset, may_be_refused, refused, too_many
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.health_check import PROBE_BLOCKS, HealthCheck
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.tree import Node
from trafficlint.wording import count, quote

_DEFAULT_SECONDS = 5
_SOURCE_REGIONS, _LEAST_SOURCE_INTERVAL = 3, 30


def _blocks(check: Node, *types: str) -> list[Node]:
    """The settings that a check has for any of these types."""
    return [block for each in types if (block := check[PROBE_BLOCKS[each]])]


@rule(BackendService)
def health_check_count(service: BackendService, project: Project) -> Iterator[Finding]:
    node = service.node
    checks = node["healthChecks"].items
    yield from too_many(checks, 1, service.title, "health checks", "keep one")
    if checks or not node["haPolicy"].absent:
        return
    for group in groups_of(service, project):
        if group.type in (GroupType.INSTANCES, GroupType.ZONAL) and not node["serviceBindings"]:
            yield refused(
                group.node["group"],
                f"{service.title} has {group.type} but no health check",
                help="name one in `healthChecks`",
            )
            return


@rule(BackendService)
def grpc_health_check(service: BackendService, project: Project) -> Iterator[Finding]:
    if service.protocol != "GRPC":
        return
    for node in service.node["healthChecks"].items:
        check = project.resolve(node, HealthCheck, service)
        blocks = _blocks(check.node, "HTTP", "HTTPS", "HTTP2") if check else []
        legacy = reference_in(node).collection in ("httpHealthChecks", "httpsHealthChecks")
        if legacy or blocks:
            yield found(
                node,
                f"{service.title} speaks gRPC, but its health check speaks HTTP",
                label="a plain gRPC server fails it, and then gets no traffic",
                related=[(block, "the HTTP check") for block in blocks],
                help="use a GRPC or TCP health check, unless the server also answers HTTP",
            )


@rule(BackendService)
def unsuitable_health_check(service: BackendService, project: Project) -> Iterator[Finding]:
    policy = service.node["localityLbPolicy"]
    for node in service.node["healthChecks"].items:
        check = project.resolve(node, HealthCheck, service)
        if check is None or service.is_snapshot:
            continue
        if is_set(regions := check.node["sourceRegions"]):
            yield refused(
                node,
                f"{check.title} has `sourceRegions`, so only Cloud DNS can use it",
                related=[(regions, "set here")],
                help="give the service a check without them",
            )
        others = _blocks(check.node, "TCP", "SSL", "GRPC", "GRPC_WITH_TLS")
        if policy.text == "WEIGHTED_MAGLEV" and others:
            yield may_be_refused(
                node,
                f"WEIGHTED_MAGLEV reads weights from HTTP, which {check.title} does not speak",
                related=[(block, "the check") for block in others],
                help="use an HTTP health check",
            )


@rule(HealthCheck)
def invalid_health_check(check: HealthCheck, project: Project) -> Iterator[Finding]:
    node = check.node
    keys = [key for key in node.fields if key in PROBE_BLOCKS.values() and node[key]]
    wanted = PROBE_BLOCKS.get(node["type"].text or "")
    # gcloud's flags and Terraform's blocks always supply the settings.
    is_whole_body = check.origin.traits.is_verbatim
    if len(keys) > 1:
        yield refused(
            node[keys[1]],
            f"{check.title} has both `{keys[0]}` and `{keys[1]}`",
            help=f"keep only `{wanted}`" if wanted else "keep one",
        )
    elif keys and wanted and keys[0] != wanted:
        yield refused(
            node[keys[0]],
            f"`type` is {node['type'].text}, but the settings are under `{keys[0]}`",
            help=f"put them under `{wanted}`, or change `type`",
        )
    elif wanted and is_whole_body and all(node[key].absent for key in PROBE_BLOCKS.values()):
        message = f"`type` is {node['type'].text}, but there is no `{wanted}`"
        yield refused(node["type"], message, help="add it, with the `port` to check")
    for block in (node[key] for key in keys):
        if block["port"] and block["portSpecification"].text == "USE_SERVING_PORT":
            yield found(
                block["port"].key_span,
                "`port` is set, but USE_SERVING_PORT checks each backend's own port",
                help="delete `port`, or use USE_FIXED_PORT",
                at_most=Severity.WARNING,
            )
        yield from _request_faults(check, block)
    yield from _source_regions(check)
    yield from _timing(check)


def _request_faults(check: HealthCheck, block: Node) -> Iterator[Finding]:
    specification, path = block["portSpecification"], block["requestPath"]
    if specification.text == "USE_NAMED_PORT" and is_unset(block["portName"]):
        message, help = "USE_NAMED_PORT needs a `portName`", "set it, or use USE_SERVING_PORT"
        if check.origin.traits.fills_defaults:
            yield found(specification, message, label="Terraform refuses this", help=help)
        else:
            yield may_be_refused(specification, message, help=help)
    if path.text and not path.text.startswith("/"):
        message = f"`requestPath` is {quote(path.text)}, which does not start with /"
        yield may_be_refused(path, message, help="write the path alone, such as /healthz")


def _seconds(node: Node) -> int | None:
    return _DEFAULT_SECONDS if node.absent else node.integer


def _source_regions(check: HealthCheck) -> Iterator[Finding]:
    regions, interval = check.node["sourceRegions"], check.node["checkIntervalSec"]
    if not is_set(regions):
        return
    seconds = _seconds(interval)
    if check.identity.scope == "regions":
        yield barred(regions, "on a regional health check")
    # A variable in a flag may hold several.
    elif all(each.text for each in regions.items) and len(regions.items) != _SOURCE_REGIONS:
        message = f"`sourceRegions` has {count(len(regions.items), 'region')}"
        yield refused(regions, message, help=f"list exactly {_SOURCE_REGIONS}")
    elif seconds and seconds < _LEAST_SOURCE_INTERVAL:
        yield refused(
            interval or regions,
            f"`checkIntervalSec` is {seconds} on a check with `sourceRegions`",
            help=f"use at least {_LEAST_SOURCE_INTERVAL}",
        )


def _timing(check: HealthCheck) -> Iterator[Finding]:
    timeout_node, interval_node = check.node["timeoutSec"], check.node["checkIntervalSec"]
    timeout, interval = _seconds(timeout_node), _seconds(interval_node)
    if timeout and interval and timeout > interval:
        yield refused(
            timeout_node if timeout != _DEFAULT_SECONDS else interval_node,
            f"`timeoutSec` is {timeout}, longer than the `checkIntervalSec` of {interval}",
            help=f"keep the timeout within the interval; both default to {_DEFAULT_SECONDS}",
        )
