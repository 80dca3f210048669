"""A Makefile's rules and variables, as GNU Make reads them."""

import re
from collections import ChainMap, defaultdict
from itertools import takewhile
from typing import NamedTuple

from trafficlint.dialects.gcloud import conditions
from trafficlint.dialects.gcloud.hosts.make_variables import (
    MakeExpander,
    Scope,
    Variable,
    split_outside,
    stripped,
)
from trafficlint.dialects.gcloud.hosts.text import lines_of
from trafficlint.dialects.gcloud.paths import HERE, from_folder
from trafficlint.dialects.gcloud.run import RunCondition, ShellFile
from trafficlint.dialects.gcloud.values import (
    FlatText,
    Value,
    as_default,
    cut,
    joined,
    known,
    plain,
    split,
    text_of,
    words_in,
)
from trafficlint.limits import SCRIPT_FILES, keep_within
from trafficlint.source import SHELL, Embedded, Source
from trafficlint.syntax.expansion import Piece
from trafficlint.tree import Unknown, digest

_ASSIGNMENT = re.compile(
    r"\s*+(?P<words>(?:(?:export|override|private)\s++)*+)(?P<name>[\w.-]+?)\s*+"
    r"(?P<operator>:{0,3}=|[?+!]=)"
)
_DEFINITION = re.compile(
    r"\s*+(?P<words>(?:(?:export|override)\s++)*+)define\s++(?P<name>[\w.-]+)\s*+(?P<operator>\S*)"
)
_DIRECTIVE = re.compile(r"\s*+(else\s++)?(ifn?eq|ifn?def|else|endif|-?s?include|export)\b\s*+")


class RecipeLine(NamedTuple):
    text: Value
    conditions: tuple[RunCondition, ...]


class MakeTarget(NamedTuple):
    prerequisites: list[str]
    recipe: list[RecipeLine]
    variables: dict[str, Variable]


class _Block(NamedTuple):
    """The current arm of an `ifeq` or its like."""

    # What has to hold for it, of the tests that only a run can decide.
    conditions: tuple[RunCondition, ...] = ()
    is_skipped: bool = False
    # Whether it or an earlier arm passes its test for certain, so that no later one is taken.
    is_settled: bool = False


class Makefile:
    def __init__(self, file: ShellFile) -> None:
        self.file = file
        self.expander = MakeExpander(file)
        self.variables: Scope = ChainMap()
        self.exported: set[str] = set()
        self.exports_all = False
        self.targets: dict[str, MakeTarget] = defaultdict(lambda: MakeTarget([], [], {}))
        self.included: set[str] = {file.source.path}
        self._blocks: list[_Block] = []
        # The targets of the rule whose recipe is being read.
        self._current: list[str] = []
        self._read(file.source, 0)

    @property
    def _conditions(self) -> tuple[RunCondition, ...]:
        return (*(each for block in self._blocks for each in block.conditions),)

    def _read(self, source: Source, base: int) -> None:
        lines = lines_of(source, base)
        for first in lines:
            physical = [first]
            while str(physical[-1].text).endswith("\\") and (following := next(lines, None)):
                physical.append(following)
            self.expander.spend(len(self._blocks) // 8)
            is_skipped = any(block.is_skipped for block in self._blocks)
            if self._current and str(first.text).startswith("\t"):
                if not base:
                    source.embedded.append(Embedded(first.start + 1, physical[-1].end, SHELL))
                if not is_skipped:
                    self._add_recipe(joined([(_untabbed(line),) for line in physical], "\n"))
                continue
            line = FlatText(_logical(physical))
            if definition := _DEFINITION.match(line.text):
                inside = takewhile(lambda each: not re.match(r" *endef\b", str(each.text)), lines)
                body = joined([(each,) for each in inside], "\n") or plain("")
                if not is_skipped:
                    self._assign(definition, body, self.variables)
            elif not self._conditional(line) and not is_skipped:
                self._statement(line)

    def _add_recipe(self, text: Value) -> None:
        line = RecipeLine(text, self._conditions)
        self.expander.spend(len(self._current))
        for name in self._current:
            self.targets[name].recipe.append(line)

    def _conditional(self, flat: FlatText) -> bool:
        match = _DIRECTIVE.match(flat.text)
        if match is None or not match[2].startswith(("if", "else", "endif")):
            return False
        is_later_arm = bool(match[1]) or match[2] in ("else", "endif")
        earlier = self._blocks.pop() if is_later_arm and self._blocks else _Block()
        if match[2] == "endif":
            return True
        if earlier.is_settled:
            self._blocks.append(_Block(is_skipped=True, is_settled=True))
            return True
        failed = [each._replace(holds=False) for each in earlier.conditions]
        holds, origin = self._test(match[2], flat.after(match.end()))
        own = [RunCondition(origin)] if holds is None else []
        self._blocks.append(_Block((*failed, *own), holds is False, is_settled=holds is True))
        return True

    def _test(self, word: str, rest: Value) -> tuple[bool | None, str]:
        """Its answer, and a digest of what it asks."""
        if word == "else":
            return True, ""
        flat = FlatText(stripped(rest))
        if word.endswith("def"):
            sides = [self.expander.lookup(flat.text, self.variables), plain("")]
        else:
            if flat.text.startswith("("):
                written = split_outside(flat.between(1, len(flat.text) - 1), ",", 1)
            else:
                written = split(rest, "[\"']")[1::2]
            sides = [stripped(self.expander.expand(side, self.variables)) for side in written]
        texts = [*map(conditions.certain, sides)]
        origin = digest(word, [*map(text_of, sides)])
        if len(texts) != 2 or None in texts:
            return None, origin
        return (texts[0] == texts[1]) == (word in ("ifeq", "ifndef")), origin

    def _statement(self, flat: FlatText) -> None:
        if not flat.text.strip():
            return
        self._current = []
        if assignment := _ASSIGNMENT.match(flat.text):
            self._assign(assignment, stripped(flat.after(assignment.end())), self.variables)
        elif directive := _DIRECTIVE.match(flat.text):
            names = self._words(flat.after(directive.end()))
            if directive[2] == "export":
                self.exported.update(str(text_of(name)) for name in names)
                self.exports_all |= not names
            else:
                for name in names:
                    self._include(name)
        else:
            self._rule(flat.pieces)

    def _words(self, value: Value) -> list[Value]:
        return words_in(self.expander.expand(value, self.variables))

    def _assign(self, match: re.Match[str], value: Value, scope: Scope) -> None:
        name, operator, expander = match["name"], match["operator"], self.expander
        earlier = scope.get(name)
        if "export" in match["words"]:
            self.exported.add(name)
        if operator == "?=" and earlier:
            return
        is_simple = ":" in operator or (operator == "+=" and bool(earlier and earlier.is_simple))
        if operator == "!=":
            origin = digest(text_of(expander.expand(value, scope)))
            value = plain(Unknown.named(f"${name}", origin=origin))
        elif operator == "?=" and not text_of(value):
            # It only says that the value is expected from outside.
            return
        value = expander.expand(value, scope) if is_simple else value
        if operator == "+=" and earlier:
            expander.spend(len(earlier.value) // 64)
            value = joined([earlier.value, value], " ")
        new = Variable(as_default(value) if operator == "?=" else value, is_simple)
        undecided = self._conditions
        scope[name] = expander.on_some_runs(name, new, scope, undecided) if undecided else new

    def _include(self, name: Value) -> None:
        path = from_folder(HERE, text_of(name))
        is_certain = known(name) is not None
        for source in self.file.paths.matching(path):
            if source.path in self.included:
                continue
            self.included.add(source.path)
            keep_within(SCRIPT_FILES, len(self.included), "it includes more than", "files")
            chosen = RunCondition(digest(path, self.file.paths.name_of(source)))
            outer = self._blocks
            self._blocks = [*outer] if is_certain else [*outer, _Block((chosen,))]
            with self.expander.deeper():
                self._read(source, self.file.texts.add(source))
            self._blocks, self._current = outer, []

    def _rule(self, line: Value) -> None:
        targets, *rest = split_outside(line, ":", 1)
        if not rest:
            return
        names = [str(text_of(word)) for word in self._words(targets)]
        flat = FlatText(rest[0])
        if assignment := _ASSIGNMENT.match(flat.text):
            value = stripped(flat.after(assignment.end()))
            for name in names:
                scope = self.variables.new_child(self.targets[name].variables)
                self._assign(assignment, value, scope)
            return
        prerequisites, *recipe = split_outside(rest[0], ";", 1)
        needed = [str(text_of(word)) for word in self._words(prerequisites)]
        self.expander.spend(len(names) * len(needed) // 16)
        for name in names:
            self.targets[name].prerequisites.extend(needed)
        self.exports_all |= ".EXPORT_ALL_VARIABLES" in names
        self._current = names
        if recipe:
            self._add_recipe(recipe[0])


def _untabbed(line: Piece) -> Piece:
    return cut(line, 1) if str(line.text).startswith("\t") else line


def _logical(physical: list[Piece]) -> Value:
    """Continued lines as one, without its comment."""
    *continued, last = physical
    lines = [*(cut(line, 0, len(str(line.text)) - 1) for line in continued), last]
    return split(joined([stripped((line,)) for line in lines], " "), r"(?<!\\)#", 1)[0]
