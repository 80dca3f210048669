from tests.support import Repo


def test_a_script_outside_any_project_sources_the_file_beside_it(tmp_path, monkeypatch):
    script = ". ./env.sh\ngcloud tasks queues create q --max-attempts=$N"
    repo = Repo(tmp_path).write({"ops/run.sh": script, "ops/env.sh": "N=3", "home/notes": ""})
    monkeypatch.chdir(tmp_path / "home")
    (queue,) = repo.json("dry-run", "../ops/run.sh")["queues"]
    assert queue["max_attempts"] == 3
