"""Questions that many rules ask of fields."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from trafficlint.edits import remove_field, replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.sequences import repeats
from trafficlint.tree import Node, Unknown
from trafficlint.wording import quote, series

REFUSED = "Google refuses this"
MAY_REFUSE = "Google may refuse this"
ONLY_ONE = "Google allows only one of them"

refused = partial(found, label=REFUSED)
may_be_refused = partial(found, label=MAY_REFUSE, at_most=Severity.WARNING)


class Fault(NamedTuple):
    """What is wrong with a text, what to do about it, and the text that was surely meant."""

    wrong: str
    help: str
    meant: str | None = None

    def at(self, node: Node, noun: str) -> Finding:
        message = f"{noun} {quote(node.value)} {self.wrong}"
        return refused(node, message, help=self.help, fix=replace_text(node, self.meant))


def is_set(node: Node) -> bool:
    """Whether a field certainly asks for something.

    Blank text, 0, false and [] do not, and a value that is wholly unknown may be one of those.
    """
    value = node.value
    if type(value) is list:
        return any(value)
    return any(value.parts) and bool(node) if type(value) is Unknown else bool(value)


def is_active(node: Node) -> bool:
    """Like `is_set`, but false for NONE, and for a block in which nothing is turned on."""
    if node.is_mapping:
        return any(map(is_active, node.fields.values()))
    return is_set(node) and node.text != "NONE"


def is_unset(node: Node) -> bool:
    """Whether a field certainly asks for nothing. An unknown one is neither set nor unset."""
    return not node.value


def seconds(duration: Node) -> float | None:
    """None unless the duration is written and known."""
    # A backend service's cache times are plain numbers.
    if duration.absent or duration.number is not None:
        return duration.number
    from trafficlint.routing.effect import seconds_in

    amount = seconds_in(duration)
    return amount if isinstance(amount, int | float) else None


def conflict(holder: Node, keys: Collection[str], help: str = "keep one") -> Iterator[Finding]:
    """A finding if more than one of the keys is set."""
    fields = holder.fields
    if len(fields.keys() & keys) < 2:
        return
    chosen = [key for key, node in fields.items() if key in keys and is_set(node)]
    if len(chosen) > 1:
        yield found(
            holder[chosen[1]].key_span,
            f"{series([f'`{key}`' for key in chosen])} are set together",
            label=ONLY_ONE,
            related=[(holder[chosen[0]].key_span, "the first")],
            help=help,
        )


def barred(
    field: Node, where: str, help: str = "delete it", related: Iterable[tuple[Node, str]] = ()
) -> Finding:
    """A field that Google refuses here, whatever its value."""
    message, fix = f"`{field.key}` cannot be set {where}", remove_field(field)
    return refused(field.key_span, message, related=related, help=help, fix=fix)


def listed_twice(nodes: Iterable[Node], noun: str, help: str = "keep one") -> Iterator[Finding]:
    for node, first in repeats(nodes, lambda node: None if node.unknown else node.value):
        message = f"{noun} {quote(node.value)} is listed twice"
        yield refused(node, message, related=[(first, "first listed here")], help=help)


def too_many(items: list[Node], most: int, holder: str, noun: str, help: str) -> Iterator[Finding]:
    """A finding if more items are certainly there than Google allows."""
    certain = [item for item in items if item]
    if len(certain) > most:
        message = f"{holder} has {len(certain)} {noun}"
        yield found(certain[most], message, label=f"Google allows {most}", help=help)
