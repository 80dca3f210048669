"""The schemas stand alone and are current, and a mismatch reads as a person would put it."""

import json
import re
import subprocess
import sys

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from tests.support import ROOT

QUEUE = "queue:\n- name: mail\n  rate: 5/s\n"
SERVICE = "kind: compute#backendService\nname: web\n"
API_QUEUE = "name: projects/p/locations/us-east1/queues/mail\n"


@pytest.mark.parametrize("path", sorted(ROOT.glob("schemas/*.json")), ids=lambda path: path.name)
def test_schema_is_valid_and_needs_no_other_file(path):
    text = path.read_text(encoding="utf-8")
    Draft7Validator.check_schema(json.loads(text))
    assert text.count('"$ref"') == text.count('"$ref": "#')


def test_generated_schemas_are_current():
    script = ROOT / "scripts" / "generate_schemas.py"
    assert subprocess.run([sys.executable, script, "--check"]).returncode == 0


def test_a_plain_validator_can_use_a_schema():
    validator = Draft7Validator(json.loads((ROOT / "schemas/url-map.schema.json").read_bytes()))
    url_map = YAML(typ="safe").load(ROOT / "fixtures/shop/mesh/url-map.yaml")
    assert validator.is_valid(url_map)
    assert not validator.is_valid(url_map | {"pathMatcher": []})


@pytest.mark.parametrize(
    ("text", "severity", "words"),
    [
        (QUEUE + "  bucket_sise: 5", "error", "did you mean `bucket_size`?"),
        (QUEUE + "  task_retry_limit: 5", "error", "belongs under `retry_parameters`"),
        (QUEUE + "  maxBurstSize: 5", "error", "in queue.yaml it is `bucket_size`"),
        (QUEUE + "  acl: 2024-01-31", "error", "a list"),
        (API_QUEUE + "rate: 5/s", "error", "in the API it is `rateLimits.maxDispatchesPerSecond`"),
        (API_QUEUE + "retryConfig: {minBackoff: 2m}", "error", '"120s"'),
        (SERVICE + "maxStreamDuration: 1.5s", "error", "{seconds: 1, nanos: 500000000}"),
        (SERVICE + "protocol: GPRC", "error", "did you mean GRPC?"),
        (SERVICE + "description: no", "error", "put it in quotes"),
        (SERVICE + "backends: .inf", "error", "a list"),
        (SERVICE + "timeoutSec:", "error", "give it a value"),
        # Google adds fields and values, so only a likely slip is an error.
        (SERVICE + "teleportation: true", "warning", "if it is newer"),
        (SERVICE + "protocol: CARRIER_PIGEON", "warning", "use "),
    ],
)
def test_a_mismatch_is_explained(repo, text, severity, words):
    findings = repo.write({"file.yaml": text}).findings()
    [finding] = [finding for finding in findings if finding["severity"] != "note"]
    assert (finding["severity"], finding["line"]) == (severity, len(text.splitlines()))
    assert words in finding["help"]


def test_a_key_that_exists_elsewhere_draws_no_second_finding(repo):
    target = {"service": "global/backendServices/web"}
    rules = [
        {"priority": 1, "matchRules": [{"prefixMatch": "/", "headers": [{"name": "a"}]}], **target},
        {"priority": 2, "matchRules": [{"prefixMatch": "/a"}], **target},
    ]
    default = {"defaultService": target["service"]}
    hosts = [{"hosts": ["*"], "pathMatcher": "main"}]
    matchers = [{"name": "main", "routeRules": rules, **default}]
    repo.write({"map.json": {"name": "a", "hostRules": hosts, "pathMatchers": matchers, **default}})
    assert repo.failures() == [("unknown-field", "error")]


def test_a_field_that_may_be_new_is_dated_by_the_latest_revision_of_the_api(repo):
    repo.write({"q.json": {"name": "projects/p/locations/l/queues/q", "colour": "red"}})
    [finding] = repo.findings(rule="unknown-field")
    day = re.search(r"the API of (\d{4}-\d\d-\d\d) has", finding["help"])[1]
    revisions = json.loads((ROOT / "schemas/queue.schema.json").read_text())["x-revisions"]
    assert day.replace("-", "") == max(revisions.values())
