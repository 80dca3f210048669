"""Commands that are not followed, and that give values to a file which is read on its own."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from trafficlint.dialects.gcloud.arguments import is_printing
from trafficlint.dialects.gcloud.paths import contents_of
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.tools import READERS, TOOLS
from trafficlint.dialects.gcloud.values import Value, known, opening, split, standing_for, text_of
from trafficlint.source import Source
from trafficlint.tree import digest, filled, join

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


def handovers(
    state: State, words: list[Value], is_wanted: Callable[[Source], bool]
) -> Iterator[tuple[Source, str]]:
    """Each such file, with a digest of what it is given."""
    for path, arguments, are_named in _targets(words):
        for source in filter(is_wanted, state.files_matching(path)):
            # A goal chooses among runs that are all read, and another name changes none.
            values = [each for each in arguments if not are_named or _is_setting(each, source)]
            if given := [*state.exported_to(source), *map(text_of, values)]:
                yield source, digest(given)


def _is_setting(word: Value, source: Source) -> bool:
    """Whether it is NAME=VALUE, with a name that the file may use."""
    key, *value = split(word, "=", 1)
    return bool(value) and (known(key) is None or known(key) in contents_of(source).names)


def _option(words: list[Value], *names: str) -> Value | None:
    for word, following in zip_longest(words, words[1:]):
        key, *value = split(word, "=", 1)
        if known(key) in names:
            return value[0] if value else following
    return None


def _targets(words: list[Value]) -> Iterator[tuple[Value, list[Value], bool]]:
    """A path, the words that are passed, and whether only those like NAME=VALUE are values."""
    head, texts = words[0], [known(word) for word in words[:6]]
    if texts[0] == "make":
        folder, file = _option(words, "-C", "--directory"), _option(words, "-f", "--file")
        for name in [text_of(file)] if file else _MAKEFILES:
            path = join([text_of(folder), "/", name]) if folder else name
            yield standing_for(head, path), words, True
    elif "builds" in texts and "submit" in texts:
        values = _option(words, "--substitutions")
        path_given = _option(words, "--config") or standing_for(head, "cloudbuild.yaml")
        yield path_given, split(values, ",") if values else [], True
    elif not (texts[0] in READERS or texts[0] in TOOLS or is_printing(head)):
        for index, word in enumerate(words):
            if re.search(r"\.(ba)?sh$", filled(text_of(word))) and " " not in opening(word):
                yield word, words[index + 1 :], False
