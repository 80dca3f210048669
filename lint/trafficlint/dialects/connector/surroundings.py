"""What decides Config Connector's resources from outside their specs. Only `diff` asks for it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from trafficlint.dialects.api.data import documents_in
from trafficlint.dialects.connector import KUSTOMIZATIONS
from trafficlint.dialects.connector.load import kind_in
from trafficlint.dialects.connector.objects import TYPE_NAMES
from trafficlint.dialects.dialect import Context
from trafficlint.dialects.document import Unmodelled, text_digest
from trafficlint.source import Source, Span
from trafficlint.tree import Node, digest

_LISTS = ("resources", "bases", "components")
_RENAMES = ("namePrefix", "nameSuffix", "namespace")
_EDITS = ("patches", "patchesJson6902", "patchesStrategicMerge", "replacements")
_NAMES_OURS = rf"(?i)\.cnrm\.|\b(?:{'|'.join(TYPE_NAMES)})\b"
_NAMESPACE = r"""(?m)^[^#\n]*?\bnamespace["']?: *["']?([^\s"',}]+)"""


class _Kustomizations:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._leads: dict[str, bool] = {}

    def leads_to_ours(self, path: str) -> bool:
        """Whether a file holds one of our objects, or a folder's kustomization takes one in."""
        if path not in self._leads:
            self._leads[path] = False
            inner = (self._context.source(os.path.join(path, name)) for name in KUSTOMIZATIONS)
            if kustomization := next(filter(None, inner), None):
                self._leads[path] = bool(self._listed(_tree(kustomization)))
            elif source := self._context.source(path):
                self._leads[path] = kind_in(source) is not None
        return self._leads[path]

    def _listed(self, tree: Node) -> list[str]:
        entries = (entry for key in _LISTS for entry in tree[key].items if entry.text)
        return sorted(str(entry.value) for entry in entries if self.leads_to_ours(_path_in(entry)))

    def _edits(self, tree: Node) -> Iterator[object]:
        for edit in (edit for key in _EDITS for edit in tree[key].items):
            name = edit if edit.text else edit["path"]
            file = self._context.source(_path_in(name)) if name.text else None
            text = file.text if file else ""
            if re.search(_NAMES_OURS, f"{edit.plain()} {text}".replace("\\n", " ")):
                yield edit.plain(), text_digest(text)

    def parts(self, source: Source) -> Iterator[Unmodelled]:
        """Images, labels and other tools' patches do nothing to ours."""
        tree = _tree(source)
        listed, edits = self._listed(tree), [*self._edits(tree)]
        if not (listed or edits):
            return
        annotations = tree["commonAnnotations"].fields
        settings = {key: node.value for key, node in annotations.items() if "cnrm." in key}
        content = digest(listed, edits, settings, [tree[key].value for key in _RENAMES])
        at, reason = Span(source, 0, 0), "Kustomize is not run"
        yield Unmodelled("the kustomization", at, content, reason, is_dormant=True)


def _path_in(entry: Node) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(entry.source.path), str(entry.value)))


def _tree(source: Source) -> Node:
    return next(iter(documents_in(source, {})), Node({}, source, 0, 0))


def _grants(source: Source) -> Iterator[Unmodelled]:
    """The IAM objects that are about one of ours."""
    for document in documents_in(source, {}):
        spec, kind = document["spec"], str(document["kind"].text)
        if kind.startswith("IAM") and str(spec["resourceRef"]["kind"].text).lower() in TYPE_NAMES:
            content, reason = digest(spec.plain()), "IAM is not modelled"
            yield Unmodelled(f"an {kind}", spec.place, content, reason, is_dormant=True)


def _namespaces(sources: Iterable[Source]) -> Iterator[Unmodelled]:
    """A namespace stands for a project, and decides which object a reference means."""
    by_folder: dict[str, dict[str, Span]] = defaultdict(dict)
    for source in sources:
        for match in re.finditer(_NAMESPACE, source.text):
            at = Span(source, *match.span(1))
            by_folder[os.path.dirname(source.path)].setdefault(match[1], at)
    for spans in by_folder.values():
        at, reason = [*spans.values()][-1], "only the cluster knows its project"
        yield Unmodelled("a namespace", at, digest(sorted(spans)), reason, is_dormant=True)


def surroundings(
    objects: list[str], listings: list[str], grants: list[str], context: Context
) -> Iterator[Unmodelled]:
    """The paths are those of files with objects, of kustomizations, and of IAM objects."""
    kustomizations = _Kustomizations(context)
    for source in filter(None, map(context.source, listings)):
        yield from kustomizations.parts(source)
    for source in filter(None, map(context.source, grants)):
        yield from _grants(source)
    yield from _namespaces(filter(None, map(context.source, objects)))
