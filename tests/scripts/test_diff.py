"""In each script, «old|new» is the edit."""

import re

import pytest

USE = "QUEUES create mail --max-attempts=$N"
COMPUTE = "gcloud compute"
SERVICE = f"{COMPUTE} backend-services create web --global"
API = "https://cloudtasks.googleapis.com/v2/projects/p/locations/l"
KEY = "gcloud tasks cmek-config update --location=l"
FULL_KEY = "projects/p/locations/l/keyRings/r/cryptoKeys/k"
PAUSE, SET = "QUEUES pause mail", "QUEUES update mail --max-attempts=3"
MAP = f"{COMPUTE} url-maps create site --default-service=web"


def diff(repo, text, files=None):
    for side, group in (("old", 1), ("new", 2)):
        for name, content in {"run.sh": f"{text}\nQUEUES create other", **(files or {})}.items():
            content = re.sub(r"«(.*?)\|(.*?)»", rf"\{group}", content, flags=re.DOTALL)
            repo.write({f"{side}/{name}": content.replace("QUEUES", "gcloud tasks queues")})
    return repo.run("diff", "old", "new")


@pytest.mark.parametrize(
    "text",
    [
        f'if [ "$E" = prod ]; then N=«5|6»; else N=1; fi; {USE}',
        f'if [ "$E" = «prod|dev» ]; then N=5; else N=1; fi; {USE}',
        f"if «|! »grep -q a b; then N=5; else N=1; fi; {USE}",
        f"case $1 in «a|b») N=5;; *) N=1;; esac; {USE}",
        f'N=1; [ "$E" ] «&&|||» N=5; {USE}',
        f"N=1; a && «b|c» && N=5; {USE}",
        f"N=$((B * «2|3»)); {USE}",
        f"B=«2|3»; N=$((B * 2)); {USE}",
        f"N=«2|3»; ((N++)); {USE}",
        f"N=2; let N+=«1|2»; {USE}",
        f"N=$(limit «a|b»); {USE}",
        f"N=$(limit | cut -f«1|2»); {USE}",
        f"N=$(MODE=«a|b» limit); {USE}",
        f'f() {{ limit "$1" «a|b»; }}; N=$(f x); {USE}',
        f'f() {{ if [ "$E" ]; then echo «5|6»; else echo 1; fi; }}; N=$(f); {USE}',
        f'f() {{ if [ "$«E|F»" ]; then echo 5; else echo 1; fi; }}; N=$(f); {USE}',
        f"N=«500|600»; N=${{N%0}}; {USE}",
        f"declare -A M=([a]=«1|2»); N=${{M[$E]}}; {USE}",
        f"A=«1|2»; P=A; N=${{!P}}; {USE}",
        f"N=1; for i in $(seq «3|4»); do N=$((N * 2)); done; {USE}",
        f"N=1; while more «a|b»; do N=$((N * 2)); done; {USE}",
        f"N=1; B=2; while more; do N=$B; B=«3|4»; done; {USE}",
        f"read -r N <<<«5|6»; {USE}",
        f"echo «5|6» | tr 5 7 >n; N=$(cat n); {USE}",
        f"«shift|true»; N=$1; {USE}",
        f'eval "$(settings «a|b»)"; {USE}',
        f"source ~/«a|b».env; {USE}",
        "source ~/«a|b».env; QUEUES create mail --max-attempts=${N:-5}",
        'if [ "$E" = «prod|dev» ]; then QUEUES create mail; fi',
        '[ "$E" = «prod|dev» ] && exit 0',
        'f() { [ "$E" = «prod|dev» ] && return; QUEUES create mail; }; f',
        "QUEUES describe mail «&&|||» QUEUES create mail",
        "while read -r q; do QUEUES create $q; done < <(names «a|b»)",
        "for q in mail-{a,«b|c»}; do QUEUES create $q; done",
        "F=$(flags «a|b»); QUEUES create mail $F",
        "P=$(project «a|b»); QUEUES create mail --project=$P",
        f"P=$(project «a|b»); {SERVICE} --project=$P",
        f"{SERVICE} --iap=«enabled|disabled»",
        f"{SERVICE} --timeout=1m«3|4»0s",
        f"{COMPUTE} backend-services update web --global --timeout=«1|2»",
        f"{COMPUTE} backend-services add-signed-url-key web --key-name=«a|b» --key-file=k",
        f"{COMPUTE} url-maps set-default-service site --default-service=«a|b»",
        f"{COMPUTE} url-maps «describe|delete» site",
        f"{COMPUTE} url-maps import site --source=«a|b».yaml",
        f"{COMPUTE} url-maps export site --destination=m; sed -i s/a/«b|c»/ m\n"
        f"{COMPUTE} url-maps import site --source=m",
        f"sed s/a/«b|c»/ map.yaml | {COMPUTE} url-maps import site",
        "QUEUES «describe|pause» mail",
        "QUEUES «describe|purge» mail",
        "QUEUES «describe|delete» mail",
        "QUEUES pause «mail|post»",
        "QUEUES add-iam-policy-binding mail --member=«a|b» --role=r",
        "«|QUEUES remove-iam-policy-binding mail --member=a --role=r»",
        "echo «a|b» >p.yaml; QUEUES set-iam-policy mail p.yaml",
        "«|gcloud tasks delete t --queue=mail»",
        "gcloud tasks run «a|b» --queue=mail",
        "gcloud tasks create-http-task --queue=mail --url=https://«a|b».test",
        "QUEUES pause mail; sleep «60|6»; QUEUES resume mail",
        "gcloud app deploy queue.yaml --project=«a|b»",
        "ssh host 'QUEUES update mail --max-attempts=«5|6»'",
        "curl -X POST https://cloudtasks.googleapis.com/v2/projects/p/locations/l/queues/«a|b»:purge",
        "QUEUES create mail --max-attempts=«5|6»; a=(b",
        f"{MAP} --flags-file=«a|b».yaml",
        f"echo «a|b» > f; {MAP} --flags-file=f",
        f"{SERVICE} --tls-settings=«a|b»",
        f"{SERVICE} --timeout=«P1D|P2D»",
        f"{SERVICE} --iap=enabled,«a|b»",
        f"{SERVICE} --region=«a|b»",
        f"{COMPUTE} network-endpoint-groups update n --zone=z --add-endpoint=«a|b»",
        f"{COMPUTE} url-maps «$A|$B» site",
        "QUEUES purge «mail|post»",
        "QUEUES create «--quiet|--location=l»",
        f"curl -X PATCH '{API}/queues/q?updateMask='«$A|$B» -d \"$BODY\"",
        "case $1 in «a|b») QUEUES create mail;; c) true;; esac",
        "case $1 in c) true;; «a|b») QUEUES create mail;; esac",
        f"curl -X PATCH {API}/queues/q?updateMask=«$A|$B» -d '{{}}'",
        f"curl -X PATCH {API}/queues/q?updateMask=$MASK -d «$A|$B»",
        f"{KEY} --kms-keyring=r --kms-key-name=k --project=«a|b»",
        f"{KEY} --kms-key-name=k --kms-project=«a|b»",
        f"{KEY} «--clear-kms-key|--quiet»",
        f"{KEY} «--clear-kms-key|$FLAGS»",
        f"QUEUES create mail«|; {PAUSE}; QUEUES resume mail»",
        f"{PAUSE}; {SET}; sleep «1|60»; {SET}0; sleep «60|1»; QUEUES resume mail",
        f"{MAP}; {COMPUTE} url-maps import site --source=«$A|$B»",
        f"{COMPUTE} url-maps delete site «a|b»",
        f"{SERVICE} --region=$«A|B»",
        f"{COMPUTE} backend-services create web --region=«a|b»",
        f"{COMPUTE} backend-services create web --region=$«A|B»",
        f"{MAP} --project=«a|b»; {MAP} --project=a",
        f"{COMPUTE} health-checks create tcp h $«A|B»",
        "QUEUES create mail --http-uri-override=$«A|B»",
        "QUEUES create mail --http-method-override=GET --http-header-override=$«A|B»",
        "echo «a|b» > f; gcloud tasks create-http-task --queue=q --url=https://a --body-file=f",
        f"QUEUES create mail; {PAUSE}; QUEUES resume mail«| --location=l»",
        "gcloud app deploy $«A|B»/queue.yaml",
        f"echo 1 > f; N=$(limit --«a|b»=f); {USE}",
        f"{PAUSE}; «sleep 60; {SET}|{SET}; sleep 60»; QUEUES resume mail",
        f"QUEUES create mail; «{PAUSE}; QUEUES resume mail; |»{PAUSE}",
        "«|QUEUES create mail; QUEUES delete mail»",
    ],
)
def test_a_change_is_never_missed(repo, text):
    assert diff(repo, text).code == 1


@pytest.mark.parametrize(
    "text",
    [
        f'if [ "$E" ]; then N=5 # «a|b»\n echo «a|b»; OTHER=«1|2»; else N=1; fi; {USE}',
        f"N=$((B «*|  *» 2)); {USE}",
        f"«|X=$(limit); echo $(limit)\n»N=$(limit); {USE}",
        f"f() {{ echo «a|b» >&2; # «a|b»\n limit; }}; N=$(f); {USE}",
        f"read -r -p '«How many|Attempts»? ' N; {USE}",
        f"N=1; while more; do N=$((N * 2)); note=«a|b»; done; {USE}",
        f'«|[ -n "$N" ] || exit 1\n»{USE}',
        f"«|QUEUES describe mail || »{USE}",
        f"«|if ! QUEUES describe mail; then »{USE}«|; fi»",
        "case $1 in «|help) usage;; »up) QUEUES create mail;; esac",
        "«|unused() { true; }; »up() { QUEUES create mail; }",
        f"{SERVICE} «--iap=enabled --quiet|\\\n  --iap enabled»",
        f"{COMPUTE} backend-services update web «--global --timeout=1|--timeout 1 --global»",
        "«|# Stop it.\n»QUEUES pause mail«| --quiet»",
        "QUEUES add-iam-policy-binding mail «--member=a --role=r|--role r --member a»",
        "gcloud tasks «list|describe» t --queue=mail",
        f"{COMPUTE} backend-services update web --global --timeout=1 --description=«a|b»",
        f"{COMPUTE} instances create «a|b»; {MAP}",
        "echo 'run: QUEUES update mail --max-attempts=«5|6»'",
        f"{SERVICE} «--tls-settings=a --description=b|--description=c --tls-settings a»",
        f"{SERVICE} --health-checks=h«| --global-health-checks»",
        f"{KEY} --kms-key-name=«k --kms-keyring=r|{FULL_KEY}» --project=p",
        f"{KEY} --clear-kms-key«| --quiet»",
        "case $1 in up) QUEUES create mail;; «help|usage») true;; esac",
        f"«f=a|f=b»; echo 1 > $f; {MAP} --flags-file=$f",
        "«source $A|source $B»; QUEUES purge mail --location=l",
        "source «$A|$B»; QUEUES create mail --max-attempts=3",
        "source «$A|$B»; QUEUES purge ${Q:-mail}",
        "«|X=1; »QUEUES create mail --max-attempts=${N:-5}",
    ],
)
def test_other_edits_are_no_change(repo, text):
    result = diff(repo, text)
    assert result.code == 0, result.out


@pytest.mark.parametrize(
    "value",
    [
        "${TOKEN/a/hunter2}",
        "${TOKEN:+hunter2}",
        "$(login hunter2)",
        '$("svc:hunter2")',
        "$((hunter2 + 1))",
        "{a,hunter2}",
    ],
)
def test_the_name_of_an_unknown_holds_no_value(script, value):
    script(f"QUEUES create mail --max-attempts={value}")
    for command in ("check", "dry-run"):
        assert "hunter2" not in "".join(script.run(command)[1:])


def test_a_new_script_that_only_deletes_a_task_is_named(repo):
    result = diff(repo, "", {"clean.sh": "«true|gcloud tasks delete t --queue=mail»\n"})
    assert "gcloud tasks delete t is new" in result.out


TO_WORKER = "QUEUES create mail --http-uri-override=host:worker-123.us-central1.run.app"
TASK = "gcloud tasks create-http-task --queue=other --url=https://worker-123.us-central1.run.app"
BUILD = """steps:
- name: gcr.io/cloud-builders/gcloud
  args: [run, deploy, worker, --region=us-central1, --image=$_TAG, '--timeout=${_T}']
"""
SUBMIT = "gcloud builds submit --substitutions="
DEPLOY = "gcloud run deploy worker --region=us-central1 --timeout=«60|90»"
UNDECIDED = 'the limits of Cloud Run service "worker" may have changed, and tasks reach it'
ASSUMED = 'no task reaches Cloud Run service "worker", whose limits may have changed'


@pytest.mark.parametrize(
    ("sender", "deploy", "code", "words"),
    [
        (TO_WORKER, f"{SUBMIT}_TAG=1,_T=«60|90»", 1, UNDECIDED),
        (TO_WORKER, f"T=«60|90»\n{SUBMIT}_T=$T", 1, UNDECIDED),
        (TO_WORKER, f"{SUBMIT}_TAG=«1|2»,_T=60«|,_X=1»", 0, "resources."),
        (TO_WORKER, DEPLOY, 1, "1 min -> 1 min 30 s 1 change in 1 of 2 resources."),
        (TASK, DEPLOY, 1, UNDECIDED),
        ("", f"{SUBMIT}_T=«60|90»", 0, ASSUMED),
        ("", DEPLOY, 0, ASSUMED),
    ],
)
def test_an_edit_to_a_handlers_limits_is_shown_or_named(repo, sender, deploy, code, words):
    build = {"cloudbuild.yaml": BUILD} if SUBMIT in deploy else {}
    result = diff(repo, sender, {"deploy.sh": deploy, **build})
    assert result.code == code
    assert words in " ".join(result.out.split())


@pytest.mark.parametrize(
    ("text", "is_same"),
    [
        ("QUEUES add-iam-policy-binding q --member=a --role=r", True),
        ("gcloud app deploy queue.yaml", True),
        (f"{COMPUTE} url-maps import site --source=../map.yaml", True),
        (f'{COMPUTE} url-maps import site --source="$FILE"', False),
        ("QUEUES update q --routing-override=$ROUTING", False),
    ],
)
def test_what_only_sends_a_file_or_grants_a_role_is_no_drift(repo, text, is_same):
    live = {"name": f"{API[37:]}/queues/q", "state": "RUNNING"}
    command = f"QUEUES create q --location=l --project=p\n{text}".replace(
        "QUEUES", "gcloud tasks queues"
    )
    repo.write({"new/run.sh": command, "old/q.json": live})
    repo.write(
        {
            "map.yaml": "name: site\ndefaultService: global/backendServices/web",
            "trafficlint.toml": "",
        }
    )
    assert repo.json("diff", "old", "new")["same"] == is_same
