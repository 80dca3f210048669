"""Go to definition, and hover."""

import re
import shlex
import shutil

import pytest
from lsprotocol import types

from tests.editor.editor import CURSOR, at, in_editor
from tests.editor.samples import QUEUE, QUEUE_YAML, SERVICES, URL_MAP
from tests.support import ROOT

pytestmark = in_editor


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("main\npathMatchers", [("map.yaml", 7)]),
        ("orders, weight", [("services.yaml", 4)]),
        ("web\nhostRules", [("services.yaml", 1)]),
        ("web, weight", [("services.yaml", 1)]),
        ("www.example.com", []),
        ("shop", []),
    ],
)
async def test_definition(editor, repo, words, expected):
    repo.write({"services.yaml": SERVICES})
    url_map = await editor.open("map.yaml", at(URL_MAP, words))
    assert await url_map.definitions() == [(str(repo.path / name), n) for name, n in expected]


@pytest.mark.parametrize(
    ("rule", "is_on_it"),
    [
        ("{‸pathMatcher:  main }", True),
        ("{pathMatcher‸:  main }", True),
        ("{pathMatcher: ‸ main }", False),
        ("{pathMatcher:  ‸main }", True),
        ("{pathMatcher:  main‸ }", True),
        ("{pathMatcher:  main ‸}", False),
    ],
)
async def test_the_cursor_is_on_a_key_or_value_up_to_both_its_ends(editor, rule, is_on_it):
    text = f"name: m\nhostRules: [{rule}]\npathMatchers: [{{name: main}}]\n"
    assert len(await (await editor.open("map.yaml", text)).definitions()) == is_on_it


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("first", ["", "# Site\n"])
async def test_the_cursor_counts_utf16_and_a_byte_order_mark(editor, mark, first):
    text = "{description: 😀, hostRules: [{pathMatcher:  %s }], pathMatchers: [{name: main}]}"
    url_map, found = editor.buffer("map.yaml"), []
    for word in ("‸main", "main‸", "‸ main", "main ‸"):
        found += [len(await (await url_map.type(mark + first + text % word)).definitions())]
    assert found == [1, 1, 0, 0]


@pytest.mark.parametrize(("line", "character"), [(1, 999), (2, 0), (99, 0)])
async def test_a_cursor_past_the_end_is_at_the_end(editor, line, character):
    text = "pathMatchers: []\ndefaultService: global/backendServices/web"
    await editor.open("services.yaml", SERVICES)
    url_map = await editor.open("map.yaml", text)
    url_map.cursor = types.Position(line, character)
    assert len(await url_map.definitions()) == 1


async def test_a_resources_own_name_leads_nowhere(editor, repo):
    repo.write({"services.yaml": SERVICES})
    text = f"name: {CURSOR}web\ndefaultService: web\npathMatchers: []\n"
    assert await (await editor.open("map.yaml", text)).definitions() == []


async def test_a_resource_named_only_by_its_link_is_found(editor, repo):
    repo.write({"web.yaml": "kind: compute#backendService\nselfLink: global/backendServices/web"})
    url_map = await editor.open("map.yaml", at(URL_MAP, "web, weight"))
    assert await url_map.definitions() == [(str(repo.path / "web.yaml"), 1)]


async def test_definition_takes_the_nearest_twin_or_all_of_a_tie(editor, repo):
    repo.write({"staging/services.yaml": SERVICES, "production/services.yaml": SERVICES})
    twins = [(str(repo.path / env / "services.yaml"), 4) for env in ("production", "staging")]
    text = at(URL_MAP, "orders, weight")
    assert await (await editor.open("staging/map.yaml", text)).definitions() == twins[1:]
    assert await (await editor.open("map.yaml", text)).definitions() == twins


async def test_definition_goes_into_unsaved_text(editor, repo):
    repo.write({"services.yaml": SERVICES})
    await editor.open("services.yaml", f"# One\n# Two\n{SERVICES}")
    url_map = await editor.open("map.yaml", at(URL_MAP, "orders, weight"))
    assert await url_map.definitions() == [(str(repo.path / "services.yaml"), 6)]


@pytest.mark.parametrize(("name", "text"), [("queue.yaml", QUEUE_YAML), ("mail.json", QUEUE)])
async def test_hover_on_a_queue_is_its_dry_run(editor, repo, monkeypatch, name, text):
    repo.write({name: text})
    queue = await editor.open(name, at(text, "retry_parameters" if "yaml" in name else "maxAtt"))
    monkeypatch.chdir(repo.path.parent)
    printed = repo.run("dry-run", repo.path, "--queue", "mail").out
    assert await queue.hover() == f"```text\n{printed}```"


async def test_hover_picks_the_queue_under_the_cursor(editor):
    text = QUEUE_YAML + "- name: reports\n  rate: 1/m\n"
    assert "reports" in await (await editor.open("queue.yaml", at(text, "1/m"))).hover()
    assert "reports" not in await (await editor.open("b/queue.yaml", at(text, "5/s"))).hover()


@pytest.mark.parametrize(
    ("words", "said", "backends"),
    [
        ("exactMatch", ['x-tier is "gold"', "90% orders, 10% web", "timeout 5"], ["orders", "web"]),
        ("web\n  routeRules", ["what no rule takes", "=> web"], ["web"]),
        ("web\nhostRules", ["hosts that no host rule lists", "=> web"], ["web"]),
    ],
)
async def test_hover_on_a_route_gives_a_command_that_reaches_it(
    editor, repo, words, said, backends
):
    twin = URL_MAP.replace("web", "cart")
    neighbour = "---\n" + twin.replace("shop", "outlet")
    repo.write({"the map.yaml": URL_MAP + neighbour, "other/map.yaml": twin})
    shown = await (await editor.open("the map.yaml", at(URL_MAP, words) + neighbour)).hover()
    assert [phrase for phrase in said if phrase not in shown] == []
    _, *arguments = shlex.split(shown.splitlines()[-2])
    assert [backend["name"] for backend in repo.json(*arguments)["backends"]] == backends


async def test_hover_on_a_host_rule_lists_its_routes_in_order(editor):
    shown = await (await editor.open("map.yaml", at(URL_MAP, "www"))).hover()
    assert shown.index("rule 10") < shown.index("otherwise => web")


def with_rules(rules):
    """A map whose one path matcher has these."""
    return URL_MAP.partition("  routeRules")[0] + f"  {rules}\n"


def paths(amount):
    return ", ".join(f"/p{number:02}" for number in range(amount))


@pytest.mark.parametrize(
    ("rules", "title", "takes"),
    [
        ("routeRules: [{‸priority: 1, service: a}]", "route rule 1", "any request"),
        ("pathRules: [{‸paths: [/a, /b/*], service: a}]", "path rule /a, ...", "/a /b/*"),
        (
            "routeRules: [{‸priority: 1, matchRules: [{prefixMatch: /a}], service: a}]",
            "route rule 1",
            "prefix /a",
        ),
    ],
)
async def test_hover_on_a_rule_says_what_it_takes(editor, rules, title, takes):
    shown = await (await editor.open("-map.yaml", with_rules(rules))).hover()
    assert " ".join(shown.split()).startswith(
        f'```text {title} of path matcher "main" takes {takes} => a '
        "A request that gets here: trafficlint dry-run ./-map.yaml --url http://www.example.com/"
    )


@pytest.mark.parametrize(
    ("amount", "words", "said"),
    [
        (15, "paths", []),
        (16, "paths", ["and 1 more"]),
        (15, "www", []),
        (16, "www", ["and 1 more match"]),
    ],
)
async def test_hover_lists_fifteen_matches_and_counts_the_rest(editor, amount, words, said):
    text = with_rules(f"pathRules: [{{paths: [{paths(amount)}], service: a}}]")
    shown = await (await editor.open("map.yaml", at(text, words))).hover()
    assert len({*re.findall(r"/p\d\d", shown)}) == 15
    assert re.findall(r"and \d+ more.*", shown) == said


async def test_hover_shows_three_of_the_queues_that_a_loop_makes(editor):
    loop = f"for q in a b c d e; do\n  gcloud tasks queues {CURSOR}create $q\ndone\n"
    shown = await (await editor.open("queues.sh", loop + "gcloud tasks queues create f\n")).hover()
    assert re.findall(r'[Qq]ueue "?(\w)\b', shown) == ["a", "b", "c"]
    assert shown.endswith("\n\nand 2 more from the same text\n```")


async def test_hover_picks_one_of_two_queues_on_a_line(editor):
    text = f"queue: [{{name: mail, rate: 1/s}}, {{name: {CURSOR}reports, rate: 1/s}}]"
    assert "mail" not in await (await editor.open("queue.yaml", text)).hover()


async def test_hover_on_a_map_with_no_name_does_not_name_it(editor):
    nameless = URL_MAP.removeprefix("name: shop\n")
    url_map = await editor.open("map.yaml", f"{at(nameless, 'exactMatch')}---\n{URL_MAP}")
    assert "dry-run map.yaml --url" in await url_map.hover()


async def test_hover_at_the_very_start_is_on_no_route(editor):
    assert await (await editor.open("map.yaml", CURSOR + URL_MAP)).hover() is None


async def test_hover_on_a_route_of_two_meshes_shows_it_once(editor):
    home = "projects/p/locations/global"
    text = (
        f"name: {home}/httpRoutes/r\nmeshes: [{home}/meshes/a, {home}/meshes/b]\n"
        f"hostnames: [a.test]\nrules: [{{{CURSOR}action: {{destinations: [{{serviceName: s}}]}}}}]"
    )
    assert (await (await editor.open("route.yaml", text)).hover()).count("=> s") == 1


async def test_hover_owns_up_to_a_route_that_nothing_reaches(editor):
    rule = "  - priority: 20\n    matchRules: [{prefixMatch: /a}]\n    service: %s\n"
    text = URL_MAP + rule % "first" + rule.replace("20", "30") % "second"
    shown = await (await editor.open("map.yaml", at(text, "priority: 30"))).hover()
    assert "No request was found" in shown


async def test_hover_keeps_a_users_value_as_text(editor):
    text = URL_MAP.replace("gold", '"```\\e[31m![x](https://example.com)"')
    shown = await (await editor.open("map.yaml", at(text, "exactMatch"))).hover()
    assert shown.startswith("````text\n")
    assert shown.count("````") == 2
    assert "\x1b" not in shown


async def test_definition_along_a_chain(editor, repo):
    shutil.copytree(ROOT / "fixtures" / "shop" / "mesh", repo.path, dirs_exist_ok=True)
    for name, words, target, first_line in [
        ("frontend.yaml", "targetGrpcProxies", "frontend.yaml", "name: shop-mesh"),
        ("frontend.yaml", "urlMaps", "url-map.yaml", "name: shop-mesh"),
        ("services.yaml", "healthChecks/grpc", "services.yaml", "name: grpc"),
    ]:
        text = (repo.path / name).read_text().replace(words, CURSOR + words, 1)
        buffer = await editor.open(name, text)
        ((path, line),) = await buffer.definitions()
        assert path == str(repo.path / target)
        assert (repo.path / target).read_text().splitlines()[line - 1] == first_line
        buffer.close()
