"""A queue.yaml that the deploy command leaves out."""

import os

import pytest

APP = {"web/app.yaml": "runtime: python312\n", "web/queue.yaml": "queue:\n- {name: a, rate: 1/s}\n"}


@pytest.mark.parametrize(
    ("script", "others", "notes"),
    [
        ("gcloud app deploy web/app.yaml --quiet", {}, 1),
        ("cd web\ngcloud app deploy", {}, 1),
        ("gcloud app deploy web/app.yaml\n# gcloud app deploy web/queue.yaml", {}, 1),
        ("gcloud app deploy other/app.yaml", {}, 0),
        ("gcloud app deploy other/app.yaml\ngcloud app deploy web/app.yaml", {}, 1),
        (
            "gcloud app deploy web/app.yaml",
            {"web/queue.yaml": "queue: [] # queue.yaml\na: queue.yaml"},
            1,
        ),
        ("gcloud app deploy web/app.yaml", {"web/old.yaml": b"\xff\xff\xff"}, 1),
        ("gcloud app deploy web/app.yaml\ngcloud app deploy web/queue.yaml", {}, 0),
        ("gcloud app deploy web/*.yaml", {}, 0),
        ('gcloud app deploy web/app.yaml "$@"', {}, 0),
        ('gcloud app deploy web/app.yaml "$MORE"', {}, 0),
        ("gcloud app deploy web/app.yaml", {"ops/q.sh": "gcloud app deploy web/queue.yaml"}, 0),
        ("gcloud app deploy web/app.yaml", {"Makefile": "q:\n\tdeploy web/queue.yaml\n"}, 0),
    ],
)
def test_the_note(repo, script, others, notes):
    repo.write({"deploy.sh": script + "\n", **APP, **others})
    assert len(repo.findings(rule="undeployed-queue-yaml")) == notes
    assert len(repo.findings("deploy.sh", rule="undeployed-queue-yaml")) == notes


@pytest.mark.parametrize(
    ("script", "errors"),
    [
        ("gcloud app deploy web/prod-queue.yaml", 1),
        ("cd web\ngcloud app deploy app.yaml prod-queue.yaml", 1),
        ("cp web/prod-queue.yaml web/queue.yaml\ngcloud app deploy web/queue.yaml", 0),
        ("gcloud app deploy web/app.yaml web/queue.yaml", 0),
        ("gcloud app deploy other/prod-queue.yaml", 0),
        ("echo 'runtime: go' > web/prod-queue.yaml\ngcloud app deploy web/prod-queue.yaml", 0),
    ],
)
def test_a_queue_file_under_another_name(repo, script, errors):
    repo.write({"deploy.sh": script + "\n", "web/prod-queue.yaml": APP["web/queue.yaml"], **APP})
    assert [each["severity"] for each in repo.findings(rule="invalid-flag")] == ["error"] * errors


def test_a_script_outside_any_project_sees_the_files_below_it(repo):
    repo.write({"deploy.sh": "gcloud app deploy web/app.yaml\n", **APP})
    os.remove("trafficlint.toml")
    assert len(repo.findings("deploy.sh", rule="undeployed-queue-yaml")) == 1
