"""Shell that calls gcloud or curl: in scripts, CI pipelines, Makefiles and runbooks."""

import os
import re
from collections.abc import Sequence
from enum import Enum
from functools import cache

from trafficlint.dialects.dialect import Context, Dialect, matches, syntax_among
from trafficlint.dialects.document import NOT_OURS, Document
from trafficlint.kinds import KINDS
from trafficlint.kinds.task import Task
from trafficlint.model.resource import Resource, Traits
from trafficlint.source import DATA, MAKE, SHELL, Source, Syntax, has_shebang

FROM_FLAGS = Traits(is_flags=True, can_repeat=True)
KIND_OF = {group: kind for kind in KINDS.values() for group in kind.gcloud_groups}
_FILES = {
    **dict.fromkeys((".sh", ".bash", ""), SHELL),
    **dict.fromkeys(("makefile", "gnumakefile", ".mk"), MAKE),
}
# Between the words of a command, whether it is one string or a list of them.
GAP = r"""(?:[\s\\"',]|\s-\s)+"""
# Stands for a verb in a variable, where the flags show that it is one of these two.
CREATE_OR_UPDATE = "create-or-update"
_APP_DEPLOY = rf"app{GAP}deploy"
_TASKS_API = r"cloudtasks\.googleapis"
# What `gcloud tasks` can do to a live task.
TASK_VERBS = ("buffer", "delete", "run")
_STEPS = r"""(?m)^(?:\s*")?steps"?:"""
_STEP_COMMAND = r"""\b(?:args|script)"?:"""
_STEP_IMAGE = r"""\bname"?:.*(?:gcloud|cloud-(?:sdk|cli))"""
_JOB_WITH_SCRIPT = r"(?m)^[\w.][^\n]*:.*\n(?: .*\n)*? {2,4}script:\s*\n"


class Form(Enum):
    """A file that holds shell among other things."""

    GITHUB = "a GitHub workflow or action"
    GITLAB = "a GitLab pipeline"
    CLOUD_BUILD = "a Cloud Build configuration"
    MAKE = "a Makefile"
    MARKDOWN = "a runbook"


def hint(kind: type[Resource]) -> str:
    """A variable or a wrapper may supply the first word, unless the last is too common alone."""
    if kind is Task:
        return f"create-(?:http|app-engine)-task|tasks{GAP}(?:{'|'.join(TASK_VERBS)})"
    groups = (group.split() for group in kind.gcloud_groups)
    return "|".join(last if "-" in last else first + GAP + last for first, last in groups)


@cache
def any_hint() -> str:
    """For shell that is worth following, also for a heredoc or a request that it holds."""
    from trafficlint.dialects import api

    hints = (each(kind) for kind in KINDS.values() for each in (hint, api.hint))
    return "|".join(dict.fromkeys(filter(None, (*hints, _APP_DEPLOY, _TASKS_API))))


def form_by_name(path: str) -> Form | None:
    folder, _, name = path.lower().rpartition(os.sep)
    if name.endswith((".md", ".markdown")):
        return Form.MARKDOWN
    if syntax_among(_FILES, path) is MAKE:
        return Form.MAKE
    if "cloudbuild" in name and name.endswith((".yaml", ".yml", ".json")):
        return Form.CLOUD_BUILD
    if not name.endswith((".yaml", ".yml")):
        return None
    if folder.endswith(f".github{os.sep}workflows") or name in ("action.yaml", "action.yml"):
        return Form.GITHUB
    return Form.GITLAB if "gitlab-ci" in name else None


def _form_by_content(head: bytes) -> Form | None:
    """A pipeline may have any name, but it must name gcloud or an image that has it."""
    if not (b"gcloud" in head or b"cloud-sdk" in head or b"cloud-cli" in head):
        return None
    if matches(_STEPS, head) and matches(_STEP_COMMAND, head):
        return Form.CLOUD_BUILD if matches(_STEP_IMAGE, head) else None
    if matches(r"(?m)^jobs:", head):
        return Form.GITHUB if b"runs-on:" in head else None
    return Form.GITLAB if matches(_JOB_WITH_SCRIPT, head) else None


def form_of(source: Source) -> Form | None:
    """None for a script."""
    by_content = source.syntax in DATA and _form_by_content(source.text.encode(errors="replace"))
    return form_by_name(source.path) or by_content or None


def is_script(path: str, head: bytes) -> bool:
    """Of a file with one of this dialect's names, whether it is plain shell."""
    has_suffix = "." in os.path.basename(path)
    return syntax_among(_FILES, path) is SHELL and (has_suffix or has_shebang(head))


def _claims(path: str, syntax: Syntax, head: bytes) -> bool:
    # With no head, a kind is forced on the file.
    return syntax is SHELL or bool(head and (form_by_name(path) or _form_by_content(head)))


def _load(source: Source, context: Context, kind: type[Resource] | None) -> Document:
    from trafficlint.dialects.gcloud.script import Scripts

    return context.keep(Scripts).load(source)


def _load_handlers(source: Source, context: Context) -> Sequence[Resource]:
    from trafficlint.dialects.gcloud.handlers import HandlerScripts

    is_run = form_of(source) is not Form.MARKDOWN
    return context.keep(HandlerScripts).handlers_in(source) if is_run else []


def _load_readers(path: str, context: Context) -> Document:
    """A file with no command of ours may call a script that has one, or be sourced by it."""
    form = form_by_name(path)
    is_settings = re.search(
        r"(?i)(^|[._-])(env|envrc|conf|cfg|inc|vars)(\.|$)", os.path.basename(path)
    )
    if form is Form.MARKDOWN or not (form or is_settings or syntax_among(_FILES, path)):
        return NOT_OURS
    from trafficlint.dialects.gcloud.mentions import Mentions

    if not context.keep(Mentions).involves(path) or (source := context.source(path)) is None:
        return NOT_OURS
    return _load(source, context, None)


DIALECT = Dialect(
    "gcloud",
    files=_FILES,
    claims=_claims,
    hint=hint,
    loose_hint=lambda: _APP_DEPLOY,
    # A build that a script submits may have any name.
    lead_hint=f"--config[= ]|{_TASKS_API}",
    load=_load,
    load_readers=_load_readers,
    load_handlers=_load_handlers,
    joins_files=True,
    also_joins=lambda path: form_by_name(path) is not None,
    has_commands=True,
)
