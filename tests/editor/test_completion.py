import pytest
from lsprotocol.types import CompletionItemKind

from tests.data.test_connector import compute
from tests.editor.editor import CURSOR, in_editor

pytestmark = in_editor
MAP = "name: shop\ndefaultService: global/backendServices/web\n"
SERVICE = "name: web\nloadBalancingScheme: INTERNAL_MANAGED\n"
OBJECT = compute("BackendService", "web", "")
QUEUE = '{\n  "name": "projects/p/locations/l/queues/q",\n'


# `typed|accepted` stands for the text at the cursor before and after.
@pytest.mark.parametrize(
    ("name", "head", "change", "tail"),
    [
        ("map.yaml", MAP, "host|hostRules:", "\n"),
        ("map.yaml", MAP, "|description: ", ""),
        ("map.yaml", MAP + "hostRules:\n- hosts: [a]\n  ", "pa|pathMatcher: ", "\n- hosts: [b]\n"),
        ("map.yaml", MAP + "hostRules:\n- ", "|hosts:", "\n"),
        ("map.yaml", MAP + "hostRules:\n- ", "ho|hosts", ": [a]\n"),
        ("map.yaml", MAP + "hostRules: [{hosts: [a], ", "p|pathMatcher: ", ""),
        ("map.yaml", MAP + "defaultUrlRedirect:\n  redirectResponseCode: ", "F|FOUND", "\n"),
        ("map.yaml", MAP + "defaultUrlRedirect:\n  httpsRedirect: ", "|true", "\n"),
        ("web.yaml", SERVICE + "description: 😀\nprotocol: ", "|GRPC", "\n"),
        ("web.yaml", SERVICE + "protocol: ", "'GR|'GRPC'", "\n"),
        ("web.yaml", f"{MAP}---\n{SERVICE}", "local|localityLbPolicy: ", "\n"),
        ("web.yaml", SERVICE + "protocol:\n  ", "GR|GRPC", "\n"),
        ("map.yaml", "", "desc|description: ", "\n" + MAP),
        ("map.yaml", MAP + "description: a]\nhostRules: [{hosts: [a], ", "p|pathMatcher: ", ""),
        ("map.yaml", MAP + "hostRules: [{", "ho|hosts", ": [a"),
        ("map.yaml", "hostRules:\n- ", "ho|hosts:", "\n" + MAP),
        ("map.yaml", "", "te|tests", "  : a\n" + MAP),
        ("list.yaml", "- {name: shop, pathMatchers: [], ", "|description: ", "}"),
        ("object.yaml", OBJECT + "  ", "health|healthChecks:", "\n"),
        ("object.yaml", OBJECT + "  protocol: ", "GR|GRPC", "\n"),
        ("queue.yaml", "queue:\n- name: a\n  ", "ra|rate: ", "\n"),
        ("queue.yaml", "queue:\n- name: a\n  mode: ", "|pull", "\n"),
        ("queue.yaml", "queue:\n- name: a\n  retry_parameters:\n    ", "|max_doublings: ", "\n"),
        ("mail.json", QUEUE + "  ", '"ra"|"rateLimits": ', "\n}"),
        ("mail.json", QUEUE + "  ", '|"rateLimits": ', '\n  "state": "RUNNING"\n}'),
        ("mail.json", "{", '|"rateLimits": ', QUEUE[1:-2] + "}"),
        ("mail.json", "{\n", '"ra"|"rateLimits"', ": {}," + QUEUE[1:-2] + "}"),
        ("mail.json", QUEUE[:-2] + "\n", '|"rateLimits": ', "\n}"),
        ("mail.json", '{"httpTarget": {"httpMethod":\n', '|"PUT"', "}," + QUEUE[1:-2] + "}"),
        ("mail.json", QUEUE + '  "retryConfig": {', '"max|"maxAttempts": ', ""),
        ("mail.json", QUEUE + '  "retry_config": {', '"max|"max_attempts": ', "}}"),
        ("mail.json", QUEUE + '  "httpTarget": {"httpMethod": ', '|"PUT"', "}}"),
    ],
)
async def test_offers(editor, name, head, change, tail):
    typed, accepted = change.split("|")
    closing = '"' * (typed.count('"') == 2)
    buffer = editor.buffer(name)
    await buffer.type(head + typed.removesuffix(closing) + CURSOR + closing + tail)
    assert head + accepted + tail in (await buffer.completions()).values()


async def test_leaves_out_keys_that_are_set_or_output_only(editor):
    offered = await (await editor.open("map.yaml", MAP + CURSOR)).completions()
    assert "pathMatchers" in offered
    assert not offered.keys() & {"name", "defaultService", "selfLink", "creationTimestamp"}


async def test_the_whole_word_under_the_cursor_is_replaced(editor):
    service = await editor.open("web.yaml", f"{SERVICE}protocol: G{CURSOR}XXX # why\n")
    assert (await service.completions())["GRPC"] == f"{SERVICE}protocol: GRPC # why\n"


@pytest.mark.parametrize(
    ("line", "label", "kind", "detail"),
    [
        ("", "timeoutSec", "Property", "integer"),
        ("enableCDN: ", "true", "EnumMember", None),
        ("localityLbPolicy: ", "MAGLEV", "EnumMember", None),
    ],
)
async def test_an_item_says_what_it_is(editor, line, label, kind, detail):
    items = await (await editor.open("web.yaml", SERVICE + line + CURSOR)).completion_items()
    assert (items[label].kind, items[label].detail) == (CompletionItemKind[kind], detail)
    assert items[label].documentation != ""
    assert "INVALID_LB_POLICY" not in items


async def test_a_key_comes_with_its_description(editor):
    items = await (
        await editor.open("a.yaml", f"trafficlint: 1\nexpect:\n- {CURSOR}")
    ).completion_items()
    assert items["url"].documentation


CREATE = "gcloud compute backend-services create web --global"


async def test_completes_a_flags_value_in_a_pipeline(editor):
    text = f"jobs:\n  a:\n    runs-on: x\n    steps:\n    - run: {CREATE} --protocol=GR{CURSOR}\n"
    assert "GRPC" in await (await editor.open(".github/workflows/a.yml", text)).completions()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deploy.sh", f"{CREATE} --enable-cdn‸"),
        ("deploy.sh", f"{CREATE} --protocol=HT‸$REST"),
        ("deploy.sh", f"{CREATE} --protocol=${{START}}TP‸"),
        ("deploy.sh", f"{MAP}‸"),
        ("map.yaml", f"{MAP}hostRules:\n  ‸"),
        ("map.yaml", f"{MAP}defaultRouteAction: ‸"),
        ("map.yaml", f"{MAP}colour:\n  ‸"),
        ("web.yaml", f"{SERVICE}enableCDN: '‸'"),
    ],
)
async def test_offers_nothing_where_no_word_fits(editor, name, text):
    assert await (await editor.open(name, text)).completions() == {}


@pytest.mark.parametrize("line", ["description: ", "# ", "description: |\n  ", "hostRules: 7 "])
async def test_offers_nothing_in_free_text(editor, line):
    assert await (await editor.open("map.yaml", MAP + line + CURSOR)).completions() == {}
