"""The baseline: findings that a project has recorded, so that only new ones are reported."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from trafficlint.config import Config
from trafficlint.config.stored import read_stored, require_shape
from trafficlint.finding import Finding, Severity
from trafficlint.limits import UsageError
from trafficlint.sequences import grouped
from trafficlint.source import SHELL, display_path
from trafficlint.suppress.fingerprint import fingerprint
from trafficlint.suppress.waivers import is_spelt_out

VERSION = 1


class Record(NamedTuple):
    """`path` is absolute here, and relative to the baseline in the file."""

    path: str
    rule: str
    severity: str
    fingerprint: str
    message: str
    # The queue, path matcher or route that holds the finding, if any.
    within: str


def entries_for(finding: Finding, within: str, recorded: Container[str]) -> list[Record]:
    """`recorded` are the baseline's fingerprints, so that one of the older form still matches."""
    holders = sorted({*finding.gathers}) or [within]
    path, mark = finding.span.source.path, fingerprint(finding)
    if mark not in recorded and (older := fingerprint(finding, with_secrets=True)) in recorded:
        mark = older
    return [Record(path, finding.rule, finding.severity, mark, finding.message, h) for h in holders]


def read_baseline(path: str) -> list[Record]:
    source = read_stored(path)
    try:
        data = json.loads(source.text)
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise UsageError(f"its format is version {version}, which needs a newer trafficlint")
        require_shape(data, "baseline")
    except (UsageError, ValueError, RecursionError) as error:
        raise UsageError(f"{source.name} is not a usable baseline: {error}") from None
    absolute = cache(lambda name: os.path.normpath(os.path.join(path, os.pardir, name)))
    return [
        Record(absolute(entry["path"]), *map(entry.get, Record._fields[1:]))
        for entry in data["findings"]
    ]


@lru_cache(maxsize=8)
def _entries_by_file(config: Config) -> dict[str, list[Record]]:
    """Read once for each Config, since an editor asks on every keystroke."""
    return grouped((entry.path, entry) for entry in read_baseline(config.baseline_path))


def baseline_text(path: str, entries: Iterable[Record]) -> str:
    """One sorted line for each entry, so that changes review and merge well."""
    relative = cache(lambda file: display_path(file, os.path.dirname(path)))
    rows = (entry._replace(path=relative(entry.path))._asdict() for entry in entries)
    texts = sorted(map(json.dumps, rows))
    lines = ",".join(f"\n    {text}" for text in texts)
    return f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'


def match_baseline(
    findings: list[Finding], paths: set[str], config: Config, within: Callable[[Finding], str]
) -> tuple[set[int], list[Record]]:
    """The ids of the findings that are recorded, and the records for `paths` that are left over."""
    by_file = _entries_by_file(config)
    files = paths.union(finding.span.source.path for finding in findings)
    recorded = [entry for file in files for entry in by_file.get(file, ())]
    marks = {entry.fingerprint for entry in recorded}
    present = [
        (finding, entry)
        for finding in findings
        if finding.span.source.path in by_file
        for entry in entries_for(finding, within(finding), marks)
    ]
    new, unused = subtract(
        [entry for _, entry in present],
        recorded,
        may_be_renamed=lambda index: _is_named_elsewhere(present[index][0]),
    )
    return {id(f) for f, _ in present} - {id(present[index][0]) for index in new}, unused


def _is_named_elsewhere(finding: Finding) -> bool:
    """Whether a script takes the resource's name from another file, or from its caller."""
    source = finding.span.source
    return source.syntax is SHELL and not is_spelt_out(finding.resource, source)


def _without_names(entry: Record) -> tuple[str, ...]:
    message = re.sub(r'(?<=[a-z] )"[^"]*"', "", entry.message)
    return entry.path, entry.rule, entry.severity, message


def subtract(
    present: list[Record],
    recorded: list[Record],
    may_be_renamed: Callable[[int], bool] = lambda index: False,
) -> tuple[list[int], list[Record]]:
    """The indexes of the entries that are new, and the records that matched none.

    A record matches once. An entry that may be renamed also matches by its message alone.
    """
    unused = Counter(recorded)
    reworded = []
    # Equal messages pair up first, so that of two look-alikes the newer is the one reported.
    for index, entry in enumerate(present):
        if unused[entry]:
            unused[entry] -= 1
        else:
            reworded.append((index, entry))
    spare = grouped(((e.path, e.fingerprint, e.within, e.severity), e) for e in unused.elements())
    new = []
    for index, entry in reworded:
        levels = [*Severity][Severity(entry.severity).rank :]
        keys = ((entry.path, entry.fingerprint, entry.within, level) for level in levels)
        if matches := next(filter(None, map(spare.get, keys)), None):
            matches.pop()
        else:
            new.append(index)
    by_message = grouped((_without_names(e), e) for left in spare.values() for e in left)
    unmatched = []
    for index in new:
        if (matches := by_message.get(_without_names(present[index]))) and may_be_renamed(index):
            matches.pop()
        else:
            unmatched.append(index)
    return unmatched, [entry for left in by_message.values() for entry in left]
