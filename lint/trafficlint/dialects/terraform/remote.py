"""What to say of a call of a module that is not wholly read."""

import os

from trafficlint.dialects.document import UNREAD, Document, Unmodelled, unread
from trafficlint.dialects.terraform.configuration import source_of, version_of
from trafficlint.dialects.terraform.installed import is_local, looks_like_ours, may_be_ours
from trafficlint.dialects.terraform.scope import Instance
from trafficlint.dialects.terraform.versions import is_exact
from trafficlint.finding import found
from trafficlint.rule_ids import RuleId
from trafficlint.source import display_path
from trafficlint.tree import digest


def not_read(call: Instance) -> Document | None:
    source, state = source_of(call.block), "is not installed"
    if is_local(source):
        state = "lies outside the repository"
    elif not may_be_ours(source):
        return None
    elif call.copy_on_disk:
        state = "is installed from another source or version"
    reason = f"the module {state}"
    part = Unmodelled(call.address, call.block.head, call.origin, reason, is_module=True)
    if not (is_local(source) or looks_like_ours(source)):
        return Document(unmodelled=[part], skipped=f"calls {call.address}, which {state}")
    note = found(
        _users_call(call).block.head,
        f"module.{call.block.labels[0]} {state}, so it is not read",
        label="nothing in it is checked",
        help=f"{'move it in' if is_local(source) else _how_to_install(call)}; or check a plan",
        rule=RuleId.UNREAD_DEFINITION,
    )
    return Document(findings=[(note, None)], unmodelled=[part], skipped=UNREAD)


def _how_to_install(call: Instance) -> str:
    import shlex

    folder = display_path(call.module.root.folder)
    option = "" if folder == os.curdir else f" -chdir={shlex.quote(folder)}"
    return f"run `terraform{option} get`, or `init`, which install it"


def partly_read(call: Instance, path: str) -> Document:
    """For an installed module with a file that cannot be read. It is in no listing of its own."""
    title = f"{os.path.basename(path)} in the installed {call.address}"
    help = "it is damaged or past a limit; install the module again, or check a plan"
    return unread(_users_call(call).block.head, title, help, call.origin)


def _users_call(call: Instance) -> Instance:
    """The call itself, unless it is in someone else's module."""
    return call.lineage[0] if call.module.is_foreign else call


def open_version(call: Instance) -> Document | None:
    """One installed copy may suit two constraints, though `init` would choose otherwise for one."""
    constraint = version_of(call.block)
    if not constraint or is_exact(constraint):
        return None
    key, reason = f"the version of {call.address}", "only the installed one was read"
    allowed = digest(constraint.split())
    return Document(unmodelled=[Unmodelled(key, call.block.head, allowed, reason)])
