"""What ruamel's parsers refuse, in words that name the cause."""

from typing import Any

from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from trafficlint.syntax.parsed import ParseError

# gcloud reads `[host:8080]`, `&a.b` and escaped surrogates, though the C parser stops at them.
_TOO_STRICT = ("found unexpected ':'", "anchor: did not find", "invalid Unicode character")


def is_too_strict(error: Exception) -> bool:
    """Whether only the C parser refuses it."""
    said = f"{error.context}: {error.problem}" if isinstance(error, MarkedYAMLError) else ""
    return any(words in said for words in _TOO_STRICT)


def explain(error: Exception, text: str) -> ParseError:
    if not isinstance(error, ReaderError):
        return _explain_syntax(error, text)
    character = chr(error.character)
    message = f"it holds the control character {character!a}"
    return ParseError(message, text.index(character), "delete the character")


def _explain_syntax(error: Any, text: str) -> ParseError:
    offset = min((error.problem_mark or error.context_mark).index, len(text))
    problem, context = error.problem or error.context, str(error.context)
    line_start = text.rfind("\n", 0, offset) + 1
    line = text[line_start : offset + 1]
    if "tab" in problem or ("\t" in line and not line.strip()):
        return ParseError("a tab is used as indentation", offset, "indent with spaces")
    line_above = text.rfind("\n", 0, max(line_start - 1, 0)) + 1
    if (space := text.rfind("\xa0", line_above, offset)) >= 0:
        return ParseError("a no-break space stands for a space", space, "type the space again")
    if "cannot start any token" in problem:
        help = "delete the Markdown fence" if text.startswith("```", offset) else "put it in quotes"
        return ParseError(f"a value cannot start with {text[offset : offset + 1]}", offset, help)
    if "simple key" in context:
        # The parser notices only at the next word, which may be many lines further down.
        return ParseError("a key has no colon", error.context_mark.index, "write it as key: value")
    if "alias" in context:
        message = "an unquoted value starts with *, which YAML reads as an alias"
        return ParseError(message, error.context_mark.index, "put the value in quotes")
    if "quoted scalar" in context and "escape" not in problem:
        return ParseError("a quote is never closed", error.context_mark.index, "close the quote")
    if "block" in context and problem.startswith(("did not find expected", "expected <block end>")):
        message = "this does not line up with the block it is in"
        return ParseError(message, offset, "check the indentation, and the quotes on this line")
    if "mapping values" in problem:
        help = "check the indentation; a value that holds ': ' needs quotes"
        return ParseError("a key cannot start here", offset, help)
    return ParseError(problem, offset)
