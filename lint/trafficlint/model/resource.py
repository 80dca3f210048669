"""What every resource has: its tree, its identity and where it came from."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from trafficlint.finding import Finding
from trafficlint.model.facts import Facts
from trafficlint.model.reference import Reference, reference_in
from trafficlint.source import Span
from trafficlint.tree import Node, Text, Unknown
from trafficlint.wording import titled

# What an update leaves as it is.
LIVE = Unknown.named("the live resource", optional=True)


class Traits(NamedTuple):
    """How a dialect's resources reach Google. Rules ask these, and never which dialect it is."""

    # It is written as the API takes it, with no tool to fill anything in.
    is_verbatim: bool = False
    # It is YAML for `gcloud import`, which is stricter than the API.
    is_imported: bool = False
    # gcloud makes the request from flags, and several commands may add to one resource.
    is_flags: bool = False
    # Terraform's provider sends it: it fills in defaults of its own and leaves zeros out.
    fills_defaults: bool = False
    # It also holds what the service last said, such as output-only fields.
    holds_state: bool = False
    # One place in a file may define many resources, by a loop.
    can_repeat: bool = False


class Environment(NamedTuple):
    """One of the ways in which a Terraform root module is deployed."""

    name: str
    # Its variable file or Terragrunt unit. Empty for the one that needs neither.
    path: str
    module: str
    # How many the module has.
    among: int
    # The module's files, whose documents hold the resources of all its environments.
    sources: tuple[str, ...]
    # The files that give it its values.
    inputs: frozenset[str]


class Origin(NamedTuple):
    """What a loader knows about a resource beyond its fields."""

    traits: Traits
    facts: Facts
    # The parts of the identity that the syntax gives: a Terraform type is regional or global.
    identity: Reference = Reference()
    # Its project and its region or zone as written, where `identity` cannot hold them: unknown.
    open_project: Unknown | None = None
    open_location: Unknown | None = None
    # Terraform's address for it, and the earlier ones that `moved` blocks lead here from.
    address: str = ""
    former_addresses: Sequence[str] = ()
    # The user's own call of the installed module that makes it, else the outermost call.
    made_by: Span | None = None
    # The plan destroys it and creates it again.
    is_replaced: bool = False
    # The Terraform root module or plan that it belongs to. Each environment has its own.
    root: str = ""
    environment: Environment | None = None
    # Adds to a finding what only the loader knows, such as the attribute that a variable feeds.
    explain: Callable[[Finding], Finding] | None = None
    # Turns an API field name or dotted path into this syntax's name for it.
    spell: Callable[[str], str] = str
    # An update to an existing resource: a field left out keeps its live value, not the default.
    is_update: bool = False
    # It exists only on some runs: an unknown `count`, or one branch of a script.
    is_conditional: bool = False
    # It does not exist as things are: these Terraform variables turn it off.
    turned_off_by: Sequence[str] = ()
    # For each fork of a script that it depends on, the arms on which it exists.
    branches: Sequence[tuple[object, frozenset[int]]] = ()
    # The place that pauses a queue: Terraform's `desired_state`, or a `pause` command.
    paused: Node | None = None
    # The script pauses the queue, changes its routing, waits and resumes it.
    reroutes_safely: bool = False
    # The `gcloud app deploy queue.yaml` in the script that also manages this queue.
    queue_yaml_deploy: Node | None = None
    # The command that imports it, if it is written in the same script.
    imported_by: Span | None = None
    # The command in another file that has been applied to it, and how many others could be.
    updated_by: Span | None = None
    other_updates: int = 0
    # Nodes whose value the consumer converts, each with the value that was written.
    converted: Sequence[tuple[Node, object]] = ()


class Signature(NamedTuple):
    """How to tell a kind's YAML or JSON by its keys. Each is a list of them, split at spaces."""

    # Top-level keys that no other tool has.
    own: str = ""
    # Top-level keys that other tools have too, so that what is under them must fit the schema.
    shared: str = ""
    # Keys under the shared ones that settle the matter.
    telling: str = ""
    # With one of the first keys and none of the second, it is another of Google's messages.
    lookalike: tuple[str, str] = ("", "")
    # For a kind that is told in another way: a pattern that each of its files matches.
    pattern: str = ""


class TerraformType(NamedTuple):
    name: str
    # As in a link: global, regions, zones or locations.
    scope: str
    # Needed only where the kind has several.
    collection: str = ""


def compute_types(name: str, collection: str = "") -> tuple[TerraformType, ...]:
    """The global and the regional type of a Compute resource."""
    return (
        TerraformType(f"google_compute_{name}", "global", collection),
        TerraformType(f"google_compute_region_{name}", "regions", collection),
    )


class Resource:
    """`node` uses the API's field names whatever the syntax, and holds only valid values.

    A subclass declares a kind. All that dialects and the engine know of it follows from these.
    """

    # The name of its schema, which is also what --kind takes.
    kind: ClassVar[str]
    noun: ClassVar[str]
    # The segment before its name in a link.
    collections: ClassVar[tuple[str, ...]] = ()
    signature: ClassVar[Signature] = Signature()
    terraform_types: ClassVar[tuple[TerraformType, ...]] = ()
    # Where it is when Terraform or gcloud is given no location.
    default_location: ClassVar[str | None] = None
    # What follows `gcloud` in its commands, up to the verb.
    gcloud_groups: ClassVar[tuple[str, ...]] = ()
    # Whether those groups have `import`, which takes its YAML.
    has_import: ClassVar[bool] = False
    # Whether a definition of it that is not read draws a note.
    decides_traffic: ClassVar[bool] = False
    # Whether one resource is a whole route table, which routing/lowering gives.
    is_route_table: ClassVar[bool] = False
    # The packages under checks/ that have rules for it.
    rule_groups: ClassVar[tuple[str, ...]] = ()
    # The kinds that `references` may give.
    refers_to: ClassVar[tuple[type["Resource"], ...]] = ()
    # The names of kinds whose findings may point at it though neither names the other.
    peers: ClassVar[tuple[str, ...]] = ()
    # Likewise, but only where the two have one of their `claims` in common.
    rivals: ClassVar[tuple[str, ...]] = ()

    def __init__(self, node: Node, origin: Origin) -> None:
        self.node = node
        self.origin = origin
        self.facts = origin.facts
        self.path = node.source.path
        assumed = Reference(project=self.facts.project)
        self.identity = origin.identity.completed_by(self._identify()).completed_by(assumed)

    def _identify(self) -> Reference:
        return reference_in(self.node["name"])

    @classmethod
    def api_kinds(cls) -> dict[str, str]:
        """What the API writes in its `kind` field, each with its collection."""
        return {}

    @property
    def name(self) -> str:
        """The short id, with any placeholders as written. Empty if there is none."""
        return str(self.identity.name or "")

    @property
    def title(self) -> str:
        return titled(self.noun, self.name)

    @property
    def environment(self) -> str | None:
        """The name of its environment, if its module has any."""
        return self.origin.environment and self.origin.environment.name

    @property
    def head(self) -> Node:
        """Where to point at the resource as a whole."""
        return self.node["name"] or self.node

    @property
    def is_snapshot(self) -> bool:
        """Whether this was read back from Google, which therefore accepted it."""
        return False

    @property
    def claims(self) -> Sequence[Text]:
        """Values that it takes for itself, such as host names."""
        return ()

    @property
    def other_kind(self) -> str:
        """A kind that its text fits as well as its own."""
        return ""

    def can_coexist_with(self, other: "Resource") -> bool:
        """False for two environments of one module, and for rival branches of a script."""
        mine, others = self.origin.environment, other.origin.environment
        if mine and others and mine.module == others.module:
            return mine.path == others.path
        if not self.origin.branches or self.path != other.path:
            return True
        theirs = dict(other.origin.branches)
        return all(arms & theirs.get(fork, arms) for fork, arms in self.origin.branches)

    def deploys_with(self, other: "Resource") -> bool:
        """Whether they can coexist, and are not in two Terraform roots, such as two stages."""
        roots = {self.origin.root, other.origin.root} - {""}
        return len(roots) < 2 and self.can_coexist_with(other)

    @property
    def services(self) -> Sequence[Node]:
        """The fields that name the backends that it routes to."""
        return ()

    def part_named(self, holder: Node, field: str) -> Node | None:
        """The part of itself that a field names, such as a host rule's path matcher."""
        return None

    def references(self) -> Iterator[tuple[Node, type["Resource"]]]:
        """Each field that names another resource, with the kind that it may name."""
        return iter(())


class ComputeResource(Resource):
    def _identify(self) -> Reference:
        node = self.node
        identity = reference_in(node["selfLink"])
        if node["name"]:
            identity = identity._replace(name=node["name"].partial_text)
        for key in ("region", "zone"):
            if node[key]:
                place = reference_in(node[key])
                location = place.name if isinstance(place.name, str) else None
                written = Reference(project=place.project, scope=f"{key}s", location=location)
                identity = identity.completed_by(written)
        if declared := node["kind"].text:
            identity = identity.completed_by(Reference(collection=self.api_kinds().get(declared)))
        return identity

    @classmethod
    def api_kinds(cls) -> dict[str, str]:
        return {
            f"compute#{name.removesuffix('s').replace('Proxie', 'Proxy')}": name
            for name in cls.collections
        }

    @property
    def is_snapshot(self) -> bool:
        return bool(self.node["selfLink"] or self.node["creationTimestamp"])

    @cached_property
    def scheme(self) -> str | None:
        return self.node["loadBalancingScheme"].text


class TasksResource(Resource):
    def _identify(self) -> Reference:
        return super()._identify().completed_by(Reference(location=self.facts.location))
