import tomllib

import pytest

from tests.editor.editor import CURSOR, edited, in_editor
from tests.editor.samples import CMEK, QUEUE, QUEUE_YAML, URL_MAP

pytestmark = in_editor
MISSPELT = QUEUE_YAML.replace("retry_parameters", f"retry_{CURSOR}paramters")


def waiver(actions):
    (action,) = (action for action in actions if action.title.startswith("Waive"))
    return action


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_a_quick_fix_changes_only_the_mistake(editor, line_end):
    queue = await editor.buffer("queue.yaml").type(f"# 😀\n{MISSPELT}".replace("\n", line_end))
    fix, _ = await queue.actions()
    assert "retry_parameters" in fix.title
    # It guesses, so an editor must not apply it unasked.
    assert not fix.is_preferred
    await queue.apply(fix)
    assert queue.text == f"# 😀\n{QUEUE_YAML}".replace("\n", line_end)
    assert queue.failures == []


async def test_other_lines_offer_nothing(editor):
    queue = await editor.open("queue.yaml", CURSOR + MISSPELT.replace(CURSOR, ""))
    assert await queue.actions() == []


async def test_a_fix_that_would_add_an_error_is_withheld(editor):
    text = QUEUE_YAML.replace("  rate: 5/s\n", f"  rate: 5/s\n  bucket_{CURSOR}sise: many\n")
    queue = await editor.open("queue.yaml", text)
    assert [action.title for action in await queue.actions()] == ["Waive unknown-field here"]


async def test_a_waiver_is_a_comment_that_check_honours(editor, repo):
    queue = await editor.open("queue.yaml", MISSPELT)
    await queue.apply(waiver(await queue.actions()))
    assert "  # trafficlint: ignore[unknown-field]\n  retry_paramters" in queue.text
    assert queue.failures == []
    await queue.save()
    assert repo.failures() == []


async def test_json_is_waived_in_the_configuration(editor, repo):
    repo.write({"cmek.json": CMEK, "mail.json": QUEUE})
    queue = await editor.open("mail.json", QUEUE.replace("mailer", CURSOR + "mailer"))
    ((uri, edits),) = waiver(await queue.actions()).edit.changes.items()
    assert uri == (repo.path / "trafficlint.toml").as_uri()
    assert waiver(await queue.actions()).title.count("trafficlint.toml") == 1
    editor.change_on_disk({"trafficlint.toml": edited("", edits)})
    await queue.comes_to_show()


async def test_a_waiver_keeps_what_is_unsaved_in_the_configuration(editor, repo):
    repo.write({"cmek.json": CMEK, "trafficlint.toml": "# Settings\n"})
    settings = editor.buffer("trafficlint.toml")
    settings.send('# Settings\nproject = "shop"')
    queue = await editor.open("mail.json", QUEUE.replace("mailer", CURSOR + "mailer"))
    edits = waiver(await queue.actions()).edit.changes[settings.uri]
    table = tomllib.loads(edited(settings.text, edits))
    assert (table["project"], len(table["waivers"])) == ("shop", 1)


async def test_a_waiver_that_lands_in_another_file_says_so(editor, repo):
    repo.write({"mail.yaml": QUEUE})
    cmek = await editor.open("cmek.json", CMEK.replace("projects/keys", CURSOR + "projects/keys"))
    action = waiver(await cmek.actions())
    assert action.title == "Waive cmek-routing-override in mail.yaml"
    assert [*action.edit.changes] == [(repo.path / "mail.yaml").as_uri()]


async def test_fix_all_gives_what_check_fix_gives(editor, repo):
    text = URL_MAP.replace("weight: 90", "weight: '90'").replace("priority: 10", "priority: '10'")
    text = f"# 😀\nfingerprint: abcd\nid: '1'\n{text}descripton: a guess would be unsafe\n"
    repo.write({"map.yaml": text})
    url_map = await editor.open("map.yaml")
    (action,) = await url_map.actions(["source.fixAll"])
    await url_map.apply(action)
    repo.run("check", "--fix")
    assert url_map.text == (repo.path / "map.yaml").read_text() != text
    assert "descripton" in url_map.text
    assert await url_map.actions(["source.fixAll"]) == []


@pytest.mark.parametrize(
    ("only", "titles"),
    [
        (["quickfix"], ["Change to 10", "Waive invalid-value here"]),
        (["refactor"], []),
        (["refactor", "source"], ["Apply trafficlint's safe fixes"]),
        (["source.fixAll.trafficlint"], ["Apply trafficlint's safe fixes"]),
        (["source.fixAll.other"], []),
    ],
)
async def test_an_editor_may_ask_for_some_kinds_only(editor, only, titles):
    text = URL_MAP.replace("priority: 10", f"priority: {CURSOR}'10'")
    actions = await (await editor.open("map.yaml", text)).actions(only)
    assert [action.title for action in actions] == titles
    # Only a safe fix may be applied unasked.
    assert [each.title for each in actions if each.is_preferred] == titles[: "quickfix" in only]


@pytest.mark.parametrize(
    ("place", "order"), [(0, [*range(8)]), (9, [*range(9, 1, -1)]), (4, [4, 3, 5, 2, 6, 1, 7, 0])]
)
async def test_the_eight_nearest_fixes_on_the_cursors_line_are_offered(editor, place, order):
    fields = ", ".join(f"k{n}: {CURSOR * (n == place)}{n}" for n in range(10))
    text = f"kind: compute#backendService\nport: '80'\nmetadatas: {{{fields}}}\ntimeoutSec: '9'\n"
    actions = await (await editor.open("web.yaml", text)).actions()
    fixes = [action.title for action in actions if action.title.startswith("Change")]
    assert fixes == [f'Change to "{n}"' for n in order]


async def test_a_finding_at_the_very_end_of_a_line_has_its_fix(editor):
    url_map = await editor.open("map.yaml", f"{URL_MAP}tests:\n{CURSOR}-\n")
    assert [action.title for action in await url_map.actions()] == ["Waive invalid-value here"]


async def test_fix_all_reaches_the_end_of_the_file(editor):
    url_map = await editor.open("map.yaml", f"{URL_MAP}description: 7")
    await url_map.apply(*await url_map.actions(["source.fixAll"]))
    assert url_map.text == f'{URL_MAP}description: "7"'
