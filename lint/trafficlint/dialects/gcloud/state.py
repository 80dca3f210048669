"""What is known at one point of a script: its variables, and the files that it has written."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from trafficlint import limits
from trafficlint.dialects.gcloud.paths import START, Paths, contents_of, from_folder
from trafficlint.dialects.gcloud.texts import Texts
from trafficlint.dialects.gcloud.values import (
    Value,
    ending_line,
    known,
    plain,
    split,
    standing_for,
    text_of,
    texts_of,
)
from trafficlint.model.handler_url import UrlOrigin
from trafficlint.source import Source
from trafficlint.syntax.expansion import Piece
from trafficlint.syntax.shell.tree import Function
from trafficlint.tree import Text, Unknown, digest, filled, join

ARGUMENTS = "@"
STDIN_NAMES = ("-", "/dev/stdin")
# What gcloud's `export` writes.
EXPORTED = Unknown.named("the exported fields")
LINES = "a file's other lines"
# Kept among the variables, so that they follow branches and subshells.
FOLDER, SHIFTS, _OUTSIDE = "the working folder", "the shifts so far", "code that is not followed"
_STEPS_PER_HOLE = 8
_LONGEST_PATH = 200


class File(NamedTuple):
    """A path, or the number of a pipe."""

    path: Text | int


# A variable's items, of which a plain one has one; or the contents that a file may have.
Binding: TypeAlias = tuple[Value, ...]
Changes: TypeAlias = dict[str | File, Binding | None]


def file_named(path: Value) -> File:
    first, *rest = (piece.text for piece in path)
    return File(join([first.removeprefix("./") if isinstance(first, str) else first, *rest]))


def unknown_lines(near: Value, origin: str) -> Value:
    """Any number of lines that only a run could show."""
    start = near[0].start
    return ending_line((Piece(Unknown.named(LINES, origin=origin), start, start),))


class State:
    """Each branch writes to a layer of its own, so a fork costs only what it changes."""

    def __init__(
        self, given: Mapping[str, str], texts: Texts, paths: Paths, budget: limits.Budget
    ) -> None:
        self.given = given
        self.texts = texts
        self.paths = paths
        self.functions: dict[str, Function] = {}
        self.exported: set[str] = set()
        # Under `set -a`, an assignment also exports.
        self.exports_all = False
        self.layers: list[Changes] = [{}]
        self.stdin: Binding = ()
        self.stdout: File | None = None
        # Contents that no command has read so far, by identity.
        self.unread: dict[int, tuple[File, Value]] = {}
        # For each running function, the values that its local variables hide.
        self.hidden: list[Changes] = []
        # The latest command's words and input, and the assignments in front of it.
        self.command: tuple[Sequence[Value], Binding] = ((), ())
        self.environment: object = ()
        # What the words being expanded are for: a variable, or a command.
        self.purpose = ""
        # For each running loop, the depth of its layer and the variables read from before it.
        self.loops: list[tuple[int, set[str]]] = []
        # The project's files that are passed on unchanged, by the hole that stands for them.
        self.whole_files: dict[Text, Source] = {}
        # For each use of a value from another file, where that value is written.
        self.definitions: dict[tuple[int, int], tuple[int, int]] = {}
        self._holes: Counter[tuple[str, str]] = Counter()
        # For contents that only some runs write, a digest of what decides it.
        self._choices: dict[int, tuple[Value, str]] = {}
        self.spend = budget.spend

    def get(self, key: str | File) -> Binding | None:
        for layer in reversed(self.layers):
            if key in layer:
                return layer[key]
        return None

    def lookup(self, name: str) -> Binding | None:
        """A variable whose value is used."""
        for depth, carried in self.loops:
            if not any(name in layer for layer in self.layers[depth:]):
                carried.add(name)
        return self.get(name)

    def variables(self) -> list[str]:
        self.spend(sum(map(len, self.layers)) // 4)
        keys = {key for layer in self.layers for key in layer}
        return sorted(key for key in keys if isinstance(key, str) and key.isidentifier())

    def set(self, key: str | File, binding: Binding | None) -> None:
        self.layers[-1][key] = binding

    def exported_to(self, source: Source) -> list[object]:
        """The variables that a file may take from the script, with their values."""
        names = sorted(self.exported & contents_of(source).names)
        return [(name, texts_of(self.lookup(name))) for name in names if self.get(name)]

    def hide(self, name: str) -> None:
        if self.hidden:
            self.hidden[-1].setdefault(name, self.get(name))

    def command_origin(self) -> str:
        """A digest of the latest command: its words, its input and the files that they name."""
        words, stdin = self.command
        return digest(
            [*map(self.word_origin, words)], self.contents_origin(stdin), self.environment
        )

    def contents_origin(self, contents: Binding) -> str:
        return digest(texts_of(contents), self.choice_of(contents))

    def word_origin(self, word: Value) -> object:
        """A file that the script wrote counts by what it holds, since its name is often random."""
        text = text_of(word)
        shown = filled(text)
        if len(shown) > _LONGEST_PATH or re.search(r"\s", shown):
            return text
        *flag, path = split(word, r"^--?[\w-]+=@?|^@", 1)
        if written := self.written(path):
            return shown.partition("=")[0] if flag else "", self.contents_origin(written)
        files = self.files_matching(path)
        self.spend(len(files))
        return text, [(contents_of(each).digest, self.exported_to(each)) for each in files]

    @property
    def outside(self) -> str:
        """A digest of the code so far that may have set any variable. Empty if there is none."""
        binding = self.get(_OUTSIDE)
        return digest(texts_of(binding)) if binding else ""

    def hole(self, label: str, origin: str, *, optional: bool = False) -> Unknown:
        """An unknown that is equal to no earlier one, since a program may answer anew."""
        self.spend(_STEPS_PER_HOLE)
        self._holes[label, origin] += 1
        distinct = digest(origin, self._holes[label, origin])
        if isinstance(origin, UrlOrigin):
            distinct = UrlOrigin(distinct, origin.handler, is_whole=origin.is_whole)
        return Unknown.named(label, optional=optional, origin=distinct)

    def unknown_value(self, name: str, origin: str) -> Value:
        """What `--var` gives for a variable, else a hole named after it."""
        given = self.given.get(name)
        return plain(self.hole(f"${name}", origin) if given is None else given)

    def forget(self, name: str, origin: str) -> None:
        self.set(name, (self.unknown_value(name, origin),))

    def blur(self, name: str, origin: str = "") -> None:
        """The variable may or may not have kept its value."""
        self.forget(name, digest(texts_of(self.lookup(name)), origin))

    def forget_variables(self, origin: str) -> None:
        """Code that is not read here may have set any of them."""
        self.set(_OUTSIDE, (plain(digest(self.outside, origin)),))
        for name in self.variables():
            # One that is already unknown stays equal to its earlier self.
            items = self.get(name) or ()
            if len(items) == 1 and known(items[0]) is not None and name != "IFS":
                self.blur(name, origin)

    def forget_arguments(self, how: Text) -> None:
        """`$1` is no longer the one that it was."""
        earlier = [texts_of(self.get(key)) for key in (ARGUMENTS, SHIFTS)]
        self.set(SHIFTS, (plain(digest(earlier, how)),))
        self.set(ARGUMENTS, None)

    @property
    def folder(self) -> Text:
        folder = self.get(FOLDER)
        return text_of(folder[0]) if folder else START

    def absolute(self, path: Value) -> Text:
        return from_folder(self.folder, text_of(path))

    def project_file(self, path: Value) -> Source | None:
        """The project's file, unless the script has written its own there."""
        is_written = self.get(file_named(path)) is not None
        return None if is_written else self.paths.find(self.absolute(path))

    def files_matching(self, path: Value) -> list[Source]:
        self.spend(4)
        return self.paths.matching(self.absolute(path))

    def written(self, path: Value) -> Binding:
        """What the file may hold. Nothing, if the script did not write it."""
        return self.stdin if known(path) in STDIN_NAMES else self.get(file_named(path)) or ()

    def read(self, path: Value) -> Binding:
        """What the file may hold, with a hole for one that the script did not write."""
        if contents := self.written(path):
            return contents
        lines = unknown_lines(path, digest(self.word_origin(path)))
        if source := self.project_file(path):
            self.whole_files[lines[0].text] = source
        return (lines,)

    def choice_of(self, contents: Binding) -> list[str]:
        """Digests of what decides which of these contents a file has."""
        return [self._choices[id(each)][1] for each in contents if id(each) in self._choices]

    def mark_read(self, contents: Binding) -> None:
        for content in contents:
            self.unread.pop(id(content), None)

    def offer(self, contents: Binding) -> None:
        """Note text that goes somewhere unknown, in case it is one of our resources."""
        for content in contents:
            self.unread.setdefault(id(content), (File(id(content)), content))

    def write(self, file: File, contents: Binding) -> None:
        self.set(file, contents)
        if not isinstance(file.path, int):
            self.unread |= {id(content): (file, content) for content in contents}

    def redirect_to(self, path: Value, *, appends: bool) -> None:
        self.stdout = file_named(path)
        if not appends:
            self.set(self.stdout, (standing_for(path, ""),))

    def emit(self, text: Value) -> None:
        """Append to wherever standard output leads."""
        if self.stdout is None:
            return
        earlier = self.get(self.stdout)
        self.mark_read(earlier or ())
        if earlier and len(earlier) == 1:
            start = earlier[0]
        else:
            start = unknown_lines(text, digest(texts_of(earlier)))
        self.spend(len(start) // 256)
        self.write(self.stdout, (text if _is_empty(start) else (*start, *text),))

    def merge(self, arms: list[Changes], choice: str) -> None:
        """Keep what holds whichever arm was taken. `choice` is a digest of what decides that."""
        for key in dict.fromkeys(key for arm in arms for key in arm):
            self.spend(len(arms) // 8)
            before = self.get(key)
            bindings = [arm.get(key, before) for arm in arms]
            if isinstance(key, str):
                self.set(key, self._merge_variable(key, bindings, choice))
                continue
            contents = self._merge_file(bindings, choice)
            self.write(key, contents)
            if any(binding is not bindings[0] for binding in bindings):
                for content in contents:
                    origin = digest(self.choice_of((content,)), choice)
                    self._choices[id(content)] = (content, origin)

    def _merge_file(self, bindings: list[Binding | None], choice: str) -> Binding:
        # Contents are told apart by identity, except that all empty ones are alike.
        every = (content for binding in bindings for content in binding or ())
        distinct = {None if _is_empty(each) else id(each): each for each in every}
        contents = (*distinct.values(),)
        if len(contents) < 2:
            return contents
        shared = _shared_length(contents)
        self.spend(shared // 16)
        # Half a line would not parse.
        while shared and not str(contents[0][shared - 1].text).endswith("\n"):
            shared -= 1
        if not shared and None not in distinct and len(contents) <= limits.SCRIPT_ALTERNATIVES:
            return contents
        # Lines that only some runs append.
        self.mark_read(contents)
        origin = digest(choice, [[piece.text for piece in each[shared:]] for each in contents])
        return ((*contents[0][:shared], *unknown_lines(contents[0][-1:], origin)),)

    def _merge_variable(
        self, name: str, bindings: list[Binding | None], choice: str
    ) -> Binding | None:
        texts = [*map(texts_of, bindings)]
        if all(text == texts[0] for text in texts):
            return bindings[0]
        origin = digest(choice, texts)
        if name != ARGUMENTS and all(items is None or len(items) == 1 for items in texts):
            return (self.unknown_value(name, origin),)
        shared = _shared_length(items or () for items in texts)
        rest = plain(self.hole(f"${name}", origin, optional=True))
        return (*(bindings[0] or ())[:shared], rest)


def _is_empty(content: Value) -> bool:
    return not any(piece.text for piece in content)


def _shared_length(sequences: Iterable[Sequence[object]]) -> int:
    """How many of their first items are the same."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda items: len({*items}) == 1, columns))
