"""The text that decides what an unread definition does, from the file's text and its offset."""

import re


def yaml_document(text: str, at: int) -> str:
    """The YAML document around an offset."""
    end = text.find("\n---", at)
    return text[max(text.rfind("\n---", 0, at), 0) : end if end >= 0 else None]


def fenced_blocks(text: str, at: int) -> str:
    blocks = re.split(r"(?m)^[ \t>]*(?:```|~~~).*", text)[1::2]
    return "".join([*blocks, text[at : at + 2000].partition("\n\n")[0]])


def task_options(text: str, at: int) -> str:
    """A task function up to its body, unless its options use a name from elsewhere in the file."""
    start = text.rfind("\n", 0, at) + 1
    head = re.match(r"(?s)(.{0,2000}?)(=>|\bfunction\b|\ndef \w+)", text[at : at + 2100])
    if head is None:
        return text
    without_parameters = re.sub(r"\([\w\s,:<>]*\)\s*$", "", head[1])
    options = re.sub(r"""(["']).*?\1|[\w.]+\s*[:=(]""", "", without_parameters)
    names = set(re.findall(r"(?<![\w.])[A-Za-z_$]\w*", options))
    is_literal = names <= {"async", "true", "false"} and "..." not in options
    return text[start : at + head.end()] if is_literal else text


def queue_lines(text: str, at: int) -> str:
    """Of an application's code, the lines that may bear on a queue's settings."""
    words = r"(?i)queue|rate|retry|backoff|dispatch|attempt|doubling|second|concurren|override"
    return "\n".join(line for line in text.splitlines() if re.search(words, line))
