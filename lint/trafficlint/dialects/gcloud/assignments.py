"""`NAME=value`, alone or after `export`, `local` and their like."""

import re

from trafficlint.dialects.gcloud.expand import Expander
from trafficlint.dialects.gcloud.values import compact, text_of, texts_of
from trafficlint.model.handler_url import passed_on
from trafficlint.syntax.shell.tree import Literal, Word
from trafficlint.tree import Unknown, digest

DECLARERS = ("declare", "export", "local", "readonly", "typeset")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[|\+?=)")


def assigned_by(word: Word) -> str | None:
    """The variable that the word assigns to."""
    match word.parts:
        case [Literal(text, quoted=False), *_] if head := _ASSIGNMENT.match(text):
            return head[1]
    return None


def assign(expand: Expander, word: Word) -> bool:
    """Carry out a word that is an assignment, and say whether the value is known."""
    state, (first, *others) = expand.state, word.parts
    assert isinstance(first, Literal)
    _, name, operator, text = _ASSIGNMENT.split(first.text, maxsplit=1)
    state.purpose = name
    if state.exports_all:
        state.exported.add(name)
    if word.items is None:
        rest = first._replace(text=text, start=first.start + len(name + operator))
        items = [compact(expand.whole(word._replace(parts=(rest, *others))))]
    else:
        items = expand.words(word.items)
    openings = (state.texts.between(item.start, item.start + 1) for item in word.items or ())
    if operator == "[" or "[" in openings:
        state.blur(name, digest(texts_of(items)))
        return False
    value = text_of(items[0]) if word.items is None else ""
    if operator == "+=":
        earlier = state.lookup(name)
        earlier = (state.unknown_value(name, state.outside),) if earlier is None else earlier
        state.spend(sum(map(len, earlier)) // 16)
        is_text = word.items is None and earlier
        items = [(*earlier[0], *items[0]), *earlier[1:]] if is_text else [*earlier, *items]
    elif isinstance(value, Unknown) and _takes_variables_name(value):
        items = [state.unknown_value(name, passed_on(digest(value), [value]))]
    state.set(name, (*items,))
    return isinstance(value, str)


def _takes_variables_name(value: Unknown) -> bool:
    """Whether it has no text, and no other variable's name, that is worth keeping."""
    return not any(value.parts) and not all(re.match(r"\$[A-Za-z_]", h) for h in value.holes)


def declare(expand: Expander, declarer: str, words: list[Word]) -> None:
    state = expand.state
    written = [state.texts.between(word.start, word.end) for word in words]
    options = "".join(text for text in written if text.startswith("-"))
    is_local = declarer not in ("export", "readonly") and "g" not in options
    for word, text in zip(words, written, strict=True):
        name = assigned_by(word) or text
        if not name.isidentifier():
            # `export $(cat .env)` may set any variable.
            if re.match(r'"?(\$\(|`)', text):
                state.forget_variables(digest(texts_of(expand.words([word]))))
            continue
        if declarer == "export" or "x" in options:
            state.exported.add(name)
        if is_local:
            state.hide(name)
        if name != text:
            assign(expand, word)
        # These make a reference, a table or a sum of what is assigned.
        if re.search("[nAlu]", options) or ("i" in options and not re.search(r"=\d+$", text)):
            state.blur(name, expand.text_origin(word.start, word.end))
        elif name == text and is_local and state.hidden:
            state.set(name, () if "a" in options else None)
