"""Unquoted scalars, typed by YAML 1.1 as gcloud types them: `no` is false and `010` is 8."""

import re
from functools import cache, lru_cache
from typing import Any

STANDARD_TAG = "tag:yaml.org,2002:"
_WORDS: dict[str, bool | None] = {
    spelling: value
    for words, value in (("y yes true on", True), ("n no false off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_DECIMAL = r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?"
# It may be hexadecimal, or end as `1_`, `1.`, `.inf`, `.nan` and a time in UTC do.
_MAY_BE_NUMBER = r"[-+]?0x.{0,397}|[^/]{0,399}[0-9_.fFnNZ]"


def new_yaml_1_1() -> Any:
    from ruamel.yaml import YAML

    yaml = YAML(typ="safe", pure=True)
    yaml.version = (1, 1)
    return yaml


_yaml_1_1 = cache(new_yaml_1_1)


@lru_cache(maxsize=1024)
def construct(text: str, tag: str | None = None) -> object:
    """The value of a scalar under a standard tag, or under the one its spelling implies."""
    import warnings

    from ruamel.yaml.error import StreamMark, YAMLError
    from ruamel.yaml.nodes import ScalarNode

    yaml = _yaml_1_1()
    tag = tag or str(yaml.resolver.resolve(ScalarNode, text, (True, False)))
    if tag.removeprefix(STANDARD_TAG) not in ("int", "float", "bool", "null", "timestamp"):
        return text
    # ruamel reads the mark to word its warning about `1e2`, even when the warning is ignored.
    node = ScalarNode(tag, text, start_mark=StreamMark(None, 0, 0, 0))
    try:
        with warnings.catch_warnings(action="ignore"):
            return yaml.constructor.yaml_constructors[tag](yaml.constructor, node)
    except (ValueError, LookupError, OverflowError, YAMLError):
        return text


@lru_cache(maxsize=4096)
def resolve(text: str) -> object:
    """As `construct`, which is too slow for every scalar."""
    if text in _WORDS:
        return _WORDS[text]
    # No number has two dots, as an address or a version does.
    if text[0] not in "-+.0123456789" or text.count(".") > 1:
        return text
    if decimal := re.fullmatch(_DECIMAL, text):
        return float(text) if decimal[1] else int(text)
    return construct(text) if re.fullmatch(_MAY_BE_NUMBER, text) else text
