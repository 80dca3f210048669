"""Regenerate the API schemas from Google's discovery documents, plus schema_overlay.toml.

Only names, types and enums are taken. The documents ship inside google-api-python-client, so to
take a newer revision, raise that pin. With --check, fail if the committed files are stale.
"""

import json
import re
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from trafficlint.kinds import KINDS
from trafficlint.kinds.mesh import NetworkResource
from trafficlint.model.resource import ComputeResource, Resource, TasksResource
from trafficlint.wording import snake_case

Json = dict[str, Any]

HERE = Path(__file__).parent
# Earlier versions win; later ones only add fields and enum values.
APIS = {
    ComputeResource: ("compute.v1", "compute.beta"),
    TasksResource: ("cloudtasks.v2", "cloudtasks.v2beta3", "cloudtasks.v2beta2"),
    NetworkResource: ("networkservices.v1", "networkservices.v1beta1"),
}


def discovery(version: str) -> Json:
    name = f"googleapiclient/discovery_cache/documents/{version}.json"
    path = distribution("google-api-python-client").locate_file(name)
    document: Json = json.loads(Path(str(path)).read_bytes())
    return document


class Generator:
    def __init__(self, documents: list[Json], overlay: Json) -> None:
        self.documents = documents
        self.overlay = overlay
        # The Tasks API also takes snake_case keys and enum numbers.
        self.is_tasks = documents[0]["name"] == "cloudtasks"
        self.definitions: Json = {}

    def message(self, names: list[str]) -> Json:
        merged: Json = {}
        for name in names:
            for document in self.documents:
                for key, field in document["schemas"].get(name, {}).get("properties", {}).items():
                    kept = merged.setdefault(key, {**field, "owner": name})
                    if "enum" in kept:
                        kept["enum"] = [*dict.fromkeys(kept["enum"] + field.get("enum", []))]
        properties = {
            key: self.field(field) | self.correction(field["owner"], key)
            for key, field in sorted(merged.items())
        }
        return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}

    def correction(self, owner: str, key: str) -> Json:
        patch = dict(self.overlay["fields"].get(owner, {}).get(key, {}))
        shared: Json = self.overlay["formats"][patch.pop("like")] if "like" in patch else {}
        return shared | patch

    def field(self, field: Json) -> Json:
        schema = self.value(field)
        if field.get("readOnly") or re.match(r"\[?Output only", field.get("description", ""), re.I):
            schema["readOnly"] = True
        return schema

    def value(self, field: Json) -> Json:
        if name := field.get("$ref"):
            if name not in self.definitions:
                self.definitions[name] = {}
                self.definitions[name] = self.message([name])
            return {"$ref": f"#/definitions/{name}"}
        if names := field.get("enum"):
            numbers = range(len(names)) if self.is_tasks else []
            types = ["string", "integer", "null"] if self.is_tasks else ["string", "null"]
            return {"type": types, "enum": [*names, *numbers, None]}
        if field["type"] == "any":
            return {}
        schema: Json = {"type": [field["type"], "null"]}
        for keyword in ("items", "additionalProperties"):
            if keyword in field:
                schema[keyword] = self.value(field[keyword])
        extra: Json = self.overlay["formats"].get(field.get("format"), {})
        return schema | extra


def add_snake_case(message: Json, pointer: str) -> None:
    for key in [*message["properties"]]:
        message["properties"].setdefault(snake_case(key), {"$ref": f"{pointer}/properties/{key}"})


def messages_of(kind: type[Resource], document: Json) -> list[str]:
    """The API's names for a kind: `compute#urlMap` gives UrlMap. queue.yaml has none."""
    names = [name.partition("#")[2] for name in kind.api_kinds()] or [kind.__name__]
    messages = (name[0].upper() + name[1:] for name in names)
    return [message for message in messages if message in document["schemas"]]


def generate() -> dict[str, str]:
    overlay = tomllib.loads((HERE / "schema_overlay.toml").read_text(encoding="utf-8"))
    documents = {version: discovery(version) for api in APIS.values() for version in api}
    texts = {}
    for name, kind in KINDS.items():
        versions = next((APIS[base] for base in APIS if issubclass(kind, base)), ())
        if not (versions and (roots := messages_of(kind, documents[versions[0]]))):
            continue
        generator = Generator([documents[version] for version in versions], overlay)
        root = generator.message(roots) | {"type": ["object"]}
        definitions = dict(sorted(generator.definitions.items()))
        if generator.is_tasks:
            add_snake_case(root, "#")
            for key, message in definitions.items():
                add_snake_case(message, f"#/definitions/{key}")
        revisions = {version: documents[version]["revision"] for version in versions}
        schema = {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "$comment": "Generated by scripts/generate_schemas.py. To change it, edit the overlay.",
            "title": f"Google Cloud {kind.noun}",
            "x-revisions": revisions,
            **root,
            "definitions": definitions,
        }
        texts[f"{name}.schema.json"] = render(schema)
    return texts


def render(schema: Json) -> str:
    """Indented, with each list of plain values on one line."""
    text = json.dumps(schema, indent=2)
    flat_list = r"\[\n\s+((?:.*,\n\s+)*?[^\n{]*)\n\s+\]"
    return re.sub(flat_list, lambda m: "[" + re.sub(r"\n\s+", " ", m[1]) + "]", text) + "\n"


def main() -> int:
    stale = []
    for name, text in generate().items():
        path = HERE.parent / "schemas" / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            stale.append(name)
            if "--check" not in sys.argv:
                path.write_text(text, encoding="utf-8", newline="\n")
    if stale and "--check" in sys.argv:
        print(f"stale: {', '.join(stale)}; run `make generate`")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
