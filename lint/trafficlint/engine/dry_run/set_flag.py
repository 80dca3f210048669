"""Apply `--set NAME=VALUE` to a queue, under the rules that hold for a written setting."""

import re
from collections.abc import Mapping

from trafficlint.dialects.document import build
from trafficlint.engine.check.findings import findings_about, finished
from trafficlint.finding import Finding, Severity
from trafficlint.limits import UsageError
from trafficlint.model.project import Project
from trafficlint.queues.settings import TIMES, UNLIMITED, Basis, QueueSettings, queues_of
from trafficlint.queues.what_if import PATHS, SET_FLAG, as_written, path_of, tree_with
from trafficlint.wording import closest, quote, series

_WHOLE, _FRACTION = r"-?[0-9]{1,18}", r"-?[0-9]{0,18}\.[0-9]+"


def _bare(name: str) -> str:
    """Terraform's and gcloud's names are the API's, spelt another way."""
    return re.sub("[-_]", "", name.rpartition(".")[2]).lower()


def _scalar(text: str) -> object:
    if re.fullmatch(_WHOLE, text):
        return int(text)
    return float(text) if re.fullmatch(_FRACTION, text) else text


def _api_number(name: str, given: str, text: str) -> float:
    """The number in a value that is written as the API writes it."""
    if name in TIMES:
        wanted, form = "seconds, such as 90s", f"({_WHOLE}|{_FRACTION})s"
    elif name == "max_dispatches_per_second":
        wanted, form = "a number", f"{_WHOLE}|{_FRACTION}"
    else:
        wanted, form = "a whole number", _WHOLE
    if not re.fullmatch(form, text):
        raise UsageError(f"--set {given} takes {wanted}, not {quote(text)}")
    return float(text.rstrip("s")) if "." in text else int(text.rstrip("s"))


def _written(queue: QueueSettings, given: str, text: str) -> tuple[str, object]:
    """The setting that is meant, and its value as the queue's own format would have it."""
    own = {name: path_of(name, in_queue_yaml=queue.from_queue_yaml)[-1] for name in PATHS}
    api = {name: path_of(name)[-1] for name in PATHS}
    for name in PATHS:
        if _bare(given) not in (_bare(own[name]), _bare(api[name])):
            continue
        if name == "max_attempts" and text == "unlimited":
            return name, as_written(queue, name, UNLIMITED)
        if _bare(given) == _bare(own[name]):
            return name, _scalar(text)
        return name, as_written(queue, name, _api_number(name, given, text))
    spelt = [*map(queue.resource.origin.spell, own.values())]
    meant = closest(given, [*api.values(), *spelt])
    hint = f"did you mean {meant}?" if meant else f"it takes {series(spelt, 'or')}"
    raise UsageError(f"--set knows no setting {quote(given)}; {hint}")


def _checked(
    queue: QueueSettings, written: Mapping[str, object]
) -> tuple[QueueSettings, list[Finding]]:
    """The queue with these settings, and what `check` finds in it."""
    document = build(type(queue.resource), tree_with(queue, written), queue.resource.origin)
    (resource,) = document.resources
    findings = [finding for finding, _ in document.findings]
    findings += findings_about(resource, Project.of([resource]))
    return queues_of(resource)[0], [finished(finding, resource) for finding in findings]


def with_settings(
    queue: QueueSettings, given: Mapping[str, str]
) -> tuple[QueueSettings, list[Finding]]:
    """The changed queue, and the warnings that the given values cause."""
    written = dict(_written(queue, name, text) for name, text in given.items())
    earlier = {finding.message for finding in _checked(queue, {})[1]}
    changed, findings = _checked(queue, written)
    caused = [f for f in findings if f.span.source.path == SET_FLAG or f.message not in earlier]
    for finding in caused:
        if finding.severity is Severity.ERROR:
            raise UsageError(f"--set: {finding.message}; {finding.help}")
    if "max_burst_size" in written and changed.burst.basis is Basis.ASSUMED:
        raise UsageError(
            "--set: Cloud Tasks picks this queue's burst size, and ignores a given one"
        )
    return changed, [finding for finding in caused if finding.severity is Severity.WARNING]
