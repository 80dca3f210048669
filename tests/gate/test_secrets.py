"""Reports reach logs and pull requests, so none may show a secret from the checked files."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.gate.samples import GOOD_MAP
from trafficlint.finding import Edit, Fix, found
from trafficlint.output.findings.formats import Format
from trafficlint.secrecy import discreet
from trafficlint.source import Source, Span

SECRET = "s3cr3tV4lue"
QUEUE = "name: projects/p/locations/l/queues/mail\nhttpTarget:\n  headerOverrides:\n  - header"
SERVICE = "name: web\nloadBalancingScheme: EXTERNAL_MANAGED\n"
HEADER = {"header": {"key": "Authorization", "value": f"Bearer {SECRET}"}}
FILES = {
    "one-line.json": json.dumps({"httpTarget": {"headerOverrides": [HEADER], "httpMethd": "GET"}}),
    "value-first.yaml": f"{QUEUE}:\n      vlaue: ApiKey {SECRET}\n      key: X-Api-Key\n",
    "as-text.yaml": f'{QUEUE}: "Cookie: a=1; session={SECRET}"\n',
    "long.yaml": f'{QUEUE}: "Authorization: {SECRET * 20}"\n',
    "no-colon.yaml": f'{SERVICE}customRequestHeaders: "X-Api-Key {SECRET}"\n',
    "misplaced.yaml": f"{SERVICE}oauth2ClientSecret: {SECRET}\n",
    "client-id.yaml": f"{SERVICE}oauth2ClientId: {SECRET}\n",
    "misspelt.yaml": f"{SERVICE}iap:\n  oauth2ClientScret: '{SECRET}'\n",
    "broken.yaml": f"{SERVICE}iap:\n  oauth2ClientSecret: {SECRET}: x\n",
    "task.json": json.dumps(
        {"httpRequest": {"url": f"ftp://me:{SECRET}@a.example/?token={SECRET}", "oidcToken": {}}}
    ),
    "iap.sh": "gcloud compute backend-services create web --global "
    f"--iap=enabled,oauth2-client-secret={SECRET} --protocol=HTPP\n",
    "header.sh": f'gcloud tasks queues create a --http-header-override="X-Token:{SECRET}" '
    "--max-attempts=-5\n",
    "marked.tf": 'resource "google_compute_backend_service" "web" {\n  name = "web"\n'
    f'  timeout_sec = ["soon", sensitive("{SECRET}")]\n}}\n',
    "variable.tf": f'variable "s" {{\n  sensitive = true\n  default = "{SECRET}"\n}}\n'
    'resource "google_compute_backend_service" "web" {\n  protocol = "HTPP"\n  name = "web"\n}\n',
    "main.tf": 'resource "google_compute_backend_service" "web" {\n  name = "web"\n'
    f'  timeout_sec = "soon" # password = "{SECRET}"\n}}\n',
}


@pytest.mark.parametrize("name", FILES)
def test_no_report_shows_a_secret(repo, name):
    repo.write({name: FILES[name]})
    runs = [("--format", format) for format in Format] + [("--diff", "--unsafe-fixes")]
    for flags in runs:
        result = repo.run("check", *flags)
        assert result.code == 1
        assert SECRET not in result.out + result.err
    repo.run("check", "--write-baseline")
    assert SECRET not in Path("trafficlint-baseline.json").read_text()


def test_only_the_secret_is_masked(repo):
    repo.write({"iap.sh": FILES["iap.sh"]})
    repo.write({"queue.yaml": f"{QUEUE}:\n      key: X-Team\n      vlaue: checkout\n"})
    out = repo.run("check").out
    assert "oauth2-client-secret=*********** --protocol=HTPP" in out
    assert "vlaue: checkout" in out


def test_stars_never_reach_the_file(repo):
    """Only the fix shows this value to be a secret."""
    text = f"{SERVICE}iap:\n  oauth2ClentScret: {SECRET}\n"
    patch = repo.write({"web.yaml": text}).run("check", "--diff", "--unsafe-fixes").out
    assert "+  oauth2ClientSecret: ***" in patch
    subprocess.run(["git", "apply"], input=patch.encode(), capture_output=True)
    assert Path("web.yaml").read_text() == text
    repo.run("check", "--fix", "--unsafe-fixes")
    assert Path("web.yaml").read_text() == text.replace("ClentScret", "ClientSecret")


@pytest.mark.parametrize(
    "text",
    [
        "gcloud tasks queues create basic --max-attempts=5",
        "description: Basic load-balancer setup",
        "hosts: [secrets:8080, auth-token:50051]",
        "fullPathMatch: /v1/secrets:access",
        "--path-rules=/token=auth,/reset-password=accounts",
        "SECRET_QUEUE=rotation",
        "token = google_compute_backend_service.token.id",
        "oauth2_client_secret = var.iap",
        '-H "Authorization: Bearer $(gcloud auth print-access-token)"',
        "{headerName: x-routing-key, exactMatch: tenant-a}",
        "{headerName: ':authority', exactMatch: www.example.com}",
    ],
)
def test_an_ordinary_value_is_not_masked(repo, text):
    repo.write({"web.yaml": f"{SERVICE}protocol: HTPP  # {text}\n"})
    assert text in repo.run("check").out


def test_a_dry_run_or_a_diff_shows_no_secret_of_a_url_or_of_a_mistake(repo):
    override = {"uriOverride": {"queryOverride": {"queryParams": f"token={SECRET}&a=1"}}}
    url = f"https://a.example/?api_key={SECRET}"
    repo.write({"old.yaml": FILES["long.yaml"], "task.json": {"httpRequest": {"url": url}}})
    repo.write({"bad.json": {"httpRequest": {"url": url, "headers": f"Authorization: {SECRET}"}}})
    repo.write({"new.json": {"name": "projects/p/locations/l/queues/mail", "httpTarget": override}})
    for command, shown in (
        (("dry-run", "old.yaml"), "must be a mapping"),
        (("dry-run", "new.json", "--task", "bad.json"), "must be a mapping"),
        (("dry-run", "new.json", "--task", "task.json"), "https://a.example/?token=(hidden)&a=1"),
        (("diff", "old.yaml", "new.json"), "token=(hidden)&a=1"),
    ):
        _, out, err = repo.run(*command)
        assert shown in out + err
        assert SECRET not in out + err


def test_a_baseline_has_no_hash_of_a_secret_and_an_older_one_still_works(repo):
    text = f'{SERVICE}customRequestHeaders: "X-Api-Key: {{}}"\n'
    baselines = set()
    for secret in ("0therS3cret22", SECRET):
        repo.write({"web.yaml": text.format(secret)}).run("check", "--write-baseline")
        baselines.add(Path("trafficlint-baseline.json").read_text())
    (baseline,) = map(json.loads, baselines)
    # As the first release recorded it.
    baseline["findings"][0]["fingerprint"] = "765afe24dbbd041ea85f906e8a28c533"
    assert repo.write({"trafficlint-baseline.json": baseline}).json("check")["baselined"] == 1
    repo.run("check", "--write-baseline")
    assert {Path("trafficlint-baseline.json").read_text()} == baselines


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (f"description: ${{NOTE:-{SECRET}}}", "${NOTE}"),
        ("description: ${DB_PASS:-hunter2}", "${DB_PASS}"),
        (f'description: {{{{ .Values.a | default "{SECRET}" }}}}', "{{ .Values.a }}"),
        ("iap: {oauth2ClientSecret: '${FROM_VAULT:-hunter2}'}", "${FROM_VAULT}"),
        (f'customRequestHeaders: ["X-Api-Key: k${SECRET}"]', "a hidden placeholder"),
        ('customRequestHeaders: ["X-Api-Key: $API_KEY"]', "$API_KEY"),
        ("description: ${ENV:-dev}", "${ENV:-dev}"),
    ],
)
def test_a_placeholders_name_holds_no_secret(repo, line, name):
    report = repo.write({"web.yaml": f"{SERVICE}{line}\n"}).json("check")
    (gap,) = report["unchecked"]
    assert gap.removesuffix(" (see --var)") == f"values that depend on {name}"


def test_a_secret_is_masked_far_into_a_long_line(repo):
    for size in range(65_330, 65_530, 20):
        service = {"description": " " * size, "iap": {"oauth2ClientSecret": SECRET, "enabled": 7}}
        text = json.dumps({"kind": "compute#backendService", "name": "web", **service})
        assert (
            f'{"*" * len(SECRET)}", "enabled": 7' in repo.write({"web.json": text}).run("check").out
        )


CONNECTOR_SERVICE = """\
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeBackendService
metadata: {name: web}
spec:
  location: global
  iap:
    oauth2ClientSecret:"""
HTTP_ROUTE = "name: projects/p/locations/global/httpRoutes/r\nrules:\n- matches:\n  - "


@pytest.mark.parametrize(
    "text",
    [
        CONNECTOR_SERVICE + " {value: Zq7xK9wPm3, odd: 1}",
        CONNECTOR_SERVICE + "\n      valeu: Zq7xK9wPm3",
        HTTP_ROUTE + "headers: [{header: authorization, exactMatch: Zq7xK9wPm3, odd: 1}]",
        HTTP_ROUTE + "queryParameters: [{queryParameter: token, exactMatch: Zq7xK9wPm3, odd: 1}]",
        "httpTarget: {uriOverride: {host: 'me:Zq7xK9wPm3@a.example'}}",
    ],
)
def test_a_quoted_line_hides_secrets_in_every_kind(repo, text):
    repo.write({"a.yaml": text})
    assert "***" in repo.run("check").out
    for flags in ([], ["--format", "json"], ["--diff", "--unsafe-fixes"]):
        assert "Zq7" not in repo.run("check", *flags).out


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_password_in_a_host_field_is_not_shown_by_dry_run_or_diff(repo, format):
    def files(host):
        name = "projects/p/locations/us-central1/queues/mail"
        queue = {"name": name, "httpTarget": {"uriOverride": {"host": host}}}
        url_map = {"name": "m", "defaultUrlRedirect": {"hostRedirect": host}}
        return [queue, url_map]

    repo.write({"old.json": files("a.example.com"), "new.json": files("me:hunter22@b.example.com")})
    for command in (["dry-run", "new.json"], ["diff", "old.json", "new.json"]):
        result = repo.run(*command, "--format", format)
        assert "b.example.com" in result.out
        assert "hunter22" not in result.out + result.err


FAR = "# " + "-" * 300 + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "{headerName: x-auth, exactMatch: «abcdef»}",
        "{headerName: x-auth, exactMatch: «a=b3x9k2m»}",
        "{headerName: cookie, exactMatch: beta=yes}",
        "{headerName: x-auth, regexMatch: ^/docs}",
        "{name: x-auth}, {name: x-team, value: checkout}",
        "{value: «abcdef», name: x-auth}",
        "token=«abc» and=plain",
        "${each.key}?key=«abcdef»",
        "{headers.key: x-auth, value: «abcdef»}",
        "password='«https://u:p4ss@a.test/?token=abc d»' end",
    ],
)
@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", ""),
        (f"# key\n# token\n{FAR * 2}", f"{FAR * 2}# key\n"),
        (FAR * 440, ""),
        ("# each.key\n" * 100, ""),
    ],
    ids=["alone", "between other clues", "far down", "below each.key"],
)
def test_stars_cover_a_secret_exactly(repo, text, above, below):
    """«...» is the secret."""
    line = f"protocol: HTPP  # {text.replace(' and=', ', and=')}\n"
    repo.write({"web.yaml": above + SERVICE + re.sub("[«»]", "", line) + below})
    assert re.sub("«(.*)»", lambda secret: "*" * len(secret[1]), line) in repo.run("check").out


def test_a_secret_on_the_first_line_is_masked(repo):
    repo.write({"web.yaml": f"secret: {SECRET}\n{SERVICE}"})
    assert f"| secret: {'*' * len(SECRET)}\n" in repo.run("check").out


def test_a_patch_masks_both_sides_after_earlier_edits(repo):
    text = f"id: '7'\n{SERVICE}protocol: HTPP\niap:\n  oauth2ClentScret: {SECRET}\n"
    patch = repo.write({"web.yaml": text}).run("check", "--diff", "--unsafe-fixes").out
    stars = "*" * len(SECRET)
    assert f" iap:\n-  oauth2ClentScret: {stars}\n+  oauth2ClientSecret: {stars}\n" in patch


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("x-auth", "abcde", "abcde"),
        ("x-auth", "abcdef", "(hidden)"),
        ("cookie", "session=abcde", "session=abcde"),
        ("cookie", "session=abcdef", "session=(hidden)"),
    ],
)
def test_a_short_value_that_a_route_looks_for_is_a_switch_and_no_secret(repo, name, value, shown):
    match = f"/api/\n      headerMatches: [{{headerName: {name}, exactMatch: {value}}}]"
    repo.write({"map.yaml": GOOD_MAP.replace("/api/", match)})
    (route,) = [r for r in repo.json("test", "--allow-empty")["unreached"] if "api" in r["route"]]
    assert route["request"]["headers"] == {name: shown}


def test_each_secret_of_a_file_is_masked_and_nothing_between_them(repo):
    line = "protocol: HTPP  # {value: public-text}, {name: x-auth, value: S}, token=S, end"
    repo.write({"web.yaml": SERVICE + line.replace(": S", f": {SECRET}").replace("=S", "=abc")})
    shown = line.replace(": S", f": {'*' * len(SECRET)}").replace("=S", "=***")
    assert shown in repo.run("check").out


@pytest.mark.parametrize(
    ("secret", "is_hidden"),
    [("a1-b2c", True), ("a1-b2", False), ("Simple", False)],
)
@pytest.mark.parametrize("is_near", [True, False])
def test_a_message_hides_a_value_that_is_a_secret_nearby(repo, secret, is_hidden, is_near):
    gap = "" if is_near else FAR
    repo.write({"web.yaml": f"{FAR}{SERVICE}# token: {secret}\n{gap}protocol: {secret}\n"})
    (finding,) = repo.findings(rule="invalid-value")
    assert (secret not in finding["message"]) == (is_hidden and is_near)


@pytest.mark.parametrize(("secret", "is_hidden"), [("a1b2", True), ("a1b", False)])
def test_a_message_hides_even_a_short_secret_that_it_marks(secret, is_hidden):
    source = Source("/a", f"token: {secret}")
    at = Span(source, 7, len(source.text))
    fix = Fix("Change it", (Edit(at, f"'{secret}'"),), safe=True)
    finding = discreet(found(at, f"is {secret}", help="", fix=fix))
    assert (secret not in finding.message, finding.fix is None) == (is_hidden, is_hidden)
