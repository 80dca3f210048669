"""The addresses that a resource had before, by the `moved` blocks around it."""

from trafficlint import limits
from trafficlint.dialects.terraform.scope import Instance


def former_addresses(instance: Instance) -> list[str]:
    moves: list[list[str]] = []
    for module in (each.module for each in instance.lineage):
        moves += ([*map(module.address_of, ends)] for ends in module.configuration.moves)
    addresses = [instance.address]
    for address in addresses:
        instance.module.root.budget.spend(len(moves) // 8)
        for old, new in moves:
            former = old + address.removeprefix(new)
            applies = f"{address}.".startswith((f"{new}.", f"{new}["))
            if applies and former not in addresses and len(addresses) < limits.NESTING_DEPTH:
                addresses.append(former)
    return addresses[1:]
