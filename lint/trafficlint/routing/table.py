"""The route table: a host chooses a virtual host, whose first matching route takes the request.

Each routing kind lowers to these classes under a profile, and leaves out what the profile ignores.
The router, the analysis and the output see nothing else.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.model.condition import Match
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource
from trafficlint.platforms.placement import Placement
from trafficlint.platforms.profile import Profile
from trafficlint.routing.path_index import PathIndex
from trafficlint.routing.request import Request
from trafficlint.tree import Node, Text, Unknown
from trafficlint.wording import titled

if TYPE_CHECKING:
    from trafficlint.routing.effect import RouteAction


class Route(ABC):
    """A rule or a default. Only a table's own default has no virtual host."""

    table: "Table"
    virtual_host: "VirtualHost | None"
    resource: Resource
    node: Node
    # The kind's own model of it, which is the same under every profile.
    written: Hashable
    # Alternatives. A rule with none is assumed to take every request.
    matches: Sequence[Match]
    is_default = False
    priority: int | None = None

    @property
    def profile(self) -> Profile:
        return (self.virtual_host or self.table).profile

    @property
    @abstractmethod
    def title(self) -> str:
        """In a sentence: `route rule 10`."""

    @property
    def label(self) -> str:
        """In a list: `rule 10`. Empty for a rule that is known by its paths."""
        return self.title

    @property
    def place(self) -> Node:
        """Where to point a reader."""
        return self.node

    @abstractmethod
    def lower_action(self) -> "RouteAction": ...

    @cached_property
    def action(self) -> "RouteAction":
        return self.lower_action()

    @property
    def action_key(self) -> Hashable:
        """Equal for two routes of a table that surely have one action. Cheaper than the action."""
        return self

    def assumptions_about(self, match: Match) -> Iterable[str]:
        """Where Google does not say what the match takes."""
        return ()


# A route, with one of its alternatives.
RouteMatch = tuple[Route, Match]


class VirtualHost:
    """The routes that some hosts share. Without a default, a request may find no route."""

    profile: Profile
    node: Node
    noun: str
    name: Text | None
    # As a reader would list them.
    rules: Sequence[Route]
    # The first that holds wins.
    order: Sequence[RouteMatch]
    default: Route | None = None

    @property
    def title(self) -> str:
        return titled(self.noun, self.name)

    @property
    def routes(self) -> list[Route]:
        return [*self.rules, self.default] if self.default else [*self.rules]

    @cached_property
    def paths(self) -> PathIndex:
        return PathIndex(match.path for _, match in self.order)


class Host(NamedTuple):
    """A host name or wildcard. `target` is unknown if `target_name` finds no virtual host."""

    node: Node
    target: VirtualHost | Unknown
    target_name: Text | None


class Table(ABC):
    """`resource` stands for the whole, though the hosts may come from several `resources`."""

    noun: str
    # What lists a host: `host rule`.
    host_noun: str
    name: str
    resource: Resource
    resources: Sequence[Resource]
    project: Project
    placement: Placement
    profile: Profile
    virtual_hosts: Sequence[VirtualHost]
    # Where the hosts are listed.
    hosts_node: Node
    # For a host that is not listed, if the platform uses it.
    default: Route | None = None
    tests: Sequence[Node] = ()

    def _set_hosts(self, hosts: Sequence[Host]) -> None:
        self.hosts = hosts
        # By lower-case pattern. The first to list a host keeps it.
        self.known_hosts = {h.node.text.lower(): h for h in reversed(hosts) if h.node.text}
        self.unknown_hosts = [(host, host.node.unknown) for host in hosts if host.node.unknown]

    def with_hosts(self, hosts: Sequence[Host]) -> Self:
        """The same routes behind other hosts."""
        from copy import copy

        twin = copy(self)
        twin._set_hosts(hosts)
        return twin

    @abstractmethod
    def under(self, profile: Profile) -> "Table":
        """The same resources, lowered for another platform."""

    def for_request(self, request: Request) -> "Table":
        return self.under(self.placement.for_request(is_proxyless=request.is_proxyless))

    @abstractmethod
    def parts(self) -> dict[Node, Route | VirtualHost]:
        """The route or virtual host that each block or field belongs to."""

    @abstractmethod
    def assumptions_about(self, request: Request, chosen: VirtualHost | None) -> Iterable[str]:
        """What must hold for the request to be given this table."""

    @property
    def forwarding_rules(self) -> list[ForwardingRule] | None:
        """Those in the project. None for a table that needs none."""
        return None

    @property
    def title(self) -> str:
        return titled(self.noun, self.name)

    @property
    def routes(self) -> list[Route]:
        own = [self.default] if self.default else []
        return own + [route for each in self.virtual_hosts for route in each.routes]
