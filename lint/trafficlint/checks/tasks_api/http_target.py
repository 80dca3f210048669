"""Tokens, headers and URL overrides, which a task and a queue's `httpTarget` both have."""

import re
from collections.abc import Iterator

from trafficlint.checks.fields import is_unset
from trafficlint.checks.queues.each_queue import SERVICE_REFUSES, refused
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.forwarding_rule import HIGHEST_PORT
from trafficlint.kinds.handler import is_url_reference
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.model.handler_url import is_printed_url
from trafficlint.model.project import Project
from trafficlint.model.resource import Traits
from trafficlint.model.url import parse_url
from trafficlint.queues.request_fields import headers_of, is_reserved_header, token_in
from trafficlint.tree import Node, filled
from trafficlint.wording import quote

SERVERLESS_HOSTS = (".run.app", ".cloudfunctions.net")


def http_settings(resource: Queue | Task) -> Node:
    return resource.node["httpTarget" if isinstance(resource, Queue) else "httpRequest"]


def known_text(node: Node) -> str:
    """The text with a neutral letter for each hole, which may itself hold anything."""
    return filled(node.partial_text, "x") if node and node.partial_text else ""


def _is_not_an_address(account: Node) -> bool:
    """The same account's other names: its IAM member, its resource name, or its bare id."""
    is_bare = re.fullmatch(r"[a-z][a-z0-9-]*", account.text or "")
    return bool(is_bare) or known_text(account).startswith(("serviceAccount:", "projects/"))


@rule(Queue, Task)
def invalid_task_token(resource: Queue | Task, project: Project) -> Iterator[Finding]:
    settings = http_settings(resource)
    token, url = token_in(settings), settings["url"]
    account = token["serviceAccountEmail"]
    if settings["oidcToken"] and settings["oauthToken"]:
        yield found(
            settings["oauthToken"].key_span,
            f"{resource.title} cannot have both `oidcToken` and `oauthToken`",
            label=SERVICE_REFUSES,
            related=[(token.key_span, "the other token")],
            help="keep `oauthToken` for a Google API, and `oidcToken` for anything else",
        )
    elif token and known_text(url).startswith("http://"):
        message = "a task with a token needs an https:// URL"
        yield refused(url, message, "use https://, or drop the token")
    elif token and is_unset(account):
        yield found(
            token.key_span,
            "the token has no `serviceAccountEmail`",
            label="Cloud Tasks has no account to make it for",
            help="name a service account of the queue's project",
            at_most=Severity.WARNING,
        )
    elif _is_not_an_address(account):
        yield found(
            account,
            f"{quote(account.value)} is not a service account's email address",
            label="Cloud Tasks has no account to make the token for",
            help="write the address alone, as NAME@PROJECT.iam.gserviceaccount.com",
            at_most=Severity.WARNING,
        )


def _target_host(settings: Node) -> str:
    """Empty unless the whole host is known."""
    url = parse_url(settings["url"].text or "")
    host = str(url.host) if url else settings["uriOverride"]["host"].text or ""
    return host.lower() if re.fullmatch(r"[\w.-]+", host) else ""


@rule(Queue, Task)
def task_token_mismatch(resource: Queue | Task, project: Project) -> Iterator[Finding]:
    settings = http_settings(resource)
    token, host = token_in(settings), _target_host(settings)
    if not token.is_mapping or (settings["oidcToken"] and settings["oauthToken"]):
        return
    account, home = token["serviceAccountEmail"], resource.identity.project or ""
    owner = re.search(r"@([a-z0-9-]+)\.iam\.gserviceaccount\.com$", account.text or "")
    # A project's number, or an id with a domain, never shows in an account's address.
    if owner and re.fullmatch(r"[a-z][a-z0-9-]+", home) and owner[1] != home:
        yield found(
            account,
            f"the account belongs to project {quote(owner[1])}, and the queue to {quote(home)}",
            label="Cloud Tasks documents that they must be in one project",
            help="use an account of the queue's project, and grant it access to the target",
        )
    is_oauth = token is settings["oauthToken"]
    if is_oauth and host and not f".{host}".endswith(".googleapis.com"):
        needs_oidc = host.endswith(SERVERLESS_HOSTS)
        yield found(
            token.key_span,
            f"an OAuth access token is sent to {quote(host)}, which is not a Google API",
            label="it checks for an ID token" if needs_oidc else "that host can act as the account",
            help="use `oidcToken`",
            at_most=Severity.WARNING if needs_oidc else Severity.NOTE,
        )
    elif isinstance(resource, Queue) and not resource.is_snapshot:
        field = "scope" if is_oauth else "audience"
        if token[field].absent and account:
            yield found(
                token.key_span,
                f"the queue's token has no `{field}`",
                label="the API reference requires one on a queue, though gcloud does not",
                help=f"set `{field}`",
                at_most=Severity.NOTE,
            )


@rule(Queue, Task)
def reserved_task_header(resource: Queue | Task, project: Project) -> Iterator[Finding]:
    if resource.is_snapshot:
        return
    is_queue = isinstance(resource, Queue)
    for_app_engine = isinstance(resource, Task) and resource.is_for_app_engine
    for name, place, _ in headers_of(resource):
        if is_reserved_header(name, for_app_engine=for_app_engine) or (
            is_queue and name.lower().startswith("x-cloudtasks-")
        ):
            label = "Cloud Tasks drops it, or sends its own value"
        elif name.lower() == "authorization" and token_in(http_settings(resource)):
            label = "the token takes its place"
        else:
            continue
        message = f"the header {quote(name)} never reaches the handler as written"
        help = "delete it, or send the value under a name of your own"
        yield found(place, message, label=label, help=help)


def _misplaced_url_parts(override: Node, traits: Traits) -> Iterator[Finding]:
    host, port = override["host"], override["port"]
    path, query = override["pathOverride"]["path"], override["queryOverride"]["queryParams"]
    if re.search(r"[/?#@\s]|^[^:\[]*:\d+$", known_text(host)):
        bare = re.sub(r"^https?://|/$", "", host.text or "")
        yield found(
            host,
            f"`host` is {quote(host.value)}, which is more than a host name",
            label="it replaces only the host part of each task's URL",
            help="put the other parts in `scheme`, `port` and `pathOverride`",
            fix=None if re.search(r"[/?:#@\s]", bare) else replace_text(host, bare),
        )
    # A plan names what a value refers to, but not the functions that are applied to it.
    is_reference = is_url_reference(host.unknown) and not traits.holds_state
    if is_reference or is_printed_url(host.unknown or ""):
        yield found(
            host,
            f"`host` is {host.value}, a whole URL with its scheme",
            label="it replaces only the host part of each task's URL",
            help='wrap it in trimprefix(..., "https://")'
            if is_reference
            else "cut the scheme off, as in ${URL#https://}",
        )
    if (port.integer or 0) > HIGHEST_PORT:
        help = f"use 1 to {HIGHEST_PORT}, or 0 to remove the task's port"
        yield found(port, f"there is no port {port.integer}", label="no task can arrive", help=help)
    if "?" in known_text(path):
        label = "it replaces only the path of each task's URL"
        yield found(path, "`path` holds a query", label=label, help="move it to `queryOverride`")
    if known_text(query).startswith("?"):
        label = "it replaces what follows the ? of each task's URL"
        yield found(query, "`queryParams` starts with ?", label=label, help="drop the ?")


@rule(Queue)
def suspect_uri_override(queue: Queue, project: Project) -> Iterator[Finding]:
    override = queue.node["httpTarget"]["uriOverride"]
    if not override.is_mapping:
        return
    yield from _misplaced_url_parts(override, queue.origin.traits)
    mode = override["uriOverrideEnforceMode"]
    if mode.text == "IF_NOT_EXISTS" and override["host"]:
        yield found(
            mode,
            "with IF_NOT_EXISTS, `host` does not redirect a task that has a URL",
            label="it applies only to tasks made with BufferTask",
            help="use ALWAYS to send every task to this host",
            at_most=Severity.NOTE,
        )
    # gcloud sends empty overrides of its own, and `describe` shows them.
    elif not (mode.text == "IF_NOT_EXISTS" or queue.is_snapshot or queue.origin.traits.is_flags):
        for part in ("path", "query"):
            block = override[f"{part}Override"]
            if block.value == {}:
                yield found(
                    block,
                    f"an empty `{part}Override` may clear the {part} of every task",
                    label=f'on the wire it is the same as a {part} of ""',
                    help=f"delete it to keep each task's {part}",
                    at_most=Severity.NOTE,
                )
