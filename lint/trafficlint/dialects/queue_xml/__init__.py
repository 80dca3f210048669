"""queue.xml, which App Engine's Java tools turn into a queue.yaml."""

import os

from trafficlint.dialects.dialect import Context, Dialect, matches
from trafficlint.dialects.document import Document
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.resource import Resource
from trafficlint.source import Source, Syntax

XML = Syntax(
    "XML",
    comments=(("<!--", "-->"),),
    has_tight_comments=True,
    literal=str,
    special="[<&]",
    has_api_keys=False,
)
ROOT = "queue-entries"


def is_deployed(path: str) -> bool:
    return path.endswith(f"WEB-INF{os.sep}queue.xml")


def _claims(path: str, syntax: Syntax, head: bytes) -> bool:
    return syntax is XML or (head[:200].lstrip().startswith(b"<") and matches(f"<{ROOT}", head))


def _load(source: Source, context: Context, kind: type[Resource] | None) -> Document:
    from trafficlint.dialects.queue_xml.load import load_queue_xml

    source.syntax = XML
    return load_queue_xml(source, context.facts_for(source.path))


DIALECT = Dialect(
    "queue.xml",
    files={"queue.xml": XML},
    claims=_claims,
    hint=lambda kind: rf"<{ROOT}|</queue>" if kind is QueueFile else "",
    load=_load,
    insists_on=is_deployed,
)
