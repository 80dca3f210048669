"""`diff` sees an edit to anything that an unknown may come from, and to nothing else."""

import pytest

from tests.terraform.support import queue, rate

OPEN = 'variable "open" {}\n'
RUN = (
    'resource "google_cloud_run_v2_service" "w" {\nname = "NAME"\ntemplate { image = "IMAGE" }\n}\n'
)
TARGET = "http_target {\n uri_override {\n host = google_cloud_run_v2_service.w.uri\n}\n}"
VM = "terraform-google-modules/vm/google"
POOL = "google_container_node_pool.p.instance_group_urls"
PROJECT = 'provider "google" { project = "pEDIT" }'


def rated(expression, others=""):
    return {"main.tf": OPEN + queue(f'project = "p"\n{rate(expression)}') + others}


def dynamic(for_each, attempts):
    block = f'dynamic "retry_config" {{\nfor_each = {for_each}\n'
    return block + f"content {{ max_attempts = {attempts} }}\n}}"


def remote(source, argument):
    return f'module "m" {{\nsource = "{source}"\nsize = {argument}\n}}\n'


# In each, EDIT is 1 before and 2 after.
CHANGES = {
    "arithmetic": rated("var.open * EDIT"),
    "an arm": rated("var.open ? 5 : EDIT"),
    "a fallback": rated("try(var.open.rate, EDIT)"),
    "a local in a loop": rated("[for x in var.open : local.n][0]", "locals { n = EDIT }"),
    "a local in a failure": rated("[][local.n]", "locals { n = EDIT }"),
    "a data block": rated("data.x_y.z.rate", 'data "x_y" "z" { key = "kEDIT" }'),
    "its provider": rated("data.x_y.z.rate", 'data "x_y" "z" {}\nprovider "x" { at = EDIT }'),
    "another resource": rated(
        "random_integer.r.result", 'resource "random_integer" "r" { max = EDIT }'
    ),
    "a name behind a URL": {"main.tf": queue(TARGET) + RUN.replace("NAME", "wEDIT")},
    "sensitive()": rated("sensitive(EDIT)"),
    "a sensitive default": rated("var.s", 'variable "s" {\nsensitive = true\ndefault = EDIT\n}'),
    "a sensitive output": rated("module.m.o", 'module "m" { source = "./m" }')
    | {"m/main.tf": 'output "o" {\nsensitive = true\nvalue = EDIT\n}'},
    "a module's argument": rated(
        "module.m.o", remote("terraform-google-modules/vm/google", "EDIT")
    ),
    "a private module": rated("1", remote("git::https://example.com/edge.git", "EDIT")),
    "a file that may be read": rated('file("rates/${var.open}.txt")') | {"rates/a.txt": "EDIT"},
    "a template": rated('templatefile("t.tpl", var.open)') | {"t.tpl": "${a * EDIT}"},
    "another variable file": rated("var.open") | {"envs/prod.tfvars": "open = EDIT"},
    "an unknown count": {"main.tf": OPEN + queue("count = var.open > EDIT ? 1 : 0")},
    "an unknown project": {"main.tf": OPEN + queue('project = "${var.open}-EDIT"')},
    "an unknown block": {"main.tf": OPEN + queue(dynamic("var.open", "EDIT"))},
    "a block that is off": {
        "main.tf": 'variable "on" { default = [] }\n' + queue(dynamic("var.on", "EDIT"))
    },
    "a module that is off": {
        "main.tf": 'variable "on" { default = 0 }\n'
        + queue()
        + 'module "m" {\nsource = "./m"\ncount = var.on\nrate = EDIT\n}',
        "m/main.tf": 'variable "rate" {}\n' + queue(rate("var.rate"), name='"other"'),
    },
    "an unread attribute": {"main.tf": queue("from_a_later_version = EDIT")},
    "ignore_changes": {"main.tf": queue("lifecycle { ignore_changes = [aEDIT] }")},
    "a later fallback": rated("try(var.open.rate, EDIT, 5)"),
    "the project behind a URL": {"main.tf": queue(TARGET + '\nproject = "p"') + RUN + PROJECT},
    "a computed attribute": rated(
        "google_x.a.rate", 'resource "google_x" "a" {\nname = "a"\nn = EDIT\n}'
    ),
    "a nameless resource": rated("google_x.a.id", 'resource "google_x" "a" { n = EDIT }'),
    "a data source's filter": rated(
        "data.google_x.a.id", 'data "google_x" "a" {\nname = "a"\nn = EDIT\n}'
    ),
    "another provider's id": rated(
        "other_x.a.id", 'resource "other_x" "a" {\nname = "a"\nn = EDIT\n}'
    ),
    "a data source's project": rated("data.google_x.a.n", 'data "google_x" "a" {}\n' + PROJECT),
    "a remote module's project": rated("module.m.o", remote(VM, 1) + PROJECT),
    "a nested block": rated("data.x_y.z.rate", 'data "x_y" "z" {\nfilter { key = EDIT }\n}'),
    "a dynamic block's items": rated(
        "data.x_y.z.n", f'data "x_y" "z" {{\n{dynamic("[EDIT]", 1)}\n}}'
    ),
    "what a dynamic block reads": rated(
        "data.x_y.z.n", f'data "x_y" "z" {{\n{dynamic("[1]", "retry_config.value + EDIT")}\n}}'
    ),
    "a whole module": rated("module.m[var.open]", 'module "m" { source = "./m" }')
    | {"m/main.tf": 'output "o" { value = EDIT }'},
    "which link": rated(
        f"length(element({POOL}, EDIT))", 'resource "google_container_node_pool" "p" {}'
    ),
    "a file that may be listed": rated('length(fileset("rates", var.open))') | {"rates/a": "EDIT"},
    "a file with an open folder": rated('file("rates/${var.open}/a")') | {"rates/x/a": "EDIT"},
    "a file that is not loaded": rated("var.open") | {"example.tfvars": "open = [EDIT]"},
}
CALM = {
    "a comment above a loop": rated("/* EDIT */ [for x in var.open : x][0]"),
    "a comment in an unknown block": {"main.tf": OPEN + queue(dynamic("var.open", "/* EDIT */ 1"))},
    "a comment in a file that is not loaded": rated("var.open")
    | {"example.tfvars": "open = [1] # EDIT"},
    "a timeout": rated("data.x_y.z.n", 'data "x_y" "z" {\ntimeouts { read = EDIT }\n}'),
    "the rest of Google's provider": rated(
        "data.google_x.a.n", 'data "google_x" "a" {}\nprovider "google" { timeout = EDIT }'
    ),
    "another setting than the place": rated(
        "google_x.a.region", 'resource "google_x" "a" { n = EDIT }'
    ),
    "a file elsewhere": rated('file("a/${path.cwd}/v")') | {"v": "EDIT"},
    "a comment": rated("max(var.open, /* EDIT */ 5)"),
    "an unused local": rated("var.open", "locals { n = EDIT }"),
    "another key": rated("local.m.a * var.open", "locals { m = { a = 1, b = EDIT } }"),
    "an image behind a URL": {"main.tf": queue(TARGET) + RUN.replace("IMAGE", "vEDIT")},
    "a module of another kind": rated("1", remote("terraform-google-modules/vm/google", "EDIT")),
    "a file that cannot be read": rated('file("rates/${var.open}.txt")') | {"rates/a.md": "EDIT"},
    "another variable": rated("var.open") | {"envs/prod.tfvars": "open = 1\nother = EDIT"},
    "a resource that is always off": {
        "main.tf": queue() + queue("count = 0\n" + rate("EDIT"), label="off")
    },
}


def compared(repo, files):
    for side, edit in (("old", "1"), ("new", "2")):
        repo.write({f"{side}/{name}": text.replace("EDIT", edit) for name, text in files.items()})
    return repo.run("diff", "old", "new")


@pytest.mark.parametrize("case", CHANGES)
def test_an_edit_behind_an_unknown_is_never_no_change(repo, case):
    assert compared(repo, CHANGES[case]).code == 1
    assert repo.run("diff", "old", "old").code == 0


@pytest.mark.parametrize("case", CALM)
def test_an_unrelated_edit_is_no_change(repo, case):
    assert compared(repo, CALM[case]).code == 0


@pytest.mark.parametrize(
    "expression",
    [
        'coalesce(var.open, "hunter2")',
        'var.open == "hunter2" ? 1 : 2',
        'var.open["hunter2"]',
        "merge(var.open, { hunter2 = 1 }).a",
        'bcrypt("hunter2${var.open}")',
    ],
)
def test_an_unknowns_name_holds_no_value(repo, expression):
    result = repo.write(rated(expression)).run("dry-run", "--queue", "mail")
    assert "var.open" in result.out
    assert "hunter2" not in result.out
    assert " #" not in result.out.partition("var.open")[2].splitlines()[0]


def test_a_moved_block_keeps_a_queue(repo):
    moved = "moved {\nfrom = google_cloud_tasks_queue.mail\nto = google_cloud_tasks_queue.post\n}"
    renamed = queue(label="post")
    repo.write({"old/a.tf": queue(), "moved/a.tf": renamed + moved, "renamed/a.tf": renamed})
    assert repo.run("diff", "old", "moved").code == 0
    assert repo.run("diff", "old", "renamed").code == 1


@pytest.mark.parametrize(
    ("old", "new", "moves", "is_kept"),
    [
        ("mail", "mail[0]", [], True),
        ("mail[0]", "mail", [], True),
        ("mail[0]", "post[0]", [("mail", "post")], True),
        ("mail", "last", [("mail", "post"), ("post", "last"), ("last", "mail")], True),
        ("mail2", "post2", [("mail", "post")], False),
    ],
)
def test_which_moves_keep_a_queue(repo, old, new, moves, is_kept):
    def project(address):
        label, has_count, _ = address.partition("[")
        return queue("count = 1" if has_count else "", label=label)

    block = "moved {{\nfrom = google_cloud_tasks_queue.{}\nto = google_cloud_tasks_queue.{}\n}}\n"
    moved = (
        "".join(block.format(*ends) for ends in moves) + "moved { from = a.b }\nmoved { to = a.b }"
    )
    repo.write({"old/a.tf": project(old), "new/a.tf": project(new) + moved})
    assert (repo.run("diff", "old", "new").code == 0) == is_kept


def test_unknown_routes_are_one_line_of_a_diff(repo):
    text = """
        resource "google_compute_url_map" "site" {
          name            = "site"
          default_service = "global/backendServices/web"
          host_rule {
            hosts        = ["example.com"]
            path_matcher = "main"
          }
          path_matcher {
            name            = "main"
            default_service = "global/backendServices/web"
            dynamic "route_rules" {
              for_each = var.open
              content { service = "global/backendServices/vEDIT" }
            }
          }
        }
    """
    result = compared(repo, {"main.tf": OPEN + text})
    assert (result.code, result.out.count("var.open")) == (1, 1)


@pytest.mark.parametrize("body", ["lifecycle { ignore_changes = [name] }", dynamic("var.on", 1)])
def test_what_only_an_edit_could_change_is_no_drift(repo, body):
    repo.write({"main.tf": 'variable "on" { default = [] }\n' + queue(f'project = "p"\n{body}')})
    live = {"name": "projects/p/locations/us-central1/queues/mail", "state": "RUNNING"}
    assert repo.write({"live.json": live}).run("diff", "live.json", "main.tf").code == 0


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("local.a", "local.a", True),
        ("local.a", "local.b", False),
        ("module.m[0].o", "module.m[1].o", False),
    ],
)
def test_only_the_same_loop_in_the_same_call_gives_the_same_unknown(repo, one, other, is_same):
    loop = "[for x in var.open : x]"
    text = f"{OPEN}locals {{\n a = {loop}\n b = [for x in var.open : 1]\n}}\n"
    text += 'module "m" {\nsource = "./m"\ncount = 2\nopen = var.open\nn = count.index\n}\n'
    output = 'variable "n" {}\noutput "o" { value = [for x in var.open : var.n] }'
    repo.write(
        {"main.tf": text + queue(name=f"var.open ? {one} : {other}"), "m/a.tf": OPEN + output}
    )
    assert (repo.json("dry-run")["queues"][0]["name"].startswith("${[for")) == is_same
