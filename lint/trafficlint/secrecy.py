"""Keep the secrets in users' files out of reports, which end up in logs and on pull requests.

They are found in the text and not the tree, because a file that does not parse is quoted too.
Those that show what they are, such as `?token=...` or `Bearer ...`, are taken out of every answer
as it is printed.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from trafficlint.finding import Finding, Related
from trafficlint.source import Source, Span

HIDDEN = "(hidden)"
Range = tuple[int, int]

_HEADER_WORDS = ("auth", "cookie", "credential", "key", "token", "secret", "passw", "signature")
_SECRET_HEADER = "|".join((*_HEADER_WORDS, r"(?<![a-z])sig(?![a-z])"))
# These hold one of those words, and name no secret.
_LOOKALIKES = (
    r"authority|author(?!i[sz])|keyword|monkey|allow[-_]?credentials"
    r"|(?:affinity|cache|hash|idempotency|partition|routing|shard|surrogate)[-_]?key"
    r"|secrets?[-_]?(?:backend|host|name|path|queue|rate|service)"
)
# Each pattern below needs one of these, so only the lines around them are searched.
_CLUES = (*_HEADER_WORDS, "sig", "secrt", "bearer", "basic", "sensitive", "@")
_REACH = 200
# A shorter value is a switch, such as `true`. In the value that a finding marks, less will do.
_SHORTEST, _SHORTEST_MARKED = 6, 4
# A file is searched block by block, as it is quoted. The margin holds the longest header.
_BLOCK, _MARGIN = 64 * 1024, 16 * 1024

_CUSTOM_HEADER = rf"x-[\w-]{{0,40}}(?:{_SECRET_HEADER})[\w-]{{0,40}}"
# The end of the name of a field, flag or header that holds a secret. `oidcToken` holds none.
_NAME = (
    r"(?:(?:secre?t|oauth2[-_]?client)\w{0,20}|passw(?:or)?d|authorization|(?:api|access)[-_]?key"
    rf"|(?<!oidc)(?<!oauth)token|signature|\bcookie|\b{_CUSTOM_HEADER})"
)
# The whole name. One in `/v1/token:refresh`, `?token=a&b=c` or `secrets:8080` is part of a URL.
_FIELD = rf"(?<![\w?&-])(?<![^/]/)[\w-]*?{_NAME}(?!:\d{{1,5}}(?![\w.-]))"
_IS = r"""(?:\\?["'])?[ \t]*[:=][ \t[]*\\?"""
# In quotes, in a YAML block, or bare: up to the next flag or comment.
_VALUE = (
    r"""(?:"((?:\\.|\$[{(][^{}\r\n]{0,400}[})]|[^"\\\r\n])+)|'([^'\r\n]+)|[|>][-+]?\s+([^\r\n]+)"""
    r"""|((?:\$?\{\{[^{}\r\n]*\}\}|\$\{[^{}\r\n]*\}|[^\s"'\\,{}[\]]| (?=\w|\$\{))+))"""
)
_QUERY_START = r"""(?:(?<![^?&"'])|query\w{0,6}[:= ]{1,3})"""
_IN_QUERY = r"""(?:\\u\w{4}|[^\s"'&#\\])"""
_SPACE = r"(?: +|%20|\\{1,2}s[+*]?)"
_CREDENTIAL = r"""(\w[^\s"',;$\\\]}]{5,})"""
_PROSE = "(?:tokens?|auth[a-z]*|headers?|scheme)"
_NAMED_AS_SECRET = (
    rf"""\b(?:key|name|header(?:_?name)?|query_?parameter){_IS}["']?[\w-]*(?:{_SECRET_HEADER})"""
)
# A value that only says where the secret comes from. A bare one ends before ` $(`.
_REFERENCE = (
    r"(?i:bearer|basic) ?|(?i:bearer |basic )?"
    r"(?:\$(?:[A-Z_]*|\{[\w.]+\}|\(gcloud [\w -]+\))|\$?\{\{[\w. ]+\}\}|<[A-Z_-]+>)"
    r"|(?:var|local|data|module|each|google_\w+)\.[\w.-]+"
)


def _is_word(text: str) -> bool:
    return re.fullmatch("[A-Z]?[a-z]+", text) is not None


def _random_runs(text: str) -> list[str]:
    """The parts of a value that do not read as words, whatever escapes stand between them."""
    return [run for run in re.findall(rf"[^\W_]{{{_SHORTEST},}}", text) if not _is_word(run)]


def _is_harmless_match(value: str) -> bool:
    """A rule's path stands beside its header matches, and a cookie is how canaries are chosen."""
    return value.lstrip("^").startswith("/") or ("=" in value and _shown_cookies(value) == value)


class _Pattern(NamedTuple):
    """One kind of secret, which is the last group of `regex` that matches."""

    regex: str
    # What a neighbouring field has to say for it to be one.
    proof: str = ""
    is_harmless: Callable[[str], object] = lambda value: False


_SELF_EVIDENT = (
    _Pattern(rf"{_QUERY_START}[\w-]*?{_NAME}=({_IN_QUERY}+)"),
    _Pattern(rf"{_QUERY_START}(?:key|sig)=({_IN_QUERY}{{{_SHORTEST},}})"),
    _Pattern(r"""://[^\s/:@]+:(?!\d+[?"',])([^\s/]+)@"""),
    # The same with no scheme, as a host field gives it. An IAM member looks alike.
    _Pattern(r"""(?<![\w.:/-])(?!serviceaccount:|mailto:)[\w.-]+:([^\s/"':@]+)@[\w-]+\.\w"""),
    _Pattern(rf"(?<![\w-])bearer{_SPACE}(?!{_PROSE}(?![\w~+/=-])){_CREDENTIAL}"),
    _Pattern(
        rf"(?<![\w-])basic{_SPACE}{_CREDENTIAL}", is_harmless=lambda text: not _random_runs(text)
    ),
)
_PATTERNS = (
    *_SELF_EVIDENT,
    _Pattern(rf"{_FIELD}{_IS}{_VALUE}"),
    # Config Connector's `value`, or a slip for it, under the secret's field.
    _Pattern(rf"{_FIELD}{_IS}\s*\{{?\s*[\"']?v\w{{3,4}}{_IS}{_VALUE}"),
    # A URL's password, where only its host belongs.
    _Pattern(rf"""\bhost(?:_?re\w+)?{_IS}["']?[\w.-]+:([^\s/"']+)@"""),
    _Pattern(rf"""["'](?:authorization|{_CUSTOM_HEADER}) +{_VALUE}"""),
    _Pattern(rf"\bsensitive\(\s*{_VALUE}"),
    _Pattern(rf"\b(?:header_?)?v\w{{3,5}}{_IS}{_VALUE}", _NAMED_AS_SECRET),
    _Pattern(
        rf"\b(?:exact|prefix|suffix|regex)(?:_?match)?{_IS}{_VALUE}",
        _NAMED_AS_SECRET,
        _is_harmless_match,
    ),
    _Pattern(rf"\bdefault{_IS}{_VALUE}", rf"\bsensitive{_IS}true"),
)


def _searchable(text: str) -> str:
    """In lower case and without lookalikes, with every offset as it was."""
    # In ASCII, no letter changes its length with its case.
    lowered = text.encode("ascii", "replace").decode().lower()
    has_clue = any(word in lowered for word in _HEADER_WORDS)
    return re.sub(_LOOKALIKES, lambda word: "_" * len(word[0]), lowered) if has_clue else lowered


def is_secret_header(name: str) -> bool:
    return re.search(_SECRET_HEADER, _searchable(name)) is not None


def _shown_cookies(cookies: str) -> str:
    def shown(cookie: re.Match[str]) -> str:
        name, value = cookie[1] or "", cookie[2]
        is_login = is_secret_header(name) or re.search("(?i)sess|sid|jwt", name)
        is_long = len(re.sub(r"\W", "", value)) >= _SHORTEST
        return name + HIDDEN if _random_runs(value) or (is_login and is_long) else cookie[0]

    return re.sub(r"([^;=]*=(?!=))?([^;]*)", shown, cookies)


def shown_sample(name: str, value: str) -> str:
    """A value that a rule looks for in a header or a query parameter."""
    if name.lower() == "cookie":
        return _shown_cookies(value)
    is_secret = len(value) >= _SHORTEST and is_secret_header(name)
    return HIDDEN if is_secret and not re.fullmatch(_REFERENCE, value) else redacted(value)


def _regions(lowered: str) -> list[Range]:
    """The whole lines within reach of a clue."""
    regions: list[Range] = []
    # Terraform is full of `each.key`, and no pattern needs a `key` after a dot. Offsets are kept.
    text = lowered.replace(".key", "....")
    clues = (m.start() for word in _CLUES if word in text for m in re.finditer(word, text))
    for at in sorted(clues):
        if regions and at + _REACH < regions[-1][1]:
            continue
        start = lowered.rfind("\n", 0, max(at - _REACH, 0)) + 1
        if regions and start <= regions[-1][1]:
            start = regions.pop()[0]
        regions.append((start, lowered.find("\n", at + _REACH) + 1 or len(lowered) + _REACH))
    return regions


def _neighbours(field: re.Match[str]) -> str:
    """The text of the same block. A brace or a list's dash starts another."""
    before = field.string[max(field.start() - _REACH, 0) : field.start()]
    after = field.string[field.end() : field.end() + _REACH]
    return re.split(r"(?<!\$)\{|\s- ", before)[-1] + re.split(r"(?<!\$)\{|\}|\s- ", after)[0]


def _secrets(text: str, patterns: Iterable[_Pattern] = _PATTERNS) -> Iterator[Range]:
    lowered = _searchable(text)
    for start, end in _regions(lowered):
        for regex, proof, is_harmless in patterns:
            for field in re.compile(regex).finditer(lowered, start, end):
                if proof and not re.search(proof, _neighbours(field)):
                    continue
                first, last = field.span(field.lastindex or 0)
                value = text[first:last]
                if not (is_harmless(value) or re.fullmatch(_REFERENCE, value)):
                    yield first, last


def _merged(ranges: Iterable[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            earlier_start, earlier_end = merged.pop()
            start, end = earlier_start, max(end, earlier_end)
        merged.append((start, end))
    return merged


def _replaced(text: str, secrets: Iterable[Range], filler: str = "") -> str:
    """With no filler, stars take each secret's place, so that every offset stays as it is."""
    pieces: list[str] = []
    done = 0
    for start, end in _merged(secrets):
        pieces += (text[done:start], filler or "*" * (end - start))
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def redacted(text: str) -> str:
    """Without passwords in URLs, secret parameters, and bearer or basic credentials."""
    if not any(sign in text.lower() for sign in ("=", "@", "bearer", "basic")):
        return text
    return _replaced(text, _secrets(text, _SELF_EVIDENT), HIDDEN)


def masked(text: str) -> str:
    """A whole file, with stars in place of each secret."""
    return _replaced(text, _secrets(text))


@lru_cache(maxsize=32)
def _secrets_in_block(source: Source, index: int) -> list[Range]:
    offset = max(index * _BLOCK - _MARGIN, 0)
    text = source.text[offset : (index + 1) * _BLOCK + _MARGIN]
    return [(offset + start, offset + end) for start, end in _merged(_secrets(text))]


def secrets_in(span: Span) -> list[Span]:
    """Each secret that overlaps the span, whole."""
    source, start, end = span
    overlapping = []
    for index in range(start // _BLOCK, end // _BLOCK + 1):
        if secrets := _secrets_in_block(source, index):
            first = bisect_left(secrets, start + 1, key=lambda secret: secret[1])
            overlapping += secrets[first : bisect_left(secrets, (end, 0))]
    return [Span(source, *secret) for secret in _merged(overlapping)] if overlapping else []


def masked_span(span: Span, filler: str = "") -> str:
    """The span's text, with stars or the filler in place of each secret."""
    clipped = (
        (max(start, span.start) - span.start, min(end, span.end) - span.start)
        for _, start, end in secrets_in(span)
    )
    return _replaced(span.text, clipped, filler)


def _quotable_secrets(finding: Finding) -> list[str]:
    """A message may quote the marked value, or one that stands near any place that it points to."""
    marked = [secret.text for secret in secrets_in(finding.span)]
    nearby = [
        secret.text
        for source, start, end in finding.spans
        for secret in secrets_in(Span(source, max(start - _REACH, 0), end + _REACH))
    ]
    whole = [text for text in marked if len(text) >= _SHORTEST_MARKED]
    whole += [text for text in nearby if len(text) >= _SHORTEST and not _is_word(text)]
    return [*dict.fromkeys((*whole, *(run for text in nearby for run in _random_runs(text))))]


def discreet(finding: Finding) -> Finding:
    """Without secrets. A fix that spells one out goes too."""
    secrets = _quotable_secrets(finding)

    def hidden(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, HIDDEN)
            # A message may cut a long value short.
            if "..." in text:
                text = re.sub(rf'{re.escape(secret[:20])}[^"]*\.\.\.', HIDDEN, text)
        return redacted(text)

    fix = finding.fix
    if fix and any(hidden(text) != text for text in (fix.title, *(e.text for e in fix.edits))):
        fix = None
    related = tuple(Related(span, hidden(note)) for span, note in finding.related)
    return finding.reworded(hidden)._replace(related=related, fix=fix)
