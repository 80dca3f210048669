"""Tell by content what a YAML or JSON document is. Other tools' files must give nothing."""

import os
import re
from collections.abc import Iterator, Set

from trafficlint.dialects.api import RESOURCE_PATH
from trafficlint.kinds import KINDS
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.cmek_config import CmekConfig
from trafficlint.kinds.expectations import Expectations, is_expectations
from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.kinds.mesh import Gateway, Mesh
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.kinds.service_route import route_kind
from trafficlint.kinds.task import Task
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Resource
from trafficlint.shape.schema import Shape, load_schema
from trafficlint.source import JSON
from trafficlint.tree import Node
from trafficlint.wording import closest, snake_case

Kind = type[Resource]


def bare_key(key: str) -> str:
    return key.replace("_", "").lower()


API_KINDS = {name: kind for kind in KINDS.values() for name in kind.api_kinds()}
# The other APIs write no `kind`, but a full name.
BY_COLLECTION = {
    name: kind for kind in KINDS.values() if not kind.api_kinds() for name in kind.collections
}
KEYS = {
    kind: ({*kind.signature.own.split()}, {*kind.signature.shared.split()})
    for kind in KINDS.values()
}
TELLING = {bare_key(key) for kind in KINDS.values() for key in kind.signature.telling.split()}
_LOOKALIKES = [
    [{*keys.split()} for keys in kind.signature.lookalike]
    for kind in KINDS.values()
    if any(kind.signature.lookalike)
]
_QUEUE_YAML_TOP = {"queue", "total_storage_limit", "resume_paused_queues", "application"}
QUEUE_YAML_OWN = {"bucket_size", "retry_parameters", "max_concurrent_requests"}
# Keys of the Network Services and Network Security APIs, backend buckets and Cloud Scheduler.
OTHER_APIS = {"forwardingRules", "extensionChains", "authority", "httpRules", "customProvider"}
OTHER_APIS |= {"bucketName", "schedule"}
# A backend service has a `loadBalancingScheme` too, but none of these.
_FORWARDING_ONLY = {"IPAddress", "portRange", "ports", "allPorts", "target", "backendService"}
_WRAPPERS = ("resource", "body", "queue", "task")


def find_resources(node: Node, depth: int = 0) -> Iterator[tuple[Kind, Node]]:
    """One resource, an array of them, a list reply, or a request that wraps one."""
    if node.is_list and depth < 2:
        for item in node.items:
            yield from find_resources(item, depth + 1)
        return
    fields = node.fields
    if "apiVersion" in fields or not fields:
        return
    if kind := kind_of(node) or (Mesh if depth == 0 and _is_bare_mesh(node) else None):
        yield kind, node
        return
    for key in BY_COLLECTION:
        for item in node[key].items:
            if kind := _kind_by_name(item):
                yield kind, item
    scoped = [group for scope in node["items"].fields.values() for group in scope.fields.values()]
    for group in (node["items"], *scoped):
        if group.is_list:
            yield from find_resources(group, depth)
    # Any file may have a key called `body`, so a wrapper must be nearly all there is.
    for inner in (node["resource"]["data"], *(node[key] for key in _WRAPPERS)):
        kind = kind_of(inner) if inner.is_mapping else None
        if kind and (len(fields) <= 4 or inner["kind"]):
            yield kind, inner


def _is_bare_mesh(node: Node) -> bool:
    """Google's guides write only a name in mesh.yaml, so the file's own name has to tell."""
    is_so_called = re.search(r"(^|[-_.])mesh[-_.]", os.path.basename(node.source.path))
    is_id = node["name"].unknown or re.fullmatch(r"[a-z][a-z\d-]*", node["name"].text or "")
    return bool(is_so_called and is_id) and node.fields.keys() <= {"name", "description", "labels"}


def _kind_by_name(node: Node) -> Kind | None:
    name = reference_in(node["name"])
    if name.scope != "locations":
        return None
    # Batch, Cloud Run and Dataplex have tasks too, but not in queues.
    if name.collection == "tasks" and "/queues/" not in str(node["name"].value):
        return Task if node["httpRequest"] or node["appEngineHttpRequest"] else None
    # So do API Gateway and Secure Web Proxy have gateways.
    if name.collection == "gateways" and node["type"].text != "OPEN_MESH":
        return None
    return CmekConfig if name.name == "cmekConfig" else BY_COLLECTION.get(name.collection or "")


def kind_of(node: Node) -> Kind | None:
    if declared := node["kind"].text:
        return API_KINDS.get(declared) or _misspelt_kind(node, declared)
    if is_expectations(node):
        return Expectations
    name = reference_in(node["name"])
    if name.scope != "locations":
        return _kind_by_keys(node) or _kind_in_snake_case(node)
    # Other APIs' resources have such names too, so the keys count only after a typo in the name.
    collection = name.collection or ""
    has_typo = collection not in BY_COLLECTION and closest(collection, BY_COLLECTION)
    return _kind_by_name(node) or (_kind_by_keys(node) if has_typo else None)


def _kind_in_snake_case(node: Node) -> Kind | None:
    """Compute's REST API takes these keys, but so do Terraform's variables and Ansible's modules.

    So it must be JSON, have none but the kind's own keys, and link to another resource.
    """
    if node.source.syntax is not JSON or not any("_" in key for key in node.fields):
        return None
    if not node["name"] or not re.search(RESOURCE_PATH, node.span.text[:65536]):
        return None
    for kind in dict.fromkeys(API_KINDS.values()):
        names = load_schema(kind.kind).root.snake_case_names
        fields = {names.get(key, key): value for key, value in node.fields.items()}
        if fields.keys() <= {*names.values()} and _kind_by_keys(node.holding(fields)) is kind:
            return kind
    return None


def _misspelt_kind(node: Node, declared: str) -> Kind | None:
    """Google has kinds that are close to ours, so unless it is very close, the keys must agree."""
    if meant := closest(declared, API_KINDS, cutoff=0.97):
        return API_KINDS[meant]
    kind = _kind_by_keys(node)
    names = [name.partition("#")[2] for name in kind.api_kinds()] if kind else []
    bare = re.sub(r"(?i)^(\w+[#.])?(region)?", "", declared)
    return kind if closest(bare, names, cutoff=0.75) else None


def _kind_by_keys(node: Node) -> Kind | None:
    fields = node.fields
    if is_a_neighbour(node):
        return None
    kind: Kind | None = Gateway if node["type"].text == "OPEN_MESH" else route_kind(node)
    if kind and known_share(node, load_schema(kind.kind).root) > 1 / 2:
        return kind
    if "loadBalancingScheme" in fields and not _FORWARDING_ONLY.isdisjoint(fields):
        is_rule = known_share(node, load_schema(ForwardingRule.kind).root) > 2 / 3
        if is_rule and "backends" not in fields:
            return ForwardingRule
    for kind, (own, _) in KEYS.items():
        if not own.isdisjoint(fields) and known_share(node, load_schema(kind.kind).root) > 1 / 2:
            return kind
    for kind, (_, shared) in KEYS.items():
        if not shared.isdisjoint(fields) and _fits_shared_keys(node, kind, shared):
            return kind
    return None


def is_a_neighbour(node: Node) -> bool:
    """Whether it is another of Google's messages, which shares a key with one of ours."""
    keys = node.fields.keys()
    return bool(keys & OTHER_APIS or node["httpTarget"]["uri"]) or any(
        keys & signs and not keys & ours for signs, ours in _LOOKALIKES
    )


def known_share(node: Node, shape: Shape) -> float:
    known = shape.spellings
    strange = [key for key in node.fields if key not in known]
    if len(strange) <= 3:
        strange = [key for key in strange if not closest(key, known)]
    return 1 - len(strange) / len(node.fields) if node.fields else 1


def _fits_shared_keys(node: Node, kind: Kind, shared: set[str]) -> bool:
    """Other tools use these keys too, so what is under them must look like Google's."""
    shape = load_schema(kind.kind).root
    share = known_share(node, shape)
    if share < 0.5:
        return False
    blocks = []
    for key in shared & node.fields.keys():
        field = shape.fields[shape.aliases.get(key, key)]
        blocks += [(item, field.item or field) for item in node[key].items[:3] or [node[key]]]
    inner = [child for block, _ in blocks for child in block.fields.values()]
    texts = [str(n.value) for n in (*inner, *(block for block, _ in blocks)) if n.partial_text]
    if any(bare_key(child.key) in TELLING for child in inner):
        return True
    if any(re.search(RESOURCE_PATH, text) for text in (*texts, node["target"].text or "")):
        return kind is not CmekConfig or share == 1
    if share < 1 or not all(known_share(block, field) == 1 for block, field in blocks):
        return False
    if kind is UrlMap:
        return bool(node["name"] and node["defaultService"].unknown)
    if kind is BackendService:
        return len(inner) > 0 and bool(node["name"] or node["protocol"]) and not node["backends"]
    return len(inner) > 0 and (kind is not Task or any(child.key == "url" for child in inner))


def is_bare_map(keys: Set[str]) -> bool:
    """Whether these are the keys of a map with no routes, which may hold no link to know it by."""
    return {"name", "defaultService"} <= keys <= {"name", "defaultService", "description", "region"}


def has_only_queue_keys(text: str) -> bool:
    """Whether a list, however damaged, has named entries with none but queue.yaml's keys."""
    keys = {*re.findall(r"(?m)^[ \t-]*(\w+):", text)} - _QUEUE_YAML_TOP
    shapes = load_schema(QueueFile.kind).root.descendants()
    known = {key for _, shape in shapes for key in shape.fields}
    return len(keys) > 1 and "name" in keys and keys <= known and "-" in text


def queue_entry_shape() -> Shape:
    shape = load_schema(QueueFile.kind).root.fields["queue"].item
    assert shape is not None
    return shape


def is_queue_entry(entry: Node) -> bool:
    """Whether it has a key or a rate that only queue.yaml has."""
    has_rate = re.search(r"/[smhd]$", str(entry["rate"].value)) is not None
    return has_rate or not QUEUE_YAML_OWN.isdisjoint(entry.fields)


def is_queue_yaml(document: Node, file_name: str) -> bool:
    entries = [entry for entry in document["queue"].items if entry.is_mapping]
    fields = document.fields
    if "apiVersion" in fields or not any(entry["name"] for entry in entries):
        # With every entry commented out, a deploy pauses them all.
        has_empty_list = "queue" in fields and not document["queue"].value
        is_emptied = has_empty_list and file_name.startswith("queue.y")
        return (is_emptied or "total_storage_limit" in fields) and fields.keys() <= _QUEUE_YAML_TOP
    if any(map(is_queue_entry, entries)):
        return True
    keys = {key for entry in entries for key in entry.fields}
    return fields.keys() <= _QUEUE_YAML_TOP and (
        file_name.startswith("queue.y")
        or any(known_share(entry, queue_entry_shape()) == 1 for entry in entries)
        or any(snake_case(key) in ("rate_limits", "max_dispatches_per_second") for key in keys)
    )
