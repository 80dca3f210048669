"""A Kubernetes object's identity at Google, and how a reference finds an object by its name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from trafficlint import bundled
from trafficlint.dialects.api.data import documents_in
from trafficlint.dialects.connector import object_kind
from trafficlint.dialects.dialect import Context
from trafficlint.dialects.terraform import provider
from trafficlint.model.nearest import distance
from trafficlint.model.reference import reference_in
from trafficlint.sequences import all_least, grouped
from trafficlint.shape.schema import SUFFIX
from trafficlint.tree import Node, Text, Unknown, digest, join

_GROUP = ".cnrm.cloud.google.com/"
_PROJECT = "cnrm.cloud.google.com/project-id"
_SCHEMAS = "config-connector"
TYPE_NAMES = {object_kind(name): name for name in provider.TYPES}
# Terraform has a global and a regional type where Config Connector has a `location`.
_GLOBAL, _REGIONAL = "google_compute_global_", "google_compute_region_"


@cache
def kinds_with_schemas() -> set[str]:
    names = os.listdir(os.path.join(bundled.SCHEMAS, _SCHEMAS))
    return {name.removesuffix(SUFFIX) for name in names}


class Object:
    """A Kubernetes object of one of Config Connector's kinds."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.kind = str(node["kind"].text).lower()
        self.spec = spec = node["spec"]
        metadata = node["metadata"]
        self.object_name = metadata["name"].partial_text
        self.namespace = metadata["namespace"].text
        self.name = spec["resourceID"] or metadata["name"]
        self.location = spec["location"] or spec["region"]
        # Failing these it is the namespace's, which only the cluster knows for certain.
        given = metadata["annotations"][_PROJECT]
        project = spec["projectRef"]["external"] if spec["projectRef"] else given
        self.project = reference_in(project).name
        self.schema = f"{_SCHEMAS}/{self.kind}" if self.kind in kinds_with_schemas() else None

    @property
    def type_name(self) -> str:
        """The Terraform type that it stands for."""
        name = TYPE_NAMES[self.kind]
        location = self.location.partial_text
        # A location that is filled in later is nearly always a region.
        prefix = _GLOBAL if location in (None, "global") else _REGIONAL
        other = name.replace("google_compute_", prefix)
        is_zonal = provider.TYPES[name].scope == "zones"
        return other if other in provider.TYPES and not is_zonal else name

    @property
    def link(self) -> Text:
        name = self.name.partial_text or Unknown.named("its name")
        return provider.TYPES[self.type_name].link(name, self.project, self.location.partial_text)


def objects_in(documents: Iterable[Node]) -> Iterator[Object]:
    """Those of the kinds that are read or named. `kubectl get` puts them in a List."""
    for document in documents:
        for node in (document, *document["items"].items):
            is_connector = _GROUP in (node["apiVersion"].text or "")
            if is_connector and str(node["kind"].text).lower() in TYPE_NAMES:
                yield Object(node)


class Index:
    """The project's objects. A file is parsed only if it has the kind and the name asked for."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._paths_by_word: dict[str, list[str]] | None = None
        self._objects: dict[str, dict[tuple[str, Text | None], list[Object]]] = {}

    def forget(self, path: str) -> None:
        self._paths_by_word = None
        self._objects.pop(path, None)

    def note(self, path: str, objects: Iterable[Object]) -> None:
        self._objects[path] = grouped(((each.kind, each.object_name), each) for each in objects)

    def _paths_with(self, word: str) -> list[str]:
        if self._paths_by_word is None:
            self._paths_by_word = defaultdict(list)
            for source in filter(None, map(self._context.source, self._context.files())):
                if _GROUP in source.text:
                    words = re.findall(r"""(?:name|kind)["']?\s*:\s*["']?([\w.-]+)""", source.text)
                    for each in {*map(str.lower, words)}:
                        self._paths_by_word[each].append(source.path)
        return self._paths_by_word.get(word.lower(), [])

    def _named(self, path: str, kind: str, name: Text) -> list[Object]:
        if path not in self._objects:
            source = self._context.source(path)
            variables = self._context.facts_for(path).variables
            documents = documents_in(source, variables) if source else []
            self.note(path, objects_in(documents))
        return self._objects[path].get((kind, name), [])

    def link_to(self, kind: str, name: Text, namespace: str | None, path: str) -> Text:
        """The link of the nearest such object. One that is not here is taken to keep its name."""

        def candidates(paths: Iterable[str]) -> list[Object]:
            named = (each for file in paths for each in self._named(file, kind, name))
            return [each for each in named if not namespace or each.namespace in (None, namespace)]

        word = name if isinstance(name, str) else kind
        found = candidates([path]) or candidates(self._paths_with(word))
        # A Kustomize patch has the name too, but need not say where the resource is.
        found = [each for each in found if each.location] or found
        nearest = all_least(found, lambda each: distance(path, each.node.source.path))
        links = [*dict.fromkeys(each.link for each in nearest)]
        if len(links) > 1:
            return Unknown.named(f"which {name} is meant", origin=digest(links))
        collection = provider.TYPES[TYPE_NAMES[kind]].collection
        return links[0] if links else join([collection, "/", name])
