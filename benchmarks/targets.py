"""The speed targets: trafficlint with all its rules, beside other tools on the same files."""

import json
import os
import platform
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import workloads
from benchmarks.editor import refresh_seconds
from benchmarks.measure import Cost, once, print_head, print_row, side_by_side
from benchmarks.workloads import as_yaml, repository, url_map

_ROOT = Path(__file__).parent.parent.resolve()
# The environment that `make bench` makes from peers.txt.
_PEERS = Path(sys.prefix).with_name("peers")
_SECONDS_FOR_A_ROW = 4
_CHECKOV_FLAGS = "--framework terraform --skip-download --download-external-modules false --quiet"
_OUTAGE = "dry-run fixtures/shop --queue mail --outage 24h --arrivals 500/s"
_OUTAGE_BUDGET = Cost(seconds=2, mebibytes=200)


class Case(NamedTuple):
    name: str
    folder: Path
    files: list[str]
    # How many times faster than the other tool it must be.
    target: float
    schema: str = "url-map"
    flags: Sequence[str] = ()
    exit_code: int = 0
    # Whether it must also take no more memory.
    is_lean: bool = False
    is_editor: bool = False


def _cases(scratch: Path) -> Iterator[Case]:
    def alone(folder: str, name: str, text: str) -> tuple[Path, list[str]]:
        return repository(scratch / folder, {name: text}), [name]

    text, flags = (
        as_yaml(url_map("site", 13)),
        ("--fail-on", "warning", "--ignore", "uncovered-path"),
    )
    small = alone("small", "map.yaml", text)
    yield Case("One 4 KB URL map", *small, 3.5)
    queues = alone("queues", "queue.yaml", workloads.queue_yaml(27))
    yield Case("One 4 KB queue.yaml", *queues, 3.5, "queue-yaml")
    yield Case("The map, with flags", *small, 3, flags=flags)
    faulty = alone("faulty", "map.yaml", text.replace("priority: 1\n", "priority: first\n"))
    yield Case("With flags and a schema finding", *faulty, 2, flags=flags, exit_code=1)
    large = alone("large", "map.yaml", as_yaml(url_map("site", 3050)))
    yield Case("One 1 MB URL map", *large, 6, is_lean=True)
    regexes = alone("regexes", "map.yaml", as_yaml(workloads.with_regexes(url_map("site", 3050))))
    yield Case("With a regex in one rule of ten", *regexes, 6, is_lean=True)
    in_json = alone("json", "map.json", json.dumps(url_map("site", 1780), indent=2) + "\n")
    yield Case("One 1 MB URL map in JSON", *in_json, 3, is_lean=True)
    maps = {f"maps/site-{n}.yaml": as_yaml(url_map(f"site-{n}", 13)) for n in range(500)}
    yield Case("500 maps of 4 KB", repository(scratch / "maps", maps), [*maps], 6)
    mesh = workloads.mesh(500)
    routes = [name for name in mesh if name.startswith("routes/")]
    yield Case("A mesh of 500 routes", repository(scratch / "mesh", mesh), routes, 3, "grpc-route")
    others = workloads.other_files(9_499) | {"maps/services.yaml": workloads.backend_services()}
    crowded = repository(scratch / "crowded", maps | others), ["maps/site-7.yaml"]
    yield Case("One map among 10,000 files", *crowded, 2)
    yield Case("Editor refresh of a 4 KB map", *small, 10, is_editor=True)
    yield Case("Editor refresh of a 1 MB map", *large, 10, is_editor=True)
    yield Case("Editor refresh among 10,000 files", *crowded, 10, is_editor=True)


def _terraform_cases(scratch: Path) -> Iterator[Case]:
    example = shutil.copytree(_ROOT / "fixtures/shop-terraform", scratch / "terraform")
    yield Case("The example Terraform", repository(example, {}), ["."], 20)
    root = repository(scratch / "module", workloads.installed_module())
    yield Case("One file that calls an installed module", root, ["main.tf"], 10)


def _native_validator() -> str:
    """Sourcemeta's binary itself, without the Python script that its package puts before it."""
    name = f"jsonschema-{platform.system()}-{platform.machine().replace('aarch64', 'arm64')}"
    return str(next(_PEERS.glob(f"lib/*/site-packages/sourcemeta_jsonschema/{name.lower()}")))


def _print_verdict(case: Case, ours: Cost, theirs: Cost, *context: str) -> bool:
    ratio = theirs.seconds / ours.seconds
    holds = ratio >= case.target and not (case.is_lean and ours.mebibytes > theirs.mebibytes)
    target = f"{case.target:g}x" if holds else f"{case.target:g}x, missed"
    print_row(case.name, ours, theirs, f"{ratio:.1f}x", target, *context)
    return holds


def _beats_schema_check(case: Case) -> bool:
    schema = str(_ROOT / "schemas" / f"{case.schema}.schema.json")
    check = ["trafficlint", "check", *case.flags, *case.files]
    rival = ["check-jsonschema", "--schemafile", schema, *case.files]
    if case.is_editor:
        [theirs] = side_by_side([rival], case.folder)
        ours = Cost(refresh_seconds(case.folder / case.files[0]), 0)
        return _print_verdict(case, ours, theirs, "", "")
    ours, theirs = side_by_side([check, rival], case.folder, [case.exit_code], _SECONDS_FOR_A_ROW)
    native = [_native_validator(), "validate", schema, *case.files]
    [ceiling] = side_by_side([native], case.folder, [2 if case.exit_code else 0])
    # It takes many seconds on the large inputs, and no target depends on it.
    yamllint = once(["yamllint", "--config-data", "relaxed", *case.files], case.folder, [0])
    return _print_verdict(case, ours, theirs, ceiling.time, yamllint.time)


def _beats_checkov(case: Case) -> bool:
    os.environ["CKV_SKIP_PACKAGE_UPDATE_CHECK"] = "true"
    scope = "--directory" if case.files == ["."] else "--file"
    checkov = [str(_PEERS / "bin/checkov"), *_CHECKOV_FLAGS.split(), "--soft-fail", scope]
    commands = [["trafficlint", "check", *case.files], checkov + case.files]
    ours, theirs = side_by_side(commands, case.folder, seconds=_SECONDS_FOR_A_ROW)
    return _print_verdict(case, ours, theirs)


def _outage_holds() -> bool:
    [cost] = side_by_side([["trafficlint", *_OUTAGE.split()]], _ROOT)
    holds = cost.seconds < _OUTAGE_BUDGET.seconds and cost.mebibytes < _OUTAGE_BUDGET.mebibytes
    budget = _OUTAGE_BUDGET if holds else f"{_OUTAGE_BUDGET}, missed"
    print_row("A day's outage at 500 tasks a second", cost, budget)
    return holds


def report(scratch: Path) -> bool:
    verdict = "Faster", "Target"
    print_head("Work", "trafficlint", "check-jsonschema", *verdict, "Sourcemeta", "yamllint")
    held = [_beats_schema_check(case) for case in _cases(scratch)]
    print_head("Work", "trafficlint", "checkov", *verdict)
    held += map(_beats_checkov, _terraform_cases(scratch))
    print_head("Work", "trafficlint", "Budget")
    return all([*held, _outage_holds()])
