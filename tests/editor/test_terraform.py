"""The same features in Terraform."""

from tests.editor.editor import CURSOR, at, in_editor, text_in
from tests.editor.samples import CMEK, TERRAFORM_QUEUE
from tests.terraform import support

pytestmark = in_editor
SERVICE = """\
# The shop's pages.
resource "google_compute_backend_service" "pages" {
  name                  = "web"
  load_balancing_scheme = "EXTERNAL_MANAGED"
}
"""
URL_MAP = """\
resource "google_compute_url_map" "shop" {
  name            = "shop"
  default_service = google_compute_backend_service.pages.id
  host_rule {
    hosts        = ["www.example.com"]
    path_matcher = "main"
  }
  path_matcher {
    name            = "main"
    default_service = google_compute_backend_service.pages.self_link
    path_rule {
      paths   = ["/cart"]
      service = "global/backendServices/cart"
    }
  }
}
"""


async def test_a_mistake_is_marked_and_mended(editor, repo):
    repo.write({"services.tf": SERVICE})
    text = URL_MAP.replace('matcher = "main"', f'matcher = "😀ma{CURSOR}in"')
    url_map = await editor.open("map.tf", text)
    (mistake,) = (d for d in url_map.diagnostics if d.code in url_map.failures)
    assert text_in(url_map.text, mistake.range) == '"😀main"'
    await url_map.apply((await url_map.actions())[0])
    assert (url_map.text, url_map.failures) == (URL_MAP, [])


async def test_unsaved_variables_reach_findings_and_hover(editor, repo):
    repo.write({"terraform.tfvars": "attempts = 4\n"})
    queue = await editor.open("main.tf", at(TERRAFORM_QUEUE, "min_backoff"))
    assert queue.failures == []
    assert "after 4 attempts" in await queue.hover()

    variables = await editor.open("terraform.tfvars", "attempts = 6\n")
    assert "after 6 attempts" in await queue.hover()
    await variables.type("attempts = -5\n")
    assert len(variables.failures) == 1
    await queue.comes_to_show(*variables.failures)
    variables.close()
    await queue.comes_to_show()


async def test_a_module_follows_its_caller(editor):
    queue = await editor.open("modules/mail/main.tf", at(TERRAFORM_QUEUE, "min_backoff"))
    call = 'module "mail" {\n  source   = "./modules/mail"\n  attempts = 7\n}\n'
    editor.change_on_disk({"modules/mail/main.tf": TERRAFORM_QUEUE})
    await editor.open("main.tf", call)
    assert "after 7 attempts" in await queue.hover()


async def test_a_waiver_for_a_finding_across_syntaxes(editor, repo):
    repo.write({"cmek.json": CMEK})
    target = '  http_target {\n    uri_override {\n      host = "mailer.example.com"\n    }\n  }\n'
    text = TERRAFORM_QUEUE.replace("  retry_config", target + "  retry_config")
    queue = await editor.open("main.tf", at(text, "mailer"))
    assert queue.failures == ["cmek-routing-override"]
    assert (await queue.apply((await queue.actions())[-1])).failures == []


async def test_definitions(editor, repo):
    repo.write({"services.tf": SERVICE})
    url_map = editor.buffer("map.tf")
    for words, name, line in [
        ("pages.id", "services.tf", 3),
        ("pages.self_link", "services.tf", 3),
        ('main"\n  }', "map.tf", 9),
    ]:
        await url_map.type(at(URL_MAP, words))
        assert await url_map.definitions() == [(str(repo.path / name), line)]


async def test_hover_on_a_route(editor, repo):
    repo.write({"services.tf": SERVICE})
    url_map = await editor.open("map.tf", at(URL_MAP, "paths"))
    shown = await url_map.hover()
    assert "=> cart" in shown
    assert "--url http://www.example.com/cart" in shown
    assert "=> web" in await (await url_map.type(at(URL_MAP, "pages.self_link"))).hover()


async def test_completes_a_value(editor):
    service = await editor.open("services.tf", SERVICE.replace("EXTERNAL_MANAGED", "EX" + CURSOR))
    assert (await service.completions())["EXTERNAL_MANAGED"] == SERVICE


async def test_a_data_file_is_checked_once_terraform_reads_it(editor, repo):
    repo.write({"main.tf": support.queue()})
    data = await editor.open("limits.yaml", "rate: 9000\n")
    assert data.failures == []
    await editor.open(
        "main.tf", support.queue(support.rate('yamldecode(file("limits.yaml")).rate'))
    )
    await data.comes_to_show("out-of-range")
