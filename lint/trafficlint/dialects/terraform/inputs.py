"""The values that a root module's variables are given from outside."""

from contextlib import suppress

from trafficlint.dialects.terraform.environments import Deployment
from trafficlint.dialects.terraform.files import Files
from trafficlint.dialects.terraform.unknowns import unknown
from trafficlint.source import Source
from trafficlint.syntax.hcl import Block, parse_hcl
from trafficlint.syntax.hcl_nodes import Expression
from trafficlint.syntax.parsed import ParseError
from trafficlint.tree import ABSENT, digest


class Inputs:
    def __init__(self, folder: str, files: Files, deployment: Deployment) -> None:
        facts = files.facts_of(folder)
        self._flags = facts.variables
        self._unit = deployment.unit
        self._values: dict[str, Expression] = {}
        self._is_incomplete = False
        self.paths = [*files.var_files_in(folder), *deployment.var_files, *facts.var_files]
        for body in map(files.body, self.paths):
            if body:
                self._values |= {name: each.value for name, each in body.attributes.items()}
            else:
                # A file that cannot be read may set any variable.
                self._values, self._is_incomplete = {}, True

    def value_for(self, name: str, declaration: Block) -> Expression | None:
        if name in self._flags:
            return _from_flag(self._flags[name], declaration)
        if name not in self._values and self._is_incomplete:
            return _opaque(declaration)
        return self._values.get(name) or self._from_unit(name, declaration)

    def _from_unit(self, name: str, declaration: Block) -> Expression | None:
        """Terragrunt passes its inputs as `TF_VAR_` variables, which lose to variable files."""
        if self._unit is None:
            return None
        value, rest = self._unit.inputs.get(name), self._unit.rest
        if value is None and rest:
            value = unknown(f"var.{name}", declaration.head, origin=digest(rest.fingerprint))
        if value is None:
            return None
        given = Expression("literal", value.span, (value.data,))
        # Nothing tells Terraform to parse the JSON text that an untyped variable gets.
        if "type" not in declaration.body.attributes and isinstance(value.data, list | dict):
            return Expression("call", value.span, ("jsonencode", [given], False))
        return given


def _opaque(declaration: Block) -> Expression:
    value = unknown(f"var.{declaration.labels[0]}", declaration.head)
    return Expression("literal", value.span, (value.data,))


def _from_flag(text: str, declaration: Block) -> Expression:
    """As with Terraform's -var, the text is HCL only for a variable of a complex type."""
    declared = declaration.body.attributes.get("type")
    if declared is None or declared.value.kind != "call":
        # A value from the command line is in no file.
        return Expression("literal", ABSENT.span, (text,))
    with suppress(ParseError, KeyError):
        return parse_hcl(Source("", f"value = {text}")).attributes["value"].value
    return _opaque(declaration)
