"""What a match rule asks of a request, as alternatives that each test one subject at a time."""

from collections.abc import Hashable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from trafficlint.analysis.sets.conditions import language_of
from trafficlint.analysis.sets.languages import ANYTHING, Language
from trafficlint.analysis.sets.subjects import LABEL, Subject, subject_of
from trafficlint.logic import first_unknown
from trafficlint.model.condition import LITERAL_PATHS, PATH, Condition, Match, Operator
from trafficlint.platforms.profile import Profile
from trafficlint.routing.matching import is_skipped_by_grpc, wants_absence
from trafficlint.tree import ABSENT, Node, Unknown

_MOST_ALTERNATIVES = 256
_PRESENT = Language("", ANYTHING)


class Test(NamedTuple):
    """The subject has a value, in the language or not as `wanted`. No language: it has none."""

    subject: Subject
    language: Language | None
    wanted: bool = True
    is_regex: bool = False


class OpaquePredicate(NamedTuple):
    """A question that is not worked out. Both answers are allowed for, so a proof still holds."""

    question: Hashable
    wanted: bool = True


Constraint = Test | OpaquePredicate


def as_opaque(test: Test, question: Hashable, head: Language = _PRESENT) -> list[Constraint]:
    """Keep only that the subject is present and, to be in the language, starts with its head."""
    known = head._replace(tail=ANYTHING) if test.wanted else _PRESENT
    return [Test(test.subject, known), OpaquePredicate((test.subject, question), test.wanted)]


def _question(parts: tuple[object, ...], trusts_names: bool) -> Hashable:
    """Equal unknowns pose one question, unless they stand for invalid values."""
    is_vague = any(isinstance(part, Unknown) and part.invalid for part in parts)
    return parts if trusts_names and not is_vague else object()


def _leaves(*nodes: Node) -> Iterator[Node]:
    return (each for node in nodes for each in node.walk() if not (each.is_mapping or each.is_list))


def _opaque(condition: Condition, trusts_names: bool) -> OpaquePredicate:
    """By what the condition says, not where, so that its copy in another file is the same one."""
    values = (node.value for node in _leaves(condition.operand, condition.node))
    placeless = condition._replace(operand=ABSENT, field="", node=ABSENT)
    return OpaquePredicate(_question((*placeless, *values), trusts_names))


def _of_unknown(condition: Condition, subject: Subject, trusts_names: bool) -> list[Constraint]:
    opaque = _opaque(condition, trusts_names)
    operand, operator = condition.operand.unknown, condition.operator
    if operator in (Operator.ANY, Operator.PRESENT) or not (condition.name or subject.kind == PATH):
        return [opaque]
    is_literal = operator in LITERAL_PATHS
    if operand and operand is condition.unknown and is_literal and not condition.invert:
        return [Test(subject, Language(operand.parts[0], ANYTHING, folds=True)), opaque]
    return [Test(subject, _PRESENT), opaque]


def _of_condition(condition: Condition, profile: Profile, trusts_names: bool) -> list[Constraint]:
    subject = subject_of(condition, profile)
    if condition.name == ":path" and not profile.is_proxyless:
        # It repeats the path and the query, which are cut up on their own.
        return [_opaque(condition, trusts_names)]
    if condition.unknown:
        return _of_unknown(condition, subject, trusts_names)
    if condition.operator is Operator.PRESENT:
        return [Test(subject, None if wants_absence(condition) else _PRESENT)]
    language = language_of(condition)
    test = Test(subject, language, not condition.invert, condition.operator is Operator.REGEX)
    return [test] if language else as_opaque(test, (condition.operator, condition.text))


def _of_filter(node: Node, trusts_names: bool) -> list[list[Constraint]]:
    if first_unknown(node):
        parts = tuple(part for leaf in _leaves(node) for part in (leaf.key, leaf.value))
        return [[OpaquePredicate(_question(parts, trusts_names))]]
    tests: list[Constraint] = [
        Test(Subject(LABEL, label["name"].text or ""), Language(label["value"].text or ""))
        for label in node["filterLabels"].items
    ]
    return [tests] if node["filterMatchCriteria"].text == "MATCH_ALL" else [[t] for t in tests]


def alternatives(
    match: Match, profile: Profile, *, trusts_names: bool
) -> Iterator[list[Constraint]]:
    """`trusts_names` takes unknown values of the same name to be the same value."""
    conditions = (match.path, *match.others)
    if profile.is_proxyless and any(map(is_skipped_by_grpc, conditions)):
        return
    constraints = [c for each in conditions for c in _of_condition(each, profile, trusts_names)]
    filters = [_of_filter(node, trusts_names) for node in match.metadata_filters]
    if prod(map(len, filters)) > _MOST_ALTERNATIVES:
        filters = [[[OpaquePredicate(str([node.plain() for node in match.metadata_filters]))]]]
    for choice in product(*filters):
        yield [*constraints, *(constraint for chosen in choice for constraint in chosen)]
