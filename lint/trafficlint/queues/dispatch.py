"""The request that a task becomes once its queue's overrides are applied."""

from collections.abc import Iterable
from typing import NamedTuple

from trafficlint.kinds.task import Task
from trafficlint.model.url import Url, parse_url
from trafficlint.queues.request_fields import (
    APP_ENGINE_CONTENT_TYPE,
    decoded_size,
    enforce_mode,
    is_reserved_header,
    method_in,
    token_in,
)
from trafficlint.queues.settings import QueueSettings, duration_in, first_present
from trafficlint.queues.target import (
    Override,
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


def _can_override(url: Url, parts: Iterable[str]) -> bool:
    """A hole may stand for the parts after it too, so it must come after all that are replaced."""
    exposed = url if {"path", "query"}.intersection(parts) else (url.user, url.host, url.port)
    return all(isinstance(part, str) for part in exposed)


class Dispatch:
    """`httpTarget` applies to HTTP tasks only, and App Engine routing to App Engine tasks only.

    `deadline` is None where App Engine's scaling or an unknown value decides it.
    """

    def __init__(self, queue: QueueSettings, task: Task) -> None:
        self.queue = queue
        self.task = task
        self.replaced: list[Replacement] = []
        self.dropped_headers: list[str] = []
        self.assumptions: list[str] = []
        request = task.request
        self.url = text_in(request["url"])
        self.method = text_in(method_in(request)) or "POST"
        self.token = token_text(request)
        self.headers: dict[str, Text] = {}
        for name, node in request["headers"].fields.items():
            self._add_header(name, node)
        body = first_present(request["body"], request["payload"])
        self.body_bytes = None if body.unknown else decoded_size(body.text or "")
        self.deadline = duration_in(task.node["dispatchDeadline"]) or None
        if task.is_for_app_engine:
            self._send_to_app_engine()
        else:
            self._send_over_http(queue.http_target)

    @property
    def depends_on(self) -> list[str]:
        texts = (self.method, self.url)
        holes = (hole for text in texts if isinstance(text, Unknown) for hole in text.holes)
        return [*dict.fromkeys(holes)]

    def _replace(self, part: str, before: Text, after: Text, node: Node) -> Text:
        if before != after:
            # In a sentence, a bare query would not be known for one.
            was, now = (redacted(str(t)) if part == "query" else t for t in (before, after))
            self.replaced.append(Replacement(part, was, now, node))
        return after

    def _add_header(self, name: str, node: Node, *, is_override: bool = False) -> None:
        if is_reserved_header(name, for_app_engine=self.task.is_for_app_engine):
            self.dropped_headers.append(name)
            return
        before, after = self.headers.get(name.lower(), ""), shown_header(name, node)
        self.headers[name.lower()] = after
        if is_override:
            self.replaced.append(Replacement(f"header {name}", before, after, node))

    def _send_over_http(self, target: Node) -> None:
        if overrides := url_overrides(target["uriOverride"]):
            self.url = self._overridden_url(overrides, enforce_mode(target))
        if not (forced := method_in(target)).absent:
            self.method = self._replace("method", self.method, text_in(forced), forced)
            if self.method == "GET" and self.body_bytes:
                self._replace("body", count(self.body_bytes, "byte"), "", forced)
                self.body_bytes = 0
        if headers := header_overrides(self.queue):
            self.assumptions.append("the task is created after the queue's headers were set")
        for name, node in headers:
            self._add_header(name, node, is_override=True)
        if token := token_text(target):
            self.token = str(self._replace("token", self.token, token, token_in(target)))
        if self.token and self.headers.pop("authorization", ""):
            self.dropped_headers.append("Authorization")
        goes_past_url = any(change.part not in Url._fields for change in self.replaced)
        if goes_past_url and enforce_mode(target).text == "IF_NOT_EXISTS":
            self.assumptions.append("IF_NOT_EXISTS does not cover the method, headers or token")
        if self.deadline is None and not self.task.node["dispatchDeadline"].unknown:
            self.deadline = HTTP_DEADLINE

    def _overridden_url(self, overrides: dict[str, Override], mode: Node) -> Text:
        url = parse_url(self.url)
        if not (url and _can_override(url, overrides)) or mode.unknown:
            doubt = mode.unknown or (self.url if isinstance(self.url, Unknown) else INVALID)
            return join(map(Unknown.named, doubt.holes))
        parts: dict[str, Text] = url._asdict()
        if mode.text == "IF_NOT_EXISTS":
            overrides = {part: given for part, given in overrides.items() if not parts[part]}
            self.assumptions.append("IF_NOT_EXISTS fills in only the parts that the URL lacks")
        for part, (value, node) in overrides.items():
            if node.is_mapping and not node.fields and parts[part]:
                self.assumptions.append(f"an empty {part} override clears the {part}")
            parts[part] = self._replace(part, parts[part], value, node)
        kept = [part for part in ("path", "query") if part not in overrides]
        if kept and self.queue.resource.origin.traits.is_flags:
            self.assumptions.append(f"gcloud's empty override leaves the {series(kept)} alone")
        if parts["scheme"] == "http" and "scheme" not in overrides:
            self.assumptions.append("an override without a scheme leaves http as it is")
        scheme, user, host, port, path, query = parts.values()
        slash = "/" if isinstance(path, str) and path[:1] not in ("", "/") else ""
        origin = (scheme, "://", user, host, ":" if port else "", port)
        return join([*origin, slash, path, "?" if query else "", query])

    def _app_engine_host(self, routing: Node) -> Text:
        labels = [text_in(routing[field]) for field in ("instance", "version", "service")]
        if not any(labels) and (host := routing["host"].text):
            return host
        project = self.queue.resource.identity.project or self.task.identity.project
        dotted = [piece for label in labels if label for piece in (label, ".")]
        return join([*dotted, project or Unknown.named("PROJECT_ID"), ".appspot.com"])

    def _send_to_app_engine(self) -> None:
        request = self.task.request
        host = self._app_engine_host(request["appEngineRouting"])
        if not (routing := self.queue.app_engine_routing).absent:
            host = self._replace("host", host, self._app_engine_host(routing), routing)
        self.assumptions.append(
            "the service and version exist, dispatch.yaml does not reroute the request, "
            "and the app's domain has no region id"
        )
        path = text_in(first_present(request["relativeUri"], request["relativeUrl"]))
        self.url = join(["https://", host, path or "/"])
        # An HTTP task gets no such default.
        if self.body_bytes and not request["headers"][REST].unknown:
            self.headers.setdefault("content-type", APP_ENGINE_CONTENT_TYPE)
