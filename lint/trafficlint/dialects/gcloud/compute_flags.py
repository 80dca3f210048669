"""The field that each flag of a `gcloud compute` command sets."""

import re
from collections.abc import Callable

from trafficlint.dialects.gcloud import flags
from trafficlint.dialects.gcloud.command_line import CommandLine, Option
from trafficlint.dialects.gcloud.flags import Flag, Reader, choice, listed, opaque, seconds
from trafficlint.dialects.gcloud.values import Value, known
from trafficlint.tree import REST, Node, Text, filled, join

GLOBAL = "global/"
_Scope = Callable[[CommandLine], Text]


def place_of(line: CommandLine, name: str) -> Text:
    """The scope that `--NAME-zone`, `--NAME-region` or `--global-NAME` gives, as a path."""
    line.mark_read(f"{name}-zone", f"{name}-region", f"--global{name[1:]}")
    for scope in ("zone", "region"):
        if place := line.partial_text(f"{name}-{scope}"):
            return join([f"{scope}s/", place, "/"])
    return GLOBAL if f"--global{name[1:]}" in line else ""


def _owners_scope(line: CommandLine) -> Text:
    return line.scope


def _global_scope(line: CommandLine) -> Text:
    return "" if line.is_open else GLOBAL


def reference(collection: str, default: _Scope = lambda line: "") -> Reader:
    """`default` gives the scope of a bare name."""

    def read(line: CommandLine, option: Option, value: Value) -> Node:
        node, name = line.node(value, option), line.text_in(value)
        if "/" in filled(name):
            return node
        scope = place_of(line, option.name) or default(line)
        return node.holding(join([scope, f"{collection}/", name]))

    return read


def _policy(line: CommandLine, option: Option, value: Value) -> Node:
    """An empty name takes the policy off."""
    read = flags.plain if known(value) == "" else reference("securityPolicies")
    return read(line, option, value)


def _address(line: CommandLine, option: Option, value: Value) -> Node:
    is_name = re.fullmatch(r"[a-z][a-z\d-]*", known(value) or "")
    return (reference("addresses", _owners_scope) if is_name else flags.plain)(line, option, value)


def port_ranges(text: str) -> list[range]:
    """Ports such as `80,81-90`, with neighbours merged. Empty for any other text."""
    if not re.fullmatch(r"\d{1,5}(-\d{1,5})?(,\d{1,5}(-\d{1,5})?)*", text, re.ASCII):
        return []
    merged: list[range] = []
    bounds = ([*map(int, item.split("-"))] for item in text.split(","))
    for first, last in sorted((each[0], each[-1]) for each in bounds):
        if merged and first <= merged[-1].stop:
            earlier = merged.pop()
            first, last = earlier.start, max(last, earlier.stop - 1)
        merged.append(range(first, last + 1))
    return merged


def _port_range(line: CommandLine, option: Option, value: Value) -> Node:
    """Several ports make a range for a proxy, and may make a list for a backend service."""
    node = line.node(value, option)
    if node.text is None or re.fullmatch(r"\d+(-\d+)?", node.text):
        return node
    ranges = port_ranges(node.text)
    if len(ranges) == 1 and "--backend-service" not in line:
        return node.holding(f"{ranges[0].start}-{ranges[0].stop - 1}")
    return node.holding(line.unknown(option))


def _repeated(line: CommandLine, option: Option, value: Value) -> Node:
    return line.block([line.node(text, use) for use, text in line.each_use(option)], option)


def _duration(line: CommandLine, option: Option, value: Value) -> Node:
    node = seconds(line, option, value)
    return node if node.unknown else line.block({"seconds": node}, option)


def _iap(line: CommandLine, option: Option, value: Value) -> Node:
    """The other items hold a secret, so only a digest of them is kept."""
    items = flags.items(value)
    switch = next((item for item in items if known(item) in ("enabled", "disabled")), None)
    if switch is None:
        return opaque(line, option, value)
    fields = {"enabled": line.block(known(switch) == "enabled", option)}
    if len(items) > 1:
        fields[REST] = line.block(line.unknown(option, optional=True), option)
    return line.block(fields, option)


def _fields(
    names: str, read: Reader | None = flags.plain, under: str = "", prefix: str = ""
) -> dict[str, Flag]:
    """Flags named after their fields, each with the `prefix` of the block that it is `under`."""
    path = f"{under}." if under else ""
    return {
        f"--{prefix}{name}": Flag(path + flags.camel_case(name), read) for name in names.split()
    }


_KEY, _TRACKING = "cdnPolicy.cacheKeyPolicy", "connectionTrackingPolicy"
_CDN = {
    "--enable-cdn": Flag("enableCDN", None),
    **_fields("cache-mode", choice, "cdnPolicy"),
    **_fields("client-ttl default-ttl max-ttl serve-while-stale", seconds, "cdnPolicy"),
    **_fields("negative-caching request-coalescing", None, "cdnPolicy"),
    **_fields("negative-caching-policy bypass-cache-on-request-headers", opaque, "cdnPolicy"),
    **_fields("include-host include-protocol include-query-string", None, _KEY, "cache-key-"),
    **_fields("query-string-blacklist query-string-whitelist", listed(), _KEY, "cache-key-"),
    "--cache-key-include-http-header": Flag(f"{_KEY}.includeHttpHeaders", listed()),
    "--cache-key-include-named-cookie": Flag(f"{_KEY}.includeNamedCookies", listed()),
    "--signed-url-cache-max-age": Flag("cdnPolicy.signedUrlCacheMaxAgeSec", seconds),
}
_OUTLIERS = {
    **_fields("interval base-ejection-time", _duration, "outlierDetection", "outlier-detection-"),
    **_fields(
        "consecutive-errors consecutive-gateway-failure enforcing-consecutive-errors "
        "enforcing-consecutive-gateway-failure enforcing-success-rate max-ejection-percent "
        "success-rate-minimum-hosts success-rate-request-volume success-rate-stdev-factor",
        under="outlierDetection",
        prefix="outlier-detection-",
    ),
}
SERVICE = {
    **_CDN,
    **_OUTLIERS,
    **_fields("protocol load-balancing-scheme locality-lb-policy session-affinity", choice),
    **_fields("compression-mode ip-address-selection-policy", choice),
    **_fields("external-managed-migration-state", choice),
    **_fields("port-name external-managed-migration-testing-percentage"),
    **_fields("max-stream-duration", _duration),
    **_fields("security-policy edge-security-policy", _policy),
    **_fields("custom-metrics service-bindings service-lb-policy tls-settings", opaque),
    **_fields("max-requests", under="circuitBreakers", prefix="circuit-breakers-"),
    **_fields(
        "http-header-name minimum-ring-size", under="consistentHash", prefix="consistent-hash-"
    ),
    **_fields("connection-persistence-on-unhealthy-backends tracking-mode", choice, _TRACKING),
    "--idle-timeout-sec": Flag(f"{_TRACKING}.idleTimeoutSec", seconds),
    "--enable-strong-affinity": Flag(f"{_TRACKING}.enableStrongAffinity", None),
    "--failover-ratio": Flag("failoverPolicy.failoverRatio"),
    "--drop-traffic-if-unhealthy": Flag("failoverPolicy.dropTrafficIfUnhealthy", None),
    "--subsetting-policy": Flag("subsetting.policy", choice),
    "--iap": Flag("iap", _iap),
    "--network": Flag("network", reference("networks")),
    "--timeout": Flag("timeoutSec", seconds),
    "--affinity-cookie-ttl": Flag("affinityCookieTtlSec", seconds),
    "--connection-draining-timeout": Flag("connectionDraining.drainingTimeoutSec", seconds),
    "--health-checks": Flag("healthChecks", listed(reference("healthChecks", _global_scope))),
    "--http-health-checks": Flag("healthChecks", listed(reference("httpHealthChecks"))),
    "--https-health-checks": Flag("healthChecks", listed(reference("httpsHealthChecks"))),
    "--enable-logging": Flag("logConfig.enable", None),
    "--logging-sample-rate": Flag("logConfig.sampleRate"),
    "--logging-optional": Flag("logConfig.optionalMode", choice),
    "--logging-optional-fields": Flag("logConfig.optionalFields", listed()),
    "--custom-request-header": Flag("customRequestHeaders", _repeated, is_repeatable=True),
    "--custom-response-header": Flag("customResponseHeaders", _repeated, is_repeatable=True),
}
# Flags that clear a field, and are not named after the flag that sets it.
CLEARING = {
    "--no-custom-request-headers": "customRequestHeaders",
    "--no-custom-response-headers": "customResponseHeaders",
    "--no-negative-caching-policies": "cdnPolicy.negativeCachingPolicy",
    "--no-outlier-detection": "outlierDetection",
    "--no-security-settings": "securitySettings",
}
_STRONG = "strongSessionAffinityCookie"
# Where a cookie's flags go depends on `--session-affinity` in the same command.
COOKIES = {
    "HTTP_COOKIE": _fields(
        "name path", flags.plain, "consistentHash.httpCookie", "affinity-cookie-"
    ),
    "STRONG_COOKIE_AFFINITY": {
        **_fields("name path", under=_STRONG, prefix="affinity-cookie-"),
        "--affinity-cookie-ttl": Flag(f"{_STRONG}.ttl", _duration),
    },
}
# For each balancing mode, the flags that set its limit.
LIMITS = {
    mode: [f"--max-{name}{per}" for per in ("", "-per-endpoint", "-per-instance")]
    for mode, name in (
        ("RATE", "rate"),
        ("CONNECTION", "connections"),
        ("IN_FLIGHT", "in-flight-requests"),
    )
}
GROUP = {
    "--instance-group": Flag("group", reference("instanceGroups")),
    "--network-endpoint-group": Flag("group", reference("networkEndpointGroups")),
}
BACKEND = {
    **GROUP,
    **_fields("balancing-mode preference traffic-duration", choice),
    **_fields("capacity-scaler max-utilization"),
    **_fields(" ".join(name[2:] for names in LIMITS.values() for name in names)),
    **_fields("custom-metrics", opaque),
    **_fields("failover", None),
}
DEFAULT_TARGET = {
    "--default-service": Flag("defaultService", reference("backendServices", _owners_scope)),
    "--default-backend-bucket": Flag("defaultService", reference("backendBuckets", _owners_scope)),
}
PATH_MATCHER = {"--path-matcher-name": Flag("name"), **DEFAULT_TARGET}
HOST_RULE = {
    "--path-matcher-name": Flag("pathMatcher"),
    "--hosts": Flag("hosts", listed()),
    "--new-hosts": Flag("hosts", listed()),
}
PATH_RULES = {
    "--path-rules": reference("backendServices", _owners_scope),
    "--backend-service-path-rules": reference("backendServices", _owners_scope),
    "--backend-bucket-path-rules": reference("backendBuckets", _owners_scope),
}
_NETWORK = {
    "--network": Flag("network", reference("networks")),
    "--subnet": Flag("subnetwork", reference("subnetworks")),
}
PROXY = {
    "--url-map": Flag("urlMap", reference("urlMaps", _owners_scope)),
    "--validate-for-proxyless": Flag("validateForProxyless", None),
    "--ssl-certificates": Flag(
        "sslCertificates", listed(reference("sslCertificates", _owners_scope))
    ),
    "--certificate-manager-certificates": Flag("sslCertificates", opaque),
    "--ssl-policy": Flag("sslPolicy", reference("sslPolicies")),
    **_fields("certificate-map server-tls-policy http-keep-alive-timeout-sec"),
    **_fields("quic-override tls-early-data", choice),
}
PROXY_TARGETS = {
    f"--target-{kind}-proxy": Flag(
        "target", reference(f"target{kind.title()}Proxies", _global_scope)
    )
    for kind in ("grpc", "http", "https", "ssl", "tcp")
}
TARGETS = {
    **PROXY_TARGETS,
    "--backend-service": Flag("backendService", reference("backendServices", _owners_scope)),
    "--target-instance": Flag("target", reference("targetInstances")),
    "--target-pool": Flag("target", reference("targetPools", _owners_scope)),
    "--target-vpn-gateway": Flag("target", reference("targetVpnGateways", _owners_scope)),
    "--target-service-attachment": Flag("target", reference("serviceAttachments")),
    "--target-google-apis-bundle": Flag("target", opaque),
}
FORWARDING_RULE = {
    **TARGETS,
    **_fields("load-balancing-scheme network-tier ip-version", choice),
    **_fields("allow-global-access allow-psc-global-access is-mirroring-collector", None),
    **_fields("service-label"),
    **_fields("source-ip-ranges", listed()),
    "--address": Flag("IPAddress", _address),
    "--ip-protocol": Flag("IPProtocol", choice),
    "--ports": Flag("portRange", _port_range),
    "--port-range": Flag("portRange", _port_range),
    **_NETWORK,
}
ADDRESS = _fields("ip-version network-tier purpose", choice) | _NETWORK
ENDPOINT_GROUP = {
    "--network-endpoint-type": Flag("networkEndpointType", choice),
    **_fields("service tag url-mask", under="cloudRun", prefix="cloud-run-"),
    **_fields("service version url-mask", under="appEngine", prefix="app-engine-"),
    "--cloud-function-name": Flag("cloudFunction.function"),
    "--cloud-function-url-mask": Flag("cloudFunction.urlMask"),
    **_fields("default-port psc-target-service"),
    **_NETWORK,
}


def health_check_block(protocol: str) -> str:
    """`protocol` is the type in the command's name."""
    return f"{protocol.replace('-with-tls', 'Tls')}HealthCheck"


def health_check(protocol: str) -> dict[str, Flag]:
    block = health_check_block(protocol)
    return {
        "--check-interval": Flag("checkIntervalSec", seconds),
        "--timeout": Flag("timeoutSec", seconds),
        "--enable-logging": Flag("logConfig.enable", None),
        **_fields("healthy-threshold unhealthy-threshold"),
        **_fields("source-regions", listed()),
        **_fields("port port-name host request request-path response", under=block),
        **_fields("grpc-service-name", under=block),
        **_fields("proxy-header", choice, block),
    }
