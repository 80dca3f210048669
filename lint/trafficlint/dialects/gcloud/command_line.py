"""A gcloud command's flags and operands, and what is wrong with them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.values import Value, extent, known, text_of
from trafficlint.finding import Finding, Fix, Severity, found
from trafficlint.model.facts import Facts
from trafficlint.rule_ids import RuleId
from trafficlint.source import Span
from trafficlint.tree import Node, Text, Unknown, digest

TRACKS = ("alpha", "beta", "preview")
UNKNOWN_TRACK = "unknown"
COMMON_SWITCHES = {*"-h -q --help --log-http --quiet --user-output-enabled".split()}
COMMON_FLAGS = COMMON_SWITCHES | {
    *"--access-token-file --account --authority-selector --authorization-token-file "
    "--billing-project --configuration --credential-file-override --endpoint-location "
    "--endpoint-mode --flags-file --flatten --format --http-timeout --no-log-http --no-quiet "
    "--impersonate-service-account --no-user-output-enabled --project --trace-token "
    "--universe-domain --verbosity".split()
}
# These bear on no resource, or are part of its name.
_WITHOUT_EFFECT = COMMON_FLAGS - {"--flags-file", "--configuration"}
# The first counts by what it holds, and the second has no effect.
_NOT_COMPARED = {"--source", "--description"}
_PLACES = {"--global", "--location", "--region", "--zone"}
_ALWAYS_READ = {*_WITHOUT_EFFECT, *_PLACES, "--description"}
REFUSES = "gcloud refuses the command"


def as_enum(choice: str) -> str:
    """A flag's choice as the API spells it."""
    return choice.upper().replace("-", "_")


class Option(NamedTuple):
    name: str
    # None for a switch.
    value: Value | None
    key: Span


class CommandLine:
    def __init__(self, state: State, facts: Facts, at: Span) -> None:
        self.state = state
        self.texts = state.texts
        self.facts = facts
        self.at = at
        self.track = ""
        # Each flag's uses. The flags are in the order of their last ones.
        self.uses: dict[str, list[Option]] = {}
        self.operands: list[Value] = []
        # Whether it may have flags that the script does not show.
        self.is_open = False
        # The words that may be those flags.
        self.extra: list[Value] = []
        # What else it is given, such as a request's body.
        self.body: object = None
        self.findings: list[Finding] = []
        # Findings about a command that gcloud accepts.
        self.warnings: list[Finding] = []
        # Whether it has a flag or a word that gcloud does not know.
        self.is_misspelt = False
        self.unknown_flags: set[str] = set()
        # Where its resource is, as a path such as `regions/us-east1/`. Empty if it is not known.
        self.scope: Text = ""
        self._read: set[str] = set()

    def add(self, option: Option) -> None:
        uses = self.uses.pop(option.name, [])
        uses.append(option)
        self.uses[option.name] = uses

    @property
    def options(self) -> list[Option]:
        """The last use of each flag, which is the one that counts."""
        return [uses[-1] for uses in self.uses.values()]

    @property
    def is_refused(self) -> bool:
        return bool(self.findings)

    def says_more_than(self, *names: str) -> bool:
        """Whether it has another flag, beyond those that say where and how to run it."""
        return any(not name.startswith(names) for name in self.uses.keys() - COMMON_FLAGS - _PLACES)

    def mark_read(self, *names: str) -> None:
        """The resource's tree holds all that these flags say."""
        self._read.update(names)

    def _values(self, name: str) -> list[object]:
        values = (option.value for option in self.uses[name])
        if name.endswith("-file"):
            return [value and self.state.word_origin(value) for value in values]
        return [value and text_of(value) for value in values]

    def unread_flags(self) -> Iterator[tuple[str, Span, str]]:
        """Each other flag, with a digest of its values."""
        for name, uses in self.uses.items():
            if name not in self._read and name not in _ALWAYS_READ:
                yield name, uses[-1].key, digest(self._values(name))

    def digest(self, *context: object) -> str:
        """Of what the command says, whatever the order of its flags."""
        names = sorted(self.uses.keys() - _WITHOUT_EFFECT - _NOT_COMPARED)
        words = [text_of(word) for word in (*self.operands, *self.extra)]
        return digest([(name, self._values(name)) for name in names], words, self.body, context)

    def __contains__(self, name: str) -> bool:
        return name in self.uses

    def get(self, *names: str) -> Option | None:
        """The last use of any of these flags."""
        for name in reversed(self.uses):
            if name in names:
                return self.uses[name][-1]
        return None

    def each_use(self, option: Option) -> list[tuple[Option, Value]]:
        """Those of a repeatable flag that have a value."""
        return [(use, use.value) for use in self.uses[option.name] if use.value]

    def value(self, name: str) -> Value | None:
        option = self.get(name)
        return option.value if option and option.value and text_of(option.value) else None

    def partial_text(self, name: str) -> Text | None:
        value = self.value(name)
        return self.text_in(value) if value else None

    def text(self, name: str) -> str:
        """Empty unless it is known."""
        value = self.value(name)
        return (known(value) or "") if value else ""

    def choice(self, name: str) -> str:
        return as_enum(self.text(name))

    def span(self, value: Value) -> Span:
        source, start, end = span = self.texts.span(*extent(value))
        text = source.text
        # A fix that quotes the value then replaces the quotes too.
        if text[start - 1 : start] + text[end : end + 1] in ("''", '""'):
            return Span(source, start - 1, end + 1)
        return span

    def text_in(self, value: Value) -> Text:
        text = text_of(value)
        if isinstance(text, Unknown):
            return text._replace(optional=False)
        if text:
            return text
        # An empty variable is nearly always one that the user fills in before a run.
        source, start, _ = self.span(value)
        used = re.compile(r'"?(\$\{?\w+\}?)').match(source.text, start)
        return Unknown.named(used[1]) if used else ""

    def node(self, value: Value, option: Option | None = None) -> Node:
        text, (source, start, end) = self.text_in(value), self.span(value)
        if option and option.key.source is source:
            return Node(text, source, start, end, option.name, option.key.start, option.key.end)
        return Node(text, source, start, end)

    def unknown(self, option: Option, *, optional: bool = False) -> Unknown:
        """A flag's value in a form that is not read."""
        origin = digest(option.value and text_of(option.value))
        return Unknown.named(option.name, optional=optional, origin=origin)

    def block(self, value: object, option: Option | None = None) -> Node:
        """A node that stands for a whole flag, or else for the command."""
        if option is None:
            return Node(value, *self.at)
        return Node(value, *option.key, option.name, option.key.start, option.key.end)

    def refuse(
        self,
        at: Span,
        message: str,
        help: str,
        *,
        rule: RuleId = RuleId.INVALID_FLAG,
        at_most: Severity = Severity.ERROR,
        fix: Fix | None = None,
    ) -> None:
        label = REFUSES if at_most is Severity.ERROR else ""
        finding = found(at, message, label=label, help=help, at_most=at_most, fix=fix, rule=rule)
        self.findings.append(finding)

    def warn(
        self,
        at: Span,
        message: str,
        label: str,
        help: str,
        rule: RuleId,
        at_most: Severity = Severity.WARNING,
    ) -> None:
        self.warnings.append(found(at, message, label=label, help=help, at_most=at_most, rule=rule))

    def ignore(self, at: Span, message: str, help: str) -> None:
        self.warn(at, message, "the command succeeds without it", help, RuleId.IGNORED_FLAG)

    def refuse_idle_update(self) -> None:
        self.refuse(self.at, "this update changes nothing", "give a flag to set or clear")

    def refuse_without(self, option: Option, needed: str) -> None:
        message = f"`{option.name}` needs `{needed}` in the same command"
        self.refuse(option.key, message, "add it", rule=RuleId.CONFLICTING_FLAGS)

    def refuse_together(self, ours: Iterable[str], theirs: Iterable[str], help: str) -> bool:
        """Whether it has a flag of each group, which is then reported."""
        one, other = self.get(*ours), self.get(*theirs)
        if one is None or other is None:
            return False
        first, second = sorted((one, other), key=self.options.index)
        message = f"`{second.name}` cannot be used with `{first.name}`"
        related, rule = [(first.key, "the other flag")], RuleId.CONFLICTING_FLAGS
        self.findings.append(
            found(second.key, message, label=REFUSES, help=help, related=related, rule=rule)
        )
        return True
