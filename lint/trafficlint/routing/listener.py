"""Whether a request gets as far as a table: its forwarding rules' ports and filters."""

from typing import NamedTuple

from trafficlint.kinds.forwarding_rule import ForwardingRule
from trafficlint.logic import all_hold
from trafficlint.routing.matching import filter_passes
from trafficlint.routing.request import Request
from trafficlint.routing.table import Table
from trafficlint.tree import Unknown


class Listener(NamedTuple):
    """One forwarding rule's answer. Either part may depend on an unknown value."""

    rule: ForwardingRule
    has_port: bool | Unknown
    passes_filters: bool | Unknown

    @property
    def takes(self) -> bool | Unknown:
        return all_hold([self.has_port, self.passes_filters])


def _ask(rule: ForwardingRule, table: Table, request: Request) -> Listener:
    ports = rule.ports
    has_port = rule.node["portRange"].unknown or ports is None or request.port in ports
    filters = [] if table.profile.ignores("metadataFilters") else rule.node["metadataFilters"].items
    verdicts = [filter_passes(each, request) for each in filters]
    return Listener(rule, has_port, all_hold(verdicts))


def listeners_of(table: Table, request: Request) -> tuple[Listener, ...]:
    """The table's forwarding rules in the project: the one that takes the request, else all."""
    listeners = tuple(_ask(rule, table, request) for rule in table.forwarding_rules or ())
    taker = next((each for each in listeners if each.takes is True), None)
    return (taker,) if taker else listeners
