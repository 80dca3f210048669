"""Where a word's value is claimed to be known, Bash agrees. Only builtins run, with no PATH."""

import random
import shutil
import subprocess

import pytest

from trafficlint.dialects.gcloud.paths import Paths, ProjectFiles
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.texts import Texts
from trafficlint.dialects.gcloud.values import known
from trafficlint.dialects.gcloud.walk import Walker
from trafficlint.limits import Budget
from trafficlint.source import Source
from trafficlint.syntax.shell.statements import NotUnderstoodError, read_script

NO_FILES = ProjectFiles("/", list, lambda path: None)
BASH = shutil.which("bash")
SETUP = """A=one; B="two  words"; E=; L=(x "y z"); f() { echo "$1-$2"; }; set -- p "q r"\n"""
EXPANSIONS = [
    *"$A ${A} $B $E ${E:-d} ${A:-d} ${A:+set} ${E:+set} ${L[1]} $1 $2 $#".split(),
    *('${A:+-f "$E"}', "${A:+ $E $B }", '${A:+"$@"}', "${A:+}", '${E:-"$B" c}', '${E:-""}'),
    *("$(f a b)", '$(f "$B" c)', "`f a b`", "\\$A", "\\\\", "\\\n/"),
]
TEXT = [*"a -b /c =d :e , . 7 é".split(), " "]
WHOLE = ['"${L[@]}"', '"$@"', '"${@:2}"', "'$A \\ \"'", "$'a\\tb'", "\\ ", "''", '""']


def run_of(rng, extra=()):
    return "".join(rng.choices([*EXPANSIONS, *TEXT, *extra], k=rng.randint(1, 5)))


def statement(rng):
    if rng.random() < 0.3:
        body = run_of(rng, ("\n  ", '"', "'", "\nEOFX")) + run_of(rng)
        delimiter = rng.choice(["EOF", "'EOF'"])
        return f'read -r -d "" V <<{delimiter}\nx{body}x\nEOF\nshow "$V"\n'
    pieces = (run_of(rng), f'"{run_of(rng)}"', rng.choice(WHOLE), run_of(rng))
    return f"show {''.join(rng.sample(pieces, 3))} end\n"


class Shown:
    def recognise(self, words):
        return "show" if known(words[0]) == "show" else None

    def observe(self, name, words, state, place):
        self.words = [known(word) for word in words[1:]]

    def observe_other(self, words, state, place):
        pass


@pytest.mark.skipif(BASH is None, reason="needs bash")
def test_known_words_are_what_bash_gives(tmp_path):
    rng = random.Random(0)
    statements = [statement(rng) for _ in range(500)]
    show = "show() { printf '%s\\0' \"$@\"; printf '\\1'; }\n"
    (tmp_path / "words.sh").write_text(show + SETUP + "".join(statements), encoding="utf-8")
    ran = subprocess.run(
        [BASH, "words.sh"], cwd=tmp_path, env={"PATH": str(tmp_path)}, capture_output=True
    )
    compared, wrong = 0, []
    for text, output in zip(statements, ran.stdout.decode().split("\1")[:-1], strict=True):
        shown = Shown()
        try:
            state = State(
                {}, Texts(Source("", SETUP + text)), Paths(NO_FILES, "/"), Budget(99_999, "")
            )
            Walker(state, shown).script(read_script(SETUP + text))
        except NotUnderstoodError:
            continue
        if None not in shown.words:
            compared += 1
            if shown.words != output.split("\0")[:-1]:
                wrong.append((text, shown.words, output))
    assert wrong == []
    assert compared > 400
