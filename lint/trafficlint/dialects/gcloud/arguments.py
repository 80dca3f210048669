"""Find gcloud among a command's words, and sort what it is given into flags and operands."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import NamedTuple

from trafficlint.dialects.gcloud.command_line import (
    COMMON_FLAGS,
    COMMON_SWITCHES,
    TRACKS,
    UNKNOWN_TRACK,
    CommandLine,
    Option,
)
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.values import (
    Value,
    extent,
    has_placeholders,
    is_spread,
    known,
    opening,
    split_at_equals,
    text_of,
    with_placeholders,
)
from trafficlint.model.facts import Facts

_PRINTERS = r"(?i)^_*(?:echo|print|log|info|warn|err|debug|note|msg|say|die|fail|:$)"
# These print their arguments, or read them again by rules that are not followed here.
_NOT_WRAPPERS = re.compile(f"{_PRINTERS}|^_*(?:eval|ssh)")
_GCLOUD = re.compile(r"\bgcloud(\.cmd)?$")
_NAME = re.compile(r"[a-z][a-z\d-]*")
_FLAG = re.compile("--?[A-Za-z]")
_MOST_LEADING_WORDS = 40


class GcloudWords(NamedTuple):
    """A gcloud command among a command's words. Its flags may stand anywhere after `program`."""

    words: list[Value]
    program: int
    # Where its name starts, and the plain words from there on, which may include operands.
    start: int
    names: list[str]

    def command_among(self, commands: Collection[str]) -> str | None:
        written = " ".join(self.names)
        return next((each for each in commands if f"{written} ".startswith(f"{each} ")), None)

    def parsed(
        self, command: str, flags: Mapping[str, object], state: State, facts: Facts
    ) -> CommandLine:
        """`flags` says which of the command's flags are switches."""
        words, end = self.words, self.start + len(command.split())
        start, stop = extent(words[self.start])[0], extent(words[end - 1])[1]
        # Variables may hold the words of the name, far from each other.
        is_together = 0 < stop - start < 80
        at = state.texts.span(start, stop) if is_together else state.texts.span_of(words[0])
        line = CommandLine(state, facts, at)
        leading = words[self.program + 1 : self.start]
        given = [*leading, *words[end:]]
        # One search of the whole line spares most commands a search of each word.
        if has_placeholders(given, facts.variables):
            given = [with_placeholders(word, facts.variables) for word in given]
        _parse(line, given, len(leading), flags)
        return line


def find_gcloud(words: list[Value], groups: Collection[str]) -> GcloudWords | None:
    """gcloud may be behind `sudo` or `retry 3`, or be a wrapper of any name."""
    texts = [known(word) or "" for word in words[:_MOST_LEADING_WORDS]]
    if {*texts}.isdisjoint(groups) or _NOT_WRAPPERS.search(texts[0].rpartition("/")[2]):
        return None
    programs = (i for i, word in enumerate(words) if _GCLOUD.search(str(text_of(word))))
    program = 0 if texts[0] == "gcloud" else next(programs, 0)
    for index in range(program + 1, len(texts)):
        before, text = texts[index - 1 : index + 1]
        if before.startswith("--") and "=" not in before and not _is_switch(before, {}):
            continue
        if text in groups:
            return GcloudWords(words, program, index, [*takewhile(_NAME.fullmatch, texts[index:])])
        if text and text not in TRACKS and not text.startswith("-"):
            break
    return None


def is_printing(program: Value) -> bool:
    return re.search(_PRINTERS, opening(program)) is not None


def _is_switch(name: str, flags: Mapping[str, object]) -> bool:
    if name in flags:
        return flags[name] == "switch"
    is_switch_like = name.startswith(("--no-", "--clear-", "--enable-", "--global"))
    return is_switch_like or name in COMMON_SWITCHES


def _parse(
    line: CommandLine, words: list[Value], leading: int, flags: Mapping[str, object]
) -> None:
    """The first `leading` words stood between the program and the command's name."""
    unknowns: list[Value] = []
    index = 0
    while index < len(words):
        word, index = words[index], index + 1
        key, *value = split_at_equals(word)
        name = known(key)
        if name and _FLAG.match(name):
            if not value and index < len(words):
                # Before the command's name, a track is no value of a flag that gcloud lacks.
                is_track = index < leading and name not in COMMON_FLAGS
                is_track &= known(words[index]) in TRACKS
                if not (_is_switch(name, flags) or is_track or opening(words[index])[:2] == "--"):
                    value, index = [words[index]], index + 1
                    line.extra += filter(is_spread, value)
            line.add(Option(name, value[0] if value else None, line.span(key)))
        elif index <= leading:
            line.track = name or UNKNOWN_TRACK
        elif is_spread(word) or (name is None and opening(word).startswith("-")):
            line.extra.append(word)
        elif name is None and len(word) == 1:
            unknowns.append(word)
        else:
            line.operands.append(word)
    # Of words that could be anything, the first is taken for the name if one is missing.
    if unknowns and not line.operands:
        line.operands.append(unknowns.pop(0))
    line.extra += unknowns
    line.is_open = bool(line.extra) or "--flags-file" in line
