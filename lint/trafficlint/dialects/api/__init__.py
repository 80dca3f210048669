"""YAML and JSON as Google's APIs, gcloud's import and App Engine take them."""

import os
import re
from collections.abc import Sequence

from trafficlint.dialects.dialect import Context, Dialect
from trafficlint.dialects.document import Document
from trafficlint.kinds import KINDS
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Origin, Resource, Traits
from trafficlint.source import JSON, YAML, Source
from trafficlint.tree import Node
from trafficlint.wording import snake_case

YAML_BODY = Traits(is_verbatim=True, is_imported=True)
JSON_BODY = Traits(is_verbatim=True)
RESOURCE_PATH = (
    r"(?:backend(?:Service|Bucket)|urlMap|[hH]ealthCheck|instanceGroup|networkEndpointGroup"
    r"|cryptoKey)s/|target\w+Proxies/"
)
_TEMPLATES = ["", *".template .tmpl .tpl .tftpl .j2 .jinja .jinja2 .in .dist".split()]


def hint(kind: type[Resource]) -> str:
    own, shared, _, _, pattern = kind.signature
    written = f"{own} {shared}".split()
    keys = "|".join(dict.fromkeys([*written, *map(snake_case, written)]))
    # Compute's links are in every file that refers to the resource, so its `kind` serves better.
    links = [] if pattern else [f"/{collection}/" for collection in kind.collections]
    names = [f"(?i:{name})" for name in kind.api_kinds()] or links
    return "|".join(filter(None, (keys and rf"""(?:{keys})[\\"']*\s*:""", *names, pattern)))


def _loose_hint() -> str:
    signatures = [kind.signature for kind in KINDS.values()]
    keys = (
        key for each in signatures for key in f"{each.own} {each.shared} {each.telling}".split()
    )
    spellings = "|".join(
        dict.fromkeys(re.sub("_|(?<=[a-z])(?=[A-Z])", "[_-]?", key).lower() for key in keys)
    )
    signs = r"/locations/[^/\s]+/que|\w#[a-z]+[A-Z]|mode\W+pull|(?m:^queues:\s+- name:)"
    return rf"""(?i:{spellings})["']?\s*:|{RESOURCE_PATH}|{signs}"""


def is_app_engine_queue_file(path: str) -> bool:
    if not path.endswith((f"{os.sep}queue.yaml", f"{os.sep}queue.yml")):
        return False
    folder = os.path.dirname(path)
    return any(os.path.exists(os.path.join(folder, name)) for name in ("app.yaml", "app.yml"))


def _origin(source: Source, context: Context) -> Origin:
    return Origin(JSON_BODY if source.syntax is JSON else YAML_BODY, context.facts_for(source.path))


def _load_handlers(source: Source, context: Context) -> Sequence[Resource]:
    from trafficlint.dialects.api.data import handlers_in

    return handlers_in(source, _origin(source, context))


def _load(source: Source, context: Context, kind: type[Resource] | None) -> Document:
    from trafficlint.dialects.api.data import load_file

    kind = kind or (QueueFile if is_app_engine_queue_file(source.path) else None)
    return load_file(source, _origin(source, context), kind)


def _looks_ours(start: Source, facts: Facts) -> bool:
    from trafficlint.dialects.api.data import starts_as_ours

    return is_app_engine_queue_file(start.path) or starts_as_ours(start, facts)


def _schemas_in(document: Node) -> list[tuple[str, Node]]:
    from trafficlint.dialects.api.recognise import find_resources, is_queue_yaml

    path = document.source.path
    if is_app_engine_queue_file(path) or is_queue_yaml(document, os.path.basename(path)):
        return [(QueueFile.kind, document)]
    return [(kind.kind, node) for kind, node in find_resources(document)]


DIALECT = Dialect(
    "API",
    files={
        suffix + template: syntax
        for suffix, syntax in ((".yaml", YAML), (".yml", YAML), (".json", JSON))
        for template in _TEMPLATES
    },
    claims=lambda path, syntax, head: True,
    hint=hint,
    loose_hint=_loose_hint,
    load=_load,
    load_handlers=_load_handlers,
    insists_on=is_app_engine_queue_file,
    looks_ours=_looks_ours,
    schemas_in=_schemas_in,
    spells_out_names=True,
)
