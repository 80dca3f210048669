"""Commands that are not followed, and that give values to a file which is read on its own."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from trafficlint.dialects.gcloud.arguments import is_printing
from trafficlint.dialects.gcloud.paths import contents_of
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.tools import READERS, TOOLS
from trafficlint.dialects.gcloud.values import (
    Value,
    known,
    opening,
    split,
    standing_for,
    text_of,
    texts_of,
)
from trafficlint.source import Source
from trafficlint.tree import digest, filled, join

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


def handovers(
    state: State, words: list[Value], is_wanted: Callable[[Source], bool]
) -> Iterator[tuple[Source, str]]:
    """Each such file, with a digest of what it is given."""
    for path, arguments, are_named in _targets(words):
        for source in filter(is_wanted, state.files_matching(path)):
            given = state.exported_to(source)
            if are_named:
                # A goal chooses among runs that are all read, and another name changes none.
                used = {None, *contents_of(source).names}
                pairs = (split(each, "=", 1) for each in arguments)
                given += (texts_of(pair) for pair in pairs if pair[1:] and known(pair[0]) in used)
            else:
                given += map(text_of, arguments)
            if given:
                yield source, digest(given)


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
