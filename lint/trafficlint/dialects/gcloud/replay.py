"""Apply a script's steps in order. Only the states in which a run can end become resources."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import takewhile
from typing import NamedTuple

from trafficlint import limits
from trafficlint.dialects.document import Document, Unmodelled, Update
from trafficlint.dialects.gcloud.place import Branches, Fork
from trafficlint.dialects.gcloud.steps import Edited, Operation, Step, can_coincide, implies
from trafficlint.dialects.gcloud.unmodelled import unmodelled_steps
from trafficlint.finding import Finding, found
from trafficlint.model.resource import LIVE, Origin, Resource, TasksResource
from trafficlint.rule_ids import RuleId
from trafficlint.tree import ABSENT, REST, Node

_DEFINING = (Operation.CREATE, Operation.REPLACE)
_Deploys = Sequence[tuple[Node, Branches]]
_Findings = list[tuple[Finding, Resource | None]]
_RATE, _BURST = ("rateLimits", "maxDispatchesPerSecond"), ("rateLimits", "maxBurstSize")


class _Ending(NamedTuple):
    """A resource as it stands on the runs that take `branches`. No `first` step, no resource."""

    branches: Branches
    first: Step | None = None
    node: Node = ABSENT
    origin: Origin | None = None
    paused: Node | None = None
    # The latest edit by flags since it was defined whole.
    edit: Step | None = None
    # The updates and edits so far, if the script has not defined it.
    changes: tuple[Step, ...] = ()

    def resource(self, deploys: _Deploys = (), *, is_conditional: bool = False) -> Resource:
        assert self.first is not None
        assert self.origin is not None
        kind, branches = type(self.first.resource), self.first.branches
        on_same_run = (at for at, others in deploys if can_coincide(others, branches))
        origin = self.origin._replace(
            is_conditional=is_conditional,
            paused=self.paused,
            branches=(*self.branches.items(),),
            queue_yaml_deploy=next(on_same_run, None),
        )
        return kind(self.node, origin)


def histories(steps: Sequence[Step]) -> list[list[Step]]:
    """The steps of each resource. A command may leave out the project or the location."""
    by_name: dict[object, list[list[Step]]] = defaultdict(list)
    by_identity: dict[object, list[Step]] = {}
    for step in steps:
        kind, identity = step.resource.kind, step.resource.identity
        if (kind, identity) not in by_identity:
            namesakes = by_name[kind, identity.name]
            recent = reversed(namesakes[-limits.SCRIPT_ALTERNATIVES :])
            same = next((h for h in recent if identity.agrees_with(h[0].resource.identity)), [])
            if not same:
                namesakes.append(same)
            by_identity[kind, identity] = same
        history = by_identity[kind, identity]
        if not (history and _is_retry(step, history[-1])):
            history.append(step)
    return [history for namesakes in by_name.values() for history in namesakes]


def _is_retry(step: Step, last: Step) -> bool:
    """The same command again, as in `add || add` or a loop that breaks on success."""
    return (
        (step.operation, step.mask, step.digest) == (last.operation, last.mask, last.digest)
        and (step.operation is not Operation.EDIT or last.place.is_tested or step.at == last.at)
        and implies(step.branches, last.branches)
        and step.resource.node.plain() == last.resource.node.plain()
    )


def replay(steps: Sequence[Step], deploys: _Deploys, parts: Sequence[Unmodelled]) -> Document:
    """`parts` speak of the steps' resources, and come back speaking of what those become."""
    choices, teardown = _choices(steps), _teardown(steps)
    findings: _Findings = []
    resources: list[Resource] = []
    fragments: list[Resource] = []
    results: dict[Resource | None, Resource | None] = {}
    updates: list[Update] = []
    unknowns: list[str] = []
    unmodelled: list[Unmodelled] = []
    for history in histories(steps):
        lasting = [step for step in history if step.resource not in teardown]
        endings = _endings(lasting, choices, findings, fragments)
        if endings is None:
            alone = [_applied(_Ending({}), step)[0] for step in history]
            fragments += (ending.resource() for ending in alone if ending.first)
            unknowns.append(f"which branches change {history[0].resource.title}")
            endings = []
        distinct = _distinct([ending for ending in endings if ending.first])
        is_conditional = len(distinct) > 1 or not all(ending.first for ending in endings)
        made: list[Resource] = []
        for ending in distinct:
            resource = ending.resource(deploys, is_conditional=is_conditional)
            if changes := ending.changes:
                updates.append(Update(resource, changes[0].at, partial(_updated, changes)))
            # Flags that add to a Compute resource must not compete with its definition.
            is_addition = resource.origin.is_update and resource.origin.traits.is_flags
            is_fragment = is_addition and not isinstance(resource, TasksResource)
            (fragments if is_fragment else made).append(resource)
        resources += made
        result = next(iter(made), None)
        results |= dict.fromkeys((step.resource for step in history), result)
        unmodelled += unmodelled_steps(history, result, is_shown=0 < len(made) == len(distinct))
    unmodelled += (part._replace(resource=results.get(part.resource)) for part in parts)
    return Document(
        resources, findings, unknowns, fragments=fragments, unmodelled=unmodelled, updates=updates
    )


def _updated(steps: Sequence[Step], node: Node) -> Node:
    """What the steps make of a definition in another file, or another job."""
    for step in steps:
        # Cloud Tasks works out the burst size anew from the rate.
        mask = [*step.mask, _BURST] if _RATE in step.mask else step.mask
        edited = step._replace(mask=mask).applied_to(node)
        # The definition may have been written or exported after this edit was first made.
        if not (edited.is_repeated or (step.edit and _repeats_a_name(edited.node["pathMatchers"]))):
            node = edited.node
    return node


def _repeats_a_name(entries: Node) -> bool:
    names = [each["name"].partial_text for each in entries.items if each]
    return len({*names}) < len(names)


def _choices(steps: Sequence[Step]) -> set[Fork]:
    arms_taken: dict[Fork, set[frozenset[int]]] = defaultdict(set)
    for step in steps:
        for fork, arms in step.branches.items():
            arms_taken[fork].add(arms)
    # With nothing on its other side, a guard only makes the script safe to run twice.
    return {fork for fork, arms in arms_taken.items() if len(arms) > 1 or not fork.is_guard}


def _teardown(steps: Sequence[Step]) -> set[Resource]:
    """Those of the last deletions, if they undo most of the work. What they remove is judged."""
    last = takewhile(lambda step: step.operation is Operation.DELETE, reversed(steps))
    deleted = {step.resource for step in last}
    made = {(s.resource.kind, s.resource.identity.name) for s in steps if s.operation in _DEFINING}
    gone = made & {(resource.kind, resource.identity.name) for resource in deleted}
    return deleted if 2 * len(gone) > len(made) else set()


def _endings(
    history: list[Step], choices: set[Fork], findings: _Findings, fragments: list[Resource]
) -> list[_Ending] | None:
    """None if there are too many. What is met on the way is added to the two lists."""
    endings, earlier_lives = [_Ending({})], []
    for step in history:
        following, verdicts = [], []
        for ending in endings:
            if not can_coincide(ending.branches, step.branches):
                following.append(ending)
                continue
            *others, ending = _split(ending, step, choices)
            if ending.first and step.operation is Operation.CREATE:
                earlier_lives.append(ending)
            elif ending.first and step.operation in (Operation.REPLACE, Operation.HAND_OVER):
                # Google has to accept a whole definition even if the next one replaces it.
                fragments.append(ending.first.resource)
                findings += _undone(ending, step)
            elif ending.first and (step.operation is Operation.DELETE or _resets(step, ending)):
                fragments.append(ending.resource())
            after, edited = _applied(ending, step)
            if edited and step.edit:
                is_whole = _is_whole(ending, step)
                verdicts.append(edited if is_whole else edited._replace(refusal=None))
                if is_whole and edited.is_invalid:
                    fragments.append(after.resource())
            following += [*others, after]
        if verdicts:
            is_refused = all(each.refusal for each in verdicts)
            said = [verdicts[0].refusal] if is_refused else verdicts[0].notes
            findings += ((finding, step.resource) for finding in said if finding)
        endings = following
        if len(endings) > limits.SCRIPT_ALTERNATIVES:
            return None
    return [*earlier_lives, *endings]


def _resets(step: Step, ending: _Ending) -> bool:
    """Whether it changes a queue's setting that Google has had to accept as it was."""
    written = (reduce(Node.__getitem__, path, ending.node) for path in step.mask)
    return isinstance(step.resource, TasksResource) and any(written)


def _is_whole(ending: _Ending, step: Step) -> bool:
    """Whether the script has made all that the step meets, and counts on the step's success."""
    first = ending.first
    if first is None or first.operation not in _DEFINING or step.place.is_tested:
        return False
    # Behind a guard, the resource may be left from an earlier run.
    may_be_older = first.operation is Operation.CREATE and (
        first.place.is_tested or not implies(step.branches, first.branches)
    )
    return not may_be_older and implies(first.branches, step.branches)


def _undone(ending: _Ending, step: Step) -> Iterator[tuple[Finding, Resource]]:
    edit = ending.edit
    if edit and step.overwrites and implies(edit.branches, step.branches):
        finding = found(
            edit.at,
            f"a later import undoes this edit of {step.resource.title}",
            label="an import clears whatever its file leaves out",
            related=[(step.at, "imported here")],
            help="make the change in the imported file, or after the import",
            rule=RuleId.UNDONE_EDIT,
        )
        yield finding, edit.resource


def _split(ending: _Ending, step: Step, choices: set[Fork]) -> Iterator[_Ending]:
    """The runs that miss the step, then those that take it."""
    taken = ending.branches
    for fork, arms in step.branches.items():
        if fork in choices and (others := (taken.get(fork) or frozenset(range(fork.arms))) - arms):
            yield ending._replace(branches={**taken, fork: others})
            taken = {**taken, fork: taken.get(fork, arms) & arms}
    yield ending._replace(branches=taken)


def _applied(ending: _Ending, step: Step) -> tuple[_Ending, Edited | None]:
    patch, origin = step.resource.node, step.resource.origin
    match step.operation:
        case Operation.PAUSE | Operation.RESUME:
            paused = patch if step.operation is Operation.PAUSE else None
            return ending._replace(paused=paused), None
        case Operation.DELETE | Operation.HAND_OVER:
            return _Ending(ending.branches), None
        case Operation.CREATE:
            return _Ending(ending.branches, step, patch, origin), None
        case Operation.REPLACE:
            return _Ending(ending.branches, step, patch, origin, ending.paused), None
    changes = (*ending.changes, step) if ending.changes or ending.origin is None else ()
    if ending.origin is None:
        live = {} if isinstance(step.resource, TasksResource) else {REST: patch.holding(LIVE)}
        node = patch.holding({"name": patch["name"], **live} if patch["name"] else live)
        ending = ending._replace(first=step, node=node, origin=origin._replace(is_update=True))
    elif not origin.traits.is_flags:
        # What a rule says about the written fields should use the names written there.
        merged = ending.origin._replace(spell=origin.spell, converted=origin.converted)
        ending = ending._replace(origin=merged)
    edited = step.applied_to(ending.node)
    edit = step if step.edit else ending.edit
    return ending._replace(node=edited.node, edit=edit, changes=changes), edited


def _holds(whole: Node, part: Node) -> bool:
    if part.is_mapping and whole.is_mapping:
        return all(_holds(whole[key], field) for key, field in part.fields.items())
    if part.is_list and not all(part.items):
        # The rest of the list is what the live resource has.
        plain = [item.plain() for item in whole.items]
        return all(item.plain() in plain for item in part.items if item)
    return whole.plain() == part.plain()


def _is_within(update: _Ending, other: _Ending) -> bool:
    """The two commands may write one name in different ways."""
    fields = update.node.fields.items()
    return all(_holds(other.node[key], field) for key, field in fields if key != "name")


def _distinct(endings: list[_Ending]) -> list[_Ending]:
    """`update` on one branch and `create` with the same flags on the other is one resource."""
    if len(endings) == 1:
        return endings
    kept: dict[str, _Ending] = {}
    for ending in sorted(endings, key=lambda each: bool(each.changes)):
        others = [*kept.values()][: limits.SCRIPT_ALTERNATIVES]
        if not (ending.changes and any(_is_within(ending, other) for other in others)):
            kept.setdefault(repr((ending.node.plain(), ending.paused is None)), ending)
    return sorted(kept.values(), key=lambda ending: ending.node.start)
