"""The flags of `gcloud tasks queues create` and `update`, and what gcloud refuses of them."""

import re

from trafficlint.dialects.gcloud import flags
from trafficlint.dialects.gcloud.command_line import UNKNOWN_TRACK, CommandLine, Option
from trafficlint.dialects.gcloud.flags import Flag, Reader, choice, put
from trafficlint.dialects.gcloud.steps import Path
from trafficlint.dialects.gcloud.values import Value, known, split, text_of
from trafficlint.finding import found
from trafficlint.rule_ids import RuleId
from trafficlint.tree import INVALID, Node, Text, Unknown, join

_URI_FIELDS = {
    "scheme": Flag("scheme", choice),
    "host": Flag("host"),
    "port": Flag("port"),
    "path": Flag("pathOverride.path"),
    "query": Flag("queryOverride.queryParams"),
    "mode": Flag("uriOverrideEnforceMode", choice),
}
_ROUTING_FIELDS = {key: Flag(key) for key in ("service", "version", "instance")}


def _attempts(line: CommandLine, option: Option, value: Value) -> Node:
    node = line.node(value, option)
    return node.holding(-1) if node.text == "unlimited" else node


def _keyed(fields: flags.Table) -> Reader:
    def read(line: CommandLine, option: Option, value: Value) -> Node:
        reported = len(line.findings)
        entries = flags.pairs(line, option, value, ":", fields)
        if entries is None:
            is_invalid = len(line.findings) > reported
            return line.block(INVALID if is_invalid else line.node(value).value, option)
        block = line.block({}, option)
        for key, text in entries:
            flag = fields[str(known(key))]
            # gcloud drops an empty scheme, port or mode.
            if flag.read and (text_of(text) or known(key) not in ("scheme", "port", "mode")):
                named = Option(f"{option.name}={known(key)}", text, line.span(key))
                put(block, flag.path, flag.read(line, named, text))
        return block

    return read


read_routing = _keyed(_ROUTING_FIELDS)


def _headers(line: CommandLine, option: Option, value: Value) -> Node:
    headers: dict[Text, Node] = {}
    for use, whole in line.each_use(option):
        text, (name, *rest) = text_of(whole), split(whole, r":\s*", 1)
        if isinstance(text, str) and not re.match(r"\S+:.", text):
            flags.refuse_header(line, use, whole)
        header: object = line.unknown(use) if isinstance(text, Unknown) else INVALID
        if rest:
            header = {"key": line.node(name, use), "value": line.node(rest[0], use)}
        headers[text_of(name)] = line.block({"header": line.block(header, use)}, use)
    return line.block([*headers.values()], option)


_HEADER = "--http-header-override"
_ROUTING = "--routing-override"
_OIDC_ACCOUNT = "--http-oidc-service-account-email-override"
_OIDC_AUDIENCE = "--http-oidc-token-audience-override"
_OAUTH_ACCOUNT = "--http-oauth-service-account-email-override"
_OAUTH_SCOPE = "--http-oauth-token-scope-override"
_OIDC, _OAUTH = (_OIDC_ACCOUNT, _OIDC_AUDIENCE), (_OAUTH_ACCOUNT, _OAUTH_SCOPE)
_URI, _METHOD = "--http-uri-override", "--http-method-override"
# The flags that take KEY:VALUE items.
KEYED_FLAGS = {_ROUTING: _ROUTING_FIELDS, _URI: _URI_FIELDS}
_HTTP = (_URI, _METHOD, *_OIDC, *_OAUTH)
_RIVALS = (
    (_OIDC, _OAUTH, "a queue sends one kind of token; keep one"),
    ((_ROUTING,), _HTTP, "route to App Engine or by HTTP, not both"),
)
_SHARED = {
    "--max-attempts": Flag("retryConfig.maxAttempts", _attempts),
    "--max-retry-duration": Flag("retryConfig.maxRetryDuration"),
    "--min-backoff": Flag("retryConfig.minBackoff"),
    "--max-backoff": Flag("retryConfig.maxBackoff"),
    "--max-doublings": Flag("retryConfig.maxDoublings"),
    _ROUTING: Flag("appEngineRoutingOverride", read_routing),
    _URI: Flag("httpTarget.uriOverride", _keyed(_URI_FIELDS)),
    _METHOD: Flag("httpTarget.httpMethod", choice),
    _HEADER: Flag("httpTarget.headerOverrides", _headers, is_repeatable=True),
    _OIDC_ACCOUNT: Flag("httpTarget.oidcToken.serviceAccountEmail"),
    _OIDC_AUDIENCE: Flag("httpTarget.oidcToken.audience"),
    _OAUTH_ACCOUNT: Flag("httpTarget.oauthToken.serviceAccountEmail"),
    _OAUTH_SCOPE: Flag("httpTarget.oauthToken.scope"),
}
_RATE, _CONCURRENCY = "rateLimits.maxDispatchesPerSecond", "rateLimits.maxConcurrentDispatches"
STABLE_FLAGS = _SHARED | {
    "--max-dispatches-per-second": Flag(_RATE),
    "--max-concurrent-dispatches": Flag(_CONCURRENCY),
    "--log-sampling-ratio": Flag("stackdriverLoggingConfig.samplingRatio"),
}
_ALPHA = _SHARED | {
    "--max-tasks-dispatched-per-second": Flag(_RATE),
    "--max-concurrent-tasks": Flag(_CONCURRENCY),
}
_BETA = STABLE_FLAGS | {"--type": Flag("type", choice)}
_TABLES = {"alpha": _ALPHA, "beta": _BETA, UNKNOWN_TRACK: _BETA | _ALPHA}
_URI_SPELLING = {f"{_URI}={k}": Flag(f"uriOverride.{f.path}") for k, f in _URI_FIELDS.items()}
SPELL = flags.speller(STABLE_FLAGS, _URI_SPELLING)


def read_queue_flags(line: CommandLine, root: Node, *, is_update: bool) -> list[Path]:
    table = _TABLES.get(line.track, STABLE_FLAGS)
    mask = flags.read_flags(line, table, root)
    if root["type"].text == "PUSH":
        del root.fields["type"]
    if is_update:
        for name in filter(line.get, table):
            line.refuse_together([name], [_clear(name)], "keep one of them")
    elif any(line.refuse_together(*rivals) for rivals in _RIVALS):
        put(root, "httpTarget", line.block(INVALID))
    if line.is_misspelt:
        # The flag that was meant is neither set nor missing.
        _leave_all_open(root, INVALID)
    elif line.is_open:
        _leave_all_open(root, Unknown.named("flags given at run time", optional=True))
    else:
        if is_update and not mask:
            line.refuse_idle_update()
        _refuse_missing_account(line, root)
        _lone_header(line, root, is_update)
    return mask


def _clear(name: str) -> str:
    return f"--clear-{name[2:]}"


def _leave_all_open(root: Node, unknown: Unknown) -> None:
    target = root["httpTarget"]
    tokens = (target["oidcToken"], target["oauthToken"])
    for block in (root["rateLimits"], root["retryConfig"], target, *tokens, root):
        flags.leave_open(block, unknown)


def full_name(project: Text | None, location: Text | None, *rest: Text) -> Text:
    """A name with holes for what gcloud takes from its configuration."""
    project = project or Unknown.named("PROJECT")
    return join(["projects/", project, "/locations/", location or Unknown.named("LOCATION"), *rest])


def _refuse_missing_account(line: CommandLine, root: Node) -> None:
    for token, (account, detail) in (("oidcToken", _OIDC), ("oauthToken", _OAUTH)):
        option = line.get(detail, _clear(detail))
        needed = [account] if detail in line else [account, _clear(account)]
        if option and not line.get(*needed):
            line.refuse_without(option, account)
            put(root, f"httpTarget.{token}", line.block(INVALID, option))


def _lone_header(line: CommandLine, root: Node, is_update: bool) -> None:
    option = line.get(_HEADER)
    if option is None or line.get(*_HTTP):
        return
    root["httpTarget"].fields.pop("headerOverrides", None)
    if not root["httpTarget"].fields:
        del root.fields["httpTarget"]
    effect = "clears the queue's headers" if is_update else "creates the queue with no headers"
    line.findings.append(
        found(
            option.key,
            f"`{_HEADER}` is dropped without a URI, method or token override",
            label=f"gcloud reports success, and {effect}",
            help=f"give `{_URI}`, `{_METHOD}` or a token's account in the same command",
            rule=RuleId.LONE_HEADER_OVERRIDE,
        )
    )
