"""Small projects, each with what a command must say of it. They are in `cases/*.txt`.

A blank line ends a case, and these lines have a meaning:

    NAME := text    From here on, @NAME stands for the text.
    == RULE,RULE    The rules that the following cases are about.
    -- path --      Starts a file. Without one, the text goes in a.yaml.
    => words        The next finding, as `severity: message; label; help; notes; fix`. Or `nothing`.
    $ arguments     Runs this command instead. Its output must have the words after each `=>`,
    !> words        and must not have these.

In the words, `...` stands for any text. The text that a finding marks comes before it, in
<brackets>, and the texts that its notes mark come after it.
"""

import re
import shlex
from pathlib import Path

import pytest

TABLES = sorted(Path(__file__).with_name("cases").glob("*.txt"))


def cases_in(path):
    names, rules, lines = {}, "", []
    for number, written in enumerate([*path.read_text(encoding="utf-8").splitlines(), ""], 1):
        line = re.sub(r"@([A-Z]+)", lambda name: names[name[1]], written).replace("<NL>", "\n")
        if short := re.fullmatch(r"(?s)([A-Z]+) := (.*)", line):
            names[short[1]] = short[2]
        elif line.startswith("== "):
            rules = line[3:]
        elif line:
            lines += line.split("\n")
        elif lines:
            yield pytest.param(rules, lines, id=f"{path.name}:{number - 1}")
            lines = []


def has(text, words):
    return re.search(".*".join(map(re.escape, words.split("..."))), text) is not None


def marked(place):
    line = Path(place["path"]).read_text(encoding="utf-8").split("\n")[place["line"] - 1]
    end = place["end_column"] - 1 if place["end_line"] == place["line"] else None
    return f"<{line[place['column'] - 1 : end]}>"


def said(finding):
    notes = [each["message"] for each in finding["related"]]
    parts = [finding["message"], finding["label"], finding["help"], *notes]
    parts += [f"fix: {finding['fix']['title']}"] if finding["fix"] else []
    words = f"{finding['severity']}: {'; '.join(filter(None, parts))}."
    return " ".join([marked(finding), words, *map(marked, finding["related"])])


@pytest.mark.parametrize(("rules", "lines"), [case for path in TABLES for case in cases_in(path)])
def test_case(repo, rules, lines):
    files, name, output, wanted, checks = {}, "a.yaml", None, [], 0
    for line in lines:
        mark, words = line[:3], line[3:]
        if start := re.fullmatch(r"-- (\S+) --", line):
            name, files[start[1]] = start[1], ""
        elif line.startswith("$ "):
            code, out, err = repo.write(files).run(*shlex.split(line[2:]))
            output = " ".join(f"{out}{err} [exit {code}]".split())
        elif mark in ("=> ", "!> ") and output is not None:
            assert has(output, words) == (mark == "=> "), f"{line}\n{output}"
            checks += 1
        elif mark == "=> ":
            wanted.append(words)
        else:
            files[name] = f"{files.get(name, '')}{line}\n"
    assert checks or wanted
    if wanted:
        findings = repo.write(files).findings()
        found = [said(each) for each in findings if each["rule"] in rules.split(",")] or ["nothing"]
        assert len(found) == len(wanted), found
        assert all(map(has, found, wanted)), found
        # A mistake in the case itself would hide the finding that it is about.
        slips = {"syntax-error", "unknown-field", "invalid-value"} - {*rules.split(",")}
        assert not [each["message"] for each in findings if each["rule"] in slips]
