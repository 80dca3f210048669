"""A host that is cut from a handler's URL, which only Terraform or gcloud knows."""

import pytest

from tests.journey.build import journey, run_service

DESCRIBE = "gcloud run services describe worker --region us-central1 --format 'value(status.url)'"
CREATE = "gcloud tasks queues create export --location us-central1 --http-uri-override=host:$HOST"
FUNCTION = "gcloud functions describe worker --gen2 --format='value({})'"


def script(repo, lines, override=""):
    repo.write(
        {
            "worker.yaml": run_service(timeoutSeconds=120),
            "other.yaml": run_service("other"),
            "setup.sh": f"{lines}\n{CREATE}{override}\n",
        }
    )


@pytest.mark.parametrize(
    "lines",
    [
        f"URL=$({DESCRIBE})\nHOST=${{URL#https://}}",
        f"URL=`{DESCRIBE}`\nHOST=${{URL##*/}}",
        f"URL=$({DESCRIBE})\nHOST=${{URL/https:\\/\\//}}",
        f"HOST=$({DESCRIBE} | sed 's|https://||')",
        f"HOST=$({DESCRIBE} 2>/dev/null | cut -d/ -f3)",
        f'URL="$({DESCRIBE})"\nHOST=$(echo "$URL" | awk -F/ \'{{print $3}}\')',
        f'URL=$({DESCRIBE})\nHOST=$(basename "$URL")',
        f"url() {{ {DESCRIBE.replace('worker', '$1')}; }}\nURL=$(url worker)\nHOST=${{URL#*//}}",
    ],
)
def test_a_described_service_is_the_handler(repo, lines):
    script(repo, lines)
    answer = journey(repo)
    assert (answer["handler"], answer["deadline"], answer["url"]) == ("worker", 120, None)


@pytest.mark.parametrize(
    "lines",
    [
        f"HOST=$({DESCRIBE.replace('status.url', 'metadata.labels.peer')})",
        f"HOST=$({DESCRIBE.replace('worker', 'absent')} | cut -d/ -f3)",
        f"HOST=$({DESCRIBE} | xargs curl)",
        f"HOST=$({DESCRIBE} | cut -d/ -f3).example.com",
        f'HOST=$({DESCRIBE} | sed "s/$1//")',
        f"URL=$({DESCRIBE})\nHOST=${{URL/worker/other}}",
        f"HOST=$({DESCRIBE} | sed 's|https://worker|other|')",
        f'HOST=$({DESCRIBE} | cut -d/ -f3)\nif [ -n "$1" ]; then HOST=$1; fi',
    ],
)
def test_any_other_output_links_nothing(repo, lines):
    script(repo, lines)
    assert journey(repo)["handler"] is None


def test_a_variable_still_gives_the_host(repo):
    script(repo, f"HOST=$({DESCRIBE} | cut -d/ -f3)")
    answer = journey(repo, "--var", "HOST=other-123456789.us-central1.run.app")
    assert answer["handler"] == "other"


@pytest.mark.parametrize(
    ("field", "override", "handler"),
    [("serviceConfig.uri", "", "worker"), ("url", ",path:/worker", "worker"), ("url", "", None)],
)
def test_a_described_function(repo, field, override, handler):
    lines = f"gcloud functions deploy worker\nHOST=$({FUNCTION.format(field)} | cut -d/ -f3)"
    repo.write({"setup.sh": f"{lines}\n{CREATE}{override}\n"})
    assert journey(repo)["handler"] == handler


def test_a_task_that_is_sent_to_the_url_is_followed(repo):
    create = 'gcloud tasks create-http-task --queue export --url "$URL/go"'
    repo.write(
        {
            "worker.yaml": run_service(timeoutSeconds=900),
            "setup.sh": f"gcloud tasks queues create export\nURL=$({DESCRIBE})\n{create}\n",
        }
    )
    assert "overlapping-attempts" in repo.run("check").out


@pytest.mark.parametrize(
    ("attribute", "path", "handler"),
    [
        ("google_cloudfunctions2_function.new.url", "/new", "new"),
        ("google_cloudfunctions2_function.new.url", "/old/job", "old"),
        ("google_cloudfunctions2_function.new.url", "/absent", None),
        ("google_cloudfunctions2_function.new.service_config[0].uri", "/job", "new"),
        ("google_cloudfunctions_function.old.https_trigger_url", "/old", "old"),
    ],
)
def test_the_path_picks_the_function_of_a_shared_host(repo, attribute, path, handler):
    text = f"""
resource "google_cloudfunctions2_function" "new" {{
  name     = "new"
  location = "us-central1"
  service_config {{ timeout_seconds = 90 }}
}}
resource "google_cloudfunctions_function" "old" {{
  name   = "old"
  region = "us-central1"
}}
resource "google_cloud_tasks_queue" "export" {{
  name     = "export"
  location = "us-central1"
  http_target {{
    uri_override {{
      host = split("/", {attribute})[2]
      path_override {{ path = "{path}" }}
    }}
  }}
}}
"""
    repo.write({"main.tf": text})
    assert journey(repo)["handler"] == handler


@pytest.mark.parametrize(
    ("lines", "is_whole"),
    [
        (f"HOST=$({DESCRIBE})", True),
        (f'URL=$({DESCRIBE})\nHOST="$URL"', True),
        (f"URL=$({DESCRIBE})\nHOST=${{URL#https://}}", False),
        (f"HOST=$({DESCRIBE} | cut -d/ -f3)", False),
    ],
)
def test_a_printed_url_is_no_host(repo, lines, is_whole):
    script(repo, lines)
    assert ("a whole URL" in repo.run("check").out) == is_whole


@pytest.mark.parametrize(
    ("host", "is_whole"),
    [
        ("google_cloud_run_v2_service.w.uri", True),
        ("google_cloud_run_service.w.status[0].url", True),
        ("google_cloudfunctions2_function.w.service_config[0].uri", True),
        ('trimprefix(google_cloud_run_v2_service.w.uri, "https://")', False),
        ('split("/", google_cloud_run_v2_service.w.uri)[2]', False),
    ],
)
def test_a_reference_to_a_url_is_no_host(repo, host, is_whole):
    types = ("cloud_run_v2_service", "cloud_run_service", "cloudfunctions2_function")
    text = "".join(f'resource "google_{each}" "w" {{ name = "w" }}\n' for each in types)
    text += f"""
resource "google_cloud_tasks_queue" "export" {{
  name     = "export"
  location = "us-central1"
  http_target {{
    uri_override {{ host = {host} }}
  }}
}}
"""
    repo.write({"main.tf": text})
    assert ("a whole URL" in repo.run("check").out) == is_whole
