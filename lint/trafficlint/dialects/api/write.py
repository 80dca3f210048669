"""Write queues as a JSON array of the v2 API's request bodies."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial

from trafficlint.queues.definition import Definition, Fields, full_name, secrets_of
from trafficlint.source import Source
from trafficlint.syntax.placeholders import find_pieces, has_logic

# Every placeholder starts with one of these.
TEMPLATE_SIGNS = "[$<{_%]"
_STRING = r'(?P<full_name>"name": )?"(?:\\.|[^"\\])*"'


def looks_templated(text: str) -> bool:
    """Whether plain text would be taken for a template, and so has to be escaped when written."""
    return has_logic(text) or find_pieces(Source("", text), {}) is not None


def _escaped(secrets: set[str], string: re.Match[str]) -> str:
    """What looks like a placeholder is escaped, so that it stays text for envsubst and for us."""
    quoted = string[0]
    is_our_placeholder = string["full_name"] or quoted[1:-1] in secrets
    if is_our_placeholder or not looks_templated(quoted):
        return quoted
    return re.sub(TEMPLATE_SIGNS, lambda sign: f"\\u{ord(sign[0]):04x}", quoted)


def _body(queue: Definition) -> Fields:
    name = full_name(queue.project or "${PROJECT_ID}", queue.location or "${LOCATION}", queue.name)
    state = {"state": "PAUSED"} if queue.is_paused else {}
    return {"name": name, **queue.fields, **state}


def write(queues: Sequence[Definition]) -> Iterator[str]:
    escaped = partial(_escaped, {*secrets_of(queues)})
    yield re.sub(_STRING, escaped, json.dumps([*map(_body, queues)], indent=2))
