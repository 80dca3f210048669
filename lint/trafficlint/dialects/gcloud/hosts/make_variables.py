"""A Makefile's variables, and the expansion of text that uses them."""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from trafficlint import limits
from trafficlint.dialects.gcloud.paths import HERE, contents_of, from_folder
from trafficlint.dialects.gcloud.run import RunCondition, ShellFile
from trafficlint.dialects.gcloud.values import (
    FlatText,
    Value,
    joined,
    known,
    plain,
    steps_for,
    text_of,
    used_at,
    words_in,
)
from trafficlint.syntax.expansion import Piece
from trafficlint.tree import Unknown, digest, filled

_BRACKETS = {"(": re.compile("[()]"), "{": re.compile("[{}]")}
_FUNCTION = re.compile(r"([a-z-]+)[ \t]+")
_SILENT = ("error", "info", "warning")


class Variable(NamedTuple):
    value: Value
    # It was expanded where it was set, as with `:=`.
    is_simple: bool = True


Scope = ChainMap[str, Variable]


def closing_of(text: str, start: int) -> int:
    """The offset of the bracket that closes the one at `start`, or the text's end."""
    depth = 0
    for bracket in _BRACKETS[text[start]].finditer(text, start):
        depth += 1 if bracket[0] == text[start] else -1
        if depth == 0:
            return bracket.start()
    return len(text)


def split_outside(value: Value, separators: str, most: int | None = None) -> list[Value]:
    """Split at those characters, except inside a reference."""
    flat, start, at = FlatText(value), 0, 0
    parts: list[Value] = []
    marks = re.compile(rf"\$[$({{]|[{re.escape(separators)}]")
    while len(parts) != most and (mark := marks.search(flat.text, at)):
        at = mark.end()
        if mark[0] in ("$(", "${"):
            at = closing_of(flat.text, at - 1)
        elif mark[0] != "$$":
            parts.append(flat.between(start, mark.start()))
            start = at
    return [*parts, flat.after(start)]


def stripped(value: Value) -> Value:
    flat = FlatText(value)
    end = len(flat.text.rstrip())
    return flat.between(min(len(flat.text) - len(flat.text.lstrip()), end), end)


class MakeExpander:
    def __init__(self, file: ShellFile) -> None:
        self.file = file
        self._depth = 0
        self.spend = file.budget.spend
        self._open: set[str] = set()
        # What `$(eval NAME = ...)` has set.
        self.evaluated: dict[str, Value] = {}

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        what = "its variables and targets nest past"
        limits.keep_within(limits.SCRIPT_DEPTH, self._depth, what, "levels")
        self.spend(4)
        yield
        self._depth -= 1

    def expand(self, value: Value, scope: Scope) -> Value:
        flat, done = FlatText(value), 0
        text = flat.text
        pieces: list[Piece] = []
        self.spend(len(text) // 64)
        while 0 <= (start := text.find("$", done)) < len(text) - 1:
            is_bracketed = text[start + 1] in _BRACKETS
            end = min(closing_of(text, start + 1), len(text) - 1) if is_bracketed else start + 1
            inside = flat.between(start + 2, end) if is_bracketed else flat.between(end, end + 1)
            with self.deeper():
                result = plain("$") if text[start + 1] == "$" else self._reference(inside, scope)
            self.spend(steps_for(result))
            use = flat.between(start, end + 1)
            pieces += (*flat.between(done, start), *used_at(result, use[0].start, use[-1].end))
            done = end + 1
        return (*pieces, *flat.after(done)) if done else value

    def lookup(self, name: str, scope: Scope) -> Value:
        if name in self.file.given:
            return plain(self.file.given[name])
        if name in self.evaluated:
            return self.evaluated[name]
        # Make refuses a variable that refers to itself.
        if name in scope and name not in self._open:
            value, is_simple = scope[name]
            self._open.add(name)
            value = value if is_simple else self.expand(value, scope)
            self._open.remove(name)
            return value
        if name in ("CURDIR", "PWD"):
            return plain(HERE)
        return plain("make" if name == "MAKE" else Unknown.named(f"${name}"))

    def _reference(self, inside: Value, scope: Scope) -> Value:
        flat = FlatText(inside)
        if function := _FUNCTION.match(flat.text):
            arguments = split_outside(flat.after(function.end()), ",")
            return self._call(function[1], arguments, scope)
        text = text_of(self.expand(inside, scope))
        if isinstance(text, str) and ":" not in text:
            return self.lookup(text, scope)
        # A substitution, or a name that is put together: any variable that fits may be meant.
        if isinstance(text, str):
            names = [text.partition(":")[0]]
        else:
            names = sorted(filter(text.could_be, scope))
        origin = digest(text, [text_of(self.lookup(name, scope)) for name in names])
        return plain(Unknown.named("$(...)", origin=origin))

    def _call(self, function: str, arguments: Sequence[Value], scope: Scope) -> Value:
        if function in _SILENT:
            return plain("")
        if function == "eval":
            return self._eval(stripped(self.expand(joined(arguments, ","), scope)))
        first = stripped(self.expand(arguments[0], scope))
        name = known(first)
        if function == "strip":
            return joined(words_in(first), " ") or plain("")
        if function == "foreach" and name and len(arguments) > 2:
            items, body = words_in(self.expand(arguments[1], scope)), joined(arguments[2:], ",")
            scopes = (scope.new_child({name: Variable(item)}) for item in items)
            return joined([self.expand(body, each) for each in scopes], " ") or plain("")
        others = [self.expand(argument, scope) for argument in arguments[1:]]
        if function == "call" and name in scope:
            numbered = {str(number): Variable(each) for number, each in enumerate(others, 1)}
            return self.lookup(str(name), scope.new_child(numbered))
        if function == "if" and name is not None and others:
            return others[0] if name else joined(others[1:], ",") or plain("")
        if function == "subst" and name and len(others) == 2:
            new, text = map(known, others)
            if new is not None and text is not None:
                self.spend(len(text) * len(new) // 64)
                return plain(text.replace(name, new))
        if function == "or" and name:
            return first
        return self._not_evaluated(function, [first, *others])

    def _not_evaluated(self, function: str, arguments: Sequence[Value]) -> Value:
        """Its result depends on its arguments, and on any file that they name."""
        paths = self.file.paths
        words = (text_of(word) for argument in arguments for word in words_in(argument))
        names = (from_folder(HERE, word) for word in words if "." in filled(word))
        contents = [contents_of(file).digest for name in names for file in paths.matching(name)]
        origin = digest(function, [*map(text_of, arguments)], contents)
        return plain(Unknown.named(f"$({function} ...)", origin=origin))

    def _eval(self, text: Value) -> Value:
        """Only an assignment is followed, which is how a recipe sets a variable."""
        flat = FlatText(text)
        if match := re.match(r"([\w.-]+)\s*:{0,2}=\s*", flat.text):
            self.evaluated[match[1]] = flat.after(match.end())
        return plain("")

    def on_some_runs(
        self, name: str, new: Variable, scope: Scope, conditions: Sequence[RunCondition]
    ) -> Variable:
        """What is known of a variable that is set under conditions which only a run can decide."""
        earlier = self.lookup(name, scope)
        later = self.lookup(name, scope.new_child({name: new}))
        origin = digest(conditions, text_of(earlier), text_of(later))
        return Variable(plain(Unknown.named(f"${name}", origin=origin)))
