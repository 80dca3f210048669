"""A queue as the v2 API would define it, with only what differs from that API's defaults."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from trafficlint.queues.settings import DEFAULT_CONCURRENCY, MAX_RATE, QueueSettings, api_retry
from trafficlint.queues.what_if import api_value
from trafficlint.tree import ABSENT, Node

Fields = Mapping[str, Any]
_RETRY_DEFAULTS = api_retry(ABSENT)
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


def _rate_limits(queue: QueueSettings) -> Fields:
    limits: dict[str, float | None] = {}
    # queue.yaml pauses a queue with a rate of 0, and leaves it the rate that it had.
    if queue.rate.value not in (0, MAX_RATE):
        limits["maxDispatchesPerSecond"] = queue.rate.value
    if queue.concurrency.value != DEFAULT_CONCURRENCY:
        limits["maxConcurrentDispatches"] = queue.concurrency.value
    return limits


def _retry_config(queue: QueueSettings) -> Fields:
    defaults = _RETRY_DEFAULTS._asdict()
    return {
        defaults[name].field: api_value(name, own.value)
        for name, own in queue.retry._asdict().items()
        if own.value != defaults[name].value
    }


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
    routing = queue.app_engine_routing.fields.items()
    blocks = {
        "rateLimits": _rate_limits(queue),
        "retryConfig": _retry_config(queue),
        "appEngineRoutingOverride": {k: v.text for k, v in routing if v.text and k != "host"},
        "httpTarget": _without_defaults(queue.http_target),
        "stackdriverLoggingConfig": _without_defaults(queue.node["stackdriverLoggingConfig"]),
    }
    return {key: block for key, block in blocks.items() if block}
