"""Functions that read the project's files."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from trafficlint.dialects.terraform.functions import encodings
from trafficlint.dialects.terraform.functions.arguments import fields, text
from trafficlint.dialects.terraform.values import SetOf, UndecidedError, Value, as_text
from trafficlint.source import Span
from trafficlint.syntax.hcl import parse_template
from trafficlint.syntax.parsed import ParseError
from trafficlint.tree import Unknown

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.evaluate import Evaluator

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


def _file(evaluator: "Evaluator", path: Value) -> Value:
    source = evaluator.files.read(as_text(path))
    # Terraform's run may have a file that this checkout lacks, such as a generated one.
    if source is None:
        raise UndecidedError
    return Value(source.text, Span(source, 0, len(source.text)))


def _exists(evaluator: "Evaluator", path: Value) -> bool:
    return evaluator.files.exists(as_text(path))


def _render(evaluator: "Evaluator", template: Value, variables: Value) -> Value:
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


def _file_set(evaluator: "Evaluator", folder: Value, pattern: Value) -> SetOf:
    from trafficlint.model.patterns import regex

    glob = text(pattern)
    matcher = regex(_glob(glob))
    if matcher is None or ".." in glob or glob.startswith("/"):
        raise UndecidedError
    depth = None if "**" in glob else glob.count("/")
    names = evaluator.files.names_under(as_text(folder), depth, matcher.fullmatch)
    return SetOf(Value(name, pattern.span) for name in names)


def _of_file(function: str, evaluator: "Evaluator", path: Value) -> object:
    content = _file(evaluator, path)
    # Hashing and encoding are quicker still.
    evaluator.go_through(content.size // 8)
    return encodings.COMPUTING[function](content)


def files_behind(evaluator: "Evaluator", name: str, arguments: list[Value]) -> object:
    """What a call that stays unknown may have read."""
    if not arguments or not isinstance(path := arguments[0].data, str | Unknown):
        return None
    return evaluator.files.origin(path, is_folder=name == "fileset")


_HASHES = ("md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512")
READING: dict[str, Callable[..., object]] = {
    "file": _file,
    "filebase64": partial(_of_file, "base64encode"),
    "fileexists": _exists,
    "fileset": _file_set,
    "templatefile": lambda evaluator, path, variables: _render(
        evaluator, _file(evaluator, path), variables
    ),
    "templatestring": _render,
    **{f"file{name}": partial(_of_file, name) for name in _HASHES},
}
