"""Customer-managed encryption keys, and the queue settings that they rule out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.checks.queues.each_queue import SERVICE_REFUSES, queues_in, refused
from trafficlint.checks.rule import rule
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.cmek_config import CmekConfig
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.nearest import distance
from trafficlint.model.project import Project, once_per_project
from trafficlint.model.reference import segment_after
from trafficlint.model.resource import Resource
from trafficlint.queues.request_fields import APP_ENGINE_PARTS
from trafficlint.queues.settings import DAY
from trafficlint.sequences import all_least, grouped
from trafficlint.tree import Node, Text, Unknown
from trafficlint.wording import duration, quote

_KEY_FORM = "projects/PROJECT/locations/REGION/keyRings/RING/cryptoKeys/KEY"
_KEY = r"projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+"
_LONGEST_TTL = 60 * DAY
_HOST, _URL, _ROUTING = "the target host", "part of the target URL", "App Engine routing"
_SOMEWHERE = Unknown.named("an unknown location")


class _Encryption(NamedTuple):
    """That CMEK covers a queue. `certainty` is the most that a finding based on it may be."""

    certainty: Severity
    clause: str
    related: list[tuple[Node, str]]


def _project_of(resource: Resource) -> Text | None:
    """A project that goes unsaid, as is usual in scripts and Terraform, is taken to be shared."""
    if resource.identity.project or not resource.origin.traits.is_verbatim:
        return resource.identity.project
    return segment_after(resource.node["name"], "projects")


def _location_of(resource: Resource) -> Text | None:
    """None where the format has no place for it, as in queue.yaml or a nameless request body."""
    name = resource.node["name"]
    location = resource.identity.location or segment_after(name, "locations")
    if isinstance(resource, CmekConfig):
        # The key must be in the region that it protects.
        return location or segment_after(resource.node["kmsKey"], "locations")
    return location or (None if name.absent else _SOMEWHERE)


def _certainty(resource: Resource, config: CmekConfig) -> Severity | None:
    """How surely the two are in one project and location. None if they are not."""
    locations = {_location_of(resource), _location_of(config)}
    projects = {_project_of(resource), _project_of(config)} - {None}
    differing = [both for both in (locations - {None}, projects) if len(both) > 1]
    if any(all(isinstance(each, str) for each in both) for both in differing):
        return None
    if differing:
        return Severity.NOTE
    return Severity.WARNING if None in locations else Severity.ERROR


@once_per_project
def _configs_by_project(project: Project) -> dict[str | None, list[CmekConfig]]:
    """Under None are those whose Google Cloud project is not known."""
    homes = ((_project_of(config), config) for config in project.all(CmekConfig))
    return grouped((home if isinstance(home, str) else None, config) for home, config in homes)


def _configs_for(resource: Resource, project: Project) -> list[CmekConfig]:
    """Those that may be in its Google Cloud project."""
    if not isinstance(home := _project_of(resource), str):
        return project.all(CmekConfig)
    configs = _configs_by_project(project)
    return configs.get(home, []) + configs.get(None, [])


def _encryption(resource: Resource, project: Project) -> _Encryption | None:
    if resource.facts.cmek:
        return _Encryption(Severity.ERROR, "CMEK is on", [])
    covering = (
        (certainty, config)
        for config in _configs_for(resource, project)
        if resource.deploys_with(config) and (certainty := _certainty(resource, config))
    )
    surest = all_least(covering, lambda pair: -pair[0].rank)
    nearest = all_least(surest, lambda pair: distance(resource.path, pair[1].path))
    # A blank key turns CMEK off, and between an on and an off there is no telling.
    keys = [config.node["kmsKey"] for _, config in nearest]
    if not keys or not all(key and key.text != "" for key in keys):
        return None
    certainty, config = nearest[0]
    location = _location_of(config)
    clause = f"CMEK is on in {location}" if location else "CMEK is on"
    if certainty is not Severity.ERROR:
        clause += " and may cover it"
    return _Encryption(certainty, clause, [(keys[0], "CMEK is turned on here")])


@rule(Queue, QueueFile)
def cmek_routing_override(resource: Queue | QueueFile, project: Project) -> Iterator[Finding]:
    overriding = []
    for queue in queues_in(resource, project):
        uri = queue.http_target["uriOverride"]
        parts = [(uri["host"], _HOST)]
        parts += ((uri[key], _URL) for key in ("scheme", "port", "pathOverride", "queryOverride"))
        parts += ((queue.app_engine_routing[key], _ROUTING) for key in APP_ENGINE_PARTS)
        if first := next(((queue, node, what) for node, what in parts if node), None):
            overriding.append(first)
    if not overriding or not (encryption := _encryption(resource, project)):
        return
    for queue, node, what in overriding:
        is_host = what == _HOST
        instead = "routing" if what == _ROUTING else "URL"
        ceiling = Severity.ERROR if is_host else Severity.WARNING
        yield found(
            node,
            f"{queue.title} overrides {what}, but {encryption.clause}",
            label=f"{SERVICE_REFUSES}, and any task added to the queue"
            if is_host
            else "queue-level routing is documented as unsupported with CMEK",
            related=encryption.related,
            help=f"set the {instead} on each task, or keep this queue in a location without CMEK",
            at_most=encryption.certainty.at_most(ceiling),
        )


@rule(Queue, QueueFile)
def cmek_task_ttl(resource: Queue | QueueFile, project: Project) -> Iterator[Finding]:
    queues = (q for q in queues_in(resource, project) if q.retention.value and not q.is_pull)
    queue = next((q for q in queues if q.retention.known > _LONGEST_TTL), None)
    if queue is None or not (encryption := _encryption(resource, project)):
        return
    at, subject, label = queue.retention.node, queue.title, "CMEK allows at most 60 days"
    help, certainty = f'use a `taskTtl` of at most "{_LONGEST_TTL}s"', encryption.certainty
    if isinstance(resource, QueueFile):
        at, subject = resource.node["queue"], "a queue that queue.yaml creates"
        label += ", so a new queue may be refused"
        help, certainty = "create the queues through the Cloud Tasks API", Severity.NOTE
    yield found(
        at,
        f"{subject} keeps tasks for {duration(queue.retention.known)}, but {encryption.clause}",
        label=label,
        related=encryption.related,
        help=help,
        at_most=certainty,
    )


@rule(CmekConfig)
def invalid_cmek_key(config: CmekConfig, project: Project) -> Iterator[Finding]:
    key = config.node["kmsKey"]
    text = str(key.partial_text or "")
    region, key_region = _location_of(config), segment_after(key, "locations")
    if "/cryptoKeyVersions/" in text:
        yield found(
            key,
            "`kmsKey` names a key version",
            label="Cloud Tasks takes the key, and uses its primary version",
            help="drop /cryptoKeyVersions/ and what follows",
            fix=replace_text(key, text.partition("/cryptoKeyVersions/")[0]),
        )
    elif key.text and not re.fullmatch(_KEY, key.text):
        message = f"{quote(key.text)} is not a full key name"
        yield refused(key, message, f"write it as {_KEY_FORM}")
    elif isinstance(region, str) and isinstance(key_region, str) and region != key_region:
        message = f"the key is in {key_region}, and the queues that it should protect in {region}"
        yield refused(key, message, f"use a key ring in {region}")
