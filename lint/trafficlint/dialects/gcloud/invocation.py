"""One of our commands as a run meets it, and what it does there."""

from collections.abc import Sequence

from trafficlint.dialects.document import Document, Unmodelled, broken, build
from trafficlint.dialects.gcloud import surface
from trafficlint.dialects.gcloud.command_line import CommandLine
from trafficlint.dialects.gcloud.place import Place
from trafficlint.dialects.gcloud.steps import ListEdit, Operation, Path, Step, Wait
from trafficlint.dialects.gcloud.values import Value, text_of
from trafficlint.finding import Severity
from trafficlint.model.resource import Origin, Resource
from trafficlint.tree import Node, Text, Unknown, digest


def property_key(name: str) -> str:
    """Under this, the state holds what `gcloud config set` gave a property."""
    return f"gcloud's {name}"


class Invocation:
    """`name` is the command's, such as `gcloud tasks queues create`."""

    def __init__(self, name: str, line: CommandLine, place: Place) -> None:
        self.name = name
        self.line = line
        self.state = state = line.state
        self.place = place
        # Findings and unknowns, and resources that no later command can change.
        self.documents: list[Document] = []
        self.events: list[Step | Wait] = []
        self.deploys: list[Node] = []
        # Kept now, since a later call of the same function may give its words other values.
        words = state.command[0] if state.definitions else ()
        uses = {(piece.start, piece.end) for word in words for piece in word}
        self.definitions = {use: state.definitions[use] for use in uses if use in state.definitions}
        # All that `gcloud app deploy` is given, each from the folder that it runs in.
        self.app_files: list[Text] = []

    @property
    def title(self) -> str:
        """The command with its resource's name, and no other value."""
        names = (str(text_of(name)).rpartition("/")[2][:80] for name in self.line.operands[:1])
        return " ".join([self.name, *names])

    def setting(self, name: str) -> Value | None:
        """A property such as `core/project`, from the environment or from `gcloud config set`."""
        variable = f"CLOUDSDK_{name.replace('/', '_').upper()}"
        values = self.state.get(variable) or self.state.get(property_key(name))
        return values[0] if values and text_of(values[0]) else None

    @property
    def project(self) -> Text | None:
        value = self.line.value("--project") or self.setting("core/project")
        return self.line.text_in(value) if value else None

    def build(self, kind: type[Resource], root: Node, origin: Origin) -> Document:
        name = root["name"]
        unknowns = (node.unknown for node in root.walk() if node is not name)
        texts = (*unknowns, *map(text_of, self.line.extra))
        holes = [h for text in texts if isinstance(text, Unknown) for h in text.holes if "$" in h]
        return build(kind, root, origin)._replace(unknowns=holes)

    def step(self, operation: Operation, resource: Resource, mask: Sequence[Path] = ()) -> Step:
        line = self.line
        content = line.digest(resource.identity, self.project)
        return Step(operation, resource, self.place, line.at, self.title, content, mask)

    def record(
        self,
        document: Document,
        operation: Operation,
        mask: Sequence[Path] = (),
        *,
        edit: ListEdit | None = None,
        overwrites: bool = False,
    ) -> None:
        """Make a step of each of the document's resources."""
        self.documents.append(self.completed(document)._replace(resources=()))
        for resource in document.resources:
            step = self.step(operation, resource, mask)
            self.events.append(step._replace(edit=edit, overwrites=overwrites))

    def completed(self, document: Document) -> Document:
        """With what is wrong with the command line, and what is not read of it."""
        line, resource = self.line, next(iter(document.resources), None)
        offsets = {finding.span.start for finding, _ in document.findings}
        refused = surface.refuse_choices(line, self.name.removeprefix("gcloud "), offsets)
        # The schema alone cannot rule out a value that is newer than it.
        findings = [
            (f._replace(severity=Severity.ERROR) if f.span.start in refused else f, owner)
            for f, owner in document.findings
        ]
        findings += ((finding, resource) for finding in line.findings or line.warnings)
        unread = [*document.unmodelled]
        for name, at, values in line.unread_flags():
            key = f"{name} of {self.title}"
            unread.append(Unmodelled(key, at, values, "the flag is not read", resource))
        if line.extra:
            key, words = f"other flags of {self.title}", digest([*map(text_of, line.extra)])
            unread.append(Unmodelled(key, line.at, words, "only a run can show them", resource))
        return document._replace(findings=findings, unmodelled=unread)

    def leave_unmodelled(self, reason: str, *more: object) -> None:
        """The whole command has an effect that no tree holds."""
        content = digest(self.line.digest(), self.project, self.place.conditions(), more)
        self.report_findings()
        self.note(Unmodelled(self.title, self.line.at, content, reason))

    def leave_dormant(self, reason: str, *more: object) -> None:
        """The command changes none of our resources, so only an edit to it is worth naming."""
        content = digest(self.line.digest(), self.project, more)
        self.note(Unmodelled(self.title, self.line.at, content, reason, is_dormant=True))

    def note(self, part: Unmodelled) -> None:
        self.documents.append(Document(unmodelled=[part]))

    def report_findings(self) -> None:
        """For a command that makes no resource to hang them on."""
        self.documents += map(broken, self.line.findings)
