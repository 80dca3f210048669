"""Add to a finding how its value reached the resource: the attribute, and the module calls."""

import os
from collections.abc import Iterable

from trafficlint.dialects.terraform.scope import Instance
from trafficlint.dialects.terraform.values import Value, pieces_of
from trafficlint.finding import Finding, Related, Severity
from trafficlint.source import Span


class Provenance:
    """Where the values of one instance of a resource are written."""

    def __init__(self, instance: Instance) -> None:
        self._callers = callers = instance.module.callers
        calls = [each for each in callers if each.installed] or callers
        self.made_by = calls[0].block.head if calls else None
        # For each value that is written elsewhere, the attributes that it is given to.
        self.uses: dict[Span, list[Span]] = {}
        # The folders of the installed modules that it is in.
        modules = (each.module for each in instance.lineage if each.module.is_foreign)
        self._foreign = tuple(os.path.join(each.configuration.folder, "") for each in modules)

    def _is_foreign(self, span: Span) -> bool:
        return span.source.path.startswith(self._foreign)

    def shown(self, value: Value) -> Value:
        """A text that an installed module has put together is shown at the caller's part of it."""
        if self._is_foreign(value.span):
            for piece in pieces_of(value):
                if not self._is_foreign(piece.span):
                    return Value(value.data, piece.span)
        return value

    def explain(self, finding: Finding, defaults: Iterable[Related], name: Span) -> Finding:
        """`name` is where a finding about the whole resource is shown."""
        notes = [*finding.related, *defaults]
        for span in filter(self.uses.__contains__, finding.spans):
            keys = self.uses[span]
            key = next((key for key in keys if f"`{key.text}`" in finding.message), keys[0])
            notes.append(Related(key, f"{key.text} takes this value"))
        for call in reversed(self._callers):
            notes.append(Related(call.block.head, f"as called by {call.address}"))
        explained = finding._replace(related=(*dict.fromkeys(notes),))
        if not self._foreign:
            return explained
        is_about_name = "name" in finding.rule or "`name`" in finding.message
        causes = [span for span in finding.spans if is_about_name or span != name]
        return self._at_the_caller(explained, causes)

    def _at_the_caller(self, finding: Finding, causes: list[Span]) -> Finding:
        """Someone else's module is not the user's to edit."""
        finding = finding._replace(fix=None)
        own = next((span for span in causes if not self._is_foreign(span)), None)
        if own == finding.span:
            return finding
        if own is None:
            own, finding = self.made_by, finding._replace(severity=Severity.NOTE)
        related = [each for each in finding.related if each.span != own]
        if self._is_foreign(finding.span):
            related.insert(0, Related(finding.span, "in the installed module"))
        return finding._replace(span=own or finding.span, related=tuple(related))
