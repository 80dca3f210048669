"""Files that expressions read."""

import os

import pytest

from tests.terraform.support import modules_of, places, queue, rate, rates
from trafficlint import limits

FACTORY = queue(
    'for_each = fileset(path.module, "queues/**/*.{yaml,yml}")\n'
    + rate('yamldecode(file("${path.module}/${each.key}")).rate'),
    name='split(".", basename(each.key))[0]',
)


def test_each_file_of_a_set_makes_a_queue(repo):
    files = {"queues/a.yaml": "rate: 1", "queues/more/b.yml": "rate: 2", "queues/c.txt": "rate: 3"}
    assert rates(repo.write({"main.tf": FACTORY, **files})) == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("expression", "name", "text"),
    [
        ('yamldecode(file("s.yaml")).rate', "s.yaml", "other: 1\r\n\r\nrate: 9000\r\n"),
        ('jsondecode(file("${path.cwd}/s.json")).rate', "s.json", '{\n\n"rate": 9000\n}'),
        (
            'yamldecode(templatefile("s.yaml.tftpl", { keys = ["a", var.open] })).rate',
            "s.yaml.tftpl",
            "%{ for i, key in keys }k${i}: ${key}\n%{ endfor ~}\nrate: 9000\n",
        ),
    ],
)
def test_a_finding_points_into_the_file(repo, expression, name, text):
    repo.write({"main.tf": 'variable "open" {}\n' + queue(rate(expression)), name: text})
    for paths in ([], ["main.tf"], [name]):
        assert [places(finding)[0] for finding in repo.findings(*paths)] == [(name, 3)]


def test_a_called_module_reads_its_own_folder(repo):
    files = {"m/main.tf": queue(rate('trimspace(file("${path.module}/rate"))')), "m/rate": "4\n"}
    assert rates(repo.write({"main.tf": 'module "m" { source = "./m" }', **files})) == {"mail": 4}


@pytest.mark.parametrize("path", ["../outside", "link", "ABSOLUTE"])
def test_a_path_out_of_the_project_is_unknown(repo, path):
    path = path.replace("ABSOLUTE", os.path.abspath("outside"))
    repo.write({"outside": "5", "p/trafficlint.toml": "", "p/a.tf": queue(rate(f'file("{path}")'))})
    os.symlink("../outside", "p/link")
    assert rates(repo, "p") == {"mail": None}


def test_too_many_files_are_refused(repo, monkeypatch):
    monkeypatch.setattr(limits, "TERRAFORM_DATA_FILES", 2)
    repo.write({"main.tf": FACTORY} | {f"queues/q{n}.yaml": "rate: 1" for n in range(3)})
    assert repo.failures() == [("unreadable-file", "error")]


def test_a_template_that_renders_itself_is_refused(repo):
    repo.write({"main.tf": queue(rate('templatefile("t", {})')), "t": '${templatefile("t", {})}'})
    assert repo.failures() == [("unreadable-file", "error")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_finding_points_at_the_value_in_a_template(repo, line_end):
    main = queue(rate('yamldecode(templatefile("v.tftpl", { n = 1 })).rate'))
    repo.write({"main.tf": main, "v.tftpl": f"n: ${{n}}{line_end}rate: 9000{line_end}".encode()})
    (finding,) = repo.findings(rule="out-of-range")
    assert (finding["path"], finding["line"], finding["column"]) == ("v.tftpl", 2, 7)
    assert finding["end_column"] == 11


@pytest.mark.parametrize(
    ("expression", "name", "text", "lines"),
    [
        ('jsondecode(file("v.json")).rate', "v.json", '{\n"rate": 1,,\n"b": 2}', [2]),
        ('yamldecode(file("v.yaml")).rate', "v.yaml", "a: 1\nb: `\nrate: 1", [2]),
        ('yamldecode(templatefile("v.tftpl", {})).rate', "v.tftpl", "a: 1\nb: `", [2]),
        ('try(jsondecode(file("v.json")).rate, 1)', "v.json", "no", []),
    ],
)
def test_a_file_that_cannot_be_decoded_is_named(repo, expression, name, text, lines):
    repo.write({"main.tf": queue(rate(expression)), name: text})
    for selected in (".", name):
        notes = repo.findings(selected, rule="unread-definition")
        assert [(each["path"], each["line"]) for each in notes] == [(name, n) for n in lines]
        assert all("is not valid" in each["help"] for each in notes)


def test_a_malformed_template_is_named(repo):
    repo.write({"main.tf": queue(rate('templatefile("v.tftpl", {})')), "v.tftpl": "${"})
    assert [each["path"] for each in repo.findings(rule="unread-definition")] == ["v.tftpl"]


def stretch(repo, finding):
    line = (repo.path / finding["path"]).read_text().splitlines()[finding["line"] - 1]
    return line[finding["column"] - 1 : finding["end_column"] - 1]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('"a: ${1}\\nrate: ${9000}"', "9000"),
        ('"rate: 9000 # ${1}"', "9000"),
        ('"a: 1\\nrate: 9000"', '"a: 1\\nrate: 9000"'),
        ("<<-A\n    a: ${1}\n    rate: 9000\n    b: 2\n  A\n", "9000"),
    ],
)
def test_a_decoded_value_is_shown_where_its_text_is_written(repo, text, shown):
    repo.write({"main.tf": queue(rate(f"yamldecode({text}).rate"))})
    assert stretch(repo, *repo.findings(rule="out-of-range")) == shown


@pytest.mark.parametrize(("function", "syntax"), [("json", "JSON"), ("yaml", "YAML")])
def test_the_mistake_in_a_data_file_is_marked_and_not_quoted(repo, function, syntax):
    repo.write({"v.txt": '[\n"hunter2", `a\n]'})
    repo.write({"main.tf": queue(rate(f'{function}decode(file("v.txt"))'))})
    (note,) = repo.findings()
    assert (stretch(repo, note), f"not valid {syntax}" in note["help"]) == ("`", True)
    assert "hunter2" not in repo.run("check").out


@pytest.mark.parametrize(
    ("text", "is_quoted"),
    [(' {"rate": 9000}\n', False), ('{"rate": 9000\n}\n', True), ("rate: 9000", True)],
)
def test_json_on_one_line_is_not_quoted(repo, text, is_quoted):
    repo.write({"main.tf": queue(rate('yamldecode(file("v.json")).rate')), "v.json": text})
    assert (": 9000" in repo.run("check").out) == is_quoted


@pytest.mark.parametrize(
    ("expression", "path"),
    [
        ('file("../shared/${"v"}.yaml")', "shared/v.yaml"),
        ('file("../limits.yaml")', "limits.yaml"),
        ('file("${local.a}.yaml")', "app/1.yaml"),
    ],
)
def test_checking_a_data_file_finds_the_module_that_reads_it(repo, expression, path):
    repo.write({"app/main.tf": queue(rate(f"yamldecode({expression}).rate")), path: "rate: 9000"})
    repo.write({"app/locals.tf": "locals { a = 1 }"})
    assert repo.failures(path) == [("out-of-range", "error")]


def test_a_file_set_leaves_out_tools_folders_and_links(repo):
    repo.write(dict.fromkeys(["d/a", "d/.terraform/a", "other/a"], ""))
    os.symlink("../other", "d/link")
    assert rates(repo.write({"a.tf": queue(rate('length(fileset("d", "**"))'))})) == {"mail": 1}


def test_a_file_that_appears_joins_its_set(repo):
    main, added = str(repo.path / "main.tf"), str(repo.path / "d/b")
    modules = modules_of({main: queue(name='join("-", fileset("d", "*"))')})
    for name, expected in (("d/a", "a"), ("d/b", "a-b")):
        repo.write({name: ""})
        modules.forget(added)
        assert [each.name for each in modules.load(main).resources] == [expected]


def test_a_template_that_may_fail_keeps_try_undecided(repo):
    main = 'variable "open" {}\n' + queue(rate('can(templatefile("t", { v = var.open })) ? 1 : 2'))
    assert rates(repo.write({"main.tf": main, "t": "${v.a}"})) == {"mail": None}
