"""Config Connector's objects get every rule and command."""

import json

import pytest

LINK = "projects/p/global/backendServices/web"


def compute(kind, name, spec, location="global", metadata=""):
    return (
        f"apiVersion: compute.cnrm.cloud.google.com/v1beta1\nkind: Compute{kind}\n"
        f"metadata: {{name: {name}{metadata}}}\nspec:\n  location: {location}\n"
        + "".join(f"  {line}\n" for line in spec.strip().splitlines())
    )


def url_map(more="", service="{name: web}"):
    return compute("URLMap", "site", f"defaultService: {{backendServiceRef: {service}}}\n{more}")


def queue(spec):
    return (
        "apiVersion: cloudtasks.cnrm.cloud.google.com/v1alpha1\nkind: TasksQueue\n"
        f"metadata: {{name: mail}}\nspec:\n  location: us-east1\n  {spec}\n"
    )


ROUTES = """
hostRule:
- {hosts: [a.test], pathMatcher: main}
pathMatcher:
- name: main
  defaultService: {backendServiceRef: {name: web}}
  pathRule:
  - paths: [/api/*]
    service: {backendServiceRef: {name: api}}
"""
MESH_SERVICE = "protocol: GRPC\nloadBalancingScheme: INTERNAL_SELF_MANAGED\n"


def backend_for(repo, url, *paths):
    return repo.json("dry-run", *paths, "--url", url)["backends"][0]["name"]


def test_a_reference_is_followed_to_the_resource_id_in_another_file(repo):
    repo.write(
        {
            "map.yaml": url_map(ROUTES),
            "api.yaml": compute("BackendService", "api", "resourceID: api-v2"),
        }
    )
    assert backend_for(repo, "https://a.test/api/x", "map.yaml") == "api-v2"
    assert backend_for(repo, "https://a.test/", "map.yaml") == "web"
    assert repo.failures() == []


def test_a_reference_finds_the_nearest_twin_and_keeps_to_its_namespace(repo):
    for stage in ("test", "live"):
        service = compute(
            "BackendService", "web", f"resourceID: web-{stage}", metadata=f", namespace: {stage}"
        )
        repo.write({f"{stage}/map.yaml": url_map(), f"{stage}/web.yaml": service})
    repo.write(
        {"test/other.yaml": url_map(service="{name: web, namespace: live}"), "trafficlint.toml": ""}
    )
    assert backend_for(repo, "https://a.test/", "test/map.yaml") == "web-test"
    assert backend_for(repo, "https://a.test/", "test/other.yaml") == "web-live"


def test_a_map_has_the_same_behaviour_as_its_api_twin(repo):
    def external(text):
        return text.replace("{name: ", "{external: projects/p/global/backendServices/")

    rule = {"paths": ["/api/*"], "service": LINK.replace("web", "api")}
    twin = {
        "name": "site",
        "defaultService": LINK,
        "hostRules": [{"hosts": ["a.test"], "pathMatcher": "main"}],
        "pathMatchers": [{"name": "main", "defaultService": LINK, "pathRules": [rule]}],
    }
    ours = url_map(external(ROUTES), external("{name: web}"))
    repo.write({"api.json": twin, "same.yaml": ours, "other.yaml": ours.replace("/api/*", "/v2/*")})
    assert [repo.run("diff", "api.json", new).code for new in ("same.yaml", "other.yaml")] == [0, 1]


@pytest.mark.parametrize(
    ("text", "rule", "line", "words"),
    [
        (url_map("hostRules: []"), "unknown-field", 7, "did you mean `hostRule`?"),
        (url_map(service="{name: a, external: b}"), "invalid-value", 6, "set together"),
        (url_map(service="{namespace: a}"), "missing-field", 6, "`name` or `external`"),
        (url_map(service="{name: a, name: b}"), "duplicate-key", 6, "set twice"),
        (url_map("defaultRouteAction: 5"), "invalid-value", 7, "a mapping"),
        (url_map("colours: [{a: b}]"), "unknown-field", 7, "colours"),
        (url_map(service="{name: [a], external: b}"), "invalid-value", 6, "`name`"),
        (url_map(service="{name: '${A}', external: b}"), "invalid-value", 6, "set together"),
        (compute("BackendService", "web", "iap: [a]"), "invalid-value", 6, "a mapping"),
        (url_map("hostRule: [{hosts: [a.test]}]"), "missing-field", 7, "`pathMatcher`"),
        (url_map(service="{name: [a]}"), "invalid-value", 6, "`name`"),
        (url_map(service="{nmae: a}"), "unknown-field", 6, "nmae"),
        (url_map().replace("  location: global\n", ""), "missing-field", 4, "`location`"),
        (compute("URLMap", "site", f"defaultService: {LINK}"), "invalid-value", 6, "a mapping"),
        (url_map("defaultRouteAction: {timeout: {seconds: 5}}"), "invalid-value", 7, "quotes"),
        (
            url_map("hostRule: [{hosts: [a.test], pathMatcher: nope}]"),
            "unknown-path-matcher",
            7,
            "nope",
        ),
        (url_map("resourceID: Site"), "invalid-value", 7, "`resourceID`"),
        (compute("BackendService", "web", "protocol: GPRC"), "invalid-value", 6, "GRPC"),
        (
            compute("BackendService", "web", "connectionDrainingTimeoutSec: 9999"),
            "out-of-range",
            6,
            "3,600",
        ),
        (compute("BackendService", "web", "timeoutSec: 1: 2"), "syntax-error", 6, "YAML"),
        (queue("rateLimits: {maxDispatchesPerSecond: 900}"), "out-of-range", 6, "500"),
    ],
)
def test_one_mistake_gives_one_finding_in_the_objects_own_words(repo, text, rule, line, words):
    [finding] = [f for f in repo.write({"a.yaml": text}).findings() if f["severity"] != "note"]
    assert (finding["rule"], finding["line"]) == (rule, line)
    assert words in finding["message"] + finding["help"]
    assert "Terraform" not in json.dumps(finding)


def test_rules_span_the_chain_and_know_the_default_scheme(repo):
    repo.write(
        {
            "map.yaml": url_map(),
            "web.yaml": compute("BackendService", "web", "protocol: HTTP"),
            "proxy.yaml": compute("TargetHTTPProxy", "front", "urlMapRef: {name: site}"),
            "rule.yaml": compute(
                "ForwardingRule",
                "front",
                "loadBalancingScheme: INTERNAL_SELF_MANAGED\nportRange: '80'\n"
                "ipAddress: {ip: 0.0.0.0}\ntarget: {targetHTTPProxyRef: {name: front}}",
            ),
        }
    )
    [finding] = repo.findings("web.yaml", rule="scheme-mismatch")
    assert "EXTERNAL" in finding["message"]


def test_a_default_that_nobody_wrote_draws_no_finding(repo):
    outliers = "outlierDetection: {interval: {seconds: 5}}\ncircuitBreakers: {maxRequests: 100}"
    repo.write({"web.yaml": compute("BackendService", "web", MESH_SERVICE + outliers)})
    assert repo.findings("--platform", "proxyless", rule="proxyless-outlier-field") == []
    assert repo.findings("--platform", "proxyless", rule="unsupported-service-feature") == []


def test_a_queue_is_dry_run_and_converted(repo):
    repo.write({"queue.yaml": queue("retryConfig: {maxAttempts: 4, minBackoff: 10s}")})
    assert repo.json("dry-run", "--queue", "mail")["queues"][0]["waits"] == [10, 20, 40]
    assert "--max-attempts=4" in repo.run("convert", "queue.yaml", "--to", "gcloud").out


def test_a_safe_fix_and_a_waiver_apply(repo):
    text = url_map(
        "defaultRouteAction: {timeout: {seconds: 5}}\n"
        "# trafficlint: ignore[unknown-field]\ntests: []"
    )
    assert repo.write({"a.yaml": text}).run("check", "--fix").code == 0
    assert (repo.path / "a.yaml").read_text() == text.replace("5}", '"5"}')


def test_a_list_from_kubectl_is_read(repo):
    item = {
        "apiVersion": "compute.cnrm.cloud.google.com/v1beta1",
        "kind": "ComputeBackendService",
        "metadata": {"name": "web"},
        "spec": {"location": "us-east1"},
        "status": {"fingerprint": "x"},
    }
    report = repo.write({"all.json": {"apiVersion": "v1", "kind": "List", "items": [item]}}).json(
        "check"
    )
    assert [(each["kind"], each["name"]) for each in report["resources"]] == [
        ("backend-service", "web")
    ]


PATCH = compute("BackendService", "web", "timeoutSec: 5").replace("  location: global\n", "")


@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": "{{- if .Values.on }}\n" + url_map() + "{{- end }}\n"},
        {
            "a.yaml": PATCH,
            "kustomization.yaml": "resources:\n- ../base\npatches:\n- path: a.yaml\n",
        },
    ],
)
def test_a_template_or_a_patch_is_named_and_draws_no_error(repo, files):
    assert [f["rule"] for f in repo.write(files).findings()] == ["unread-definition"]


def test_other_objects_are_silent(repo):
    policy = (
        "apiVersion: iam.cnrm.cloud.google.com/v1beta1\nkind: IAMPolicyMember\n"
        "spec:\n  resourceRef:\n    kind: ComputeBackendService\n    name: web\n"
    )
    report = repo.write({"a.yaml": policy}).json("check")
    assert report.items() >= {"findings": [], "checked": [], "skipped": []}.items()


def network(kind, name, spec=""):
    return (
        f"apiVersion: networkservices.cnrm.cloud.google.com/v1beta1\nkind: NetworkServices{kind}\n"
        f"metadata: {{name: {name}}}\nspec:\n  location: global\n"
        f"  projectRef: {{external: projects/p}}\n{spec}"
    )


def grpc_route(name):
    spec = """\
  hostnames: [wallet]
  meshes: [{name: main}]
  rules:
  - action: {destinations: [{serviceRef: {name: web}}]}
"""
    return network("GRPCRoute", name, spec)


def test_a_mesh_gathers_its_routes(repo):
    repo.write(
        {
            "mesh.yaml": network("Mesh", "main", "  resourceID: main-v2\n"),
            "route.yaml": grpc_route("wallet"),
            "web.yaml": compute("BackendService", "web", f"{MESH_SERVICE}resourceID: web-v2"),
        }
    )
    assert repo.failures() == []
    answer = repo.json("dry-run", "--map", "main-v2", "--url", "xds:///wallet/a.B/C")
    assert answer["backends"][0]["name"] == "web-v2"


def test_only_an_error_claims_that_the_cluster_refuses(repo):
    repo.write({"a.yaml": url_map("zzz: 1\nhostRules: []")})
    labels = {f["severity"]: f["label"] for f in repo.findings(rule="unknown-field")}
    assert labels.pop("error") == "the cluster refuses this"
    assert "refuses" not in labels["warning"]


def test_only_the_specs_placeholders_are_listed_as_unknown(repo):
    text = compute("BackendService", "web", "timeoutSec: ${WAIT}", metadata=", uid: '${UID}'")
    out = repo.write({"a.yaml": text}).run("check").out
    assert ("${WAIT}" in out, "${UID}" in out) == (True, False)


@pytest.mark.parametrize(
    ("more", "settings", "place"),
    [
        (
            "projectRef: {external: projects/own}",
            'project = "set"',
            "--project=own --location=us-east1",
        ),
        ("", 'project = "set"', "--project=set --location=us-east1"),
        ("", "", '"$1" --location=us-east1'),
    ],
)
def test_a_queues_project_is_its_own_or_else_the_settings(repo, more, settings, place):
    text = queue(f"retryConfig: {{maxAttempts: 4}}\n  {more}")
    repo.write({"a.yaml": text, "trafficlint.toml": settings})
    assert place in repo.run("convert", "a.yaml", "--to", "gcloud").out


def test_a_reference_has_the_zone_of_its_object(repo):
    backend = "backend: [{group: {networkEndpointGroupRef: {name: g}}}]"
    group = compute("NetworkEndpointGroup", "g", "networkRef: {name: n}", location="a")
    repo.write({"a.yaml": f"{compute('BackendService', 'web', backend)}---\n{group}"})
    for zone in ("a", "b"):
        backends = [{"group": f"zones/{zone}/networkEndpointGroups/g"}]
        repo.write(
            {"b.json": {"kind": "compute#backendService", "name": "web", "backends": backends}}
        )
        assert ("not listed" in repo.run("diff", "b.json", "a.yaml").out) == (zone == "b")


@pytest.mark.parametrize(("region", "code"), [("r", 0), ("s", 1)])
def test_a_serverless_group_has_a_region_and_names_its_service(repo, region, code):
    group = compute("RegionNetworkEndpointGroup", "g", "cloudRun: {serviceRef: {name: web}}")
    twin = "kind: compute#networkEndpointGroup\nname: g\nnetworkEndpointType: SERVERLESS\n"
    twin += f"region: {region}\ncloudRun: {{service: web}}"
    repo.write({"a.yaml": group.replace("location: global", "region: r"), "b.yaml": twin})
    assert repo.run("diff", "b.yaml", "a.yaml").code == code


def test_a_reference_to_two_equally_near_objects_is_unknown(repo):
    for name in ("one", "two"):
        repo.write({f"{name}.yaml": compute("BackendService", "web", f"resourceID: {name}")})
    out = repo.write({"map.yaml": url_map()}).run("dry-run", "--url", "https://a.test/").out
    assert "which web is meant" in out


@pytest.mark.parametrize(("base", "name"), [("resourceID: base", "base"), (None, "patched")])
def test_a_reference_prefers_an_object_to_a_patch_of_it(repo, base, name):
    repo.write({"map.yaml": url_map(), "patch.yaml": f"{PATCH}  resourceID: patched\n"})
    if base:
        repo.write({"web.yaml": compute("BackendService", "web", base)})
    assert backend_for(repo, "https://a.test/", "map.yaml") == name


def test_another_groups_object_of_the_same_kind_is_not_read(repo):
    other = url_map().replace("compute.cnrm.cloud.google.com", "example.test")
    bucket = "apiVersion: storage.cnrm.cloud.google.com/v1beta1\nkind: StorageBucket\n"
    text = "---\n".join([queue(""), other, bucket, "a: 1\n"])
    report = repo.write({"a.yaml": text}).json("check")
    assert [each["kind"] for each in report["resources"]] == ["queue"]


def test_a_map_that_only_mentions_the_connector_is_the_apis(repo):
    repo.write({"a.yaml": f"# was compute.cnrm.cloud\nname: site\ndefaultService: {LINK}"})
    assert repo.json("check")["checked"] == ["a.yaml"]


@pytest.mark.parametrize(("location", "other"), [("us-east1", "global"), ("global", "us-east1")])
def test_a_location_makes_a_service_regional(repo, location, other):
    for place in (location, other):
        service = compute("BackendService", "web", "protocol: HTTP", location=place)
        repo.write({f"{place}.yaml": service})
    assert repo.run("diff", f"{location}.yaml", f"{other}.yaml").code == 1


def test_a_misspelt_kind_beside_an_object_is_named(repo):
    repo.write({"a.yaml": f"{url_map()}---\n{url_map().replace('URLMap', 'URLMaps')}"})
    assert [(f["rule"], f["line"]) for f in repo.findings()] == [("unread-definition", 9)]
