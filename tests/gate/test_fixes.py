"""--fix, --unsafe-fixes and --diff."""

import os
import re
import stat
import subprocess
from itertools import starmap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gate.samples import GOOD_MAP, MAP, queue, rules
from trafficlint.checks.rule import rule
from trafficlint.config import Options
from trafficlint.engine.check import findings
from trafficlint.engine.check.draft import Draft
from trafficlint.engine.check.fix import is_sound
from trafficlint.engine.check.report import findings_in
from trafficlint.finding import Edit, Fix, Severity, found
from trafficlint.source import Source, Span
from trafficlint.workspace.opening import open_workspaces

EVERY_FIX = ("check", "--fix", "--unsafe-fixes")
# One safe fix, and one that changes which requests match.
TWO_FIXES = MAP.replace("priority: 1", "priority: '1'")
FILE = Path("map.yaml")
# Renaming the block would lay bare the error inside it.
HIDDEN_ERROR = GOOD_MAP + "    routeActon:\n      timeout: soon\n"


def test_fix_applies_only_what_keeps_the_meaning(repo):
    repo.write({FILE: TWO_FIXES})
    assert "Fixable: 1 with --fix, 1 with --fix --unsafe-fixes." in repo.run("check").out
    result = repo.run("check", "--fix")
    assert (result.code, result.err, FILE.read_text()) == (1, "Applied 1 fix to 1 file.\n", MAP)
    assert (repo.run(*EVERY_FIX).code, FILE.read_text()) == (0, GOOD_MAP)


def test_what_is_left_is_reported_at_its_new_line(repo):
    repo.write({FILE: "id: '7'\n" + MAP})
    assert [finding["line"] for finding in repo.findings("--fix")] == [12]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (MAP + "# trafficlint: ignore-file[invalid-path]\n", []),
        (MAP, ["--ignore", "invalid-path"]),
        (MAP.replace("api/", "$PREFIX"), ["--var", "PREFIX=api/"]),
    ],
    ids=["waived", "ignored", "from a variable"],
)
def test_what_is_left_alone(repo, text, flags):
    repo.write({FILE: text}).run(*EVERY_FIX, *flags)
    assert FILE.read_text() == text


def test_only_the_given_files_change(repo):
    repo.write({FILE: MAP, "other.yaml": MAP}).run(*EVERY_FIX, "other.yaml")
    assert (FILE.read_text(), Path("other.yaml").read_text()) == (MAP, GOOD_MAP)


def test_a_fix_that_would_add_an_error_is_left_out_and_the_others_apply(repo):
    repo.write({FILE: HIDDEN_ERROR.replace("/api/", "api/")})
    result = repo.run(*EVERY_FIX)
    assert FILE.read_text() == HIDDEN_ERROR
    assert "Left out 1 fix" in result.err
    assert "Fixable" not in result.out
    assert rules(repo) == ["unknown-field"]


@pytest.mark.parametrize(("text", "verdict"), [(MAP, True), (HIDDEN_ERROR, False)])
def test_the_editor_tries_a_fix_on_unsaved_text(repo, text, verdict):
    buffers = {str(repo.path / FILE): text.encode()}
    (workspace,) = open_workspaces([*buffers], Options(), buffers)
    (finding,) = findings_in(workspace)
    assert is_sound(workspace, finding.fix) is verdict
    assert [f.message for f in findings_in(workspace)] == [finding.message]


@pytest.mark.parametrize("sibling", ["", "  # kept\n  maxDispatchesPerSecond: 5\n"])
def test_a_block_goes_with_its_last_field(repo, sibling):
    name, rest = f"name: {queue()['name']}\n", "# retries\nretryConfig:\n  maxAttempts: 9\n"
    repo.write({"mail.yaml": f"{name}rateLimits:\n  maxBurstSize: 7\n{sibling}{rest}"})
    repo.run("check", "--fix")
    kept = sibling and f"rateLimits:\n{sibling}"
    assert Path("mail.yaml").read_text() == name + kept + rest


def test_mode_and_links_stay(repo):
    repo.write({"real/map.yaml": MAP})
    os.chmod("real/map.yaml", 0o640)
    FILE.symlink_to("real/map.yaml")
    assert repo.run(*EVERY_FIX).code == 0
    assert FILE.is_symlink()
    assert (FILE.read_text(), stat.S_IMODE(FILE.stat().st_mode)) == (GOOD_MAP, 0o640)
    assert os.listdir("real") == ["map.yaml"]


def test_a_write_that_fails_leaves_the_file_whole(repo, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    result = repo.write({FILE: MAP}).run(*EVERY_FIX)
    assert (result.code, FILE.read_text()) == (2, MAP)
    assert "cannot write map.yaml: no space left on device" in result.err
    assert sorted(os.listdir()) == ["map.yaml", "trafficlint.toml"]


@pytest.mark.parametrize(
    "content",
    [
        TWO_FIXES.encode(),
        TWO_FIXES.replace("\n", "\r\n").encode(),
        ("id: '7'\n# café\twith a tab\n" + TWO_FIXES).encode("utf-8-sig"),
        (TWO_FIXES + "id: '7'").encode(),
    ],
    ids=["plain", "crlf", "bom", "no last line end"],
)
def test_diff_writes_nothing_and_git_applies_it(repo, content):
    path = Path("my maps/site.yaml")
    preview = repo.write({path: content}).run("check", "--diff", "--unsafe-fixes")
    assert (preview.code, path.read_bytes()) == (1, content)
    subprocess.run(["git", "apply"], input=preview.out.encode(), check=True, capture_output=True)
    patched = path.read_bytes()
    repo.write({path: content}).run(*EVERY_FIX)
    assert patched == path.read_bytes() != content


def test_diff_of_a_clean_file_is_empty(repo):
    assert repo.write({FILE: GOOD_MAP}).run("check", "--diff")[:2] == (0, "")


def test_a_link_out_of_the_given_folder_is_fixed_only_when_named(repo):
    repo.write({"shared/map.yaml": MAP, "team/notes.txt": ""})
    Path("team/map.yaml").symlink_to("../shared/map.yaml")
    assert repo.run(*EVERY_FIX, "team").code == 1
    assert Path("shared/map.yaml").read_text() == MAP
    assert repo.run(*EVERY_FIX, "team/map.yaml").code == 0
    assert Path("shared/map.yaml").read_text() == GOOD_MAP


def test_a_read_only_file_does_not_hold_back_the_others(repo, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith("a.yaml"))
    result = repo.write({"a.yaml": MAP, "b.yaml": MAP}).run(*EVERY_FIX)
    assert (result.code, result.err) == (2, "trafficlint: cannot write a.yaml: it is read-only\n")
    assert (Path("a.yaml").read_text(), Path("b.yaml").read_text()) == (MAP, GOOD_MAP)


@pytest.mark.parametrize(
    ("style", "below", "is_fixed"),
    [("|", "  # a remark\n", False), ("|+", "\n", False), ("|", "\n# a remark\n", True)],
)
def test_removing_a_field_never_changes_the_text_above_it(repo, style, below, is_fixed):
    text = f"description: {style}\n  words\nid: '7'\n{below}{GOOD_MAP}"
    repo.write({FILE: text}).run("check", "--fix")
    assert FILE.read_text() == (text.replace("id: '7'\n", "") if is_fixed else text)


def with_rules(*actions):
    """A map whose rules each need a fix to their path, and end with these lines."""
    rule = "  - priority: {0}\n    matchRules:\n    - prefixMatch: p{0}/\n{1}"
    rule += "    service: global/backendServices/api\n"
    rules = (rule.format(index + 1, action) for index, action in enumerate(actions))
    return MAP.partition("  - priority")[0] + "".join(rules)


TRAP = "    routeActon:\n      timeout: soon\n"
EXPORTED = "kind: compute#urlMap\nid: '7'\nfingerprint: " + "a" * 200 + "\n"


@pytest.mark.parametrize("head", ["", EXPORTED])
@pytest.mark.parametrize("traps", [1, 6])
def test_only_the_fixes_that_would_add_errors_are_left_out(repo, head, traps):
    text = with_rules("", *[TRAP] * traps, *[""] * 60)
    result = repo.write({FILE: head + text}).run(*EVERY_FIX)
    assert FILE.read_text().endswith(text.replace("prefixMatch: p", "prefixMatch: /p"))
    assert f"Left out {traps} fix" in result.err


def test_a_fix_that_may_not_be_applied_does_not_hold_back_later_ones(repo):
    repo.write({"shared/map.yaml": MAP, "team/z.yaml": MAP})
    Path("team/a.yaml").symlink_to("../shared/map.yaml")
    repo.run(*EVERY_FIX, "team")
    assert Path("team/z.yaml").read_text() == GOOD_MAP


EDITS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.text("XY", max_size=3)))


@given(rounds=st.lists(EDITS, min_size=1, max_size=3))
def test_a_draft_knows_just_which_characters_it_has_kept(rounds):
    original = "abcdefghijklmnopqrstuvwxyz"
    draft = Draft.of(original.encode())
    for steps in rounds:
        source, edits, at = Source("", draft.text), [], 0
        for gap, size, text in steps:
            start, at = at + gap, at + gap + size + 1
            if at <= len(draft.text):
                edits.append(Edit(Span(source, start, start + size), text))
        draft = draft.edited(edits)
    assert all(size > 0 for _, _, size in draft.kept)
    kept = [(was_at + n, at + n) for was_at, at, size in draft.kept for n in range(size)]
    assert kept == [(original.index(c), at) for at, c in enumerate(draft.text) if c in original]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_patch_shows_only_the_lines_that_change(repo, mark):
    repo.write({FILE: (mark + "name: site\nid: '7'\n" + MAP.partition("\n")[2]).encode()})
    lines = repo.run("check", "--diff", "--unsafe-fixes").out.splitlines()
    assert [line for line in lines[2:] if line[0] != " "] == [
        "@@ -1,5 +1,4 @@",
        "-id: '7'",
        "@@ -10,5 +9,5 @@",
        "-    - prefixMatch: api/",
        "+    - prefixMatch: /api/",
    ]


def test_a_patch_moves_the_byte_order_mark_to_the_new_first_line(repo):
    repo.write({FILE: ("id: '7'\n" + GOOD_MAP).encode("utf-8-sig")})
    lines = repo.run("check", "--diff").out.splitlines()
    changed = ["-\ufeffid: '7'", "-name: site", "+\ufeffname: site"]
    assert [line for line in lines[3:] if line[0] != " "] == changed


Q = f"name: {queue()['name']}\n"
Q_JSON = f'{{\n"name": "{queue()["name"]}",\n'
TF = 'resource "google_cloud_tasks_queue" "q" {\n  name = "q"\n  location = "us-central1"\n'
SERVICE = "gcloud compute backend-services create web --global "


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", f"«rateLimits:\n  maxBurstSize: 7\n|»{Q}"),
        ("a.yaml", f"{Q}«rateLimits:\n  maxBurstSize: 7|»"),
        ("a.yaml", f"{Q}rateLimits: {{maxDispatchesPerSecond: 5,\n«  maxBurstSize: 7\n|»}}\n"),
        ("a.yaml", f"{Q}rateLimits: {{maxDispatchesPerSecond: 5, maxBurstSize: 7\n}}\n"),
        ("a.yaml", f"{Q}rateLimits:\n  maxBurstSize: &n 7\n  maxDispatchesPerSecond: *n\n"),
        ("a.yaml", f"{Q}rateLimits:\n  maxDispatchesPerSecond: &n 7\n«  maxBurstSize: *n\n|»"),
        ("a.yaml", f"«description:\nid: '7'\n|»{GOOD_MAP}"),
        ("a.yaml", f"description: |\n  a\nname: site\n«id: '7'\n|»  # b\n{GOOD_MAP[11:]}"),
        ("a.yaml", f"description: |\n a\nid: '7'\n # b\n{GOOD_MAP}"),
        ("a.yaml", f"description: |\nid: '7'\n # b\n{GOOD_MAP}"),
        ("a.json", Q_JSON + '"rateLimits": {\n«"maxBurstSize": 7\n|»}\n}'),
        (
            "a.json",
            Q_JSON + '"rateLimits": {\n"maxDispatchesPerSecond": 5,\n«"maxBurstSize": 7,\n|»'
            '"maxConcurrentDispatches": 5\n}\n}',
        ),
        (
            "a.json",
            Q_JSON + '"rateLimits": {\n"maxDispatchesPerSecond": 5«,\n"maxBurstSize": 7|»\n}\n}',
        ),
        ("a.tf", TF + "  rate_limits {\n«    max_burst_size = 7\n|»  }\n}\n"),
        ("a.tf", TF + "  rate_limits {\n    max_dispatches_per_secnd = 7\n  }\n}\n"),
        ("a.yaml", f"{Q}rateLimits: {{\n  maxDispatchesPerSecond: 5, maxBurstSize: 7\n}}\n"),
        ("a.yaml", f"{Q}httpTarget:\n  httpMethod: «PSOT|POST»\n"),
        ("a.yaml", f"{Q}httpTarget: {{httpMethod: '«PSOT|POST»'}}\n"),
        ("a.yaml", f"{Q}«rateLimits:\n  maxBurstSize: 7\n|»retryConfig: {{}}\n"),
        ("a.tf", TF + '  http_target {\n    http_method = "«PSOT|POST»"\n  }\n}\n'),
        (
            "a.tf",
            TF + '  http_target {\n    http_method = local.m\n  }\n}\nlocals { m = "PSOT" }\n',
        ),
        ("a.sh", SERVICE + "--protocol='«HTPP|HTTP»'\n"),
        ("a.sh", SERVICE + "--protocol=«HTPP|HTTP»\n"),
    ],
)
def test_a_fix_edits_just_its_own_text_or_nothing(repo, name, text):
    """«old|new» is the edit."""
    before, after = (re.sub(r"«([^|]*)\|(.*?)»", side, text, flags=re.S) for side in (r"\1", r"\2"))
    repo.write({name: before.encode()}).run(*EVERY_FIX)
    assert Path(name).read_text() == after


@pytest.fixture
def planted(monkeypatch):
    """Makes a function of a map and the project the only rule. Its findings are errors."""

    def plant(check):
        only = [rule()(check)._replace(name="invalid-path")]
        monkeypatch.setattr(findings, "rules_for", lambda kind: only)

    return plant


def offer(node, *edits, safe=True, at_most=Severity.WARNING):
    """Each edit is a start and an end within the node, and a text."""
    spans = ((Span(node.source, node.start + a, node.start + b), text) for a, b, text in edits)
    fix = Fix("Edit", (*starmap(Edit, spans),), safe)
    return found(node, f"offers {edits}", help="", fix=fix, at_most=at_most)


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ((0, 2, "a"), (2, 4, "b"), "ab"),
        ((0, 3, "a"), (2, 4, "b"), "ae"),
        ((1, 1, "a"), (1, 1, "b"), "saite"),
        ((1, 1, "a"), (2, 2, "b"), "saibte"),
    ],
)
def test_of_two_fixes_that_overlap_the_first_is_applied(repo, planted, first, second, name):
    def check(url_map, project):
        node = url_map.node["name"]
        return [offer(node, first), offer(node, second)] if node.text == "site" else []

    planted(check)
    repo.write({FILE: GOOD_MAP}).run("check", "--fix")
    assert FILE.read_text() == GOOD_MAP.replace("site", name)


def test_fixes_that_undo_each_other_change_nothing(repo, planted):
    def check(url_map, project):
        node = url_map.node["name"]
        yield offer(node, (0, 1, "k" if node.text == "site" else "s"))

    planted(check)
    result = repo.write({FILE: GOOD_MAP}).run("check", "--fix")
    assert (FILE.read_text(), "Applied" in result.err) == (GOOD_MAP, False)


def test_a_fix_that_would_make_a_resource_vanish_is_left_out(repo, planted):
    planted(lambda url_map, project: [offer(url_map.node, (0, len(GOOD_MAP) - 1, "a: 1"))])
    result = repo.write({FILE: GOOD_MAP}).run("check", "--fix")
    assert (FILE.read_text(), "Left out 1 fix" in result.err) == (GOOD_MAP, True)


@pytest.mark.parametrize(("is_safe", "other"), [(False, "xther"), (True, "other")])
def test_an_error_in_an_untouched_file_is_blamed_on_the_unsafe_fixes(repo, planted, is_safe, other):
    def check(url_map, project):
        node = url_map.node["name"]
        if node.text in ("site", "other"):
            yield offer(node, (0, 1, "x"), safe=is_safe or node.text == "other")
        elif node.text == "third" and project.named(type(url_map), "xite"):
            yield found(node, "is harmed", help="")

    planted(check)
    repo.write({f"{name}.yaml": GOOD_MAP.replace("site", name) for name in ("other", "third")})
    repo.write({FILE: GOOD_MAP}).run(*EVERY_FIX)
    assert FILE.read_text() == GOOD_MAP
    assert Path("other.yaml").read_text() == GOOD_MAP.replace("site", other)


def test_an_error_that_points_to_two_files_is_blamed_on_the_nearest_fix(repo, planted):
    def check(url_map, project):
        node = url_map.node["name"]
        if node.text in ("site", "other"):
            yield offer(node, (0, 1, "x"))
        elif node.text == "xite":
            (other,) = (each for each in project.all(type(url_map)) if each is not url_map)
            yield found(node, "is harmed", help="", related=[(other.node["defaultService"], "far")])

    planted(check)
    repo.write({FILE: GOOD_MAP, "other.yaml": GOOD_MAP.replace("site", "other")}).run(*EVERY_FIX)
    assert FILE.read_text() == GOOD_MAP
    assert Path("other.yaml").read_text() == GOOD_MAP.replace("site", "xther")


def test_a_fix_that_also_edits_a_file_that_was_not_given_is_left_out(repo, planted):
    def check(url_map, project):
        names = [each.node["name"] for each in project.all(type(url_map))]
        fix = Fix("Edit", (*(Edit(node.span, "new") for node in names),), safe=True)
        return [found(url_map.node, "offers", help="", fix=fix)] if url_map.name == "site" else []

    planted(check)
    repo.write({FILE: GOOD_MAP, "b.yaml": GOOD_MAP}).run("check", "--fix", FILE)
    assert FILE.read_text() == Path("b.yaml").read_text() == GOOD_MAP


def test_the_editor_does_not_blame_a_fix_for_an_old_error_in_another_file(repo):
    repo.write({FILE: GOOD_MAP, "b.yaml": MAP})
    (workspace,) = open_workspaces([FILE], Options())
    (other,) = workspace.document(str(repo.path / "b.yaml")).resources
    assert is_sound(workspace, Fix("Edit", (Edit(other.node["name"].span, "b"),), safe=True))
