"""An RE2 pattern as a Language.

RE2 itself says which characters each class or escape takes, so the dialects cannot drift apart.
Only the groups, repeats and anchors around them are parsed here.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from trafficlint import limits
from trafficlint.analysis.sets.languages import ALPHABET, Chain, Language, Repeat, any_of, first_of
from trafficlint.model import patterns

_TOKEN = r"""(?xs)
    \(\?(?P<flags>[imsU]*(?:-[imsU]+)?)(?P<scope>[:)])
  | (?P<open>\((?:\?P?<\w+>)?)
  | (?P<close>\)) | (?P<bar>\|)
  | (?:(?P<repeat>[*+?])|\{(?P<least>0|[1-9]\d*)(?:,(?P<most>0|[1-9]\d*|))?\})\??
  | (?P<start>\^|\\A) | (?P<end>\$|\\z)
  | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\] | \\x\w\w | \\. | .
"""
# Word boundaries, raw bytes, quoting, and ways to tell characters outside ASCII apart.
_UNSUPPORTED_ESCAPE = r"[bBCQEpP0-9]|x[^0-7]"
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
# The anchors, which stand in a chain until their places have been checked.
_START, _END = -1, -2
# Building an automaton takes four stack frames for each group within another.
_DEEPEST = 150


class _UnsupportedError(Exception):
    pass


@lru_cache(maxsize=4096)
def _characters(atom: str, folds: bool) -> int:
    compiled = patterns.regex(f"(?i){atom}" if folds else atom)
    if compiled is None:
        raise _UnsupportedError
    return any_of("".join(compiled.findall(ALPHABET)))


def _bounds(token: re.Match[str]) -> tuple[int, int | None]:
    if token["repeat"]:
        return _REPEATS[token["repeat"]]
    most = token["least"] if token["most"] is None else token["most"]
    return int(token["least"]), int(most) if most else None


def _parse(tokens: Iterator[re.Match[str]], *, folds: bool) -> Repeat:
    """The tokens up to the end of their group, in a pattern that RE2 has accepted."""
    options: list[list[int | Repeat]] = [[]]
    for token in tokens:
        chain = options[-1]
        if token["close"]:
            break
        if token["bar"]:
            options.append([])
        elif token["open"]:
            chain.append(_parse(tokens, folds=folds))
        elif token["scope"]:
            on, _, off = token["flags"].partition("-")
            now_folds = (folds or "i" in on) and "i" not in off
            if token["scope"] == ":":
                chain.append(_parse(tokens, folds=now_folds))
            else:
                folds = now_folds
        elif token["repeat"] or token["least"]:
            chain[-1] = Repeat(((chain[-1],),), *_bounds(token))
        elif token["start"] or token["end"]:
            chain.append(_START if token["start"] else _END)
        else:
            chain.append(_characters(token[0], folds))
    return Repeat(tuple(map(tuple, options)))


def _unanchored(chain: Chain, *, at_start: bool, at_end: bool) -> Chain:
    """An anchor says nothing at either end of a full match, and is not supported elsewhere."""
    kept: list[int | Repeat] = []
    for index, part in enumerate(chain, 1):
        is_first, is_last = at_start and not kept, at_end and index == len(chain)
        if isinstance(part, Repeat):
            is_once = part.most == 1
            options = tuple(
                _unanchored(option, at_start=is_first and is_once, at_end=is_last and is_once)
                for option in part.options
            )
            kept.append(part._replace(options=options))
        elif part not in (_START, _END):
            kept.append(part)
        elif not (is_first if part == _START else is_last):
            raise _UnsupportedError
    return tuple(kept)


def _size(part: int | Repeat, depth: int = 0) -> int:
    if isinstance(part, int):
        return 1
    if depth > _DEEPEST:
        raise _UnsupportedError
    once = 1 + sum(_size(each, depth + 1) for option in part.options for each in option)
    return once * (part.most or part.least + 1)


@lru_cache(maxsize=16384)
def regex_language(pattern: str) -> Language | None:
    """None for a pattern that RE2 refuses, that is too large, or that is beyond this analysis."""
    escapes = re.findall(r"(?s)\\(x.|.)", pattern)
    if not pattern.isascii() or any(re.match(_UNSUPPORTED_ESCAPE, escape) for escape in escapes):
        return None
    if len(pattern) > limits.REGEX_STATES or patterns.regex(pattern) is None:
        return None
    try:
        whole = _parse(re.finditer(_TOKEN, pattern), folds=False)
        chain = whole.options[0] if len(whole.options) == 1 else (whole,)
        chain = _unanchored(chain, at_start=True, at_end=True)
        size = sum(map(_size, chain))
    except (_UnsupportedError, RecursionError):
        return None
    if size > limits.REGEX_STATES:
        return None
    head = ""
    for part in chain:
        if not isinstance(part, int) or part.bit_count() != 1 or not first_of(part).isascii():
            break
        head += first_of(part)
    return Language(head, chain[len(head) :])
