"""The blocks of shell in a runbook, as one session at a terminal."""

import re
from collections.abc import Iterator

from trafficlint.dialects.gcloud.hosts.text import lines_of, replaced
from trafficlint.dialects.gcloud.run import ShellFile
from trafficlint.dialects.gcloud.values import Value, cut, joined, plain
from trafficlint.source import SHELL, Embedded
from trafficlint.syntax.expansion import Piece
from trafficlint.syntax.placeholders import GUIDE_PLACEHOLDER
from trafficlint.tree import Unknown, digest

_FENCE = re.compile(r"([ \t>]*(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}|~{3,})[ \t]*\{?\.?([\w-]*)[^`]*")
_SHELLS = ("", "bash", "console", "sh", "shell", "shell-session", "terminal", "zsh")
# A block with no fence has no language either, so its first word has to tell.
_INDENTED = re.compile(r"( {4,}|\t+)(?:\$ |gcloud |export |cat |curl |\w+=)")
_PROMPT = re.compile(r"[ \t]*[$%] ")
# What a reader is meant to fill in or leave out: `[NAME]`, `{name}`, `[--flag]`, `...`, and a bare
# QUEUE_ID that is not a variable's name.
_BLANK = re.compile(
    r"(?<![\w$])(?:\[(?P<name>[A-Za-z][\w-]*)\]|\{(?P<braced>[A-Za-z][\w-]*)\})"
    r"|<[A-Za-z][\w-]*+[ .][\w .-]{1,60}>"
    r"|(?<=\s)(?P<more>\[-[^\]\n]{1,200}\]|\.\.\.|…)(?=\s|$)"
    rf"|(?<=[\s=/])(?<!read )(?<!export )(?<!for )(?P<bare>{GUIDE_PLACEHOLDER})(?!=)"
)


def _blocks(file: ShellFile) -> list[list[Piece]]:
    lines, follows_blank, indent = lines_of(file.source), True, ""
    blocks: list[list[Piece]] = []
    for line in lines:
        text = str(line.text)
        if indent and (text.startswith(indent) or not text.strip()):
            blocks[-1].append(cut(line, len(indent)))
            continue
        opening = _INDENTED.match(text) if follows_blank else None
        indent, follows_blank = opening[1] if opening else "", not text.strip()
        if opening:
            blocks.append([cut(line, len(indent))])
        elif fence := _FENCE.fullmatch(text):
            body = [*_fenced(lines, margin=len(fence[1]), fence=fence[2])]
            if body and fence[3].lower() in _SHELLS:
                blocks.append(body)
    return blocks


def _fenced(lines: Iterator[Piece], margin: int, fence: str) -> Iterator[Piece]:
    """The lines up to the closing fence, less the indent or quotation marks of the opening one."""
    for line in lines:
        text = str(line.text)
        content = text.lstrip(" \t>")
        if content.startswith(fence) and not content.rstrip(" \t").strip(fence[0]):
            return
        yield cut(line, min(margin, len(text) - len(content)))


def _commands(lines: list[Piece]) -> Iterator[Piece]:
    """Where some lines have a prompt, the others are output, unless they continue a command."""
    has_prompts = any(_PROMPT.match(str(line.text)) for line in lines)
    continues, delimiter = False, ""
    for line in lines:
        text = str(line.text)
        prompt = None if continues or delimiter else _PROMPT.match(text)
        if prompt or continues or delimiter or not has_prompts:
            yield cut(line, prompt.end()) if prompt else line
            continues = text.endswith(("\\", "|", "&&"))
            if text.strip() == delimiter:
                delimiter = ""
            elif not delimiter and (heredoc := re.search(r"""<<-?\s*["']?(\w+)""", text)):
                delimiter = heredoc[1]


def run_blocks(file: ShellFile) -> None:
    def blank(match: re.Match[str]) -> Value:
        name = match["name"] or match["braced"] or match["bare"]
        shown = match[0] if name else "what the runbook leaves open"
        unknown = Unknown.named(shown, optional=bool(match["more"]), origin=digest(match[0]))
        return plain(file.given.get(name, unknown))

    scripts = []
    for lines in _blocks(file):
        file.source.embedded.append(Embedded(lines[0].start, lines[-1].end, SHELL))
        text = joined([(line,) for line in _commands(lines)], "\n")
        scripts.append(replaced(text, _BLANK, blank))
    if any(map(file.matters, scripts)):
        shell = file.start()
        for each in scripts:
            shell.type_in(each)
