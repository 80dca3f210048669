"""Record the present findings in each project's baseline."""

import os
from collections.abc import Sequence

from trafficlint.engine.check.report import Review
from trafficlint.engine.check.saving import save
from trafficlint.suppress.baseline import (
    Record,
    baseline_text,
    entries_for,
    read_baseline,
    subtract,
)


def write_baselines(reviews: Sequence[Review]) -> dict[str, int]:
    """Gives the size of each baseline. Entries for files and rules outside this run are kept."""
    baselines: dict[str, list[Record]] = {}
    for review in reviews:
        path = review.workspace.config.baseline_path
        exists = os.path.exists(path)
        if path not in baselines:
            if not (exists or review.findings or review.workspace.config.wants_baseline):
                continue
            baselines[path] = read_baseline(path) if exists else []
        kept = [
            entry
            for entry in baselines[path]
            if os.path.lexists(entry.path) and not review.judges(entry.path, entry.rule)
        ]
        # A finding that only points into the selected files may be among those kept.
        marks = {entry.fingerprint for entry in kept}
        present = [e for f in review.findings for e in entries_for(f, review.within(f), marks)]
        new, _ = subtract(present, kept)
        baselines[path] = kept + [present[index] for index in new]
    for path, entries in baselines.items():
        save(path, baseline_text(path, entries).encode())
    return {path: len(entries) for path, entries in baselines.items()}
