"""The `run` steps of a GitHub workflow or composite action."""

import os
import re
from collections.abc import Mapping

from trafficlint.dialects.document import unread
from trafficlint.dialects.gcloud.commands import OUR_COMMANDS
from trafficlint.dialects.gcloud.hosts.scalars import mark_as_shell, scalar
from trafficlint.dialects.gcloud.hosts.text import replaced
from trafficlint.dialects.gcloud.paths import HERE, TOP
from trafficlint.dialects.gcloud.run import RunCondition, ShellFile, ShellRun
from trafficlint.dialects.gcloud.values import Value, known, plain, split, text_of
from trafficlint.tree import Node, Text, Unknown, digest

_EXPRESSION = re.compile(r"(?s)\$\{\{((?:(?!\}\}|\$\{\{).)*+)\}\}")
_REFERENCE = re.compile(r"\b(env|inputs|matrix|needs|steps)\b(?:\.([\w-]+))?")
_FOLDERS = {"github.workspace": TOP, "github.action_path": HERE}
_SETS_PROJECT = r"google-github-actions/(?:auth|setup-gcloud)@"
_ENVIRONMENT_FILE = "GITHUB_ENV"
# A step with none of our commands may still write what a later one reads.
_MAY_WRITE = re.compile(r"GITHUB_ENV|>|\btee\b|\.(?:ya?ml|json)\b")


def run_jobs(file: ShellFile, root: Node) -> None:
    listed = {"action": root["runs"]} if root["runs"].is_mapping else root["jobs"].fields
    for name, node in listed.items():
        job = _Job(file, root, node)
        for step in job.steps:
            mark_as_shell(step["run"])
            job.note_unread(step)
        if any(map(job.matters, job.steps)):
            job.run(file.start(name))


def _added_variables(added: Value, text: str, variables: Mapping[str, Value]) -> dict[str, Value]:
    """What a step hands on to later ones."""
    found = {}
    for line in split(added, r"\r?\n"):
        name, *value = split(line, "=", 1)
        if value and (variable := known(name)):
            found[variable] = value[0]
        elif text_of(line):
            # Lines that only a run can show may set any variable that the step could mean.
            writers = (each for each in text.splitlines() if _ENVIRONMENT_FILE in each)
            named = [re.findall(r"(?<![\w$])(\w+)(?:=|<<)", each) for each in writers]
            names = [name for each in named for name in each] if all(named) else [*variables]
            for each in filter(lambda name: not name.startswith("GITHUB_"), names):
                origin = digest(text_of(added), text_of(variables.get(each, ())))
                found[each] = plain(Unknown.named(f"${each}", origin=origin))
            break
    return found


class _Job:
    def __init__(self, file: ShellFile, root: Node, job: Node) -> None:
        self.file = file
        self.root = root
        self.job = job
        self.steps = job["steps"].items

    def matters(self, step: Node) -> bool:
        return self.file.matters(plain(step["run"].text or ""))

    def setting(self, step: Node, key: str) -> Node:
        return step[key] or self.job["defaults"]["run"][key] or self.root["defaults"]["run"][key]

    def is_bash(self, step: Node) -> bool:
        default = "pwsh" if "windows" in str(self.job["runs-on"].plain()).lower() else "bash"
        return bool(re.match(r"(\S*/)?(ba|z)?sh\b", self.setting(step, "shell").text or default))

    def note_unread(self, step: Node) -> None:
        title, help = "this gcloud command", "run it in a step whose shell is bash"
        for node in (*step["with"].fields.values(), *([] if self.is_bash(step) else [step["run"]])):
            if node.text and re.search(OUR_COMMANDS, node.text):
                self.file.documents.append(unread(node.key_span, title, help, node.text))

    def run(self, shell: ShellRun) -> None:
        variables = {"GITHUB_WORKSPACE": plain(TOP), "GITHUB_ACTION_PATH": plain(HERE)}
        variables[_ENVIRONMENT_FILE] = plain(Unknown.named(f"${_ENVIRONMENT_FILE}"))
        shell.written_to(_ENVIRONMENT_FILE)
        for holder in (self.root, self.job):
            variables |= self.environment(holder, variables)
        if condition := self.job["if"]:
            shell.depend_on(self.origin(str(condition.value), variables))
        for step in self.steps:
            if re.match(_SETS_PROJECT, step["uses"].text or "") and step["with"]["project_id"]:
                project = self.filled(scalar(step["with"]["project_id"]), variables)
                variables["CLOUDSDK_CORE_PROJECT"] = project
            if self.matters(step):
                break
        steps = [step for step in self.steps if step["run"].text and self.is_bash(step)]
        # One condition alone leaves no alternative to show.
        has_choice = sum(self.matters(step) for step in steps if step["if"]) > 1
        for step in steps:
            text, matters = str(step["run"].text), self.matters(step)
            if not (matters or _MAY_WRITE.search(text)):
                continue
            own = variables | self.environment(step, variables)
            folder = self.setting(step, "working-directory")
            start = text_of(self.filled(scalar(folder), own)) if folder else "."
            origin = self.origin(str(step["if"].value), own) if step["if"] else ""
            conditions = [RunCondition(origin)] if origin else []
            if origin and matters and not has_choice:
                shell.depend_on(conditions.pop().digest)
            shell.run(self.filled(scalar(step["run"]), own), own, start, conditions)
            variables |= _added_variables(shell.written_to(_ENVIRONMENT_FILE), text, variables)

    def environment(self, holder: Node, outer: Mapping[str, Value]) -> dict[str, Value]:
        written = holder["env"].fields
        return {name: self.filled(scalar(node), outer) for name, node in written.items()}

    def filled(self, value: Value, variables: Mapping[str, Value]) -> Value:
        """`${{ env.NAME }}` is followed. Any other expression is unknown."""
        return replaced(value, _EXPRESSION, lambda match: self._value(match[1].strip(), variables))

    def _value(self, expression: str, variables: Mapping[str, Value]) -> Value:
        context, _, name = expression.partition(".")
        if context == "env" and name in variables:
            return variables[name]
        text: Text | None = self.file.given.get(expression, _FOLDERS.get(expression))
        if text is None:
            # Any more than a name may hold a secret.
            shown = expression if re.fullmatch(r"[\w.-]{1,80}", expression) else "..."
            text = Unknown.named(f"${{{{ {shown} }}}}", origin=self.origin(expression, variables))
        return plain(text)

    def origin(self, expression: str, variables: Mapping[str, Value]) -> str:
        references = _REFERENCE.findall(expression)
        used = (self._source_of(context, name, variables) for context, name in references)
        return digest(expression.split(), [*used])

    def _source_of(self, context: str, name: str, variables: Mapping[str, Value]) -> object:
        if context == "env":
            return text_of(variables[name]) if name in variables else None
        if context == "inputs":
            return self._input(name)
        if context == "matrix":
            matrix = self.job["strategy"]["matrix"]
            listed = [matrix[name], matrix["include"], matrix["exclude"]] if name else [matrix]
            text = repr([node.plain() for node in (listed if matrix.is_mapping else [matrix])])
            others = re.findall(r"needs\.([\w-]+)", text)
            return text, [self.root["jobs"][other].plain() for other in others]
        if context == "needs":
            return self.root["jobs"][name].plain(), self.root["env"].plain()
        steps = [step.plain() for step in self.steps if step["id"].text == name]
        used = sorted(variables.keys() & re.findall(r"\w+", repr(steps)))
        return steps, [text_of(variables[each]) for each in used]

    def _input(self, name: str) -> object:
        """Its declaration, and what the project's other workflows pass for it."""
        holders = [self.root, *self.root["on"].fields.values()]
        defaults = [each["inputs"][name]["default"].plain() for each in holders]
        folder, own_name = os.path.split(self.file.source.path)
        used_as = os.path.basename(folder) if own_name.startswith("action.") else own_name
        reader = self.file.reader
        pipelines = filter(None, map(reader.project.source, reader.mentions.pipelines))
        callers = [source for source in pipelines if used_as in source.text]
        line = re.compile(rf"(?m)^[ \t]*{re.escape(name)}:(.*)")
        passed = [value.strip() for source in callers for value in line.findall(source.text)]
        return [default for default in defaults if default is not None], passed
