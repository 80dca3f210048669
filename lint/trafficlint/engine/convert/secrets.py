"""Take the secrets out of queues, since the output is printed and then committed."""

import re
from typing import Any

from trafficlint.queues.definition import Fields, Secret, unused_name
from trafficlint.secrecy import redacted, shown_sample
from trafficlint.wording import snake_case


class Secrets:
    """One variable for each value, however many queues have it."""

    def __init__(self) -> None:
        self._by_value: dict[str, Secret] = {}
        self._names: dict[str, int] = {}

    def _variable(self, name: str, value: str, taken: list[Secret]) -> Secret:
        if value not in self._by_value:
            stem = "QUEUE_" + re.sub(r"[^A-Z0-9]+", "_", snake_case(name).upper())
            self._by_value[value] = Secret.of(unused_name(stem, self._names), value)
        taken.append(self._by_value[value])
        return taken[-1]

    def _hidden(self, key: str, value: Any, taken: list[Secret]) -> Any:
        if isinstance(value, list):
            return [self._hidden(key, item, taken) for item in value]
        if key == "header":
            name, text = str(value.get("key")), value.get("value", "")
            is_secret = shown_sample(name, text) != text
            return {**value, "value": self._variable(name, text, taken)} if is_secret else value
        if isinstance(value, dict):
            return {name: self._hidden(name, child, taken) for name, child in value.items()}
        is_secret = isinstance(value, str) and redacted(value) != value
        return self._variable(key, value, taken) if is_secret else value

    def take_from(self, fields: Fields) -> tuple[Fields, list[Secret]]:
        """The fields with a placeholder for each secret, and those placeholders."""
        taken: list[Secret] = []
        if target := fields.get("httpTarget"):
            fields = {**fields, "httpTarget": self._hidden("httpTarget", target, taken)}
        return fields, taken
