"""Registry and git modules, laid out as `terraform init` leaves them."""

import pytest

from tests.terraform.support import places, queue, rate, rates

MODULE = 'variable "rate" {}\nvariable "name" { default = "mail" }\n'
MODULE += queue(rate("var.rate"), name='"${var.name}-jobs"')
REGISTRY = "registry.terraform.io/example/queue/google"


def project(call='source = "example/queue/google"', installed=REGISTRY, module=MODULE, rate=7):
    entry = {
        "Key": "mail",
        "Source": installed,
        "Version": "1.2.0",
        "Dir": ".terraform/modules/mail",
    }
    return {
        "main.tf": f'module "mail" {{\nrate = {rate}\n{call}\n}}\n',
        ".terraform/modules/modules.json": {
            "Modules": [{"Key": "", "Source": "", "Dir": "."}, entry]
        },
        ".terraform/modules/mail/main.tf": module,
    }


@pytest.mark.parametrize(
    ("written", "installed"),
    [
        ("example/queue/google", "registry.opentofu.org/example/queue/google"),
        ("github.com/o/r//queue?ref=v1", "git::https://github.com/o/r.git//queue?ref=v1"),
        ("github.com/o/r/queue?ref=v1", "git::https://github.com/o/r.git//queue?ref=v1"),
        ("git@github.com:o/queue.git", "git::ssh://git@github.com/o/queue.git"),
        ("git::https://h.com/r?ref=v1//queue", "git::https://h.com/r//queue?ref=v1"),
        ("app.terraform.io/o/edge/google", "app.terraform.io/o/edge/google"),
    ],
)
def test_an_installed_module_is_read(repo, written, installed):
    assert rates(repo.write(project(f'source = "{written}"', installed))) == {"mail-jobs": 7}


@pytest.mark.parametrize(
    ("constraint", "is_read"),
    [
        *((each, True) for each in ("~> 1.0", "1.2", ">= 1, != 1.1.0", "< 2", "> 1.1", "1.2.0.1")),
        *((each, False) for each in ("~> 1.1.0", "2", "latest", "> 1.2", "1")),
    ],
)
def test_a_stale_copy_is_named_and_not_read(repo, constraint, is_read):
    repo.write(project(f'source = "example/queue/google"\nversion = "{constraint}"'))
    notes = [(f["rule"], "another source or version" in f["message"]) for f in repo.findings()]
    assert notes == ([] if is_read else [("unread-definition", True)])


@pytest.mark.parametrize(
    ("written", "installed"),
    [
        ("other/queue/google", REGISTRY),
        ("git::https://h.com/r?ref=v1//queue", "git::https://h.com/r//other?ref=v1"),
        ("h.com/o/queue/google", "h.com/o/queue//google"),
    ],
)
def test_a_copy_of_another_source_is_not_read(repo, written, installed):
    (note,) = repo.write(project(f'source = "{written}"', installed)).findings()
    assert "is installed from another source or version" in note["message"]


def test_a_copy_with_no_version_suits_no_constraint(repo):
    files = project('source = "example/queue/google"\nversion = ">= 0"')
    del files[".terraform/modules/modules.json"]["Modules"][1]["Version"]
    assert [each["rule"] for each in repo.write(files).findings()] == ["unread-definition"]


def test_a_copy_outside_the_project_is_not_read(repo):
    files = project(rate=9000)
    files[".terraform/modules/modules.json"]["Modules"][1]["Dir"] = "../elsewhere"
    repo.write({f"p/{name}": text for name, text in files.items()})
    repo.write({"p/trafficlint.toml": "", "elsewhere/main.tf": MODULE})
    assert [each["rule"] for each in repo.findings("p")] == ["unread-definition"]


def test_another_clouds_load_balancer_draws_no_note(repo):
    assert repo.write({"main.tf": 'module "m" { source = "a/alb/aws" }'}).findings() == []


def test_a_local_module_in_the_manifest_is_still_the_users(repo):
    files = project('source = "./m"', installed="./m") | {"m/main.tf": queue('state = "PAUSED"')}
    files[".terraform/modules/modules.json"]["Modules"][1]["Dir"] = "m"
    assert repo.write(files).failures() == [("read-only-attribute", "error")]


def test_what_an_installed_module_calls_is_someone_elses_too(repo):
    inner = 'module "inner" { source = "./inner" }\nmodule "far" { source = "a/queue/google" }'
    repo.write(
        project(module=inner) | {".terraform/modules/mail/inner/main.tf": queue("state = 1")}
    )
    found = [(each["rule"], each["severity"], *places(each)[0]) for each in repo.findings()]
    assert found == [
        (rule, "note", "main.tf", 1) for rule in ("read-only-attribute", "unread-definition")
    ]


def test_a_finding_in_an_installed_module_shows_the_way_there(repo):
    repo.write(project(module=queue("rate_limits {\n  max_burst_size = 5\n}")))
    (finding,) = repo.findings()
    assert [(each["line"], each["message"]) for each in finding["related"]] == [
        (5, "in the installed module")
    ]
    assert finding["fix"] is None


def test_the_callers_own_value_is_shown_with_its_attribute(repo):
    module = 'variable "rate" {}\n' + queue("retry_config { min_backoff = var.rate }")
    (finding,) = repo.write(project(module=module, rate='"1m"')).findings()
    related = [each["message"] for each in finding["related"]]
    assert related == ["min_backoff takes this value", "as called by module.mail"]
    assert (finding["severity"], finding["line"]) == ("error", 2)


@pytest.mark.parametrize(("old", "new"), [("1.2.0", "= 1.2"), ("1.2", "")])
def test_two_ways_to_ask_for_one_version_are_no_change(repo, old, new):
    call = 'source = "example/queue/google"\nversion = "{}"'
    for side, constraint in (("old", old), ("new", new)):
        repo.write({f"{side}/{k}": v for k, v in project(call.format(constraint)).items()})
    assert repo.run("diff", "old", "new").code == 0


def test_a_missing_module_names_the_command(repo):
    (note,) = repo.write({"infra/main.tf": project()["main.tf"]}).findings()
    assert "terraform -chdir=infra get" in note["help"]


def test_a_finding_points_at_the_callers_value(repo):
    (finding,) = repo.write(project(rate=9000)).findings("main.tf")
    assert (finding["severity"], places(finding)[0]) == ("error", ("main.tf", 2))


def test_a_value_inside_a_longer_text_is_the_callers_too(repo):
    repo.write(project('source = "example/queue/google"\nname = "a_b"'))
    (finding,) = repo.findings()
    assert (finding["severity"], places(finding)[0]) == ("error", ("main.tf", 4))
    assert finding["fix"] is None


def test_a_mistake_inside_the_module_is_a_note_and_is_never_fixed(repo):
    module = queue("rate_limits {\n  max_burst_size = 5\n}")
    repo.write(project(module=module))
    (finding,) = repo.findings()
    assert (finding["severity"], places(finding)[0]) == ("note", ("main.tf", 1))
    assert repo.run("check", "--fix", "--unsafe-fixes").code == 0
    assert (repo.path / ".terraform/modules/mail/main.tf").read_text() == module


def test_a_map_finds_a_service_of_an_installed_module(repo):
    module = 'resource "google_compute_backend_service" "s" {\nname = "web"\ntimeout_sec = 77\n}\n'
    module += 'output "id" { value = google_compute_backend_service.s.id }'
    site = (
        'resource "google_compute_url_map" "m" {\nname = "m"\ndefault_service = module.mail.id\n}'
    )
    repo.write(project(module=module) | {"site.tf": site})
    assert repo.json("dry-run", "site.tf", "--url", "http://example.com/")["deadline"] == 77


def test_one_copy_does_not_speak_for_two_constraints(repo):
    call = 'source = "example/queue/google"\nversion = "{}"'
    for side, constraint in (("old", "~> 1.0"), ("new", "~> 1.1")):
        repo.write({f"{side}/{k}": v for k, v in project(call.format(constraint)).items()})
    assert repo.run("diff", "old", "new").code == 1


@pytest.mark.parametrize(
    "manifest",
    ["", "[]", '{"Modules": [1]}', {"Modules": [{"Key": "mail", "Source": REGISTRY, "Dir": ".."}]}],
)
def test_a_damaged_manifest_installs_nothing(repo, manifest):
    repo.write(project() | {".terraform/modules/modules.json": manifest})
    assert [finding["rule"] for finding in repo.findings()] == ["unread-definition"]


def test_a_file_gets_one_note_for_all_its_missing_modules(repo):
    call = project()["main.tf"]
    (note,) = repo.write({"main.tf": call + call.replace('"mail"', '"post"')}).findings()
    assert places(note) == [("main.tf", 1), ("main.tf", 5)]


def test_an_upgrade_is_undecided_and_adds_nothing(repo):
    call = 'source = "example/queue/google"\nversion = "{}"'
    for side, version in (("old", "1.1.0"), ("new", "1.2.0")):
        repo.write({f"{side}/{k}": v for k, v in project(call.format(version)).items()})
    result = repo.run("diff", "old", "new")
    assert result.code == 1
    assert "module.mail" in result.out
    assert "added" not in result.out


def test_the_callers_name_does_not_make_the_modules_mistake_theirs(repo):
    module = 'variable "name" {}\nresource "google_compute_url_map" "m" {\nname = var.name\n}'
    repo.write(project('source = "example/queue/google"\nname = "site"', module=module))
    assert [(f["severity"], f["line"]) for f in repo.findings()] == [("note", 1)]


def test_a_dry_run_names_the_call_that_makes_a_map(repo):
    module = 'resource "google_compute_url_map" "m" {\n name = "m"\n default_service = "web"\n}\n'
    lines = repo.write(project(module=module)).run("dry-run").out.splitlines()
    assert ["made", "by", "module", '"mail"', "main.tf:1"] in [line.split() for line in lines]


@pytest.mark.parametrize("damage", [b"\nmodule {{", b"\n# \xe9"])
def test_an_installed_file_that_cannot_be_read_is_named(repo, damage):
    folder = ".terraform/modules/jobs"
    entry = {"Key": "jobs", "Source": "a/queues/google", "Dir": folder}
    repo.write({"main.tf": 'module "jobs" {\n source = "a/queues/google"\n}\n'})
    repo.write({".terraform/modules/modules.json": {"Modules": [entry]}})
    repo.write({f"{folder}/queue.tf": queue().encode() + damage})
    (note,) = repo.findings(rule="unread-definition")
    assert note["path"] == "main.tf"
    assert note["message"] == "queue.tf in the installed module.jobs is not read"


def test_a_copy_with_no_files_is_not_installed(repo):
    files = project()
    del files[".terraform/modules/mail/main.tf"]
    assert "is not installed" in repo.write(files).findings()[0]["message"]


def test_an_unreadable_file_in_another_kind_of_module_is_not_ours(repo):
    repo.write(project('source = "a/vm/google"', "a/vm/google", module=b"# \xe9"))
    assert repo.write({"queue.tf": queue()}).findings() == []


def test_a_broken_local_module_is_reported_once(repo):
    repo.write({"main.tf": 'module "m" { source = "./m" }', "m/a.tf": queue(), "m/b.tf": "{"})
    assert [each["path"] for each in repo.findings()] == ["m/b.tf"]


def test_a_missing_module_is_named_at_its_own_call_alone(repo):
    repo.write({"main.tf": 'module "m" { source = "./m" }', "m/main.tf": project()["main.tf"]})
    assert [each["path"] for each in repo.findings()] == ["m/main.tf"]


def test_a_module_missing_deep_in_an_installed_one_is_named_at_the_users_call(repo):
    repo.write(project(module='module "inner" { source = "./inner" }'))
    repo.write({".terraform/modules/mail/inner/main.tf": project()["main.tf"]})
    assert [each["path"] for each in repo.findings()] == ["main.tf"]
