"""What a queue overrides of where, and how, its tasks are sent."""

from typing import NamedTuple

from trafficlint.queues.request_fields import (
    APP_ENGINE_PARTS,
    enforce_mode,
    is_reserved_header,
    method_in,
    token_in,
)
from trafficlint.queues.settings import QueueSettings
from trafficlint.secrecy import HIDDEN, is_secret_header
from trafficlint.tree import Node, Text


class Override(NamedTuple):
    """Empty text clears that part of the task."""

    value: Text
    node: Node


class QueueTarget(NamedTuple):
    """`parts` are of `scheme host port path query method service version instance`."""

    parts: dict[str, Override]
    # With secrets hidden.
    headers: dict[str, Override]
    token: Override | None
    # The URL's parts apply only where a task's URL lacks them.
    only_fills_in: bool

    @property
    def is_empty(self) -> bool:
        return not (self.parts or self.headers or self.token)


def text_in(node: Node) -> Text:
    return node.unknown or ("" if node.absent else str(node.value))


def shown_header(name: str, node: Node) -> Text:
    return HIDDEN if node.source.private or is_secret_header(name) else text_in(node)


def token_text(holder: Node) -> str:
    token = token_in(holder)
    if not token.is_mapping:
        return f"depends on {token.unknown}" if token.unknown else ""
    account = text_in(token["serviceAccountEmail"]) or "no account"
    if token is holder["oidcToken"]:
        return f"OIDC as {account}, audience {text_in(token['audience']) or 'the URL'}"
    return f"OAuth as {account}, scope {text_in(token['scope']) or 'cloud-platform'}"


def url_overrides(override: Node) -> dict[str, Override]:
    """Each part of a URL that a `uriOverride` gives."""
    nodes = {part: override[part] for part in ("scheme", "host", "port")}
    values = {part: text_in(node) for part, node in nodes.items()}
    if nodes["scheme"].text:
        values["scheme"] = "http" if nodes["scheme"].text == "HTTP" else "https"
    if nodes["port"].integer == 0:
        values["port"] = ""
    for part, field in (("path", "path"), ("query", "queryParams")):
        nodes[part] = override[f"{part}Override"]
        values[part] = text_in(nodes[part][field])
    return {part: Override(values[part], node) for part, node in nodes.items() if not node.absent}


def header_overrides(queue: QueueSettings) -> list[tuple[str, Node]]:
    entries = (item["header"] for item in queue.http_target["headerOverrides"].items)
    return [(str(text_in(entry["key"])), entry["value"]) for entry in entries if entry]


def target_of(queue: QueueSettings) -> QueueTarget:
    http, routing = queue.http_target, queue.app_engine_routing
    # Most queues override nothing.
    if http.absent and routing.absent:
        return QueueTarget({}, {}, None, only_fills_in=False)
    parts = url_overrides(http["uriOverride"])
    others = {"method": method_in(http), **{part: routing[part] for part in APP_ENGINE_PARTS}}
    parts |= {part: Override(text_in(node), node) for part, node in others.items() if text_in(node)}
    headers = {
        name: Override(shown_header(name, node), node)
        for name, node in header_overrides(queue)
        if not is_reserved_header(name)
    }
    token = Override(text, token_in(http)) if (text := token_text(http)) else None
    only_fills_in = enforce_mode(http).text == "IF_NOT_EXISTS"
    return QueueTarget(parts, headers, token, only_fills_in)
