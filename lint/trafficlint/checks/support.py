"""Findings for what a platform lacks or limits, whatever kind of resource asks for it."""

from trafficlint.checks.fields import REFUSED
from trafficlint.finding import Finding, Severity, found
from trafficlint.platforms.placement import Placement
from trafficlint.platforms.support import Support
from trafficlint.source import Span
from trafficlint.tree import Node
from trafficlint.wording import series

_LABELS = {
    Support.REFUSED: REFUSED,
    Support.UNSUPPORTED: "Google refuses or ignores this",
    Support.IGNORED: "it has no effect",
}


def unsupported(
    at: Span, subject: str, verdict: Support, placement: Placement, help: str
) -> Finding:
    nouns = sorted(platform.noun for platform in placement.candidates)
    where = series(nouns, "or") if len(nouns) < 3 else "any product that can serve it"
    # Google's refusal is certain only if the platform is.
    if verdict is Support.REFUSED and placement.is_inferred:
        verdict = Support.UNSUPPORTED
    return found(
        at,
        f"{subject} does not work on {where}",
        label=_LABELS[verdict],
        related=placement.evidence,
        help=help,
        at_most=Severity.ERROR if verdict is Support.REFUSED else Severity.WARNING,
    )


def over_limit(at: Node, message: str, placement: Placement, most: str, help: str) -> Finding:
    label = f"no product that could serve this map allows more than {most}"
    if placement.platform:
        label = f"{placement.platform.noun} allows {most}"
    return found(at, message, label=label, related=placement.evidence, help=help)
