"""Cloud Run services and functions: how they are read, and what links a queue to one."""

import json

import pytest

from tests.journey.build import RUN_HOST, journey, queue, run_service

V2 = """
resource "google_cloud_run_v2_service" "worker" {
  name     = "worker"
  location = "us-central1"
  scaling { max_instance_count = 5 }
  template {
    timeout                          = "120s"
    max_instance_request_concurrency = 2
    dynamic "scaling" {
      for_each = [9]
      content { max_instance_count = scaling.value }
    }
  }
}
"""
V1 = """
resource "google_cloud_run_service" "worker" {
  name     = "worker"
  location = "us-central1"
  template {
    metadata { annotations = { "autoscaling.knative.dev/maxScale" = "5" } }
    spec {
      timeout_seconds       = 120
      container_concurrency = 2
    }
  }
}
"""
FUNCTION = """
resource "google_cloudfunctions2_function" "worker" {
  name     = "worker"
  location = "us-central1"
  service_config {
    timeout_seconds                  = 120
    max_instance_request_concurrency = 2
    max_instance_count               = 5
  }
}
"""
FLAGS = "--concurrency 2 --max-instances=5 --region us-central1"
FORMS = {
    "service YAML": {
        "w.yaml": run_service(timeoutSeconds=120, containerConcurrency=2, instances=5)
    },
    "v2": {"w.tf": V2},
    "v1": {"w.tf": V1},
    "function": {"w.tf": FUNCTION},
    "module": {
        "run/main.tf": V2.replace('"120s"', '"${var.limit}s"') + 'variable "limit" {}',
        "main.tf": 'module "w" {\n source = "./run"\n limit = 120\n}',
    },
    "run deploy": {"w.sh": f'N=worker\ngcloud beta run deploy --async "$N" --timeout 2m {FLAGS}'},
    "then update": {
        "w.sh": f"gcloud run deploy worker {FLAGS}\n"
        "gcloud run services update worker --region us-central1 --timeout=1m60s"
    },
    "functions deploy": {"w.sh": f"gcloud functions deploy worker --gen2 --timeout=120s {FLAGS}"},
}


def terraform_queue(host):
    return f"""
resource "google_cloud_tasks_queue" "export" {{
  name     = "export"
  location = "us-central1"
  http_target {{
    uri_override {{
      host = {host}
    }}
  }}
}}
"""


def limits(repo):
    answer = journey(repo)
    (handler,) = answer["ways"][0]["handlers"]
    return answer["deadline"], handler["concurrency"], handler["max_instances"]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_limits(repo, form):
    assert limits(repo.write({"queue.json": queue(RUN_HOST), **FORMS[form]})) == (120, 2, 5)


@pytest.mark.parametrize("form", FORMS)
def test_a_handler_by_itself_is_not_ours(repo, form):
    report = repo.write(FORMS[form]).json("check")
    assert not any(report[key] for key in ("findings", "checked", "skipped", "unchecked"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("gcloud run deploy worker", (300, 80, None)),
        ("gcloud functions deploy worker", (60, 1, None)),
        ("gcloud run deploy worker --timeout=$T --max=3 --max-instances=7", (None, 80, 3)),
        ('gcloud run deploy worker "$@"', (None, None, None)),
        ("gcloud run services update worker --timeout=9", (9, None, None)),
        (
            'if [ "$A" ]; then gcloud run deploy worker --timeout=9\n'
            "else gcloud run deploy worker; fi",
            (None, 80, None),
        ),
    ],
)
def test_defaults_and_unknowns(repo, line, expected):
    assert limits(repo.write({"queue.json": queue(RUN_HOST), "w.sh": line})) == expected


@pytest.mark.parametrize(
    ("host", "is_linked"),
    [
        (RUN_HOST, True),
        ("worker-abc123xyz-uc.a.run.app", True),
        (f"canary---{RUN_HOST}", True),
        ("worker-${NUMBER}.${REGION}.run.app", True),
        ("worker-${HASH}.a.run.app", True),
        ("worker-123456789.europe-west1.run.app", False),
        ("worker-two-123456789.us-central1.run.app", False),
        ("worker-two-abc123xyz-uc.a.run.app", False),
        ("worker.example.com", False),
        ("${WORKER_HOST}", False),
    ],
)
def test_a_host_must_name_the_service(repo, host, is_linked):
    repo.write({"queue.json": queue(host), "w.json": run_service(region="us-central1")})
    assert journey(repo)["handler"] == ("worker" if is_linked else None)


@pytest.mark.parametrize(
    ("containers", "concurrency"),
    [
        ([], 80),
        ([{"resources": {"limits": {"cpu": "999m"}}}], 1),
        ([{"resources": {"limits": {"cpu": "1000m"}}}], 80),
        ([{"resources": {"limits": {"cpu": "many"}}}], None),
    ],
)
def test_less_than_one_cpu_takes_one_request_at_a_time(repo, containers, concurrency):
    repo.write({"queue.json": queue(RUN_HOST), "w.json": run_service(containers=containers)})
    assert limits(repo) == (300, concurrency, None)


@pytest.mark.parametrize("change", [{"kind": "Route"}, {"apiVersion": "serving.knative.dev/v1b"}])
def test_other_knative_objects_are_no_handlers(repo, change):
    repo.write({"queue.json": queue(RUN_HOST), "w.json": run_service() | change})
    assert "no URL map or handler" in repo.run("dry-run", "--queue", "export").out


def test_a_functions_url_names_it_by_its_path(repo):
    host, script = "us-central1-shop.cloudfunctions.net", "gcloud functions deploy export"
    assert journey(repo.write({"q.json": queue(host, "/export"), "f.sh": script}))["deadline"] == 60
    assert journey(repo.write({"q.json": queue(host, "/other")}))["handler"] is None


@pytest.mark.parametrize(
    ("handler", "host", "is_linked"),
    [
        (V2, 'trimprefix(google_cloud_run_v2_service.worker.uri, "https://")', True),
        (
            V2,
            'trimsuffix(replace(google_cloud_run_v2_service.worker.uri, "https://", ""), "/")',
            True,
        ),
        (V2, 'trimprefix("https://worker-${var.n}.us-central1.run.app", "https://")', True),
        (V2, 'replace("https://worker-${var.n}.us-central1.run.app", "https://", "")', True),
        (V2, 'split("/", google_cloud_run_v2_service.worker.uri)[2]', True),
        (V2, '"${google_cloud_run_v2_service.worker.name}-${var.n}.us-central1.run.app"', True),
        (V1, 'trimprefix(google_cloud_run_service.worker.status[0].url, "https://")', True),
        (
            FUNCTION,
            "substr(google_cloudfunctions2_function.worker.service_config[0].uri, 8, -1)",
            True,
        ),
        (V2, 'var.n ? "a.example" : google_cloud_run_v2_service.worker.uri', False),
        (V2, "coalesce(var.n, google_cloud_run_v2_service.worker.uri)", False),
        (V2, '"${google_cloud_run_v2_service.worker.name}.example.com"', False),
    ],
)
def test_a_terraform_reference(repo, handler, host, is_linked):
    repo.write({"main.tf": 'variable "n" {}\n' + terraform_queue(host), "w.tf": handler})
    assert journey(repo)["handler"] == ("worker" if is_linked else None)


def test_an_alias_follows_a_queue_to_its_handler(repo):
    module = """
    resource "google_cloud_tasks_queue" "q" {
      name     = "q-ENV"
      location = "us-central1"
      http_target {
        uri_override { host = "w-ENV-123456.us-central1.run.app" }
      }
    }
    resource "google_cloud_run_v2_service" "w" {
      name     = "w-ENV"
      project  = "shop-ENV"
      location = "us-central1"
      template { timeout = "TIME" }
    }
    """
    for env, time in (("staging", "60s"), ("prod", "90s")):
        text = module.replace("ENV", env).replace("TIME", time)
        repo.write({f"{env}/main.tf": text, f"{env}/trafficlint.toml": ""})
    answer = repo.json("diff", "staging", "prod", "--alias", "staging=prod")
    assert [change["aspects"] for change in answer["changes"]] == [["handler timeout"]]


def test_a_plan_holds_the_reference_and_the_limits(repo):
    run, address = "google_cloud_run_v2_service", "google_cloud_tasks_queue.export"

    def override(host):
        return {"http_target": [{"uri_override": [{"host": host}]}]}

    def change(address, after, unknown):
        kind = address.split(".")[0]
        return {
            "address": address,
            "type": kind,
            "change": {"after": after, "after_unknown": unknown},
        }

    expressions = override({"references": [f"{run}.w.uri", f"{run}.w"]})
    plan = {
        "format_version": "1.2",
        "resource_changes": [
            change(address, {"name": "export", **override(None)}, override(True)),
            change(
                f"{run}.w",
                {
                    "name": "worker",
                    "template": [{"timeout": "120s", "scaling": [{"max_instance_count": 5}]}],
                },
                {"uri": True},
            ),
        ],
        "configuration": {
            "root_module": {"resources": [{"address": address, "expressions": expressions}]}
        },
    }
    assert limits(repo.write({"plan.json": json.dumps(plan)})) == (120, 80, 5)
