"""`gcloud tasks create-http-task` and `create-app-engine-task` as tasks."""

from base64 import b64encode

from trafficlint.dialects.gcloud import FROM_FLAGS, flags, tasks_flags
from trafficlint.dialects.gcloud.command_line import CommandLine, Option
from trafficlint.dialects.gcloud.flags import Flag, choice, put
from trafficlint.dialects.gcloud.invocation import Invocation
from trafficlint.dialects.gcloud.values import Value, known, opening, split
from trafficlint.kinds.task import Task
from trafficlint.model.resource import Origin
from trafficlint.tree import INVALID, REST, Node, Unknown, digest, filled, join

_OIDC = ("--oidc-service-account-email", "--oidc-token-audience")
_OAUTH = ("--oauth-service-account-email", "--oauth-token-scope")
_CHOSEN_ID = Unknown.named("TASK_ID")


def _body(line: CommandLine, option: Option, value: Value) -> Node:
    node = line.node(value, option)
    if option.name == "--body-content" and node.text is not None:
        return node.holding(b64encode(node.text.encode(errors="replace")).decode())
    return node.holding(Unknown.named(option.name, origin=digest(line.state.word_origin(value))))


def _headers(line: CommandLine, option: Option, value: Value) -> Node:
    headers: dict[str, Node] = {}
    for use, whole in line.each_use(option):
        key, *rest = split(whole, r":\s*", 1)
        if rest and (name := known(key)):
            headers[name] = line.node(rest[0], Option(name, rest[0], line.span(key)))
        elif known(whole) is None:
            headers[REST] = line.block(line.unknown(use, optional=True), use)
        else:
            flags.refuse_header(line, use, whole)
    return line.block(headers, option)


def _request_flags(request: str) -> dict[str, Flag]:
    return {
        "--method": Flag(f"{request}.httpMethod", choice),
        "--header": Flag(f"{request}.headers", _headers, is_repeatable=True),
        "--body-content": Flag(f"{request}.body", _body),
        "--body-file": Flag(f"{request}.body", _body),
        # gcloud takes many forms of time, and the API only one.
        "--schedule-time": Flag("scheduleTime", flags.opaque),
    }


HTTP = _request_flags("httpRequest") | {
    "--url": Flag("httpRequest.url"),
    _OIDC[0]: Flag("httpRequest.oidcToken.serviceAccountEmail"),
    _OIDC[1]: Flag("httpRequest.oidcToken.audience"),
    _OAUTH[0]: Flag("httpRequest.oauthToken.serviceAccountEmail"),
    _OAUTH[1]: Flag("httpRequest.oauthToken.scope"),
}
APP_ENGINE = _request_flags("appEngineHttpRequest") | {
    "--relative-uri": Flag("appEngineHttpRequest.relativeUri"),
    "--routing": Flag("appEngineHttpRequest.appEngineRouting", tasks_flags.read_routing),
}


def read_command(call: Invocation, *, is_http: bool) -> None:
    line = call.line
    table = HTTP if is_http else APP_ENGINE
    request = "httpRequest" if is_http else "appEngineHttpRequest"
    root = line.block({"name": _name(call), request: line.block({})})
    flags.read_flags(line, table, root)
    line.refuse_together(["--body-content"], ["--body-file"], "keep one of them")
    if line.refuse_together(_OIDC, _OAUTH, "a task has one kind of token; keep one"):
        put(root, request, line.block(INVALID))
    # The id is optional, so a word that could be anything may as well be flags.
    line.is_open |= any(not opening(word) for word in line.operands)
    for account, detail in (_OIDC, _OAUTH):
        if (option := line.get(detail)) and not (account in line or line.is_open or line.findings):
            line.refuse_without(option, account)
            put(root, request, line.block(INVALID))
    if not (line.is_open or line.findings or "--queue" in line):
        line.refuse(line.at, "this command needs `--queue`", "add it")
    for block in (root[request]["oidcToken"], root[request]["oauthToken"], root[request]):
        flags.leave_unread_open(line, block)
    origin = Origin(
        FROM_FLAGS, line.facts, spell=flags.speller(table), branches=(*call.place.branches.items(),)
    )
    call.documents.append(call.completed(call.build(Task, root, origin)))
    call.leave_dormant("tasks are not compared")


def _name(call: Invocation) -> Node:
    """The name is also what places a task in its queue."""
    line = call.line
    line.mark_read("--queue")
    node = line.node(line.operands[0]) if line.operands else line.block(_CHOSEN_ID)
    task = line.text_in(line.operands[0]) if line.operands else _CHOSEN_ID
    queue = line.partial_text("--queue") or Unknown.named("QUEUE")
    if "/" in filled(task):
        return node
    if "/" not in filled(queue):
        location = line.partial_text("--location")
        queue = tasks_flags.full_name(call.project, location, "/queues/", queue)
    return node.holding(join([queue, "/tasks/", task]))
