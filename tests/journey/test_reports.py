"""What the summary and the pictures say of handlers, and of queues with many routes."""

import pytest

from tests.journey.build import (
    RUN_HOST,
    journey,
    prose,
    queue,
    ref,
    rule,
    run_service,
    service,
    site,
)

WITH_TWO_CPUS = """
resource "google_cloud_run_v2_service" "worker" {
  name = "worker"
  template {
    containers {
      resources { limits = { cpu = "2" } }
    }
  }
}
"""


def test_a_handlers_file_is_checked_if_tasks_reach_it(repo):
    repo.write({"q.yaml": queue(RUN_HOST), "w.yaml": run_service(), "x.yaml": run_service("x")})
    report = repo.json("check", "w.yaml", "x.yaml")
    assert report["checked"] == ["w.yaml"]
    assert [each["path"] for each in report["skipped"]] == ["x.yaml"]
    assert prose(repo, "check", "w.yaml") == "No findings in 1 file."


def test_a_queue_does_not_repeat_a_large_map(repo):
    rules = [rule({"prefixMatch": f"/{n}/"}, priority=n, service=f"w{n}") for n in range(1, 100)]
    repo.write({"q.yaml": queue(path=None), "map.yaml": site(*rules)})
    assert len(journey(repo)["backends"]) == 50
    assert "=> backend w1, w2, w3, w4 or 96 more" in prose(repo, "dry-run")
    picture = repo.run("dry-run", "--format", "mermaid").out
    assert picture.count("-.->") == 1
    assert "any of 100 routes" in picture


@pytest.mark.parametrize(
    ("files", "concurrency"),
    [
        ({"w.sh": "gcloud run deploy worker --cpu 4"}, 320),
        ({"w.sh": "gcloud run deploy worker --cpu 500m"}, 1),
        ({"w.sh": "gcloud run deploy worker --cpu $CPU"}, None),
        ({"w.sh": "gcloud run deploy worker --cpu 4 --concurrency 7"}, 7),
        ({"w.sh": "gcloud functions deploy worker --cpu 4"}, 1),
        ({"w.yaml": run_service(containers=[{"resources": {"limits": {"cpu": "2000m"}}}])}, 80),
        ({"w.tf": WITH_TWO_CPUS}, 160),
    ],
)
def test_the_default_concurrency_follows_the_cpus(repo, files, concurrency):
    repo.write({"q.yaml": queue(RUN_HOST), **files})
    assert journey(repo)["ways"][0]["handlers"][0]["concurrency"] == concurrency


def test_a_built_in_retry_is_shown_where_it_doubles_the_runs(repo):
    repo.write({"q.yaml": queue(), "map.yaml": site(rule()), "s.yaml": service()})
    flags = ("--queue", "export", "--url", "https://x.test/", "-X", "GET")
    assert "the load balancer tries a GET again on 502 to 504" in prose(repo, "dry-run", *flags)


@pytest.mark.parametrize(("path", "listed"), [("/tasks/a", 51), (None, 50)])
def test_only_a_choice_of_routes_cuts_the_backends_short(repo, path, listed):
    split = [{"backendService": ref(f"b{number}"), "weight": 1} for number in range(51)]
    wide = rule(service=None, routeAction={"weightedBackendServices": split})
    repo.write({"q.json": queue(path=path), "map.json": site(wide)})
    assert len(journey(repo)["backends"]) == listed
