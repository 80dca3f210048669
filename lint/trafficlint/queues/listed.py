"""An entry of queue.yaml as the API shows it once deployed, so that an update can apply to it."""

from collections.abc import Iterator, Mapping, Sequence

from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.project import Project, once_per_project
from trafficlint.model.resource import Origin, Resource
from trafficlint.queues.settings import QueueSettings, queues_of
from trafficlint.queues.what_if import api_value, path_of
from trafficlint.sequences import grouped
from trafficlint.tree import Node, Text, Unknown


class ListedQueue(Queue):
    def __init__(self, node: Node, origin: Origin, file: Resource) -> None:
        super().__init__(node, origin)
        self.file = file


def entries_for(update: Resource, project: Project) -> list[ListedQueue]:
    """Those that an update may mean."""
    namesakes = _by_name(project).get(update.identity.name, ()) if isinstance(update, Queue) else ()
    return [each for each in namesakes if update.identity.agrees_with(each.identity)]


def files_without(
    versions: Mapping[Resource, Sequence[Resource]],
) -> dict[Resource, Sequence[Resource]]:
    """Each queue.yaml with its updated entries taken out, and then their versions."""
    by_file = grouped((queue.file, queue) for queue in versions if isinstance(queue, ListedQueue))
    files: dict[Resource, Sequence[Resource]] = {}
    for file, queues in by_file.items():
        names, entries = {queue.name for queue in queues}, file.node["queue"]
        others = entries.holding([each for each in entries.items if each["name"].text not in names])
        rest = QueueFile(file.node.holding({**file.node.fields, "queue": others}), file.origin)
        files[file] = [rest, *(version for queue in queues for version in versions[queue])]
    return files


@once_per_project
def _by_name(project: Project) -> dict[Text | None, list[ListedQueue]]:
    queues = (queue for file in project.all(QueueFile) for queue in _entries(file))
    return grouped((queue.identity.name, queue) for queue in queues)


def _entries(file: Resource) -> Iterator[ListedQueue]:
    """Of entries with one name, a deploy keeps the last. The API cannot update a pull queue."""
    for queue in {each.name: each for each in queues_of(file)}.values():
        if queue.node["name"].text and not queue.is_pull:
            paused = queue.paused.node if queue.paused.value else None
            yield ListedQueue(_tree(queue), file.origin._replace(paused=paused), file)


def _tree(queue: QueueSettings) -> Node:
    fields = {"name": queue.node["name"]}
    for name, setting in queue.numbers.items():
        place = queue.node if setting.node.absent else setting.node
        if setting.value is None:
            value: object = place.unknown or Unknown.named(setting.field)
        else:
            value = api_value(name, setting.value)
        block, field = path_of(name)
        fields.setdefault(block, queue.node.holding({})).fields[field] = place.holding(value)
    if queue.app_engine_routing:
        fields["appEngineRoutingOverride"] = queue.app_engine_routing
    return queue.node.holding(fields)
