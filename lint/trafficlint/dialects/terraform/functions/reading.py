"""Functions that read the project's files."""

import os
import re
from collections.abc import Callable
from functools import partial

from trafficlint import limits
from trafficlint.dialects.terraform.evaluate import Evaluator
from trafficlint.dialects.terraform.functions import encodings
from trafficlint.dialects.terraform.functions.arguments import fields, text
from trafficlint.dialects.terraform.values import SetOf, UndecidedError, Value, as_text
from trafficlint.model.patterns import regex
from trafficlint.source import Span
from trafficlint.syntax.hcl import parse_template
from trafficlint.syntax.parsed import ParseError

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


def _file(evaluator: Evaluator, path: Value) -> Value:
    source = evaluator.files.find(as_text(path))
    # Terraform's run may have a file that this checkout lacks, such as a generated one.
    if source is None or len(source.text) > limits.TERRAFORM_BYTES:
        raise UndecidedError
    return Value(source.text, Span(source, 0, len(source.text)))


def _render(evaluator: Evaluator, template: Value, variables: Value) -> Value:
    span = template.span
    if span.text != text(template):
        raise UndecidedError
    templates = evaluator.files.templates
    if span not in templates:
        evaluator.go_through(template.size)
        try:
            templates[span] = parse_template(span)
        except ParseError as error:
            evaluator.files.note_unread(span._replace(end=span.start), str(error))
            templates[span] = None
    if (expression := templates[span]) is None:
        raise UndecidedError
    return evaluator.render(expression, fields(variables))


def _glob(pattern: str) -> str:
    """The regular expression for a pattern of `fileset`."""
    words, depth = [], 0
    for token in re.findall(r"\*\*/?|\[[^]]+\]|.", os.path.normpath(pattern).replace(os.sep, "/")):
        depth += (token == "{") - (token == "}")
        if token == "," and depth:
            words.append("|")
        else:
            is_class = token.startswith("[") and token != "["
            words.append(token if is_class else _GLOB.get(token) or re.escape(token))
    return "".join(words)


def _file_set(evaluator: Evaluator, folder: Value, pattern: Value) -> SetOf:
    glob = text(pattern)
    matcher = regex(_glob(glob))
    if matcher is None or ".." in glob or glob.startswith("/"):
        raise UndecidedError
    depth = None if "**" in glob else glob.count("/")
    names = evaluator.files.names_under(as_text(folder), depth, matcher.fullmatch)
    return SetOf(Value(name, pattern.span) for name in names)


def _of_file(function: str, evaluator: Evaluator, path: Value) -> object:
    content = _file(evaluator, path)
    # Hashing and encoding are quicker still.
    evaluator.go_through(content.size // 8)
    return encodings.COMPUTING[function](content)


_HASHES = ("md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512")
READING: dict[str, Callable[..., object]] = {
    "file": _file,
    "filebase64": partial(_of_file, "base64encode"),
    "fileexists": lambda evaluator, path: evaluator.files.exists(as_text(path)),
    "fileset": _file_set,
    "templatefile": lambda evaluator, path, variables: _render(
        evaluator, _file(evaluator, path), variables
    ),
    "templatestring": _render,
    **{f"file{name}": partial(_of_file, name) for name in _HASHES},
}
