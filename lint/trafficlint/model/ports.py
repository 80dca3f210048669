"""The port in a host, such as `ledger.internal:8080`."""

import re


def without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return name if colon and port.isascii() and port.isdigit() else host


def port_of(host: str, default: int = 80) -> int:
    """The port by which a client of this host chooses forwarding rules."""
    port = re.search(r":([0-9]{1,9})\Z", host)
    return int(port[1]) if port else default
