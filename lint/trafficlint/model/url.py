"""A URL in its parts, any of which may have holes."""

import re
from typing import NamedTuple

from trafficlint.tree import Text, filled, join

DEFAULT_PORTS = {"http": "80", "https": "443"}
_URL = r"(?is)(https?)://([^/?#]*@|)(\[[^\]]*\]|[^/?#:]*):?([^/?#]*)([^?#]*)\??([^#]*)"


class Url(NamedTuple):
    """Each part is as written, or empty. `user` ends in its @, and the fragment is dropped."""

    scheme: Text = ""
    user: Text = ""
    host: Text = ""
    port: Text = ""
    path: Text = ""
    query: Text = ""


def parse_url(text: Text) -> Url | None:
    """None unless it starts with http:// or https://. A hole stays in the part that it is in."""
    parts = re.match(_URL, filled(text, "_"))
    if parts is None:
        return None
    if isinstance(text, str):
        return Url(*parts.groups())
    # A hole is one character of what was matched.
    characters: list[Text] = []
    for piece in text.pieces():
        characters += piece if isinstance(piece, str) else [piece]
    return Url(*(join(characters[start:end]) for start, end in parts.regs[1:]))
