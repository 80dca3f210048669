"""The fast yes or no on whether data fits a schema."""

from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from trafficlint.imports import deferred
from trafficlint.shape.schema import Schema


@cache
def _jsonschema_rs() -> ModuleType:
    """It imports email.utils just to parse its own build date, which is a tenth of a short run."""
    with deferred("email.utils", parsedate_to_datetime=str):
        import jsonschema_rs
    return jsonschema_rs


@cache
def _validator(schema: Schema) -> Any:
    return _jsonschema_rs().Draft7Validator(schema.document, validate_formats=False)


class Refusal(NamedTuple):
    """The keys and indexes that lead to a value, and the schema's keyword that refuses it."""

    path: tuple[str | int, ...]
    keyword: str


def refusals(schema: Schema, data: Any) -> list[Refusal]:
    """For the files that are checked, where start-up and size count."""
    errors = _validator(schema).iter_errors(data)
    return [Refusal(tuple(error.instance_path), error.schema_path[-1]) for error in errors]


def python_refusals(schema: Schema, data: Any) -> list[Refusal]:
    """The same from jsonschema, which takes any Python value, such as TOML's dates."""
    from jsonschema import Draft7Validator

    errors = Draft7Validator(schema.document).iter_errors(data)
    return [Refusal(tuple(error.absolute_path), str(error.validator)) for error in errors]
