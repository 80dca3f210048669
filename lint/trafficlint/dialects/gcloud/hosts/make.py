"""The recipes of a Makefile. Each goal is a job, with the targets that it needs before it."""

import re
from collections import ChainMap

from trafficlint.dialects.gcloud.hosts.make_variables import Scope, Variable
from trafficlint.dialects.gcloud.hosts.makefile import Makefile, RecipeLine
from trafficlint.dialects.gcloud.paths import HERE
from trafficlint.dialects.gcloud.run import ShellFile
from trafficlint.dialects.gcloud.values import (
    FlatText,
    Value,
    joined,
    opening,
    plain,
    split,
    text_of,
    words_in,
)
from trafficlint.sequences import reachable

_LINE = re.compile(r"[ \t@+-]*+((?:\\\n|[^\n])*+)\n?")
_SUB_MAKE = re.compile(r"make(?: +(?:-s|--no-print-directory|--silent|\w[^\s;&|<>'\"\\]*+))++ *")
_STEPS_PER_LINE = 8


class _Goal:
    """What making one goal runs, in order."""

    def __init__(self, makefile: Makefile, wanted: set[str]) -> None:
        self.makefile = makefile
        self.wanted = wanted
        # Each line, with the variables that it is given.
        self.commands: list[tuple[RecipeLine, dict[str, Value]]] = []
        self.reached: set[str] = set()
        # With what each target was made, which tells one plan from another.
        self.made: list[object] = []
        self._open: list[str] = []

    def make(
        self, name: str, inherited: dict[str, Variable], given: dict[str, Variable], done: set[str]
    ) -> None:
        """`given` are the variables on the command line."""
        makefile = self.makefile
        if name not in self.wanted or name in done:
            return
        done.add(name)
        self.reached.add(name)
        target = makefile.targets[name]
        inherited = inherited | target.variables
        self._open.append(name)
        with makefile.expander.deeper():
            for other in target.prerequisites:
                self.make(other, inherited, given, done)
            scope = ChainMap(given, inherited, makefile.variables)
            for line in _lines(makefile, name, scope):
                if sub_make := _sub_make(line.text):
                    goals, passed = sub_make
                    # A new Make starts afresh, but what is under way would only recur.
                    for goal in goals:
                        self.make(goal, {}, given | passed, {*self._open})
                else:
                    self._add(line, scope, given)
        self._open.pop()

    def _add(self, line: RecipeLine, scope: Scope, given: dict[str, Variable]) -> None:
        makefile, text = self.makefile, line.text
        names = scope if makefile.exports_all else {*makefile.exported, *given} & scope.keys()
        variables = {name: makefile.expander.lookup(name, scope) for name in names}
        makefile.expander.spend(len(variables) // 4)
        self.commands.append((line, variables))
        if makefile.file.matters(text):
            values = sorted((name, str(text_of(value))) for name, value in variables.items())
            self.made.append((text, *values))


def _lines(makefile: Makefile, name: str, scope: Scope) -> list[RecipeLine]:
    """Each text that gets a shell of its own."""
    automatic = {} if "%" in name else {"@": Variable(plain(name))}
    lines = []
    for text, conditions in makefile.targets[name].recipe:
        makefile.expander.spend(_STEPS_PER_LINE)
        flat = FlatText(makefile.expander.expand(text, scope.new_child(automatic)))
        matches = (match for match in _LINE.finditer(flat.text) if match[1].strip())
        lines += [RecipeLine(flat.between(*match.span(1)), conditions) for match in matches]
    if ".ONESHELL" in makefile.targets and len({each for _, each in lines}) == 1:
        return [RecipeLine(joined([text for text, _ in lines], "\n"), lines[0].conditions)]
    return lines


def _sub_make(text: Value) -> tuple[list[str], dict[str, Variable]] | None:
    """The goals and variables of a line that only runs Make again in the same folder."""
    if not _SUB_MAKE.fullmatch(FlatText(text).text):
        return None
    words = [split(word, "=", 1) for word in words_in(text)[1:] if opening(word)[:1] != "-"]
    goals = [str(text_of(word[0])) for word in words if len(word) == 1]
    return goals, {opening(word[0]): Variable(word[1]) for word in words if len(word) == 2}


def run_goals(file: ShellFile) -> None:
    makefile = Makefile(file)
    file.sourced.update(makefile.included - {file.source.path})
    names = [name for name in makefile.targets if not re.fullmatch(r"\.[A-Z_]+", name)]
    at_start = {**makefile.expander.evaluated}
    # For each target, those that have it as a prerequisite or run Make for it.
    users: dict[str, set[str]] = {}
    # Those whose recipes hold one of our commands, and those that only set variables.
    ours, setters = [], set()
    for name in names:
        target = makefile.targets[name]
        makefile.expander.evaluated = {**at_start}
        lines = _lines(makefile, name, makefile.variables.new_child(target.variables))
        sub_makes = filter(None, (_sub_make(line.text) for line in lines))
        for other in (*target.prerequisites, *(goal for goals, _ in sub_makes for goal in goals)):
            users.setdefault(other, set()).add(name)
        if any(file.matters(line.text) for line in lines):
            ours.append(name)
        elif makefile.expander.evaluated != at_start:
            setters.add(name)
    wanted = reachable(ours, lambda name: users.get(name, ()))
    worth_making = wanted | setters
    plans: set[object] = set()
    reached: set[str] = set()
    # A target that another needs is a goal of its own only in a cycle.
    for name in sorted((name for name in names if name in wanted), key=users.__contains__):
        if name in users and name in reached:
            continue
        makefile.expander.evaluated = {**at_start}
        plan = _Goal(makefile, worth_making)
        plan.make(name, {}, {}, set())
        reached |= plan.reached
        if (*plan.made,) not in plans:
            plans.add((*plan.made,))
            shell = file.start(name)
            for (text, conditions), variables in plan.commands:
                shell.run(text, variables, HERE, conditions)
