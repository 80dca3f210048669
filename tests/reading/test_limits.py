"""Past a limit, the refusal names it, and the other files are still checked."""

import pytest

from tests.support import ROOT
from trafficlint import limits

HEAD = "name: site\ndefaultService: global/backendServices/web\npathMatchers: []\n"
JSON_HEAD = '{"name": "site", "pathMatchers": [], "description": '
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
PAST_A_LIMIT = {
    "large.yaml": (lambda: HEAD + "#" * limits.SOURCE_BYTES, "limit of 16 MiB"),
    "deep.yaml": (lambda: HEAD + "description: " + "[" * 50_000, "100 levels"),
    "deep.json": (lambda: JSON_HEAD + "[" * 50_000 + "]" * 50_000 + "}", "100 levels"),
    "aliases.yaml": (lambda: HEAD + LAUGHS, "200,000 values"),
    "many.yaml": (lambda: HEAD + "description:\n" + "- a\n" * 700_000, "600,000 values"),
    "holes.yaml": (lambda: HEAD + "description: " + "$V" * 300_000, "200,000 times"),
    "many.json": (lambda: JSON_HEAD + "[" + "0," * 3_000_000 + "0]}", "600,000 values"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_refusal_names_the_limit(repo, name):
    content, limit = PAST_A_LIMIT[name]
    repo.write({name: content().encode(), "queue.yaml": "queue:\n- name: a\n  rate: fast/s"})
    by_path = {finding["path"]: finding for finding in repo.findings()}
    assert by_path.keys() == {name, "queue.yaml"}
    assert by_path[name]["rule"] == "unreadable-file"
    assert limit in by_path[name]["message"]


# Each gives a map that has so much of what the limit counts.
AT_A_LIMIT = [
    ("NESTING_DEPTH", "a.yaml", lambda n: f"{HEAD}COMMENT: {'[' * (n - 1)}{']' * (n - 1)}"),
    ("NESTING_DEPTH", "a.yaml", lambda n: f"{HEAD}COMMENT: {'{a: ' * (n - 1)}{'}' * (n - 1)}"),
    ("NESTING_DEPTH", "a.json", lambda n: f"{JSON_HEAD}{'[' * (n - 1)}{']' * (n - 1)}}}"),
    (
        "NESTING_DEPTH",
        "a.yaml",
        lambda n: f"{HEAD}UNKNOWN: &a {{b: [1]}}\nCOMMENT: {'[' * (n - 3)}*a{']' * (n - 3)}",
    ),
    ("VALUES_PER_FILE", "a.yaml", lambda n: f"{HEAD}COMMENT: [{'1, ' * (n - 5)}]"),
    ("VALUES_PER_FILE", "a.yaml", lambda n: HEAD + "#\n" * (n - 3)),
    ("VALUES_PER_FILE", "a.yaml", lambda n: HEAD + "# " + "," * n),
    ("VALUES_PER_FILE", "a.json", lambda n: f"{JSON_HEAD}[{'1, ' * (n - 5)}1]}}"),
    ("ALIASED_VALUES", "a.yaml", lambda n: f"{HEAD}COMMENT: [&a 1{', *a' * n}]"),
    ("PLACEHOLDER_USES", "a.yaml", lambda n: f"{HEAD}description: {'$V' * n}"),
    (
        "PLACEHOLDERS",
        "a.yaml",
        lambda n: f"{HEAD}description: " + "".join(f"$V{each}" for each in range(n)),
    ),
]


@pytest.mark.parametrize(("limit", "name", "text"), AT_A_LIMIT)
def test_a_file_is_read_right_up_to_a_limit(repo, monkeypatch, limit, name, text):
    monkeypatch.setattr(limits, limit, 20)
    assert repo.write({name: text(20)}).findings(rule="unreadable-file") == []
    [refusal] = repo.write({name: text(21)}).findings(rule="unreadable-file")
    assert "the limit of 20 " in refusal["message"]


def test_variables_may_expand_right_up_to_the_size_limit(repo, monkeypatch):
    monkeypatch.setattr(limits, "MIB", 100)
    monkeypatch.setattr(limits, "SOURCE_BYTES", 200)
    repo.write({"a.yaml": f"{HEAD}# $V"})
    room = "x" * (198 - len(HEAD))
    assert repo.findings("--var", f"V={room}", rule="unreadable-file") == []
    [refusal] = repo.findings("--var", f"V={room}x", rule="unreadable-file")
    assert "its variables expand past the limit of 2 MiB" in refusal["message"]


def test_huge_and_binary_strangers_stay_silent(repo):
    repo.write(
        {
            "dump.json": b"[" + b'{"id": 1},' * 2_000_000 + b"{}]",
            "binary.yaml": bytes(range(256)) * 100,
            "laughs.yaml": LAUGHS,
        }
    )
    assert repo.json("check").items() >= {"findings": [], "checked": [], "skipped": []}.items()


def test_a_large_file_of_ours_is_read_though_another_tools_document_opens_it(repo):
    repo.write({"all.yaml": f"apiVersion: v1\n---\n{HEAD}" + "# padding\n" * 50_000})
    assert repo.json("check")["checked"] == ["all.yaml"]


def test_every_limit_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    numbers = {name: n for name, n in vars(limits).items() if type(n) is int and name != "MIB"}
    shown = {
        name: f"{n // limits.MIB} MiB" if name.endswith("BYTES") else f"{n:,}"
        for name, n in numbers.items()
    }
    assert {name for name, text in shown.items() if text not in manual} == set()


def test_a_file_may_be_just_as_large_as_the_limit(repo):
    def script(size):
        text = "gcloud tasks queues create a --max-attempts=$N\n"
        return {"up.sh": f". ./lib.sh\n{text}", "lib.sh": "N=-9\n".ljust(size, "#")}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "SOURCE_BYTES", 100)
        assert [f["rule"] for f in repo.write(script(100)).findings("up.sh")] == ["out-of-range"]
        assert repo.write(script(101)).findings("up.sh") == []


def test_a_budget_or_a_limit_may_be_used_up_but_not_passed():
    budget = limits.Budget(2, "it takes")
    budget.spend(2)
    limits.keep_within(2, 2, "it has more than", "files")
    with pytest.raises(limits.LimitError, match="it takes more than the limit of 2 steps"):
        budget.spend(1)


def test_a_large_file_of_another_tool_is_passed_over_though_it_has_our_words(repo):
    filler = "".join(f"key{n}: a value of some length\n" for n in range(12_000))
    repo.write({"other.yaml": f"notes: 'pathMatchers: []'\n{filler}[", "a.yaml": f"{filler}{HEAD}"})
    repo.write({"late.yaml": "#" * 5000 + f"\n{HEAD}hostRules: 1\n" + "#" * 300_000})
    assert {finding["path"] for finding in repo.findings()} == {"late.yaml"}
