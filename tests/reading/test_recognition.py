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


WEB = "global/backendServices/web"
NAME = "projects/p/locations/l/queues/mail"
ENTRY = "{name: a, rate: 5/s}"
BROKEN = "\n]"


def verdict(repo, text):
    """The kinds that are read, else the first finding's rule, else why the file is skipped."""
    name, _, text = text.rpartition(" <- ")
    report = repo.write({name or "a.yaml": text}).json("check")
    kinds = " ".join(each["kind"] for each in report["resources"])
    rules = [each["rule"] for each in report["findings"]]
    return kinds or [*rules, *(each["reason"] for each in report["skipped"]), "foreign"][0]


VERDICTS = {
    "queue-yaml": [
        "queue: [{name: a, bucket_size: 5, colour: red}, {name: b}]\nother: 1",
        "queue: [{name: a, target: b}, {name: b, colour: red}]",
        "{queue: [{name: a}], total_storage_limit: 1G, resume_paused_queues: no, application: a}",
        "{queue: [], total_storage_limit: 1G, resume_paused_queues: no, application: a}",
        f"queue: [{ENTRY}]\n---\nother: 1",
        "queue.yaml <- queues: [{name: a, rate: 5/s}]",
        f"a: 1\n---\nqueue: [{ENTRY}]",
    ],
    "url-map": [
        f"{{defaultService: {WEB}, name: m, aa: 1, bb: 2}}",
        "{pathMatchers: [], nmae: m, descripton: a, regoin: r}",
        "{name: m, defaultService: '${WEB}'}",
        f'a.json <- {{"name": "m", "default_service": "{WEB}"}}',
    ],
    "backend-service": [
        "{protocol: HTTP, connectionDraining: {}, cdnPolicy: {maxTtl: 5}}",
        "{name: s, cdnPolicy: {maxTtl: 5}}",
        "{loadBalancingScheme: INTERNAL, ports: [80], protocol: TCP, name: s, backends: []}",
        'a.json <- {"name": "s", "health_checks": ["global/healthChecks/h"]}',
    ],
    "forwarding-rule": ["{loadBalancingScheme: INTERNAL, ports: ['80'], name: f, aa: 1}"],
    "mesh": ["mesh.yaml <- name: a\ndescription: b\nlabels: {}"],
    "queue": [
        'tf.json <- {"rateLimits": {"maxBurstSize": 5}}',
        "{name: projects/p/locations/l/queue/q, rateLimits: {maxBurstSize: 5}}",
    ],
    "url-map url-map": [f"[{{name: a, defaultService: {WEB}}}, {{name: b, defaultService: c}}]"],
    "syntax-error": [
        f"a: 1\n---\nname: m\ndefaultService: {WEB}{BROKEN}",
        f"name: m\ndefaultService: web\ndescription: a\nregion: r{BROKEN}",
        f"kind: compute#backendService{BROKEN}",
        f"name: {NAME}{BROKEN}",
        f"queues:\n- name: {NAME}{BROKEN}",
        f"retryConfig:\n  uriOverride: 1\n  aa: 2{BROKEN}",
        f"retryConfig:\n  maxAttempts: 1{BROKEN}",
        f"queue:\n- name: a\n  bucket_size: 5\n  aa: 1{BROKEN}",
        f"queue:\n- name: a\n  target: b{BROKEN}",
        f"trafficlint: 1\nexpect:\n- url: a{BROKEN}",
        f"kind: a\nitems:\n- pathMatchers: []{BROKEN}",
        f"name: ${{A}}\ndefaultService: {WEB}\nhostRules: ${{B}} ]: [",
    ],
    "unread-definition": [f"name: m\ndefaultService: {WEB}\n${{KEY}} a\nb: c"],
    'looks like a URL map, but has the `kind` "Map"; --kind url-map checks it as one': [
        "{kind: Map, pathMatchers: []}",
        "queue.yaml <- {kind: Map, pathMatchers: []}",
    ],
    'but has "host_rules"': ['a.json <- {"name": "m", "host_rules": [{"pathMatcher": "a"}]}'],
    "but has no link that shows it": ["{name: m, defaultService: web, description: a, region: r}"],
    "but has a queue outside `queue`": ["[{name: a, mode: pull}]", "{rate: 5/s, aa: 1}"],
    "but lacks a dash or a `name`": ["queue: {name: a, bucket_size: 5}"],
    "foreign": [
        "{retryConfig: {maxAttempts: 5}, httpTarget: {uri: 'https://a.test'}}",
        "{name: projects/p/locations/l/jobs/j, retryConfig: {maxDoublings: 1}}",
        "{name: s, cdnPolicy: {maxTtl: 5}, connectionDraining: {aa: 1}}",
        "{cdnPolicy: {maxTtl: 5}}",
        "{name: s, backends: [{description: a}]}",
        "{httpRequest: {headers: {}}}",
        "{defaultService: '${WEB}'}",
        "{loadBalancingScheme: INTERNAL, ports: ['80'], aa: 1, bb: 2, name: f, id: 1, cc: 3}",
        "{ports: ['80'], target: a, name: f, hostRules: 1, aa: 1}",
        "{pathMatchers: [], nmae: m, descripton: a, regoin: r, tesst: []}",
        "mesh.yaml <- name: My Mesh",
        "mesh.yaml <- name: cube\nretryConfig: 8",
        "mesh.yaml <- [{name: a}, {retryConfig: 8}]",
        f'a.json <- {{"name": "m", "self_link": "{WEB}", "retryConfig": 1}}',
        'a.json <- {"name": "global/urlMaps/m", "creation_timestamp": "retryConfig:"}',
        f"name:\n  pathMatchers: []{BROKEN}",
        f"aa: {WEB}\nbb:\n  retryConfig: 1{BROKEN}",
        f"queue:\n- target: a\n  mode: b\nretryConfig: 1{BROKEN}",
        "queue: []",
        "{total_storage_limit: 1G, aa: 1}",
        "{queue: [{name: a, target: b}], aa: 1}",
        "queue: {bucket_size: 5}",
        "[{rate: 5/s}, {retryConfig: 1}]",
        "jobs: [{name: a, mode: pull}]\nqueue: 1",
        "queue.yaml <- queues:\n- name: a\n  target: b\nworkers: 5",
        "queue.yaml <- queues:\n- name: a",
        f"kind: Other\nretryConfig: 1{BROKEN}",
        f"aa: 1\nitems:\n- pathMatchers: []{BROKEN}",
        f"aa: 1\nbb:\n  name: {NAME}{BROKEN}",
        f"name: a\nretryConfig: 1{BROKEN}",
        f"retryConfig:\n  maxAttempts: 1\n  aa: 2{BROKEN}",
        f"retryConfig:\n  host: a{BROKEN}",
        f"queue:\n  name: a\n  bucket_size: 5{BROKEN[:1]}}}",
        f"queue:\n- bucket_size: 5{BROKEN}",
        f"queue:\n- name: a{BROKEN}",
        f"queue:\n- name: a\n  workers: 5{BROKEN}",
        f"queue: [\n  name: a\n  target: b{BROKEN[:1]}}}",
        f"retryConfig: 1\njobs:\n- name: a\n  bucket_size: 5{BROKEN}",
    ],
}


@pytest.mark.parametrize(
    ("text", "wanted"), [(text, wanted) for wanted in VERDICTS for text in VERDICTS[wanted]]
)
def test_each_side_of_the_line_between_ours_and_foreign(repo, text, wanted):
    found = verdict(repo, text)
    assert wanted in found if wanted.startswith("but") else wanted == found


@pytest.mark.parametrize(
    ("other", "is_named"),
    [
        ("name: b", True),
        (ENTRY, True),
        ("apiVersion: v1", False),
        ("kind: compute#firewall", False),
        ("{name: b, schedule: daily}", False),
        ("a word", False),
    ],
)
def test_a_document_beside_ours_is_named_unless_it_is_plainly_anothers(repo, other, is_named):
    repo.write({"a.yaml": f"{MAP}\n---\n{other}"})
    assert [each["rule"] for each in repo.findings()] == ["unread-definition"] * is_named


@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("apiVersion: v1\nname: a", 1),
        (f"queue: [{ENTRY}]", 1),
        (str([SERVICE, MAP]), 2),
        (str({"items": [MAP, MAP]}), 2),
        (str({"items": [MAP, SERVICE]}), 1),
    ],
)
def test_a_forced_kind_is_believed_whatever_the_content(repo, content, count):
    report = repo.write({"a.yaml": content}).json("check", "a.yaml", "--kind", "url-map")
    assert [each["kind"] for each in report["resources"]] == ["url-map"] * count


@pytest.mark.parametrize(("kind", "text"), [("url-map", "# none"), ("queue-yaml", "# none")])
def test_an_empty_file_of_a_forced_kind_is_an_error_at_its_start(repo, kind, text):
    (finding,) = repo.write({"a.yaml": text}).findings("a.yaml", "--kind", kind)
    assert (finding["severity"], finding["column"], finding["end_column"]) == ("error", 1, 1)


@pytest.mark.parametrize(
    ("start", "checked"),
    [("type: OPEN_MESH\nname: g\n", ["a.yaml"]), ("mode: OPEN_MESH\nname: g\n", [])],
)
def test_a_huge_file_is_judged_by_its_start(repo, start, checked):
    padding = f"# {'x' * 1000}\n" * 300
    repo.write({"a.yaml": f"{start}{padding}---\n{MAP}"})
    assert repo.json("check")["checked"] == checked


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("queue:\n- name: a\n  rate: 5/s\n---\nb: 1\n---\nc: 1", [5]),
        ("queue:\n- name: &a a\n  rate: &b 5/s", [2]),
        ("queue: ! [{name: a, rate: 5/s}]", []),
        ("queue:\n- name: ! a\n  rate: 5/s", [2]),
        ("queue:\n- ! name: a\n  rate: 5/s\n  target: ! b", [4]),
    ],
)
def test_yaml_that_queue_yaml_may_not_use_is_reported_once(repo, text, lines):
    findings = repo.write({"queue.yaml": text}).findings(rule="queue-yaml-syntax")
    assert [each["line"] for each in findings] == lines


def test_a_cloud_tasks_file_may_use_snake_case_in_yaml_too(repo):
    repo.write({"a.yaml": f"name: {NAME}\nretry_config: {{max_attempts: '5', min_backoff: null}}"})
    assert repo.failures() == []


def test_a_file_that_does_not_parse_says_that_the_rest_is_unchecked(repo):
    (finding,) = repo.write({"a.json": f'{{"name": "{NAME}", "a": "\\q"}}'}).findings()
    assert finding["help"] == "nothing else in the file is checked until it parses"


@pytest.mark.parametrize("text", ["${QUEUES}", "'${QUEUES}'"])
def test_a_queue_yaml_that_is_all_one_placeholder_is_not_called_empty(repo, text):
    assert repo.write({"queue.yaml": text, "app.yaml": "runtime: go"}).failures() == []


@pytest.mark.parametrize(
    ("name", "text", "is_read"),
    [
        (
            "a.yaml",
            "steps:\n- name: gcr.io/google.com/cloudsdktool/cloud-sdk\n  script: g {}",
            True,
        ),
        ("a.yaml", "steps:\n- name: google/cloud-cli\n  script: g {}", True),
        ("a.yaml", "steps:\n- name: gcloud\n  run: gcloud {}", False),
        ("a.yaml", "jobs:\n  a:\n    runs-on: b\n    steps:\n    - run: gcloud {}", True),
        ("a.yaml", "jobs:\n  a:\n    steps:\n    - run: gcloud {}", False),
        ("cloudbuild.sh", "gcloud {}", True),
        ("run", "#!/bin/sh\ngcloud {}", True),
    ],
)
def test_a_pipeline_or_script_of_any_name_is_told_by_its_content(repo, name, text, is_read):
    report = repo.write({name: text.format("tasks queues create q")}).json("check")
    assert bool(report["resources"]) == is_read
