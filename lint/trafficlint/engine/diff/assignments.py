"""Find the lines of a project that may fill the placeholders of its YAML and JSON files.

Whatever fills them is not run, so an edit to such a line may change the resource.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from trafficlint.dialects.document import NOT_OURS, Unmodelled
from trafficlint.dialects.sniff import dialect_of, syntax_by_name
from trafficlint.source import DATA, MAKE, SHELL, YAML, Source, Span
from trafficlint.tree import digest
from trafficlint.workspace.reader import Reader
from trafficlint.workspace.workspace import EXCLUDED, Workspace

_ASSIGNED = re.compile(r"""(?<![\w$])(?!(?<=\$\{)\w++:[-?+])(\w++)["']?[ \t]*+[:?+]?[:=]""")
# A command of sed, from its `s` to the end of the line.
_SUBSTITUTION = re.compile(r"""[\s"';]s[/|#@].*""")
_WORD = re.compile(r"(\w+)")
_FEW = 100
_REASON = "a placeholder may be filled from it"


def _name_in(placeholder: str) -> str:
    """`$HOST`, `${HOST:-x}` and `{{ .Values.site.HOST | quote }}` all give HOST."""
    name = re.search(r"\w[\w.]*", placeholder)
    return name[0].rpartition(".")[2] if name else ""


def variables_in(code: str) -> set[str]:
    return {name.strip("_") for name in re.findall(r"\$[{(]?(\w+)", code)}


def _names_in_template(source: Source | None) -> set[str]:
    """The words in the tags of a template that is not read."""
    tags = re.findall(r"\{[{%]([^{}]{1,400})[%}]\}", source.text if source else "")
    return {word for tag in tags for word in re.findall(r"[A-Za-z]\w*(?![\w.])", tag)}


def surroundings(workspace: Workspace) -> list[Unmodelled]:
    """What each dialect knows to decide its resources from outside them."""
    paths = [*workspace.selected, *sorted(_env_files(workspace.selected, workspace.reader))]
    paths = [path for path in dict.fromkeys(paths) if not workspace.config.excludes(path)]
    ours = [
        path for path in workspace.selected if workspace.document(path) not in (NOT_OURS, EXCLUDED)
    ]
    return [*workspace.reader.surroundings(ours, paths)]


def _with_block(line: Span) -> str:
    """In YAML, a key's value may be on the lines under it."""
    code = re.sub(r"""\s#[^"']*$""", "", line.text)
    if not re.search(r":\s*[|>]?-?\s*$", code):
        return code
    indent = len(code) - len(code.lstrip())
    below = re.compile(rf"(?:\s*\n {{{indent}}}[ -].*)*").match(line.source.text, line.end)
    return code + re.sub(r"(?m)\s#[^\"'\n]*$", "", below[0] if below else "")


def _without_other_substitutions(code: str, name: str) -> str:
    """One `--substitutions` of Cloud Build sets many variables."""
    if "substitutions" not in code:
        return code
    return re.sub(rf"""(?<=[=,\s"'])_(?!{name}=)\w+=[^,\s]*""", "", code).replace(",", "")


def placeholder_names(workspaces: Iterable[Workspace]) -> set[str]:
    names = set()
    for workspace in workspaces:
        for path in workspace.selected:
            document = workspace.document(path)
            is_plan = any(each.origin.traits.holds_state for each in document.resources)
            if syntax_by_name(path) not in DATA or is_plan:
                continue
            if document.unmodelled and document.skipped:
                names |= _names_in_template(workspace.reader.source(path))
            if not document.unknowns:
                continue
            # The unknowns of a pipeline carry their own origins.
            if not dialect_of(path, YAML, workspace.reader.head(path)).has_commands:
                names |= {_name_in(placeholder).strip("_") for placeholder in document.unknowns}
    return names - {""}


def _env_files(paths: Iterable[str], reader: Reader) -> Iterator[str]:
    for folder in {*map(os.path.dirname, paths)}:
        with suppress(OSError):
            names = (name for name in reader.names_in(folder) if "env" in name.split(".")[1:])
            yield from (os.path.join(folder, name) for name in names)


def _lines_setting(names: set[str], source: Source) -> Iterator[tuple[str, Span]]:
    # In other tools' YAML, a key such as `name` is everywhere and fills nothing.
    is_data = syntax_by_name(source.path) in DATA
    if is_data and not re.search("values|vars", source.path.removeprefix(os.getcwd())):
        names = {name for name in names if name.isupper()}
    text = source.text
    # Looking for a few names is far quicker than going through every word.
    if len(names) < _FEW and not any(name in text for name in names):
        return
    words = [*_ASSIGNED.finditer(text)]
    if "sed" in text:
        for command in _SUBSTITUTION.finditer(text):
            words += _WORD.finditer(text, *command.span())
    for word in words:
        if (name := word[1].strip("_")) in names:
            line = source.line_span(source.position(word.start())[0])
            if not line.text.lstrip().startswith("#"):
                yield name, line


def assignments(names: set[str], workspace: Workspace, top: str) -> Iterator[Unmodelled]:
    """Each line under `top` that sets one of the variables, or one that such a line uses."""
    if not names:
        return
    listed = [path for path in workspace.files if path.startswith(os.path.join(top, ""))]
    paths = {path for path in listed if syntax_by_name(path) in (SHELL, MAKE, *DATA)}
    paths.update(_env_files(listed, workspace.reader))
    wanted = (path for path in sorted(paths) if not workspace.config.excludes(path))
    sources = [source for source in map(workspace.reader.source, wanted) if source]
    seen: set[str] = set()
    while names:
        seen |= names
        used: set[str] = set()
        for source in sources:
            for name, line in _lines_setting(names, source):
                code = _without_other_substitutions(_with_block(line), name)
                used |= variables_in(code)
                yield Unmodelled(f"the value of {name}", line, digest(code.split()), _REASON)
        names = used - seen
