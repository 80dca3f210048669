"""Make and name unknown values. A name holds references only, so it cannot give a secret away."""

import re

from trafficlint.dialects.terraform.values import Members, Value
from trafficlint.source import Span
from trafficlint.tree import Unknown, digest

_LONGEST_NAME = 60
_MOST_CAUSES = 8
_REFERENCE = r"(?<![\w.-])[a-z][\w-]*+(?:(?:\[[^][]{1,60}\])?\.[a-zA-Z_][\w-]*+)++"


def unknown(name: str, span: Span, *, optional: bool = True, origin: str = "") -> Value:
    """Without an `origin`, the name must say all that the value depends on."""
    return Value(Unknown.named(f"${{{name}}}", optional=optional, origin=origin), span)


def derived(
    pattern: str, span: Span, *inputs: Value, optional: bool = True, origin: object = None
) -> Value:
    """The unknown result of a step. `pattern` has a `{}` for each input, and names the step."""
    name = pattern.format(*map(name_of, inputs))
    if len(name) > _LONGEST_NAME:
        name = f"an expression of {', '.join(causes(name)[:_MOST_CAUSES]) or 'unknown values'}"
    fingerprints = [each.fingerprint for each in inputs]
    return unknown(name, span, optional=optional, origin=digest(pattern, fingerprints, origin))


def hidden(value: Value, name: str, span: Span) -> Value:
    """What stands for a sensitive value."""
    is_optional = value.may_be_null or not value.data
    return unknown(name, span, optional=is_optional, origin=digest(value.fingerprint))


def name_of(value: Value) -> str:
    """The unknowns in a value. All that is known is left out."""
    names: dict[str, None] = {}
    for part in value.walk():
        if isinstance(part.data, Members):
            names[part.data.address] = None
        elif isinstance(part.data, Unknown):
            names |= {hole.removeprefix("${").removesuffix("}"): None for hole in part.data.holes}
    return ", ".join(names) or "..."


def causes(name: str) -> list[str]:
    """The root module's variables in an Unknown's name, else its first reference or call."""
    references = re.findall(_REFERENCE, name)
    if variables := variables_in(name):
        plain = (f"var.{variable}" for variable in variables)
        return [f"sensitive({each})" if f"sensitive({each})" in name else each for each in plain]
    return references[:1] or [f"{function}()" for function in re.findall(r"\b(\w+)\(", name)[-1:]]


def variables_in(name: str) -> list[str]:
    """The root module's variables that an Unknown's name mentions."""
    return [*dict.fromkeys(re.findall(r"(?<![\w.-])var\.([\w-]+)", name))]
