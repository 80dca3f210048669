"""Read the Cloud Run services and functions that a script deploys, for their limits alone."""

from trafficlint.dialects.gcloud import FROM_FLAGS, hint
from trafficlint.dialects.gcloud.arguments import find_gcloud
from trafficlint.dialects.gcloud.command_line import CommandLine
from trafficlint.dialects.gcloud.commands import Commands
from trafficlint.dialects.gcloud.mentions import Mentions
from trafficlint.dialects.gcloud.place import Place
from trafficlint.dialects.gcloud.script import Scripts
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.values import Value
from trafficlint.kinds.handler import FUNCTION, RUN, Handler, Product
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Origin
from trafficlint.source import Source
from trafficlint.tree import ABSENT, Node, Unknown

_GROUPS = ("functions", "run")
_PRODUCTS = {"run deploy": RUN, "run services update": RUN, "functions deploy": FUNCTION}
_LIVE = "the live service"
_FLAGS = {
    "--project": "project",
    "--region": "location",
    "--timeout": "timeout",
    "--concurrency": "concurrency",
    "--cpu": "cpu",
    "--max-instances": "maxInstances",
    "--max": "serviceMaxInstances",
}
# Those that may stand before the name, which must not be taken for their value.
_SWITCHES = dict.fromkeys(
    "--allow-unauthenticated --async --cpu-boost --cpu-throttling --gen2 --retry "
    "--session-affinity --trigger-http --use-http2".split(),
    "switch",
)


class Deploys(Commands):
    """Sees only the commands that deploy a handler. A later one changes what it names."""

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._deployed: dict[object, tuple[Product, Node, Place]] = {}

    @property
    def handlers(self) -> list[Handler]:
        origin = Origin(FROM_FLAGS, self.facts)
        return [Handler.of(product, node, origin) for product, node, _ in self._deployed.values()]

    def recognise(self, words: list[Value]) -> str | None:
        gcloud = find_gcloud(words, _GROUPS)
        return gcloud.command_among(_PRODUCTS) if gcloud else None

    def observe_other(self, words: list[Value], state: State, place: Place) -> None:
        return

    def observe(self, name: str, words: list[Value], state: State, place: Place) -> None:
        gcloud = find_gcloud(words, _GROUPS)
        assert gcloud is not None
        line = gcloud.parsed(name, _SWITCHES, state, self.facts)
        if not line.operands:
            return
        product, fields = _PRODUCTS[name], _fields(line, is_update="update" in name)
        key = product, fields["name"].value, fields.get("location", ABSENT).value
        if key in self._deployed:
            _, earlier, where = self._deployed[key]
            fields = _merged(earlier.fields, fields, is_certain=place.branches == where.branches)
        self._deployed[key] = product, line.block(fields), place


class DeployMentions(Mentions):
    hint = hint(Handler)


class HandlerScripts(Scripts):
    observer = Deploys
    finder = DeployMentions

    def handlers_in(self, source: Source) -> list[Handler]:
        """As the scripts and pipelines that call this file run it, or else as it runs alone."""
        for starts in (self._callers(source.path), [source.path]):
            seen = (run.commands for start in starts for run in self._reading(start).runs)
            handlers = (h for each in seen if isinstance(each, Deploys) for h in each.handlers)
            own = (handler for handler in handlers if handler.path == source.path)
            # Several jobs may deploy one service alike.
            if alike := {(h.product, repr(h.node.plain())): h for h in own}:
                return [*alike.values()]
        return []


def _fields(line: CommandLine, *, is_update: bool) -> dict[str, Node]:
    fields = {"name": line.node(line.operands[0])}
    for flag, key in _FLAGS.items():
        if (option := line.get(flag)) and option.value:
            fields[key] = line.node(option.value, option)
        elif (line.is_open or is_update) and key not in ("project", "location"):
            cause = "flags given at run time" if line.is_open else _LIVE
            fields[key] = fields["name"].holding(Unknown.named(cause, optional=True))
    return fields


def _merged(
    earlier: dict[str, Node], later: dict[str, Node], *, is_certain: bool
) -> dict[str, Node]:
    merged = {**earlier}
    for key in later.keys() | earlier.keys():
        before, after = earlier.get(key), later.get(key)
        if is_certain:
            if after is not None and str(after.value) != _LIVE and key != "name":
                merged[key] = after
        elif (before and before.value) != (after and after.value) and key != "project":
            merged[key] = later["name"].holding(Unknown.named("which branch the script takes"))
    return merged
