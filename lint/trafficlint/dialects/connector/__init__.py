"""Config Connector's Kubernetes objects."""

import os
from collections.abc import Iterable

from trafficlint.dialects.dialect import Context, Dialect, matches
from trafficlint.dialects.document import Document, Unmodelled
from trafficlint.model.resource import Resource
from trafficlint.source import DATA, JSON, YAML, Source, Syntax
from trafficlint.tree import Node

KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml")
_API_VERSION = r"""(?m)^[^#\n]*apiVersion["']?\s*:\s*["']?\w+\.cnrm\.cloud\.google\.com/"""


def object_kind(terraform_type: str) -> str:
    """In lower case: ComputeURLMap is google_compute_url_map."""
    return terraform_type.removeprefix("google_").removeprefix("cloud_").replace("_", "")


def object_kinds(kind: type[Resource]) -> list[str]:
    return [object_kind(each.name) for each in kind.terraform_types]


def _hint(kind: type[Resource]) -> str:
    names = "|".join(object_kinds(kind))
    return names and rf"""kind["']?\s*:\s*["']?(?i:{names})"""


def _claims(path: str, syntax: Syntax, head: bytes) -> bool:
    return syntax in DATA and b".cnrm." in head and matches(_API_VERSION, head)


def _load(source: Source, context: Context, kind: type[Resource] | None) -> Document:
    from trafficlint.dialects.connector.load import load_objects

    return load_objects(source, context)


def _schemas_in(document: Node) -> Iterable[tuple[str, Node]]:
    from trafficlint.dialects.connector.objects import objects_in

    return [(each.schema, each.spec) for each in objects_in([document]) if each.schema]


def _is_data(path: str) -> bool:
    return path.endswith((".yaml", ".yml", ".json"))


def _surroundings(ours: list[str], paths: list[str], context: Context) -> Iterable[Unmodelled]:
    objects = [path for path in ours if _is_data(path) and _claims(path, YAML, context.head(path))]
    listings = [path for path in paths if os.path.basename(path) in KUSTOMIZATIONS]
    if not (objects or listings):
        return ()
    from trafficlint.dialects.connector.surroundings import surroundings

    grants = [
        path for path in paths if objects and _is_data(path) and b"iam.cnrm." in context.head(path)
    ]
    return surroundings(objects, listings, grants, context)


DIALECT = Dialect(
    "Config Connector",
    files={".yaml": YAML, ".yml": YAML, ".json": JSON},
    claims=_claims,
    hint=_hint,
    load=_load,
    schemas_in=_schemas_in,
    surroundings=_surroundings,
)
