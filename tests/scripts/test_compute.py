"""What gcloud's Compute commands refuse, fill in and do to a resource."""

import pytest

from trafficlint.dialects.gcloud import KIND_OF, compute_flags, surface, task_creation
from trafficlint.dialects.gcloud.command_line import UNKNOWN_TRACK
from trafficlint.shape.schema import load_schema

SERVICE = "backend-services create web --global --health-checks=h"
REGIONAL = "backend-services create web --region=r --health-checks=h"
BACKEND = "backend-services add-backend web --global"
GROUP = "--instance-group=g --instance-group-zone=a"
ENDPOINTS = "--network-endpoint-group=g --network-endpoint-group-region=r"
UPDATE = f"backend-services update-backend web --global {GROUP}"
REMOVE = f"backend-services remove-backend web --global {GROUP}"
RATED = f"{SERVICE}\n{BACKEND} {GROUP} --balancing-mode=RATE --max-rate=5"
RULE = "forwarding-rules create f --target-http-proxy=p"
MESH = "--load-balancing-scheme=INTERNAL_SELF_MANAGED"
MAP = "url-maps create m --default-service=web"
MATCHER = "url-maps add-path-matcher m --path-matcher-name={0} --default-service={0}"
HOSTED = f"{MAP}\n{MATCHER.format('api')} --new-hosts=a.com"
SHARED = f"{HOSTED}\nurl-maps add-host-rule m --path-matcher-name=api --hosts=b.com"
ORPHAN = "--delete-orphaned-path-matcher"


@pytest.fixture
def compute(script):
    return lambda text: script("\n".join(f"gcloud compute {line}" for line in text.splitlines()))


@pytest.mark.parametrize(
    ("commands", "rule", "severity"),
    [
        (f"{MAP} --redirect-to-https", "invalid-flag", "warning"),
        (f"{MAP} --default-servce=a", "invalid-flag", "error"),
        (f"{MAP} extra", "invalid-flag", "error"),
        ("url-maps add-path-matchers m", "invalid-flag", "error"),
        ("url-maps add-route-rule m", "invalid-flag", "warning"),
        ("url-maps publish m", "invalid-flag", "warning"),
        ("url-maps set-default-service m", "invalid-flag", "error"),
        ("url-maps add-host-rule m --path-matcher-name=a", "invalid-flag", "error"),
        ("health-checks create web --port=80", "invalid-flag", "error"),
        ("health-checks create grpc h", "invalid-flag", "error"),
        ("health-checks create tcp h --request-path=/", "invalid-flag", "warning"),
        ("health-checks create http h --port=1 --use-serving-port", "conflicting-flags", "error"),
        ("target-grpc-proxies import p", "invalid-flag", "error"),
        ("target-http-proxies create p", "invalid-flag", "error"),
        (f"{SERVICE}\nbackend-buckets create b", "invalid-flag", "error"),
        (f"{SERVICE} --security-policy=p", "invalid-flag", "error"),
        (f"{SERVICE} --enable-cdn=true", "invalid-flag", "error"),
        (f"{SERVICE} --protocol=WEBSOCKET", "invalid-value", "error"),
        (f"{SERVICE} --failover-ratio=0.5", "conflicting-flags", "error"),
        (f"{SERVICE} --http-health-checks=old", "conflicting-flags", "error"),
        (f"{SERVICE} --network=n", "ignored-flag", "warning"),
        (f"{SERVICE} {MESH} --outlier-detection-max-ejection-percent=101", "out-of-range", "error"),
        (f"{REGIONAL} --network=n", "conflicting-flags", "error"),
        (f"{REGIONAL} --no-cache-key-include-host", "conflicting-flags", "error"),
        (f"{REGIONAL} --enable-cdn", "ignored-flag", "warning"),
        (f"{REGIONAL} --load-balancing-scheme=INTERNAL_MANAGED", "implied-scope", "warning"),
        ("backend-services update web --global", "invalid-flag", "error"),
        (f"backend-services update web --global {MESH}", "invalid-flag", "error"),
        (f"{BACKEND} {GROUP} --max-rate=1 --max-connections=2", "conflicting-flags", "error"),
        (f"{BACKEND} {GROUP} --max-rate=1 --max-rate-per-instance=2", "balancing-mode", "error"),
        (f"{BACKEND} {GROUP} --max-rate-per-endpoint=2", "conflicting-flags", "error"),
        (f"{BACKEND} {ENDPOINTS} --balancing-mode=UTILIZATION", "conflicting-flags", "error"),
        (f"{BACKEND} {GROUP} --balancing-mode=IN_FLIGHT", "conflicting-flags", "error"),
        (f"{RATED} --max-utilization=0.5", "conflicting-flags", "error"),
        (f"{RATED}\n{BACKEND} {GROUP}", "refused-edit", "error"),
        (f"{RATED}\n{UPDATE}", "invalid-flag", "error"),
        (f"{RATED}\n{UPDATE} --max-utilization=0.5", "conflicting-flags", "error"),
        (f"{RATED}\n{UPDATE}2 --max-rate=6", "refused-edit", "error"),
        (f"{RATED}\n{REMOVE}2", "refused-edit", "error"),
        ("network-endpoint-groups create n --region=r", "conflicting-flags", "error"),
        (f"{RULE} --global", "conflicting-flags", "error"),
        (f"{RULE} --global --ports=ALL", "conflicting-flags", "error"),
        (f"{RULE} --global --ports=80,443", "invalid-flag", "error"),
        (f"{RULE} --global --ports=80 {MESH}", "conflicting-flags", "error"),
        (f"{RULE} --region=r --ports=80 {MESH} --address=0.0.0.0", "conflicting-flags", "error"),
        ("forwarding-rules create f --global --ports=80", "invalid-flag", "error"),
        (f"{HOSTED} --existing-host=a.com", "conflicting-flags", "error"),
        (f"{HOSTED} --path-rules=/a=x,/a=y", "ignored-flag", "warning"),
        (f"{HOSTED}\n{MATCHER.format('b')} --existing-host=a.com", "refused-edit", "error"),
        (f"{HOSTED}\n{MATCHER.format('b')} --existing-host=b.com", "refused-edit", "error"),
        (f"{SHARED}\n{MATCHER.format('b')} --existing-host=b.com", "ignored-flag", "warning"),
        (f"{HOSTED}\nurl-maps remove-host-rule m --host=b.com", "refused-edit", "error"),
        (
            f"{HOSTED}\nurl-maps remove-path-matcher m --path-matcher-name=b",
            "refused-edit",
            "error",
        ),
        (f"{MAP}\n{MATCHER.format('a')}\n{MATCHER.format('b')}", "duplicate-host", "error"),
        (
            f"{MAP}\nurl-maps add-host-rule m --path-matcher-name=a --hosts=a.com\n"
            + MATCHER.format("a"),
            "unknown-path-matcher",
            "error",
        ),
    ],
)
def test_one_mistake_gives_one_finding(compute, commands, rule, severity):
    assert compute(commands).failures() == [(rule, severity)]


@pytest.mark.parametrize(
    "commands",
    [
        f"{SERVICE} --universe-domain=googleapis.com --no-cache-key-include-host --enable-cdn",
        f"{SERVICE} --locality-lb-policy=round-robin --load-balancing-scheme=external_managed",
        f"{RULE} $MORE --global",
        "forwarding-rules create f --region=r --backend-service=web --ports=80,443",
        "forwarding-rules create f --global --target-tcp-proxy=p --ports=80,80",
        "health-checks create grpc h $PORT",
        "health-checks create $TYPE h",
        "network-endpoint-groups create n --zone=z --network=n --default-port=80",
        "network-endpoint-groups create n --region=r --network-endpoint-type=serverless "
        "--app-engine-app",
        "url-maps delete a b c --quiet",
        f"{REMOVE}",
        f"{SERVICE}\n{REMOVE}",
        f"{RATED}\n{REMOVE}2 || true",
        f"{RATED}\n{BACKEND} {GROUP} || true",
        f"{RATED}\n{REMOVE}\n{BACKEND} {GROUP}",
        f"{RATED}\n{UPDATE} --balancing-mode=UTILIZATION --max-rate-per-instance=5",
        f"{MAP} || true\nurl-maps remove-host-rule m --host=b.com",
        f"{HOSTED}\nurl-maps remove-host-rule m --host=$HOST",
    ],
)
def test_what_gcloud_takes_passes(compute, commands):
    assert compute(commands).failures() == []


def backends(script, host):
    return [each["name"] for each in script.json("dry-run", "--url", f"http://{host}/")["backends"]]


@pytest.mark.parametrize(
    ("edit", "served"),
    [
        (f"{MATCHER.format('new')} --existing-host=a.com", ["new", "api"]),
        ("url-maps remove-host-rule m --host=a.com", ["web", "api"]),
        ("url-maps remove-path-matcher m --path-matcher-name=api", ["web", "web"]),
        (
            "url-maps remove-host-rule m --host=a.com\n"
            f"{MATCHER.format('new')} --existing-host=b.com {ORPHAN}",
            ["web", "new"],
        ),
    ],
)
def test_edits_change_where_hosts_go(compute, edit, served):
    script = compute(f"{SHARED}\n{edit}")
    assert backends(script, "a.com") + backends(script, "b.com") == served
    assert script.failures() == []


def test_an_edit_that_is_not_followed_is_named_once(compute):
    script = compute(f"{HOSTED}\nurl-maps remove-host-rule m --host=$HOST")
    for arguments in ([], ["--url", "http://a.com/"]):
        out = " ".join(script.run("dry-run", *arguments).out.split())
        assert out.count("an edit by remove-host-rule") == 1, out
        assert "--var" not in out


def test_protocol_implies_a_port_name_until_it_is_replaced(compute):
    group = "network-endpoint-groups create g --region=r --network-endpoint-type=serverless"
    commands = (
        f"{group} --cloud-run-service=a\nbackend-services create web --global --protocol=HTTPS\n"
        f"{BACKEND} {ENDPOINTS}"
    )
    (finding,) = compute(commands).findings()
    assert finding["severity"] == "error"
    assert "leave `--protocol` out" in finding["help"]
    assert (
        compute(f"{commands}\nbackend-services update web --global --port-name=http").rules() == []
    )


def test_outlier_flags_reach_the_rules(compute):
    flags = f"{MESH} --protocol=GRPC --outlier-detection-max-ejection-percent=0"
    assert "outlier-never-ejects" in [f["rule"] for f in compute(f"{SERVICE} {flags}").findings()]


@pytest.mark.parametrize("group", [group for group in KIND_OF if "cmek" not in group])
def test_the_table_of_flags_has_each_group(group):
    assert surface.flags_of(f"{group} delete", "") is not None


def names(script):
    return [each["name"] for each in script.json("check")["resources"]]


def test_a_deleted_resource_is_gone_unless_the_script_only_tidies_up(compute):
    other = "url-maps create other --default-service=web"
    assert names(compute(f"{MAP}\n{other}\nurl-maps delete other")) == ["m"]
    assert names(compute(f"{MAP}\n{other}\nurl-maps delete m other")) == ["m", "other"]


@pytest.mark.parametrize(
    "guard",
    [
        "gcloud compute url-maps describe m || {{ {}; }}",
        'if [ -z "$(gcloud compute url-maps list --filter=m)" ]; then {}; fi',
    ],
)
def test_a_guarded_create_and_an_edit_are_one_resource(script, guard):
    made = "; ".join(f"gcloud compute {line}" for line in HOSTED.splitlines())
    script(f"{guard.format(made)}\ngcloud compute {MATCHER.format('b')} --new-hosts=b.com")
    assert names(script) == ["m"]
    assert backends(script, "a.com") + backends(script, "b.com") == ["api", "b"]


@pytest.mark.parametrize(
    ("table", "command", "kind", "under"),
    [
        (compute_flags.SERVICE, "compute backend-services create-or-update", "backend-service", ""),
        (
            compute_flags.BACKEND,
            "compute backend-services add-backend",
            "backend-service",
            "backends.",
        ),
        (compute_flags.FORWARDING_RULE, "compute forwarding-rules create", "forwarding-rule", ""),
        (
            compute_flags.ENDPOINT_GROUP,
            "compute network-endpoint-groups create",
            "network-endpoint-group",
            "",
        ),
        (task_creation.HTTP, "tasks create-http-task", "task", ""),
        (task_creation.APP_ENGINE, "tasks create-app-engine-task", "task", ""),
    ],
)
def test_each_flag_and_field_in_a_table_exists(table, command, kind, under):
    assert table.keys() <= surface.flags_of(command, UNKNOWN_TRACK).keys()
    for flag in table.values():
        shape = load_schema(kind).root
        for key in (under + flag.path).split("."):
            shape = (shape.item or shape).fields[key]


def test_each_type_of_health_check_that_gcloud_has_is_a_block_in_the_api():
    commands = {name for track in ("", "alpha", "beta") for name in surface._table()[track]}
    types = {
        name.split()[3] for name in commands if name.startswith("compute health-checks create")
    }
    blocks = {*map(compute_flags.health_check_block, types)}
    assert "grpcTlsHealthCheck" in blocks
    assert blocks <= load_schema("health-check").root.fields.keys()
