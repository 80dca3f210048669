"""Answers that are yes, no, or the unknown value that they depend on."""

from collections.abc import Sequence

from trafficlint.tree import Node, Text, Unknown


def first_unknown(*nodes: Node) -> Unknown | None:
    return next((inner.unknown for node in nodes for inner in node.walk() if inner.unknown), None)


def same_text(ours: Text, theirs: Text) -> bool | Unknown:
    if ours == theirs:
        return True
    if isinstance(ours, Unknown):
        return ours if isinstance(theirs, Unknown) or ours.could_be(theirs) else False
    return theirs if isinstance(theirs, Unknown) and theirs.could_be(ours) else False


def any_holds(answers: Sequence[bool | Unknown]) -> bool | Unknown:
    if True in answers:
        return True
    return next((answer for answer in answers if isinstance(answer, Unknown)), False)


def all_hold(answers: Sequence[bool | Unknown]) -> bool | Unknown:
    if False in answers:
        return False
    return next((answer for answer in answers if isinstance(answer, Unknown)), True)
