"""The request that a task becomes once its queue's overrides are applied."""

from collections.abc import Iterable
from typing import NamedTuple

from trafficlint.kinds.task import Task
from trafficlint.model.url import Url, parse_url
from trafficlint.queues.request_fields import (
    APP_ENGINE_CONTENT_TYPE,
    decoded_size,
    is_reserved_header,
    method_in,
    token_in,
)
from trafficlint.queues.settings import QueueSettings, duration_in, first_present
from trafficlint.queues.target import (
    header_overrides,
    shown_header,
    text_in,
    token_text,
    url_overrides,
)
from trafficlint.secrecy import redacted
from trafficlint.tree import INVALID, REST, Node, Text, Unknown, join
from trafficlint.wording import count, series

HTTP_DEADLINE = 600.0


class Replacement(NamedTuple):
    """A part of the task that the queue changes at `node`. Empty text means there is none."""

    part: str
    before: Text
    after: Text
    node: Node


class Dispatch(NamedTuple):
    """`deadline` is None where App Engine's scaling or an unknown value decides it."""

    task: Task
    method: Text
    url: Text
    headers: dict[str, Text]
    token: str
    body_bytes: int | None
    deadline: float | None
    replaced: list[Replacement]
    dropped_headers: list[str]
    assumptions: list[str]

    @property
    def depends_on(self) -> list[str]:
        texts = (self.method, self.url)
        holes = (hole for text in texts if isinstance(text, Unknown) for hole in text.holes)
        return [*dict.fromkeys(holes)]


def _can_override(url: Url, parts: Iterable[str]) -> bool:
    """A hole may stand for the parts after it too, so it must come after all that are replaced."""
    exposed = url if {"path", "query"}.intersection(parts) else (url.user, url.host, url.port)
    return all(isinstance(part, str) for part in exposed)


class _Sender:
    """Works out the parts of a request, and records what the queue did to them."""

    def __init__(self, queue: QueueSettings, task: Task) -> None:
        self.queue = queue
        self.task = task
        self.request = task.request
        self.replaced: list[Replacement] = []
        self.dropped_headers: list[str] = []
        self.assumptions: list[str] = []

    def replace(self, part: str, before: Text, after: Text, node: Node) -> Text:
        if before != after:
            # In a sentence, a bare query would not be known for one.
            was, now = (redacted(str(t)) if part == "query" else t for t in (before, after))
            self.replaced.append(Replacement(part, was, now, node))
        return after

    def headers(self, overrides: list[tuple[str, Node]]) -> dict[str, Text]:
        headers: dict[str, Text] = {}
        own = [*self.request["headers"].fields.items()]
        for index, (name, node) in enumerate(own + overrides):
            if is_reserved_header(name, for_app_engine=self.task.is_for_app_engine):
                self.dropped_headers.append(name)
                continue
            before, after = headers.get(name.lower(), ""), shown_header(name, node)
            headers[name.lower()] = after
            if index >= len(own):
                self.replaced.append(Replacement(f"header {name}", before, after, node))
        if overrides:
            self.assumptions.append("the task is created after the queue's headers were set")
        return headers

    def http_url(self, override: Node) -> Text:
        url, overrides = text_in(self.request["url"]), url_overrides(override)
        if not overrides:
            return url
        mode = override["uriOverrideEnforceMode"]
        written = parse_url(url)
        if not (written and _can_override(written, overrides)) or mode.unknown:
            doubt = mode.unknown or (url if isinstance(url, Unknown) else INVALID)
            return join(map(Unknown.named, doubt.holes))
        parts: dict[str, Text] = written._asdict()
        if mode.text == "IF_NOT_EXISTS":
            overrides = {part: given for part, given in overrides.items() if not parts[part]}
            self.assumptions.append("IF_NOT_EXISTS fills in only the parts that the URL lacks")
        for part, (value, node) in overrides.items():
            if node.is_mapping and not node.fields and parts[part]:
                self.assumptions.append(f"an empty {part} override clears the {part}")
            parts[part] = self.replace(part, parts[part], value, node)
        kept = [part for part in ("path", "query") if part not in overrides]
        if kept and self.queue.resource.origin.traits.is_flags:
            self.assumptions.append(f"gcloud's empty override leaves the {series(kept)} alone")
        if parts["scheme"] == "http" and "scheme" not in overrides:
            self.assumptions.append("an override without a scheme leaves http as it is")
        scheme, user, host, port, path, query = parts.values()
        slash = "/" if isinstance(path, str) and path[:1] not in ("", "/") else ""
        origin = (scheme, "://", user, host, ":" if port else "", port)
        return join([*origin, slash, path, "?" if query else "", query])

    def app_engine_host(self, routing: Node) -> Text:
        labels = [text_in(routing[field]) for field in ("instance", "version", "service")]
        if not any(labels) and (host := routing["host"].text):
            return host
        project = self.queue.resource.identity.project or self.task.identity.project
        dotted = [piece for label in labels if label for piece in (label, ".")]
        return join([*dotted, project or Unknown.named("PROJECT_ID"), ".appspot.com"])

    def app_engine_url(self) -> Text:
        host = self.app_engine_host(self.request["appEngineRouting"])
        if not (routing := self.queue.app_engine_routing).absent:
            host = self.replace("host", host, self.app_engine_host(routing), routing)
        self.assumptions.append(
            "the service and version exist, dispatch.yaml does not reroute the request, "
            "and the app's domain has no region id"
        )
        path = text_in(first_present(self.request["relativeUri"], self.request["relativeUrl"]))
        return join(["https://", host, path or "/"])


def dispatch(queue: QueueSettings, task: Task) -> Dispatch:
    """`httpTarget` applies to HTTP tasks only, and App Engine routing to App Engine tasks only."""
    sender, request = _Sender(queue, task), task.request
    method, token = text_in(method_in(request)) or "POST", token_text(request)
    body = first_present(request["body"], request["payload"])
    size = None if body.unknown else decoded_size(body.text or "")
    written_deadline = task.node["dispatchDeadline"]
    deadline = duration_in(written_deadline) or None
    if task.is_for_app_engine:
        url, headers = sender.app_engine_url(), sender.headers([])
        # An HTTP task gets no such default.
        if size and not request["headers"][REST].unknown:
            headers.setdefault("content-type", APP_ENGINE_CONTENT_TYPE)
    else:
        target = queue.http_target
        url = sender.http_url(target["uriOverride"])
        if not (forced := method_in(target)).absent:
            method = sender.replace("method", method, text_in(forced), forced)
            if method == "GET" and size:
                sender.replace("body", count(size, "byte"), "", forced)
                size = 0
        headers = sender.headers(header_overrides(queue))
        if queue_token := token_text(target):
            token = str(sender.replace("token", token, queue_token, token_in(target)))
        if token and headers.pop("authorization", ""):
            sender.dropped_headers.append("Authorization")
        is_partial = target["uriOverride"]["uriOverrideEnforceMode"].text == "IF_NOT_EXISTS"
        if is_partial and any(change.part not in Url._fields for change in sender.replaced):
            sender.assumptions.append("IF_NOT_EXISTS does not cover the method, headers or token")
        if deadline is None and not written_deadline.unknown:
            deadline = HTTP_DEADLINE
    notes = (sender.replaced, sender.dropped_headers, sender.assumptions)
    return Dispatch(task, method, url, headers, token, size, deadline, *notes)
