"""Documents that one likely mistake keeps from being recognised."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.dialects.api import recognise
from trafficlint.dialects.api.recognise import KEYS
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.kinds.url_map import UrlMap
from trafficlint.tree import Node
from trafficlint.wording import closest, quote

# No resource has more, and each key is compared with every signature.
_MOST_KEYS = 60
_MAP_KINDS = ["compute#urlMap"]
_SIGNATURE_KEYS = [key for own, shared in KEYS.values() for key in own | shared if "_" not in key]


class NearMiss(NamedTuple):
    kind: recognise.Kind
    # As a clause that follows "but".
    cause: str


def _is_foreign(node: Node) -> bool:
    """Whether it says, or plainly shows, that it is something else."""
    return (
        not node.fields
        or bool(node["apiVersion"])
        or "#" in (node["kind"].text or "")
        or recognise.is_a_neighbour(node)
    )


def near_miss(document: Node) -> NearMiss | None:
    if cause := _misplaced_queues(document):
        return NearMiss(QueueFile, cause)
    fields = document.fields
    if "apiVersion" in fields or len(fields) > _MOST_KEYS:
        return None
    meant = {key: name for key in fields if (name := closest(key, _SIGNATURE_KEYS, cutoff=0.9))}
    wrong = [key for key, name in meant.items() if key != name]
    # A `kind` with a # is one of Google's, and is believed.
    declared = document["kind"].text or "#"
    has_odd_kind = "#" not in declared or bool(closest(declared, _MAP_KINDS, cutoff=0.9))
    mended = {meant.get(key, key): node for key, node in fields.items()}
    if has_odd_kind:
        del mended["kind"]
    kind = recognise.kind_of(document.holding(mended)) if wrong or has_odd_kind else None
    cause = "has no link that shows it"
    if wrong:
        cause = f"has {quote(wrong[0])} for `{meant[wrong[0]]}`"
    elif has_odd_kind:
        cause = f"has the `kind` {quote(declared)}"
    if kind is None and recognise.is_bare_map(mended.keys()):
        kind = UrlMap
    return NearMiss(kind, cause) if kind else None


def _is_entry(node: Node) -> bool:
    if not (recognise.is_queue_entry(node) or node["mode"].text == "pull"):
        return False
    # Other tools have a `bucket_size` or a `mode` too, but not a rate such as 5/s.
    has_rate = "/" in (node["rate"].text or "")
    share = recognise.known_share(node, recognise.queue_entry_shape())
    return share >= 0.5 if has_rate else share == 1 and bool(node["name"])


def _is_called_queue_yaml(document: Node) -> bool:
    """Under that name, a list with App Engine's rate or only its keys is enough."""
    if not os.path.basename(document.source.path).startswith("queue.y"):
        return False
    lists = [node for key, node in document.fields.items() if closest(key, ["queue"])]
    return len(document.fields) == 1 and any(
        recognise.has_only_queue_keys(node.span.text) for node in lists
    )


def _misplaced_queues(document: Node) -> str | None:
    """queue.yaml's entries, anywhere but in a list under `queue`."""
    for key, node in [*document.fields.items()][:_MOST_KEYS]:
        inner = [node, *node.items[:20], *node.fields.values()][:40]
        if closest(key, ["queue"]) and any(map(_is_entry, inner)):
            return f"has {quote(key)} for `queue`" if key != "queue" else "lacks a dash or a `name`"
    if _is_called_queue_yaml(document):
        return "has no entry with a `name` under `queue`"
    entries = [node for node in (document, *document.items[:20]) if len(node.fields) > 1]
    return "has a queue outside `queue`" if any(map(_is_entry, entries)) else None


def strays_among(documents: list[Node], recognised: list[Node]) -> Iterator[Node]:
    """The documents and list entries that were not recognised, though others beside them were."""
    known = {id(node) for node in recognised}
    lists = [node for document in documents for node in (document, *document.fields.values())]
    for siblings in (documents, *(node.items for node in lists if node.is_list)):
        if any(id(node) in known for node in siblings):
            others = (node for node in siblings if id(node) not in known)
            yield from (node for node in others if not _is_foreign(node))
