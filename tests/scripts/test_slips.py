"""Slips in a command line, and what each is reported as."""

import pytest


def test_a_misspelt_flag_does_not_swallow_the_track(repo):
    repo.write({"a.sh": "gcloud --quet beta tasks queues create-app-engine-queue mail\n"})
    (finding,) = repo.findings(rule="invalid-flag")
    assert "--quet" in finding["message"]
    assert "--quiet" in finding["help"]


def test_a_configuration_may_be_named_like_a_track(repo):
    repo.write({"a.sh": "gcloud --configuration beta tasks queues create-app-engine-queue mail\n"})
    (finding,) = repo.findings(rule="invalid-flag")
    assert "release track" in finding["message"]


def test_a_flag_with_its_fields_parent_in_front_gets_the_real_one(repo):
    repo.write({"a.sh": "gcloud compute backend-services update a --global --cdn-policy-max-ttl=9"})
    (finding,) = repo.findings(rule="invalid-flag")
    assert "`--max-ttl`" in finding["help"]


@pytest.mark.parametrize("ending", ["\\x", "\\ "])
def test_a_broken_continuation_is_one_finding(repo, ending):
    script = f"gcloud tasks queues create mail {ending}\n  --location=us-east1\n"
    assert repo.write({"a.sh": script}).failures() == [("invalid-flag", "error")]


def test_a_refused_command_leaves_its_target_open_in_one_phrase(repo):
    repo.write({"a.sh": "gcloud tasks queues create mail --quet\n"})
    targets = repo.run("dry-run").out.partition("Where tasks go")[2]
    assert targets.split() == "mail depends on an invalid value".split()


@pytest.mark.parametrize(
    ("above", "severity"),
    [
        ("gcloud services enable cloudtasks.googleapis.com", "error"),
        ("gcloud config set project shop", "error"),
        ("QUEUES describe post --quiet", "error"),
        ("QUEUES delete post --quiet", "error"),
        ("QUEUES create post --max-attempts=4", "error"),
        ("A=1 gcloud run deploy web --image=web", "error"),
        ("echo Creating", "warning"),
        ("export A=1", "warning"),
        ("sleep 5", "warning"),
    ],
)
def test_a_stray_backslash_that_swallows_the_next_command(script, above, severity):
    script(f"{above} \\\nQUEUES create mail --max-attempts=3\n")
    assert script.failures() == [("invalid-flag", severity)]
    assert script.marked() == ["\\"]
    assert ("mail", 3) in script.attempts()


@pytest.mark.parametrize(
    "text",
    [
        "retry 3 \\\nQUEUES create mail",
        "A=1 \\\nQUEUES create mail",
        "echo Now run \\\n  QUEUES create mail",
        "echo 'Now run \\\nQUEUES create mail'",
        "gcloud compute ssh vm -- \\\nQUEUES create mail",
        "gcloud run jobs create j --command \\\ngcloud --args=info\nQUEUES create mail",
    ],
)
def test_a_command_that_is_meant_as_arguments_is_not_swallowed(script, text):
    assert script(text).failures() == []


@pytest.mark.parametrize(
    ("name", "command", "is_reported"),
    [
        ("site", "IMPORT other --source=map.yaml", True),
        ("site", "IMPORT other < map.yaml", True),
        ("site", "envsubst < map.yaml | IMPORT other", True),
        ("site", "IMPORT site --source=map.yaml", False),
        ("site", "IMPORT $NAME --source=map.yaml", False),
        ("site", "sed s/site/other/ map.yaml | IMPORT other", False),
        ("site", "sed -i s/site/other/ map.yaml; IMPORT other --source=map.yaml", False),
        ("${NAME}", "envsubst < map.yaml | IMPORT other", False),
        ("[", "IMPORT other --source=map.yaml", False),
    ],
)
def test_an_import_under_another_name_than_its_files(script, name, command, is_reported):
    script(command.replace("IMPORT", "gcloud compute url-maps import"))
    script.write({"map.yaml": f"name: {name}\ndefaultService: global/backendServices/web\n"})
    messages = [each["message"] for each in script.findings("run.sh", rule="ignored-flag")]
    assert messages == ['map.yaml names "site", and the command names "other"'] * is_reported


def test_an_earlier_step_may_rename_the_file_that_a_workflow_imports(repo):
    steps = ["yq -i .name=other map.yaml", "gcloud compute url-maps import other --source=map.yaml"]
    workflow = {"jobs": {"a": {"runs-on": "ubuntu", "steps": [{"run": each} for each in steps]}}}
    url_map = {"name": "site", "defaultService": "global/backendServices/web"}
    assert repo.write({".github/workflows/a.yml": workflow, "map.yaml": url_map}).failures() == []
