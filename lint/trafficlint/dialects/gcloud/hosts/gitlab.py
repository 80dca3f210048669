"""The scripts of a GitLab pipeline."""

import re
from collections.abc import Iterator, Mapping

from trafficlint.dialects.gcloud.hosts.scalars import scalar, script
from trafficlint.dialects.gcloud.hosts.text import replaced
from trafficlint.dialects.gcloud.paths import TOP
from trafficlint.dialects.gcloud.run import ShellFile
from trafficlint.dialects.gcloud.values import Value, as_default, joined, plain, steps_for, text_of
from trafficlint.tree import ABSENT, Node, Unknown, digest

_SCRIPTS = ("before_script", "script", "after_script")
_NOT_JOBS = ("cache", "default", "image", "include", "services", "stages", "variables", "workflow")
_CONDITIONS = ("rules", "only", "except", "when")
_VARIABLE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)\})")
_INPUT = re.compile(r"\$\[\[\s*+([\w.-]*+)[^\]\n]*+\]\]")
# GitLab's own limits on `extends` and `!reference` are about this.
_DEEPEST = 11


class _Pipeline:
    def __init__(self, file: ShellFile, documents: list[Node]) -> None:
        self.file = file
        self.root, self.header = documents[-1], documents[0]["spec"]
        self._scripts: dict[int, Value] = {}
        self._spend = file.budget.spend

    def lineage(self, job: Node, depth: int = 0) -> list[Node]:
        """The jobs that it extends, and then itself."""
        self._spend(2)
        names = (job["extends"].items or [job["extends"]]) if depth < _DEEPEST else []
        parents = (self.root[name.text] for name in names if name.text)
        return [*(each for parent in parents for each in self.lineage(parent, depth + 1)), job]

    def _resolved(self, node: Node) -> Node:
        if not node.source.text.startswith("!reference", node.start):
            return node
        target = self.root
        for key in node.items:
            target = target[str(key.value)]
        return target

    def lines(self, node: Node, depth: int = 0) -> Iterator[Value]:
        node = self._resolved(node)
        self._spend(1 + len(node.text or "") // 64)
        if node.text:
            if node.start not in self._scripts:
                self._scripts[node.start] = replaced(script(node), _INPUT, self._input)
            yield self._scripts[node.start]
        elif depth < _DEEPEST:
            for item in node.items:
                yield from self.lines(item, depth + 1)

    def _input(self, match: re.Match[str]) -> Value:
        declared = self.header["inputs"][match[1].removeprefix("inputs.")]["default"].plain()
        unknown = Unknown.named(f"$[[{match[1]}]]", origin=digest(match[0].split(), declared))
        return plain(self.file.given.get(match[1], unknown))

    def section(self, lineage: list[Node], key: str) -> list[Value]:
        holders = [*reversed(lineage), self.root["default"], self.root]
        return [*self.lines(next((each[key] for each in holders if each[key]), ABSENT))]

    def variables(self, lineage: list[Node]) -> dict[str, Value]:
        written: dict[str, Value] = {"CI_PROJECT_DIR": plain(TOP)}
        for holder in (self.root, *lineage):
            for name, node in self._resolved(holder["variables"]).fields.items():
                value = scalar(node["value"] if node.is_mapping else self._resolved(node))
                value = replaced(value, _INPUT, self._input)
                written[name] = as_default(value) if holder is self.root else value
        # Rules and a matrix give other values on some runs.
        choosers = [self.root["workflow"]["rules"]]
        choosers += (each[key] for each in lineage for key in ("rules", "parallel"))
        origin = digest([each.plain() for each in choosers])
        for node in (node for each in choosers for node in each.walk()):
            if node.key.isupper():
                earlier = text_of(written.get(node.key, plain("")))
                unknown = Unknown.named(f"${node.key}", origin=digest(origin, earlier))
                written[node.key] = plain(unknown)
        written |= {name: plain(text) for name, text in self.file.given.items() if name in written}
        return {name: self._expanded(name, written, ()) for name in written}

    def _expanded(self, name: str, written: Mapping[str, Value], outer: tuple[str, ...]) -> Value:
        if name not in written or name in outer:
            return plain(self.file.given.get(name, Unknown.named(f"${name}")))

        def inner(match: re.Match[str]) -> Value:
            used = match[1] or match[2]
            return self._expanded(used, written, (*outer, name)) if used else plain("$")

        value = replaced(written[name], _VARIABLE, inner)
        self._spend(2 * steps_for(value))
        return value


def run_jobs(file: ShellFile, documents: list[Node]) -> None:
    pipeline = _Pipeline(file, documents)
    fields = pipeline.root.fields
    listed = {name: job for name, job in fields.items() if name not in _NOT_JOBS and job.is_mapping}
    used: set[int] = set()
    # A hidden job counts only for the lines that no other job takes from it.
    for name in sorted(listed, key=lambda name: name.startswith(".")):
        lineage = pipeline.lineage(listed[name])
        before, main, after = (pipeline.section(lineage, key) for key in _SCRIPTS)
        lines = [line for line in (*before, *main, *after) if file.matters(line)]
        if not lines or (name.startswith(".") and all(line[0].start in used for line in lines)):
            continue
        used.update(line[0].start for line in lines)
        shell, variables = file.start(name), pipeline.variables(lineage)
        if rules := [each[key].plain() for each in lineage for key in _CONDITIONS if each[key]]:
            shell.depend_on(digest(rules))
        for process in filter(None, ([*before, *main], after)):
            shell.run(joined(process, "\n"), variables, ".")
