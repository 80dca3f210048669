"""Whether the new side is still the same resource: its name, its project and its region."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.analysis.diff.changes import Change, doubt_between
from trafficlint.analysis.diff.fields import NOT_SET, REFERENCES, values_under
from trafficlint.analysis.diff.live import is_live
from trafficlint.model.reference import segment_after
from trafficlint.model.resource import Resource
from trafficlint.routing.effect import unknowns_in
from trafficlint.tree import Node, Text, filled, join, split
from trafficlint.wording import count

_LINKS = REFERENCES.union("service defaultService errorService serviceName meshes gateways".split())
_LINK_PREFIX = (
    r"(?:(?:https:)?//\w+\.googleapis\.com/(?:compute/)?(?:(?:v1|alpha|beta)\w*/)?|/)?"
    r"(?:projects/[^/]+/)?(?:global/|(?:regions|zones|locations)/[^/]+/)?(?:\w+/)?"
)
_NO_MOVED_BLOCK = (
    "no `moved` block leads from the old address to the new one, so Terraform destroys and "
    "creates it unless the state was edited"
)


class Identity(NamedTuple):
    """Each part is None where the files do not show it."""

    name: Text | None
    project: Text | None
    location: Text | None
    type: Text | None


LINK = "link to "
# The aspects that make it another resource.
MOVES = (*Identity._fields, "replacement", "address")


def identity_of(resource: Resource, name: Text | None) -> Identity:
    node, known, origin = resource.node, resource.identity, resource.origin
    link = node["selfLink"] or node["name"]
    project = known.project or origin.open_project or segment_after(link, "projects")
    location = "global" if known.scope == "global" else known.location or origin.open_location
    location = location or segment_after(link, "regions", "zones", "locations")
    written = node["region"] or node["zone"]
    location = location or (written.unknown if written else None)
    return Identity(name, project, location, known.collection)


def are_written_alike(old: Resource, new: Resource) -> bool:
    """Whether a variable of one side can be expected on the other, under the same name."""
    before, after = (each.origin.traits._replace(is_imported=False) for each in (old, new))
    return before == after and is_live(old) == is_live(new)


def identity_changes(
    old: Resource, was: Identity, new: Resource, now: Identity
) -> Iterator[Change]:
    for aspect, before, after in zip(Identity._fields, was, now, strict=True):
        if before == after:
            continue
        if before is None or after is None:
            # An API file need not say where it goes. Code that starts to say so may be moving it.
            is_placed = all(
                "/" in str(each.node["name"].value) or any(each.origin.identity)
                for each in (old, new)
            )
            if is_placed and are_written_alike(old, new) and aspect != "type":
                doubt = f"one side leaves the {aspect} to its surroundings"
                yield Change((aspect,), str(before or NOT_SET), str(after or NOT_SET), doubt)
        # Google may print a project's number for its id.
        elif aspect != "project" or str(before).isdigit() == str(after).isdigit():
            doubt = doubt_between(unknowns_in(before), unknowns_in(after))
            yield Change((aspect,), str(before), str(after), doubt)


def _replacement(old: Resource, new: Resource) -> Change | None:
    """Terraform knows a resource by its address, and takes one at another address for a new one."""
    before, after = old.origin, new.origin
    is_one_plan = after.traits.holds_state and before.root == after.root
    if is_one_plan and after.is_replaced:
        return Change(("replacement",), "exists", "destroyed and created again")
    if not (before.address and after.address) or before.traits != after.traits:
        return None
    # Terraform itself moves a resource that gains or loses a `count`.
    addresses = {each.replace("[0]", "") for each in (after.address, *after.former_addresses)}
    if before.address.replace("[0]", "") in addresses:
        return None
    doubt = "" if is_one_plan else _NO_MOVED_BLOCK
    return Change(("address",), before.address, after.address, doubt)


def _link_prefixes(resource: Resource) -> dict[Text, set[Text]]:
    """For each name that a link ends in, what is written before it."""
    prefixes = defaultdict(set)
    links = (node.partial_text for node in values_under(resource.node, _LINKS) if node)
    for link in dict.fromkeys(links):
        *path, name = split(link or "", "/")
        if path:
            prefixes[name].add(join(piece for segment in path for piece in (segment, "/")))
    return prefixes


def link_changes(old: Resource, new: Resource) -> Iterator[Change]:
    """Links to one name that are written another way, where the way is unknown or malformed."""
    before, after = _link_prefixes(old), _link_prefixes(new)
    for name, earlier in before.items():
        later = after.get(name, earlier)
        if earlier == later:
            continue
        was, now = min(earlier - later or earlier, key=str), min(later - earlier or later, key=str)
        doubt = doubt_between(unknowns_in(was), unknowns_in(now))
        if not all(re.fullmatch(_LINK_PREFIX, filled(each, "*")) for each in (was, now)):
            doubt = doubt or "that is not a form of link that Google is known to take"
        if doubt:
            yield Change((f"{LINK}{name}",), f"{was}{name}", f"{now}{name}", doubt)


def mistake_changes(old: Node, new: Node) -> Iterator[Change]:
    """Values that Google refuses count for nothing in a comparison, but an edit may mend one."""
    before, after = (
        [node for node in side.walk() if node.unknown and node.unknown.invalid]
        for side in (old, new)
    )
    if Counter(node.value for node in before) != Counter(node.value for node in after):
        was, now = (count(len(side), "invalid value") for side in (before, after))
        yield Change(("validity",), was, now, "`check` explains what is wrong")


def _name_changes(old: Resource, new: Resource) -> Iterator[Change]:
    """An edit to `name` that leaves the identity as it was, such as in a file for `import`."""
    before, after = old.node["name"].text, new.node["name"].text
    if not (before and after) or before == after:
        return
    (*_, was), (*_, now) = before.split("/"), after.split("/")
    prefixes = before.removesuffix(was), after.removesuffix(now)
    if was != now or not all(re.fullmatch(_LINK_PREFIX, prefix) for prefix in prefixes):
        yield Change(("name",), before, after, "Google may take it for another resource")


def other_moves(old: Resource, new: Resource) -> list[Change]:
    """What may make it another resource, though its identity is as it was."""
    replaced = _replacement(old, new)
    return [replaced] if replaced else [*_name_changes(old, new)]
