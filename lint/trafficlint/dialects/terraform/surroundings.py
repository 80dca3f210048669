"""What bears on a root module's resources from outside them. Only `diff` asks for it."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from trafficlint.dialects.dialect import Context
from trafficlint.dialects.document import Unmodelled, text_digest
from trafficlint.dialects.terraform import origins
from trafficlint.dialects.terraform.data_files import DataFiles
from trafficlint.dialects.terraform.file_names import is_source, is_var_file
from trafficlint.dialects.terraform.root import Evaluation
from trafficlint.dialects.terraform.scope import Module
from trafficlint.kinds import KINDS
from trafficlint.limits import LimitError
from trafficlint.source import Source, Span
from trafficlint.syntax.hcl import Block
from trafficlint.tree import digest

# These are a part of one of ours, stand in the way of its requests, or say who may use it.
_COMPANIONS = (
    r"google_compute_(?:region_|global_)?"
    r"(?:network_endpoints?|backend_bucket|backend_\w+_signed_url_key|target_(?:tcp|ssl)_proxy)"
    r"|google_(?:cloud_tasks_queue|compute_(?:region_)?backend_\w+)_iam_\w+"
)
_GROUPS = "|".join(group for kind in KINDS.values() for group in kind.gcloud_groups)
_COMMAND = rf"(?:{_GROUPS}) (?!describe|list|export|get-)"
_WITHOUT_EFFECT = frozenset({"depends_on", "description", "labels", "lifecycle", "timeouts"})
_VALUE = r"""(?:\$\{\{[^}\n]*\}\}|\$\([^)\n]*\)|"[^"\n]*"|'[^'\n]*'|[^\s"'])*"""
_GIVES = r"""(?:\bTF_VAR_|(?<![\w-])--?var[= ]+["']?)"""
_ASSIGNMENT = rf"""{_GIVES}([\w-]+)["']?[ \t]*[:?]?[:=] *({_VALUE})"""
_VAR_FILE = rf"(?<![\w-])--?var-file[= ]+({_VALUE})"
_NOT_FOLLOWED = "a run of Terraform is not followed"


def _part(key: str, span: Span, content: object, reason: str) -> Unmodelled:
    return Unmodelled(key, span, digest(content), reason, is_dormant=True)


def _codes(module: Module, block: Block, inner: Block) -> list[object]:
    return [
        (each.key, origins.of_body(inner.body, each.names, module.evaluator, _WITHOUT_EFFECT))
        for each in module.instances(block)
    ]


def _companions(evaluation: Evaluation) -> Iterator[Unmodelled]:
    """Resources that belong to ours, and provisioners that run one of our commands."""
    for module in evaluation.modules:
        for block in module.configuration.of_type("resource"):
            address = module.address_of(*block.labels)
            if re.fullmatch(_COMPANIONS, block.labels[0]):
                codes = _codes(module, block, block)
                yield _part(address, block.head, codes, "that type is not modelled")
            for step in block.body.of_type("provisioner"):
                if re.search(_COMMAND, step.span.text):
                    key, codes = f"the provisioner of {address}", _codes(module, block, step)
                    yield _part(key, step.head, codes, "its command is not followed")


def _uncommented(pattern: str, source: Source) -> Iterator[tuple[re.Match[str], Span]]:
    for match in re.finditer(pattern, source.text):
        span = Span(source, *match.span())
        if not source.line_span(span.line).text.lstrip().startswith("#"):
            yield match, span


def _given_values(
    names: set[str], paths: Iterable[str], context: Context, data: DataFiles
) -> Iterator[Unmodelled]:
    """What scripts, pipelines and environment files hand to Terraform for those variables."""
    for path in paths:
        head = b"" if is_source(path) else context.head(path)
        source = context.source(path) if b"TF_VAR_" in head or b"-var" in head else None
        if source is None:
            continue
        for match, span in _uncommented(_ASSIGNMENT, source):
            if match[1] in names:
                value = match[2].strip("\"'")
                way = "TF_VAR_" if match[0].startswith("TF_VAR_") else "-var "
                yield _part(way + match[1], span, value, _NOT_FOLLOWED)
        for match, span in _uncommented(_VAR_FILE, source):
            name = match[1].strip("\"'")
            # One with Terraform's own suffix is compared as an environment.
            folders = () if is_var_file(name) else (os.path.dirname(path), context.root or "")
            files = (data.find(os.path.join(folder, name)) for folder in folders)
            texts = [text_digest(file.text) for file in files if file]
            yield _part("a -var-file", span, (name, texts[:1]), _NOT_FOLLOWED)


def surroundings(
    evaluations: list[Evaluation], paths: list[str], context: Context
) -> Iterator[Unmodelled]:
    compared, names = {*paths}, set()
    for evaluation in evaluations:
        with suppress(LimitError, RecursionError):
            yield from (
                each for each in _companions(evaluation) if each.span.source.path in compared
            )
        if evaluation.unit and evaluation.environment:
            for part in evaluation.unit.generated:
                yield part._replace(key=f"{part.key} in {evaluation.environment.name}")
        # What --var gives takes the place of any other value.
        given = context.facts_for(os.path.join(evaluation.folder, "main.tf")).variables
        names |= evaluation.variables.difference(given)
    if names:
        parts = _given_values(names, paths, context, evaluations[0].data_files)
        # A `plan` beside an `apply` repeats its values, and changes nothing.
        once = {(os.path.dirname(p.span.source.path), p.key, p.digest): p for p in parts}
        yield from once.values()
