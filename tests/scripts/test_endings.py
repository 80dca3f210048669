"""The resources that a script's branches can leave."""

import pytest

CREATE, UPDATE = "QUEUES create q --location=l", "QUEUES update q --location=l"
API = "https://cloudtasks.googleapis.com/v2/projects/p/locations/l/queues"
SERVICE = "gcloud compute backend-services"
HEADER = "--http-method-override=GET --http-header-override"


def either(one, other):
    return f'if [ "$A" ]; then {one}; else {other}; fi'


@pytest.mark.parametrize(
    ("text", "attempts"),
    [
        (either(f"{CREATE} --max-attempts=3", f"{UPDATE} --max-attempts=3"), [3]),
        (either(f"{CREATE} --max-attempts=3", f"{UPDATE} --max-attempts=4"), [3, 4]),
        (either(f"{CREATE} --max-attempts=3 --max-doublings=1", f"{UPDATE} --max-attempts=3"), [3]),
        (
            either(f"{CREATE} --max-attempts=3", f"{UPDATE} --max-attempts=3 --max-doublings=1"),
            [3, 3],
        ),
        (
            either(
                f"{CREATE} --max-attempts=3", f"{UPDATE} --max-attempts=3 --log-sampling-ratio=1"
            ),
            [3, 3],
        ),
        (
            either(f"{CREATE} --max-attempts=3 --max-doublings=1", f"{CREATE} --max-attempts=3"),
            [3, 3],
        ),
        (
            either(f"{CREATE} {HEADER}=a:1 {HEADER}=b:2", f"{UPDATE} {HEADER}=a:1"),
            [100, None],
        ),
        (
            f"case $1 in a) {CREATE} --max-attempts=3;; b) {CREATE} --max-attempts=4;; "
            f"*) {UPDATE} --max-attempts=4;; esac",
            [3, 4],
        ),
        (f'{CREATE}; [ "$A" ] && {UPDATE} --max-attempts=3; {UPDATE} --max-attempts=3', [3]),
        (
            f"{CREATE} --max-attempts=2; "
            f"if QUEUES describe other; then {UPDATE} --max-attempts=3; "
            f"else {UPDATE} --max-attempts=4; fi",
            [3, 4],
        ),
        (f"{CREATE} --max-attempts=3; {UPDATE} $MORE", [None]),
        (f"{CREATE} --max-attempts=3; curl -X PATCH {API}/q?updateMask=$M -d '{{}}'", [3]),
        (f"{CREATE} --max-attempts=3; curl -X PATCH {API}/q?updateMask=$M -d $BODY", [None]),
        (
            f"case $1 in a|b) {CREATE} --max-attempts=3;; esac; "
            f"case $1 in a) {UPDATE} --max-attempts=4;; esac",
            [3, 4],
        ),
        (f"{CREATE} --max-attempts=3; curl -X PATCH {API}/q -d @$FILE", [None]),
        (f"{CREATE} --max-attempts=3; curl -X PATCH {API}/q?updateMask= -d '{{}}'", [100]),
        (f"{CREATE} --max-attempts=3; curl -X POST {API}/q:pause", [3]),
        (f'echo \'{{"retryConfig": {{"maxAttempts": 3}}}}\' > a@b; curl {API} -d @a@b', [3]),
    ],
)
def test_each_distinct_ending_is_one_queue(script, text, attempts):
    assert [count for _, count in script(text).attempts()] == attempts


@pytest.mark.parametrize(
    ("text", "is_certain"),
    [
        (CREATE, True),
        (f"QUEUES describe q || {CREATE}", True),
        (either(CREATE, "true"), False),
        (f'{CREATE}; [ "$A" ] && {UPDATE} --max-attempts=3', False),
    ],
)
def test_convert_says_when_a_queue_depends_on_a_branch(script, text, is_certain):
    result = script(text).run("convert", "run.sh", "--to", "json")
    assert ("only" in result.err or result.code == 2) != is_certain, result.err


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"curl {API} -d '{{}}'", "QUEUE"),
        (f'curl {API} -d \'{{"name": "{API[37:]}/own"}}\'', "own"),
        (f'curl -X PATCH {API}/q -d \'{{"name": "{API[37:]}/other"}}\'', "q"),
    ],
)
def test_a_request_names_its_queue_by_its_url_or_else_its_body(script, text, name):
    assert [each["name"] for each in script(text).json("check")["resources"]] == [name]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (f"gcloud config set project shop; {CREATE}", "--project=shop"),
        (f"CLOUDSDK_CORE_PROJECT=shop; {CREATE}", "--project=shop"),
        (f"gcloud config set project shop; {CREATE} --project=bank", "--project=bank"),
        (f"gcloud config set project shop; {CREATE} --project=", "--project=shop"),
    ],
)
def test_the_project_is_the_flags_or_else_gclouds(script, text, place):
    assert place in script(text).run("convert", "run.sh", "--to", "gcloud").out


@pytest.mark.parametrize(
    ("flag", "burst"), [("--max-attempts=3", 7), ("--max-dispatches-per-second=50", None)]
)
def test_a_new_rate_drops_the_burst_size_that_was_read_back(script, flag, burst):
    limits = {"maxDispatchesPerSecond": 5, "maxBurstSize": 7}
    script.write({"q.json": {"name": f"{API[37:]}/q", "state": "RUNNING", "rateLimits": limits}})
    (queue,) = script(f"{UPDATE} {flag}").json("dry-run")["queues"]
    assert (queue["max_burst_size"] == 7) == (burst == 7)


ADD = f"{SERVICE} add-backend s --global --instance-group-zone=a --instance-group"
RULE = (
    "gcloud compute forwarding-rules create {0} --global --target-grpc-proxy={0} --ports=80 "
    "--load-balancing-scheme=INTERNAL_SELF_MANAGED --address=0.0.0.0"
)


@pytest.mark.parametrize(
    ("second", "clashes"),
    [
        (RULE.format("b"), 1),
        (f'[ "$A" ] && {RULE.format("b")}', 0),
        (either(RULE.format("b"), f"{RULE.format('b')} --network-tier=PREMIUM"), 0),
    ],
)
def test_a_resource_that_only_some_runs_make_proves_no_clash(script, second, clashes):
    assert len(script(f"{RULE.format('a')}\n{second}").findings(rule="listener-clash")) == clashes


@pytest.mark.parametrize(("group", "is_drift"), [("g", False), ("h", True)])
def test_an_addition_on_the_branch_where_it_exists_may_be_part_of_what_is_made(
    script, group, is_drift
):
    made = f"{SERVICE} create s --global --health-checks=h; {ADD}=g"
    script(f"if {SERVICE} describe s --global; then {ADD}={group}; else {made}; fi")
    backends = [{"group": "zones/a/instanceGroups/g"}]
    live = {"name": "s", "backends": backends, "healthChecks": ["global/healthChecks/h"]}
    script.write({"live.json": live})
    out = " ".join(script.run("diff", "live.json", "run.sh").out.split())
    assert ("a resource that the script does not make" in out) == is_drift


REROUTE = f"{UPDATE} --http-uri-override=host:b.test"


@pytest.mark.parametrize(
    ("text", "is_advised"),
    [
        (f"QUEUES pause q; {REROUTE}; sleep 60; QUEUES resume q", False),
        (f"QUEUES pause q; {REROUTE}; QUEUES resume q", True),
        (f"{CREATE}; {REROUTE}", True),
        (f"{CREATE} --http-uri-override=host:b.test; QUEUES pause other", True),
    ],
)
def test_diff_advises_the_safe_order_unless_the_script_keeps_it(script, text, is_advised):
    script.write(
        {"q.json": {"name": f"{API[37:]}/q", "httpTarget": {"uriOverride": {"host": "a"}}}}
    )
    assert ("in this order" in script(text).run("diff", "q.json", "run.sh").out) == is_advised


DEPLOY = "gcloud run deploy worker --region=us-east1"


@pytest.mark.parametrize(
    ("deploys", "deadline"),
    [
        (f"{DEPLOY} --timeout=60; {DEPLOY} --concurrency=5", 60),
        (f"{DEPLOY} --timeout=60; gcloud run services update worker --region=us-east1 --cpu=2", 60),
        ("gcloud run services update worker --region=us-east1 --timeout=60", 60),
        (f"{DEPLOY} --timeout=60 $MORE", 60),
        (f"{DEPLOY} --timeout", 300),
        (either(f"{DEPLOY} --timeout=60 --project=p", f"{DEPLOY} --timeout=60"), 60),
        (either(DEPLOY, f"{DEPLOY} --timeout=60"), None),
        (f"{DEPLOY} $MORE", None),
    ],
)
def test_a_handlers_timeout_is_what_its_deploys_leave(script, deploys, deadline):
    script(f"{CREATE} --http-uri-override=host:worker-123.us-east1.run.app\n{deploys}")
    (queue,) = script.json("dry-run", "--queue", "q")["queues"]
    assert queue["journey"]["deadline"] == deadline


@pytest.mark.parametrize(
    "command",
    ["run services list", "run services describe", "run services describe worker", "run deploy a"],
)
def test_only_a_printed_url_leads_to_a_handler(script, command):
    script(f"HOST=$(gcloud {command})\n{CREATE} --http-uri-override=host:$HOST")
    assert script.failures() == []


def test_a_dropped_header_leaves_no_http_target(script):
    out = script(f"{CREATE} --http-header-override=A:b").run("dry-run", "--format", "json").json
    assert out["queues"][0]["target"] is None


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("--project=a", "--project=b", 2),
        ("--project=a", "", 1),
        ("--region=a", "--region=b", 2),
        ("--region=a", "--region=$B", 1),
    ],
)
def test_commands_are_on_one_resource_unless_they_name_other_places(script, first, second, count):
    maps = "gcloud compute url-maps"
    script(f"{maps} create m --default-service=a {first}; {maps} delete m {second}; {CREATE}")
    assert len(script.json("check")["resources"]) == count


def test_an_edit_that_the_definition_already_has_is_not_made_again(script):
    matcher = {"name": "a", "defaultService": "global/backendServices/a"}
    rule = {"hosts": ["a.test"], "pathMatcher": "a"}
    script.write(
        {"m.json": matcher | {"name": "m", "pathMatchers": [matcher], "hostRules": [rule]}}
    )
    script(
        "gcloud compute url-maps add-path-matcher m --path-matcher-name=a --default-service=a "
        "--new-hosts=b.test"
    )
    assert script.failures() == []


def test_an_export_that_is_edited_and_imported_keeps_the_files_words(script):
    script("""
        gcloud compute backend-services create s --global --health-checks=h
        gcloud compute backend-services export s --global --destination=s.yaml
        echo 'sessionAffinity: HEADER_FIELD' >> s.yaml
        gcloud compute backend-services import s --global --source=s.yaml
    """)
    (first, *_) = script.findings()
    assert "`--" not in first["message"]
