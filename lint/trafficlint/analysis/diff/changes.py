"""What a comparison finds. The texts are not yet escaped for any output."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trafficlint.routing.request import Request
from trafficlint.source import Span
from trafficlint.tree import Unknown
from trafficlint.wording import series


class RouteLabel(NamedTuple):
    """A rule or default in words. It has no place if no route takes the request."""

    text: str
    span: Span | None
    # What it takes, in words that are the same for a path rule and a route rule.
    takes: str = ""


class RouteCase(NamedTuple):
    """The requests that one route took and another takes.

    An undecided case has no example, and nor may the later ones of many that change alike.
    """

    hosts: tuple[str, ...]
    before: RouteLabel
    after: RouteLabel
    request: Request | None


class Change(NamedTuple):
    """`aspects` names what differs. With a `doubt`, which says why, it is undecided."""

    aspects: tuple[str, ...]
    before: str
    after: str
    doubt: str = ""
    advice: tuple[str, ...] = ()
    cases: Sequence[RouteCase] = ()
    # Those whose tasks it sends elsewhere, or may.
    queues: tuple[str, ...] = ()


def doubt_between(before: Iterable[Unknown], after: Iterable[Unknown]) -> str:
    """Two values that differ as written surely differ if the same unknowns fill both."""
    sides = [*before], [*after]
    old, new = (
        {hole for each in side for hole in zip(each.holes, each.hole_origins, strict=True)}
        for side in sides
    )
    vague = {hole for side in sides for each in side if each.invalid for hole in each.holes}
    gone, come = {name for name, _ in old - new}, {name for name, _ in new - old}
    if gone and gone == come and not vague:
        return f"what {series(sorted(gone), most=4)} may come from has changed"
    return depends_on(sorted(gone | come | vague))


def is_untraced(unknown: Unknown) -> bool:
    """Whether it stands for a mistake whose text was not kept, and so may hide an edit."""
    return unknown.invalid and not unknown.origins


def depends_on(names: Sequence[str]) -> str:
    return f"it depends on {series(names, most=4)}" if names else ""
