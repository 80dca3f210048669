"""Fixes as a unified diff that `git apply` and `patch -p1` take."""

import re
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import accumulate

from trafficlint.engine.check.draft import Draft
from trafficlint.output.terminal import Paint
from trafficlint.secrecy import masked
from trafficlint.source import decode, display_path

_STYLES = {"-": ("red",), "+": ("green",), " ": ()}


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


class _KnownMatches(SequenceMatcher[str]):
    """The draft knows which lines it kept. Searching for them would take quadratic time."""

    def __init__(self, draft: Draft, old: list[str], new: list[str]) -> None:
        super().__init__()
        new_at = {at: index for index, at in enumerate(accumulate(map(len, new), initial=0))}
        runs = iter(draft.kept)
        run = next(runs, None)
        self.blocks = [Match(0, 0, 0)]
        for index, at in enumerate(accumulate(map(len, old[:-1]), initial=0)):
            while run and run.was_at + run.size <= at:
                run = next(runs, None)
            twin = new_at.get(at - run.was_at + run.at) if run and run.was_at <= at else None
            if twin is None or new[twin : twin + 1] != [old[index]]:
                continue
            # The byte order mark belongs to whichever line is first.
            if draft.mark and (index == 0) != (twin == 0):
                continue
            last = self.blocks[-1]
            if (last.a + last.size, last.b + last.size) == (index, twin):
                self.blocks[-1] = last._replace(size=last.size + 1)
            else:
                self.blocks.append(Match(index, twin, 1))
        self.blocks.append(Match(len(old), len(new), 0))

    def get_matching_blocks(self) -> list[Match]:
        return self.blocks


def _shown(sign: str, lines: list[str], paint: Paint) -> Iterator[str]:
    for line in lines:
        body = line.removesuffix("\n")
        # Tabs and the CR of a CRLF must stay as they are for the patch to apply.
        cells = (sign + body.removesuffix("\r")).split("\t")
        end = "\r" if body.endswith("\r") else ""
        yield "\t".join(paint(cell, *_STYLES[sign]) for cell in cells) + end
        if body == line:
            yield "\\ No newline at end of file"


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _masked_sides(draft: Draft) -> tuple[str, str]:
    """A secret that only the new side shows to be one is masked in the old side too.

    Otherwise the patch would apply, and put stars in its place.
    """
    old, new = masked(decode(draft.original)), masked(draft.text)
    if new is draft.text:
        return old, new
    chars = [*old]
    for was_at, at, size in draft.kept:
        for stars in re.compile(r"\*+").finditer(new, at, at + size):
            chars[stars.start() + was_at - at : stars.end() + was_at - at] = stars[0]
    return "".join(chars), new


def render(path: str, draft: Draft, paint: Paint) -> Iterator[str]:
    old, new = map(_lines, _masked_sides(draft))
    matcher = _KnownMatches(draft, old, new)
    if draft.codec == "utf-8":
        old[:1], new[:1] = ([draft.mark + line for line in lines[:1]] for lines in (old, new))
    name = display_path(path)
    # Without a tab after it, `patch` takes the name to end at its first space.
    end = "\t" if " " in name else ""
    yield paint(f"--- a/{name}", "bold") + end
    yield paint(f"+++ b/{name}", "bold") + end
    for hunk in matcher.get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield paint(f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@", "cyan")
        for action, old_start, old_end, new_start, new_end in hunk:
            yield from _shown(" " if action == "equal" else "-", old[old_start:old_end], paint)
            if action != "equal":
                yield from _shown("+", new[new_start:new_end], paint)
