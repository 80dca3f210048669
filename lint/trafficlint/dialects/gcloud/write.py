"""Write queues as a script of gcloud commands that can be run again and again."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from trafficlint.dialects.api.write import TEMPLATE_SIGNS, looks_templated
from trafficlint.dialects.gcloud.flags import Table
from trafficlint.dialects.gcloud.tasks_flags import KEYED_FLAGS, STABLE_FLAGS
from trafficlint.queues.definition import Definition, Fields, Secret, full_name, leaves, secrets_of
from trafficlint.queues.settings import UNLIMITED
from trafficlint.queues.what_if import decimal

_FLAG_AT = {flag.path: name for name, flag in STABLE_FLAGS.items()}
_FUNCTION = """
# A queue that exists is updated, and so keeps its tasks.
create_or_update() {{
  if gcloud tasks queues describe "$1"{place} >/dev/null 2>&1; then
    gcloud tasks queues update "$@"{place}
  else
    gcloud tasks queues create "$@"{place}
  fi
}}"""


def _quote(text: str) -> str:
    """One word of the shell. What looks like a placeholder is cut in two, so no tool fills it."""
    if not looks_templated(text):
        return shlex.quote(text)
    parts = filter(None, re.split(f"(?<={TEMPLATE_SIGNS})", text))
    return "".join("'" + part.replace("'", "'\\''") + "'" for part in parts)


def _word(text: str, secrets: Sequence[Secret]) -> str:
    """Only the secrets' variables are left for the shell to fill."""
    if not secrets:
        return _quote(text)
    parts = re.split(f"({'|'.join(map(re.escape, secrets))})", text)
    return "".join(f'"{part}"' if part in secrets else _quote(part) for part in parts if part)


def _text(value: Any) -> str:
    return decimal(value) if isinstance(value, int | float) else str(value)


def _keyed(block: Fields, keys: Table) -> str:
    """KEY:VALUE items. A value that holds a comma needs another delimiter."""
    values = dict(leaves(block))
    items = [
        f"{key}:{_text(values[flag.path])}" for key, flag in keys.items() if flag.path in values
    ]
    texts = [*items, *(each.value for each in values.values() if isinstance(each, Secret))]
    delimiter = ","
    # A text's end and the start of the delimiter after it must not spell the delimiter either.
    while any(delimiter in f"{text}{delimiter[:-1]}" for text in texts):
        delimiter = ";" if delimiter == "," else f"{delimiter}|"
    return ("" if delimiter == "," else f"^{delimiter}^") + delimiter.join(items)


def _flags(fields: Fields, path: str = "") -> Iterator[tuple[str, str]]:
    """Each flag with its value. A field that has no flag is left out, which the proof notices."""
    for key, value in fields.items():
        flag = _FLAG_AT.get(path + key)
        if flag is None:
            if isinstance(value, dict):
                yield from _flags(value, f"{path}{key}.")
        elif isinstance(value, list):
            for header in (item.get("header", {}) for item in value):
                yield flag, f"{header.get('key', '')}:{header.get('value', '')}"
        elif not isinstance(value, dict):
            yield flag, "unlimited" if value == UNLIMITED else _text(value)
        elif value:
            yield flag, _keyed(value, KEYED_FLAGS[flag])


def _place(queue: Definition) -> str:
    flags = {"--project": queue.project, "--location": queue.location}
    return "".join(f" {name}={_quote(value)}" for name, value in flags.items() if value)


def _operand(queue: Definition) -> str:
    """A name that starts with a dash would be taken for a flag."""
    if queue.name.startswith("-") and queue.project and queue.location:
        return _quote(full_name(queue.project, queue.location, queue.name))
    return _quote(queue.name)


def write(queues: Sequence[Definition]) -> Iterator[str]:
    yield "#!/usr/bin/env bash\nset -euo pipefail"
    # A secret that is not set must stop the script before it changes anything.
    yield from (f': "${{{secret.variable}:?}}"' for secret in secrets_of(queues))
    for place, neighbours in groupby(queues, _place):
        has_function = False
        for queue in neighbours:
            name = _operand(queue)
            flags = [f"{flag}={_word(text, queue.secrets)}" for flag, text in _flags(queue.fields)]
            if flags and not has_function:
                has_function = True
                yield _FUNCTION.format(place=place)
            yield ""
            if flags:
                yield " \\\n  ".join([f"create_or_update {name}", *flags])
            else:
                # gcloud refuses an update that changes nothing.
                yield f"gcloud tasks queues describe {name}{place} >/dev/null 2>&1 ||"
                yield f"  gcloud tasks queues create {name}{place}"
            if queue.is_paused:
                yield f"gcloud tasks queues pause {name}{place}"
