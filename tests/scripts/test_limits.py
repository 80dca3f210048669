"""Shell that grows without end is refused by name, and other files are still checked."""

import pytest

from trafficlint import limits

CREATE = "gcloud tasks queues create mail --location=us-central1"
TIMES_NINE = "".join(f"  A{n + 1}: {f'$A{n}' * 9}\n" for n in range(10))
TOO_MUCH = {
    "eval": ("a.sh", f"""x='eval "$x"'\neval "$x"\n{CREATE}""", "strings nest"),
    "bash -c": ("a.sh", f"""export x='bash -c "$x"'\nbash -c "$x"\n{CREATE}""", "strings nest"),
    "functions": (
        "a.sh",
        "".join(f'f{n}() {{ x="$(f{n + 1})"; }}\n' for n in range(200)) + f"f0\n{CREATE}",
        "nest",
    ),
    "sub-makes": (
        "Makefile",
        "".join(f"t{n}:\n" + f"\t$(MAKE) t{n + 1}\n" * 5 for n in range(15)) + f"t15:\n\t{CREATE}",
        "steps",
    ),
    "shared recipe": (
        "Makefile",
        " ".join(f"t{n}" for n in range(1000)) + ":\n" + f"\t{CREATE}\n" * 1000,
        "steps",
    ),
    "appending": ("Makefile", "A := x\n" + "A += y\n" * 40_000 + f"q:\n\t{CREATE}", "steps"),
    "size": ("Makefile", f"q:\n\t{CREATE}\n" + "#" * limits.SCRIPT_BYTES, "1 MiB"),
    "long variables": (
        ".gitlab-ci.yml",
        f"variables:\n  A0: {'x' * 100_000}\n{TIMES_NINE}a:\n  script:\n  - {CREATE}",
        "steps",
    ),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_past_a_limit(repo, monkeypatch, case):
    monkeypatch.setattr(limits, "SCRIPT_STEPS", 30_000)
    path, text, reason = TOO_MUCH[case]
    repo.write({path: text.encode(), "z.sh": f"{CREATE} --max-dispatches-per-second=9000"})
    refusal, other = [each for each in repo.findings() if each["severity"] == "error"]
    assert (refusal["path"], refusal["rule"], other["path"]) == (path, "unreadable-file", "z.sh")
    assert reason in refusal["message"]


def nested(opening, closing, depth, inside=":"):
    return f"{opening * depth}{inside}{closing * depth}"


def calls(depth):
    files = {f"s{n}.sh": f"./s{n + 1}.sh" for n in range(depth)}
    return files | {f"s{depth}.sh": CREATE}


def strings(depth):
    return {"a.sh": f"eval :\n{'eval ' * depth}:\n{CREATE}"}


def functions(depth):
    """Each takes two levels: its call and its braces."""
    bodies = "".join(f"f{n}() {{ f{n + 1}; }}\n" for n in range(depth))
    return {"a.sh": f":\n{bodies}f0\n{CREATE}"}


def variables(depth):
    chain = "".join(f"V{n} = $(V{n + 1})\n" for n in range(depth - 1))
    return {"Makefile": f"{chain}X := $(V0) $(V0)\nq:\n\t{CREATE}"}


def quoted_heredocs(amount):
    return {"a.sh": "echo '<<A'\n" * amount + CREATE}


@pytest.mark.parametrize(
    ("files", "most"),
    [
        (lambda depth: {"a.sh": f":; {nested('{ ', '; }', depth)}\n{CREATE}"}, 39),
        (calls, 10),
        (strings, 10),
        (functions, 49),
        (variables, 40),
        (quoted_heredocs, 19),
    ],
)
def test_input_is_read_up_to_a_limit(repo, files, most):
    assert repo.write(files(most)).failures() == []
    assert repo.write(files(most + 1)).failures() == [("unreadable-file", "error")]


WORDS = " ".join(f"word{n}" for n in range(60))
SETTINGS = "".join(f"V{n}={n}\n" for n in range(60))
FILES = "".join(f"echo a > f{n}\n" for n in range(40))
TESTS = "".join(f"if [ $V{n} ]; then " for n in range(30))
# With the steps that each takes, give or take a third.
ORDINARY = {
    "long words": ({"a.sh": f'A="{WORDS * 9}"; echo "$A" "$A" {"x" * 3000}'}, 290),
    "sourced": ({"a.sh": ". ./env.sh", "env.sh": f"# {WORDS * 30}"}, 300),
    "eval": ({"a.sh": f"eval ': \"{WORDS * 9}\"'"}, 460),
    "appending": ({"a.sh": "A+=$B\n" * 150}, 1500),
    "printing": ({"a.sh": "echo a >> f\n" * 60}, 420),
    "printf": ({"a.sh": f"printf 'a%sb%sc%s' {WORDS} {WORDS} > f"}, 340),
    "sed": ({"a.sh": f"echo {'a ' * 30} | sed s/a/{'b' * 640}/g > /dev/null"}, 880),
    "written files": ({"a.sh": FILES + "other\n" * 20}, 660),
    "shared lines": ({"a.sh": "echo a >> f\n" * 30 + "a && echo b >> f\n" * 5}, 440),
    "processes": ({"a.sh": SETTINGS + "bash -c :\n" * 10}, 1000),
    "returns": ({"a.sh": f"f() {{\n{SETTINGS}{'a && return; ' * 10}}}; f"}, 880),
    "arms": ({"a.sh": f"case $1 in {' '.join(f'{n}) V{n}=1;;' for n in range(40))} esac"}, 950),
    "branches": ({"a.sh": f"{TESTS}:" + "; fi" * 30}, 540),
    "make text": ({"Makefile": f"A := {WORDS * 9}\nB := $(subst word,{'x' * 9},$(A))\n"}, 870),
    "make appending": ({"Makefile": "A += $$\n" * 100}, 240),
    "make exports": ({"Makefile": f"export\n{SETTINGS}"}, 150),
    "make conditionals": ({"Makefile": "ifeq (a,a)\n" * 40 + "endif\n" * 40}, 300),
    "make rules": ({"Makefile": f"{WORDS}: {WORDS.upper()}\n"}, 370),
    "gitlab": ({".gitlab-ci.yml": f"b:\n  script: {WORDS * 30}\n"}, 310),
}
ENDINGS = {
    "a.sh": f"\n{CREATE}",
    "Makefile": f"q:\n\t{CREATE}",
    ".gitlab-ci.yml": f"a:\n  script: {CREATE}",
}


@pytest.mark.parametrize("case", ORDINARY)
def test_steps_are_charged_in_proportion_to_the_work(repo, monkeypatch, case):
    files, steps = ORDINARY[case]
    repo.write({path: (text + ENDINGS.get(path, "")).encode() for path, text in files.items()})
    monkeypatch.setattr(limits, "SCRIPT_STEPS", steps * 4 // 3)
    assert repo.failures() == []
    monkeypatch.setattr(limits, "SCRIPT_STEPS", steps * 2 // 3)
    assert repo.failures() == [("unreadable-file", "error")]


def test_a_large_script_is_parsed_fewer_times(repo):
    padding = "x" * (limits.SCRIPT_PARSED_BYTES // 5)
    files = {"a.sh": f"{quoted_heredocs(4)['a.sh']}\n{padding}"}
    (finding,) = repo.write(files).findings()
    assert "limit of 4 readings" in finding["message"]


def test_a_pipelines_variables_do_not_double_without_end(repo):
    chain = {f"_V{n + 1}": f"$_V{n}" * 9 for n in range(9)}
    step = {"name": "gcr.io/cloud-builders/gcloud", "args": [*CREATE.split()[1:], "$_V9"]}
    repo.write({"cloudbuild.json": {"steps": [step], "substitutions": {"_V0": "x", **chain}}})
    (finding,) = repo.findings()
    assert "its variables expand past" in finding["message"]


def test_many_strings_and_variables_in_a_row_are_no_nesting(repo):
    recipe = "".join(f'\techo "$(V{n})" "$(V{n})"\n' for n in range(50))
    repo.write({"Makefile": f"q:\n{recipe}\t{CREATE}".encode()})
    repo.write({"a.sh": 'echo "$a"\n' * 50 + CREATE.replace("mail", "post")})
    assert repo.failures() == []
