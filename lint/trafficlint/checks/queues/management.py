"""A project's queues taken together: how many there are, and who manages them."""

from collections.abc import Iterator

from trafficlint.checks.queues.each_queue import queues_in
from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, found
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.nearest import Neighbourhood
from trafficlint.model.project import Project, once_per_project
from trafficlint.queues.settings import Basis, QueueSettings
from trafficlint.sequences import grouped
from trafficlint.source import Span
from trafficlint.tree import Unknown
from trafficlint.wording import count, quote, series

_HELP = (
    "manage every queue one way: first stop deploying queue.yaml, then apply what "
    "`trafficlint convert queue.yaml --to terraform` prints, and delete the file last"
)
_PAUSE, _OVERWRITE, _EITHER = "pause", "overwrite", "pause or overwrite"
_FILE_QUOTA, _REGION_QUOTA = 100, 1000


@once_per_project
def _neighbours(project: Project) -> dict[QueueFile | None, list[Queue]]:
    """Each queue under the nearest queue.yaml files that can reach it, or under None."""
    files = Neighbourhood.of(project.all(QueueFile))
    return grouped(
        (file, queue)
        for queue in project.all(Queue)
        for file in files.nearest(queue.identity._replace(name=None), queue) or (None,)
    )


def _names(queues: list[Queue]) -> str:
    names = (
        quote(queue.name) if queue.name else f"that of {queue.node.source.name}" for queue in queues
    )
    distinct = [*dict.fromkeys(names)]
    return f"{'queue' if len(distinct) == 1 else 'queues'} {series(distinct)}"


def _overwriting(own: QueueSettings, listed: QueueSettings) -> str:
    """What a deploy changes in a queue that both sides define."""
    file, spell = listed.resource, own.resource.origin.spell
    changes = []
    for name, before in own.numbers.items():
        after = listed.numbers[name]
        is_known = None not in (before.value, after.value) and before.basis is not Basis.ASSUMED
        # A rate of 0 pauses the queue, and leaves it its rate.
        is_sent = not listed.is_pull and not (after is listed.rate and after.value == 0)
        if is_known and is_sent and before.value != after.value:
            changes.append(f"{spell(before.field)} from {own.shown(name)} to {listed.shown(name)}")
    switch = file.node["resume_paused_queues"]
    resumes = switch.absent or switch.text == "True"
    effects = [f"changes {series(changes, most=3)}"] if changes else []
    if resumes and own.paused.value and listed.paused.value is False:
        effects.insert(0, "resumes it")
    return f"a deploy {series(effects)}" if effects else "each side undoes the other's changes"


def _fates(file: QueueFile, project: Project) -> Iterator[tuple[Queue, str, str]]:
    """Each queue that the next deploy touches, with the verb and the detail."""
    listed = {queue.node["name"].value: queue for queue in queues_in(file, project)}
    entries = (entry["name"].unknown for entry in file.node["queue"].items)
    patterns = [name for name in entries if name]
    for queue in _neighbours(project).get(file, ()):
        name, (own,) = queue.identity.name, queues_in(queue, project)
        if name is not None and name in listed:
            if not queue.is_snapshot:
                yield queue, _OVERWRITE, f"also in queue.yaml: {_overwriting(own, listed[name])}"
            continue
        if isinstance(name, Unknown):
            may_be_listed = bool(patterns) or any(name.could_be(str(each)) for each in listed)
        else:
            may_be_listed = name is None or any(each.could_be(name) for each in patterns)
        if may_be_listed:
            if not queue.is_snapshot:
                yield queue, _EITHER, "paused if queue.yaml leaves it out, and else overwritten"
        elif name != "default" and not (queue.is_snapshot and own.paused.value):
            yield queue, _PAUSE, "not in queue.yaml: it will take tasks and send none"


def _beside_file(file: QueueFile, project: Project) -> Iterator[Finding]:
    fates = [*_fates(file, project)]
    if not fates:
        return
    by_verb = grouped((verb, queue) for queue, verb, _ in fates)
    verbs = [verb for verb in (_PAUSE, _OVERWRITE, _EITHER) if verb in by_verb]
    effects = [f"{verb} {_names(by_verb[verb])}" for verb in verbs]
    yield found(
        (file.node["queue"] or file.node).key_span,
        f"the next deploy of queue.yaml will {', and '.join(effects)}",
        label="a deploy treats this list as all of the project's queues",
        related=[(queue.head, f"{queue.title}: {detail}") for queue, _, detail in fates],
        gathers=[queue.name for queue, _, _ in fates if queue.name],
        help=_HELP,
    )


@once_per_project
def _by_deploy(project: Project) -> dict[Span, list[Queue]]:
    """The queues of scripts that deploy a queue.yaml which is not among the project's files."""
    deploys = ((q.origin.queue_yaml_deploy, q) for q in _neighbours(project).get(None, ()))
    return grouped((deploy.span, queue) for deploy, queue in deploys if deploy)


@rule(QueueFile, Queue)
def mixed_queue_management(resource: QueueFile | Queue, project: Project) -> Iterator[Finding]:
    if isinstance(resource, QueueFile):
        yield from _beside_file(resource, project)
    elif deploy := resource.origin.queue_yaml_deploy:
        queues = _by_deploy(project).get(deploy.span, [])
        if queues and queues[0] is resource:
            yield found(
                deploy,
                f"deploying queue.yaml here will {_EITHER} {_names(queues)}",
                label="it pauses the queues that it leaves out, and overwrites the rest",
                related=[(queue.head, f"{queue.title} is managed here") for queue in queues],
                gathers=[queue.name for queue in queues if queue.name],
                help=_HELP,
            )


@once_per_project
def _past_region_quota(project: Project) -> dict[Queue, int]:
    """The first queue too many in each project and region, with how many there are."""
    regions: dict[tuple[str, str], dict[str, Queue]] = {}
    for queue in project.all(Queue):
        place = queue.identity
        if place.project and place.location and not queue.origin.is_conditional:
            regions.setdefault((place.project, place.location), {}).setdefault(queue.name, queue)
    crowded = ([*queues.values()] for queues in regions.values() if len(queues) > _REGION_QUOTA)
    return {queues[_REGION_QUOTA]: len(queues) for queues in crowded}


@rule(QueueFile, Queue)
def too_many_queues(resource: QueueFile | Queue, project: Project) -> Iterator[Finding]:
    if isinstance(resource, QueueFile):
        names = {queue.name for queue in queues_in(resource, project)}
        at, holder, total, quota = resource.node["queue"], "queue.yaml", len(names), _FILE_QUOTA
    else:
        total = _past_region_quota(project).get(resource, 0)
        at, holder, quota = resource.head, str(resource.identity.location), _REGION_QUOTA
    if total > quota:
        yield found(
            at,
            f"{holder} has {count(total, 'queue')}, above the default quota of {quota:,}",
            label=f"unless the quota was raised, {total - quota:,} cannot be created",
            help="merge queues, or ask Google to raise the quota",
        )
