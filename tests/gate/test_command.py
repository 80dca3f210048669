"""The process as a shell sees it: streams, terminals, exit codes and completion."""

import gc
import io
import os
import pty
import re
import subprocess
import sys
import textwrap
from importlib.metadata import version
from unittest.mock import Mock

import pytest

from tests.gate.samples import CMEK, GOOD_MAP, MAP, queue
from tests.support import TOOL
from trafficlint import cli
from trafficlint.cli import progress
from trafficlint.cli.app import COMMANDS


def piped(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_standard_input_stands_for_its_file_in_the_project(repo, monkeypatch):
    repo.write({"cmek.json": CMEK, "mail.yaml": "stale: true"})
    text = f"name: {queue()['name']}\nhttpTarget:\n  uriOverride: {{host: a.example.com}}\n"
    piped(monkeypatch, text.encode())
    result = repo.run("check", "-", "--stdin-filename", "mail.yaml", "--format", "concise")
    assert re.match(r"mail.yaml:3:\d+: error\[cmek-routing-override\]", result.out)


def test_standard_input_needs_no_name(repo, monkeypatch):
    piped(monkeypatch, MAP.encode("utf-16"))
    assert [(f["path"], f["line"]) for f in repo.findings("-")] == [("<stdin>", 12)]


def test_fixing_standard_input_prints_the_file_and_writes_nothing(repo):
    repo.write({"map.yaml": MAP})
    command = [TOOL, "check", "--fix", "--unsafe-fixes", "--stdin-filename", "map.yaml"]
    done = subprocess.run(command, input=MAP.encode("utf-16"), capture_output=True)
    assert (done.returncode, done.stdout) == (0, GOOD_MAP.encode("utf-16"))
    assert (repo.path / "map.yaml").read_text() == MAP


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gone.yaml", "gone.yaml does not exist"),
        ("--select invalid-pth", "did you mean invalid-path?"),
        ("--format xml", "junit"),
        ("--fromat json", "--format"),
        ("--report sarif", "FORMAT=FILE"),
        ("--report sarif=map.yaml/out", "cannot write map.yaml/out"),
        ("--var A", "NAME=VALUE"),
        ("--kind map", "url-map"),
        ("--unsafe-fixes", "--fix"),
        ("--diff --format json", "cannot be used with"),
        ("--write-baseline --fix", "cannot be used with"),
        ("--baseline gone.json", "gone.json is missing"),
        ("- map.yaml", "cannot be used with"),
    ],
)
def test_a_command_that_cannot_run_says_why(repo, arguments, words):
    result = repo.write({"map.yaml": MAP}).run("check", *arguments.split())
    assert result.code == 2
    assert words in result.err


def test_a_hook_or_ci_run_imports_nothing_heavy(repo):
    repo.write({"map.yaml": GOOD_MAP})
    command = [sys.executable, "-X", "importtime", TOOL, "check", "--format=github"]
    command += ["--fail-on", "note", "--var", "A=b", "--no-cmek", "--report", "sarif=out.sarif"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"(?m)\| +(\w+)[\w.]*$", done.stderr))
    assert "trafficlint" in imported
    heavy = "dataclasses jsonschema pygls rich ruamel tree_sitter typer"
    assert not imported.intersection(heavy.split())


@pytest.mark.parametrize(("arguments", "code"), [(["check"], 1), (["rules"], 0)])
def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(repo, arguments, code):
    repo.write({"map.yaml": MAP})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([TOOL, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_report_that_cannot_be_written_is_no_pass(repo):
    with open("/dev/full", "w") as full:
        done = subprocess.run([TOOL, "check"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "trafficlint: cannot write <stdout>: no space left on device\n"


def on_terminal(monkeypatch, stream, *arguments, term="xterm"):
    """What the command shows when that stream is a terminal."""
    monkeypatch.setenv("TERM", term)
    screen, device = pty.openpty()
    with open(device, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, stream, terminal)
        cli.run([*arguments])
        print("end", file=terminal, flush=True)
        shown = b""
        while not shown.endswith(b"end\r\n"):
            shown += os.read(screen, 4096)
    os.close(screen)
    return shown.removesuffix(b"end\r\n").decode()


def test_colour_is_for_a_terminal_that_wants_it(repo, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    plain = repo.write({"map.yaml": MAP}).run("check").out.replace("\n", "\r\n")
    coloured = on_terminal(monkeypatch, "stdout", "check")
    assert coloured != plain == re.sub(r"\x1b\[[\d;]+m", "", coloured)
    monkeypatch.setenv("NO_COLOR", "1")
    assert on_terminal(monkeypatch, "stdout", "check") == plain


def test_a_progress_bar_is_for_a_long_run_on_a_terminal(repo, monkeypatch):
    repo.write({"map.yaml": MAP})
    monkeypatch.setattr(progress, "_PATIENCE", 3600)
    assert on_terminal(monkeypatch, "stderr", "check") == ""
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    assert "Checking" in on_terminal(monkeypatch, "stderr", "check")
    assert repo.run("check").err == ""


def test_version_gives_the_schemas_dates(repo):
    date = r"20\d\d-\d\d-\d\d"
    line = rf"trafficlint {version('trafficlint')} \(schemas: Compute {date}, Tasks {date}\)\n"
    assert re.fullmatch(line, repo.run("--version").out)


def test_help_lists_every_command(repo):
    assert re.findall(r"(?m)^  ([a-z-]+)  ", repo.run("--help").out)[-len(COMMANDS) :] == [
        *COMMANDS
    ]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("dr", "dry-run"),
        ("check --unsafe", "--unsafe-fixes"),
        ("check --format sar", "sarif"),
        ("check --ignore too-many-lb", "too-many-lb-policies"),
        ("rules too-many-lb", "too-many-lb-policies"),
    ],
)
def test_shell_completion(repo, monkeypatch, typed, offered):
    monkeypatch.setenv("_TRAFFICLINT_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"trafficlint {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert repo.run().out.split() == [offered]


def test_the_hook_may_pass_a_name_that_starts_with_a_dash(repo):
    assert repo.write({"-map.yaml": MAP}).run("check", "-map.yaml").code == 1


def test_a_dumb_terminal_gets_no_colour_and_any_terminal_gets_indented_json(repo, monkeypatch):
    repo.write({"map.yaml": GOOD_MAP})
    for command, key in (("check", "findings"), ("dry-run", "queues")):
        shown = on_terminal(monkeypatch, "stdout", command, "--format", "json")
        assert shown.startswith(f'{{\r\n  "{key}"')
    assert "\x1b" not in on_terminal(monkeypatch, "stdout", "check", term="dumb")


@pytest.mark.parametrize(
    ("expected", "colour"), [("web", "1;32"), ("api", "1;31"), ("${B}", "1;33"), (None, "1;33")]
)
def test_the_last_line_of_a_test_run_has_the_colour_of_its_verdict(
    repo, monkeypatch, expected, colour
):
    monkeypatch.delenv("NO_COLOR", raising=False)
    tests = f"tests: [{{host: a.test, path: /, service: 'global/backendServices/{expected}'}}]\n"
    repo.write({"map.yaml": GOOD_MAP + tests if expected else GOOD_MAP})
    last = on_terminal(monkeypatch, "stdout", "test").splitlines()[-1]
    assert last.startswith(f"\x1b[{colour}m")


@pytest.mark.parametrize("columns", [40, 90])
def test_the_list_of_rules_wraps_to_the_terminal(repo, monkeypatch, columns):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("COLUMNS", str(columns))
    _, *rows, _, _ = on_terminal(monkeypatch, "stdout", "rules", "files").splitlines()
    pages = repo.json("rules", "files")["rules"]
    margin = max(len(page["name"]) for page in pages) + len("    warning  ")
    room = max(columns - margin, 30)
    wrapped = (textwrap.wrap(page["summary"], room, break_long_words=False) for page in pages)
    assert [row[margin:] for row in rows] == [line for lines in wrapped for line in lines]
    assert [row.split()[0] for row in rows if row[:margin].strip()] == [p["name"] for p in pages]


def test_a_rules_page_has_bold_headings_and_plain_examples(repo, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    lines = on_terminal(monkeypatch, "stdout", "rules", "unused-waiver").splitlines()
    bold = [line[4:-4] for line in lines if line.startswith("\x1b[1m")]
    assert bold[0] == "# unused-waiver"
    assert all(line.startswith("## ") for line in bold[1:])
    assert {line[4:7] for line in lines if line.startswith("\x1b[2m")} == {"```"}


def exit_code_of_main(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["trafficlint", *arguments])
    monkeypatch.setattr(os, "_exit", sys.exit)
    monkeypatch.setattr(gc, "disable", lambda: None)
    with pytest.raises(SystemExit) as end:
        cli.main()
    return end.value.code


def test_a_pipe_gets_utf8_whatever_the_locale(repo, monkeypatch):
    repo.write({"caf\u00e9.yaml": MAP})
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="latin-1", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", pipe)
    monkeypatch.setattr(sys, "stderr", None)
    assert exit_code_of_main(monkeypatch, "check", "--format", "concise") == 1
    assert re.fullmatch("caf\u00e9.yaml:[^\r]*\n", pipe.buffer.getvalue().decode())
    sys.stderr.close()


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 2)])
def test_an_interrupt_or_a_crash_has_an_exit_code_of_its_own(monkeypatch, error, code):
    monkeypatch.setattr(cli, "run", Mock(side_effect=error))
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    assert exit_code_of_main(monkeypatch) == code
    assert ("Traceback" in sys.stderr.getvalue()) == (code == 2)


def test_a_reader_that_has_gone_away_changes_nothing(repo, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    repo.write({"map.yaml": MAP})
    with open(writing, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert cli.run(["check"]) == 1


def test_with_no_command_the_help_is_shown(repo):
    result = repo.run()
    assert "dry-run" in result.out + result.err


@pytest.mark.parametrize("text", [MAP, GOOD_MAP])
def test_fixing_standard_input_gives_the_whole_text_even_if_it_is_clean(repo, monkeypatch, text):
    piped(monkeypatch, text.encode())
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO()))
    assert cli.run(["check", "-", "--fix", "--unsafe-fixes"]) == 0
    assert sys.stdout.buffer.getvalue().decode() == GOOD_MAP


def test_standard_input_is_reported_if_it_does_not_parse(repo, monkeypatch):
    piped(monkeypatch, f"{GOOD_MAP}tests: [".encode())
    assert [finding["rule"] for finding in repo.findings("-")] == ["syntax-error"]
