"""Treat words such as `staging` and `prod` as equal, by respelling both sides before comparing."""

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from trafficlint.analysis.diff.fields import REFERENCES, values_under
from trafficlint.engine.diff.sides import Item, Part, Side
from trafficlint.kinds import HANDLER
from trafficlint.model.project import Project
from trafficlint.model.reference import Reference, reference_in
from trafficlint.model.resource import Resource
from trafficlint.sequences import grouped
from trafficlint.tree import Node, Unknown, digests_respelt
from trafficlint.wording import quote

# The fields that hold a name, a host or a project. A path or a header's value is none of these.
_NAMES = REFERENCES | frozenset(
    """
    name selfLink service defaultService errorService version function kmsKey region zone IPAddress
    serverTlsPolicy authorizationPolicy pscTargetService serviceAccountEmail audience user_email
    writer_email host hosts hostRewrite hostRedirect allowOrigins urlMask pathMatcher
    hostnames meshes gateways serviceName project location
    """.split()
)


class Aliases:
    """`words` gives the spelling that each word is compared under."""

    def __init__(self, words: Mapping[str, str]) -> None:
        self.words = words
        longest_first = sorted(words, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_whole_word, longest_first)))
        # Names that stay as they are, because one side has them under both spellings.
        self._distinct: set[str] = set()

    def notes(self) -> list[str]:
        notes = [
            f"{quote(old)} and {quote(new)} are the same word in names, hosts and projects"
            for old, new in self.words.items()
        ]
        return notes + [
            f"{quote(name)} is not {quote(self._replaced(name))}, since one side has both"
            for name in sorted(self._distinct)
        ]

    def in_origins(self) -> AbstractContextManager[None]:
        """For reading the sides: a service's URL is unknown, but comes from its name."""
        return digests_respelt(self._replaced if self.words else str)

    def applied(self, old: Side, new: Side) -> tuple[Side, Side]:
        if not self.words:
            return old, new
        for names in (*_names_in(old), *_names_in(new)):
            self._distinct |= {
                n for n in names if n != self._replaced(n) and self._replaced(n) in names
            }
        return self._side(old), self._side(new)

    def _replaced(self, text: str) -> str:
        return self._pattern.sub(lambda word: self.words[word[0]], text)

    def _text(self, value: Any) -> Any:
        if isinstance(value, Unknown):
            return value._replace(parts=tuple(map(self._text, value.parts)))
        if not isinstance(value, str):
            return value
        segments = value.split("/")
        return "/".join(s if s in self._distinct else self._replaced(s) for s in segments)

    def _node(self, node: Node, key: str) -> Node:
        # In a match, `name` is a query parameter's or a label's.
        if isinstance(node.value, dict) and key != "matchRules":
            return node.holding({name: self._node(each, name) for name, each in node.value.items()})
        if node.is_list:
            return node.holding([self._node(item, key) for item in node.items])
        return node.holding(self._text(node.value)) if key in _NAMES else node

    def _resource(self, resource: Resource) -> Resource:
        origin = resource.origin
        origin = origin._replace(
            identity=Reference._make(map(self._text, origin.identity)),
            facts=origin.facts._replace(
                project=self._text(origin.facts.project), location=self._text(origin.facts.location)
            ),
            open_project=self._text(origin.open_project),
            open_location=self._text(origin.open_location),
            former_addresses=[*map(self._text, origin.former_addresses)],
            # A reference names a handler by its address, and references stay as they are written.
            address=origin.address if resource.kind == HANDLER else self._text(origin.address),
        )
        return type(resource)(self._node(resource.node, ""), origin)

    def _side(self, side: Side) -> Side:
        copy = cache(self._resource)
        copies: dict[Resource | None, Resource] = {i.resource: copy(i.resource) for i in side.items}

        @cache
        def respelt(project: Project) -> Project:
            return Project(lambda kind, name: [*map(copy, project.all(kind))])

        items = [
            Item(copy(resource), respelt(project), self._text(place), self._text(environment))
            for resource, project, place, environment in side.items
        ]
        parts = [
            Part(
                self._text(folder),
                part._replace(key=self._text(part.key), resource=copies.get(part.resource)),
            )
            for folder, part in side.parts
        ]
        return side._replace(items=items, parts=parts)


def _whole_word(word: str) -> str:
    """`prod` is in `web-prod` and `prod.example.com`, but not in `products`."""
    before = r"(?<![A-Za-z0-9])" if word[0].isalnum() else ""
    after = r"(?![A-Za-z])" if word[-1].isalnum() else ""
    return before + re.escape(word) + after


def _names_in(side: Side) -> Iterator[set[str]]:
    """The sets of names that must stay apart: of each kind's resources, and in each resource."""
    yield from map(set, grouped((i.resource.kind, i.resource.name) for i in side.items).values())
    for item in side.items:
        links = values_under(item.resource.node, _NAMES)
        yield {str(reference_in(node).name) for node in links if node.text}
