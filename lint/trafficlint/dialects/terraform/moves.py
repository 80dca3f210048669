"""The addresses that a resource had before, by the `moved` blocks around it."""

from trafficlint import limits
from trafficlint.dialects.terraform.scope import Instance


def former_addresses(instance: Instance) -> list[str]:
    moves: list[list[str]] = []
    for module in (each.module for each in instance.lineage):
        moves += ([*map(module.address_of, ends)] for ends in module.configuration.moves)
    # Terraform itself moves a resource that gains or loses its `count`.
    alone = instance.address.removesuffix("[0]")
    addresses = [instance.address, f"{alone}[0]" if instance.key is None else alone]
    for address in addresses:
        instance.module.root.budget.spend(len(moves) // 8)
        for old, new in moves:
            rest = address.removeprefix(new)
            applies = rest != address and rest[:1] in ("", ".", "[")
            if applies and old + rest not in addresses and len(addresses) < limits.NESTING_DEPTH:
                addresses.append(old + rest)
    return [address for address in addresses if address != instance.address]
