"""What a Compute command makes, beside the same resource as the API takes it."""

import pytest

SERVICE = "backend-services create x --global"
REGIONAL = "backend-services create x --region=r"
UPDATE = "backend-services update x --global"
GROUP = "--instance-group=g --instance-group-zone=a"
ADD = f"backend-services add-backend x --global {GROUP}"
CHANGE = f"backend-services update-backend x --global {GROUP}"
ENDPOINTS = "backend-services add-backend x --global --network-endpoint-group=g"
RULE = "forwarding-rules create x"
PROXY = f"{RULE} --global --target-http-proxy=p"
MESH = "--load-balancing-scheme=INTERNAL_SELF_MANAGED"
INTERNAL = "--load-balancing-scheme=INTERNAL"
NEG = "network-endpoint-groups create x"
MAP = "url-maps create x --default-service=web"
MATCHER = "url-maps add-path-matcher x --default-service=api --path-matcher-name"
HOSTED = f"{MAP}; {MATCHER}=a --new-hosts=a.test,b.test"
ORPHAN = "--delete-orphaned-path-matcher"

LINK = "group: zones/a/instanceGroups/g"
RATED = f"{SERVICE}; {ADD} --balancing-mode=RATE --max-rate=5"
BUSY = f"{SERVICE}; {ADD} --balancing-mode=UTILIZATION --max-utilization=0.5 --max-rate=5"
TO_PROXY = "target: global/targetHttpProxies/p"


def script(commands):
    return "".join(f"gcloud compute {command}\n" for command in commands.split("; "))


FIELDS = {
    "backendService": {
        f"{SERVICE} --timeout=1h1m --protocol=https": (
            "timeoutSec: 3660, protocol: HTTPS, portName: https"
        ),
        f"{SERVICE} --protocol=SSL --port-name=p": "protocol: SSL, portName: p",
        f"{SERVICE} --cache-mode=force-cache-all": (
            "enableCDN: true, cdnPolicy: {cacheMode: FORCE_CACHE_ALL}"
        ),
        f"{SERVICE} --network=n": "protocol: HTTP",
        f"{REGIONAL} --enable-cdn": "region: r, protocol: TCP",
        f"{REGIONAL} --protocol=SSL": "region: r, protocol: SSL",
        f"{REGIONAL} --cache-mode=cache-all-static": (
            "region: r, protocol: TCP, cdnPolicy: {cacheMode: CACHE_ALL_STATIC}"
        ),
        f"{SERVICE} --custom-request-header=a:b --custom-request-header=c:d": (
            "customRequestHeaders: ['a:b', 'c:d']"
        ),
        f"{SERVICE} --health-checks=^:^a:b^c": (
            "healthChecks: [global/healthChecks/a, global/healthChecks/b^c]"
        ),
        f"{SERVICE}; {ADD}; {UPDATE} --timeout=5": f"timeoutSec: 5, backends: [{{{LINK}}}]",
        f"{SERVICE} --protocol=GRPC": "protocol: GRPC",
        f"{SERVICE} --iap=enabled": "iap: {enabled: true}",
        f"{SERVICE} --iap=enabled; {UPDATE} --iap=disabled": "iap: {enabled: false}",
        f"{SERVICE} --health-checks=^:^a:b": (
            "healthChecks: [global/healthChecks/a, global/healthChecks/b]"
        ),
        f"{SERVICE} --health-checks=a --health-checks-region=r": (
            "healthChecks: [regions/r/healthChecks/a]"
        ),
        f"{SERVICE} --custom-request-header=a:b; {UPDATE} --no-custom-request-headers": (
            "protocol: HTTP"
        ),
        f"{SERVICE} --enable-cdn; {UPDATE} --no-enable-cdn": "enableCDN: false",
        f"{SERVICE} {MESH} --max-stream-duration=1m": (
            "loadBalancingScheme: INTERNAL_SELF_MANAGED, maxStreamDuration: {seconds: 60}"
        ),
        f"{SERVICE} {MESH} --session-affinity=HTTP_COOKIE --affinity-cookie-name=c": (
            "loadBalancingScheme: INTERNAL_SELF_MANAGED, sessionAffinity: HTTP_COOKIE, "
            "consistentHash: {httpCookie: {name: c}}"
        ),
        f"{RATED}; {CHANGE} --capacity-scaler=0.5": (
            f"backends: [{{{LINK}, balancingMode: RATE, maxRate: 5, capacityScaler: 0.5}}]"
        ),
        f"{RATED}; {CHANGE} --max-rate-per-instance=2": (
            f"backends: [{{{LINK}, balancingMode: RATE, maxRatePerInstance: 2}}]"
        ),
        f"{RATED}; {CHANGE} --balancing-mode=UTILIZATION": (
            f"backends: [{{{LINK}, balancingMode: UTILIZATION, maxRate: 5}}]"
        ),
        f"{RATED}; {CHANGE} --balancing-mode=CONNECTION": (
            f"backends: [{{{LINK}, balancingMode: CONNECTION}}]"
        ),
        f"{BUSY}; {CHANGE} --balancing-mode=RATE": (
            f"backends: [{{{LINK}, balancingMode: RATE, maxRate: 5}}]"
        ),
        f"{SERVICE}; {ADD}; {ADD}2; backend-services remove-backend x --global {GROUP}2": (
            f"backends: [{{{LINK}}}]"
        ),
    },
    "healthCheck": {
        "health-checks create tcp x": "type: TCP, tcpHealthCheck: {port: 80}",
        "health-checks create https x": "type: HTTPS, httpsHealthCheck: {port: 80}",
        "health-checks create tcp x --port=1 --port-name=a": "type: TCP, tcpHealthCheck: {port: 1}",
        "health-checks create tcp x --port-name=a": (
            "type: TCP, tcpHealthCheck: {portName: a, portSpecification: USE_NAMED_PORT}"
        ),
        "health-checks create grpc-with-tls x --use-serving-port": (
            "type: GRPC_WITH_TLS, grpcTlsHealthCheck: {portSpecification: USE_SERVING_PORT}"
        ),
        "health-checks create tcp x --port=1; health-checks update tcp x --timeout=2": (
            "type: TCP, timeoutSec: 2, tcpHealthCheck: {port: 1}"
        ),
        "health-checks create tcp x --port=1; health-checks update tcp x --use-serving-port": (
            "type: TCP, tcpHealthCheck: {portSpecification: USE_SERVING_PORT}"
        ),
    },
    "forwardingRule": {
        f"{RULE} --global --target-grpc-proxy=p --port-range=80-80": (
            "target: global/targetGrpcProxies/p, portRange: 80-80"
        ),
        f"{PROXY} --ports=81,80": f"{TO_PROXY}, portRange: 80-81",
        f"{PROXY} --ports=80-90,82-83,91": f"{TO_PROXY}, portRange: 80-91",
        f"{PROXY} --ports=80-90,82-83": f"{TO_PROXY}, portRange: 80-90",
        f"{PROXY} --ports=80 --address=10.0.0.1": (
            f"{TO_PROXY}, portRange: '80', IPAddress: 10.0.0.1"
        ),
        f"{PROXY} --ports=80 --address=ip": (
            f"{TO_PROXY}, portRange: '80', IPAddress: global/addresses/ip"
        ),
        f"{PROXY} --ports=80; forwarding-rules set-target x --global --target-tcp-proxy=t": (
            "target: global/targetTcpProxies/t, portRange: '80'"
        ),
        f"{PROXY} --ports=80; forwarding-rules update x --global --allow-global-access": (
            f"{TO_PROXY}, portRange: '80', allowGlobalAccess: true"
        ),
    },
    "networkEndpointGroup": {
        f"{NEG} --region=r --network-endpoint-type=serverless --app-engine-app": (
            "region: r, networkEndpointType: SERVERLESS, appEngine: {}"
        ),
    },
    "targetHttpProxy": {
        "target-http-proxies create x --region=r --url-map=m": (
            "region: r, urlMap: regions/r/urlMaps/m"
        ),
    },
    "targetGrpcProxy": {
        "target-grpc-proxies create x --url-map=m --validate-for-proxyless": (
            "urlMap: global/urlMaps/m, validateForProxyless: true"
        ),
    },
}


@pytest.mark.parametrize(
    ("kind", "commands"), [(kind, commands) for kind in FIELDS for commands in FIELDS[kind]]
)
def test_a_command_makes_what_the_api_file_says(repo, kind, commands):
    fields = f"{{kind: compute#{kind}, name: x, {FIELDS[kind][commands]}}}"
    repo.write({"run.sh": script(commands), "api.yaml": fields})
    answer = repo.json("diff", "api.yaml", "run.sh")
    assert [each["summary"] for each in answer["changes"]] == []
    # A script that adds no backend may leave that to another.
    assert {each["after"] for each in answer["undecided"]} <= {"backends added elsewhere"}
    assert answer["compared"] == 1


LOADERS = ("invalid-flag", "conflicting-flags", "ignored-flag", "refused-edit", "implied-scope")
ALSO = ("shared-host-rule", "default-check-port", "out-of-range")
PERCENT = f"{SERVICE} {MESH} --outlier-detection-enforcing-success-rate"
MANAGED = f"{REGIONAL} --load-balancing-scheme=INTERNAL_MANAGED"
# The words that the one finding about the command line must hold. None if gcloud takes it.
VERDICTS = {
    f"{PERCENT}=100": None,
    f"{PERCENT}=101": "error: `--outlier-detection-enforcing-success-rate` is 101",
    f"{PERCENT}=$P": None,
    f"{SERVICE} --region=r": "`--region` cannot be used with `--global`",
    f"{SERVICE} --timeout": "`--timeout` has no value",
    f"{SERVICE} --health-checks=a --health-checks=a": None,
    f"{SERVICE} --health-checks=a --health-checks=b": "warning: a later `--health-checks` replaces",
    f"{SERVICE} {INTERNAL} --protocol=TCP": "`--global` cannot be used with the scheme INTERNAL",
    f"{SERVICE} {INTERNAL} --protocol=HTTP": None,
    f"{SERVICE} --protocol=TCP": None,
    f"{SERVICE} --network=n": "drops `--network` from a global service",
    f"{REGIONAL} --compression-mode=AUTOMATIC": "drops `--compression-mode` from a regional",
    f"{REGIONAL} {INTERNAL} --network=n": None,
    f"{REGIONAL} --load-balancing-scheme=$S --network=n": None,
    f"{REGIONAL} $MORE --network=n": None,
    f"{MANAGED} --network=n": "`--network` cannot be used unless the scheme is INTERNAL",
    f"{MANAGED} --health-checks=h": 'warning: gcloud looks for "h" among the global',
    f'{MANAGED} --health-checks="$H"': 'note: gcloud looks for "$H"',
    f"{MANAGED} --health-checks=h --health-checks-region=r": None,
    f"{MANAGED} --health-checks=h --global-health-checks": None,
    f"{MANAGED} --health-checks=regions/r/healthChecks/h": None,
    f"{REGIONAL} {INTERNAL} --health-checks=h": None,
    "backend-services create x": "note: this command has neither `--global` nor `--region`",
    "backend-services create x $MORE": None,
    f"{UPDATE} $MORE": None,
    "target-http-proxies update x --region=r --url-map=m --http-keep-alive-timeout-sec=9": (
        "cannot be used to update a regional proxy"
    ),
    "target-http-proxies update x --url-map=m --http-keep-alive-timeout-sec=9": None,
    "health-checks create https x": "this HTTPS health check probes port 80",
    "health-checks create https x $MORE": None,
    "health-checks create https x --port-name=a": None,
    f"{PROXY}": "a global rule needs `--ports` or `--port-range`",
    f"{PROXY} --ports=80,82": 'one range of ports, and "80,82" has a gap',
    f"{PROXY} --ports=80 {INTERNAL}": "`--global` cannot be used with the scheme INTERNAL",
    f"{PROXY} --ports=80 {MESH} --address=0.0.0.0 --subnet=s": "`--subnet` cannot be used with",
    f"{PROXY} {MESH}": "a global rule needs `--ports`",
    f"{RULE} --global --target-pool=p --ports=80": "`--target-pool` cannot be used with a global",
    f"{RULE} --global --target-google-apis-bundle=all-apis": None,
    f"{RULE} --region=r {INTERNAL} --backend-service=s --port-range=80": "`--port-range` cannot",
    f"{RULE} --region=r --backend-service=s --port-range=80": None,
    f"{RULE} --region=r --target-http-proxy=p --ports=80": 'gcloud looks for "p" among the global',
    f"{RULE} --region=r --target-grpc-proxy=p --ports=80 {MESH}": None,
    f"{RULE} --global --ports=80": "needs `--target-grpc-proxy`, `--target-http-proxy`, "
    "`--target-https-proxy` or 8 more",
    f"{NEG} --region=r --cloud-run-service=s": (
        "default type gce-vm-ip-port needs `--zone`; add `--network-endpoint-type=serverless`"
    ),
    f"{NEG} --region=r": "default type gce-vm-ip-port needs `--zone`; change one",
    f"{NEG} --zone=z --network-endpoint-type=serverless --cloud-run-service=s": (
        "of the type serverless needs `--region`; change one"
    ),
    f"{NEG} --region=r $MORE": None,
    f"{NEG} --region=r --network-endpoint-type=$TYPE": None,
    f"{NEG} --network-endpoint-type=internet-ip-port": None,
    f"{NEG} --region=r --network-endpoint-type=private-service-connect": (
        "needs `--psc-target-service`"
    ),
    f"{ADD} --max-rate-per-endpoint=1": "with `--instance-group`; use `--max-rate-per-instance`",
    f"{ENDPOINTS} --max-rate-per-instance=1": "; use `--max-rate-per-endpoint`",
    f"{ADD} --balancing-mode=CONNECTION --max-rate=1": (
        "in the mode CONNECTION; use `--max-connections`"
    ),
    f"{ADD} --balancing-mode=RATE --max-connections=1": None,
    f"{RATED}; {CHANGE} --max-connections=1": "`--max-connections` cannot be used in the mode RATE",
    f"{RATED}; {CHANGE} --max-rate=1 --max-rate-per-instance=1": "keep one limit",
    f"{RATED} --traffic-duration=LONG": "`--traffic-duration` cannot be used in the mode RATE",
    f"{RATED} --traffic-duration=SHORT": None,
    f"{ENDPOINTS} --network-endpoint-group-zone=z --balancing-mode=UTILIZATION": None,
    f"{ADD} --balancing-mode=IN_FLIGHT --traffic-duration=SHORT": "unless it is LONG",
    f"{ADD} --balancing-mode=IN_FLIGHT --traffic-duration=LONG": None,
    f"{RATED}; {CHANGE}2 --max-rate=1": 'the service has no backend "g" in a2',
    f"{RATED}; {CHANGE}$Z --max-rate=1": None,
    f"{SERVICE}; {ENDPOINTS}; {ENDPOINTS}": None,
    f"{MAP}; {MATCHER}=a --path-rules=/a": 'takes KEY=VALUE items, not "/a"; the keys are paths',
    f"{MAP}; {MATCHER}=a --path-rules=/a:b": "; write /a=b",
    f"{MAP}; {MATCHER}=a --path-rules=/a=b,/a=b,$MORE": None,
    f"{HOSTED}; url-maps remove-host-rule x --host=a.test {ORPHAN}": 'this also removes "b.test"',
    f"{HOSTED}; {MATCHER}=b --existing-host=b.test {ORPHAN}": 'this also moves "a.test"',
    f"{HOSTED}; url-maps remove-host-rule x --host=a.test": (
        'leaves the path matcher "a" with no host'
    ),
    f'{HOSTED},"$H"; url-maps remove-host-rule x --host=c.test': None,
    f'{HOSTED}; url-maps remove-path-matcher x --path-matcher-name="$NAME"': None,
}


@pytest.mark.parametrize("commands", VERDICTS)
def test_what_gcloud_says_to_a_command(repo, commands):
    findings = repo.write({"run.sh": script(commands)}).findings()
    said = [
        f"{each['severity']}: {each['message']}; {each['help']}"
        for each in findings
        if each["rule"] in LOADERS + ALSO
    ]
    words = VERDICTS[commands]
    assert [words in each for each in said] == [True] if words else said == [], said


@pytest.mark.parametrize(
    ("command", "is_reported"),
    [
        (f"alpha compute {SERVICE} --failover-ratio=1", False),
        (f"beta compute {SERVICE} --failover-ratio=1", True),
        (f"beta compute {REGIONAL} --enable-cdn", False),
        ("network-services meshes import m --source=$FILE", True),
        ("network-services meshes import m --source=$FILE --location=global", False),
        ("network-services meshes import m $MORE", False),
        ("network-services meshes delete projects/p/locations/global/meshes/m", False),
    ],
)
def test_other_tracks_and_products(repo, command, is_reported):
    repo.write({"run.sh": f"gcloud {command}\n"})
    assert any(each["rule"] in LOADERS for each in repo.findings()) == is_reported


@pytest.mark.parametrize(
    ("setting", "is_noted"), [("compute/region r", False), ("compute/zone z", True)]
)
def test_a_configured_region_places_a_service(repo, setting, is_noted):
    repo.write({"run.sh": f"gcloud config set {setting}\n" + script("backend-services create x")})
    assert bool(repo.findings(rule="implied-scope")) == is_noted


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [
        ("--url=https://a.test", "this command needs `--queue`"),
        ("--url=https://a.test $MORE", None),
        ("--url=https://a.test id-$N", "this command needs `--queue`"),
        ("--queue=q --url=https://a.test --header=a", "`--header` takes NAME:VALUE"),
        ('--queue=q --url=https://a.test --header="$H"', None),
        ("--queue=q --url=https://a.test --header=Host:a --header=b:c", 'the header "Host"'),
        ("--queue=q --url=https://a.test --body-content=a --body-file=b", "cannot be used with"),
        ("--queue=q --url=https://a.test --oidc-token-audience=a", "needs `--oidc-service-account"),
        ("--queue=q --url=https://a.test --oauth-token-scope=a $MORE", None),
        ("--queue=q --url=https://a.test --method=get --body-content=a", "method GET cannot have"),
        ("a.b --queue=q --url=https://a.test", 'task id "a.b" cannot hold'),
        ("projects/p/locations/l/queues/q/tasks/t --queue=q --url=https://a.test", None),
        ("t --queue=projects/p/locations/l/queues/q --url=https://a.test", None),
    ],
)
def test_creating_a_task(repo, flags, verdict):
    repo.write({"run.sh": f"gcloud tasks create-http-task {flags}\n"})
    said = [each["message"] for each in repo.findings() if each["severity"] != "note"]
    assert [verdict in each for each in said] == [True] if verdict else said == [], said
