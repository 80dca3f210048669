"""Tell whether text that does not parse is ours, by the keys that `recognise` goes by."""

import re

from trafficlint.dialects.api import RESOURCE_PATH, recognise
from trafficlint.dialects.api.recognise import Kind, bare_key
from trafficlint.kinds.expectations import reads_as_expectations
from trafficlint.shape.schema import load_schema

_HOLDERS = {"items", "resource", "body", "task", *recognise.BY_COLLECTION}
# The other keys of a list reply, a request or an exported asset.
_BESIDE_HOLDERS = "kind id selfLink nextPageToken unreachables warning name parent assetType"
_TASKS_NAME = r"name\W+projects/\S+/(queues/|cmekConfig)"


def looks_ours(text: str, file_name: str = "") -> bool:
    if file_name.startswith("queue.y") and re.search(r"(?m)^queue:\s*[-\[][\s{]*name:", text):
        return True
    return any(map(_reads_as_ours, re.split(r"(?m)^---", text[:65536], maxsplit=50)))


def _keys_in(text: str) -> tuple[set[str], set[str]]:
    """The keys that may be a resource's own, and all of them."""
    # Between brackets, a key may follow another on its line even without quotes.
    is_flow = text.lstrip().startswith(("{", "[")) or re.search(r"(?m)^queue: *\[", text)
    inline = "" if is_flow else '(?=")'
    pattern = rf"""(?m)(?:^([ \t\[{{-]*+)|[{{,] ?{inline})["']?(\w+)["']?[ \t]*:"""
    keys = [key.groups() for key in re.finditer(pattern, text)]
    # A key in the middle of a line has no indent to show its depth.
    outermost = min((len(indent) for indent, _ in keys if indent is not None), default=0)
    top = {key for indent, key in keys if indent is None or len(indent) == outermost}
    every = {key for _, key in keys}
    is_wrapper = top & _HOLDERS and top <= {*_BESIDE_HOLDERS.split(), *_HOLDERS}
    return every if is_wrapper else top, every


def _reads_as_ours(text: str) -> bool:
    # A line of log text may come before JSON.
    if start := re.match(r"(?:[^\s{].*\n){1,5}?(?=[\[{]\s*[{\"])", text):
        text = text[start.end() :]
    top, every = _keys_in(text)
    if not every or "apiVersion" in every or every & recognise.OTHER_APIS:
        return False
    has_queues = "queue" in top or re.search(r"(?im)^queues?\b", text)
    if has_queues and re.search(r"(?m)^[ \t]*- *\w+:|\[", text) and "name" in every:
        if every & recognise.QUEUE_YAML_OWN or re.search(r"rate\W+.*/[smhd]\b|mode\W+pu", text):
            return True
        if "queue" in top:
            return recognise.has_only_queue_keys(text)
    is_settled = recognise.TELLING & {*map(bare_key, every)} or re.search(RESOURCE_PATH, text)
    for kind, (own, shared) in recognise.KEYS.items():
        blocks = top & shared
        if top & own or (blocks and (is_settled or _has_only_its_keys(kind, blocks, every))):
            return True
    return bool(
        recognise.is_bare_map(top)
        or re.search(r"(?m)^defaultService +\S*backend(Service|Bucket)s/", text)
        or ("kind" in top and re.search("|".join(recognise.API_KINDS), text))
        or (top & {"name", "queues"} and re.search(_TASKS_NAME, text))
        or reads_as_expectations(text)
    )


def _has_only_its_keys(kind: Kind, blocks: set[str], keys: set[str]) -> bool:
    """Whether the schema has every key, and some are fields of the given blocks."""
    shapes = [*load_schema(kind.kind).root.descendants()]
    known = {bare_key(key) for _, shape in shapes for key in shape.fields}
    wanted = {bare_key(block) for block in blocks - {"backends"}}
    inner = {
        bare_key(key)
        for path, shape in shapes
        if path and bare_key(path[0]) in wanted
        for key in shape.fields
    }
    written = {bare_key(key) for key in keys - _HOLDERS}
    return written <= known and not inner.isdisjoint(written - {"name"})
