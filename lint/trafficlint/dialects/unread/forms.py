"""How to spot each form, and what would make it readable. The patterns are RE2's."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from trafficlint.dialects.unread import extents
from trafficlint.kinds import KINDS
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.resource import Resource
from trafficlint.source import Source

_MAIN_KINDS = tuple(kind for kind in KINDS.values() if kind.decides_traffic)
_TYPES = "|".join(each.name for kind in _MAIN_KINDS for each in kind.terraform_types)
_CLASSES = "(?:Region)?(?:URLMap|UrlMap|BackendService)|G(?:rpc|RPC)Route|H(?:ttp|TTP)Route"
_PREFIXED_CLASSES = f"(?:Compute|NetworkServices)(?:{_CLASSES})|CloudTasksQueue"
_YAML = r"\.ya?ml(\.\w+)?$"
_TERRAFORM = r"\.(tf|tofu)$"
_CODE = r"\.([mc]?[jt]s|py|go|java|kt|cs)$"
_TEMPLATE = r"\.(tpl|tmpl|tftpl|template|j2|jinja|erb|gotmpl)$"
_MARKDOWN = r"\.(md|markdown)$"
_IS = r"""["']?:[ \t]*["']?"""
_DATA = r"\.(ya?ml|json[c5]?|txt)(\.\w+)?$"
# What comes before a key of YAML or JSON.
_KEY = r"""(?m:^[ \t-]*|[{,] ?)["']?"""
_BACKEND = r"\S*\bbackend(?:Service|Bucket)s/[\w-]*"
_QUEUE_PATH = r"projects/[^/\s]+/locations/[^/\s]+/queues/"
_SET_TO = r'"?\s*[=:]\s*"'
_GATEWAY = rf"gatewayClassName{_IS}gke-(?:l7|td)"
_STATIC_IP = r"kubernetes\.io/ingress\.(?:global|regional)-static-ip-name"
_GKE_FRONTEND = r"networking\.gke\.io/(?:managed-certificates|v1beta1\.FrontendConfig)"
_KIND_INGRESS = rf"(?m:^kind{_IS}Ingress\s)"
_INGRESS = "the URL map that GKE makes of this Ingress"
_EXPORT = "to check what it makes, keep a copy from `gcloud compute url-maps export`"
_DESCRIBE = "to check what it makes, keep a copy from gcloud's `describe` or `export`"
_DESCRIBE_QUEUE = "to check it, keep a copy from `gcloud tasks queues describe`"
_EXTRACT = "to check it, keep it alone in a .yaml or .json file"
# Between the words of a command, whether it is one string or a list of them.
_GAP = r"""[\s"',\\`^-]+"""


class UnreadForm(NamedTuple):
    # The definition, as a sentence's subject.
    title: str
    pattern: str
    # What the file must also hold.
    needs: str = ""
    # The lower-case file names that may hold it.
    names: str = _YAML
    help: str = _DESCRIBE
    # Not needed for YAML, where it is the document, or for the whole file.
    extent: Callable[[str, int], str] | None = None
    # It counts only if the project defines none of these kinds.
    unless_defined: tuple[type[Resource], ...] = ()
    # It counts only if a file in its folder matches this, or the project defines one of the kinds.
    beside: str = ""
    or_defined: tuple[type[Resource], ...] = ()
    # It does not count if its extent matches this.
    unless: str = ""
    # What marks its maker's own sample, which is listed as skipped and draws no note.
    sample: str = ""
    # For a pattern that allows typos: the right spelling, which is a dialect's to read.
    correct: str = ""

    def text_at(self, source: Source, at: int) -> str:
        """What decides the effect of the definition at that offset."""
        if self.extent:
            return self.extent(source.text, at)
        is_yaml = re.search(_YAML, source.path.lower())
        return extents.yaml_document(source.text, at) if is_yaml else source.text


_by_gke = partial(UnreadForm, help=_EXPORT)
_nested = partial(UnreadForm, names=_DATA, help=_EXTRACT)
_in_code = partial(UnreadForm, names=_CODE)


def _loosely(name: str) -> str:
    """With or without each separator and each final `s`."""
    return "[-_ ]?".join(f"{word.removesuffix('s')}s?" for word in re.split("[-_ ]", name))


def _misspellings() -> Iterator[UnreadForm]:
    """A misspelling that makes the only definition in a file look like another tool's."""
    types = "|".join(map(_loosely, _TYPES.split("|")))
    yield UnreadForm(
        "this misspelt resource",
        rf"""(?m:^r\w+[ \t]+["']?(?:{types})["']?[ \t])""",
        names=_TERRAFORM,
        help="check the word `resource`, the type and their double quotes",
        correct=rf"""resource\s+"?(?:{_TYPES})"?\s""",
    )
    groups = [group for kind in _MAIN_KINDS for group in kind.gcloud_groups]
    loose = "|".join(map(_loosely, groups))
    yield UnreadForm(
        "this misspelt command",
        rf"gcloud (?:alpha |beta )?(?:{loose}) (?:create|update|import)\b",
        names=r"\.(ba)?sh$",
        help="check the words after `gcloud`",
        correct=rf"gcloud (?:\w+ )?(?:{'|'.join(groups)}) \w+",
    )
    yield UnreadForm(
        "this Config Connector object",
        rf"""(?im:^kind{_IS}(?:{_PREFIXED_CLASSES})s?["']?\r?$)""",
        needs="(?m)^spec:",
        help="check its `apiVersion` and `kind`",
    )


def _commands() -> Iterator[UnreadForm]:
    verbs = r"(?:create|update|import|add-[a-z-]+|set-default-service)\b"
    for kind in _MAIN_KINDS:
        for group in kind.gcloud_groups:
            yield UnreadForm(
                f"this `gcloud {group}` command",
                _GAP.join([*group.split(), verbs]),
                needs="gcloud",
                names=rf"^(?!.*({_MARKDOWN}|\.(ba)?sh$))",
                help="move the command to a shell script, and call that from here",
            )
            yield UnreadForm(
                f"this runbook's `gcloud {group}` command",
                _GAP.join([*group.split(), r"(?:create|import)\b"]),
                needs="gcloud",
                names=_MARKDOWN,
                help="to check it, keep it in a fenced shell block and name this file",
                extent=extents.fenced_blocks,
                unless_defined=(Queue, QueueFile) if kind is Queue else (kind,),
            )


FORMS = (
    _by_gke(
        _INGRESS,
        rf"""(?:ingress\.class|ingressClassName){_IS}gce\b|kind{_IS}MultiClusterIngress["']?\s"""
        rf"|{_STATIC_IP}|{_GKE_FRONTEND}",
        needs=rf"kind{_IS}(?:MultiCluster)?Ingress\b",
    ),
    _by_gke("the URL map that GKE makes of this Gateway", _GATEWAY, needs=rf"kind{_IS}Gateway\b"),
    _by_gke(
        "this route of a GKE Gateway",
        rf"(?m:^kind{_IS}(?:HTTP|GRPC)Route\b)",
        needs=r"gateway\.networking\.k8s\.io",
        beside=_GATEWAY,
    ),
    _by_gke(
        _INGRESS,
        _KIND_INGRESS,
        # These annotate the services behind one of GKE's.
        beside=r'cloud\.google\.com/(?:backend-config|neg.*"ingress": *true)',
        unless=r"(?i)ingress\.?class\w*\W+(?!gce)\w",
    ),
    _by_gke(
        _INGRESS,
        _KIND_INGRESS,
        # On GKE, one that names no class and no controller is Google's.
        beside=r"(?:cloud\.google\.com|\.gke\.io)/[\w-]+\W?:",
        or_defined=_MAIN_KINDS,
        unless=rf"(?i)ingress\.?class|\.ingress\.kubernetes\.io/|{_STATIC_IP}|{_GKE_FRONTEND}",
    ),
    _by_gke(
        "the URL map that GKE makes of this Ingress or Gateway",
        rf"gatewayClassName{_SET_TO}gke-(?:l7|td)|ingress(?:\.class|_class_name){_SET_TO}gce\b"
        rf"|{_STATIC_IP}",
        names=_TERRAFORM,
    ),
    _by_gke(
        "this Gateway API route",
        rf'kind{_SET_TO}(?:HTTP|GRPC)Route"',
        # Its Gateway is often in a module, so any sign of Google's has to do.
        needs=r"gke|\bgoogle_",
        names=_TERRAFORM,
    ),
    UnreadForm(
        "this Crossplane resource",
        rf"kind{_IS}(?:{_CLASSES}|Queue)\b",
        needs=r"(?:compute|cloudtasks|networkservices)\.gcp[.\w-]*\.(?:upbound|crossplane)\.io/",
        sample=r"meta\.upbound\.io/example-id",
    ),
    UnreadForm(
        "this Deployment Manager resource",
        rf"type{_IS}(?:compute\.\w+\.|gcp-types/compute-\w+:)(?i:(?:region)?(?:urlMap|backendService))"
        rf"|type{_IS}gcp-types/cloudtasks-\w+:projects\.locations\.queues",
        names=rf"{_YAML}|\.(jinja|py)$",
    ),
    UnreadForm("this Ansible task", r"gcp_compute_(?:region_)?(?:url_map|backend_service):"),
    UnreadForm(
        "this Pulumi resource",
        rf"type{_IS}gcp:(?:compute|cloudtasks|networkservices)[/\w]*:(?:{_CLASSES}|Queue)\b",
    ),
    _in_code(
        "this Pulumi resource",
        rf"\b(?:New)?(?:{_CLASSES})\(|(?i:cloudtasks)\.(?:[vV]2\.)?(?:New)?Queue\(",
        needs=r"(?i:pulumi[_./-](?:gcp|google))",
    ),
    _in_code("this Pulumi resource", r"\bQueue\(", needs=r"pulumi_gcp\.cloudtasks"),
    _in_code(
        "this CDK for Terraform resource",
        rf"\b(?:New)?(?:{_PREFIXED_CLASSES})\(",
        needs="cdktf",
        help="check the JSON that `cdktf synth` writes, or its plan",
    ),
    _in_code(
        "the queue that Firebase makes for this function",
        r"\bonTaskDispatched(?:<[^(]*>)?\(|\btasks\s*\.taskQueue\(|\bon_task_dispatched\(",
        needs="firebase.functions",
        help=_DESCRIBE_QUEUE,
        extent=extents.task_options,
    ),
    UnreadForm(
        "the queue that this code creates",
        r"(?:\.|->)(?:create_queue|[cC]reateQueue(?:Async)?)\(",
        needs=r"(?i:google.cloud.tasks|cloudtasks/api)|tasks_v2",
        names=rf"{_CODE}|\.(php|rb)$",
        help=_DESCRIBE_QUEUE,
        extent=extents.queue_lines,
    ),
    UnreadForm(
        "the module that this Terragrunt file deploys",
        r"source\s*=.*(?:lb-http|net-lb-app|google-lb-internal|cloud[-_]tasks)",
        names=r"\.hcl$",
        help="check its plan, from `terragrunt show -json`",
    ),
    UnreadForm(
        "this template's resource",
        rf'\bresource\s+"(?:{_TYPES})"',
        names=rf"{_TEMPLATE}|\.hcl$",
        help="check what it renders",
    ),
    UnreadForm(
        "this queue file",
        "<queue-entries",
        names=r"\.xml(\.\w+)?$",
        help="name it to check it, or call it queue.xml",
    ),
    UnreadForm(
        "this template",
        r"(?m:^(?:defaultService|pathMatchers|hostRules|loadBalancingScheme):)|(?m:^queue:\s+-)",
        needs=r"backendServices/|backendBuckets/|pathMatcher|loadBalancingScheme|rate:.*/[smhd]",
        names=_TEMPLATE,
        help="check what it renders",
    ),
    _nested("this queue", rf"{_KEY}max(?:DispatchesPerSecond|ConcurrentDispatches){_IS}[\d$]"),
    _nested("this queue", rf"{_KEY}name{_IS}{_QUEUE_PATH}", needs="retryConfig|rateLimits"),
    _nested(
        "this list of queues",
        r"\bqueue:\s+- name:",
        needs=r"\brate: *[\d.]+/[smhd]\b",
        help="to check it, keep it in a queue.yaml",
    ),
    _nested("this URL map", rf"{_KEY}(?:defaultService{_IS}{_BACKEND}|kind{_IS}compute#urlMap\b)"),
    _nested(
        "this backend service",
        rf"{_KEY}(?:kind{_IS}compute#backendService\b|group{_IS}\S*/(?:instance|networkEndpoint)Groups/)",
        needs="backends|compute#backendService",
    ),
    _nested(
        "this list of a URL map's tests",
        rf"{_KEY}(?:service{_IS}{_BACKEND}|expected(?:OutputUrl|RedirectResponseCode){_IS}\w)",
        needs=rf"{_KEY}host{_IS}",
        help="to run them, put them under `tests` in the map",
    ),
    *_commands(),
    *_misspellings(),
)
