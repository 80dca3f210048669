"""Commands that print the URL of a Cloud Run service or a function, or a part of one."""

import re
from collections.abc import Sequence

from trafficlint.dialects.gcloud.arguments import find_gcloud
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.values import Value, known, text_of
from trafficlint.kinds.handler import FUNCTION
from trafficlint.model.facts import Facts
from trafficlint.model.handler_url import UrlOrigin, only_cuts, passed_on
from trafficlint.model.reference import Reference

_COMMANDS = ("run services describe", "run deploy", "functions describe", "functions deploy")
# A run.app URL may be a service's or a function's, so it does not give the collection.
_URL_FIELDS = {
    "status.url": None,
    "status.address.url": None,
    "serviceConfig.uri": None,
    "url": FUNCTION.collection,
    "httpsTrigger.url": FUNCTION.collection,
}
_FILTERS = ("awk", "basename", "cut", "gsed", "sed", "tr")


def output_origin(state: State) -> str:
    """The origin of what the latest command prints."""
    origin, (words, stdin) = state.command_origin(), state.command
    if words and known(words[0]) in _FILTERS:
        inputs, edits = (stdin, words[1:]) if stdin else (words[1:], ())
        is_cut = all(only_cuts(text_of(edit)) for edit in edits)
        return passed_on(origin, map(text_of, inputs), is_cut=True) if is_cut else origin
    handler = _described(state, words)
    return UrlOrigin(origin, handler, is_whole=True) if handler else origin


def _described(state: State, words: Sequence[Value]) -> Reference | None:
    gcloud = find_gcloud([*words], ("functions", "run"))
    if not (gcloud and (command := gcloud.command_among(_COMMANDS))):
        return None
    line = gcloud.parsed(command, {"--gen2": "switch"}, state, Facts())
    field = re.fullmatch(r"(?:value|get)\((.*)\)", line.text("--format"))
    if not (line.operands and field and field[1] in _URL_FIELDS):
        return None
    name, collection = text_of(line.operands[0]), _URL_FIELDS[field[1]]
    project, region = line.text("--project") or None, line.text("--region") or None
    return Reference(name, collection, project=project, location=region)
