"""The finding for a feature that a platform lacks, whatever kind of resource uses it."""

from trafficlint.checks.fields import REFUSED
from trafficlint.finding import Finding, Severity, found
from trafficlint.platforms.placement import Placement
from trafficlint.platforms.support import Support
from trafficlint.source import Span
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
