"""A check that is shared with a second core says exactly what one core would."""

import os
import subprocess
import sys

import pytest

from tests.support import TOOL

pytestmark = pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2,
    reason="needs two cores",
)

SERVICES = "projects/p/global/backendServices"
WAIVER = "  # trafficlint: ignore[unknown-path-matcher] on its way"


def url_map(number, matcher="main", comment=""):
    return (
        f"name: site-{number}\ndefaultService: {SERVICES}/web-{number}\n"
        f"hostRules:\n- hosts: [a.test]\n  pathMatcher: {matcher}{comment}\n"
        f"pathMatchers:\n- name: main\n  defaultService: {SERVICES}/api\n"
    )


MAPS = {f"m{number:02}.yaml": url_map(number) for number in range(80)}
CHANGES = {
    "clean": {},
    "a finding in each half": {"m03.yaml": url_map(3, "mian"), "m70.yaml": url_map(70, "mian")},
    "a waived finding": {"m70.yaml": url_map(70, "mian", WAIVER)},
    "an unused waiver": {"m70.yaml": url_map(70, "main", WAIVER)},
    "a broken file": {"m70.yaml": url_map(70) + "tests: [\n"},
    "a placeholder": {"m70.yaml": url_map(70, "${MATCHER}")},
    "across halves": {"z.yaml": "name: web-1\nloadBalancingScheme: EXTERNAL\nprotocol: TCP\n"},
    "an ignored rule": {
        "m70.yaml": url_map(70, "mian"),
        "trafficlint.toml": 'ignore = ["unknown-path-matcher"]\n',
    },
}


def outputs(repo, *flags):
    """On every core, and on one."""
    one_core = (
        "import os, sys; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    for launcher in ([], [sys.executable, "-c", one_core]):
        command = [*launcher, TOOL, "check", *flags]
        done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
        yield done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("change", CHANGES)
def test_the_report_is_that_of_one_core(repo, change):
    repo.write({"trafficlint.toml": "", **MAPS, **CHANGES[change]})
    shared, alone = outputs(repo)
    assert shared == alone
    assert shared[0] in (0, 1)


def test_the_baseline_is_counted_as_on_one_core(repo):
    faulty = {"m70.yaml": url_map(70, "mian"), "m71.yaml": url_map(71, "mian")}
    repo.write({"trafficlint.toml": "", **MAPS, **faulty}).run("check", "--write-baseline")
    for mended in ({}, {"m71.yaml": url_map(71)}):
        repo.write(mended)
        shared, alone = outputs(repo)
        assert shared == alone
        assert "baseline" in shared[1]


def test_the_second_core_clears_its_half(repo):
    repo.write({**MAPS, **CHANGES["a finding in each half"]})
    program = (
        "from trafficlint.config import Options;"
        "from trafficlint.engine.check.findings import untracked;"
        "from trafficlint.engine.check.sharing import shared_scan;"
        "from trafficlint.workspace.opening import open_workspaces;"
        "print(len(shared_scan(open_workspaces(['.'], Options())[0], untracked).cleared))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=repo.path) == b"39\n"
