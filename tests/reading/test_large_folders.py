"""A large folder's foreign files are set aside quickly, and that changes no answer."""

import os
import shutil

import pytest

from tests.support import ROOT

FOREIGN = {f"src/f{n}.{('yaml', 'sh', 'py', 'tf')[n % 4]}": "code=1\n" for n in range(100)}
BAD = "queue:\n- name: mail\n  rate: fast/s\n"
QUEUE = """
resource "google_cloud_tasks_queue" "q" {
  name     = NAME
  location = "us-central1"
}
"""
CREATE = "gcloud tasks queues create mail --max-attempts=$N\n"
BUILD = "steps:\n- name: gcr.io/cloud-builders/gcloud\n  args: [tasks, queues, create, $_Q]\n"
PROJECTS = {
    "UTF-16": {"q.yaml": BAD.encode("utf-16")},
    "UTF-16 with no mark": {"q.yaml": BAD.encode("utf-16-be")},
    "a mark before a near miss": {"q.yaml": "queues:\n- name: mail\n".encode("utf-8-sig")},
    "far down": {"q.yaml": "#\n" * 20_000 + BAD},
    "past the head": {"main.tf": "#\n" * 140_000 + QUEUE.replace("NAME", '"a_b"')},
    "an App Engine file": {"app.yaml": "runtime: go\n", "queue.yaml": "qeue: 1\n"},
    "an empty queue.xml": {"WEB-INF/queue.xml": "<x/>\n"},
    "a form that is not read": {"up.ps1": CREATE},
    "a variable": {
        "main.tf": QUEUE.replace("NAME", "var.n"),
        "vars.tf": 'variable "n" {}\n',
        "terraform.tfvars": 'n = "a_b"\n',
    },
    "a data file": {
        "main.tf": QUEUE.replace("NAME", 'yamldecode(file("n.yaml"))'),
        "n.yaml": "a_b",
    },
    "an ignored module": {
        ".gitignore": "mod/\n",
        "main.tf": 'module "m" {\n  source = "./mod"\n  n = "a_b"\n}\n',
        "mod/main.tf": 'variable "n" {}' + QUEUE.replace("NAME", "var.n"),
    },
    "a sourced file": {"up.sh": f". ./lib.sh\n{CREATE}", "lib.sh": "N=-7\n"},
    "a submitted build": {
        "up.sh": "gcloud builds submit --config b.yaml --substitutions=_Q=mail\n",
        "b.yaml": BUILD,
    },
    "a REST call": {"up.sh": "curl -X POST https://cloudtasks.googleapis.com/v2/$Q:purge\n"},
    "an excluded file": {"q.yaml": BAD, "trafficlint.toml": 'exclude = ["q.yaml"]\n'},
}


def assert_foreign_files_change_nothing(repo, *command):
    before = repo.run(*command)
    assert repo.write(FOREIGN).run(*command) == before


@pytest.mark.parametrize("project", PROJECTS)
def test_what_is_ours_is_still_found(repo, project):
    assert_foreign_files_change_nothing(repo.write(PROJECTS[project]), "check", "--format", "json")


@pytest.mark.parametrize("command", ["check", "dry-run"])
def test_the_example_projects_give_the_same_answer(repo, command):
    shutil.copytree(ROOT / "fixtures", "fixtures")
    assert_foreign_files_change_nothing(repo, command)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_is_followed_and_a_named_file_is_accounted_for(repo):
    repo.write({"kept/q.data": BAD, "other.yaml": "a: 1\n"})
    os.symlink("kept/q.data", "q.yaml")
    assert_foreign_files_change_nothing(repo, "check", ".", "other.yaml")


def test_the_baseline_forgets_a_file_that_is_no_longer_ours(repo):
    repo.write({**FOREIGN, "q.yaml": BAD}).run("check", "--write-baseline")
    assert "with no finding left" in repo.write({"q.yaml": "a: 1\n"}).run("check").out
    assert "holds 0 findings" in repo.run("check", "--write-baseline").err
