"""Find what a templating tool will fill in: `$VAR`, `${VAR}`, `{{ x }}`, `<VAR>`, `_VAR_`."""

import re
from collections.abc import Iterator, Mapping

from trafficlint import limits
from trafficlint.secrecy import secrets_in
from trafficlint.source import Source, Span
from trafficlint.syntax.expansion import Piece
from trafficlint.tree import Unknown, digest

# Each branch starts with a literal character, which lets the scan skip everything else.
_PLACEHOLDER = (
    r"\$\{\{ *(?P<action>[^{}\n]{1,200}?) *\}\}"
    r"|\$\{(?P<braced>[A-Za-z_][\w.]*)(?:(?P<modifier>[^}\n]{0,200}))\}"
    r"|\$\((?P<call>[^()\n|?]{1,200})\)"
    r"|\$(?P<bare>[A-Za-z_]\w*)"
    r"|\{\{-? *\.?(?P<mustache>[^{}\n]{1,200}?) *-?\}\}"
    r"|<%= *(?P<erb>[^\n]{1,200}?) *%>"
    r"|<(?<!\?<)(?<!\?P<)(?<!\\g<)(?P<angled>[A-Za-z][\w-]{0,200})>"
    r"|_(?<![A-Za-z0-9_]_)_?(?P<underscored>[A-Z][A-Z0-9_]{0,200}?)__?(?![A-Za-z0-9_])"
)
# How Google's guides write a value that the reader is to fill in. No enum value looks like this.
GUIDE_PLACEHOLDER = (
    r"(?<![\w$-])(?:(?:YOUR|MY|MAX|MIN)_[A-Z_]{1,60}|LOCATION|REGION|ZONE|PROJECT|QUEUE"
    r"|[A-Z][A-Z_]{0,60}_(?:ID|NAME|EMAIL|RATE|RATIO|URL|NUMBER))(?![\w-])"
)
# Up to the end of the variable's name, then any default or filter, then the closing brackets.
_PARTS = r"^([${(<%= -]*[\w.-]*)(.*?)([ -]*(?:\}\}?|\)|%?>)|)$"
_ODATA_SEGMENTS = ("batch", "count", "metadata", "ref", "value")
_SECRET_VARIABLE = r"(?i)auth|cookie|cred|key|pass|pw|secret|sig|token"
_LOGIC = r"(?m)^[^#\n]*?(\{%[-+ ]|%\{~? *(?:if|for)\b|<%[- ]|\{\{-? *(?:if|range|with|end)\b)"


def _has(opening: str, text: str) -> bool:
    """A search for one character is thirty times faster, and usually settles it."""
    return opening[0] in text and opening in text


def has_logic(text: str) -> bool:
    """Whether loops or conditions decide the file's structure."""
    return ("%" in text or _has("{{", text)) and re.search(_LOGIC, text) is not None


def _unknown(placeholder: re.Match[str], source: Source) -> Unknown:
    """Named as it is written, less any literal that could be a secret. That is in its origin."""
    written = placeholder[0]
    is_in_secret = bool(secrets_in(Span(source, *placeholder.span())))
    # A password may hold `$` or `<` by chance.
    if is_in_secret and placeholder.lastgroup in ("bare", "angled", "underscored", "call"):
        return Unknown.named("a hidden placeholder", origin=digest(written))
    opening, rest, closing = re.findall(_PARTS, written)[0]
    # Baselines and waivers know a resource by a name such as `${ENV:-dev}-site`.
    is_plain = re.fullmatch(r"""[a-z\d:=?|"' .-]{0,40}""", rest)
    if not rest or (is_plain and not (is_in_secret or re.search(_SECRET_VARIABLE, opening))):
        return Unknown.named(written)
    return Unknown.named(f"{opening}{closing}", origin=digest(written))


def _is_odata(placeholder: re.Match[str]) -> bool:
    """`?$filter=x` and `/$metadata` are text in a URL."""
    text, (start, end), name = placeholder.string, placeholder.span(), placeholder["bare"]
    before = text[start - 1 : start]
    if name and before in ("?", "&"):
        return text.startswith("=", end) and name.islower()
    return before == "/" and name in _ODATA_SEGMENTS


def guide_placeholders(text: str) -> Iterator[re.Match[str]]:
    """Each bare word such as QUEUE_ID. Nothing fills one in, so it is text unless `--var` does."""
    return re.finditer(GUIDE_PLACEHOLDER, text, re.ASCII)


def _pattern(variables: Mapping[str, str]) -> str:
    """A variable's name counts as a bare word too, if Google's guides could write it so."""
    words = "|".join(name for name in variables if re.fullmatch(GUIDE_PLACEHOLDER, name, re.ASCII))
    return rf"{_PLACEHOLDER}|(?<![\w$-])(?P<word>{words})(?![\w-])" if words else _PLACEHOLDER


def find_pieces(source: Source, variables: Mapping[str, str]) -> list[Piece] | None:
    """The text cut at its placeholders, or None if it has none."""
    text, done = source.text, 0
    has_opening = any(_has(opening, text) for opening in ("$", "{{", "<"))
    if not (variables or has_opening or ("_" in text and re.search("_[A-Z]", text))):
        return None
    pieces: list[Piece] = []
    for match in re.finditer(_pattern(variables), text, re.ASCII):
        uses = len(pieces) // 2 + 1
        limits.keep_within(limits.PLACEHOLDER_USES, uses, "it uses placeholders more than", "times")
        name = match["braced"] or match[str(match.lastgroup)]
        value = variables.get(name, variables.get(match[0]))
        # `${VAR%.*}` and its like edit the value; `${VAR:-x}` and `${VAR?}` leave it whole.
        if match["modifier"] and match["modifier"].lstrip(":")[:1] not in ("-", "=", "?"):
            value = None
        if value is None and _is_odata(match):
            continue
        pieces.append(Piece(text[done : match.start()], done, match.start()))
        pieces.append(Piece(_unknown(match, source) if value is None else value, *match.span()))
        done = match.end()
    return [*pieces, Piece(text[done:], done, len(text))] if pieces else None
