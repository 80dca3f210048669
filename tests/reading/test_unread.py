"""What is ours and was not read is named."""

import json

import pytest

from trafficlint import limits

LINK = "projects/p/global/backendServices/web"
MAP = f"name: site\ndefaultService: {LINK}\n"
INGRESS = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nspec:\n  ingressClassName: gce\n"
GATEWAY = (
    "apiVersion: gateway.networking.k8s.io/v1\nkind: Gateway\nspec:\n"
    "  gatewayClassName: gke-l7-global-external-managed\n"
)
ROUTE = "apiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\nspec: {}\n"
FIREBASE = """\
import {onTaskDispatched} from "firebase-functions/v2/tasks";
export const mail = onTaskDispatched({retryConfig: {maxAttempts: 5}}, async (request) => {
  await send(request.data);
});
"""
RUNBOOK = "Run this:\n\n```sh\ngcloud tasks queues create mail --max-attempts=5\n```\n"
# Each with the line of its definition.
CLIENT = """from google.cloud import tasks_v2
client.create_queue(parent=parent, queue={"retry_config": {"max_attempts": 5}})
greeting = "hello"
"""
FORMS = {
    "gateway.tf": ('locals {\n spec = { gatewayClassName = "gke-l7-rilb" }\n}\n', 2),
    "ingress.tf": ('resource "kubernetes_ingress_v1" "i" {\n ingress_class_name = "gce"\n}\n', 2),
    "setup_queue.py": (CLIENT, 2),
    "keyword.tf": ('resouce "google_cloud_tasks_queue" "q" {}\n', 1),
    "type.tf": ('\nresource "google_compute_urlmap" "m" {}\n', 2),
    "quotes.tf": ("resource 'google_cloud_tasks_queue' 'q' {}\n", 1),
    "generate.hcl": ('content {\n  resource "google_cloud_tasks_queue" "q" {}\n}\n', 2),
    "group.sh": ("gcloud tasks queue create mail\n", 1),
    "maps.sh": ("gcloud beta compute url-map import site\n", 1),
    "kind.yaml": ("apiVersion: a.cnrm.cloud.google.com/v1\nkind: ComputeURLMaps\nspec: {}\n", 2),
    "version.yaml": ("kind: ComputeURLMap\napiVersion: compute.google.com/v1\nspec: {}\n", 1),
    "ingress.yaml": (INGRESS, 4),
    "gateway.yml": (GATEWAY, 4),
    "crossplane.yaml": ("apiVersion: cloudtasks.gcp.upbound.io/v1beta1\nkind: Queue\n", 2),
    "manager.yaml": ("resources:\n- name: site\n  type: compute.v1.urlMap\n", 3),
    "play.yml": ("- name: map\n  google.cloud.gcp_compute_url_map:\n    name: site\n", 2),
    "Pulumi.yaml": ("resources:\n  site:\n    type: gcp:compute:URLMap\n", 3),
    "index.ts": ('import * as gcp from "@pulumi/gcp";\nnew gcp.compute.URLMap("site", {});\n', 2),
    "__main__.py": ('import pulumi_gcp as gcp\n\ngcp.cloudtasks.Queue("mail")\n', 3),
    "stack.ts": ('import "cdktf";\nnew CloudTasksQueue(this, "mail", {});\n', 2),
    "mail.ts": (FIREBASE, 2),
    "main.py": ("from firebase_functions import tasks_fn\n@tasks_fn.on_task_dispatched()\n", 2),
    "setup.ps1": ("# Queues\ngcloud tasks queues create mail `\n  --location $Region\n", 2),
    "deploy.py": ('run(["gcloud", "compute", "url-maps", "create", "site"])\n', 1),
    "package.json": ('{"scripts": {\n"queue": "gcloud tasks queues create mail"}}', 2),
    "Jenkinsfile": ("node {\n  sh 'gcloud compute backend-services create web'\n}\n", 2),
    "main.tf.j2": ('resource "google_compute_url_map" "site" {}\n', 1),
    "map.yaml.j2": ("# A map\npathMatchers:\n{% for m in all %}\n- name: a\n{% endfor %}", 2),
    "README.md": (RUNBOOK, 4),
    "map.jsonc": (f'// A map\n{{"name": "site", "defaultService": "{LINK}",}}', 2),
    "map.txt": (MAP, 2),
    "service.txt": ("name: web\nkind: compute#backendService\n", 2),
    "commands.txt": ("gcloud tasks queues create mail\n", 1),
    "values.yaml": ("tasks:\n  mail:\n    rateLimits: {maxDispatchesPerSecond: 5}\n---", 3),
    "named.yml": (
        "mail:\n  name: projects/p/locations/l/queues/q\n  retryConfig: {maxAttempts: 5}\n---",
        2,
    ),
    "stages.yaml": ("live:\n  queue:\n  - name: a\n    rate: 5/s\n---", 2),
    "config-map.yaml": (
        f"apiVersion: v1\nkind: ConfigMap\ndata:\n  m: |\n    defaultService: {LINK}\n---",
        5,
    ),
    "web.yaml": ("web:\n  backends:\n  - group: zones/z/instanceGroups/a\n---", 3),
    "tests.yaml": (f"- host: a.test\n  path: /\n  service: {LINK}\n", 3),
    "redirects.yaml": ("tests:\n- host: a.test\n  expectedOutputUrl: https://b.test/\n---", 3),
}


def notes(repo):
    return [(f["path"], f["line"], f["severity"]) for f in repo.findings(rule="unread-definition")]


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_form_draws_one_note_at_its_first_definition(repo, name, encoding):
    text, line = FORMS[name]
    report = repo.write({name: f"{text}\n{text}".encode(encoding)}).json("check")
    assert notes(repo) == [(name, line, "note")]
    assert (report["checked"], [each["path"] for each in report["skipped"]]) == ([], [name])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ingress.yaml", INGRESS.replace("gce", "nginx")),
        ("ingress.yaml", INGRESS.replace("  ingressClass", "  # ingressClass")),
        ("gateway.yaml", GATEWAY.replace("gke-l7-global-external-managed", "istio")),
        ("route.yaml", ROUTE),
        ("queue.yaml", "apiVersion: sqs.aws.upbound.io/v1beta1\nkind: Queue\n"),
        ("index.ts", 'import * as aws from "@pulumi/aws";\nnew aws.sqs.Queue("mail");\n'),
        ("send.ts", 'import "firebase-functions";\ngetFunctions().taskQueue("mail");\n'),
        ("sqs.py", "import boto3\nsqs.create_queue(QueueName=name)\n"),
        ("mail.test.ts", FIREBASE),
        ("client.py", "# First run gcloud tasks queues create mail\n"),
        ("client.js", 'console.error("run gcloud tasks queues create mail");\n'),
        ("schema.json", '{"properties": {"maxDispatchesPerSecond": {"type": "number"}}}'),
        ("app.yaml", "mail:\n  name: projects/p/locations/l/queues/q\n"),
        ("app.yaml", "live:\n  queue:\n  - name: a\n    workers: 5\n"),
        ("notes.txt", f"Set its defaultService: {LINK} first.\n"),
        ("list.txt", "kind: compute#backendServiceList\n"),
        ("app.yaml", "name: shop\n"),
        ("mesh.yaml", "name: My Mesh\n"),
        ("mesh.yaml", "name: cube\nvertices: 8\n"),
        ("show.ps1", "gcloud tasks queues describe mail\n"),
    ],
)
def test_other_files_stay_silent(repo, name, text):
    assert repo.write({name: text}).json("check").items() >= {"findings": [], "skipped": []}.items()


def test_a_route_counts_beside_a_gke_gateway(repo):
    repo.write({"gateway.yaml": GATEWAY, "route.yaml": ROUTE})
    assert [path for path, *_ in notes(repo)] == ["gateway.yaml", "route.yaml"]


def test_a_runbook_counts_only_for_a_kind_defined_nowhere_else(repo):
    assert len(notes(repo.write({"README.md": RUNBOOK, "map.yaml": MAP}))) == 1
    assert notes(repo.write({"queue.yaml": "queue:\n- name: a\n  rate: 5/s\n"})) == []


def test_a_comment_of_the_files_own_language_waives_the_note(repo):
    waived = FIREBASE.replace("export", "// trafficlint: ignore[unread-definition]\nexport")
    assert notes(repo.write({"mail.ts": waived})) == []


@pytest.mark.parametrize(
    ("name", "text", "before", "after", "code"),
    [
        ("mail.ts", FIREBASE, "5", "6", 1),
        ("app.py", CLIENT, "5", "6", 1),
        ("app.py", CLIENT, "hello", "good day", 0),
        ("mail.ts", FIREBASE, "send", "post", 0),
        ("mail.ts", "const N = 5;\n" + FIREBASE.replace("5", "N"), "5", "6", 1),
        ("app.yaml", f"image: v8\n---\n{INGRESS}  port: 80\n", "80", "81", 1),
        ("app.yaml", f"image: v8\n---\n{INGRESS}", "v8", "v9", 0),
        ("app.yaml", f"{INGRESS}---\nimage: v8\n", "v8", "v9", 0),
        ("app.yaml", f"a: 1\n{INGRESS}", "a: 1", "b: 1", 1),
        ("mail.ts", FIREBASE, "const mail", "const post", 1),
        ("mail.ts", FIREBASE, 'tasks";', 'tasks"', 0),
        ("mail.ts", FIREBASE.replace("5}", "5, a: true, b: false}"), "send", "post", 0),
        ("mail.ts", FIREBASE.replace("5}", "5}, ...{}"), "send", "post", 1),
        ("README.md", f"{RUNBOOK}\nThen:\n\n```sh\nN=7\n```\n", "N=7", "N=8", 1),
        ("README.md", f"{RUNBOOK}\nThen:\n\n```sh\nN=7\n```\n", "Then", "Next", 0),
        ("README.md", "    gcloud tasks queues create a\n\nDone", "create a", "create b", 1),
        ("README.md", "    gcloud tasks queues create a\n\nDone", "Done", "Over", 0),
        ("README.md", RUNBOOK, "=5", "=6", 1),
        ("README.md", RUNBOOK, "Run this", "Do so", 0),
    ],
)
def test_diff_compares_the_definition_and_no_more(repo, name, text, before, after, code):
    repo.write({f"old/{name}": text, f"new/{name}": text.replace(before, after)})
    repo.write({"old/map.yaml": MAP, "new/map.yaml": MAP})
    assert repo.run("diff", "old", "new").code == code


SERVICES = [
    {"kind": "compute#backendService", "name": f"s{n}", "description": "x" * 300}
    for n in range(900)
]
PLAN = {
    "format_version": "1.2",
    "resource_changes": [
        {
            "address": "google_cloud_tasks_queue.mail",
            "type": "google_cloud_tasks_queue",
            "change": {"after": {"name": "a_b", "location": "us-east1"}},
        }
    ],
}
BAD_SERVICE = {"kind": "compute#backendService", "name": "a", "timeoutSec": "soon"}
ENTRY = "- name: a\n  rate: 5/s\n"
ERRORS = {
    "comma": ("q.json", '{"retryConfig":{"maxAttempts":5},}'),
    "comma in a list reply": ("s.json", json.dumps({"items": SERVICES[:1]}, indent=1)[:-1] + ",}"),
    "queues": ("queue.yaml", f"queues:\n{ENTRY}"),
    "no queue key": ("queue.yaml", ENTRY),
    "no dash": ("queue.yaml", "queue:\n  name: a\n  rate: 5/s\n"),
    "second document": ("m.yaml", f"{MAP}---\nname: b\ndefaultServce: {LINK}\n"),
    "second entry": (
        "m.json",
        json.dumps([{"name": "a", key: LINK} for key in ("defaultService", "defaultServce")]),
    ),
    "collection": (
        "q.json",
        '{"name":"projects/p/locations/l/queue/q","retryConfig":{"maxAttempts":5}}',
    ),
    "long reply": ("s.json", json.dumps({"items": [*SERVICES, BAD_SERVICE]}, indent=1)),
    "long aggregated reply": (
        "s.json",
        json.dumps({"items": {"global": {"backendServices": [*SERVICES, BAD_SERVICE]}}}, indent=1),
    ),
    "long one-line reply": ("s.json", json.dumps({"id": "x", "items": [*SERVICES, BAD_SERVICE]})),
    "log before a plan": ("plan.json", f"[command]terraform show -json\n{json.dumps(PLAN)}"),
    "log before a map": (
        "m.json",
        "WARNING: old\n" + json.dumps({"name": "a", "defaultService": LINK}, indent=1),
    ),
}


@pytest.mark.parametrize("mistake", ERRORS)
def test_a_mistake_in_a_file_that_is_plainly_ours_is_an_error(repo, mistake):
    name, text = ERRORS[mistake]
    assert "error" in {severity for _, severity in repo.write({name: text}).failures()}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            f"name: a\ndefault_service: {LINK}\nhost_rules: []\n",
            '"default_service" for `defaultService`',
        ),
        (f"name: a\ndefaultServce: {LINK}\n", '"defaultServce" for `defaultService`'),
        ("name: a\nload_balancing_scheme: EXTERNAL\n", "--kind backend-service"),
        ("rateLimit: {maxDispatchesPerSecond: 5}\n", '"rateLimit" for `rateLimits`'),
        (f"queues:\n{ENTRY}", '"queues" for `queue`'),
    ],
)
def test_a_near_miss_that_may_be_another_tools_input_is_skipped_with_its_cause(repo, text, cause):
    report = repo.write({"a.yaml": text}).json("check")
    assert report["findings"] == []
    assert cause in report["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.yaml", "name: site\ndefaultService: web\n"),
        ("m.yaml", "name: site\ndefaultService: web\n  x: [\n"),
        ("m.json", '{"name": "site", "defaultService": "web",}'),
        ("m.yaml", "kind: urlMap\nname: site\ndefaultService: web\n"),
        ("m.yaml", "kind: compute#urlmaps\nname: site\ndefaultService: web\n"),
        ("m.yaml", "name: site\ndefault_service: web\n"),
        ("m.yaml", f"name: site\ndefaultService {LINK}\n"),
        ("queue.yaml", "queues:\n- name: a\n  target: w\n"),
        ("queue.yaml", "queue:\n- name: a\n target: w\n"),
        ("queue.yaml", "queue:\n- name:a\n  rate:5/s\n"),
    ],
)
def test_the_smallest_files_survive_a_slip(repo, name, text):
    report = repo.write({name: text}).json("check")
    assert name in [each["path"] for each in report["findings"] + report["skipped"]]


def test_a_queue_yaml_with_every_entry_commented_out_is_read(repo):
    repo.write({"queue.yaml": "queue:\n#- name: a\n#  rate: 5/s\n"})
    assert repo.failures() == [("empty-queue-list", "warning")]


def test_a_document_with_no_telling_key_beside_ours_is_named(repo):
    repo.write({"m.yaml": f"{MAP}---\nname: b\n---\nkind: compute#firewall\n"})
    assert notes(repo) == [("m.yaml", 4, "note")]


def test_a_plan_past_its_limit_is_refused_wherever_ours_lie(repo):
    with open(repo.path / "plan.json", "wb") as plan:
        plan.write(b'{"format_version": "1.2", "variables": {}, ')
        plan.truncate(limits.PLAN_BYTES + 1)
    assert repo.failures() == [("unreadable-file", "error")]


@pytest.mark.parametrize("kind", ["compute#urlMaps", "compute#urlmap", "UrlMap", "compute.urlMap"])
def test_a_misspelt_kind_does_not_hide_the_file(repo, kind):
    assert repo.write({"m.yaml": f"kind: {kind}\n{MAP}"}).json("check")["checked"] == ["m.yaml"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.json", '{"task":{"httpRequest":{"url":"https://a.test"}},}'),
        ("m.json", f"{{'name':'m','defaultService':'{LINK}'}}"),
        ("m.json", f'{{name:"m",defaultService:"{LINK}"}}'),
        ("queue.yaml", "queues:\n- name: a\n  mode: pull\n"),
        ("queue.yaml", "queues:\n- name: a\n   rate: 5/s\n"),
        ("queue.yaml", "queue:\n- nmae: a\n  rate: 5/s\n"),
        ("queue.yaml", "queue:\n  mail:\n    rate: 5/s\n"),
        ("queue.yaml", f"queue\n{ENTRY}"),
        ("queue.yaml", "queue:\n- name: a\nrate: 5/s\n"),
        ("s.yaml", "kind: compute#backendServce\nname: s\n"),
        ("m.yaml", f"kind: compute#regionUrlMap\n{MAP}"),
        ("m.yaml", f"kind: LoadBalancer\n{MAP}"),
        ("s.yaml", "name: s\nprotocol: GRPC\nload_balancing_scheme: INTERNAL_SELF_MANAGED\n"),
        ("m.yaml", f"apiVersion: v1\nkind: Pod\n---\n{MAP}hostRules: [\n"),
        ("plan.json", "Refreshing state...\n" * 900 + json.dumps(PLAN)),
        ("plan.json", f"12:00 STDOUT terraform: {json.dumps(PLAN)}"),
        ("map.tftpl", MAP),
        ("queue.yaml.erb", "queue:\n- name: a\n  rate: <%= rate %>/s\n"),
        ("a.js", "async function go() { await exec(`gcloud tasks queues create ${name}`) }"),
    ],
)
def test_no_file_of_ours_vanishes(repo, name, text):
    report = repo.write({name: text}).json("check")
    assert [*report["checked"], *(each["path"] for each in report["skipped"])] == [name]


def test_a_providers_own_sample_is_named_without_a_note(repo):
    sample = (
        "apiVersion: cloudtasks.gcp.upbound.io/v1beta1\nkind: Queue\n"
        "metadata: {annotations: {meta.upbound.io/example-id: queue}}\n"
    )
    result = repo.write({"sample.yaml": sample}).json("check")
    assert result["findings"] == []
    assert [each["path"] for each in result["skipped"]] == ["sample.yaml"]
    assert "sample.yaml" in repo.run("check").out


def test_an_ingress_with_no_class_counts_beside_a_service_that_is_marked_for_gke(repo):
    repo.write({"ingress.yaml": "apiVersion: networking.k8s.io/v1\nkind: Ingress\nspec: {}\n"})
    assert notes(repo) == []
    repo.write({"service.yaml": """cloud.google.com/neg: '{"ingress": true}'\n"""})
    assert notes(repo) == [("ingress.yaml", 2, "note")]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("spec: {}", 1),
        ("spec: {ingressClassName: nginx}", 0),
        ("metadata: {annotations: {alb.ingress.kubernetes.io/scheme: internal}}", 0),
    ],
)
def test_in_a_project_on_google_cloud_an_ingress_counts_unless_it_is_anothers(repo, body, count):
    repo.write({"k8s/ingress.yaml": f"apiVersion: v1\nkind: Ingress\n{body}\n", "map.yaml": MAP})
    assert len(notes(repo)) == count


def test_a_route_in_terraform_counts_only_on_google_cloud(repo):
    route = 'locals {\n manifest = { kind = "HTTPRoute" }\n}\n'
    repo.write({"route.tf": route})
    assert notes(repo) == []
    repo.write({"route.tf": route + 'resource "google_dns_record_set" "www" {}\n'})
    assert notes(repo) == [("route.tf", 2, "note")]


def test_the_note_marks_the_first_definition_that_is_no_comment(repo):
    text = "# gcloud tasks queues create a\ngcloud tasks queues create b --location=l\n"
    (note,) = repo.write({"a.ps1": text}).findings()
    assert (note["line"], note["column"], note["end_column"]) == (2, 8, 27)


def test_a_sample_does_not_excuse_a_real_resource_beside_it(repo):
    real = "apiVersion: cloudtasks.gcp.upbound.io/v1beta1\nkind: Queue\n"
    repo.write({"a.yaml": f"{real}meta.upbound.io/example-id: a\n---\n{real}"})
    assert len(notes(repo)) == 1
