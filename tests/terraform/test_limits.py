"""Input of any size or shape gives an answer or a plain refusal."""

import json
import random
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import ROOT
from tests.terraform.support import modules_of, queue, rate, rates
from trafficlint import limits
from trafficlint.checks import rules_for
from trafficlint.dialects.terraform.functions import (
    containers,
    decoding,
    encodings,
    numeric,
    reading,
    strings,
)
from trafficlint.dialects.terraform.plan import load_plan
from trafficlint.model.facts import Facts
from trafficlint.model.project import Project
from trafficlint.source import Source


def doubling(pattern, first):
    steps = (f"a{n + 1} = {pattern.replace('A', f'local.a{n}')}" for n in range(60))
    return "\n".join(["locals {", f"a0 = {first}", *steps, "}", queue(rate("local.a60"))])


def calling(source, *names):
    return "".join(f'module "{name}" {{\nsource = "{source}"\n}}\n' for name in names)


NESTED_LOOPS = "[for a in range(999) : length([for b in range(999) : length(range(999))])]"
PRODUCTS = "[for a in range(999) : length(setproduct(range(300), range(300)))]"
CHAIN = "".join(f"a{n} = local.a{n + 1}\n" for n in range(2000))
TOO_MUCH = {
    "count": (queue("count = 1e9"), "repeats more than"),
    "loops": (queue(rate(NESTED_LOOPS)), "steps"),
    "products": (queue(rate(PRODUCTS)), "steps"),
    "padding": (queue(rate('format("' + "%4000000[1]s" * 3000 + '", "a")')), "values"),
    "padded lists": (queue(rate('formatlist("%4000000d", range(999))')), "values"),
    "shared lists": (doubling("[A, A]", "[1]"), "values"),
    "text": (doubling('"${A}${A}"', '"x"'), "limit"),
    "replacing": (doubling('replace(A, "x", A)', '"xx"'), "values"),
    "brackets": (queue(rate("[" * 5000 + "]" * 5000)), "deep"),
    "blocks": (queue("a {\n" * 2000 + "}\n" * 2000), "deep"),
    "references": (f"locals {{\n{CHAIN}}}\n" + queue(rate("local.a0")), "deep"),
    "size": (queue() + "#" * limits.TERRAFORM_BYTES, "2 MiB"),
    "tokens": (queue(rate("[" + "1," * limits.TERRAFORM_TOKENS + "]")), "tokens"),
    "recursion": (queue() + calling("./", "a", "b"), "modules nest"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_input_past_a_limit_is_refused_and_other_modules_are_still_checked(repo, case):
    text, reason = TOO_MUCH[case]
    repo.write({"big/main.tf": text, "small/main.tf": queue('state = "PAUSED"')})
    refusal, other = repo.findings()
    assert (refusal["rule"], other["rule"]) == ("unreadable-file", "read-only-attribute")
    assert reason in refusal["message"]


LONG = "a" * 800
LIST = str([1] * 100)


def is_refused(repo, expression, others=""):
    locals = f'locals {{\n long = "{LONG}"\n list = {LIST}\n}}\nvariable "open" {{}}\n'
    repo.write({"main.tf": locals + queue(rate(f"length([{expression}])")) + others})
    return ("unreadable-file", "error") in repo.failures()


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("local.long", 102),
        ("[local.list, local.list]", 204),
        ('"${local.long}${var.open}"', 103),
        ('length(format("%400.400f", 1))', 100),
        ('length(formatlist("%400s", ["a", "b"]))', 103),
        ('length(replace("aaaa", "/a/", format("%200s", "b")))', 101),
        ('length(replace(format("%80s", "a"), "/.*/", "aaaaaaaaaa"))', 100),
        ('length(indent(400, "a\\nb"))', 100),
        ("length(setproduct(range(10), range(10)))", 301),
    ],
)
def test_the_size_of_a_value_is_its_items_and_the_words_of_its_text(
    repo, monkeypatch, expression, values
):
    for limit in (values - 1, values):
        monkeypatch.setattr(limits, "VALUES_PER_FILE", limit)
        assert is_refused(repo, expression) == (limit < values)


@pytest.mark.parametrize(
    ("expression", "steps"),
    [
        ("length(local.list)", 135),
        ("local.list == null", 135),
        ("local.list == local.long", 340),
        ("reverse(local.list)", 159),
        ("upper(local.long)", 160),
        ("setproduct(range(10), range(10))", 340),
        ('[for n in range(9) : fileexists("a")]', 240),
        ('filemd5("long.txt")', 85),
        ('yamldecode(file("long.txt"))', 552),
    ],
)
def test_a_call_takes_steps_for_what_it_reads_and_makes(repo, monkeypatch, expression, steps):
    """A release that counted more would refuse modules that are checked today."""
    repo.write({"long.txt": LONG * 10})
    for limit in (steps - 1, steps):
        monkeypatch.setattr(limits, "TERRAFORM_STEPS", limit)
        assert is_refused(repo, expression) == (limit < steps)


@pytest.mark.parametrize(
    ("others", "steps"),
    [
        ('module "m" {\nsource = "./m"\ncount = 3\n}', 232),
        ("moved {\nfrom = a.b\nto = a.c\n}\n" * 80, 40),
        (
            queue(rate("var.v[0]"), label="b")
            + 'variable "v" {\ntype = list(any)\ndefault = [1]\n}',
            65,
        ),
    ],
)
def test_calls_moves_and_types_take_steps_too(repo, monkeypatch, others, steps):
    repo.write({"m/main.tf": queue()})
    for limit in (steps - 1, steps):
        monkeypatch.setattr(limits, "TERRAFORM_STEPS", limit)
        assert is_refused(repo, 1, others) == (limit < steps)


def test_a_chain_of_moves_is_followed_only_so_far(tmp_path):
    names = [f"google_cloud_tasks_queue.q{n}" for n in range(limits.NESTING_DEPTH + 2)]
    moves = "".join(f"moved {{\nfrom = {old}\nto = {new}\n}}\n" for new, old in pairwise(names))
    path = str(tmp_path / "main.tf")
    (resource,) = modules_of({path: queue(label="q0") + moves}).load(path).resources
    assert resource.origin.former_addresses == names[1 : limits.NESTING_DEPTH]


def test_a_module_is_given_up_after_three_environments_past_a_limit(repo):
    repo.write({"main.tf": 'variable "n" {}\n' + queue("count = var.n"), "z.tfvars": "n = 1"})
    for name, is_reached in {"a": True, "b": True, "c": False}.items():
        repo.write({f"{name}.tfvars": "n = 1e9"})
        assert bool(repo.json("check")["resources"]) == is_reached


def test_a_refusal_is_shown_at_a_call_or_a_unit(repo):
    repo.write({"m/main.tf": queue("count = 1e9"), "a/main.tf": calling("../m", "m")})
    repo.write({"u/terragrunt.hcl": 'terraform { source = "../m" }'})
    paths = {finding["path"] for finding in repo.findings(rule="unreadable-file")}
    assert paths == {"a/main.tf", "m/main.tf", "u/terragrunt.hcl"}


@pytest.mark.parametrize(("most", "expected"), [(4, 2), (3, None)])
def test_a_fileset_through_too_many_names_is_unknown(repo, monkeypatch, most, expected):
    monkeypatch.setattr(limits, "TERRAFORM_LISTED_FILES", most)
    repo.write(dict.fromkeys(["d/a", "d/b", "d/e/a", "d/e/b", "d/.git/a"], ""))
    assert rates(repo.write({"a.tf": queue(rate('length(fileset("d", "*"))'))}))["mail"] == expected


@pytest.mark.parametrize(("padding", "expected"), [(499, 7), (500, None)])
def test_a_data_file_that_is_too_large_is_unknown(repo, monkeypatch, padding, expected):
    monkeypatch.setattr(limits, "TERRAFORM_BYTES", 500)
    repo.write({"main.tf": queue(rate('trimspace(file("v"))')), "v": "7" + " " * padding})
    assert rates(repo) == {"mail": expected}


@pytest.mark.parametrize("depth", [100, 101])
def test_brackets_nest_a_hundred_deep(repo, depth):
    assert is_refused(repo, "[" * (depth - 1) + "]" * (depth - 1)) == (depth > 100)


def test_a_data_file_past_a_limit_is_unknown_and_hides_nothing(repo):
    main = queue(rate('yamldecode(file("v.yaml"))') + '\nstate = "PAUSED"')
    repo.write({"main.tf": main, "v.yaml": "[" * 200 + "]" * 200})
    other, note = repo.findings()
    assert (other["rule"], note["path"]) == ("read-only-attribute", "v.yaml")
    assert "limit of 100 levels" in note["help"]


def test_an_environment_past_a_limit_hides_no_other(repo):
    main = 'variable "n" {}\nvariable "r" {}\n' + queue("count = var.n\n" + rate("var.r"))
    repo.write({"main.tf": main, "a.tfvars": "n = 1e9\nr = 1", "b.tfvars": "n = 1\nr = 9000"})
    errors = {f["rule"]: f["message"] for f in repo.findings("main.tf") if f["severity"] == "error"}
    assert errors.keys() == {"out-of-range", "unreadable-file"}
    assert "in environment a," in errors["unreadable-file"]


def test_a_file_that_each_instance_decodes_is_counted_once(repo, monkeypatch):
    monkeypatch.setattr(limits, "TERRAFORM_STEPS", 30_000)
    each = rate('yamldecode(file("v.yaml"))[count.index].rate')
    main = queue(f"count = 100\n{each}", name='"q${count.index}"')
    repo.write({"main.tf": main, "v.yaml": f"- {{rate: 7, note: {'x' * 200}}}\n" * 100})
    assert {*rates(repo).values()} == {7}


def test_modules_that_multiply_are_refused(repo, monkeypatch):
    monkeypatch.setattr(limits, "TERRAFORM_STEPS", 50_000)
    repo.write({f"m{n}/main.tf": calling(f"../m{n + 1}", *"abcd") for n in range(15)})
    repo.write({"m15/main.tf": queue()})
    assert {rule for rule, _ in repo.failures("m0")} == {"unreadable-file"}


def test_a_plan_is_limited_by_our_resources_alone(repo, monkeypatch):
    monkeypatch.setattr(limits, "VALUES_PER_FILE", 50)

    def plan(*types):
        change = {"after": {"name": "mail", "location": "us-central1"}}
        changes = [{"address": f"{name}.a", "type": name, "change": change} for name in types]
        return {"format_version": "1.2", "resource_changes": changes}

    repo.write({"plan.json": plan("google_cloud_tasks_queue", *["other"] * 100)})
    assert repo.json("check")["checked"] == ["plan.json"]
    assert repo.failures() == []
    repo.write({"plan.json": plan(*["google_cloud_tasks_queue"] * 100)})
    assert repo.failures() == [("unreadable-file", "error")]


def assert_sound(documents):
    """The rules run, and every span lies inside its file."""
    resources = [*dict.fromkeys(r for document in documents for r in document.resources)]
    project = Project.of(resources)
    findings = [pair for document in documents for pair in document.findings]
    for resource in resources:
        findings += (
            (f, resource) for r in rules_for(resource.kind) for f in r.check(resource, project)
        )
    spans = [s for r in resources for node in r.node.walk() for s in (node.span, node.key_span)]
    for finding, resource in findings:
        spans += (resource.origin.explain(finding) if resource else finding).spans
    for source, start, end in spans:
        assert source.path
        assert 0 <= start <= end <= len(source.text)


def assert_loads(texts):
    modules = modules_of(texts)
    assert_sound([modules.load(path) for path in texts])


ATOMS = """0 1 -1 2.5 1e999 0x1F true null "" "a" "/é" "5s" "%d" [] {} var.open var.list var.nope
local.self each.key count.index x google_cloud_tasks_queue.mail google_compute_url_map.m.id module.m
data.a path.module var "${var.open}-a" "%{if_x}a%{endif}" """.split()
FUNCTIONS = [name for each in (containers, encodings, numeric, strings) for name in each.COMPUTING]
FUNCTIONS += [*containers.REARRANGING, *reading.READING, *decoding.DECODING]
FUNCTIONS += ["try", "can", "sensitive", "other"]
FORMS = """[A,B] {a=A,(B)=C} (A)?B:C (A)+B (A)/B (A)%B (A)==B (A)<B (A)&&B !A -A (A)[B] (A).a (A).0
(A)[*] (A)[*].a (A).*.id "a${A}b${B}" F() F(A) F(A,B) F(A,B,C) F(A...) F([A,B]) F([A],B) F({a=A},B)
[for_x_in_(A):B] [for_k,x_in_(A):(B)_if_C] {for_x_in_(A):B=>C} {for_x_in_(A):B=>(C)...}""".split()
HOLDER = """
variable "open" {}
variable "list" {
  type    = set(object({ a = optional(list(number), HOLE) }))
  default = HOLE
}
locals { self = HOLE }
resource "google_cloud_tasks_queue" "mail" {
  count       = HOLE
  name        = HOLE
  location    = HOLE
  rate_limits = HOLE
  retry_config { max_attempts = HOLE }
}
resource "google_compute_url_map" "m" {
  for_each        = HOLE
  name            = HOLE
  project         = HOLE
  default_service = HOLE
  dynamic "host_rule" {
    for_each = HOLE
    content { hosts = HOLE }
  }
}
"""


def expression(chance, depth):
    def fill(letter):
        return chance.choice(FUNCTIONS) if letter[0] == "F" else expression(chance, depth - 1)

    if depth == 0 or chance.random() < 0.2:
        return chance.choice(ATOMS).replace("if_x", "if x")
    return re.sub("[ABCF]", fill, chance.choice(FORMS).replace("_", " "))


@settings(max_examples=250)
@given(st.integers())
def test_random_expressions(seed):
    chance = random.Random(seed)
    text = re.sub("HOLE", lambda _: expression(chance, 3), HOLDER)
    assert_loads({str(ROOT / "nowhere" / "main.tf"): text})


@settings(max_examples=100)
@given(st.integers())
def test_damaged_projects(seed):
    chance = random.Random(seed)
    files = sorted((ROOT / "fixtures" / "shop-terraform").rglob("*.tf*"))
    texts = {str(path): path.read_text() for path in files}
    path = chance.choice([*texts])
    words = re.findall(r'"[^"\n]*"|\w+|\W', texts[path])
    for _ in range(chance.randint(1, 3)):
        at = chance.choice([index for index, word in enumerate(words) if word.strip()])
        words[at] = chance.choice(["", chance.choice(words), expression(chance, 1)])
    assert_loads(texts | {path: "".join(words)})


@settings(max_examples=150)
@given(st.integers(), st.booleans())
def test_damaged_plans(seed, before):
    chance = random.Random(seed)
    plan = json.loads((ROOT / "fixtures" / "terraform-plan" / "plan.json").read_text())
    for _ in range(3):
        holder, key = plan, chance.choice(["resource_changes", "configuration"])
        while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.85:
            holder = holder[key]
            key = chance.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
        holder[key] = chance.choice([None, True, 0, "", "x", [], [True], [{}], {}, {"name": True}])
    assert_sound([load_plan(Source("plan.json", json.dumps(plan), private=True), Facts(), before)])
