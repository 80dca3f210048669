"""trafficlint diff"""

from typing import Literal

from trafficlint.cli.command import Words, argument, option
from trafficlint.cli.options import SharedOptions, pairs
from trafficlint.limits import UsageError


def command(
    options: SharedOptions,
    paths: Words = argument(
        "OLD and NEW, as files, folders or .tfvars files; one Terraform plan in JSON; "
        "or with --base, what to compare. Default then: the current folder.",
        metavar="[PATH]...",
    ),
    base: str | None = option("Compare the work tree with a revision.", metavar="GIT_REF"),
    old_var: Words = option("As --var, for the old side alone.", metavar="NAME=VALUE"),
    new_var: Words = option("As --var, for the new side alone.", metavar="NAME=VALUE"),
    old_var_file: Words = option("As --var-file, for the old side alone.", metavar="FILE"),
    new_var_file: Words = option("As --var-file, for the new side alone.", metavar="FILE"),
    alias: Words = option(
        "Treat two words as equal in names, hosts and projects.", metavar="OLD=NEW"
    ),
    ignore: Words = option('Accept one kind of change, such as "burst size".', metavar="ASPECT"),
    format: Literal["text", "json", "markdown"] = option("How to print.", default="text"),
) -> int:
    """Show what behaves differently, with an example request for each change of routing."""
    from trafficlint.cli.answers import publish, stdout_page
    from trafficlint.engine.diff import sides
    from trafficlint.engine.diff.aliases import Aliases
    from trafficlint.engine.diff.compare import compare
    from trafficlint.engine.diff.ignore import ignoring
    from trafficlint.engine.diff.since import sides_since
    from trafficlint.output.diff.json_report import diff_json
    from trafficlint.output.diff.markdown import diff_markdown
    from trafficlint.output.diff.text import diff_sections

    paths, options = paths or [], options._replace(is_comparison=True)
    aliases = Aliases(pairs("--alias", alias))
    by_side = (
        sides.with_variables(options, pairs("--old-var", old_var), old_var_file),
        sides.with_variables(options, pairs("--new-var", new_var), new_var_file),
    )
    has_own_variables = bool(old_var or new_var or old_var_file or new_var_file)
    if base is None and has_own_variables and len(paths) < 2:
        paths = (paths or ["."]) * 2
    with aliases.in_origins():
        if base is not None:
            old, new = sides_since(base, paths or ["."], by_side)
        elif len(paths) == 2:
            old, new = sides.sides_at_paths(paths[0], paths[1], by_side)
        elif len(paths) == 1:
            old, new = sides.sides_of_plan(paths[0], options)
        else:
            raise UsageError(sides.USAGE)
    has_var_files = all(map(sides.is_var_file, paths))
    are_versions = base is not None or not (has_own_variables or has_var_files or alias)
    diff = compare(*aliases.applied(old, new), are_versions=are_versions)
    diff = ignoring(diff._replace(assumptions=aliases.notes() + diff.assumptions), ignore or [])
    if format == "json":
        publish(diff_json(diff), diff.flaws)
    elif format == "markdown":
        publish([diff_markdown(diff)], diff.flaws)
    else:
        publish(diff_sections(diff, stdout_page()), diff.flaws)
    return int(not diff.is_same)
