"""What happens to one resource between two sides."""

from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.analysis.diff.changes import Change, depends_on
from trafficlint.analysis.diff.identity import (
    LINK,
    MOVES,
    are_written_alike,
    identity_changes,
    link_changes,
    mistake_changes,
    other_moves,
)
from trafficlint.analysis.diff.live import is_live
from trafficlint.analysis.diff.queue_diff import (
    PAUSED,
    RUNNING,
    STATE,
    drops_target,
    guessed_burst,
    is_deploy,
    queue_changes,
    queue_file_changes,
)
from trafficlint.analysis.diff.route_diff import route_changes
from trafficlint.analysis.diff.settings_diff import settings_changes
from trafficlint.engine.diff.handlers import handler_changes
from trafficlint.engine.diff.meshes import table_changes
from trafficlint.engine.diff.pairs import Pair, Unit, is_untouched
from trafficlint.engine.diff.sides import Side
from trafficlint.engine.diff.tasks import with_queues
from trafficlint.engine.diff.unread import hiding_files
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.resource import Resource
from trafficlint.platforms.placement import profiles_to_compare
from trafficlint.queues.settings import QueueSettings
from trafficlint.tree import Unknown
from trafficlint.wording import series

PRESENCE = "presence"
_DEPLOY, _REPLACED = "the deploy would", "replaced"
_TASKS_LOST = "a queue that is replaced loses its tasks"
_THERE, _MISSING = "defined", "not defined"


class Entry(NamedTuple):
    """One resource that differs. `verdict` is what happens to it as a whole, if anything does."""

    unit: Unit
    changes: list[Change]
    verdict: str
    # Marks its path, if only the old side has it.
    prefix: str = ""

    @property
    def location(self) -> str:
        return self.prefix + self.unit.span.location


def _deploy_verdict(changes: list[Change]) -> str:
    state = next((change.after for change in changes if change.aspects == (STATE,)), "")
    verbs = {PAUSED: ["pause"], RUNNING: ["resume"]}.get(state, [])
    if len(changes) > len(verbs):
        verbs.append("overwrite")
    return f"{_DEPLOY} {series(verbs)} it"


def verdict_without(entry: Entry, kept: list[Change]) -> str:
    """An entry's verdict when only some of its changes are kept."""
    if entry.verdict.startswith(_DEPLOY):
        return _deploy_verdict(kept)
    is_moved = any(change.aspects[0] in MOVES for change in kept)
    return "" if entry.verdict.startswith(_REPLACED) and not is_moved else entry.verdict


def _listed_in(file: Resource) -> tuple[set[str | None], list[Unknown]]:
    """The names in a queue.yaml: those that are known, and those with placeholders."""
    names = [entry["name"] for entry in file.node["queue"].items]
    return {name.text for name in names}, [name.unknown for name in names if name.unknown]


def _state_of(queue: QueueSettings) -> object:
    """A pause may be outside the queue's tree, and an update leaves other things unsaid."""
    resource, paused = queue.resource, queue.paused
    return resource.kind, paused.value, paused.node.unknown, resource.origin.is_update


class Comparer:
    """Gives each pair's entry, and gathers what those take for granted."""

    def __init__(self, old: Side, new: Side) -> None:
        self.old_prefix = old.prefix
        self.old_unread, self.new_unread = hiding_files(old, new), hiding_files(new, old)
        self.new_files = [item for item in new.items if isinstance(item.resource, QueueFile)]
        self.listed = {item.resource: _listed_in(item.resource) for item in self.new_files}
        self.assumptions: list[str] = []
        self.assume = self.assumptions.append

    def moves(self, old: Unit, new: Unit) -> list[Change]:
        """What makes it another resource, which has to be created in place of the old one."""
        before, after = old.resource, new.resource
        moves = []
        for move in identity_changes(before, old.identity, after, new.identity):
            if move.doubt and move.aspects != ("name",) and not are_written_alike(before, after):
                self.assume(f"{move.before} and {move.after} are the same {move.aspects[0]}")
            else:
                moves.append(move)
        return moves or other_moves(before, after)

    def both(self, old: Unit, new: Unit) -> tuple[list[Change], str]:
        if isinstance(new.resource, QueueFile) and not new.queue:
            return queue_file_changes(old.resource, new.resource), ""
        if old.table or new.table:
            return table_changes(old, new, self.assume), ""
        moves = self.moves(old, new)
        if old.queue and new.queue:
            changes, verdict = self.queue_behaviour(old.queue, new.queue)
        else:
            changes, verdict = self.behaviour(old, new), ""
        # Links follow their holder's project, whose change is shown once.
        doubts = {move.doubt for move in moves}
        changes = [c for c in changes if not (c.aspects[0].startswith(LINK) and c.doubt in doubts)]
        if not changes and old.resource is not new.resource:
            was, now = ((unit.queue or unit.resource).node for unit in (old, new))
            changes = [*mistake_changes(was, now)]
        if any(not move.doubt for move in moves):
            verdict = f"{_REPLACED}, so it loses its tasks" if new.queue else _REPLACED
        elif moves and new.queue:
            moves[0] = moves[0]._replace(advice=(_TASKS_LOST,))
        return [*moves, *changes], verdict

    def queue_behaviour(self, old: QueueSettings, new: QueueSettings) -> tuple[list[Change], str]:
        is_twin = _state_of(old) == _state_of(new)
        changes = [] if is_twin and is_untouched(old.node, new.node) else queue_changes(old, new)
        if guess := guessed_burst(old, new):
            self.assume(f"Cloud Tasks picks a burst size of {guess} for {new.title}")
        if not is_deploy(old, new):
            return changes, ""
        if drops_target(old, new):
            self.assume(f"{new.title} keeps its target, since a deploy never clears one")
        return changes, _deploy_verdict(changes)

    def behaviour(self, old: Unit, new: Unit) -> list[Change]:
        before, after = old.resource, new.resource
        is_same = is_untouched(before.node, after.node)
        links = []
        if not is_same and are_written_alike(before, after):
            links = [*link_changes(before, after)]
        if not after.is_route_table:
            return [] if is_same else settings_changes(before, after) + links
        was, now = profiles_to_compare(old.routes.placement, new.routes.placement)
        if was == now and is_same:
            return []
        if now.is_proxyless:
            self.assume(f"only proxyless gRPC clients use {new.title}")
        elif was.platform and now.platform and was != now:
            self.assume(f"{new.title} moves from {was.platform.noun} to {now.platform.noun}")
        return links + route_changes(old.routes.under(was), new.routes.under(now))

    def _deployed_over(self, old: Unit) -> list[Resource]:
        """The queue.yaml files whose deploy finds this queue still there."""
        if old.queue and old.queue.from_queue_yaml:
            return [i.resource for i in self.new_files if i.folder == old.item.folder]
        place = old.resource.identity._replace(name=None)
        files = self.new_files if is_live(old.resource) else []
        return [item.resource for item in files if place.agrees_with(item.resource.identity)]

    def only_old(self, old: Unit) -> tuple[list[Change], str]:
        files = self._deployed_over(old)
        listings = [self.listed[file] for file in files]
        if not (old.queue and files) or any(old.name in known for known, _ in listings):
            return [Change((PRESENCE,), _THERE, _MISSING)], "removed"
        if old.queue.paused.value or old.name == "default":
            return [], ""
        open_names = (name for _, unknown in listings for name in unknown)
        maybe = next((name for name in open_names if name.could_be(old.name)), None)
        change = Change((STATE,), RUNNING, PAUSED, depends_on(maybe.holes) if maybe else "")
        return [change], "not in queue.yaml, so the deploy would pause it"

    def entries(self, pairs: list[Pair]) -> Iterator[Entry]:
        for old, new in pairs:
            if old and new:
                changes, verdict = self.both(old, new)
                if new.queue:
                    changes += handler_changes(old, new)
                yield Entry(new, with_queues(changes, old, new), verdict)
            # The side that lacks it may have it in a file that was not read.
            elif old and old.item.place not in self.new_unread:
                yield Entry(old, *self.only_old(old), self.old_prefix)
            elif new and new.item.place not in self.old_unread:
                yield Entry(new, [Change((PRESENCE,), _MISSING, _THERE)], "added")
