"""`diff` also compares what decides a resource from outside its own definition."""

import pytest

TERRAFORM = """
variable "rate" { default = 5 }
variable "size" { default = 1 }
resource "google_cloud_tasks_queue" "mail" {
  name     = "mail"
  location = "us-central1"
  rate_limits { max_dispatches_per_second = var.rate }
}
locals { origin = "origin.example" }
resource "google_compute_global_network_endpoint" "origin" { fqdn = local.origin }
resource "google_compute_backend_bucket" "static" {
  bucket_name = "assets"
  description = "images"
}
resource "google_cloud_tasks_queue_iam_member" "web" { member = "user:ann" }
resource "null_resource" "after" {
  provisioner "local-exec" { command = "gcloud tasks queues pause mail" }
  provisioner "local-exec" { command = "echo done" }
}
"""
OBJECT = """
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeURLMap
metadata: {name: site, namespace: shop, labels: {team: web}}
spec:
  location: global
  defaultService: {backendServiceRef: {name: front}}
"""
GRANT = """---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
spec: {{resourceRef: {{kind: {}, name: front}}, member: "user:{}"}}
"""
OVERLAY = """
resources: [../base, pods.yaml]
namePrefix: test-
images: [{name: app, newTag: v1}]
patches:
- target: {kind: ComputeURLMap}
  patch: '[{op: replace, path: /spec/defaultService/backendServiceRef/name, value: canary}]'
- target: {kind: Deployment}
  patch: '[{op: replace, path: /spec/replicas, value: 3}]'
"""
WORKFLOW = """
jobs:
  deploy:
    steps:
    - uses: google-github-actions/setup-gcloud@v2
      with: {project_id: shop-test}
    - run: gcloud tasks queues create mail --location=us-central1
"""
PROJECTS = {
    "terraform": {
        "main.tf": TERRAFORM,
        "apply.sh": 'LIMIT=7\nterraform apply -var "rate=$LIMIT" -var size=2 -var-file=prod.vars\n',
        "prod.vars": "# live\nrate = 8\n",
        ".env": "TF_VAR_rate=9\nTF_VAR_size=3\n",
    },
    "kustomize": {
        "base/map.yaml": OBJECT,
        "base/iam.yaml": GRANT.format("ComputeBackendService", "ann")
        + GRANT.format("StorageBucket", "bob"),
        "base/kustomization.yaml": "resources: [map.yaml]\n",
        "test/kustomization.yaml": OVERLAY,
    },
    "patch file": {
        "map.yaml": OBJECT,
        "live/kustomization.yaml": "patches: [{path: a.yaml}]\npatchesStrategicMerge: [b.yaml]\n"
        "commonAnnotations: {cnrm.cloud.google.com/project-id: till, owner: ann}\n",
        "live/a.yaml": "- {op: add, path: /spec/first, value: ComputeURLMap}\n",
        "live/b.yaml": "- {op: add, path: /spec/second, value: ComputeURLMap}\n",
    },
    "helm": {
        "templates/map.yaml": f"{{{{ if has 1 .Values.sites }}}}{OBJECT}{{{{ end }}}}\n",
        "values.yaml": "sites:\n- blog\nreplicas: 2\n",
    },
    "make": {
        "map.yaml": "name: m\ndefaultService: global/backendServices/${WEB}\n",
        "Makefile": "export WEB := front\n",
    },
    "script": {
        "a.sh": "gcloud compute backend-buckets create a --gcs-bucket-name=assets\n"
        "gcloud compute url-maps create m --default-backend-bucket=a\n"
    },
    "workflow": {".github/workflows/deploy.yml": WORKFLOW},
}


def is_same(repo, project, old, new):
    files = PROJECTS[project]
    assert sum(old in text for text in files.values()) == 1
    repo.write({"trafficlint.toml": ""})
    repo.write({f"a/{name}": text for name, text in files.items()})
    repo.write({f"b/{name}": text.replace(old, new) for name, text in files.items()})
    return repo.json("diff", "a", "b")["same"]


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        ("terraform", "origin.example", "other.example"),
        ("terraform", "assets", "private"),
        ("terraform", "queues pause", "queues purge"),
        ("terraform", "LIMIT=7", "LIMIT=70"),
        ("terraform", "rate = 8", "rate = 80"),
        ("terraform", "rate=9", "rate=90"),
        ("terraform", "=prod.vars", "=test.vars"),
        ("terraform", "user:ann", "allUsers"),
        ("kustomize", "user:ann", "allUsers"),
        ("kustomize", "test-", "live-"),
        ("kustomize", "canary", "admin"),
        ("kustomize", "[map.yaml]", "[]"),
        ("kustomize", "namespace: shop", "namespace: bank"),
        ("patch file", "first", "third"),
        ("patch file", "second", "third"),
        ("patch file", "till", "bank"),
        ("helm", "- blog", "- 1"),
        ("make", "front", "admin"),
        ("script", "assets", "private"),
        ("workflow", "shop-test", "shop-live"),
    ],
)
def test_an_edit_that_reaches_a_resource_is_no_all_clear(repo, project, old, new):
    assert not is_same(repo, project, old, new)


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        ("terraform", "images", "pictures"),
        ("terraform", "echo done", "echo over"),
        ("terraform", "size=2", "size=20"),
        ("terraform", "LIMIT=7\n", "LIMIT=7\nterraform plan -var-file=prod.vars\n"),
        ("terraform", "size=3", "size=30"),
        ("terraform", "# live", "# production"),
        ("kustomize", "newTag: v1", "newTag: v2"),
        ("kustomize", "value: 3", "value: 4"),
        ("kustomize", "pods.yaml", "jobs.yaml"),
        ("kustomize", "team: web", "team: shop"),
        ("kustomize", "user:bob", "allUsers"),
        ("patch file", "owner: ann", "owner: bob"),
        ("helm", "replicas: 2", "replicas: 3"),
        ("workflow", "@v2", "@v3"),
    ],
)
def test_an_edit_beside_it_is_no_change(repo, project, old, new):
    assert is_same(repo, project, old, new)


def test_a_comparison_with_another_format_leaves_them_out(repo):
    queue = {"name": "mail", "rateLimits": {"maxDispatchesPerSecond": 5}}
    repo.write({"live/q.json": queue, "infra/main.tf": TERRAFORM})
    assert repo.json("diff", "live", "infra")["same"]


def test_a_comparison_with_an_export_leaves_out_what_surrounds_objects(repo):
    repo.write({f"infra/{name}": text for name, text in PROJECTS["kustomize"].items()})
    repo.write({"live/map.yaml": "name: site\ndefaultService: global/backendServices/front"})
    assert repo.json("diff", "live", "infra")["undecided"] == []


@pytest.mark.parametrize("setting", ["", "default = 5"])
def test_var_is_not_offered_for_a_sensitive_variable(repo, setting):
    text = TERRAFORM.replace("{ default = 5 }", f"{{\n  sensitive = true\n  {setting}\n}}")
    repo.write({"main.tf": text})
    for arguments in (["check"], ["convert", "--to", "json"]):
        _, out, err = repo.run(*arguments)
        assert "sensitive(var.rate)" in out + err
        assert "--var" not in out + err
