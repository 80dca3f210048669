"""Refuse what tree-sitter should not be given. Its tree takes up to a kilobyte for each token."""

import re

from trafficlint import limits

_TOKEN = r'"[\w/.:*-]{0,200}+"|[\w-]+|\S'


def check_size(text: str, most_bytes: int, most_tokens: int, noun: str) -> None:
    if len(text) > most_bytes:
        most = most_bytes // limits.MIB
        raise limits.LimitError(f"it is larger than the limit of {most} MiB for {noun}")
    if len(text) > most_tokens:
        limits.keep_within(most_tokens, len(re.findall(_TOKEN, text)), "it has more than", "tokens")
