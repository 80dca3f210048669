"""Explain a key that does not belong: a typo, the wrong level, or the other format's name."""

from functools import lru_cache

from trafficlint.edits import remove_field, rename_key
from trafficlint.finding import Finding, Severity, found
from trafficlint.rule_ids import RuleId
from trafficlint.shape import other_formats
from trafficlint.shape.reader import Reading, Stray
from trafficlint.shape.schema import Schema, Shape
from trafficlint.tree import INVALID, REST, Node
from trafficlint.wording import closest, quote, series, snake_case


@lru_cache(maxsize=4096)
def _meant_key(key: str, shape: Shape) -> str | None:
    return closest(key, shape.fields)


@lru_cache(maxsize=4096)
def _home_below(key: str, shape: Shape) -> tuple[str, ...] | None:
    homes = (path for path, inner in shape.descendants() if key in inner.spellings)
    return next(homes, None)


def _leave_unproven(mapping: Node, name: str, stray: Node) -> None:
    """The field that was meant is neither set nor missing: one mistake gives one finding."""
    if isinstance(mapping.value, dict):
        mapping.value.setdefault(name, stray.holding(INVALID.depending_on(stray.key)))


def _misplacement(stray: Stray) -> str | None:
    key = stray.node.key
    for levels, (mapping, shape) in enumerate(reversed(stray.within)):
        home = _home_below(key, shape)
        if home is None:
            continue
        _leave_unproven(mapping, home[0] if home else key, stray.node)
        if levels:
            # It may as well be another tool's word for a field of its own mapping.
            _leave_unproven(stray.within[-1][0], REST, stray.node)
        if home:
            return f"this belongs under `{'.'.join(home)}`"
        return f"this belongs {'one level' if levels == 1 else f'{levels} levels'} further out"
    return None


def explain_stray(stray: Stray, schema: Schema, reading: Reading) -> Finding:
    node = stray.node
    mapping, shape = stray.within[-1]
    where = f" in `{mapping.key}`" if mapping.key else ""
    message = f"unknown field {quote(node.key)}{where}"
    fix, severity = None, Severity.ERROR
    meant = _meant_key(node.key, shape)
    # A key that is longer than the one it resembles may be a real one from further down.
    if meant and len(meant) < len(node.key) and _home_below(node.key, shape):
        meant = None
    if help := other_formats.HINTS.get(schema.name, {}).get(snake_case(node.key)):
        for outer, _ in stray.within[-2:]:
            _leave_unproven(outer, REST, node)
    elif meant:
        help = f"did you mean `{meant}`?"
        fix = None if meant in mapping.fields else rename_key(node, meant)
        _leave_unproven(mapping, meant, node)
    elif not (help := _misplacement(stray)):
        help = "the fields here are " + series([f"`{name}`" for name in shape.fields], most=12)
        _leave_unproven(mapping, REST, node)
        if schema.date:
            severity = Severity.WARNING
            help = f"the API of {schema.date} has no such field; if it is newer, waive this"
    refuser = "gcloud" if reading in (Reading.GCLOUD, Reading.QUEUE_YAML) else "the API"
    refused = severity is Severity.ERROR and reading is not Reading.STRICT
    label = f"{refuser} refuses this" if refused else ""
    return found(
        node.key_span,
        message,
        label=label,
        help=help,
        at_most=severity,
        fix=fix,
        rule=RuleId.UNKNOWN_FIELD,
    )


def explain_null(node: Node) -> Finding:
    what = f"`{node.key}`" if node.key else "a list item"
    return found(
        node.key_span if node.key else node.span,
        f"{what} has no value",
        help="give it a value, or delete it",
        fix=remove_field(node) if node.key else None,
        rule=RuleId.INVALID_VALUE,
    )


def explain_twin(kept: Node, twin: Node) -> Finding:
    return found(
        twin.key_span,
        f"{quote(twin.key)} and {quote(kept.key)} are the same field",
        related=[(kept.key_span, "also set here")],
        help="keep one of them",
        at_most=Severity.WARNING,
        rule=RuleId.DUPLICATE_KEY,
    )
