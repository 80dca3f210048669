"""All that is said of a command, and the text that it marks."""

import pytest

from tests.edges.test_cases import has

CREATE, UPDATE = "QUEUES create q", "QUEUES update q"
C = "gcloud compute"
SERVICE = f"{C} backend-services create s --global --health-checks=h"
GROUP = "--instance-group=g --instance-group-zone=a"
ADD = f"{C} backend-services add-backend s --global"
CHANGE = f"{C} backend-services update-backend s --global"
REMOVE = f"{C} backend-services remove-backend s --global"
RATED = f"{SERVICE}; {ADD} {GROUP} --balancing-mode=RATE --max-rate=5"
RULE = f"{C} forwarding-rules create f"
MAP = f"{C} url-maps create m --default-service=web"
MATCHER = f"{C} url-maps add-path-matcher m --default-service=a --path-matcher-name"
HOST_RULE = f"{C} url-maps add-host-rule m --path-matcher-name"
UNHOST = f"{C} url-maps remove-host-rule m --host"
SERVERLESS = (
    "--network-endpoint-group=g --network-endpoint-group-region=r; gcloud compute "
    "network-endpoint-groups create g --region=r --network-endpoint-type=serverless "
    "--app-engine-app"
)
ORPHAN = "--delete-orphaned-path-matcher"
HOSTED = f"{MAP}; {MATCHER}=a --new-hosts=a.test"
TASK = "gcloud tasks create-http-task --queue=q --url=https://a.test"
API = "https://cloudtasks.googleapis.com/v2/projects/p/locations/l"
TOO_FAST = '{"rateLimits": {"maxDispatchesPerSecond": 900}}'
REROUTE = f"{UPDATE} --http-uri-override=host:a.test"
PAUSE, RESUME = "QUEUES pause q", "QUEUES resume q"
IMPORT = f"{C} url-maps import m"
YAML = "name: m\ndefaultService: global/backendServices/web"
NOTES = ("unpaused-routing-change", "shared-host-rule", "implied-scope")

# Each script with its findings, as `severity: message; label; help «marked text»`.
SAID = {
    # Flags and commands that gcloud lacks
    f"{CREATE} --region=r": ["error: this command has no flag...use `--location` «--region»"],
    f"{CREATE} --colour=red": ["warning: ...; gcloud 588 has no such flag; if it is newer"],
    f"{SERVICE} --my-connection-draining-timeout-of-x-health-checks=1": ["mean `--health-checks`?"],
    f"{SERVICE} --some-very-old-kind-of-http-health-checks=a": ["mean `--http-health-checks`?"],
    f"{SERVICE} --zzzzzzzzzzzzzziap": ["gcloud 588 has no such flag; if it is newer, waive this «"],
    f"{CREATE} one two": ['stray word "one"...«one»'],
    f"{C} health-checks create": ["needs a type; ...add grpc, grpc-with-tls, http,"],
    f"{C} health-checks create web": ['needs a type, and "web" is none'],
    f'{C} health-checks create "$TYPE"': [],
    f"{C} health-checks create -q x.y": ["needs a type"],
    f"{C} url-maps crate m $MORE": ["did you mean `create`? «compute url-maps crate»"],
    f"{C} url-maps crate m --default-service=a --default-backend-bucket=b": ["mean `create`?"],
    f"{C} health-checks delete http": [],
    "gcloud beta network-services meshes delete m --location=l": ["this release track has no"],
    "gcloud network-services meshes delete m --locaton=l": ["did you mean `--location`?"],
    f"{C} target-http-proxies create p --url-mpa=m": ["did you mean `--url-map`?"],
    f"{C} target-http-proxies create p": ["this command needs `--url-map`"],
    f"{SERVICE} --timeuot=5 --failover-ratio": ["`--timeout`?", "no value"],
    "gcloud tasks run t --queue=q": [],
    # Where the flags start
    "gc tasks queues create q --max-concurrent-tasks=3 --type=pull": [],
    "gc beta tasks queues create q --max-concurrent-tasks=3": ["on this release track it is"],
    "gcloud $TRACK tasks queues create q --max-concurrent-tasks=3": [],
    'gcloud "$TRACK" tasks queues create q --max-doublings=x': ["«x»"],
    "gc compute backend-services create s --global --health-checks=h --protocol=H2C --no-iap": [
        "no flag"
    ],
    "gcloud --verbose beta tasks queues create q --type=pull": ['no flag "--verbose"'],
    f"{CREATE} --max-doublings beta": ['"beta"'],
    f"{CREATE} --http-header-override=A:b -$MORE": [],
    f"{CREATE} --http-header-override=A:b x$MORE": ["is dropped without"],
    "QUEUES $VERB q --max-doublings=x": ["«x»"],
    "QUEUES $VERB q --location=l --colour": [],
    "QUEUES --$FLAG q --max-doublings=x": [],
    "QUEUES Create q --max-doublings=x": [],
    f"{C} url-maps $VERB m --max-rate=1": [],
    f"{'#' * 80}\n{UPDATE}": ["changes nothing...«tasks queues update»"],
    "VERB=update\ngcloud tasks queues $VERB q": ["changes nothing...«tasks queues $VERB»"],
    # Values
    f"{CREATE} --max-doublings='x' --max-attempts=\"y\"": ["«'x'»", '«"y"»'],
    f"{CREATE} --max-doublings=x'' --location=l": ["«x»"],
    f"N=\n{CREATE} --max-attempts $N": [],
    f"{CREATE} --routing-override=a=b=c": ["write a:b=c «a=b=c»"],
    f"{CREATE} --routing-override=a --routing-override=service:a": ["takes KEY:VALUE items"],
    f"{CREATE} --http-method-override=GET --http-header-override=a": ["NAME:VALUE...«a»"],
    f"{SERVICE} --timeout=P1D": [],
    f"{SERVICE} --timeout=$T": [],
    f"{SERVICE} --timeout=0": ["«0»"],
    f"{SERVICE} --health-checks": ["`--health-checks` has no value"],
    f"{RULE} --global --target-http-proxy=p --ports=$P --address=$IP": [],
    f"{RULE} --region=r --target-http-proxy --ports=80": ["has no value"],
    f"{RULE} --target-pool=p --load-balancing-scheme=INTERNAL_SELF_MANAGED $MORE": [],
    f"{C} network-endpoint-groups create n --zone=z --network-endpoint-type=serverless $MORE": [
        "needs `--region`"
    ],
    f"{C} network-endpoint-groups update n --zone=z --add-endpoint=a": [],
    f"{C} url-maps export m --global --region=r": ["cannot be used with"],
    f"{C} url-maps export m --destinaton=m.yaml": ["did you mean `--destination`?"],
    f"{C} forwarding-rules set-target f --global --target-google-apis-bundle=a": ["no flag"],
    f"{C} forwarding-rules set-target f --global --target-tcp-proxy=p": [],
    f"{RULE} --target-pool=p --load-balancing-scheme=INTERNAL --port-range=80": [
        "neither `--global` nor `--region`"
    ],
    f"{C} target-https-proxies update p --region=r --http-keep-alive-timeout-sec=9": [],
    f"{SERVICE} --timeuot=5 --logging-sample-rate=x": ["`--timeout`?", "«x»"],
    f"{C} health-checks create tcp h --port-name=a --check-interval=1": ["timeout"],
    f"{CREATE} -1": ['stray word "-1"'],
    f"{CREATE} --http-uri-override=host:a.test:1": ['"a.test:1"'],
    f"{CREATE} --routing-override=$A --http-uri-override=host:a": ["cannot be used with"],
    "gcloud tasks cmek-config update --location=l --kms-key-name": [],
    "gcloud tasks cmek-config update --location=l --kms-key-name=k": ["is not a full key name"],
    "gcloud tasks cmek-config update --kms-keyring=r --kms-key-name=k": ["is not a full key name"],
    f"{C} forwarding-rules set-target f --global": ["this command needs `--target-grpc-proxy`"],
    f"{C} forwarding-rules set-target f --global --target-http-proxy=p": [],
    "gc compute forwarding-rules create f --global --backend-service=s --ports=ALL "
    "--load-balancing-scheme=EXTERNAL_PASSTHROUGH": [],
    f"{RULE} --region=r --backend-service=s --ports=80,81 --load-balancing-scheme=INTERNAL": [],
    f"{SERVICE} --no-timeout": ['no flag "--no-timeout"'],
    f"{SERVICE} --no-no-health-checks": ['no flag "--no-no-health-checks"'],
    f"{CREATE} \\ \n  --location=l": ["end the line at the backslash"],
    f"{CREATE} --http-uri-override=$URI": [],
    f"{CREATE} --http-header-override=A:b --http-method-override=GET --http-header-override=$H": [],
    f"{ADD} {GROUP} --capacity-scaler=5": ["`--capacity-scaler` is 5"],
    f"{C} backend-services create s --global --port-name=p; {ADD} {SERVERLESS}": [
        "`--port-name` cannot be set...delete it"
    ],
    "G='gcloud compute'; $G url-maps create m --default-servce=a": ["did you mean"],
    f"echo {API}/queues/q -X PATCH -d '{TOO_FAST}' | tee; wget {API}/queues/q -d '{TOO_FAST}'": [],
    f"http {API}/queues/q -X PATCH -d '{TOO_FAST}'": [],
    # Tasks
    f"{TASK} --header=a --header=b:c": ["takes NAME:VALUE"],
    f"{TASK} --oidc-service-account-email=a": ["not a service account...«a»"],
    f"{TASK} --oauth-service-account-email=a": ["«a»"],
    f"{TASK} --header=:a": ["takes NAME:VALUE"],
    f"{TASK} --body-content='a b' --method=post": [],
    f'{TASK} --body-content="$BODY"': [],
    f"{TASK} --oidc-token-audience=a --oidc-service-acount-email=b": ["did you mean"],
    "gcloud tasks create-http-task --qeue=q --url=https://a.test": ["did you mean `--queue`?"],
    # Lines that lose each other
    f"{CREATE}{chr(10) * 400}echo done\n--max-attempts=3": [],
    f"--max-attempts=3\n{CREATE}": [],
    f"{CREATE}\necho done\n--max-attempts=3": [],
    f"{CREATE}\n{'# why' * 100}\n--max-attempts=3": [],
    f"echo start \\\n{CREATE}": ["warning: ...gcloud is never run"],
    f"{CREATE} \\\n{CREATE}": ["error: ...gcloud refuses the joined command"],
    # Backends
    f"{RATED}; {CHANGE} {GROUP} --max-rate=1 --max-connections=1": ["keep one limit"],
    f"{RATED}; {CHANGE} {GROUP} --max-rate=1 --max-rate-per-instance=1 --max-connections=1": [
        "`--max-connections` cannot be used with `--max-rate`"
    ],
    f"{RATED}; {CHANGE} {GROUP} --balancing-mode=CONNECTION --max-connections=1": ["CONNECTION"],
    f"{RATED}; {CHANGE} {GROUP} --balancing-mode=UTILIZATION --max-utilization=0.5": [],
    f"{RATED}; {CHANGE} --instance-group=g --max-utilization=0.5": ["in the mode RATE"],
    f"{RATED}; {CHANGE} {GROUP}2 --max-rte=1": ["did you mean `--max-rate`?"],
    f"{RATED}; {ADD} {GROUP}2 --balancing-mode=RATE --max-rate=5; {REMOVE} --instance-group=g": [],
    f"{RATED}; {REMOVE} {GROUP}; {REMOVE} {GROUP}2": [],
    f"{ADD} {GROUP} --traffic-duration=SHORT": [],
    f"{ADD} {GROUP} --balancing-mod=RATE --max-rate-per-endpoint=1": ["did you mean"],
    f"{ADD} --network-endpoint-group=g --network-endpoint-group-zone=z --max-rate-per-instance=1": [
        "use `--max-rate-per-endpoint`"
    ],
    # An edit is refused only where the script has made all that it meets
    f"{HOSTED}; {UNHOST}=b.test": ['no host rule has "b.test"'],
    f"{MATCHER}=a --new-hosts=a.test; {UNHOST}=b.test": [],
    f"{C} url-maps describe m || {MAP}; {UNHOST}=b.test": [],
    f'{MAP}; if [ "$A" ]; then {UNHOST}=b.test; fi': [],
    f'{MAP}; [ "$A" ] && {MATCHER}=b --new-hosts=b.test; {UNHOST}=b.test {ORPHAN}': [],
    f"{IMPORT} <<E || true\n{YAML}\nE\n{UNHOST}=b.test": ['no host rule has "b.test"'],
    f"{HOST_RULE}=a --hosts=a.test": [],
    f"{HOSTED}; {UNHOST}=$H; {HOST_RULE}=b --hosts=b.test": [],
    f"{HOSTED}; {UNHOST}=$H; {C} url-maps remove-path-matcher m --path-matcher-name=a": [],
    f"{HOSTED}; {C} url-maps remove-path-matcher m --path-matcher-name=$M; {UNHOST}=b.test": [],
    f"{RATED}; {CHANGE} --max-rate=1 $MORE": [],
    f"{C} url-maps set-default-service m --default-service=a; {UNHOST}=b.test": [],
    f"case $1 in a) {MAP};; b) true;; esac; case $1 in a|b) {UNHOST}=b.test;; esac": [],
    f"if [ $A ]; then {MAP}; {UNHOST}=b.test; fi": ['no host rule has "b.test"'],
    f"{HOSTED}; {HOST_RULE}=$M --hosts=b.test; {UNHOST}=a.test": [],
    f"{HOSTED}; {HOST_RULE}=$M --hosts=b.test; {UNHOST}=a.test {ORPHAN}; {UNHOST}=c.test": [],
    f"{HOSTED}; {HOST_RULE}=$M --hosts=b.test; {UNHOST}=a.test; {UNHOST}=c.test": ['"c.test"'],
    f"{MAP} || true; {HOST_RULE}=a --hosts=a.test; {MATCHER}=a --new-hosts=b.test": [],
    f"{MAP}; {HOST_RULE}=$M --hosts=a.test; {MATCHER}=a --new-hosts=b.test": [],
    f"{HOSTED} --path-rules=$RULES; {UNHOST}=a.test {ORPHAN}": [],
    f'if [ "$A" ]; then echo "a: 1" > m; else echo "b: 2" > m; fi; {IMPORT} --source=m': [
        '"a"',
        '"b"',
    ],
    f"{HOSTED}; {HOST_RULE}=a --hosts=a.test,b.test || true": [],
    f"{HOSTED}; {C} url-maps list | grep a || {HOST_RULE}=a --hosts=a.test": [],
    f"{HOSTED}; {HOST_RULE}=a --hosts=b.test; {HOST_RULE}=a --hosts=b.test": ['"b.test"'],
    f"{HOSTED}; {HOST_RULE}=a --hosts=b.test || {HOST_RULE}=a --hosts=b.test": [],
    f"{HOSTED}; for i in 1 2; do {HOST_RULE}=a --hosts=b.test; done": [],
    f"{HOSTED},$MORE; {UNHOST}=a.test {ORPHAN}": ['also removes "$MORE"'],
    f"{HOSTED} --path-rules=$PATH=a,/b=c,/b=d": ['a later item for "/b"'],
    f"{HOSTED}\n{IMPORT} <<E\n{YAML}\nE": ["a later import undoes"],
    f'{HOSTED}\n{IMPORT} --source="$FILE"': [],
    "gcloud network-services meshes import m --location=global <<E\nname: other\nE": [],
    # curl
    f"curl -X PATCH {API}/queues/q -d'{TOO_FAST}'": ["«900»"],
    f"curl -X PATCH {API}/queues/q --data='{{\"a=b\": 1}}'": ['"a=b"'],
    f"curl -X PATCH $BASE/locations/l/queues/q -d '{TOO_FAST}'": ["«900»"],
    f"curl -X PATCH $BASE/queues/q -d '{TOO_FAST}'": [],
    f"curl -X PATCH a.test/locations/l/queues/q -d '{TOO_FAST}'": [],
    f"curl -X PATCH {API}/queues/q/tasks/t -d '{TOO_FAST}'": [],
    f"curl -H 'Referer: {API}/queues/q' -X PATCH a.test -d '{TOO_FAST}'": [],
    f"curl -X PATCH {API}/queues/q -d \"{{rateLimits: {{'maxDispatchesPerSecond': 900}}}}\"": [
        "«900»"
    ],
    f"curl -X PATCH {API}/queues/q -d '{{\"rateLimits\": '": ["not valid JSON"],
    f"curl -X PATCH {API}/queues/q -d 'rateLimits: {{}}'": ["not valid JSON"],
    f"curl -X PATCH {API}/queues/q -d '[1]'": ["a mapping"],
    f"curl -X PATCH {API}/queues/q -d ' '": [],
    f"curl -X PATCH '{API}/queues/q?updateMask=retryConfig' -d '{TOO_FAST}'": ["«900»"],
    f"curl -X PATCH '{API}/queues/q?updateMask=a=b?c' -d '{{}}'": ['names "a=b?c"'],
    f'curl -X PATCH {API}/queues/q -d \'{{"retryConfig": {{"maxAttempts": 010}}}}\' -X': [],
    f"curl -X PATCH '{API}/queues/q?updateMask=retryConfig' -d '{{\"rateLimits\": null}}'": [],
    f"curl -X PATCH '{API}/queues/q?updateMask=retryConfig' -d '{{}}'": [],
    f'QUEUES delete q; curl {API}/queues -d \'{{"name": "{API[37:]}/queues/q"}}\'': [
        "created after it is deleted"
    ],
    f"QUEUES delete q; curl -X PATCH {API}/queues/q -d '{{}}'": [],
    # The order of a queue's commands
    f'QUEUES delete "$A"; {CREATE}': [],
    f"{C} url-maps delete q; {CREATE}": [],
    f"{C} url-maps delete m; {MAP}": [],
    f'QUEUES create "$A"; {REROUTE}': ["changes while it is running"],
    f"QUEUES pause other; {REROUTE}": ["warning: the HTTP routing...while it is running"],
    f'{PAUSE}; QUEUES update "$Q" --http-uri-override=host:a.test; sleep 60; {RESUME}': [],
    f'if [ "$A" ]; then {CREATE}; fi; {REROUTE}; {PAUSE}': ["warning: ...while it is running"],
    f'if [ "$A" ]; then {CREATE}; fi; {REROUTE}; {RESUME}': ["note: ...while it is running"],
    f"{PAUSE}; {REROUTE}; {UPDATE} --max-attempts=50; sleep 60; {RESUME}": [],
    f'QUEUES pause "$Q"; QUEUES update "$Q" --http-uri-override=host:a; sleep 1 $T; {RESUME}': [],
    f"{PAUSE}; {REROUTE}; sleep 60; {RESUME}{f'; {UPDATE} --max-doublings=1' * 45}": [],
    f'{PAUSE}; QUEUES update "$Q" --http-uri-override=host:a; {C} url-maps delete m': ["never"],
    f"{PAUSE} --location=a; {REROUTE} --location=b; sleep 60; {RESUME}": ["while it is running"],
    f"{PAUSE}; {REROUTE} --location=b; {RESUME} --location=a; sleep 60; {RESUME}": [],
    f"case $1 in a) {PAUSE};; b) {REROUTE};; c) {RESUME};; esac": ["note: ...while it is running"],
    f"{PAUSE}{f'; {UPDATE} --max-doublings=1; {UPDATE} --max-doublings=2' * 15}; {REROUTE}; "
    f"sleep 60; {RESUME}{f'; {UPDATE} --max-doublings=1' * 20}": [],
    f"{PAUSE}; {REROUTE}; sleep 20 20; {RESUME}": ["resumed 40 s after"],
    f'if [ "$A" ]; then {PAUSE}; fi; {REROUTE}; sleep 60; {RESUME}': [],
    # Text that no command takes
    "cat > a.txt <<E\nrate: 1\nE\ncat > queue.yaml <<E\nqueue:\n- name: a\n rate: 5/s\nE": [
        "not valid YAML"
    ],
    f"cat > notes <<E\n{YAML}\n]\nE": [],
    f"{IMPORT} <<E\n{YAML}\ndescription: $A\n]\nE": ["not valid YAML"],
    f"{IMPORT} <<E\n{YAML}\ndescription: $A\n$B]\n]\nE": [],
}


@pytest.mark.parametrize("text", SAID)
def test_what_is_said_of_a_script(script, text):
    lines = script(text).path.joinpath("run.sh").read_text().splitlines()
    said = [
        "{severity}: {message}; {label}; {help} «{0}»".format(
            lines[each["line"] - 1][each["column"] - 1 : each["end_column"] - 1], **each
        )
        for each in script.findings()
        if each["severity"] != "note" or each["rule"] in NOTES
    ]
    assert len(said) == len(SAID[text]), said
    assert all(map(has, said, SAID[text])), said


@pytest.mark.parametrize(
    ("text", "has_fix"),
    [
        (f"{CREATE} --max-atempts=30", True),
        (f"{CREATE} --max-atempts=30 --max-attempts=30", False),
        (f'{CREATE} --max-"at"empts=30', False),
    ],
)
def test_a_misspelt_flag_has_an_unsafe_fix_if_renaming_it_is_enough(script, text, has_fix):
    assert script(text).run("check", "--fix").code == 1
    assert (script.run("check", "--fix", "--unsafe-fixes").code == 0) == has_fix


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        (f"ssh host '{CREATE}'", True),
        (f"remote '{CREATE}'", True),
        (f"log_info '{CREATE}'", False),
        ("remote 'gcloud tasks queues list'", False),
        ("remote 'tasks queues create q'", False),
    ],
)
def test_a_command_in_a_string_is_named_unless_it_is_only_printed(script, text, is_named):
    out = script(f"QUEUES create other\n{text}").run("check").out
    assert ("the command at run.sh:2" in out) == is_named
