"""The commands and flags that gcloud has. `scripts/generate_gcloud_flags.py` writes the table."""

import json
import os
from collections.abc import Container, Mapping
from functools import cache
from typing import Any, TypeAlias

from trafficlint.dialects.gcloud import CREATE_OR_UPDATE
from trafficlint.dialects.gcloud.command_line import (
    COMMON_FLAGS,
    TRACKS,
    UNKNOWN_TRACK,
    CommandLine,
    Option,
    as_enum,
)
from trafficlint.dialects.gcloud.values import known
from trafficlint.finding import Edit, Fix, Severity
from trafficlint.wording import closest, quote, series

# For each flag, "switch", "value" or its choices.
Flags: TypeAlias = Mapping[str, str | list[str]]

_STABLE = ""
# What a group of commands is often given in vain.
_ADVICE = {
    ("tasks", "--max-burst-size"): "Cloud Tasks works out the burst size from the rate; delete it",
    ("tasks", "--region"): "use `--location`",
    ("tasks", "--dispatch-deadline"): "only a client library or the API can set a task's deadline",
}
_OTHER_NAMES = {
    "--max-dispatches-per-second": "--max-tasks-dispatched-per-second",
    "--max-concurrent-dispatches": "--max-concurrent-tasks",
}
_OTHER_NAMES |= {twin: name for name, twin in _OTHER_NAMES.items()}
# gcloud has these, but leaves them out of its tree.
_HIDDEN_COMMANDS = ("compute health-checks create udp", "compute health-checks update udp")


@cache
def _table() -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "surface.json"), encoding="utf-8") as file:
        table: dict[str, Any] = json.load(file)
    return table


def _release() -> str:
    return f"gcloud {_table()['version'].partition('.')[0]}"


@cache
def flags_of(command: str, track: str) -> Flags | None:
    """None if the track lacks the command. An unknown track has what any track has."""
    if track == UNKNOWN_TRACK:
        return _union([flags_of(command, each) for each in (_STABLE, *TRACKS)])
    if command.endswith(CREATE_OR_UPDATE):
        group = command.removesuffix(CREATE_OR_UPDATE)
        return _union([flags_of(group + verb, track) for verb in ("create", "update")])
    stable, changes = _table()[_STABLE].get(command), _table().get(track, {}).get(command, {})
    if changes is None or (stable is None and command not in _table().get(track, {})):
        return None
    found = {name: takes for name, takes in {**(stable or {}), **changes}.items() if takes}
    # Each switch has an opposite, which the tree leaves out.
    switches = (name for name, takes in found.items() if takes == "switch")
    return {f"--no-{name[2:]}": "switch" for name in switches if name[:5] != "--no-"} | found


def _union(tables: list[Flags | None]) -> Flags | None:
    merged: dict[str, str | list[str]] = {}
    for table in filter(None, tables):
        for name, takes in table.items():
            earlier = merged.get(name, [])
            are_choices = isinstance(takes, list) and isinstance(earlier, list)
            merged[name] = [*dict.fromkeys([*earlier, *takes])] if are_choices else takes
    return merged if any(table is not None for table in tables) else None


def check(line: CommandLine, command: str) -> bool:
    """Report what gcloud's parser refuses. False if it does not have the command."""
    names = flags_of(command, line.track)
    if names is None:
        _refuse_command(line, command)
        return False
    for option in line.options:
        if option.name not in names and option.name not in COMMON_FLAGS:
            line.unknown_flags.add(option.name)
            _refuse_flag(line, command, option, names)
        elif names.get(option.name) == "switch" and option.value:
            opposite = f"--no-{option.name[2:]}"
            help = f"write it alone, or `{opposite}`" if opposite in names else "write it alone"
            line.refuse(option.key, f"`{option.name}` takes no value", help)
    if not (line.findings or command.endswith(" delete")):
        _refuse_stray_word(line)
    line.is_misspelt = bool(line.findings)
    return True


def _tracks_with(command: str, flag: str = "") -> list[str]:
    tables = {track: flags_of(command, track) for track in (_STABLE, "beta", "alpha")}
    having = (t for t, names in tables.items() if names is not None and (flag in names or not flag))
    return [f"gcloud {track}".strip() for track in having]


def _refuse_command(line: CommandLine, command: str) -> None:
    group, _, verb = command.rpartition(" ")
    every = {name for track in (_STABLE, *TRACKS) for name in _table()[track]}
    children = sorted({name.split()[-1] for name in every if name.startswith(f"{command} ")})
    is_type_unknown = line.extra or (line.operands and not known(line.operands[0]))
    if command in _HIDDEN_COMMANDS or (children and is_type_unknown):
        return
    depth = len(group.split())
    verbs = sorted({name.split()[depth] for name in every if name.startswith(f"{group} ")})
    message, at_most = f"`gcloud {group}` has no command {quote(verb)}", Severity.ERROR
    if tracks := _tracks_with(command):
        message, help = f"this release track has no `{command}`", f"use `{tracks[0]}`"
    elif children:
        message, help = f"`{command}` needs a type", f"add {series(children, 'or')}"
    elif meant := closest(verb, verbs):
        help = f"did you mean `{meant}`?"
    elif not verbs:
        return
    elif len(command.split()) == 4:
        message = f"`{group}` needs a type, and {quote(verb)} is none"
        help = f"add {series(verbs, 'or')} before the name"
    else:
        help, at_most = f"{_release()} has {series(verbs, most=24)}", Severity.WARNING
    line.refuse(line.at, message, help, at_most=at_most)


def _refuse_flag(line: CommandLine, command: str, option: Option, names: Flags) -> None:
    name, at_most, fix = option.name, Severity.ERROR, None
    update_flags = flags_of(command.replace(" create", " update"), line.track) or ()
    if advice := _ADVICE.get((command.split()[0], name)):
        help = advice
    elif _OTHER_NAMES.get(name) in names:
        help = f"on this release track it is `{_OTHER_NAMES[name]}`"
    elif tracks := _tracks_with(command, name):
        help = f"use `{tracks[0]}`"
    elif name in update_flags:
        is_clearing = name.startswith(("--clear-", "--no-"))
        help = "only `update` clears a field; delete it" if is_clearing else "set it with `update`"
    elif meant := closest(name, sorted({*names, *COMMON_FLAGS})):
        help = f"did you mean `{meant}`?"
        if option.key.text == name and meant not in line:
            fix = Fix(f"Rename to {meant}", (Edit(option.key, meant),), False)
    else:
        help = f"{_release()} has no such flag; if it is newer, waive this"
        at_most = Severity.WARNING
        if endings := [each for each in names if name.endswith(each[1:])]:
            help = f"did you mean `{max(endings, key=len)}`? {help}"
    message = f"this command has no flag {quote(name)}"
    line.refuse(option.key, message, help, at_most=at_most, fix=fix)


def _refuse_stray_word(line: CommandLine) -> None:
    for word in line.operands[1:2]:
        if text := known(word):
            is_blank = not text.strip()
            message = "a space follows this backslash" if is_blank else f"stray word {quote(text)}"
            help = "end the line at the backslash" if is_blank else "quote a value that has spaces"
            line.refuse(line.span(word), message, help)


def refuse_choices(line: CommandLine, command: str, reported: Container[int]) -> set[int]:
    """Give the offsets of the bad choices. Those at the `reported` ones have a finding already."""
    offsets = set()
    names = flags_of(command, line.track) or {}
    for name in line.uses:
        takes = names.get(name, "")
        text = line.text(name) if isinstance(takes, list) else ""
        if text and (value := line.value(name)) and as_enum(text) not in map(as_enum, takes):
            at = line.span(value)
            offsets.add(at.start)
            if at.start not in reported:
                message = f"`{name}` cannot be {quote(text)} in this command"
                line.refuse(at, message, f"it takes {series(takes, 'or')}")
    return offsets
