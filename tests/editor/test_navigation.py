"""Go to definition, and hover."""

import shlex
import shutil

import pytest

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
