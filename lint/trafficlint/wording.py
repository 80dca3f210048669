"""Values, lists and times as a person would write them."""

import re
from collections.abc import Iterable, Sequence

_LONGEST_QUOTE = 120
_TIME_UNITS = (("years", 365 * 86400), ("days", 86400), ("h", 3600), ("min", 60), ("s", 1))
# Controls, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: str) -> str:
    """One line that cannot move a cursor: control characters become escapes."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda char: char[0].encode("unicode_escape").decode(), text)


def quote(value: object) -> str:
    """A user's value inside a message."""
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 3] + "..."
    return text if isinstance(value, int | float) else f'"{text}"'


def titled(noun: str, name: object) -> str:
    """How a message names something: `queue "mail"`, or `the queue` if it has no name."""
    return f"{noun} {quote(name)}" if name else f"the {noun}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def series(words: Sequence[str], last: str = "and", most: int = 8) -> str:
    """`a, b and c`, ending in `and 5 more` past `most`."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def number(value: float) -> str:
    """Up to four significant digits after the point, with no exponent."""
    if abs(value) >= 1:
        return f"{value:,.2f}".rstrip("0").rstrip(".")
    return f"{float(f'{value:.4g}'):.12f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    return f"{number(share * 100)}%"


def duration(seconds: float) -> str:
    """A time in its two largest units: `250 ms`, `1.6 s`, `19 min 10 s`, `2 days`."""
    if 0 < seconds < 1:
        return f"{number(seconds * 1000)} ms"
    if seconds < 60:
        return f"{number(seconds)} s"
    index = next(i for i, (_, size) in enumerate(_TIME_UNITS) if seconds >= size)
    (large, large_size), (small, small_size) = _TIME_UNITS[index : index + 2]
    whole, rest = divmod(round(seconds / small_size), large_size // small_size)
    shown = [(whole, large), (rest, small)] if rest else [(whole, large)]
    return " ".join(
        f"{amount:,} {unit[:-1] if amount == 1 and unit in ('days', 'years') else unit}"
        for amount, unit in shown
    )


def closest(word: str, choices: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The choice that `word` is probably a typo for, ignoring case, `_` and `-`."""
    from difflib import get_close_matches

    def bare(name: str) -> str:
        return name.replace("_", "").replace("-", "").lower()

    by_bare = {bare(choice): choice for choice in choices}
    close = get_close_matches(bare(word)[:_LONGEST_QUOTE], by_bare, 1, cutoff)
    return by_bare[close[0]] if close else None


def var_hint(holes: Iterable[str]) -> str:
    """Point to --var, unless each unknown is a program's output, a sum or a described cause."""
    is_variable = r"(?!--|\$\(|\$[\d@*#?]|.*\.\.\.)[^ ]+|(\$?\{\{|<%).*"
    # In Terraform, only what comes from a variable of the root module can be given.
    is_terraform = r"(\$\{)?((module|data|local|path|terraform|[a-z]+_\w+)\.|\w+\()"
    can_be_given = any(
        re.search(r"(?<![\w.-])(?<!sensitive\()var\.", hole)
        or (re.fullmatch(is_variable, hole) and not re.match(is_terraform, hole))
        for hole in holes
    )
    return " (see --var)" if can_be_given else ""


def code_fence(text: str) -> str:
    """More backticks than any run in the text, so that Markdown takes all of it as code."""
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))


def reason_of(error: OSError) -> str:
    """`permission denied`."""
    return str(error.strerror).lower()


def snake_case(name: str) -> str:
    """`maxBurstSize` as `max_burst_size`, `IPAddress` as `ip_address`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
