"""Functions on text."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from trafficlint.dialects.terraform.functions.arguments import (
    characters,
    flag,
    items,
    known,
    number,
    text,
    whole,
    wholly_known,
)
from trafficlint.dialects.terraform.values import (
    EvaluationError,
    UndecidedError,
    Value,
    as_text,
    check_size,
)
from trafficlint.model.patterns import regex
from trafficlint.tree import Text, Unknown, join

_VERB = r"%(?P<flags>[-+ #0]*)(?P<width>\d*)(?P<precision>\.\d*)?(?:\[(?P<at>\d+)\])?(?P<verb>.?)"


def to_json(value: Value) -> str:
    data = wholly_known(value).plain()
    written = json.dumps(data, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
    # Python writes a small number with an exponent, and Terraform does not.
    if any(type(part.data) is float and "e" in str(part.data) for part in value.walk()):
        raise UndecidedError
    return re.sub("[<>&\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", written)


def _formatted(verb: re.Match[str], value: Value) -> Text:
    flags, width, precision, _, letter = verb.groups("")
    least, most = int(f"0{width}"), int(f"0{precision[1:]}")
    if letter in ("s", "v", "d") and isinstance(value.data, Unknown) and len(verb[0]) == 2:
        return value.data
    check_size(characters=least + most)
    if letter in ("d", "x", "X", "o") and "#" not in flags:
        return f"%{flags}{width}{precision}{letter}" % whole(value)
    if letter in ("f", "e", "E") and "#" not in flags:
        return f"%{flags}{width}{precision}{letter}" % number(value)
    if letter == "v" and not isinstance(value.data, str):
        # Go chooses between a number's plain and exponent forms.
        if type(value.data) in (int, float) and not 1e-4 <= abs(value.data or 1) < 1e6:
            raise UndecidedError
        shown = to_json(value)
    elif letter == "q" or (letter == "v" and "#" in flags):
        shown = to_json(Value(text(value), value.span))
    elif letter in ("s", "v"):
        shown = characters(value) if width or precision else text(value)
    elif letter == "t":
        return str(flag(value)).lower()
    else:
        raise UndecidedError if letter in ("b", "g", "G") or "#" in flags else EvaluationError
    if precision and (letter != "s" or not most):
        raise UndecidedError
    shown = shown[:most] if precision else shown
    pad = shown.ljust if "-" in flags else shown.rjust
    return pad(least, "0" if "0" in flags else " ")


def _bounded(texts: Iterable[Text]) -> Iterator[Text]:
    """The same texts, given up as soon as they are too long together."""
    size = 0
    for each in texts:
        size += len(str(each))
        check_size(characters=size)
        yield each


def _format(pattern: Value, *values: Value) -> Text:
    return join(_bounded(_format_pieces(text(pattern), values)))


def _format_pieces(pattern: str, values: tuple[Value, ...]) -> Iterator[Text]:
    end = position = used = 0
    for verb in re.finditer(_VERB, pattern):
        yield pattern[end : verb.start()]
        end = verb.end()
        if verb[0] == "%%":
            yield "%"
            continue
        position = int(verb["at"]) if verb["at"] else position + 1
        if position < 1:
            raise EvaluationError
        used = max(used, position)
        yield _formatted(verb, values[position - 1])
    if used < len(values):
        raise EvaluationError
    yield pattern[end:]


def _format_list(pattern: Value, *values: Value) -> list[Text]:
    if any(value.is_wholly_unknown for value in values):
        raise UndecidedError
    (length,) = {len(v.data) for v in values if isinstance(v.data, list)} or {1}
    columns = [v.data if isinstance(v.data, list) else [v] * length for v in values]
    rows = ([column[row] for column in columns] for row in range(length))
    return [*_bounded(_format(pattern, *row) for row in rows)]


def _join(separator: Value, first: Value, *others: Value) -> Text:
    between = text(separator)
    texts = [as_text(item) for each in (first, *others) for item in items(each)]
    check_size(characters=len(between) * len(texts))
    return join([piece for each in texts for piece in (between, each)][1:])


def _matches(pattern: str, string: str) -> list[Any]:
    """Terraform's regular expressions are RE2's, which take linear time."""
    compiled = regex(pattern)
    if compiled is None:
        raise EvaluationError
    found, end = [], -1
    for match in compiled.finditer(string):
        # Go passes over an empty match that touches the one before.
        if match.end() > end:
            found.append(match)
        end = match.end()
    return found


def _captured(match: Any) -> object:
    named, groups = match.groupdict(), [*match.groups()]
    if named and len(named) < len(groups):
        raise EvaluationError
    return named or groups or match.group(0)


def _expanded(replacement: str, match: Any) -> str:
    groups = {str(at): each for at, each in enumerate((match.group(0), *match.groups()))}
    groups |= match.groupdict()

    def group(reference: re.Match[str]) -> str:
        return "$" if reference[0] == "$$" else groups.get(reference[1] or reference[2]) or ""

    check_size(characters=len(replacement) * len(match.group(0)))
    return re.sub(r"\$(?:\$|(\w+)|\{(\w+)\})", group, replacement)


def _trimprefix(subject: Value, start: Value) -> Text:
    """Text with holes keeps its known parts, if the prefix lies in the first of them."""
    partly, prefix = subject.data, text(start)
    if isinstance(partly, Unknown) and partly.parts[0].startswith(prefix):
        return partly._replace(parts=(partly.parts[0].removeprefix(prefix), *partly.parts[1:]))
    return text(subject).removeprefix(prefix)


def _replace(subject: Value, old: Value, new: Value) -> Text:
    # The usual way to get a host. A URL that ends in a known domain has no second scheme.
    url = subject.data
    is_of_service = isinstance(url, Unknown) and url.parts[-1].endswith(".run.app")
    if is_of_service and (old.data, new.data) == ("https://", ""):
        return _trimprefix(subject, old)
    string, wanted, replacement = text(subject), text(old), text(new)
    if not re.fullmatch(r"/.*/", wanted, re.DOTALL):
        check_size(characters=string.count(wanted) * len(replacement))
        return string.replace(wanted, replacement)
    return join(_bounded(_replaced(string, wanted[1:-1], replacement)))


def _replaced(string: str, pattern: str, replacement: str) -> Iterator[str]:
    end = 0
    for match in _matches(pattern, string):
        yield string[end : match.start()] + _expanded(replacement, match)
        end = match.end()
    yield string[end:]


def _substr(subject: Value, offset: Value, length: Value) -> str:
    rest = characters(subject)[whole(offset) :]
    if whole(offset) < 0 and whole(length) == 0:
        raise UndecidedError
    return rest if whole(length) < 0 else rest[: whole(length)]


def _indent(spaces: Value, subject: Value) -> str:
    if whole(spaces) < 0:
        raise EvaluationError
    check_size(characters=whole(spaces) * (text(subject).count("\n") + 1))
    return text(subject).replace("\n", "\n" + " " * whole(spaces))


def _ascii(value: Value) -> str:
    """Go and Python change the case of other letters differently."""
    if not text(value).isascii():
        raise UndecidedError
    return text(value)


def _recased(subject: Value, change: Callable[[str], str]) -> Text:
    """The known parts of a text stay known."""
    data = subject.data
    if not isinstance(data, Unknown) or subject.is_wholly_unknown:
        return change(_ascii(subject))
    parts = (change(_ascii(Value(part, subject.span))) for part in data.parts)
    return data._replace(parts=tuple(parts)).depending_on(change.__name__)


def _affix(subject: Value, affix: Value, *, at_start: bool) -> bool:
    """The known end of a partly known text may decide it."""
    data, wanted = subject.data, text(affix)
    edge = data.parts[0 if at_start else -1] if isinstance(data, Unknown) else text(subject)
    if len(edge) < len(wanted):
        known(subject)
    return edge.startswith(wanted) if at_start else edge.endswith(wanted)


def _base_name(path: Value) -> str:
    return posixpath.basename(text(path).rstrip("/")) or text(path)[:1] or "."


COMPUTING: dict[str, Callable[..., object]] = {
    "basename": _base_name,
    "chomp": lambda subject: text(subject).rstrip("\r\n"),
    "dirname": lambda path: posixpath.normpath(posixpath.dirname(text(path))),
    "endswith": lambda subject, end: _affix(subject, end, at_start=False),
    "format": _format,
    "formatlist": _format_list,
    "indent": _indent,
    "join": _join,
    "lower": lambda subject: _recased(subject, str.lower),
    "regex": lambda pattern, subject: _captured(_matches(text(pattern), text(subject))[0]),
    "regexall": lambda pattern, subject: [*map(_captured, _matches(text(pattern), text(subject)))],
    "replace": _replace,
    "split": lambda at, subject: text(subject).split(text(at)) if text(at) else [*text(subject)],
    "startswith": lambda subject, start: _affix(subject, start, at_start=True),
    "strcontains": lambda subject, part: text(part) in text(subject),
    "strrev": lambda subject: characters(subject)[::-1],
    "substr": _substr,
    "title": lambda subject: re.sub(r"\b[a-z]", lambda first: first[0].upper(), _ascii(subject)),
    "trim": lambda subject, unwanted: text(subject).strip(text(unwanted)),
    "trimprefix": _trimprefix,
    "trimspace": lambda subject: text(subject).strip(),
    "trimsuffix": lambda subject, end: text(subject).removesuffix(text(end)),
    "upper": lambda subject: _recased(subject, str.upper),
}
