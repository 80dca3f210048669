"""What the provider adds, drops and refuses on the way to the API."""

import pytest

from tests.terraform.support import modules_of, queue
from trafficlint.dialects.terraform import provider
from trafficlint.dialects.terraform.provider_schema import attributes_in, block_of
from trafficlint.tree import Unknown

ZONAL_GROUP = '"projects/p/zones/us-central1-a/networkEndpointGroups/web"'


def resource(type_name, body, name="web"):
    return f'resource "google_compute_{type_name}" "{name}" {{\nname = "{name}"\n{body}\n}}\n'


def requiring(version):
    return f'terraform {{\nrequired_providers {{\ngoogle = {{ version = "{version}" }}\n}}\n}}\n'


def sent(folder, text, **others):
    path = str(folder / "main.tf")
    texts = {path: text} | {str(folder / name): other for name, other in others.items()}
    document = modules_of(texts).load(path)
    assert not document.findings
    return document.resources[0].node.plain()


@pytest.mark.parametrize(
    ("constraint", "scheme"),
    [
        ("~> 6.2", "EXTERNAL"),
        (">= 4.0, < 8", "EXTERNAL"),
        ("< 8.0.0", "EXTERNAL"),
        ("7.45.0", "EXTERNAL"),
        (">= 8.0", "EXTERNAL_MANAGED"),
        ("= 12.1.0", "EXTERNAL_MANAGED"),
        (">= 6", None),
        ("~> 7", None),
        ("< 8.1", None),
        ("<= 8", None),
        ("latest", None),
        ("!= 8.0.0", None),
        ("!= 8.0.0, < 8", "EXTERNAL"),
        ("< 9, >= 8", "EXTERNAL_MANAGED"),
        ("< 8, > 9", None),
    ],
)
def test_the_default_scheme_follows_the_providers_version(tmp_path, constraint, scheme):
    value = sent(tmp_path, resource("backend_service", "") + requiring(constraint))
    found = value["loadBalancingScheme"]
    assert found == scheme if scheme else isinstance(found, Unknown)


def test_the_lock_file_settles_the_version(tmp_path):
    lock = 'provider "registry.terraform.io/hashicorp/google" {\n  version = "7.1.0"\n}'
    value = sent(tmp_path, resource("backend_service", ""), **{".terraform.lock.hcl": lock})
    assert value["loadBalancingScheme"] == "EXTERNAL"


def test_no_error_depends_on_a_default_that_the_version_leaves_open(repo):
    action = (
        'default_route_action {\nretry_policy {\nnum_retries = 2\nretry_conditions = ["5xx"]\n}\n}'
    )
    url_map = resource(
        "url_map", f"default_service = google_compute_backend_service.web.id\n{action}"
    )
    repo.write({"main.tf": resource("backend_service", "") + url_map})
    assert repo.failures() == []
    repo.write({"versions.tf": requiring("~> 7.0")})
    assert [severity for _, severity in repo.failures()] == ["error"]


def test_a_failure_from_a_default_says_that_nobody_wrote_it(repo):
    checks = 'health_checks = ["projects/p/global/healthChecks/web"]'
    backend = f"backend {{\ngroup = {ZONAL_GROUP}\n}}"
    repo.write({"main.tf": resource("backend_service", f"{checks}\n{backend}")})
    (finding,) = repo.findings()
    assert (finding["severity"], finding["line"]) == ("error", 4)
    notes = [related["message"] for related in finding["related"]]
    assert "balancing_mode is not set, so the provider sends UTILIZATION" in notes


def test_names_types_and_defaults_are_the_apis(tmp_path):
    body = f"""
        load_balancing_scheme           = "EXTERNAL_MANAGED"
        enable_cdn                      = "true"
        timeout_sec                     = "45"
        affinity_cookie_ttl_sec         = 0
        description                     = ""
        port_name                       = null
        custom_request_headers          = []
        connection_draining_timeout_sec = 10
        an_attribute_of_next_year       = 1
        depends_on                      = [module.elsewhere]
        backend {{
          group           = {ZONAL_GROUP}
          balancing_mode  = "RATE"
          capacity_scaler = 0
          max_utilization = 0.8
        }}
        circuit_breakers {{
          max_requests = 5
        }}
        outlier_detection {{
          consecutive_errors = null
        }}
        lifecycle {{
          create_before_destroy = true
        }}
    """
    assert sent(tmp_path, resource("backend_service", body)) == {
        "name": "web",
        "loadBalancingScheme": "EXTERNAL_MANAGED",
        "enableCDN": True,
        "timeoutSec": 45,
        "connectionDraining": {"drainingTimeoutSec": 10},
        "backends": [{"group": ZONAL_GROUP[1:-1], "balancingMode": "RATE", "capacityScaler": 0}],
        "circuitBreakers": {
            "maxRequests": 5,
            "maxConnections": 1024,
            "maxPendingRequests": 1024,
            "maxRetries": 3,
        },
    }


def test_a_regional_service_is_passthrough_by_default(tmp_path):
    text = resource("region_backend_service", 'backend {\ngroup = "g"\nmax_rate = var.open\n}')
    value = sent(tmp_path, text + requiring("~> 5.0"))
    assert value["loadBalancingScheme"] == "INTERNAL"
    assert value["backends"] == [{"group": "g", "balancingMode": "CONNECTION"}]


def test_a_health_checks_type_follows_its_block(tmp_path):
    assert sent(tmp_path, resource("health_check", "http2_health_check {}"))["type"] == "HTTP2"


def test_the_providers_block_gives_the_project(repo):
    key = "projects/{0}/locations/us-central1/keyRings/r/cryptoKeys/k"
    cmek = {"name": "projects/b/locations/us-central1/cmekConfig", "kmsKey": key.format("b")}
    target = 'http_target {\nuri_override {\nhost = "example.com"\n}\n}'
    providers = 'provider "google" {\nproject = "a"\n}\n'
    providers += 'provider "google" {\nalias = "b"\nproject = "b"\n}\n'
    queues = queue(target) + queue(f"provider = google.b\n{target}", '"other"', "other")
    repo.write({"main.tf": providers + queues, "cmek.json": cmek})
    (finding,) = (f for f in repo.findings() if f["severity"] == "error")
    assert (finding["rule"], '"other"' in finding["message"]) == ("cmek-routing-override", True)


@pytest.mark.parametrize(
    ("body", "rule", "name"),
    [
        ('app_engine_routing_override {\nhost = "a"\n}', "read-only-attribute", "host"),
        ('state = "PAUSED"', "read-only-attribute", "state"),
        ("stackdriver_logging_config {}", "missing-field", "sampling_ratio"),
        ("retry_config {\nmin_backoff = 10\n}", "invalid-value", "min_backoff"),
        ('location = "europe-west1"', "duplicate-key", "location"),
        (
            'dynamic "retry_config" {\nfor_each = [1, 2]\ncontent {}\n}',
            "repeated-block",
            "retry_config",
        ),
    ],
)
def test_what_terraform_refuses_is_one_error_in_its_own_words(repo, body, rule, name):
    (finding,) = repo.write({"main.tf": queue(body)}).findings()
    assert (finding["rule"], finding["severity"]) == (rule, "error")
    assert f"`{name}`" in finding["message"]


def test_a_queue_needs_a_location(repo):
    repo.write({"main.tf": 'resource "google_cloud_tasks_queue" "a" {\nname = "a"\n}'})
    assert repo.failures() == [("missing-field", "error")]


def test_a_misspelt_attribute_is_the_providers_business(repo):
    repo.write({"main.tf": resource("url_map", 'default_servce = "global/backendServices/web"')})
    assert repo.findings() == []


def test_a_queue_is_paused_by_its_desired_state(repo):
    repo.write({"main.tf": queue('desired_state = "PAUSED"')})
    assert repo.json("dry-run")["queues"][0]["paused"] is True


@pytest.mark.parametrize(
    ("scheme", "capacity", "is_refused"),
    [
        ("EXTERNAL_MANAGED", "", True),
        ("EXTERNAL_MANAGED", "capacity_scaler = var.open", False),
        ("INTERNAL_MANAGED", "", False),
        ("INTERNAL", "max_connections = 10", True),
        ("EXTERNAL", "capacity_scaler = 1", True),
        ("INTERNAL", "capacity_scaler = 0", False),
        ("INTERNAL", "capacity_scaler = var.open", False),
    ],
)
def test_a_regional_backends_capacity_must_fit_its_scheme(repo, scheme, capacity, is_refused):
    body = f'load_balancing_scheme = "{scheme}"\nbackend {{\ngroup = var.group\n{capacity}\n}}'
    repo.write({"main.tf": resource("region_backend_service", body)})
    assert len(repo.findings(rule="regional-backend-capacity")) == is_refused


def service(body="", version=">= 6"):
    pin = f'terraform {{\n required_providers {{\n google = {{ version = "{version}" }}\n}}\n}}\n'
    head = 'resource "google_compute_backend_service" "s" {\nname = "s"\n'
    return f'{pin}{head}load_balancing_scheme = "INTERNAL_SELF_MANAGED"\n{body}\n}}\n'


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (service(), service("connection_draining_timeout_sec = 300"), 0),
        (service(), service("connection_draining_timeout_sec = 0"), 1),
        (
            service('custom_request_headers = ["a: 1", "b: 2"]'),
            service('custom_request_headers = ["b: 2", "a: 1", "a: 1"]'),
            0,
        ),
        (
            service("outlier_detection { consecutive_errors = 3 }", "~> 5.0"),
            service(
                "outlier_detection {\nconsecutive_errors = 3\nmax_ejection_percent = 10\n}", "5"
            ),
            0,
        ),
        (
            service("outlier_detection { consecutive_errors = 3 }", "~> 5.0"),
            service("outlier_detection { consecutive_errors = 3 }", "~> 6.0"),
            1,
        ),
    ],
)
def test_the_request_is_compared_and_not_the_text(repo, old, new, code):
    repo.write({"old/main.tf": old, "new/main.tf": new})
    assert repo.run("diff", "old", "new").code == code


@pytest.mark.parametrize(("version", "rules"), [("~> 5.0", []), ("~> 6.0", ["missing-field"])])
def test_what_is_required_depends_on_the_version(repo, version, rules):
    repo.write({"main.tf": service('iap { oauth2_client_id = "a" }', version)})
    assert [finding["rule"] for finding in repo.findings(rule="missing-field")] == rules


def test_the_table_has_every_type_that_is_translated():
    types = {
        name
        for name in provider.CHECKED
        if not name.startswith(("google_cloud_run", "google_cloudf"))
    }
    assert all("name" in attributes_in(block_of(name)) for name in types)


def test_what_only_newer_versions_require_is_not_required_of_an_open_version(repo):
    repo.write({"main.tf": resource("backend_service", "iap {}") + requiring(">= 5")})
    assert repo.findings(rule="missing-field") == []


def test_a_maps_zero_seconds_are_sent_and_its_other_zeros_are_not(tmp_path):
    action = "default_route_action {\ntimeout {\nseconds = 0\nnanos = 0\n}\n}"
    value = sent(tmp_path, resource("url_map", action))
    assert [*value["defaultRouteAction"]["timeout"]] == ["seconds"]
    breakers = "outlier_detection {\ninterval {\nseconds = 0\nnanos = 1\n}\n}"
    value = sent(tmp_path, resource("backend_service", breakers))
    assert [*value["outlierDetection"]["interval"]] == ["nanos"]


def test_a_map_of_labels_is_no_block(tmp_path):
    value = sent(tmp_path, resource("global_forwarding_rule", 'target = "t"\nlabels = { a = "b" }'))
    assert value["labels"] == {"a": "b"}


def test_only_a_global_service_drops_the_ttls_that_its_cache_mode_bars(tmp_path):
    policy = 'cdn_policy {\ncache_mode = "USE_ORIGIN_HEADERS"\ndefault_ttl = 1\n}'
    assert "defaultTtl" not in sent(tmp_path, resource("backend_service", policy))["cdnPolicy"]
    assert "defaultTtl" in sent(tmp_path, resource("region_backend_service", policy))["cdnPolicy"]


@pytest.mark.parametrize(("hosts", "count"), [('"b", "a"', 1), ('"a", "c"', 2)])
def test_host_rules_with_the_same_hosts_in_any_order_are_one(tmp_path, hosts, count):
    rule = 'host_rule {{\nhosts = [{}]\npath_matcher = "p"\n}}\n'
    value = sent(tmp_path, resource("url_map", rule.format('"a", "b"') + rule.format(hosts)))
    assert len(value["hostRules"]) == count


def test_only_a_near_miss_stands_for_another_attribute(tmp_path):
    assert "timeoutSec" in sent(tmp_path, resource("backend_service", "timeout_secs = 1"))
    assert "timeoutSec" not in sent(tmp_path, resource("backend_service", "from_the_future = 1"))


@pytest.mark.parametrize(
    ("word", "spelt"),
    [
        ("rateLimits.maxBurstSize", "rate_limits.max_burst_size"),
        ("connectionDraining.drainingTimeoutSec", "connection_draining_timeout_sec"),
        ("IPAddress", "ip_address"),
        ("hostRules", "host_rule"),
        ("Host", "Host"),
        ("maxScale", "maxScale"),
    ],
)
def test_a_field_is_named_in_the_providers_words(word, spelt):
    assert provider.spell(word) == spelt


def test_a_queue_with_no_project_has_its_place_in_the_name(tmp_path):
    name = sent(tmp_path, queue())["name"]
    assert str(name) == "projects/${project}/locations/us-central1/queues/mail"


def test_a_credential_is_hidden_and_one_that_may_be_null_stays_so(tmp_path):
    iap = 'iap {\nenabled = true\noauth2_client_id = "a"\noauth2_client_secret = var.a.b\n}'
    value = sent(tmp_path, resource("backend_service", iap))["iap"]
    assert str(value["oauth2ClientId"]) == "the sensitive oauth2_client_id"
    assert value["oauth2ClientSecret"].optional


def test_a_health_check_whose_block_may_not_exist_has_no_known_type(tmp_path):
    block = 'dynamic "tcp_health_check" {\nfor_each = var.a\ncontent {}\n}'
    assert isinstance(sent(tmp_path, resource("health_check", block))["type"], Unknown)


@pytest.mark.parametrize(
    ("hosts", "are_set"),
    [("[var.empty]", [True]), ("[var.open.a]", [True]), ("var.open.a", [False])],
)
def test_an_unknown_host_is_one_entry_and_an_unknown_list_any_number(tmp_path, hosts, are_set):
    text = resource("url_map", f'host_rule {{\nhosts = {hosts}\npath_matcher = "p"\n}}')
    path = str(tmp_path / "main.tf")
    texts = {path: text + 'variable "empty" { default = "" }'}
    (rule,) = modules_of(texts).load(path).resources[0].node["hostRules"].items
    assert [bool(each) for each in rule["hosts"].items] == are_set


def test_a_default_is_marked_just_past_its_blocks_name(repo):
    backend = f"backend {{\ngroup = {ZONAL_GROUP}\n}}"
    repo.write({"main.tf": resource("backend_service", f'health_checks = ["h"]\n{backend}')})
    (finding,) = repo.findings()
    assert (finding["end_line"], finding["end_column"]) == (finding["line"], 10)
