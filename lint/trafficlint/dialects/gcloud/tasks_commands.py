"""`gcloud tasks` and `gcloud app deploy` as steps."""

import re

from trafficlint.dialects.api import YAML_BODY
from trafficlint.dialects.document import Unmodelled
from trafficlint.dialects.gcloud import FROM_FLAGS, flags, tasks_flags
from trafficlint.dialects.gcloud.documents import load_content
from trafficlint.dialects.gcloud.invocation import Invocation
from trafficlint.dialects.gcloud.steps import SWITCHED, Operation
from trafficlint.dialects.gcloud.values import has_text, plain, text_of
from trafficlint.kinds.cmek_config import CmekConfig
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Origin
from trafficlint.tree import REST, Node, Text, digest

_KMS_FLAGS = {"--kms-key-name", "--kms-keyring", "--kms-project"}


def deploy(call: Invocation) -> None:
    line, state = call.line, call.state
    if not line.is_open:
        call.app_files = [state.absolute(path) for path in line.operands or [plain("app.yaml")]]
    for path in line.operands:
        if not re.search(r"(^|/)queue\.ya?ml$", str(text_of(path))):
            continue
        call.deploys.append(line.node(path))
        contents = (*filter(has_text, state.written(path)),)
        state.mark_read(contents)
        origin = Origin(YAML_BODY, line.facts, is_conditional=len(contents) > 1)
        call.documents += (load_content(line.texts, c, origin, QueueFile) for c in contents)
        what = state.choice_of(contents) if contents else state.contents_origin(state.read(path))
        # The file is compared for itself, but not whether and where it is deployed.
        content = digest(what, call.project, call.place.conditions())
        key = f"{call.name} {str(text_of(path)).rpartition('/')[2]}"
        reason = "it decides where the file applies"
        call.note(Unmodelled(key, line.span(path), content, reason, deploys_a_file=True))


def _root(call: Invocation, name: Node, *path: Text) -> Node:
    if reference_in(name).scope is None:
        place = call.line.partial_text("--location")
        name = name.holding(tasks_flags.full_name(call.project, place, *path))
    return call.line.block({"name": name})


def queue(call: Invocation, verb: str) -> None:
    line = call.line
    name = line.node(line.operands[0])
    root = _root(call, name, "/queues/", line.text_in(line.operands[0]))
    if verb in SWITCHED:
        operation, mask = SWITCHED[verb], []
    else:
        mask = tasks_flags.read_queue_flags(line, root, is_update=verb != "create")
        operation = Operation.UPDATE if verb == "update" else Operation.CREATE
        if operation is Operation.UPDATE and root[REST].unknown:
            # Flags that are not known may have changed anything.
            mask += [(REST,), ("rateLimits",), ("retryConfig",)]
    origin = Origin(FROM_FLAGS, line.facts, spell=tasks_flags.SPELL)
    call.record(call.build(Queue, root, origin), operation, mask)


def _full_key(call: Invocation, key: Text) -> Text:
    """A key's name may be given in parts."""
    flag_names = ("--kms-keyring", "--location", "--kms-project")
    ring, location, owner = map(call.line.partial_text, flag_names)
    if "/" not in str(key) and ring and location:
        tail = ("/keyRings/", ring, "/cryptoKeys/", key)
        return tasks_flags.full_name(owner or call.project, location, *tail)
    return key


def cmek(call: Invocation) -> None:
    line = call.line
    line.refuse_together(["--clear-kms-key"], _KMS_FLAGS, "turn CMEK on or off, not both")
    root = _root(call, line.block(None), "/cmekConfig")
    option = line.get("--kms-key-name")
    if option and option.value:
        key = line.node(option.value, option).holding(_full_key(call, line.text_in(option.value)))
        flags.put(root, "kmsKey", key)
        line.mark_read(*_KMS_FLAGS if "/" in str(key.value) else ["--kms-key-name"])
        # gcloud goes by the key's own location.
        if location := reference_in(key).location:
            root["name"].value = tasks_flags.full_name(call.project, location, "/cmekConfig")
    elif "--clear-kms-key" in line:
        line.mark_read("--clear-kms-key")
    else:
        flags.leave_open(root, flags.OTHER_FLAGS)
    spell = flags.speller({"--kms-key-name": flags.Flag("kmsKey")})
    document = call.build(CmekConfig, root, Origin(FROM_FLAGS, line.facts, spell=spell))
    call.record(document, Operation.REPLACE)
