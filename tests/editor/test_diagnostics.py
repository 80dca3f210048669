import shutil

import pytest
from lsprotocol import types

from tests.editor.editor import eventually, in_editor, text_in
from tests.editor.samples import CMEK, QUEUE, QUEUE_YAML, URL_MAP
from tests.support import ROOT
from trafficlint.engine.check.findings import scan
from trafficlint.lsp import publisher

pytestmark = in_editor
MISSPELT = QUEUE_YAML.replace("retry_parameters", "retry_paramters")
CONFLICT = "cmek-routing-override"


async def test_follows_the_unsaved_text(editor, repo):
    repo.write({"queue.yaml": QUEUE_YAML})
    queue = await editor.open("queue.yaml", MISSPELT)
    (error,) = (d for d in queue.diagnostics if d.severity == types.DiagnosticSeverity.Error)
    assert (error.code, error.source) == ("unknown-field", "trafficlint")
    assert text_in(MISSPELT, error.range) == "retry_paramters"
    assert "retry_parameters" in error.message
    assert error.related_information is None
    assert error.code_description.href.startswith("https://")

    assert (await queue.type(QUEUE_YAML)).failures == []
    assert (await queue.type(MISSPELT)).failures == ["unknown-field"]
    await queue.save()
    assert queue.failures == ["unknown-field"]
    queue.close()
    await eventually(lambda: queue.diagnostics == [])


async def test_agrees_with_check_on_the_examples(editor, repo):
    shutil.copytree(ROOT / "fixtures", repo.path / "fixtures", symlinks=True)
    expected = repo.json("check", *sorted(repo.path.glob("fixtures/shop*")))
    shown = set()
    for name in expected["checked"]:
        buffer = await editor.open(name)
        shown |= {(name, d.range.start.line + 1, d.code) for d in buffer.diagnostics}
    primary = {(f["path"], f["line"], f["rule"]) for f in expected["findings"]}
    related = {
        (r["path"], r["line"], f["rule"]) for f in expected["findings"] for r in f["related"]
    }
    assert primary
    assert primary <= shown <= primary | related


@pytest.mark.parametrize(
    "text",
    [
        'queue: [{name: a, target: "😀é😀", rate: 5/s, colour: red}]\n',
        "\ufeffqueue: [{name: a, rate: 5/s, colour: red}]\n",
        "# 😀\r\nqueue:\r\n- name: a\r\n  rate: 5/s\r\n  colour: red\r\n",
        'queue:\n- name: a\n  target: "a\u2028b"\n  rate: 5/s\n  colour: red\n',
    ],
    ids=["astral", "byte order mark", "crlf", "line separator"],
)
async def test_columns_count_utf16(editor, text):
    queue = await editor.buffer("queue.yaml").type(text)
    marked = [text_in(text, d.range) for d in queue.diagnostics if d.code == "unknown-field"]
    assert marked == ["colour"]


async def test_a_path_that_needs_escaping(editor):
    queue = await editor.open("a b/é#%20/queue.yaml", MISSPELT)
    assert queue.failures == ["unknown-field"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("config/queue.yaml", "default:\n  adapter: sidekiq\n"),
        ("deployment.yaml", "apiVersion: apps/v1\nkind: Deployment\nspec: {broken\n"),
        ("package.json", '{"name": "shop", "version": '),
        ("build.sh", "#!/bin/sh\nmake all\n"),
        ("Makefile", "all:\n\techo rateLimits\n"),
        ("empty.yaml", ""),
    ],
)
async def test_other_tools_files_are_silent(editor, name, text):
    buffer = await editor.open(name, text)
    assert buffer.diagnostics == []
    assert not any([await buffer.hover(), await buffer.completions(), await buffer.actions()])


async def test_what_is_not_checked_gets_empty_answers(editor):
    notes = editor.buffer("notes.md")
    untitled = editor.buffer("untitled")
    untitled.uri = untitled.id.uri = "untitled:Untitled-1"
    for buffer in (notes, untitled):
        buffer.send(MISSPELT)
        assert not any([await buffer.hover(), await buffer.definitions(), await buffer.actions()])
        assert not editor.client.diagnostics.get(buffer.uri)


async def test_another_buffer_counts_until_it_is_closed_unsaved(editor, repo):
    repo.write({"mail.json": QUEUE})
    queue = await editor.open("mail.json")
    assert queue.failures == []

    cmek = await editor.open("keys/cmek.json", CMEK)
    await queue.comes_to_show(CONFLICT)
    (related,) = queue.diagnostics[0].related_information
    assert related.location.uri == cmek.uri
    assert related.message not in queue.diagnostics[0].message
    assert cmek.failures == [CONFLICT]

    await cmek.type(CMEK.replace("us-central1", "europe-west1"))
    await queue.comes_to_show()
    await cmek.type(CMEK)
    await queue.comes_to_show(CONFLICT)
    cmek.close()
    await queue.comes_to_show()


async def test_a_file_appears_changes_and_goes_on_disk(editor):
    queue = await editor.open("mail.json", QUEUE)
    elsewhere = CMEK.replace("us-central1", "europe-west1")
    for content, rules in [(CMEK, [CONFLICT]), (elsewhere, []), (CMEK, [CONFLICT]), (None, [])]:
        editor.change_on_disk({"cmek.json": content})
        await queue.comes_to_show(*rules)


async def test_without_a_watcher_opening_and_saving_look_at_the_disk(editor, repo):
    queue = await editor.open("mail.json", QUEUE)
    repo.write({"cmek.json": CMEK})
    await queue.save()
    assert queue.failures == [CONFLICT]

    queue.close()
    await eventually(lambda: queue.diagnostics == [])
    (repo.path / "cmek.json").unlink()
    assert (await editor.open("mail.json")).failures == []


async def test_without_a_watcher_an_edit_looks_at_the_disk_once_in_a_while(
    editor, repo, monkeypatch
):
    monkeypatch.setattr(publisher, "_TRUST_DISK_FOR", 0.01)
    queue = await editor.open("mail.json", QUEUE)
    await queue.save()
    repo.write({"cmek.json": CMEK})
    await queue.type(f"{QUEUE}\n")
    await queue.comes_to_show(CONFLICT)


async def test_follows_the_configuration(editor):
    queue = await editor.open("mail.json", QUEUE)
    for settings, rules in [
        ("cmek = true\n", [CONFLICT]),
        (f'cmek = true\nseverity = {{{CONFLICT} = "note"}}\n', []),
        ("cmek = true\n", [CONFLICT]),
        ('cmek = true\nexclude = ["mail.json"]\n', []),
    ]:
        editor.change_on_disk({"trafficlint.toml": settings})
        await queue.comes_to_show(*rules)


async def test_a_nested_configuration_starts_another_project(editor, repo):
    repo.write({"cmek.json": CMEK})
    queue = await editor.open("staging/mail.json", QUEUE)
    assert queue.failures == [CONFLICT]
    editor.change_on_disk({"staging/trafficlint.toml": ""})
    await queue.comes_to_show()


async def test_a_broken_configuration_is_told_once_and_the_last_good_one_holds(editor, repo):
    repo.write({"trafficlint.toml": "cmek = true\n"})
    queue = await editor.open("mail.json", QUEUE)
    editor.change_on_disk({"trafficlint.toml": "cmk = true\n"})
    assert "cmk" in await editor.message()
    await queue.save()
    assert queue.failures == [CONFLICT]


async def test_checking_starts_once_the_configuration_is_mended(editor, repo):
    repo.write({"trafficlint.toml": "ignore = ["})
    queue = editor.buffer("queue.yaml")
    queue.send(MISSPELT)
    assert "trafficlint.toml" in await editor.message()
    editor.change_on_disk({"trafficlint.toml": ""})
    await eventually(lambda: queue.uri in editor.client.diagnostics)
    await queue.comes_to_show("unknown-field")


@pytest.mark.parametrize("later", [None, "<<<<<<< HEAD"], ids=["deleted", "in conflict"])
async def test_follows_the_baseline(editor, client, repo, later):
    repo.write({"queue.yaml": MISSPELT})
    queue = await editor.open("queue.yaml")
    repo.run("check", "--write-baseline")
    await queue.save()
    assert queue.failures == []
    editor.change_on_disk({"trafficlint-baseline.json": later})
    await queue.comes_to_show("unknown-field")
    if later:
        assert "is not a usable baseline" in client.messages.pop().message


@pytest.mark.parametrize("rules", [0, 2000], ids=["small", "slow to check"])
async def test_a_burst_of_changes_ends_on_the_last(editor, rules):
    rule = "  - {priority: %d, matchRules: [{prefixMatch: /%d/}], service: web}\n"
    text = URL_MAP + "".join(rule % (number + 20, number) for number in range(rules))
    url_map = await editor.open("map.yaml", text)
    for count in range(20):
        url_map.send(text + "#" * count)
    await url_map.type(text.replace("pathMatcher: main", "pathMatcher: mian"))
    assert "unknown-path-matcher" in url_map.failures


async def test_a_finding_in_another_file_points_back_with_its_message(editor, repo):
    repo.write({"mail.json": QUEUE})
    cmek = await editor.open("cmek.json", CMEK)
    (shown,) = cmek.diagnostics
    (back,) = shown.related_information
    [finding] = repo.write({"cmek.json": CMEK}).findings(rule=CONFLICT)
    assert back.message == (finding["label"] or finding["message"])


async def test_files_in_no_project_see_only_their_own_folder(editor, repo):
    (repo.path / "trafficlint.toml").unlink()
    repo.write({"one/cmek.json": CMEK, "one/mail.json": QUEUE, "two/mail.json": QUEUE})
    assert (await editor.open("two/mail.json")).failures == []
    assert (await editor.open("one/mail.json")).failures == [CONFLICT]


async def test_a_broken_configuration_holds_up_only_its_own_project(editor, repo):
    repo.write({"broken/trafficlint.toml": "ignore = ["})
    editor.buffer("broken/queue.yaml").send(QUEUE_YAML)
    await editor.message()
    queue = await editor.open("mail.json", QUEUE)
    editor.change_on_disk({"cmek.json": CMEK})
    await queue.comes_to_show(CONFLICT)


async def test_other_files_are_sent_again_only_if_their_findings_change(editor, repo):
    queue = await editor.open("mail.json", QUEUE)
    other = await editor.open("a/map.yaml", URL_MAP)
    del editor.client.versions[other.uri]
    editor.change_on_disk({"cmek.json": CMEK})
    await queue.comes_to_show(CONFLICT)
    assert other.uri not in editor.client.versions


async def test_a_fault_in_a_rule_is_told_and_clears_the_marks(editor, monkeypatch):
    queue = await editor.open("queue.yaml", MISSPELT)
    monkeypatch.setattr(publisher, "scan", lambda workspace: 1 / 0)
    assert (await queue.type(MISSPELT + "\n")).diagnostics == []
    assert "which is a bug: ZeroDivisionError" in await editor.message()


@pytest.mark.parametrize(("seconds", "checked"), [(5, 3), (-5, 1)], ids=["quick", "slow"])
async def test_only_a_slow_file_skips_the_versions_in_between(
    editor, monkeypatch, seconds, checked
):
    monkeypatch.setattr(publisher, "_SLOW", seconds)
    monkeypatch.setattr(publisher, "_QUEUE_WAIT", 0.2)
    queue = await editor.open("queue.yaml", QUEUE_YAML)
    await queue.type(MISSPELT)
    # A check that no edit asked for says nothing about keeping up.
    with monkeypatch.context() as patch:
        patch.setattr(publisher, "_SLOW", -seconds)
        await queue.save()
    scans = []
    monkeypatch.setattr(publisher, "scan", lambda workspace: scans.append(1) or scan(workspace))
    for _ in range(2):
        queue.send(MISSPELT)
        await queue.definitions()
    await queue.type(QUEUE_YAML)
    assert len(scans) == checked
