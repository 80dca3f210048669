"""What `gcloud compute` refuses or drops, whatever the resource holds."""

from collections.abc import Iterable

from trafficlint.dialects.gcloud import compute_flags as tables
from trafficlint.dialects.gcloud.command_line import CommandLine, Option
from trafficlint.dialects.gcloud.values import text_of
from trafficlint.finding import Severity
from trafficlint.rule_ids import RuleId
from trafficlint.tree import filled
from trafficlint.wording import quote, series

# Each command needs one of its flags. A rule about the resource reports the other gaps.
_REQUIRED: dict[str, Iterable[str]] = {
    "backend-buckets create": ["--gcs-bucket-name"],
    "backend-services remove-backend": [*tables.GROUP, "--service"],
    "backend-services update-backend": [*tables.GROUP, "--service"],
    "forwarding-rules create": tables.TARGETS,
    "forwarding-rules set-target": [name for name in tables.TARGETS if "bundle" not in name],
    "health-checks create grpc": ["--port", "--use-serving-port"],
    "target-grpc-proxies create": ["--url-map"],
    "target-http-proxies create": ["--url-map"],
    "target-http-proxies update": ["--url-map"],
    "target-https-proxies create": ["--url-map"],
    "url-maps add-host-rule": ["--hosts"],
    "url-maps remove-host-rule": ["--host"],
    "url-maps remove-path-matcher": ["--path-matcher-name"],
    "url-maps set-default-service": tables.DEFAULT_TARGET,
}
_SERVERLESS = [
    [name for name in (*tables.ENDPOINT_GROUP, "--app-engine-app") if name.startswith(product)]
    for product in ("--cloud-run", "--app-engine", "--cloud-function")
]
# No two of a group's members go together.
_RIVALS: list[list[list[str]]] = [
    [["--global"], ["--region"], ["--zone"]],
    [[name] for name in tables.TARGETS],
    [[name] for name in tables.DEFAULT_TARGET],
    [[name] for name in tables.GROUP],
    [["--ports"], ["--port-range"]],
    [["--new-hosts"], ["--existing-host"]],
    [
        ["--health-checks"],
        ["--http-health-checks", "--https-health-checks"],
        ["--no-health-checks"],
    ],
    [["--ssl-certificates"], ["--certificate-manager-certificates"]],
    [["--use-serving-port"], ["--port", "--port-name"]],
    _SERVERLESS,
]
# Only the last use of one of these counts.
_LISTS = (*tables.PATH_RULES, "--hosts", "--new-hosts", "--health-checks", "--ssl-certificates")
_FAILOVER = [
    f"--{no}{name}"
    for name in ("connection-drain-on-failover", "drop-traffic-if-unhealthy", "failover-ratio")
    for no in ("", "no-")
]
_CACHE_KEY = [
    *(f"--no-cache-key-include-{part}" for part in ("host", "protocol", "query-string")),
    *(f"--cache-key-query-string-{colour}list" for colour in ("black", "white")),
]
_GROUP_SCOPES = {
    "GCE_VM_IP_PORT": ["zones"],
    "GCE_VM_IP": ["zones"],
    "NON_GCP_PRIVATE_IP_PORT": ["zones"],
    "SERVERLESS": ["regions"],
    "GCE_VM_IP_PORTMAP": ["regions"],
    "PRIVATE_SERVICE_CONNECT": ["regions"],
    "INTERNET_IP_PORT": ["global", "regions"],
    "INTERNET_FQDN_PORT": ["global", "regions"],
}
_SCOPE_FLAGS = {"global": "`--global`", "regions": "`--region`", "zones": "`--zone`"}
_PERCENTAGES = [name for name in tables.SERVICE if name.startswith("--outlier-detection-enforcing")]
_PERCENTAGES.append("--outlier-detection-max-ejection-percent")
_REGIONAL_TARGETS = [
    "--backend-service",
    "--target-instance",
    "--target-pool",
    "--target-vpn-gateway",
]
_PORTS = ("--port", "--port-name", "--use-serving-port")
_SCHEME = "--load-balancing-scheme"


def _scope(line: CommandLine) -> str:
    """`global`, `regions` or `zones`. Empty if it is not known."""
    return filled(line.scope).partition("/")[0]


def _forbid(line: CommandLine, option: Option | None, when: str, help: str = "delete it") -> None:
    if option:
        message = f"`{option.name}` cannot be used {when}"
        line.refuse(option.key, message, help, rule=RuleId.CONFLICTING_FLAGS)


def _need(line: CommandLine, names: Iterable[str], when: str = "") -> None:
    if not (line.is_open or line.is_misspelt or line.get(*names)):
        wanted = series([f"`{name}`" for name in names], "or", most=4)
        rule = RuleId.CONFLICTING_FLAGS if when else RuleId.INVALID_FLAG
        line.refuse(line.at, f"{when or 'this command'} needs {wanted}", "add it", rule=rule)


def check(line: CommandLine, command: str) -> None:
    """`command` is what follows `gcloud compute`."""
    for rivals in _RIVALS:
        given = [names for names in rivals if line.get(*names)]
        if len(given) > 1:
            line.refuse_together(given[0], given[1], "keep one of them")
    if command in _REQUIRED:
        _need(line, _REQUIRED[command])
    for name in _PERCENTAGES:
        value, text = line.value(name), line.text(name)
        if value and text.isdecimal() and float(text) > 100:
            message = f"`{name}` is {text}, above the maximum of 100"
            line.refuse(line.span(value), message, "give a percentage", rule=RuleId.OUT_OF_RANGE)
    if not line.findings:
        _check_command(line, command)
    for name in _LISTS:
        uses = line.uses.get(name, [])
        if len({option.value and text_of(option.value) for option in uses}) > 1:
            line.ignore(uses[0].key, f"a later `{name}` replaces this one", "join them with commas")


def _check_command(line: CommandLine, command: str) -> None:
    verb = command.split()[1]
    # A backend's group only says what to update.
    subject = tables.GROUP if verb == "update-backend" else ()
    if verb in ("update", "update-backend") and not (line.is_open or line.says_more_than(*subject)):
        line.refuse_idle_update()
    elif command == "backend-services create":
        _service(line)
        _implied_scope(line)
    elif command == "forwarding-rules create":
        _forwarding_rule(line)
        _implied_scope(line)
    elif command == "network-endpoint-groups create":
        _endpoint_group(line)
    elif command == "target-http-proxies update" and _scope(line) == "regions":
        names = ("--http-keep-alive-timeout-sec", "--clear-http-keep-alive-timeout-sec")
        _forbid(line, line.get(*names), "to update a regional proxy")
    elif command == "health-checks create https" and not (line.is_open or line.get(*_PORTS)):
        line.warn(
            line.at,
            "this HTTPS health check probes port 80",
            "gcloud's default, where the API's is 443",
            "give `--port=443`, or `--use-serving-port`",
            RuleId.DEFAULT_CHECK_PORT,
        )


def _service(line: CommandLine) -> None:
    scheme = line.choice(_SCHEME)
    if _scope(line) == "global":
        if line.track != "alpha":
            _forbid(line, line.get(*_FAILOVER), "with a global service")
        # With HTTP, the rule on the protocol reports it.
        if scheme == "INTERNAL" and line.choice("--protocol") in ("TCP", "UDP", "UNSPECIFIED"):
            _forbid(line, line.get("--global"), "with the scheme INTERNAL", "give `--region`")
        _drop(line, ["--network"], "global")
    elif _scope(line) == "regions":
        _forbid(line, line.get(*_CACHE_KEY, "--service-lb-policy"), "with a regional service")
        if scheme != "INTERNAL" and (scheme or not (line.is_open or _SCHEME in line)):
            _forbid(line, line.get("--network"), "unless the scheme is INTERNAL")
        _drop(line, ["--enable-cdn", "--compression-mode"], "regional")


def _drop(line: CommandLine, names: list[str], scope: str) -> None:
    """The stable track takes these flags, and does not send them."""
    for name in names:
        if name in line and not line.track:
            option = line.uses.pop(name)[-1]
            line.ignore(option.key, f"gcloud drops `{name}` from a {scope} service", "delete it")


def _forwarding_rule(line: CommandLine) -> None:
    scheme, ports = line.choice(_SCHEME), line.get("--ports")
    is_mesh = scheme == "INTERNAL_SELF_MANAGED"
    is_google_apis = "--target-google-apis-bundle" in line
    if _scope(line) == "global" and not is_google_apis and scheme != "EXTERNAL_PASSTHROUGH":
        if scheme == "INTERNAL":
            _forbid(line, line.get("--global"), "with the scheme INTERNAL", "give `--region`")
        elif option := line.get(*_REGIONAL_TARGETS):
            _forbid(line, option, "with a global rule", "give `--region`")
        elif line.choice("--ports") == "ALL":
            _forbid(line, ports, "with ALL in a global rule", "name one port")
        else:
            _need(line, ["--ports", "--port-range"], "a global rule")
        if is_mesh and not line.findings:
            _forbid(line, line.get("--subnet", "--target-ssl-proxy"), f"with the scheme {scheme}")
            _need(line, ["--address"], f"the scheme {scheme}")
    # The rule on gRPC proxies reports a regional rule in front of one.
    elif _scope(line) == "regions" and "--target-grpc-proxy" not in line:
        if is_mesh:
            _forbid(line, line.get("--region"), f"with the scheme {scheme}", "give `--global`")
        elif scheme == "INTERNAL":
            _forbid(line, line.get("--port-range"), "with the scheme INTERNAL", "use `--ports`")
    ranges = tables.port_ranges(line.text("--ports"))
    if ports and len(ranges) > 1 and line.get(*tables.PROXY_TARGETS) and scheme != "INTERNAL":
        message = f"a proxy takes one range of ports, and {quote(line.text('--ports'))} has a gap"
        line.refuse(ports.key, message, "make a forwarding rule for each port")


def _endpoint_group(line: CommandLine) -> None:
    option, scope = line.get("--network-endpoint-type"), _scope(line)
    if option is None and line.is_open:
        return
    kind = line.choice(option.name) if option else "GCE_VM_IP_PORT"
    scopes = _GROUP_SCOPES.get(kind, [scope])
    if scope and scope not in scopes:
        wanted = series([_SCOPE_FLAGS[each] for each in scopes], "or")
        shown = kind.lower().replace("_", "-")
        message = f"a group of the {'' if option else 'default '}type {shown} needs {wanted}"
        is_serverless = not option and any(line.get(*names) for names in _SERVERLESS)
        help = "add `--network-endpoint-type=serverless`" if is_serverless else "change one of them"
        line.refuse(option.key if option else line.at, message, help, rule=RuleId.CONFLICTING_FLAGS)
    elif kind == "PRIVATE_SERVICE_CONNECT":
        _need(line, ["--psc-target-service"], "this type of group")


def _implied_scope(line: CommandLine) -> None:
    if line.findings or line.is_open:
        return
    if not line.scope:
        line.warn(
            line.at,
            "this command has neither `--global` nor `--region`",
            "gcloud takes its configured region, or else asks, or fails when unattended",
            "add one of them",
            RuleId.IMPLIED_SCOPE,
            at_most=Severity.NOTE,
        )
    names = ["--target-http-proxy", "--target-https-proxy"]
    # A passthrough load balancer may use a global health check.
    if line.choice(_SCHEME).endswith("_MANAGED"):
        names.append("--health-checks")
    option = line.get(*names)
    if _scope(line) != "regions" or not (option and option.value):
        return
    name = text_of(option.value)
    if "/" not in filled(name) and not tables.place_of(line, option.name):
        line.warn(
            option.key,
            f"gcloud looks for {quote(name)} among the global resources",
            "`--region` does not apply to this name",
            f"add `{option.name}-region`",
            RuleId.IMPLIED_SCOPE,
            # A variable may hold a whole link.
            at_most=Severity.WARNING if isinstance(name, str) else Severity.NOTE,
        )


def check_backend(line: CommandLine, mode: str | None, *, is_new: bool) -> None:
    """`mode` is the backend's once the command has run."""
    limits = [name for names in tables.LIMITS.values() for name in names if name in line]
    own = tables.LIMITS.get(mode or "", ())
    is_zonal = "--network-endpoint-group-zone" in line
    # The rule on balancing modes reports these in a new backend.
    is_one_mode = any({*limits} <= {*names} for names in tables.LIMITS.values())
    if is_new and (
        (len(limits) > 1 and is_one_mode)
        or (mode == "RATE" and line.get(*tables.LIMITS["CONNECTION"]))
        or (mode == "UTILIZATION" and is_zonal)
    ):
        return
    unit = "endpoint" if "--instance-group" in line else "instance"
    group, duration = line.get(*tables.GROUP), line.choice("--traffic-duration")
    if len(limits) > 1:
        line.refuse_together(limits[:1], limits[1:], "keep one limit")
    elif group and limits and limits[0].endswith(unit):
        other = limits[0].replace(unit, "instance" if unit == "endpoint" else "endpoint")
        _forbid(line, line.get(limits[0]), f"with `{group.name}`", f"use `{other}`")
    elif own and limits and limits[0] not in own:
        _forbid(
            line, line.get(limits[0]), f"in the mode {mode}", f"use `{own[0]}`, or change the mode"
        )
    elif mode in ("RATE", "CONNECTION"):
        long = line.get("--traffic-duration") if duration == "LONG" else None
        _forbid(line, line.get("--max-utilization") or long, f"in the mode {mode}")
    elif mode == "UTILIZATION":
        help = "leave the mode out for a serverless group, and else use RATE or CONNECTION"
        _forbid(line, line.get("--network-endpoint-group"), "in the mode UTILIZATION", help)
    elif mode == "IN_FLIGHT" and duration not in ("", "LONG"):
        _forbid(line, line.get("--traffic-duration"), "in the mode IN_FLIGHT, unless it is LONG")
    elif mode == "IN_FLIGHT":
        _need(line, ["--traffic-duration"], "the mode IN_FLIGHT")
