"""`jsondecode` and `yamldecode`. Each value keeps its place in the file or template it is from."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate

from trafficlint.dialects.terraform.evaluate import Evaluator
from trafficlint.dialects.terraform.unknowns import derived
from trafficlint.dialects.terraform.values import (
    EvaluationError,
    MalformedError,
    UndecidedError,
    Value,
    as_number,
    as_text,
    pieces_of,
)
from trafficlint.limits import LimitError
from trafficlint.source import Source, Span
from trafficlint.syntax.json_tree import parse_json
from trafficlint.syntax.parsed import ParseError
from trafficlint.tree import Node, Text, Unknown, join

# A word that stands for an unknown while the text is parsed.
_MASK = re.compile(r"unknown_(\d+)_value")
# The numbers that every version of YAML reads alike.
_PLAIN_NUMBER = r"[-+]?(?:0|[1-9]\d*)(?:\.\d+)?"


def _is_verbatim(piece: Value) -> bool:
    """A template's line may differ from its source in its end alone, which moves no character."""
    text = piece.data
    return isinstance(text, str) and text.rstrip() == piece.span.text.rstrip()


class _MaskedText:
    """The text to decode, with a mask for each hole, and the way back to where it is written."""

    def __init__(self, value: Value) -> None:
        self.span = value.span
        self.pieces = [*pieces_of(value)]
        self.holes: list[Unknown] = []
        texts = [self._masked(as_text(piece)) for piece in self.pieces]
        self.is_verbatim = [*map(_is_verbatim, self.pieces)]
        self.starts = [0, *accumulate(map(len, texts))]
        self.source = Source("", "".join(texts))
        if value.is_wholly_unknown or len(_MASK.findall(self.source.text)) != len(self.holes):
            raise UndecidedError

    def _masked(self, text: Text) -> str:
        if isinstance(text, str):
            return text
        if text.parts != ("", ""):
            return "".join(map(self._masked, text.pieces()))
        self.holes.append(text)
        return f"unknown_{len(self.holes) - 1}_value"

    def unmasked(self, text: str, *, is_bare: bool) -> Text:
        parts = _MASK.split(text)
        # Without quotes, what fills the hole may be null, a list or a mapping.
        if is_bare and _MASK.fullmatch(text):
            return self.holes[int(parts[1])]._replace(optional=True)
        return join(self.holes[int(p)] if at % 2 else p for at, p in enumerate(parts))

    def place(self, start: int, end: int) -> Span:
        """Where a stretch of the text is written."""
        if not self.pieces:
            return self.span
        index = min(bisect_right(self.starts, start), len(self.pieces)) - 1
        written = self.pieces[index].span
        if not self.is_verbatim[index]:
            return written
        shift = written.start - self.starts[index]
        return Span(written.source, min(start + shift, written.end), min(end + shift, written.end))

    def value(self, node: Node, *, is_yaml: bool) -> Value:
        data, span = node.value, self.place(node.start, node.end)
        if node.is_mapping:
            if any(map(_MASK.search, node.fields)):
                raise UndecidedError
            data = {key: self.value(item, is_yaml=is_yaml) for key, item in node.fields.items()}
        elif node.is_list:
            data = [self.value(item, is_yaml=is_yaml) for item in node.items]
        elif isinstance(data, str):
            data = self.unmasked(data, is_bare=node.span.text == data) if self.holes else data
        elif data is not None and not isinstance(data, bool):
            if is_yaml and not re.fullmatch(_PLAIN_NUMBER, node.span.text.rpartition(" ")[2]):
                # Octal, `1_000`, `1:30` and dates differ between YAML's versions.
                return derived("an unusual YAML scalar", span, origin=(node.span.text, str(data)))
            data = as_number(data)
        return Value(data, span)

    def decoded(self, *, is_yaml: bool) -> Value:
        try:
            if is_yaml:
                from trafficlint.syntax.yaml_tree import parse_yaml

                parsed = parse_yaml(self.source, self.source.text)
            else:
                parsed = parse_json(self.source, self.source.text, _MASK if self.holes else None)
        except ParseError as error:
            if self.holes:
                raise UndecidedError from None
            reason = f"it is not valid {'YAML' if is_yaml else 'JSON'}: {error}"
            raise MalformedError(self.place(error.offset, error.offset + 1), reason) from None
        if len(parsed.documents) > 1 or parsed.tags:
            raise EvaluationError
        if not parsed.documents or (is_yaml and parsed.duplicates):
            raise UndecidedError
        return self.value(parsed.documents[0], is_yaml=is_yaml)


def _decode(evaluator: Evaluator, value: Value, *, is_yaml: bool) -> Value:
    places = [piece.span for piece in pieces_of(value)]
    key, results = (is_yaml, value.fingerprint, *places), evaluator.files.decoded
    evaluator.go_through(len(places))
    if key not in results:
        evaluator.go_through(value.size)
        try:
            results[key] = result = _MaskedText(value).decoded(is_yaml=is_yaml)
        except LimitError as error:
            # The rest of the module is still checked.
            evaluator.files.note_unread(value.span._replace(end=value.span.start), str(error))
            results[key] = UndecidedError()
        except EvaluationError as error:
            results[key] = error
        else:
            # YAML's aliases may make it far larger than its text.
            evaluator.go_through(result.size)
    outcome = results[key]
    if isinstance(outcome, Value):
        return outcome
    raise outcome.with_traceback(None)


DECODING: dict[str, Callable[..., object]] = {
    "jsondecode": partial(_decode, is_yaml=False),
    "yamldecode": partial(_decode, is_yaml=True),
}
