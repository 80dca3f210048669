"""The fields of a request, which a task and a queue's `httpTarget` both have."""

from trafficlint.kinds.queue import Queue
from trafficlint.kinds.task import Task
from trafficlint.source import Span
from trafficlint.tree import ABSENT, Node

# What Cloud Tasks adds to an App Engine task that has a body.
APP_ENGINE_CONTENT_TYPE = "application/octet-stream"
APP_ENGINE_PARTS = ("service", "version", "instance")
# In seconds.
LONGEST_HTTP_DEADLINE = 1800
_RESERVED_HEADERS = ("host", "content-length")
_RESERVED_PREFIXES = ("x-google-", "x-appengine-")


def is_reserved_header(name: str, *, for_app_engine: bool = False) -> bool:
    """Whether Cloud Tasks drops this header, or sends its own value."""
    name = name.lower()
    if name == "user-agent":
        return not for_app_engine
    return name in _RESERVED_HEADERS or name.startswith(_RESERVED_PREFIXES)


def method_in(holder: Node) -> Node:
    """A request's or a queue's `httpMethod`, which the enum's zero leaves unset."""
    method = holder["httpMethod"]
    return ABSENT if method.text == "HTTP_METHOD_UNSPECIFIED" else method


def enforce_mode(http_target: Node) -> Node:
    return http_target["uriOverride"]["uriOverrideEnforceMode"]


def token_in(holder: Node) -> Node:
    return holder["oidcToken"] or holder["oauthToken"]


def decoded_size(base64: str) -> int:
    return len(base64.rstrip("=")) * 3 // 4


def headers_of(resource: Queue | Task) -> list[tuple[str, Span, Node]]:
    """Each known name, with its place and its value."""
    if isinstance(resource, Task):
        fields = resource.request["headers"].fields
        return [(name, value.key_span, value) for name, value in fields.items()]
    headers = (item["header"] for item in resource.node["httpTarget"]["headerOverrides"].items)
    return [(key, h["key"].place, h["value"]) for h in headers if (key := h["key"].text)]
