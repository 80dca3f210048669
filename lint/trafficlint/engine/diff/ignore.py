"""Leave out of a diff the kinds of change that the user accepts, and count them."""

import re
from collections import Counter
from collections.abc import Sequence

from trafficlint.analysis.diff.queue_diff import ASPECTS, GIVES_UP, RETENTION
from trafficlint.engine.diff.compare import Diff
from trafficlint.engine.diff.entries import Entry, verdict_without
from trafficlint.queues.settings import RetrySettings


def _steps(aspect: str) -> list[str]:
    """`logConfig.sampleRate` and `log_config.sample_rate` have the same steps."""
    return [re.sub(r"[\W_]", "", step).lower() for step in re.findall(r"[^.[\]]+", aspect)]


# A queue's settings also go by their names in the API.
_SYNONYMS = {_steps(field)[0]: aspect for field, aspect in ASPECTS.items()} | {
    "burst": "burst size"
}
_RETRY_ASPECTS = [ASPECTS[field] for field in RetrySettings._fields]


def _covers(word: str, aspect: str) -> bool:
    """Whether a word names the aspect, the block that it is in, or its last field."""
    steps = _steps(aspect)
    wanted = _steps(_SYNONYMS.get("".join(_steps(word)), word))
    return bool(wanted) and wanted in (steps[: len(wanted)], steps[-len(wanted) :])


def _accepted_by(aspects: Sequence[str], words: Sequence[str]) -> str | None:
    """A change of several aspects is left out only if all of them are ignored."""
    found = [next((word for word in words if _covers(word, each)), None) for each in aspects]
    return found[0] if all(found) else None


def _without(entry: Entry, words: Sequence[str], counts: Counter[str]) -> Entry:
    retries = [each.aspects[0] for each in entry.changes if each.aspects[0] in _RETRY_ASPECTS]
    # When a queue gives up follows from its retry settings, and failing those from its retention.
    cause = _accepted_by(retries or [RETENTION], words)
    kept = []
    for change in entry.changes:
        word = _accepted_by(change.aspects, words)
        if word := word or (cause if change.aspects == (GIVES_UP,) else None):
            counts[word] += 1
        else:
            kept.append(change)
    return entry._replace(changes=kept, verdict=verdict_without(entry, kept))


def ignoring(diff: Diff, words: Sequence[str]) -> Diff:
    counts = Counter(dict.fromkeys(words, 0))
    entries = [_without(entry, words, counts) for entry in diff.entries]
    return diff._replace(entries=[e for e in entries if e.changes], ignored=[*counts.items()])
