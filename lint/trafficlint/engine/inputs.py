"""What a dry run, a test or a diff starts from: the selected resources, and their flaws."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from trafficlint import catalog
from trafficlint.config import Options
from trafficlint.dialects.document import NOT_OURS
from trafficlint.finding import Finding, Severity
from trafficlint.limits import UsageError
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource
from trafficlint.queues.settings import QueueSettings, queues_of
from trafficlint.secrecy import discreet
from trafficlint.source import display_path
from trafficlint.wording import count
from trafficlint.workspace.opening import open_workspaces
from trafficlint.workspace.workspace import EXCLUDED, Workspace, idle_variables

R = TypeVar("R", bound=Resource)


class Flaw(NamedTuple):
    """A file that could not be read as it is written. `is_broken` if none of it parses."""

    text: str
    is_skipped: bool = False
    is_broken: bool = False


class SelectedFiles(NamedTuple):
    workspaces: Sequence[Workspace]
    file_flaws: list[Flaw]

    @property
    def flaws(self) -> list[Flaw]:
        """Files are read on demand, so ask for these after the answer."""
        idle = (Flaw(f"--var {name} fills nothing") for name in idle_variables(self.workspaces))
        return [*self.file_flaws, *idle]

    def selected(self, kind: type[R]) -> list[tuple[R, Project]]:
        return [
            (resource, workspace.project)
            for workspace in self.workspaces
            for resource in workspace.resources()
            if isinstance(resource, kind)
        ]


def turned_off(workspace: Workspace) -> tuple[list[Resource], Project]:
    """The resources that variables turn off, and the project as it would be with them."""
    documents = map(workspace.document, workspace.selected)
    off = [*dict.fromkeys(each for document in documents for each in document.turned_off)]
    replaced = {(type(each), each.name) for each in off}

    def search(kind: type[Resource], name: str | None) -> list[Resource]:
        on = workspace.project.all(kind)
        return [*off, *(each for each in on if (type(each), each.name) not in replaced)]

    return off, Project(search)


def nothing_found(what: str, flaws: Iterable[Flaw]) -> UsageError:
    """A file that could not be read is the likely cause, so it is named."""
    unread = [flaw.text for flaw in flaws if flaw.is_skipped or flaw.is_broken]
    return UsageError(f"found no {what}" + (f"; {unread[0]}" if unread else " in these files"))


def open_inputs(paths: Sequence[str] | None, options: Options) -> SelectedFiles:
    workspaces = open_workspaces(paths or ["."], options, short_lived=True)
    flaws = (flaw_in(workspace, path) for workspace in workspaces for path in workspace.selected)
    inputs = SelectedFiles(workspaces, [*dict.fromkeys(filter(None, flaws))])
    for workspace in workspaces:
        workspace.apply_updates()
    return inputs


def about_update(resource: Resource) -> Iterator[str]:
    """The assumption, if another file's update has been applied to the resource."""
    command, others = resource.origin.updated_by, resource.origin.other_updates
    if command:
        text = f"the update at {command.location} has been applied to {resource.title}"
        text += f" of {resource.head.span.location}"
        yield f"{text}, and not the {count(others, 'other update')}" if others else text


def queues_in_effect(resource: Resource) -> list[QueueSettings]:
    return last_of_each_name(queues_of(resource))


def last_of_each_name(queues: Iterable[QueueSettings]) -> list[QueueSettings]:
    """A deploy applies queue.yaml's entries in order, so the last with a name wins."""
    return [*{queue.name or id(queue): queue for queue in queues}.values()]


def located(finding: Finding) -> str:
    """A loader's finding in one line. No check has taken the secrets out of it."""
    finding = discreet(finding)
    hint = f"; {finding.help}" if finding.fix else ""
    return f"{finding.span.location}: {finding.message}{hint}"


def _is_error(finding: Finding) -> bool:
    return finding.severity is catalog.page(finding.rule).severity is Severity.ERROR


def flaw_in(workspace: Workspace, path: str) -> Flaw | None:
    document = workspace.document(path)
    is_silent = document in (NOT_OURS, EXCLUDED) and path not in workspace.named
    if document.skipped and not (is_silent or document.turned_off):
        return Flaw(f"{display_path(path)} {document.skipped}", is_skipped=True)
    errors = [finding for finding, _ in document.findings if _is_error(finding)]
    if not errors:
        return None
    more = f" (and {count(len(errors) - 1, 'more error')})" if len(errors) > 1 else ""
    text = located(errors[0]) + more
    return Flaw(text, is_broken=not document.resources)
