"""Where the two sides come from, and how the answer is printed."""

import subprocess

import pytest

from tests.analysis.support import changes, header, lines, rule, service, site
from tests.support import ROOT, trafficlint


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True).stdout


def commit(repo, files):
    repo.write(files)
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "first", "--no-gpg-sign"]):
        git(*arguments)


def summaries(answer):
    return {(each["path"], each["before"], each["after"]) for each in answer["changes"]}


def test_base_sees_edits_and_new_moved_and_deleted_files_and_writes_nothing(repo):
    named = {name: site(rule("/a/")) | {"name": name} for name in ("edit", "move", "gone", "new")}
    commit(repo, {f"{name}/map.json": named[name] for name in ("edit", "move", "gone")})
    (repo.path / "move").rename(repo.path / "moved")
    (repo.path / "gone/map.json").unlink()
    (repo.path / "gone").rmdir()
    edited = site(rule("/a/", to="next")) | {"name": "edit"}
    repo.write({"edit/map.json": edited, "new/map.json": named["new"]})

    def everything():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before = everything()
    gone = ("gone/map.json", "defined", "not defined")
    assert summaries(repo.json("diff", "--base", "HEAD")) == {
        ("edit/map.json", "api", "next"),
        ("new/map.json", "not defined", "defined"),
        gone,
    }
    assert summaries(repo.json("diff", "--base", "HEAD", "gone")) == {gone}
    assert len(repo.json("diff", "--base", "HEAD", "new/map.json")["changes"]) == 1
    assert everything() == before


def test_base_evaluates_terraform_with_the_earlier_variables(repo):
    module = """
        variable "rate" {}
        resource "google_cloud_tasks_queue" "mail" {
          name     = "mail"
          location = "us-central1"
          rate_limits { max_dispatches_per_second = var.rate }
        }
    """
    commit(repo, {"main.tf": module, "terraform.tfvars": "rate = 5\n"})
    assert repo.run("diff", "--base", "HEAD").code == 0
    repo.write({"terraform.tfvars": "rate = 7\n"})
    assert lines(repo.json("diff", "--base", "HEAD")) == [("rate", "5/s", "7/s")]


def test_an_unresolved_dynamic_block_is_undecided_only_if_it_is_edited(repo):
    module = """
        variable "paths" {}
        resource "google_compute_url_map" "site" {
          name            = "site"
          default_service = "global/backendServices/%s"
          host_rule {
            hosts        = ["a.test"]
            path_matcher = "main"
          }
          path_matcher {
            name            = "main"
            default_service = "global/backendServices/web"
            dynamic "path_rule" {
              for_each = var.paths
              content {
                paths   = [path_rule.value]
                service = "global/backendServices/%s"
              }
            }
          }
        }
    """
    names = ("old/main.tf", "new/main.tf")
    answer = changes(repo, module % ("a", "x"), module % ("b", "x"), names=names)
    assert (lines(answer), answer["undecided"]) == ([("backend", "a", "b")], [])
    answer = changes(repo, module % ("a", "x"), module % ("a", "y"), names=names)
    assert (answer["changes"], answer["same"]) == ([], False)


def test_a_plan_holds_both_sides():
    answer = trafficlint(
        "diff", ROOT / "fixtures/terraform-plan/plan.json", "--format", "json"
    ).json
    assert {("backend", "web", "storefront"), ("presence", "not defined", "defined")} < {
        *lines(answer)
    }


def test_a_script_and_the_files_that_say_the_same_do_not_differ():
    result = trafficlint("diff", ROOT / "fixtures/shop", ROOT / "fixtures/shop-script")
    assert (result.code, result.err) == (0, "")


def test_twins_are_paired_by_folder(repo):
    staging, production = site(rule("/a/", to="s")), site(rule("/a/", to="p"))
    repo.write({"old/staging/a.json": staging, "old/prod/a.json": production})
    repo.write({"new/staging/b.json": staging, "new/prod/b.json": site(rule("/a/", to="q"))})
    assert summaries(repo.json("diff", "old", "new")) == {("new/prod/b.json", "p", "q")}


def test_a_file_that_breaks_is_undecided_and_not_removed(repo):
    commit(repo, {"map.yaml": f"name: a\ndefaultService: {service('web')}\n"})
    repo.write({"map.yaml": f"name: a\ndefaultService: {service('web')}\nhostRules: [\n"})
    answer = repo.json("diff", "--base", "HEAD")
    assert answer["changes"] == []
    assert "map.yaml" in answer["undecided"][0]["reason"]
    git("commit", "-qam", "second", "--no-gpg-sign")
    assert repo.run("diff", "--base", "HEAD").code == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "OLD and NEW"),
        (["map.json"], "OLD and NEW"),
        (["map.json", "missing.json"], "missing.json does not exist"),
        (["other.json", "map.json"], "found no queue or routing configuration for OLD"),
        (["--base", "nowhere"], 'revision "nowhere"'),
        (["--base=--output=x"], "revision"),
        (["--base", "HEAD", "missing.json"], "neither here nor at HEAD"),
    ],
)
def test_what_cannot_run_says_why(repo, arguments, said):
    commit(repo, {"map.json": site(), "other.json": {"a": 1}})
    result = repo.run("diff", *arguments)
    assert (result.code, result.out) == (2, "")
    assert said in result.err


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_users_text_stays_text(repo, format):
    value = "`x` | @all <img src=x>\n# no"
    edit = {"requestHeadersToAdd": [{"headerName": "x-a", "headerValue": value + "\x1b[2J"}]}
    new = site(rule({"prefixMatch": "/", **header("h", exactMatch="a|b")}, headerAction=edit))
    repo.write({"old.json": site(), "new.json": new})
    result = repo.run("diff", "old.json", "new.json", "--format", format)
    assert result.code == 1
    assert "\x1b" not in result.out
    assert "\n# no" not in result.out
    if format == "markdown":
        from markdown_it import MarkdownIt

        html = MarkdownIt().enable("table").render(result.out)
        assert html.count("<td>") == 5
        assert "`x` | @all &lt;img src=x&gt;" in html


@pytest.mark.parametrize("wreck", ["{", "<<<<<<< HEAD\n", '{"name": "site"}', ""])
def test_a_file_that_is_no_longer_recognised_is_undecided_and_not_removed(repo, wreck):
    commit(repo, {"map.json": site(rule("/a/"))})
    repo.write({"map.json": wreck})
    answer = repo.json("diff", "--base", "HEAD")
    assert (answer["same"], answer["changes"]) == (False, [])
    assert [each["reason"] for each in answer["undecided"]] == [
        "map.json is not recognised as a URL map"
    ]


@pytest.mark.parametrize(
    ("name", "old", "wreck"),
    [
        ("main.tf", 'resource "google_cloud_tasks_queue" "q" {\n  name = "q"\n}\n', "resou{{"),
        ("deploy.sh", "gcloud tasks queues create q\n", 'gcl "'),
    ],
)
def test_code_that_stops_defining_a_resource_removes_it_only_if_it_parses(repo, name, old, wreck):
    commit(repo, {name: old})
    for new, sure, undecided in (("# gone\n", 1, 0), (wreck, 0, 1)):
        repo.write({name: new})
        answer = repo.json("diff", "--base", "HEAD")
        assert (len(answer["changes"]), len(answer["undecided"])) == (sure, undecided)


def test_twins_whose_folders_are_both_renamed_are_no_change(repo):
    commit(repo, {"prod/map.json": site(rule("/a/")), "stg/map.json": site(rule("/b/"))})
    git("mv", "prod", "production")
    git("mv", "stg", "staging")
    assert repo.json("diff", "--base", "HEAD")["same"]


def test_a_queue_yaml_that_is_emptied_pauses_its_queues(repo):
    old = "queue:\n- {name: mail, rate: 5/s}\n"
    answer = changes(repo, old, "queue: []\n", names=("old/queue.yaml", "new/queue.yaml"))
    assert lines(answer) == [("state", "running", "paused")]
    assert answer["problems"] == []


def test_a_file_of_a_given_kind_that_is_emptied_is_undecided(repo):
    commit(repo, {"q.yaml": "name: projects/shop/locations/l/queues/q\n"})
    answer = repo.write({"q.yaml": ""}).json("diff", "--base", "HEAD", "--kind", "queue", "q.yaml")
    assert answer["changes"] == []
    assert "there is no queue here" in answer["undecided"][0]["reason"]
