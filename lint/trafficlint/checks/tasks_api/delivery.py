"""Requests that Cloud Tasks sends as asked, and that the handler then turns away."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.checks.rule import rule
from trafficlint.checks.tasks_api.http_target import SERVERLESS_HOSTS, http_settings, known_text
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.model.project import Project
from trafficlint.model.url import parse_url
from trafficlint.queues.request_fields import APP_ENGINE_CONTENT_TYPE, headers_of, token_in
from trafficlint.tree import ABSENT, REST, Node
from trafficlint.wording import quote

_REJECTED = "the handler answers 401 to every attempt"
_UNLESS_CUSTOM = "unless it is one of the service's custom audiences, every attempt gets a 401"


class _HandlerUrl(NamedTuple):
    """The parts that Cloud Run and functions go by."""

    scheme: str = ""
    host: str = ""
    path: str = ""
    query: str = ""

    @staticmethod
    def parse(text: str) -> "_HandlerUrl":
        if not (url := parse_url(text)):
            return _HandlerUrl()
        return _HandlerUrl(str(url.scheme), str(url.host).lower(), str(url.path), str(url.query))

    @property
    def is_function(self) -> bool:
        return self.host.endswith(".cloudfunctions.net")

    @property
    def function(self) -> str:
        return self.path.lstrip("/").partition("/")[0] if self.is_function else ""

    @property
    def service(self) -> str:
        """What Cloud Run's several host names for one service all start with."""
        return self.host.rpartition("---")[2].partition(".")[0].rpartition("-")[0]


def _queue_target(resource: Queue | Task, project: Project) -> Node:
    """The `httpTarget` of the task's queue, which may replace what the task says."""
    queue = project.find(resource.queue, Queue, resource) if isinstance(resource, Task) else None
    return queue.node["httpTarget"] if queue else ABSENT


def _serverless_url(resource: Queue | Task, project: Project) -> tuple[_HandlerUrl, Node] | None:
    """Where it sends, with the field that says so, if that is Cloud Run or a function."""
    settings = http_settings(resource)
    url, node = _HandlerUrl.parse(known_text(settings["url"])), settings["url"]
    override = settings["uriOverride"]
    if override["host"] and override["uriOverrideEnforceMode"].text != "IF_NOT_EXISTS":
        node = override["host"]
        url = _HandlerUrl(
            (override["scheme"].text or "").lower(),
            known_text(node).lower(),
            known_text(override["pathOverride"]["path"]),
            override["queryOverride"]["queryParams"].text or "",
        )
    is_serverless = url.host.endswith(SERVERLESS_HOSTS)
    if is_serverless and _queue_target(resource, project)["uriOverride"].absent:
        return url, node
    return None


@rule(Queue, Task)
def plain_http_target(resource: Queue | Task, project: Project) -> Iterator[Finding]:
    settings = http_settings(resource)
    target = _serverless_url(resource, project)
    # A task with a token is refused outright, which has its own finding.
    if target is None or (isinstance(resource, Task) and token_in(settings)):
        return
    url, node = target
    if url.scheme == "http":
        scheme = settings["uriOverride"]["scheme"]
        secure = "HTTPS" if scheme else node.text and node.text.replace("http", "https", 1)
        yield found(
            scheme or node,
            f"{'Cloud Functions' if url.is_function else 'Cloud Run'} does not serve plain HTTP",
            label="it answers with a redirect, so the handler never gets this request",
            help="use HTTPS",
            fix=replace_text(scheme or node, secure),
        )


def _audience_fault(audience: _HandlerUrl, target: _HandlerUrl) -> tuple[str, Severity] | None:
    """What is wrong with the audience, as the end of a sentence."""
    if audience.query:
        return "has a query", Severity.WARNING
    if audience.scheme != "https":
        return "is not the handler's https:// URL", Severity.NOTE
    if "---" in audience.host and audience.host.endswith(".run.app"):
        return "has a traffic tag", Severity.WARNING
    if target.is_function and audience.host == target.host:
        is_other = target.path and audience.function != target.function
        if is_other or (not audience.function and audience is not target):
            return "does not name the function", Severity.WARNING
        return None
    # A function also has a Cloud Run URL, which its own does not show.
    if target.is_function or audience.is_function:
        return None
    names = sorted((audience.service, target.service), key=len)
    is_same = audience.host.endswith(".run.app") and f"{names[1]}-".startswith(f"{names[0]}-")
    return None if is_same else ("names another host", Severity.NOTE)


@rule(Queue, Task)
def token_audience(resource: Queue | Task, project: Project) -> Iterator[Finding]:
    token = http_settings(resource)["oidcToken"]
    target = _serverless_url(resource, project) if token.is_mapping else None
    if target is None or not token_in(_queue_target(resource, project)).absent:
        return
    (url, url_node), node = target, token["audience"]
    if node.unknown or url.scheme == "http":
        return
    url = url._replace(scheme="https")
    is_whole = url_node.text is not None
    # With a hole in the URL, only what is wrong with the audience alone is certain.
    audience = _HandlerUrl.parse(node.text) if node.text else url
    fault = _audience_fault(audience, url if is_whole else audience)
    if fault is None:
        return
    wrong, severity = fault
    wanted = f"https://{url.host.rpartition('---')[2]}/{url.function}".rstrip("/")
    is_exact = is_whole and bool(url.function or not url.is_function)
    yield found(
        node if node.text else token.key_span,
        f"the token's audience {wrong}"
        if node.text
        else f"with no `audience`, the token is made for the whole URL, which {wrong}",
        label=_REJECTED if severity is Severity.WARNING else _UNLESS_CUSTOM,
        related=[(url_node, "the handler")],
        help=f"set `audience` to {quote(wanted) if is_exact else 'the URL of the handler alone'}",
        at_most=severity,
    )


@rule(Task)
def untyped_json_body(task: Task, project: Project) -> Iterator[Finding]:
    from binascii import a2b_base64

    body = task.request["body"]
    # Twelve characters of base64 hold the first nine bytes.
    start = (body.text or "")[:12].replace("-", "+").replace("_", "/").rstrip("=")
    if len(start) % 4 == 1 or not re.match(rb'\s*(\{\s*"|\[\s*[{"])', a2b_base64(start + "==")):
        return
    headers = task.request["headers"]
    if headers[REST].unknown or any(n.lower() == "content-type" for n, _, _ in headers_of(task)):
        return
    if task.is_for_app_engine or _queue_target(task, project)["headerOverrides"].absent:
        sent = f"as {APP_ENGINE_CONTENT_TYPE}" if task.is_for_app_engine else "with no type"
        yield found(
            body.key_span,
            "the body is JSON, but the task sets no Content-Type",
            label=f"it is sent {sent}, which most frameworks do not parse",
            help="add the header Content-Type: application/json",
        )
