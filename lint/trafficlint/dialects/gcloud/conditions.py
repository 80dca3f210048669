"""Decide `[ ... ]` and `[[ ... ]]` where the values are known. None means that only a run can."""

import operator
import re
from itertools import pairwise

from trafficlint.dialects.gcloud.paths import HERE, anchor_of
from trafficlint.dialects.gcloud.values import Default, Value, known, text_of

_NUMERIC = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
COMPARISONS = ("=", "==", "!=", *_NUMERIC)


def is_default(value: Value) -> bool:
    return any(type(piece) is Default for piece in value)


def certain(value: Value) -> str | None:
    """The text, unless the caller of the script can change it."""
    return None if is_default(value) else known(value)


def negation(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def decide(words: list[Value]) -> bool | None:
    texts = [known(word) for word in words]
    if "(" in texts:
        return None
    # One true operand settles an "or", and one false one an "and", which binds more tightly.
    for joiners, settles in ((("||", "-o"), True), (("&&", "-a"), False)):
        cuts = [index for index, text in enumerate(texts) if text in joiners]
        if cuts:
            bounds = pairwise([-1, *cuts, len(words)])
            answers = [decide(words[start + 1 : end]) for start, end in bounds]
            if settles in answers:
                return settles
            return None if None in answers else not settles
    if texts[:1] == ["!"]:
        return negation(_compare(words[1:]))
    return _compare(words)


def _compare(words: list[Value]) -> bool | None:
    match [known(word) for word in words]:
        case [_] | ["-n", _]:
            return _is_filled(words[-1])
        case ["-z", _]:
            return negation(_is_filled(words[1]))
        case [_, str(sign), _] if sign in COMPARISONS:
            paths = text_of(words[0]), text_of(words[2])
            # A script asks in this way whether it is run or sourced.
            if all(anchor_of(path) == HERE for path in paths):
                return (paths[0] == paths[1]) == (sign != "!=")
            left, right = certain(words[0]), certain(words[2])
            if left is None or right is None or re.search(r"[*?\[(]", right):
                return None
            if sign not in _NUMERIC:
                return (left == right) == (sign != "!=")
            if re.fullmatch(r"-?[0-9]{1,18} -?[0-9]{1,18}", f"{left} {right}"):
                return bool(_NUMERIC[sign](int(left), int(right)))
    return None


def _is_filled(value: Value) -> bool | None:
    text = text_of(value)
    return bool(text) if isinstance(text, str) else any(text.parts) or None
