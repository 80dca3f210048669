"""Version constraints, for the provider and for modules."""

import operator
import re

from trafficlint.dialects.terraform.provider_schema import VERSIONS

_CLAUSE = r"\s*(~>|[<>!]?=|[<>]|)\s*v?(\d{1,9})((?:\.\d{1,9})*)(?:[-+]\S+)?\s*"
_COMPARISONS = {"": operator.eq, "=": operator.eq, "!=": operator.ne, "~>": operator.ge}
_COMPARISONS |= {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _numbers(clause: re.Match[str]) -> list[int]:
    return [*map(int, (clause[2] + clause[3]).split("."))]


def satisfies(version: str, constraint: str) -> bool:
    given = re.fullmatch(_CLAUSE, version)
    for clause in constraint.split(","):
        parts = re.fullmatch(_CLAUSE, clause)
        if not (given and parts):
            return False
        have, want = ([*_numbers(each), 0, 0][:3] for each in (given, parts))
        # With ~>, only the last number that is written may grow.
        fixed = len(_numbers(parts)) - 1 if parts[1] == "~>" else 0
        if have[:fixed] != want[:fixed] or not _COMPARISONS[parts[1]](have, want):
            return False
    return True


def is_exact(constraint: str) -> bool:
    parts = re.fullmatch(_CLAUSE, constraint)
    return bool(parts and parts[1] in ("", "="))


def allowed_by(constraint: str) -> frozenset[int]:
    """The provider's major versions. All of them for a constraint that is not understood."""
    allowed = VERSIONS
    for clause in constraint.split(","):
        parts = re.fullmatch(_CLAUSE, clause)
        if parts is None or parts[1] == "!=":
            continue
        sign, major, rest = parts[1], int(parts[2]), parts[3]
        if sign in (">", ">=") or (sign == "~>" and not rest):
            lowest, highest = major, max(VERSIONS)
        elif sign in ("<", "<="):
            stops_before_major = sign == "<" and not rest.strip(".0")
            lowest, highest = 0, major - 1 if stops_before_major else major
        else:
            lowest = highest = major
        allowed &= frozenset(range(min(lowest, max(VERSIONS)), highest + 1))
    return allowed
