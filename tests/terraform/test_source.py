import pytest

from tests.support import ROOT, trafficlint
from tests.terraform.support import modules_of, places, queue, rate, rates

QUEUE_MODULE = {
    "modules/queue/main.tf": queue(rate("var.rate"), "var.name"),
    "modules/queue/variables.tf": 'variable "name" {}\nvariable "rate" {\n  default = 7\n}\n',
}
PLACES = ("path", "line", "column", "end_line", "end_column", "defined_at")


def call(name, *arguments, source="./modules/queue"):
    lines = "\n".join([f'source = "{source}"', *arguments])
    return f'module "{name}" {{\n{lines}\n}}\n'


def without_places(data):
    if isinstance(data, dict):
        return {key: without_places(value) for key, value in data.items() if key not in PLACES}
    return [*map(without_places, data)] if isinstance(data, list) else data


def both_shops(*arguments):
    folders = (ROOT / "fixtures" / name for name in ("shop", "shop-terraform"))
    results = [trafficlint(arguments[0], f, *arguments[1:], "--format", "json") for f in folders]
    assert results[0].code == results[1].code
    return [without_places(result.json) for result in results]


@pytest.mark.parametrize("flags", [[], ["--cmek"], ["--client", "java@1.40"]])
def test_the_shop_draws_the_same_findings_as_in_yaml(flags):
    def gist(report):
        words = ((f["rule"], f["severity"], f["message"]) for f in report["findings"])
        return sorted((*head, text.replace("_", "").lower()) for *head, text in words)

    in_yaml, in_terraform = both_shops("check", *flags)
    assert gist(in_yaml)
    assert gist(in_terraform) == gist(in_yaml)


@pytest.mark.parametrize(
    "question",
    [
        [],
        ["--queue", "mail", "--backlog", "1000"],
        ["--url", "xds:///ledger.shop.internal/shop.Ledger/Post"],
        ["--url", "xds:///ledger.shop.internal/shop.Ledger/Post", "-H", "x-drill: outage"],
        ["--url", "https://www.example.com/orders/17"],
        ["--url", "https://www.example.com/basket?x=1"],
    ],
)
def test_the_shop_gives_the_same_dry_runs_as_in_yaml(question):
    in_yaml, in_terraform = both_shops("dry-run", *question)
    assert in_terraform == in_yaml


def test_later_sources_of_a_variable_win(repo):
    repo.write({"main.tf": queue(rate("var.rate")) + 'variable "rate" {\n  default = 1\n}'})
    assert rates(repo) == {"mail": 1}
    layers = {
        "terraform.tfvars": "rate = 2",
        "terraform.tfvars.json": '{"rate": 3}',
        "a.auto.tfvars": "rate = 4",
        "b.auto.tfvars.json": '{"rate": 5}',
    }
    for expected, (name, text) in enumerate(layers.items(), 2):
        assert rates(repo.write({name: text})) == {"mail": expected}
    repo.write({"envs/prod.tfvars": "rate = 6"})
    assert rates(repo, "envs/prod.tfvars") == {"mail": 6}
    assert rates(repo, "--var-file", "envs/prod.tfvars") == {"mail": 6}
    assert rates(repo, "--var-file", "envs/prod.tfvars", "--var", "rate=7") == {"mail": 7}


def test_a_tfvars_file_that_was_not_used_says_so(repo):
    (skipped,) = repo.write({"main.tf": queue(), "prod.tfvars": "a = 1"}).json("check")["skipped"]
    assert (skipped["path"], "--var-file" in skipped["reason"]) == ("prod.tfvars", True)


def test_var_is_hcl_for_a_complex_type(repo):
    declared = 'variable "queues" {\n  type = map(number)\n}'
    repo.write({"main.tf": queue("for_each = var.queues\n" + rate("each.value"), "each.key")})
    repo.write({"variables.tf": declared})
    assert rates(repo, "--var", "queues={a = 1, b = 2}") == {"a": 1, "b": 2}


@pytest.mark.parametrize("selected", [".", "main.tf", "envs/prod.tfvars"])
def test_a_value_is_reported_where_it_is_written_whichever_file_is_checked(repo, selected):
    repo.write({"main.tf": queue(rate("var.rate")), "variables.tf": 'variable "rate" {}'})
    repo.write({"envs/prod.tfvars": "# Too fast.\nrate = 9000"})
    (finding,) = repo.findings(selected, "--var-file", "envs/prod.tfvars")
    assert places(finding) == [("envs/prod.tfvars", 2), ("main.tf", 5)]
    assert "`max_dispatches_per_second`" in finding["message"]


def test_a_module_is_evaluated_as_each_caller_calls_it(repo):
    repo.write(QUEUE_MODULE)
    repo.write({"prod/main.tf": call("a", 'name = "a"', "rate = 900", source="../modules/queue")})
    each = 'for_each = toset(["b", "c"])'
    repo.write({"test/main.tf": call("b", each, "name = each.key", source="../modules//queue/")})
    for selected in (".", "prod/main.tf", "modules/queue"):
        (finding,) = repo.findings(selected)
        assert places(finding) == [
            ("prod/main.tf", 4),
            ("modules/queue/main.tf", 5),
            ("prod/main.tf", 1),
        ]
    assert repo.findings("test") == []
    assert rates(repo, "test") == {"b": 7, "c": 7}


def test_a_module_that_nothing_calls_uses_its_defaults(repo):
    repo.write(QUEUE_MODULE | {"main.tf": '# source = "./modules/queue"'})
    assert rates(repo, "--var", "name=mail") == {"mail": 7}


def test_an_excluded_module_is_not_read(repo):
    repo.write(QUEUE_MODULE | {"main.tf": call("a", 'name = "a"', "rate = 900")})
    assert repo.findings("--exclude", "modules/") == []


def test_twins_from_two_roots_each_find_their_own_service(repo):
    module = """
        variable "scheme" {}
        resource "google_compute_backend_service" "web" {
          name                  = "web"
          load_balancing_scheme = var.scheme
        }
        output "id" {
          value = google_compute_backend_service.web.id
        }
    """
    url_map = """
resource "google_compute_url_map" "site" {
  name            = "site"
  default_service = module.web.id
  default_route_action {
    retry_policy {
      num_retries      = 2
      retry_conditions = ["5xx"]
    }
  }
}"""
    repo.write({"web/main.tf": module})
    for root, scheme in (("old", "EXTERNAL"), ("new", "EXTERNAL_MANAGED")):
        calling = call("web", f'scheme = "{scheme}"', source="../web")
        repo.write({f"{root}/main.tf": calling + url_map})
    assert [f["path"] for f in repo.findings() if f["severity"] == "error"] == ["old/main.tf"]


def test_an_override_file_replaces_blocks(repo):
    override = 'resource "google_cloud_tasks_queue" "mail" {\n' + rate(3) + "\n}"
    repo.write({"main.tf": queue(rate(9000)), "a_override.tf": override})
    assert repo.findings() == []
    assert rates(repo) == {"mail": 3}


def test_what_is_unknown_proves_nothing_and_is_named(repo):
    text = """
        variable "rules" {}
        variable "redirect" {}
        variable "domain" {
          default = ""
        }
        resource "google_compute_url_map" "site" {
          name = "site"
          dynamic "default_url_redirect" {
            for_each = var.redirect ? [1] : []
            content {
              strip_query = false
            }
          }
          host_rule {
            hosts        = [var.domain]
            path_matcher = "made-later"
          }
          dynamic "path_matcher" {
            for_each = var.rules
            content {
              name = path_matcher.key
            }
          }
        }
    """
    result = repo.write({"main.tf": text}).run("check")
    assert repo.findings() == []
    assert all(f"var.{name}" in result.out + result.err for name in ("rules", "redirect", "domain"))
    assert repo.json("dry-run", "--url", "https://example.com/")["outcome"] == "depends"


def test_different_unknowns_are_not_taken_for_one_value(repo):
    text = """
        resource "google_compute_url_map" "site" {
          name            = "site"
          default_service = "global/backendServices/web"
          host_rule {
            hosts        = [for x in ["a", "b"] : "${sha1(x)}.${"%{if true}${x}%{endif}"}.com"]
            path_matcher = "main"
          }
          host_rule {
            hosts        = [for x in ["a", "b"] : try(regex("a", x), "c")]
            path_matcher = "main"
          }
          path_matcher {
            name            = "main"
            default_service = "global/backendServices/web"
          }
        }
    """
    assert repo.write({"main.tf": text}).findings() == []


def test_a_resource_that_may_exist_is_checked(repo):
    repo.write({"main.tf": queue("count = var.enabled ? 1 : 0\n" + rate(9000))})
    assert [(f["severity"], f["line"]) for f in repo.findings()] == [("error", 6)]


def test_a_file_whose_resources_are_all_turned_off_is_not_called_valid(repo):
    report = repo.write({"main.tf": queue("count = 0\n" + rate(9000))}).json("check")
    assert (report["findings"], report["checked"]) == ([], [])
    assert "creates none" in report["skipped"][0]["reason"]


def test_a_resource_that_a_variable_turns_off_is_checked_for_any_values(repo):
    variables = 'variable "on" {\n default = false\n}\nvariable "rate" {\n default = 9000\n}'
    body = f"count = var.on ? 1 : 0\n{rate('var.rate')}\nretry_config {{\nmax_attempts = -7\n}}"
    (finding,) = repo.write({"main.tf": queue(body), "variables.tf": variables}).findings()
    assert "`max_attempts`" in finding["message"]
    assert "not created" in repo.run("dry-run").out


@pytest.mark.parametrize("hosts", ["var.hosts", '["www.${var.text}"]', "compact([var.text])"])
def test_an_empty_default_that_holds_a_place_is_no_mistake(repo, hosts):
    text = """
        variable "text" { default = "" }
        variable "hosts" { default = [] }
        variable "service" { default = null }
        resource "google_compute_url_map" "site" {
          name            = "${var.text}-site"
          default_service = var.service
          host_rule {
            hosts        = HOSTS
            path_matcher = "main"
          }
          path_matcher {
            name            = "main"
            default_service = var.text
          }
        }
    """
    assert repo.write({"main.tf": text.replace("HOSTS", hosts)}).findings() == []
    assert repo.failures("--var", "text=") != []


def test_an_empty_prefix_is_empty(repo):
    repo.write({"main.tf": 'variable "p" { default = "" }\n' + queue(rate(1), '"${var.p}mail"')})
    assert rates(repo) == {"mail": 1}


def test_a_fix_edits_a_literal_and_never_a_shared_value(repo):
    def service(name, protocol):
        head = f'resource "google_compute_backend_service" "{name}"'
        return f'{head} {{\n  name     = "{name}"\n  protocol = {protocol}\n}}\n'

    shared = 'locals {\n  protocol = "HTTPSS"\n}\n'
    repo.write({"a.tf": service("a", '"HTTPSS"') + service("b", "local.protocol"), "b.tf": shared})
    repo.run("check", "--fix", "--unsafe-fixes")
    assert (repo.path / "a.tf").read_text().count('"HTTPS"') == 1
    assert (repo.path / "b.tf").read_text() == shared


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_files_as_people_save_them(repo, encoding, line_end):
    text = "# Für 🦀\nlocals {\n  ä = <<-EOT\n    ü\n  EOT\n}\n" + queue(rate("/* é */ 9000"))
    repo.write({"main.tf": text.replace("\n", line_end).encode(encoding)})
    (finding,) = repo.findings()
    assert (finding["line"], finding["column"], finding["end_column"]) == (11, 39, 43)


def test_a_waiver_works_in_each_kind_of_comment(repo):
    for comment in ("# {}", "// {}", "/* {} */"):
        waiver = comment.format("trafficlint: ignore[read-only-attribute]")
        assert repo.write({"main.tf": queue(f'{waiver}\nstate = "PAUSED"')}).findings() == []


def test_broken_hcl_is_a_finding_only_where_it_bears_on_ours(repo):
    repo.write({"ours/main.tf": f"```hcl\n{queue()}```\n", "theirs/main.tf": "resource {{{"})
    assert [(f["rule"], f["path"]) for f in repo.findings()] == [("syntax-error", "ours/main.tf")]


def test_a_broken_tfvars_file_is_not_quoted_and_leaves_variables_unknown(repo):
    repo.write({"main.tf": queue(rate("var.rate")) + 'variable "rate" {\n  default = 9000\n}'})
    result = repo.write({"terraform.tfvars": 'rate = 5\ntoken = "hunter2" ]\n'}).run("check")
    assert repo.failures() == [("syntax-error", "error")]
    assert "hunter2" not in result.out + result.err


@pytest.mark.parametrize(
    "secret",
    [
        "var.secret",
        "upper(var.secret)",
        "local.marked",
        '"${local.marked}-x"',
        "module.vault.secret",
        "google_secret_manager_secret_version.v.secret_data",
    ],
)
def test_sensitive_values_are_never_printed(repo, secret):
    declarations = """
        variable "secret" {
          sensitive = true
        }
        locals {
          marked = try(sensitive("hunter2 /"), var.nope.x)
        }
        resource "google_secret_manager_secret_version" "v" {
          secret_data = "hunter2 /"
        }
        module "vault" {
          source = "./vault"
        }
    """
    vault = 'output "secret" {\n  value     = "hunter2 /"\n  sensitive = true\n}'
    target = f"http_target {{\n uri_override {{\n host = {secret}\n}}\n}}"
    repo.write({"main.tf": queue(target), "other.tf": declarations, "vault/main.tf": vault})
    repo.write({"terraform.tfvars": 'secret = "hunter2 /"'})
    for command in (["check"], ["check", "--cmek"], ["dry-run", "--queue", "mail"]):
        for format in ("text", "json"):
            result = repo.run(*command, "--format", format)
            assert result.code < 2
            assert "hunter2" not in (result.out + result.err).lower()


def test_other_terraform_is_never_parsed(tmp_path, monkeypatch):
    monkeypatch.delattr("trafficlint.syntax.hcl._parse")
    texts = {str(tmp_path / "main.tf"): call("a"), str(tmp_path / "terraform.tfvars"): "a = 1"}
    texts[str(tmp_path / "modules/queue/main.tf")] = 'resource "aws_sqs_queue" "a" {}'
    modules = modules_of(texts)
    assert all(modules.load(path).skipped for path in texts)


def test_forgetting_a_file_evaluates_again_only_what_depends_on_it(tmp_path):
    main, variables, other = (str(tmp_path / name) for name in ("a/m.tf", "a/v.tf", "b/m.tf"))
    texts = {main: queue(rate("local.rate")), other: queue()}
    modules = modules_of(texts)

    def rate_now():
        (resource,) = modules.load(main).resources
        return resource.node["rateLimits"]["maxDispatchesPerSecond"].number

    untouched = modules.load(other).resources
    assert rate_now() is None
    for number in (1, 2):
        texts[variables] = f"locals {{\n  rate = {number}\n}}"
        modules.forget(variables)
        assert rate_now() == number
    del texts[variables]
    modules.forget(variables)
    assert rate_now() is None
    assert modules.load(other).resources == untouched


def test_a_broken_line_is_not_quoted_beside_a_sensitive_variable(repo):
    repo.write({"main.tf": 'variable "t" { sensitive = true, default = ["s3cr3t"] }\n' + queue()})
    assert repo.failures() == [("syntax-error", "error")]
    assert "s3cr3t" not in repo.run("check").out


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [("instance_group", []), ("id", [("invalid-backend-group", "error")])],
)
def test_a_backend_takes_a_managers_group_and_not_the_manager(repo, attribute, expected):
    text = f"""
        resource "google_compute_instance_group_manager" "web" {{
          name = "web"
          zone = "us-east1-b"
        }}
        resource "google_compute_backend_service" "web" {{
          name          = "web"
          health_checks = ["global/healthChecks/web"]
          backend {{
            group = google_compute_instance_group_manager.web.{attribute}
          }}
        }}
    """
    assert repo.write({"main.tf": text}).failures() == expected


def _beside_a_module(repo, monkeypatch, repository, source="../modules/queue"):
    repo.write(
        {
            "modules/queue/main.tf": queue(rate("900 # hunter2")),
            "app/trafficlint.toml": "",
            "app/main.tf": f'module "q" {{ source = "{source}" }}',
        }
    )
    (repo.path / "app/linked").symlink_to("../modules")
    if repository:
        (repo.path / repository / ".git").mkdir()
    monkeypatch.chdir("app")
    return repo.run("check", ".")


def test_a_monorepos_module_is_read_from_outside_the_project(repo, monkeypatch):
    assert "= 900 # hunter2" in _beside_a_module(repo, monkeypatch, repository=".").out


@pytest.mark.parametrize("source", ["../modules/queue", "./linked/queue"])
def test_a_module_outside_the_repository_is_named_and_not_read(repo, monkeypatch, source):
    out = _beside_a_module(repo, monkeypatch, "app", source).out
    assert "module.q lies outside the repository, so it is not read" in out
    assert "move it in; or check a plan" in out
    assert "900" not in out + repo.run("dry-run").out


@pytest.mark.parametrize("source", ["../modules/queue", "./linked/queue"])
def test_without_a_repository_an_outside_module_is_never_quoted(repo, monkeypatch, source):
    code, out, _ = _beside_a_module(repo, monkeypatch, None, source)
    assert code == 1
    assert "hunter2" not in out


def test_without_a_repository_a_module_in_the_project_is_quoted(repo):
    repo.write({"m/main.tf": queue(rate("900 # why")), "main.tf": 'module "q" { source = "./m" }'})
    assert "# why" in repo.run("check").out


def test_a_module_that_is_named_through_a_link_may_call_its_own(repo):
    repo.write({"far/m/main.tf": queue(rate(900)), "far/main.tf": 'module "q" { source = "./m" }'})
    repo.write({"p/.git/HEAD": ""})
    (repo.path / "p/link").symlink_to("../far")
    assert repo.failures("p/link/main.tf") == [("out-of-range", "error")]


def test_without_a_project_files_are_read_under_the_working_folder(repo):
    (repo.path / "trafficlint.toml").unlink()
    repo.write({"app/main.tf": queue(rate('file("../rate")')), "rate": "7"})
    assert rates(repo, "app") == {"mail": 7}


@pytest.mark.parametrize(
    ("text", "message", "line", "column"),
    [
        ('a {\n  b = "c"\n\n\n', '"}" is missing', 2, 9),
        ("a = 1\nb = [1 2]\nc = 3\n", "what starts here is malformed or never closed", 2, 1),
        ("a = 1\nb =\n", "something is missing", 2, 3),
        ("a = {\n  b = {}\n  c {\n  }\n}\n", "a block cannot stand inside `= { }`", 3, 3),
        ("a = {}\nb {\n  c = ?\n", "what starts here is malformed or never closed", 2, 1),
        ("a {\n  b = {}\n  c { ? \n", "what starts here is malformed or never closed", 1, 1),
    ],
)
def test_a_syntax_error_says_what_is_wrong_and_where(repo, text, message, line, column):
    (finding,) = repo.write({"main.tf": queue(), "broken.tf": text}).findings()
    assert finding["message"] == f"this is not valid HCL: {message}"
    assert (finding["line"], finding["column"]) == (line, column)


@pytest.mark.parametrize(
    ("name", "text", "is_quoted"),
    [
        ("b.tf", "a = [why", True),
        ("b.tf", "sensitive = true\na = [why", False),
        ("b.auto.tfvars", "a = [why", False),
    ],
)
def test_a_broken_line_is_quoted_unless_it_may_hold_a_secret(repo, name, text, is_quoted):
    assert ("why" in repo.write({"a.tf": queue(), name: text}).run("check").out) == is_quoted


def test_a_call_that_is_added_makes_its_module_no_root(tmp_path):
    main, inner = str(tmp_path / "main.tf"), str(tmp_path / "m/main.tf")
    texts = {main: "", inner: queue()}
    modules = modules_of(texts)
    for text, prefix in (("", "google"), ('module "m" { source = "./m" }', "module.m.")):
        texts[main] = text
        modules.forget(main)
        (resource,) = modules.load(inner).resources
        assert resource.origin.address.startswith(prefix)


def test_a_module_is_read_once_it_is_installed(repo):
    main, manifest = str(repo.path / "main.tf"), str(repo.path / ".terraform/modules/modules.json")
    texts = {main: 'module "m" { source = "a/queue/google" }', str(repo.path / "x/a.tf"): queue()}
    modules = modules_of(texts)
    assert not modules.load(main).resources
    texts[manifest] = '{"Modules": [{"Key": "m", "Source": "a/queue/google", "Dir": "x"}]}'
    modules.forget(manifest)
    assert modules.load(main).resources


@pytest.mark.parametrize(("count", "is_twice"), [("1", True), ("var.open", False)])
def test_a_listener_in_a_module_that_may_not_exist_clashes_with_none(repo, count, is_twice):
    rule = 'resource "google_compute_global_forwarding_rule" "r" {\n name = "NAME"\n'
    rule += 'port_range = 80\n ip_address = "0.0.0.0"\n target = "global/targetHttpProxies/p"\n'
    rule += 'project = "shop"\n load_balancing_scheme = "INTERNAL_SELF_MANAGED"\n}'
    call = f'variable "open" {{}}\nmodule "m" {{\n source = "./m"\n count = {count}\n}}\n'
    repo.write({"main.tf": call + rule.replace("NAME", "a"), "m/a.tf": rule.replace("NAME", "b")})
    assert bool(repo.failures()) == is_twice


def test_a_value_at_the_same_offset_in_another_file_is_still_elsewhere(repo):
    main = queue(rate("local.rate"))
    padding = "#" * (main.index("local.rate") - len("\nlocals { rate = "))
    repo.write({"main.tf": main, "locals.tf": padding + "\nlocals { rate = 900 }"})
    assert places(*repo.findings(rule="out-of-range")) == [("locals.tf", 2), ("main.tf", 5)]


def test_a_source_that_is_no_text_names_no_module(repo):
    call = 'module "m" { source = lb }'
    assert repo.write({"main.tf": queue() + call}).findings() == []


def test_a_file_with_other_resources_in_our_module_is_passed_over(repo):
    repo.write({"main.tf": queue(), "bucket.tf": 'resource "google_storage_bucket" "b" {}'})
    (skipped,) = repo.json("check", "main.tf", "bucket.tf")["skipped"]
    assert skipped["reason"] == "holds no queue or routing configuration"
