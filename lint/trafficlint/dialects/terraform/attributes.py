"""What a reference to a resource's attribute or a module's output gives."""

from typing import TYPE_CHECKING

from trafficlint.dialects.terraform import origins, provider
from trafficlint.dialects.terraform.unknowns import unknown
from trafficlint.dialects.terraform.values import EvaluationError, Links, Value, as_text
from trafficlint.source import Span
from trafficlint.tree import Text, Unknown, digest, join

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.scope import Instance

_PLACE = ("project", "region", "zone")
# Of other resources' arguments, these are read back as written and are never secret.
_PLAIN = ("location", "name", *_PLACE)
# Google makes these from a resource's name and place, so its other settings do not bear on them.
_FROM_IDENTITY = ("email", "id", "instance_group", "member", "self_link", "uri", "url")
_NAMING = ("name", "account_id")
# The arguments by which data sources such as local_file, sops_file and external read files.
_NAMING_FILES = ("filename", "source_file", "program", "query")
_WITHOUT_EFFECT = frozenset({"depends_on", "lifecycle", "timeouts"})


def output(call: "Instance", name: str, span: Span) -> Value:
    module, address = call.called, f"{call.address}.{name}"
    if module is None:
        return unknown(address, span, origin=call.origin)
    block = module.configuration.blocks.get(("output", name))
    if not (block and (value := module.evaluator.attribute(block.body, "value", {}))):
        return unknown(address, span)
    return module.concealed(value, address, span) if block.body.literal("sensitive") else value


def attribute(instance: "Instance", name: str, span: Span) -> Value:
    type_name, public = instance.block.labels[0], instance.module.root.public
    known = provider.TYPES.get(type_name)
    if linked := provider.linked_type(type_name, name):
        short = _text(instance, "name") or attribute(instance, "name", span).data
        place = _text(instance, linked.place) if linked.scope != "global" else None
        link = linked.link(short, _text(instance, "project"), place)
        public.add(link)
        return Value(link, span)
    written = instance.setting(name) if known else instance.argument(name)
    address = f"{instance.address}.{name}"
    if (type_name, name) == ("google_container_node_pool", "instance_group_urls"):
        # Despite the name, these are the groups' managers.
        zone = Unknown.named("${zone}", origin=instance.origin)
        prefix = join(["zones/", zone, "/instanceGroupManagers/"])
        return Value(Links(address, prefix, instance.origin), span)
    if written is None or written.data is None or (name == "name" and not _text(instance, name)):
        return unknown(address, span, optional=False, origin=_computed_from(instance, name))
    is_ours = known and known.kind and name not in provider.OWN | provider.SENSITIVE
    if not (name in _PLAIN or is_ours):
        return unknown(address, span, optional=False, origin=digest(written.fingerprint))
    if known and name == "name":
        public.add(written.data)
    return written


def _text(instance: "Instance", name: str) -> Text | None:
    value = instance.setting(name)
    try:
        return as_text(value) if value else None
    except EvaluationError:
        return None


def _computed_from(instance: "Instance", name: str) -> str:
    """The origin of an attribute that the provider works out."""
    block = instance.block
    is_googles = block.type == "resource" and block.labels[0].startswith("google_")
    is_named = not block.body.attributes.keys().isdisjoint(_NAMING)
    if is_googles and (name in _PLACE or (is_named and name in _FROM_IDENTITY)):
        return digest(_settings(instance, (name,) if name in _PLACE else (*_NAMING, *_PLAIN)))
    return instance.origin


def _settings(instance: "Instance", names: tuple[str, ...]) -> list[object]:
    return [value and value.fingerprint for value in map(instance.setting, names)]


def origin_of(instance: "Instance") -> object:
    """All that an instance's attributes or outputs may come from."""
    block, evaluator = instance.block, instance.module.evaluator
    if block.type == "module" and instance.called:
        if evaluator.identity:
            return evaluator.identity
        outputs = sorted(each.labels[0] for each in instance.called.configuration.of_type("output"))
        return [(name, instance.member(name, block.head).fingerprint) for name in outputs]
    parts: list[object] = [origins.of_body(block.body, instance.names, evaluator, _WITHOUT_EFFECT)]
    if block.type == "module" or block.labels[0].startswith("google_"):
        parts.append(_settings(instance, _PLACE))
    elif instance.provider:
        module, body = instance.provider
        parts.append(origins.of_body(body, {}, module.evaluator))
    if block.type == "data":
        parts += evaluator.files.named_in(filter(None, map(instance.argument, _NAMING_FILES)))
    return parts
