"""The request that leaves a queue, as far as the files decide it."""

from typing import NamedTuple

from trafficlint.kinds.task import Task
from trafficlint.model.handler_url import is_printed_url
from trafficlint.model.resource import Origin, Traits
from trafficlint.model.url import DEFAULT_PORTS, parse_url
from trafficlint.queues.dispatch import Dispatch
from trafficlint.queues.request_fields import enforce_mode, is_reserved_header, method_in
from trafficlint.queues.settings import QueueSettings
from trafficlint.queues.target import header_overrides, target_of, text_in
from trafficlint.routing.request import Request
from trafficlint.tree import Node, Text, Unknown, join, split

TASKS_PATH = Unknown.named("each task's path")


class SentRequest(NamedTuple):
    """`node` is where the host is written."""

    scheme: str
    host: Text
    port: str
    # With its query.
    path: Text
    method: str
    headers: dict[str, Text]
    node: Node
    # Whether each task may add a query and headers of its own.
    is_partial: bool
    assumptions: tuple[str, ...] = ()

    @property
    def url(self) -> Text:
        path = "" if self.path == TASKS_PATH else self.path
        return join([self.scheme, "://", self.host, self.port and f":{self.port}", path])

    @property
    def request(self) -> Request:
        """With the unknown parts as they are written."""
        path, _, query = str(self.path).partition("?")
        port = "" if self.port in ("", DEFAULT_PORTS[self.scheme]) else f":{self.port}"
        known = [(name, value) for name, value in self.headers.items() if isinstance(value, str)]
        return Request(self.scheme, f"{self.host}{port}", path, query, self.method, (*known,))


def address_of(queue: QueueSettings | None, task: Task | None) -> SentRequest | None:
    """None unless an HTTP request's host is decided."""
    if (queue and queue.is_pull) or (task and task.is_for_app_engine):
        return None
    return _of_task(queue, task) if task else queue and _of_override(queue)


def task_of(request: Request, place: Node, queue: QueueSettings) -> Task:
    """The task that makes this request, as if it were written at `place`."""
    fields = {
        "url": request.url,
        "httpMethod": request.method,
        "headers": {name: place.holding(value) for name, value in request.headers},
    }
    written = place.holding({key: place.holding(value) for key, value in fields.items()})
    origin = Origin(Traits(is_verbatim=True), queue.resource.facts)
    return Task(place.holding({"httpRequest": written}), origin)


def _headers(queue: QueueSettings | None, task: Task | None) -> dict[str, Text]:
    written = [*task.request["headers"].fields.items()] if task else []
    written += header_overrides(queue) if queue else []
    headers = {n.lower(): text_in(node) for n, node in written if not is_reserved_header(n)}
    headers["user-agent"] = "Google-Cloud-Tasks"
    if queue and queue.name:
        headers["x-cloudtasks-queuename"] = queue.name
    return headers


def _of_override(queue: QueueSettings) -> SentRequest | None:
    target = target_of(queue)
    host = target.parts.get("host")
    # A task's URL always has a host, so IF_NOT_EXISTS never puts this one in.
    if host is None or target.only_fills_in or enforce_mode(queue.http_target).unknown:
        return None
    parts = {part: override.value for part, override in target.parts.items()}
    scheme, port, method = (parts.get(part, "") for part in ("scheme", "port", "method"))
    if not (isinstance(scheme, str) and isinstance(port, str) and isinstance(method, str)):
        return None
    path, query = parts.get("path", TASKS_PATH), parts.get("query", "")
    if isinstance(path, str):
        path = _with_query("/" + path.removeprefix("/"), query)
    usual = [word for word, given in (("https", scheme), ("POST", method)) if not given]
    return SentRequest(
        scheme or "https",
        host.value,
        port,
        path,
        method or "POST",
        _headers(queue, None),
        host.node,
        is_partial=True,
        assumptions=(f"the tasks use {' and '.join(usual)}",) if usual else (),
    )


def _of_task(queue: QueueSettings | None, task: Task) -> SentRequest | None:
    node = task.request["url"]
    url, method = text_in(node), text_in(method_in(task.request)) or "POST"
    if queue:
        sent = Dispatch(queue, task)
        url, method = sent.url, sent.method
        node = next((each.node for each in sent.replaced if each.part == "host"), node)
    if is_printed_url(split(url, "/")[0]):
        url = join(["https://", url])
    parts = parse_url(url)
    if parts is None or not isinstance(method, str):
        # The task's own URL is unknown, but the queue may still decide the host.
        return queue and _of_override(queue)
    scheme, host, port = str(parts.scheme).lower(), parts.host, str(parts.port)
    if not host or (port and not port.isdecimal()):
        return None
    path, headers = _with_query(parts.path, parts.query), _headers(queue, task)
    return SentRequest(scheme, host, port, path, method, headers, node, is_partial=False)


def _with_query(path: Text, query: Text) -> Text:
    return join([path or "/", "?" if query else "", query])
