"""The steps of a Cloud Build configuration."""

import re
from itertools import pairwise

from trafficlint.dialects.gcloud.hosts.scalars import scalar, script
from trafficlint.dialects.gcloud.hosts.text import replaced
from trafficlint.dialects.gcloud.paths import START
from trafficlint.dialects.gcloud.run import ShellFile
from trafficlint.dialects.gcloud.values import (
    Value,
    as_default,
    joined,
    opening,
    plain,
    split,
    text_of,
)
from trafficlint.source import SHELL, Embedded
from trafficlint.syntax.expansion import Piece
from trafficlint.tree import Node, Unknown, digest, join

# Cloud Build leaves names in lower case, and `$(...)`, to the shell.
_SUBSTITUTION = re.compile(
    r"\$(?:\$|([A-Z_][A-Z\d_]*+)(?![a-z])|\{([A-Z_][A-Z\d_]*+)([:%#/^,][^}\n]{0,200})?\})"
)
# The images whose entry point is the program that they are named after.
_PROGRAMS = re.compile(r"(?:^|/)(gcloud|curl|bash)(?:-slim)?(?:[:@][^/]*)?$")
_ARGUMENTS = SHELL._replace(name="a list of arguments", special=r"""["'`$\\,\[\]{}]""")


class _Build:
    def __init__(self, file: ShellFile, root: Node) -> None:
        self.file = file
        self.root = root
        self._values: dict[str, Value] = {}

    def substitution(self, name: str) -> Value:
        if name not in self._values:
            node, given = self.root["substitutions"][name], self.file.given
            # This is also what a substitution that refers to itself finds.
            self._values[name] = plain(given.get(name, Unknown.named(f"${name}")))
            # An empty default stands for a value that the trigger gives.
            if not (name in given or node.absent or node.value == ""):
                self._values[name] = as_default(self.filled(scalar(node)))
        return self._values[name]

    def filled(self, value: Value) -> Value:
        return replaced(value, _SUBSTITUTION, self._replacement)

    def _replacement(self, match: re.Match[str]) -> Value:
        name, edit = match[1] or match[2], match[3]
        if name is None:
            return plain("$")
        value = self.substitution(name)
        origin = digest(text_of(value), edit)
        return plain(Unknown.named(f"${{{name}...}}", origin=origin)) if edit else value

    def variables(self, step: Node) -> dict[str, Value]:
        options, found = self.root["options"], {}
        mapping = step["automapSubstitutions"] or options["automapSubstitutions"]
        if mapping.flag:
            found = {name: self.substitution(name) for name in self.root["substitutions"].fields}
        for item in (*options["env"].items, *step["env"].items):
            name, *value = split(self.filled(scalar(item)), "=", 1)
            if value:
                found[opening(name)] = value[0]
        return found

    def shell_of(self, step: Node) -> Value | None:
        """The step as shell text."""
        if text := step["script"].text:
            is_shell = re.match(r"(?!\s*#!)|\s*#!.*\b(ba|da|z)?sh\b", text)
            return script(step["script"]) if is_shell else None
        arguments = step["args"]
        nodes = arguments.items
        if not nodes:
            return None
        image = _PROGRAMS.search(str(step["name"].value))
        program = step["entrypoint"].text or (image[1] if image else "")
        if re.fullmatch(r"(\S*/)?(ba|da|z)?sh", program or str(nodes[0].value)):
            for flag, string in pairwise(nodes):
                if re.fullmatch(r"-\w*c\w*", str(flag.value)):
                    return self.filled(script(string))
        # A waiver above the list covers all of it, as one above a command does.
        stretch = Embedded(arguments.key_end, arguments.end, _ARGUMENTS, is_folded=True)
        self.file.source.embedded.append(stretch)
        words = [_quoted(self.filled(scalar(node))) for node in nodes]
        if program:
            words.insert(0, (Piece(program, arguments.key_start, arguments.key_end),))
        return joined(words, " ")


def _quoted(value: Value) -> Value:
    start, end = value[0].start, value[-1].end
    return (Piece("'", start, start), *joined(split(value, "'"), "'\\''"), Piece("'", end, end))


def run_steps(file: ShellFile, root: Node) -> None:
    build = _Build(file, root)
    steps = [(step, text) for step in root["steps"].items if (text := build.shell_of(step))]
    shell = file.start()
    for step, text in steps:
        # The build's source is this file's folder, or one above it.
        folder = build.filled(scalar(step["dir"]))
        start = join([START, "/", text_of(folder)]) if text_of(folder) else None
        shell.run(text, build.variables(step), start)
