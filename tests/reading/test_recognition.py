"""Content decides what a file is."""

import pytest

MAP = {"name": "site", "defaultService": "global/backendServices/web"}
SERVICE = {"kind": "compute#backendService", "name": "web"}
QUEUE = {"name": "projects/p/locations/us-east1/queues/mail"}


@pytest.mark.parametrize(
    "content",
    [
        MAP,
        [MAP, SERVICE],
        {"kind": "compute#backendServiceList", "items": [SERVICE]},
        {"items": {"global": {"backendServices": [SERVICE]}}},
        {"name": "ping", "type": "GRPC_WITH_TLS", "grpcTlsHealthCheck": {"port": 443}},
        {"queues": [QUEUE]},
        {"rateLimits": {"maxDispatchesPerSecond": 5}},
        {"name": "projects/p/locations/us-east1/cmekConfig"},
        {"queue": [{"name": "mail", "rate": "5/s"}]},
    ],
)
@pytest.mark.parametrize("name", ["any.json", "any.yaml", "any.yml.tmpl"])
def test_our_files_are_checked_under_any_name(repo, name, content):
    report = repo.write({name: content}).json("check")
    assert (report["checked"], repo.failures()) == ([name], [])


@pytest.mark.parametrize(
    "text",
    [
        "queue:\n  default: redis\n  connections: {redis: {driver: redis}}",
        "production:\n  workers:\n  - queues: '*'",
        "queues:\n- name: mail\n  rateLimits: {perSecond: 5}",
        "apiVersion: example.test/v1\nkind: ComputeURLMap\npathMatchers: []",
        "backends:\n- host: 10.0.0.1\nhealthChecks: [ping]",
        "name: auth\nloadBalancingScheme: EXTERNAL_MANAGED\nforwardingRules: [a]",
        "name: auth\nloadBalancingScheme: EXTERNAL_MANAGED\nauthority: a.test\ntimeout: 1s",
        "- IPProtocol: tcp\n  ports: ['80']",
        "name: old\ncheckIntervalSec: 5\nrequestPath: /\nport: 80",
        "name: assets\nbucketName: assets\nenableCDN: true",
        "loadBalancingScheme: INTERNAL\nports: [80]\nreplicaCount: 2\nimage: web",
        "name: projects/p/locations/l/jobs/j/taskGroups/g/tasks/0\nstatus: {}",
        "httpTarget: {uri: 'https://a.test', oidcToken: {serviceAccountEmail: a@b.test}}",
        "queue: [not, closed",
        "",
    ],
)
def test_another_tools_file_is_silent_and_never_called_valid(repo, text):
    repo.write({"config/queue.yaml": text})
    assert repo.json("check").items() >= {"findings": [], "checked": [], "skipped": []}.items()
    named = repo.json("check", "--allow-empty", "config/queue.yaml")
    assert (named["findings"], named["checked"]) == ([], [])
    assert [skipped["path"] for skipped in named["skipped"]] == ["config/queue.yaml"]


def test_queue_yaml_beside_app_yaml_is_ours_whatever_it_holds(repo):
    repo.write({"queue.yaml": "queues: 5", "app.yaml": "runtime: python312"})
    assert [severity for _, severity in repo.failures()] == ["error"]


@pytest.mark.parametrize("name", ["mesh.yaml", "grpc-mesh.yml", "mesh.prod.yaml"])
@pytest.mark.parametrize(
    "text", ["name: shop", "\ufeff# Ours\r\nlabels:\r\n  a: b\r\nname: shop\r\n"]
)
def test_a_mesh_with_only_a_name_is_told_by_its_files_name(repo, name, text):
    (mesh,) = repo.write({name: text.encode()}).json("check")["resources"]
    assert (mesh["kind"], mesh["name"]) == ("mesh", "shop")


def test_a_path_matcher_on_its_own_is_named_but_not_judged_as_a_map(repo):
    repo.write({"a.yaml": "name: main\ndefaultService: global/backendServices/web\nrouteRules: []"})
    assert [each["rule"] for each in repo.findings()] == ["unread-definition"]


def test_kind_forces_the_matter(repo):
    repo.write({"part.yaml": "name: web\ntimeoutSec: soon"})
    assert repo.findings("part.yaml") == []
    assert repo.failures("part.yaml", "--kind", "backend-service") == [("invalid-value", "error")]


def test_a_template_with_logic_is_skipped_aloud(repo):
    repo.write({"map.yaml.j2": "pathMatchers:\n{% for m in all %}\n- name: {{ m }}\n{% endfor %}"})
    report = repo.json("check")
    assert report["checked"] == []
    assert "template" in report["skipped"][0]["reason"]


@pytest.mark.parametrize(
    "request_",
    [{"appEngineHttpRequest": {"relativeUri": "/x"}}, {"httpRequest": {"url": "https://a.test"}}],
)
def test_a_nameless_task_with_retry_settings_is_no_queue(repo, request_):
    report = repo.write({"task.json": request_ | {"retryConfig": {"maxAttempts": 9}}}).json("check")
    assert report["checked"] == ["task.json"]
    assert repo.failures() == []
