"""Digests of all that an unknown value may come from, and of nothing else."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from trafficlint.dialects.gcloud.paths import normalised
from trafficlint.dialects.gcloud.values import Value, split, text_of
from trafficlint.tree import Text, digest, filled

if TYPE_CHECKING:
    from trafficlint.dialects.gcloud.state import State

_LONGEST_PATH = 200


def texts_of(values: Iterable[Value] | None) -> list[Text] | None:
    return None if values is None else [*map(text_of, values)]


def of_contents(state: "State", contents: tuple[Value, ...]) -> str:
    return digest(texts_of(contents), state.choice_of(contents))


def of_command(state: "State", words: Iterable[Value], stdin: tuple[Value, ...]) -> str:
    """A program's output comes from its words, its input and the files that they name."""
    arguments = [of_word(state, word) for word in words]
    return digest(arguments, of_contents(state, stdin), state.environment)


def of_word(state: "State", word: Value) -> object:
    """A file that the script wrote counts by what it holds, since its name is often random."""
    text = text_of(word)
    shown = filled(text)
    if len(shown) > _LONGEST_PATH or re.search(r"\s", shown):
        return text
    *flag, path = split(word, r"^--?[\w-]+=@?|^@", 1)
    if written := state.written(path):
        return shown.partition("=")[0] if flag else "", of_contents(state, written)
    return text, [*_of_files(state, path)]


def _of_files(state: "State", path: Value) -> Iterator[object]:
    for source in state.files_matching(path):
        state.spend(1)
        yield state.paths.contents(source).digest, state.exported_to(source)


def of_text(state: "State", start: int, end: int) -> str:
    """Shell text that is not followed, with each variable and function that it mentions."""
    found: list[object] = []
    pending, seen = [state.texts.value_between(start, end)], set()
    while pending:
        value = pending.pop()
        text = filled(text_of(value), " ")
        state.spend(1 + len(text) // 64)
        holes = [piece.text for piece in value if not isinstance(piece.text, str)]
        found.append((" ".join(normalised(text)).split(), holes))
        names = re.findall(r"[A-Za-z_]\w*", text)
        if re.search(r"\$\{?[#!]?[\d@*#]", text):
            names.append("@")
        if "${!" in text:
            names += state.variables()
        for name in dict.fromkeys(name for name in names if name not in seen):
            seen.add(name)
            found.append(texts_of(state.lookup(name)) or state.given.get(name))
            if function := state.functions.get(name):
                pending.append(state.texts.value_between(function.start, function.end))
    return digest(found, state.outside)
