"""A queue as the v2 API would define it, with only what differs from that API's defaults."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from trafficlint.queues.request_fields import APP_ENGINE_PARTS
from trafficlint.queues.settings import DEFAULT_CONCURRENCY, MAX_RATE, QueueSettings, api_retry
from trafficlint.queues.what_if import api_value, path_of
from trafficlint.tree import ABSENT, Node

Fields = Mapping[str, Any]
_DEFAULTS = {
    "max_dispatches_per_second": MAX_RATE,
    "max_concurrent_dispatches": DEFAULT_CONCURRENCY,
    **{name: setting.value for name, setting in api_retry(ABSENT)._asdict().items()},
}
_SPELT_OUT_DEFAULTS = {
    "httpMethod": "HTTP_METHOD_UNSPECIFIED",
    "uriOverrideEnforceMode": "ALWAYS",
    "samplingRatio": 0,
}


class Secret(str):
    """The placeholder, such as `${QUEUE_X_API_KEY}`, that is written for a secret."""

    variable: str
    value: str

    @classmethod
    def of(cls, variable: str, value: str) -> "Secret":
        secret = cls(f"${{{variable}}}")
        secret.variable, secret.value = variable, value
        return secret


class Definition(NamedTuple):
    """`fields` has the API's names. A project or location of None is left to whoever applies it."""

    name: str
    project: str | None
    location: str | None
    fields: Fields
    is_paused: bool
    secrets: list[Secret]


def full_name(project: str, location: str, name: str) -> str:
    return f"projects/{project}/locations/{location}/queues/{name}"


def leaves(fields: Fields, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each scalar or list, under its dotted path."""
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{path}{key}.")
        else:
            yield path + key, value


def secrets_of(queues: Iterable[Definition]) -> list[Secret]:
    return [*dict.fromkeys(secret for queue in queues for secret in queue.secrets)]


def unused_name(stem: str, uses: dict[str, int]) -> str:
    """The first of `stem`, `stem_2` and so on that is not in `uses`, which then records it."""
    name = stem
    while name in uses:
        uses[stem] += 1
        name = f"{stem}_{uses[stem]}"
    uses[name] = 1
    return name


def _without_defaults(node: Node) -> Any:
    if node.is_list:
        return [*map(_without_defaults, node.items)]
    if not node.is_mapping:
        return node.value
    return {
        key: _without_defaults(child)
        for key, child in node.fields.items()
        if child.value != _SPELT_OUT_DEFAULTS.get(key)
    }


def fields_of(queue: QueueSettings) -> Fields:
    """All of the queue's values must be known."""
    blocks: dict[str, dict[str, Any]] = {"rateLimits": {}, "retryConfig": {}}
    for name, setting in queue.numbers.items():
        # queue.yaml pauses a queue with a rate of 0, and leaves it the rate that it had.
        if name in _DEFAULTS and setting.known not in (0, _DEFAULTS[name]):
            block, field = path_of(name)
            blocks[block][field] = api_value(name, setting.known)
    routing = {part: queue.app_engine_routing[part].text for part in APP_ENGINE_PARTS}
    blocks["appEngineRoutingOverride"] = {part: text for part, text in routing.items() if text}
    for key in ("httpTarget", "stackdriverLoggingConfig"):
        blocks[key] = _without_defaults(queue.node[key])
    return {key: block for key, block in blocks.items() if block}
