"""Libraries are loaded without modules that they seldom need. Only a new process can show it."""

import subprocess
import sys

import pytest

from trafficlint.imports import deferred

RUN = "from trafficlint.cli import main; main()"
STARTS = {
    "the C parser alone": RUN,
    "no C parser": f"import sys; sys.modules['_ruamel_yaml'] = None; {RUN}",
}
MAP = "name: site\ndefaultService: global/backendServices/web\n"
TEXTS = {
    "a syntax error": ("hostRules: [", "syntax-error"),
    "a control character": ("description: \x07", "control character"),
    "what only the Python parser reads": ("hostRules: [{hosts: [a:80]}]", "pathMatcher"),
    "a date": ("description: 2020-01-01", "`description` must be text"),
    "a tag": ("description: !!int '5'", "must be text, not 5"),
}


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("case", TEXTS)
def test_the_rest_of_ruamel_is_there_when_it_is_needed(repo, start, case):
    text, words = TEXTS[case]
    repo.write({"map.yaml": MAP + text})
    done = python(STARTS[start], "check")
    assert (done.returncode, done.stderr) == (1, "")
    assert words in done.stdout


def test_usual_values_do_not_load_the_rest_of_ruamel():
    done = python(
        "import sys\n"
        "from trafficlint.source import Source\n"
        "from trafficlint.syntax.expansion import parse\n"
        "source = Source('a', '[-1, 0.5, 10.0.0.1, 2d, 5/s, no]')\n"
        "print(parse(source, as_json=False).documents[0].plain(), 'ruamel' in sys.modules)"
    )
    assert done.stdout == "[-1, 0.5, '10.0.0.1', '2d', '5/s', False] False\n"


def test_a_check_leaves_out_what_git_and_the_validator_do_not_need(repo):
    repo.write({"map.yaml": MAP})
    subprocess.run(["git", "init", "--quiet"], check=True)
    done = python(
        "import sys\n"
        "from trafficlint.cli import run\n"
        "before = {*sys.modules}\n"
        "run(['check', 'map.yaml'])\n"
        "print({'email.utils', 'locale', 'subprocess'} & {*sys.modules} - before)\n"
        "import subprocess\n"
        "print(subprocess.check_output(['git', 'ls-files', '-o', '*.yaml'], text=True))"
    )
    assert done.stdout.split()[-2:] == ["{'subprocess'}", "map.yaml"]


def test_a_name_that_is_called_at_once_imports_its_module(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    with deferred("colorsys"):
        import colorsys

        assert colorsys.rgb_to_hsv(0, 0, b=0) == (0, 0, 0)
    assert sys.modules["colorsys"] is not colorsys
