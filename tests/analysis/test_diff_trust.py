"""`diff` says that nothing changed only when it can prove it."""

import json
import os

import pytest

from tests.analysis.support import changes, lines, rule, service, site
from tests.analysis.test_diff_command import commit, git
from tests.analysis.test_diff_settings import NAME, backend

TEMPLATE = """name: m
defaultService: global/backendServices/%s
{%% if a %%}
hostRules: []
{%% endif %%}
"""
QUEUE = """
    variable "rate" {}
    resource "google_cloud_tasks_queue" "mail" {
      name     = "mail"
      location = "us-central1"
      rate_limits { max_dispatches_per_second = var.rate }
    }
"""


def folders(repo, old, new, *flags):
    repo.write({f"old/{name}": text for name, text in old.items()})
    repo.write({f"new/{name}": text for name, text in (old | new).items()})
    return repo.json("diff", "old", "new", *flags)


def reasons(answer):
    return [each["reason"] for each in answer["undecided"]]


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_an_edited_template_is_undecided_in_every_format(repo, format):
    repo.write({"old/m.yaml.j2": TEMPLATE % "web", "new/m.yaml.j2": TEMPLATE % "api"})
    result = repo.run("diff", "old", "new", "--format", format)
    assert result.code == 1
    assert "new/m.yaml.j2:1: this template has changed" in result.out


def test_a_template_that_is_moved_or_commented_is_no_change_and_is_named(repo):
    commented = "# Why.\n\n" + (TEMPLATE % "web  # The front end.").replace("\n", "\r\n")
    repo.write({"old/m.yaml.j2": TEMPLATE % "web", "new/maps/n.yaml.j2": commented})
    result = repo.run("diff", "old", "new")
    assert result.code == 0
    assert "n.yaml.j2 is a template" in result.err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("timeoutSec: ${T:-30}", "timeoutSec: ${T:-1}"),
        ("timeoutSec: soon", "timeoutSec: later"),
        ("newerThanTheSchema: 1", "newerThanTheSchema: 2"),
        ("${KEY}: 1", "${KEY}: 2"),
        ("$A\n$B", "$A\n$C"),
        ("healthChecks: [projects/$A/global/healthChecks/h]", "healthChecks: [$B/healthChecks/h]"),
        (
            "selfLink: projects/$A/global/backendServices/b",
            "selfLink: projects/$B/global/backendServices/b",
        ),
    ],
)
def test_what_the_tree_does_not_hold_is_compared_too(repo, old, new):
    head, names = "name: b\nloadBalancingScheme: EXTERNAL_MANAGED\n", ("old/b.yaml", "new/b.yaml")
    answer = changes(repo, f"{head}{old}\n", f"{head}{new}\n", names=names)
    assert (answer["changes"], len(answer["undecided"])) == ([], 1)
    assert changes(repo, f"{head}{old}\n", f"# Why.\n{head}{old}\n", names=names)["same"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deploy.sh", "export BACKEND=%s\nOTHER=%s\nenvsubst < map.json\n"),
        ("deploy.sh", "TIER=%s\nOTHER=%s\nBACKEND=$TIER envsubst < map.json\n"),
        ("deploy.sh", "sed 's/$BACKEND/%s/' map.json\necho %s\n"),
        ("prod.env", "BACKEND=%s\nOTHER=%s\n"),
        ("ci.yaml", "env:\n  BACKEND: %s\n  OTHER: %s\n"),
    ],
)
def test_a_placeholder_changes_with_what_fills_it(repo, name, text):
    old = {"map.json": site(rule("/", to="$BACKEND")), name: text % ("web", "a")}
    assert folders(repo, old, {name: text % ("web", "b")})["same"]
    (reason,) = reasons(folders(repo, old, {name: text % ("admin", "a")}))
    assert f"new/{name}:" in reason


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            backend(customResponseHeaders=["Vary: Origin", "Vary: Accept"]),
            backend(customResponseHeaders=["Vary: Accept"]),
            ("customResponseHeaders[vary]", "Origin, Accept", "Accept"),
        ),
        (
            {"name": "p", "urlMap": "global/urlMaps/m", "sslCertificates": ["a", "b"]},
            {"name": "p", "urlMap": "global/urlMaps/m", "sslCertificates": ["b", "a"]},
            ("sslCertificates", "a, b", "b, a"),
        ),
        (backend(region="a"), backend(region="b"), ("location", "a", "b")),
        (site(), site() | {"name": "shop"}, ("name", "site", "shop")),
        (
            {"name": NAME + "q", "tombstoneTtl": "60s"},
            {"name": NAME + "q", "tombstoneTtl": "90s"},
            ("tombstoneTtl", "60s", "90s"),
        ),
    ],
)
def test_every_field_with_an_effect_is_compared(repo, old, new, expected):
    assert lines(changes(repo, old, new)) == [expected]


def test_a_queue_yaml_is_more_than_its_queues(repo):
    text = "total_storage_limit: %s\nqueue:\n- {name: q, mode: pull, acl: [{user_email: %s}]}\n"
    old, new = text % ("1G", "a@a.test"), text % ("2G", "b@a.test")
    assert lines(changes(repo, old, new, names=("a/queue.yaml", "b/queue.yaml"))) == [
        ("total_storage_limit", "1G", "2G"),
        ("acl[1].user_email", "a@a.test", "b@a.test"),
    ]


def test_a_queue_in_another_project_loses_its_tasks(repo):
    old, new = ({"name": f"projects/{each}/locations/us-east1/queues/q"} for each in "ab")
    (change,) = changes(repo, old, new)["changes"]
    assert change["summary"] == "replaced, so it loses its tasks; project: a -> b"


def test_a_new_terraform_address_needs_a_moved_block(repo):
    names, renamed = ("old/main.tf", "new/main.tf"), QUEUE.replace('"mail" {', '"post" {')
    (undecided,) = changes(repo, QUEUE, renamed, names=names)["undecided"]
    assert undecided["advice"] == ["a queue that is replaced loses its tasks"]
    kind = "google_cloud_tasks_queue"
    moved = f"moved {{\n from = {kind}.mail\n to = {kind}.post\n}}\n"
    assert changes(repo, QUEUE, renamed + moved, names=names)["same"]


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_base_sees_edits_that_git_overlooks(repo, flag):
    commit(repo, {"map.json": site(rule("/"))})
    git("update-index", flag, "map.json")
    assert repo.json("diff", "--base", "HEAD")["same"]
    repo.write({"map.json": site(rule("/", to="admin"))})
    assert lines(repo.json("diff", "--base", "HEAD")) == [("backend", "api", "admin")]


def test_base_takes_a_file_outside_a_sparse_checkout_from_the_index(repo):
    commit(repo, {"far/map.json": site(rule("/")), "near/a.txt": "a"})
    commit(repo, {"far/map.json": site(rule("/", to="admin"))})
    git("sparse-checkout", "set", "near")
    assert lines(repo.json("diff", "--base", "HEAD~")) == [("backend", "api", "admin")]
    assert repo.json("diff", "--base", "HEAD")["same"]


def test_base_reads_the_earlier_variable_file_of_any_name(repo):
    commit(repo, {"main.tf": QUEUE, "envs/prod.vars": "rate = 5\n"})
    repo.write({"envs/prod.vars": "rate = 7\n", "local.vars": "rate = 9\n"})
    answer = repo.json("diff", "--base", "HEAD", "--var-file", "envs/prod.vars")
    assert lines(answer) == [("rate", "5/s", "7/s")]
    assert repo.json("diff", "--base", "HEAD", "--var-file", "local.vars")["same"]


def test_base_does_not_give_a_new_variable_file_to_the_old_side(repo):
    commit(repo, {"main.tf": QUEUE, "terraform.tfvars": "rate = 5\n"})
    repo.write({"x.auto.tfvars": "rate = 7\n"})
    assert lines(repo.json("diff", "--base", "HEAD")) == [("rate", "5/s", "7/s")]


def test_base_follows_links_as_they_were(repo):
    (repo.path / "map.json").symlink_to("current/map.txt")
    (repo.path / "current").symlink_to("a")
    commit(repo, {"a/map.txt": site(rule("/")), "b/map.txt": site(rule("/", to="b"))})
    assert repo.json("diff", "--base", "HEAD")["same"]
    (repo.path / "current").unlink()
    (repo.path / "current").symlink_to("b")
    assert lines(repo.json("diff", "--base", "HEAD")) == [("backend", "api", "b")]


def test_base_reads_a_submodule_at_its_earlier_commit(repo, monkeypatch):
    repo.write({"shared/main.tf": QUEUE})
    with monkeypatch.context() as inside:
        inside.chdir("shared")
        commit(repo, {})
    commit(repo, {"main.tf": 'module "q" {\n  source = "./shared"\n  rate = 5\n}\n'})
    repo.write({"shared/main.tf": QUEUE.replace("var.rate", "var.rate * 2")})
    assert lines(repo.json("diff", "--base", "HEAD")) == [("rate", "5/s", "10/s")]


def test_base_needs_only_the_earlier_files_that_are_ours(repo):
    files = {"map.json": site(), "lock.json": {"a": 1}, "vendor/map.json": site(rule("/"))}
    commit(repo, files)
    objects = {name: git("rev-parse", f"HEAD:{name}").decode().strip() for name in files}
    edited = site() | {"defaultService": service("next")}
    commit(repo, {"map.json": edited, "lock.json": {"a": 2}, "vendor/map.json": edited})

    def lose(name):
        (repo.path / ".git/objects" / objects[name][:2] / objects[name][2:]).unlink()

    lose("lock.json")
    lose("vendor/map.json")
    arguments = ("diff", "--base", "HEAD~", "--exclude", "vendor")
    answer = repo.json(*arguments)
    assert (lines(answer), answer["undecided"]) == ([("backend", "home", "next")], [])
    lose("map.json")
    result = repo.run(*arguments)
    assert (result.code, "lacks the earlier map.json" in result.err) == (2, True)


def test_base_sees_an_edit_to_what_an_update_sources(repo):
    script = '. ./env.sh\ngcloud compute backend-services update api --global --timeout="$T"\n'
    commit(repo, {"api.json": backend(), "deploy.sh": script, "env.sh": "T=30\n"})
    assert repo.json("diff", "--base", "HEAD")["same"]
    repo.write({"env.sh": "T=5\n"})
    (reason,) = reasons(repo.json("diff", "--base", "HEAD"))
    assert "backend-services update api has changed" in reason


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [("app.py", "# code\n", False), ("up.ps1", "gcloud tasks queues create a\n", True)],
)
def test_base_passes_over_earlier_code_that_the_clone_lacks(repo, name, text, is_named):
    commit(repo, {"a.yaml": TEMPLATE % "web", "map.json": site(), name: "# earlier\n"})
    lost = git("rev-parse", f"HEAD:{name}").decode().strip()
    repo.write({name: text})
    (repo.path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    result = repo.run("diff", "--base", "HEAD")
    assert (result.code, name in result.out) == (is_named, is_named)


def test_base_takes_each_sides_own_variables(repo):
    commit(repo, {"map.json": site() | {"defaultService": service("${TO}")}})
    answer = repo.json("diff", "--base", "HEAD", "--old-var", "TO=a", "--new-var", "TO=b")
    assert lines(answer) == [("backend", "a", "b")]


def test_base_compares_a_named_file_of_any_name_that_was_deleted(repo):
    commit(repo, {"map.data": site(), "other.json": {"a": 1}})
    for name in ("map.data", "other.json"):
        (repo.path / name).unlink()
    assert "=> removed" in repo.run("diff", "--base", "HEAD", "map.data").out
    assert repo.run("diff", "--base", "HEAD").err == ""


def test_base_needs_one_repository_and_paths_that_one_side_has(repo, monkeypatch):
    for folder in ("a", "b"):
        (repo.path / folder).mkdir()
        monkeypatch.chdir(repo.path / folder)
        commit(repo, {f"{folder}/map.json": site()})
    assert (
        "needs paths in one git repository" in repo.run("diff", "--base", "HEAD", ".", "../a").err
    )
    assert "x exists neither here nor at HEAD" in repo.run("diff", "--base", "HEAD", "x").err
    repo.write({"b/new.json": site()})
    assert "=> added" in repo.run("diff", "--base", "HEAD", "new.json").out


def test_base_reads_an_unchanged_file_again_if_another_decides_what_it_is(repo):
    module = QUEUE.replace("var.rate", 'jsondecode(file("q.json")).rateLimits.maxBurstSize * N')
    files = {"q.json": {"name": NAME, "rateLimits": {"maxBurstSize": 5}}}
    commit(repo, {**files, "main.tf": module.replace("N", "1")})
    repo.write({"main.tf": module.replace("N", "2")})
    assert lines(repo.json("diff", "--base", "HEAD")) == [("rate", "5/s", "10/s")]


def test_base_in_a_partial_clone_names_the_file_that_it_may_not_fetch(repo, monkeypatch):
    (repo.path / "origin").mkdir()
    monkeypatch.chdir("origin")
    for number in (1, 2):
        names = ("origin/map.json", "origin/same.json")
        maps = site(rule(f"/{number}/")), site() | {"name": "same"}
        commit(repo, {**dict(zip(names, maps, strict=True)), "origin/app.py": f"# {number}\n"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", (repo.path / "origin").as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    git("remote", "set-url", "origin", (repo.path / "gone").as_uri())
    assert "lacks the earlier map.json" in repo.run("diff", "--base", "HEAD~").err
    assert repo.run("diff", "--base", "HEAD~", "--exclude", "map.json").code == 0


def test_a_plan_is_refused_if_it_holds_nothing_of_ours(repo):
    repo.write({"plan.json": {"format_version": "1.2", "resource_changes": []}, "a.json": {}})
    assert "a.json holds no queue or routing configuration" in repo.run("diff", "a.json").err


def test_a_side_may_come_from_a_pipe(repo):
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        json.dump(site() | {"defaultService": service("old")}, pipe)
    answer = repo.write({"map.json": site()}).json("diff", f"/dev/fd/{reading}", "map.json")
    os.close(reading)
    assert lines(answer) == [("backend", "old", "home")]


def test_base_follows_a_link_whose_earlier_target_is_gone_or_unchanged(repo):
    (repo.path / "map.json").symlink_to("a.txt")
    commit(repo, {"a.txt": site(rule("/")), "b.txt": site(rule("/", to="b"))})
    (repo.path / "map.json").unlink()
    (repo.path / "map.json").symlink_to("b.txt")
    for _ in ("kept", "deleted"):
        assert lines(repo.json("diff", "--base", "HEAD")) == [("backend", "api", "b")]
        (repo.path / "a.txt").unlink(missing_ok=True)


def test_base_sees_an_ignored_terraform_file_beside_a_deleted_one(repo):
    commit(repo, {".gitignore": "*.auto.tfvars\n", "main.tf": QUEUE, "old.tf": "\n"})
    (repo.path / "old.tf").unlink()
    repo.write(
        {"a.auto.tfvars": "rate = 5\n", "main.tf": QUEUE.replace("var.rate", "var.rate * 2")}
    )
    assert lines(repo.json("diff", "--base", "HEAD")) == [("rate", "5/s", "10/s")]


def test_base_does_not_give_a_new_file_to_a_script_of_the_old_side(repo):
    commit(repo, {"up.sh": "N=5\n. ./new.sh\ngcloud tasks queues create a --max-attempts=$N\n"})
    assert not repo.write({"new.sh": "N=7\n"}).json("diff", "--base", "HEAD")["same"]


@pytest.mark.parametrize(("name", "code"), [("app.py", 0), ("old.json", 1)])
def test_base_names_deleted_data_that_the_clone_lacks_but_not_code(repo, name, code):
    commit(repo, {"map.json": site(), name: "earlier\n"})
    lost = git("rev-parse", f"HEAD:{name}").decode().strip()
    (repo.path / name).unlink()
    (repo.path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    assert repo.run("diff", "--base", "HEAD").code == code
