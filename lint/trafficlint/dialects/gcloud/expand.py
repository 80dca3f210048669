"""Expand words as the shell would, with a hole for whatever only a run could tell."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from trafficlint.dialects.gcloud.paths import is_anchored, normalised, parent_of
from trafficlint.dialects.gcloud.state import ARGUMENTS, SHIFTS, Binding, File, State
from trafficlint.dialects.gcloud.values import (
    Value,
    as_default,
    compact,
    extent,
    has_text,
    is_spread,
    joined,
    known,
    opening,
    plain,
    split,
    steps_for,
    text_of,
    texts_of,
    trimmed,
    used_at,
)
from trafficlint.model.handler_url import only_cuts, passed_on
from trafficlint.syntax.expansion import Piece
from trafficlint.syntax.shell.tree import Block, Literal, Parameter, Part, Substitution, Word
from trafficlint.tree import Unknown, digest, filled

_PROGRAM = re.compile(r"(?:\$\(|`|<\()\s*([A-Za-z_./][\w./-]{0,30})(?=(\s*[)`])|\s)")
_LISTS = ("@", "*")
_ALTERNATIVES = ("+", ":+")
_FALLBACKS = ("-", ":-", "=", ":=")
_ASSIGNED_IN_SUM = re.compile(r"(?:\+\+|--)(\w+)|\b(\w++)\s*+(?:\+\+|--|[-+*/%]?=(?!=))")
# A part of a word, with what it expands to before it is split.
Expanded = tuple[Part, Sequence[Value]]


class Expander:
    """`capture` gives what the commands of a substitution may print."""

    def __init__(self, state: State, capture: Callable[[Block], Binding]) -> None:
        self.state = state
        self.capture = capture

    def words(self, words: Sequence[Word]) -> list[Value]:
        fields = []
        for parts, _, _, _ in words:
            if len(parts) == 1 and type(only := parts[0]) is Literal and "{" not in only.text:
                self.state.spend(1 + len(only.text) // 64)
                fields.append(self.state.texts.literal(only))
            else:
                fields += self._fields(parts)
        return fields

    def whole(self, word: Word) -> Value:
        """Without splitting: an assignment's value, a heredoc, a file's name."""
        return self._whole(word.parts) or (Piece("", word.start, word.start),)

    def arithmetic(self, start: int, end: int) -> str:
        """Forget the variables that it sets, and give its origin."""
        origin = self.text_origin(start, end)
        for before, after in _ASSIGNED_IN_SUM.findall(self.state.texts.between(start, end)):
            self.state.forget(before or after, origin)
        return origin

    def text_origin(self, start: int, end: int) -> str:
        """Shell text that is not followed, with each variable and function that it mentions."""
        state = self.state
        found: list[object] = []
        pending, seen = [state.texts.value_between(start, end)], set()
        while pending:
            value = pending.pop()
            text = filled(text_of(value), " ")
            state.spend(1 + len(text) // 64)
            holes = [piece.text for piece in value if not isinstance(piece.text, str)]
            found.append((" ".join(normalised(text)).split(), holes))
            names = re.findall(r"[A-Za-z_]\w*", text)
            if re.search(r"\$\{?[#!]?[\d@*#]", text):
                names.append("@")
            if "${!" in text:
                names += state.variables()
            for name in dict.fromkeys(name for name in names if name not in seen):
                seen.add(name)
                found.append(texts_of(state.lookup(name)) or state.given.get(name))
                if function := state.functions.get(name):
                    pending.append(state.texts.value_between(function.start, function.end))
        return digest(found, state.outside)

    def _whole(self, parts: Sequence[Part]) -> Value:
        return _unsplit(self._expanded(parts))

    def _fields(self, parts: Sequence[Part]) -> list[Value]:
        fields: list[list[Piece]] = [[]]
        for part, items in self._expanded(parts):
            for index, item in enumerate(items):
                for position, run in enumerate([item] if part.quoted else self._split(part, item)):
                    if index or position:
                        fields.append([])
                    if part.quoted or text_of(run):
                        fields[-1] += run
        return [compact(field) for field in fields if field]

    def _expanded(self, parts: Sequence[Part]) -> Iterator[Expanded]:
        for part in parts:
            if isinstance(part, Parameter):
                yield from self._operand_or_value(part)
            else:
                yield part, self._items(part)

    def _operand_or_value(self, part: Parameter) -> Iterator[Expanded]:
        """An operand that stands in for the variable keeps the quoting of each of its parts."""
        items = self._lookup(part)
        if part.operator in _ALTERNATIVES and items and _is_present(part, items):
            operand = self._operand(part)
        elif part.operator in _FALLBACKS:
            operand = self._fallback(part, items)
        else:
            operand = []
        for each, values in operand or [(part, self._parameter(part, items))]:
            self.state.spend(sum(map(steps_for, values)))
            yield each, values

    def _operand(self, part: Parameter) -> list[Expanded]:
        """Its plain text is split too, as the result of an expansion is."""
        operand = self._expanded(part.operand or [Literal("", part.start, part.start, part.quoted)])
        return [(part._replace(quoted=each.quoted), items) for each, items in operand]

    def _split(self, part: Part, item: Value) -> list[Value]:
        if isinstance(part, Literal):
            is_braces = re.search(r"\{[^{}]*(,|\.\.)", part.text)
            return [self._hole(part) if is_braces else item]
        separators = self.state.get("IFS")
        characters = known(separators[0]) if separators else " \t\r\n"
        if characters is None:
            return [self._hole(part)]
        return split(item, f"[{re.escape(characters)}]+") if characters else [item]

    def _label(self, part: Part) -> str:
        """A hole's name is printed, and the text inside an expansion may be a secret."""
        written = self.state.texts.between(part.start, part.end)
        if isinstance(part, Parameter):
            return f"${{{part.name}...}}"
        if program := _PROGRAM.match(written):
            return f"$({program[1]}{'' if program[2] else ' ...'})"
        if written.startswith("$(("):
            return "$((...))"
        return "${...}" if written.startswith("${") or isinstance(part, Literal) else "$(...)"

    def _hole(
        self, part: Part, origin: str = "", *, optional: bool = False, inputs: Sequence[Value] = ()
    ) -> Value:
        """`inputs` are the values that it is made from."""
        state = self.state
        origin = digest(origin or self.text_origin(part.start, part.end), state.purpose)
        origin = passed_on(origin, map(text_of, inputs), is_cut=isinstance(part, Parameter))
        hole = state.hole(self._label(part), origin, optional=optional)
        return (Piece(hole, part.start, part.end),)

    def _items(self, part: Part) -> Sequence[Value]:
        if isinstance(part, Literal):
            items: Sequence[Value] = [self.state.texts.literal(part)]
        elif isinstance(part, Substitution):
            items = [self._substitute(part)]
        else:
            is_sum = self.state.texts.between(part.start, part.end).startswith("$((")
            items = [self._hole(part, self.arithmetic(part.start, part.end) if is_sum else "")]
        self.state.spend(sum(map(steps_for, items)))
        return items

    def _substitute(self, part: Substitution) -> Value:
        purpose = self.state.purpose
        outputs = self.capture(part.body)
        self.state.purpose = purpose
        if part.is_file:
            name = self._hole(part, "a pipe")
            self.state.set(File(text_of(name)), outputs)
            return name
        if len(outputs) == 1:
            output = trimmed(outputs[0], "\r\n")
            is_folder = is_anchored(text_of(output)) and not self.state.choice_of(outputs)
            if has_text(output) or is_folder:
                return self._placed(output, part)
        return self._hole(part, self.state.contents_origin(outputs), inputs=outputs)

    def _placed(self, value: Value, part: Part) -> Value:
        """Also note where a value from another file is written."""
        if value[0].end:
            texts, definitions, place = self.state.texts, self.state.definitions, extent(value)
            place = definitions.get(place, place)
            if texts.source_at(place[0]) is not texts.source_at(part.start):
                definitions[part.start, part.end] = place
            else:
                definitions.pop((part.start, part.end), None)
        return used_at(value, part.start, part.end)

    def _parameter(self, part: Parameter, items: Sequence[Value] | None) -> Sequence[Value]:
        is_list = part.name in _LISTS or part.subscript in _LISTS
        if part.operator in _ALTERNATIVES:
            is_missing = items is not None and _is_missing(part, items)
            nothing = (Piece("", part.start, part.end),)
            return [nothing if is_missing else self._hole(part, optional=True)]
        if items is None:
            items = [plain(self._from_outside(part.name, is_list))]
        if part.operator not in ("", "?", ":?", *_FALLBACKS):
            return self._edit(part, items, is_list)
        if is_list:
            return self._listed(part, items)
        return [self._placed(items[0] if items else plain(""), part)]

    def _from_outside(self, name: str, is_list: bool) -> Unknown:
        state = self.state
        if name == "?":
            return Unknown.named("$?", origin=state.command_origin())
        origin = state.outside
        if not name.isidentifier():
            arguments, shifts = (texts_of(state.get(key)) for key in (ARGUMENTS, SHIFTS))
            origin = digest(arguments, shifts) if arguments or shifts else ""
        return Unknown.named(f"${name}", optional=is_list, origin=origin)

    def _listed(self, part: Parameter, items: Sequence[Value]) -> Sequence[Value]:
        placed = [item if item[0].end else self._placed(item, part) for item in items]
        as_one = part.quoted and "*" in (part.name, part.subscript)
        return [joined(placed, " ") or (Piece("", part.start, part.end),)] if as_one else placed

    def _lookup(self, part: Parameter) -> Sequence[Value] | None:
        """None for a variable that comes from outside the script."""
        name, state = part.name, self.state
        is_positional = name.isdecimal() and name != "0"
        if name == "PWD":
            return [plain(state.folder)]
        items = state.lookup(ARGUMENTS if is_positional or name in ("#", *_LISTS) else name)
        if items is None:
            return [plain(state.given[name])] if name in state.given else None
        if name == "#":
            return None if any(map(is_spread, items)) else [plain(str(len(items)))]
        if name in _LISTS or part.subscript in _LISTS:
            return items
        written = name if is_positional else part.subscript or "0"
        if not re.fullmatch("[0-9]{1,8}", written):
            return [self._hole(part)]
        index = int(written) - 1 if is_positional else int(written)
        if any(map(is_spread, items[: index + 1])):
            return None if is_positional else [self._hole(part)]
        # One unknown item may be an array that the script filled in a way not followed here.
        if index >= len(items) and not is_positional and items and known(items[0]) is None:
            return [self._hole(part)]
        return items[index : index + 1]

    def _fallback(self, part: Parameter, items: Sequence[Value] | None) -> list[Expanded]:
        """`${NAME:-words}`. Empty if the variable's own value counts."""
        if items is not None and not _is_missing(part, items):
            return []
        operand = self._operand(part)
        if items is None:
            # `${NAME:-}` only quiets `set -u`; the value is expected from outside.
            if not text_of(_unsplit(operand)):
                return []
            operand = [(each, [*map(as_default, values)]) for each, values in operand]
        # `:=` gives the variable's new value, which has lost its quotes.
        if part.operator.endswith("=") or all(each.quoted == part.quoted for each, _ in operand):
            value = _unsplit(operand) or (Piece("", part.start, part.start),)
            if part.operator.endswith("="):
                self.state.set(part.name, (value,))
            operand = [(part, [value])]
        return [(each, [self._placed(item, part) for item in values]) for each, values in operand]

    def _edit(self, part: Parameter, items: Sequence[Value], is_list: bool) -> Sequence[Value]:
        """Only `${@:2}`, by which a function passes flags on, and `${0%/*}` are followed."""
        edit = text_of(self._whole(part.operand))
        if (part.operator, edit) == ("%", "/*") and items and is_anchored(text_of(items[0])):
            return [(Piece(parent_of(text_of(items[0])) or "", part.start, part.end),)]
        if is_list and part.operator == ":" and re.fullmatch(r"[1-9]\d?", start := str(edit)):
            # An array counts from 0, and the arguments from 1.
            skipped = int(start) - 1 if part.subscript is None else int(start)
            if not any(map(is_spread, items[:skipped])):
                return self._listed(part, items[skipped:])
        origin = digest(texts_of(items), part.subscript, part.operator, edit)
        inputs = items if only_cuts(edit) else ()
        return [self._hole(part, origin, optional=is_list, inputs=inputs)]


def _unsplit(expanded: Iterable[Expanded]) -> Value:
    return (*(piece for _, items in expanded for piece in joined(items, " ")),)


def _is_present(part: Parameter, items: Sequence[Value]) -> bool:
    """A value that opens with a hole may turn out empty."""
    return not _is_missing(part, items) and (known(items[0]) is not None or bool(opening(items[0])))


def _is_missing(part: Parameter, items: Sequence[Value]) -> bool:
    """With a colon, an operator takes an empty variable for one that is not set."""
    return not any(map(text_of, items)) if part.operator.startswith(":") else not items
