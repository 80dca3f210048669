"""Set aside a folder's foreign files in one quick pass, before any is looked at closely."""

from trafficlint.dialects import sniff
from trafficlint.dialects.document import NOT_OURS
from trafficlint.dialects.registry import DIALECTS
from trafficlint.dialects.unread.search import forms_in
from trafficlint.workspace.reader import small_file
from trafficlint.workspace.workspace import Workspace

# The place of that pattern in `sniff.all_hints`.
_FOLLOWED = 0


def set_aside_foreign_files(workspace: Workspace) -> None:
    """They have no hint, and no file with a hint takes a value from them."""
    hints_in, reader = sniff.all_hints().found_in, workspace.reader
    is_excluded = workspace.config.excludes
    plain, leading_nowhere = [], set()
    for path in workspace.selected:
        if path in workspace.named or is_excluded(path) or (data := small_file(path)) is None:
            continue
        hints = hints_in(data)
        if _FOLLOWED not in hints:
            leading_nowhere.add(path)
            if not (hints and forms_in(path, data)):
                plain.append(path)
    leading = [path for path in workspace.files if path not in leading_nowhere]
    in_use = [each for each in DIALECTS if each.joins_files and any(map(each.joins, leading))]
    foreign = {*plain}
    for dialect in DIALECTS:
        if dialect in in_use or not dialect.joins_files:
            foreign -= {path for path in plain if dialect.insists_on(path)}
    if in_use:
        foreign = {path for path in foreign if reader.load_readers(path, in_use) is NOT_OURS}
    workspace.set_aside(foreign)
