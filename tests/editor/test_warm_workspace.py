"""Whatever happened before, a session answers as a project that is read afresh does."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.editor.samples import CMEK, QUEUE, QUEUE_YAML, SERVICES, TERRAFORM_QUEUE, URL_MAP
from trafficlint.config import Options
from trafficlint.engine.check.report import findings_in
from trafficlint.lsp.session import Session
from trafficlint.workspace.opening import open_workspaces

# For each file, the texts that it may come to hold.
DATA = {
    "mail.json": [QUEUE, QUEUE[:70]],
    "keys/cmek.json": [CMEK, CMEK.replace("us-central1", "europe-west1"), "{}"],
    "app/queue.yaml": [QUEUE_YAML, "adapter: sidekiq\n"],
    "app/app.yaml": ["runtime: go122\n"],
    "map.yaml": [URL_MAP, URL_MAP.replace("orders,", "cart,")],
    "services.yaml": [
        SERVICES,
        SERVICES.replace("EXTERNAL_MANAGED", "EXTERNAL"),
        SERVICES.replace("EXTERNAL_MANAGED", "INTERNAL_MANAGED", 1),
    ],
    "trafficlint.toml": ["", "cmek = true\n", 'exclude = ["keys"]\n', 'platform = "proxyless"\n'],
    "keys/trafficlint.toml": [""],
}
CALL = 'module "mail" {\n  source = "./app"\n  attempts = %s\n}\n'
UNIT = 'terraform {\n  source = "../app"\n}\ninclude {\n  path = "../root.hcl"\n}\n'
# The configuration may name it, so it is never deleted.
VAR_FILE = "keys/other.tfvars"
TERRAFORM = {
    "app/queue.tf": [TERRAFORM_QUEUE, TERRAFORM_QUEUE.replace("10s", "ten"), "resource {"],
    "app/terraform.tfvars": ["attempts = -2\n", "attempts = 3\n"],
    "main.tf": [CALL % -3, CALL % 'file("count.txt")', "\n"],
    "app/prod.tfvars": ["attempts = -7\n", "attempts = 7\n"],
    "app/override.tf.json": ['{"variable": {"attempts": {"default": -8}}}', "{"],
    "live/terragrunt.hcl": [UNIT, UNIT + "inputs = { attempts = -9 }\n"],
    "root.hcl": ["inputs = { attempts = -10 }\n", "inputs = {"],
    "count.txt": ["-4", "4"],
    VAR_FILE: ["attempts = -5\n", "attempts = -6\n"],
    "trafficlint.toml": ["", f'var-files = ["{VAR_FILE}"]\n', 'exclude = ["main.tf"]\n'],
}
CREATE = "gcloud tasks queues create %s --max-doublings=%s\n"
STEP = "jobs:\n  a:\n    runs-on: x\n    steps:\n    - run: %s\n"
SCRIPTS = {
    "app/make.sh": [f"source env.sh\n{CREATE % ('$1', '${2:-$N}')}", CREATE % ("a", "w"), "if"],
    "app/env.sh": ["N=x\n", "N=4\n", "source ../keys/n.conf\n"],
    "keys/n.conf": ["N=y\n", "N=5\n"],
    "run.sh": ["app/make.sh mail\n", "app/make.sh mail z\n", "true\n"],
    "Makefile": [
        "q:\n\tapp/make.sh post v\n",
        f"include live/v.mk\nq:\n\t{CREATE % ('b', '$(N)')}",
    ],
    "live/v.mk": ["N = u\n", "N = 3\n"],
    "live/action.yml": [STEP % "app/make.sh ci t", STEP % "true"],
    "trafficlint.toml": ["", 'exclude = ["run.sh"]\n'],
}
VERBS = st.sampled_from(["type", "type", "write", "close", "delete"])


def shown(workspace):
    findings = findings_in(workspace)
    return sorted(
        (f.rule, f.message, [(s.source.path, s.start) for s in f.spans]) for f in findings
    )


@pytest.mark.parametrize("files", [DATA, TERRAFORM, SCRIPTS], ids=["data", "terraform", "scripts"])
@given(data=st.data())
def test_a_session_never_goes_stale(files, data):
    versions = st.sampled_from([(name, text) for name, texts in files.items() for text in texts])
    on_disk = data.draw(st.lists(versions, min_size=4, max_size=12))
    steps = data.draw(st.lists(st.tuples(VERBS, versions), min_size=6, max_size=16))
    play(on_disk, steps)


@pytest.mark.parametrize(
    ("files", "opened", "name"),
    [
        pytest.param(files, opened, name, id=f"{opened}: {name}")
        for files, opened in (
            (DATA, "mail.json"),
            (DATA, "app/queue.yaml"),
            (DATA, "map.yaml"),
            (TERRAFORM, "app/queue.tf"),
            (SCRIPTS, "app/make.sh"),
        )
        for name in files
    ],
)
def test_a_session_follows_each_change_on_disk(files, opened, name):
    first = [(each, texts[0]) for each, texts in files.items() if each != "keys/trafficlint.toml"]
    writes = [("write", (name, text)) for text in reversed(files[name])]
    steps = [("type", (opened, files[opened][-1] if "queue.y" in opened else files[opened][0]))]
    play(first, [*steps, *writes, ("delete", (name, "")), writes[-1]])


def play(on_disk, steps):
    with tempfile.TemporaryDirectory() as outer:
        Path(outer, "trafficlint.toml").touch()
        folder = Path(outer, "shop")
        for inner in ("app", "keys", "live"):
            Path(folder, inner).mkdir(parents=True)
        for name, text in [(VAR_FILE, ""), *on_disk]:
            Path(folder, name).write_text(text)
        session, buffers = Session(Options()), {}
        for verb, (name, text) in steps:
            file = Path(folder, name)
            if verb == "type":
                buffers[str(file)] = text.encode()
                session.update(str(file), text)
            elif verb == "close":
                buffers.pop(str(file), None)
                session.close(str(file))
            else:
                file.write_text(text)
                if verb == "delete" and name != VAR_FILE:
                    file.unlink()
                session.rescan()
            for path in (path for path in buffers if not path.endswith((".toml", ".txt", ".conf"))):
                fresh = open_workspaces([path, *buffers], Options(), buffers)[0]
                fresh.select(path)
                assert shown(session.workspace_of(path)) == shown(fresh)
