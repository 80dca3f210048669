"""Path patterns, as .gitignore writes them. pathspec would add a quarter to the hook's run time."""

import os
import re
from collections.abc import Sequence

from trafficlint.config import PathTest
from trafficlint.limits import UsageError
from trafficlint.source import display_path
from trafficlint.wording import quote

_TOKEN = r"(?<![^/])(?:\*\*/)+|(?<![^/])\*\*\Z|\*+|\?|\[[^]/]+\]|\\?."


def _token_regex(match: re.Match[str]) -> str:
    token = match[0]
    if token.endswith("*/"):
        return "(?:.*/)?"
    if token[0] == "*":
        return "[^/]*"
    if token[0] == "[" and len(token) > 1:
        negated = token[1] in "!^"
        members = "-".join(map(re.escape, token[2 if negated else 1 : -1].split("-")))
        return f"[^/{members}]" if negated else f"[{members}]"
    return "[^/]" if token == "?" else re.escape(token[-1])


def _compiled(pattern: str) -> re.Pattern[str]:
    body = pattern.removeprefix("!")
    # An unset shell variable must not exclude everything.
    if not body.strip():
        raise UsageError("a path pattern cannot be empty")
    anywhere = "" if "/" in body.rstrip("/") else "(?:.*/)?"
    end = "/" if body.endswith("/") else r"(?:/|\Z)"
    regex = re.sub(_TOKEN, _token_regex, body.removeprefix("./").strip("/"))
    try:
        return re.compile(anywhere + regex + end if regex else "", re.DOTALL)
    except re.error:
        raise UsageError(f"{quote(pattern)} is not a valid path pattern") from None


def path_test(folder: str, patterns: Sequence[str]) -> PathTest:
    """The patterns are relative to `folder`. The last one that matches decides."""
    rules = [(_compiled(pattern), not pattern.startswith("!")) for pattern in reversed(patterns)]
    prefix = os.path.join(folder, "")

    def covers(path: str) -> bool:
        # The folders that lead to `folder` are no part of the name.
        is_inside = path.startswith(prefix)
        name = path[len(prefix) :].replace(os.sep, "/") if is_inside else display_path(path, folder)
        return next((verdict for regex, verdict in rules if regex.match(name)), False)

    return covers
