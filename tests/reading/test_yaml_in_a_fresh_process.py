"""The C parser is loaded without the rest of ruamel, which only a new process can show."""

import subprocess
import sys

import pytest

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
