"""Compare what is ours but not modelled: whole files by their text, and parts by their digests."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from trafficlint.analysis.diff.live import is_live
from trafficlint.dialects.document import Unmodelled
from trafficlint.engine.diff.pairs import Pair
from trafficlint.engine.diff.sides import Part, Side
from trafficlint.engine.inputs import Flaw
from trafficlint.model.resource import Resource
from trafficlint.sequences import grouped
from trafficlint.source import Span

# The parts with one key that belong to one resource of the new side, or else to one folder.
Groups = dict[tuple[Resource | str, str], list[Unmodelled]]


class Unread(NamedTuple):
    """Something that may hide a change. `text` says where it is and why; a file has no `key`."""

    text: str
    key: str = ""
    span: Span | None = None


def hiding_files(side: Side, other: Side) -> dict[str, Flaw]:
    """The unread files that may hide a change. One that is the same, or only moved, hides none."""
    moved = {digest for place, digest in other.digests.items() if place not in side.digests}
    return {
        place: side.flaws[place]
        for place, digest in side.digests.items()
        if digest != other.digests.get(place) and (place in other.digests or digest not in moved)
    }


def file_changes(before: dict[str, Flaw], after: dict[str, Flaw]) -> Iterator[Unread]:
    yield from (Unread(flaw.text) for place, flaw in before.items() if place not in after)
    for place, flaw in after.items():
        yield Unread(f"{flaw.text} (its text has changed)" if place in before else flaw.text)


def _is_live(side: Side) -> bool:
    return any(is_live(item.resource) for item in side.items)


def _is_like_code(side: Side, other: Side) -> bool:
    """Whether `other` could have such dormant parts as `side` has. A saved live state cannot."""
    own, others = ({item.resource.origin.traits for item in each.items} for each in (side, other))
    return (
        any(item.resource.origin.address for item in other.items)
        or any(part.is_dormant for _, part in other.parts)
        or not (own.isdisjoint(others) or _is_live(other))
    )


def parts_that_matter(side: Side, other: Side, *, are_versions: bool) -> list[Part]:
    """Dormant parts matter only between two versions of the same code."""
    parts = side.parts
    if not other.parts and _is_live(other):
        parts = [each for each in parts if not each.unmodelled.deploys_a_file]
    if not (are_versions and _is_like_code(side, other)):
        return [each for each in parts if not each.unmodelled.is_dormant]
    # One that the other side turns on is reported as added or removed.
    turned_on = {re.sub(r"\[.*?\]", "", item.resource.origin.address) for item in other.items}
    turned_on -= {part.key for _, part in other.parts}
    return [each for each in parts if each.unmodelled.key not in turned_on]


def compare_parts(old: Side, new: Side, pairs: list[Pair]) -> tuple[list[Unread], list[str]]:
    """Those that differ, and a line for each of the others."""
    whole = [(was, now) for was, now in pairs if was and now]
    # What is compared by host has no one partner, so its parts go by their folders.
    owners: dict[Resource | None, Resource | None] = {None: None}
    owners |= {each: None for pair in whole for unit in pair for each in unit.resources}
    partners = {was.resource: now.resource for was, now in whole if not (was.table or now.table)}
    before = _grouped(old.parts, owners | partners)
    after = _grouped(new.parts, owners | {each: each for each in partners.values()})
    changes = [*_part_changes(before, after, old.prefix)]
    edited = {each.key for each in changes}
    kept = {part.key: part.reason for parts in after.values() for part in parts}
    return changes, [f"{key}: {reason}" for key, reason in kept.items() if key not in edited]


def _grouped(parts: list[Part], owners: Mapping[Resource | None, Resource | None]) -> Groups:
    """Without the parts of a resource that is added or removed."""
    owned = ((folder, part) for folder, part in parts if part.resource in owners)
    return grouped(((owners[part.resource] or folder, part.key), part) for folder, part in owned)


def _content(parts: list[Unmodelled]) -> tuple[tuple[str, str], ...]:
    return tuple((part.key, part.digest) for part in parts)


def _part_changes(before: Groups, after: Groups, prefix: str) -> Iterator[Unread]:
    """`prefix` marks a path of the old side."""
    unmatched = (parts for group, parts in before.items() if group not in after)
    gone = grouped((_content(parts), parts[0]) for parts in unmatched)
    for group, parts in after.items():
        if group in before:
            if _content(parts) != _content(before[group]):
                earlier = {part.digest for part in before[group]}
                edited = next((part for part in parts if part.digest not in earlier), parts[0])
                yield _unread(edited, "has changed")
        elif isinstance(group[0], str) and gone.get(_content(parts)):
            # A folder that is renamed takes its parts with it.
            gone[_content(parts)].pop()
        else:
            yield _unread(parts[0], "is new")
    yield from (_unread(part, "is gone", prefix) for parts in gone.values() for part in parts)


def _unread(part: Unmodelled, happened: str, prefix: str = "") -> Unread:
    text = f"{prefix}{part.span.location}: {part.key} {happened}, and {part.reason}"
    return Unread(text, part.key, part.span)
