"""How to spot each form, and what would make it readable. The patterns are RE2's."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from trafficlint.dialects.unread import extents
from trafficlint.kinds import KINDS
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.model.resource import Resource


class Form(NamedTuple):
    # The definition, as a sentence's subject.
    title: str
    help: str
    # The lower-case file names that may hold it.
    names: str
    pattern: str
    # What the file must also hold.
    needs: str = ""
    extent: Callable[[str, int], str] = extents.whole_file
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


_MAIN_KINDS = tuple(kind for kind in KINDS.values() if kind.decides_traffic)
_TYPES = "|".join(each.name for kind in _MAIN_KINDS for each in kind.terraform_types)
_CLASSES = "(?:Region)?(?:URLMap|UrlMap|BackendService)|G(?:rpc|RPC)Route|H(?:ttp|TTP)Route"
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
_SET_TO = r'"?\s*[=:]\s*"'
_GATEWAY = rf"gatewayClassName{_IS}gke-(?:l7|td)"
_STATIC_IP = r"kubernetes\.io/ingress\.(?:global|regional)-static-ip-name"
_GKE_FRONTEND = r"networking\.gke\.io/(?:managed-certificates|v1beta1\.FrontendConfig)"
_INGRESS = "the URL map that GKE makes of this Ingress"
_EXPORT = "to check what it makes, keep a copy from `gcloud compute url-maps export`"
_DESCRIBE = "to check what it makes, keep a copy from gcloud's `describe` or `export`"
_DESCRIBE_QUEUE = "to check it, keep a copy from `gcloud tasks queues describe`"
_EXTRACT = "to check it, keep it alone in a .yaml or .json file"
# Between the words of a command, whether it is one string or a list of them.
_GAP = r"""[\s"',\\`^-]+"""


def _loosely(name: str) -> str:
    """With or without each separator and each final `s`."""
    return "[-_ ]?".join(f"{word.removesuffix('s')}s?" for word in re.split("[-_ ]", name))


def _misspellings() -> Iterator[Form]:
    """A misspelling that makes the only definition in a file look like another tool's."""
    types = "|".join(map(_loosely, _TYPES.split("|")))
    yield Form(
        "this misspelt resource",
        "check the word `resource`, the type and their double quotes",
        _TERRAFORM,
        rf"""(?m:^r\w+[ \t]+["']?(?:{types})["']?[ \t])""",
        correct=rf"""resource\s+"?(?:{_TYPES})"?\s""",
    )
    groups = [group for kind in _MAIN_KINDS for group in kind.gcloud_groups]
    loose = "|".join(map(_loosely, groups))
    yield Form(
        "this misspelt command",
        "check the words after `gcloud`",
        r"\.(ba)?sh$",
        rf"gcloud (?:alpha |beta )?(?:{loose}) (?:create|update|import)\b",
        correct=rf"gcloud (?:\w+ )?(?:{'|'.join(groups)}) \w+",
    )
    yield Form(
        "this Config Connector object",
        "check its `apiVersion` and `kind`",
        _YAML,
        rf"(?im:^kind{_IS}(?:(?:Compute|NetworkServices)(?:{_CLASSES})|CloudTasksQueue)s?[\"']?\r?$)",
        needs="(?m)^spec:",
        extent=extents.yaml_document,
    )


def _commands() -> Iterator[Form]:
    verbs = r"(?:create|update|import|add-[a-z-]+|set-default-service)\b"
    for kind in _MAIN_KINDS:
        for group in kind.gcloud_groups:
            yield Form(
                f"this `gcloud {group}` command",
                "move the command to a shell script, and call that from here",
                rf"^(?!.*({_MARKDOWN}|\.(ba)?sh$))",
                _GAP.join([*group.split(), verbs]),
                needs="gcloud",
            )
            yield Form(
                f"this runbook's `gcloud {group}` command",
                "to check it, keep it in a fenced shell block and name this file",
                _MARKDOWN,
                _GAP.join([*group.split(), r"(?:create|import)\b"]),
                needs="gcloud",
                extent=extents.fenced_blocks,
                unless_defined=(Queue, QueueFile) if kind is Queue else (kind,),
            )


FORMS = (
    Form(
        _INGRESS,
        _EXPORT,
        _YAML,
        rf"""(?:ingress\.class|ingressClassName){_IS}gce\b|kind{_IS}MultiClusterIngress["']?\s"""
        rf"|{_STATIC_IP}|{_GKE_FRONTEND}",
        needs=rf"kind{_IS}(?:MultiCluster)?Ingress\b",
        extent=extents.yaml_document,
    ),
    Form(
        "the URL map that GKE makes of this Gateway",
        _EXPORT,
        _YAML,
        _GATEWAY,
        needs=rf"kind{_IS}Gateway\b",
        extent=extents.yaml_document,
    ),
    Form(
        "this route of a GKE Gateway",
        _EXPORT,
        _YAML,
        rf"(?m:^kind{_IS}(?:HTTP|GRPC)Route\b)",
        needs=r"gateway\.networking\.k8s\.io",
        extent=extents.yaml_document,
        beside=_GATEWAY,
    ),
    Form(
        _INGRESS,
        _EXPORT,
        _YAML,
        rf"(?m:^kind{_IS}Ingress\s)",
        extent=extents.yaml_document,
        # These annotate the services behind one of GKE's.
        beside=r'cloud\.google\.com/(?:backend-config|neg.*"ingress": *true)',
        unless=r"(?i)ingress\.?class\w*\W+(?!gce)\w",
    ),
    Form(
        _INGRESS,
        _EXPORT,
        _YAML,
        rf"(?m:^kind{_IS}Ingress\s)",
        extent=extents.yaml_document,
        # On GKE, one that names no class and no controller is Google's.
        beside=r"(?:cloud\.google\.com|\.gke\.io)/[\w-]+\W?:",
        or_defined=_MAIN_KINDS,
        unless=rf"(?i)ingress\.?class|\.ingress\.kubernetes\.io/|{_STATIC_IP}|{_GKE_FRONTEND}",
    ),
    Form(
        "the URL map that GKE makes of this Ingress or Gateway",
        _EXPORT,
        _TERRAFORM,
        rf"gatewayClassName{_SET_TO}gke-(?:l7|td)|ingress(?:\.class|_class_name){_SET_TO}gce\b"
        rf"|{_STATIC_IP}",
    ),
    Form(
        "this Gateway API route",
        _EXPORT,
        _TERRAFORM,
        rf'kind{_SET_TO}(?:HTTP|GRPC)Route"',
        # Its Gateway is often in a module, so any sign of Google's has to do.
        needs=r"gke|\bgoogle_",
    ),
    Form(
        "this Crossplane resource",
        _DESCRIBE,
        _YAML,
        rf"kind{_IS}(?:{_CLASSES}|Queue)\b",
        needs=r"(?:compute|cloudtasks|networkservices)\.gcp[.\w-]*\.(?:upbound|crossplane)\.io/",
        extent=extents.yaml_document,
        sample=r"meta\.upbound\.io/example-id",
    ),
    Form(
        "this Deployment Manager resource",
        _DESCRIBE,
        rf"{_YAML}|\.(jinja|py)$",
        rf"type{_IS}(?:compute\.\w+\.|gcp-types/compute-\w+:)(?i:(?:region)?(?:urlMap|backendService))"
        rf"|type{_IS}gcp-types/cloudtasks-\w+:projects\.locations\.queues",
    ),
    Form(
        "this Ansible task",
        _DESCRIBE,
        _YAML,
        r"gcp_compute_(?:region_)?(?:url_map|backend_service):",
    ),
    Form(
        "this Pulumi resource",
        _DESCRIBE,
        _CODE,
        rf"\b(?:New)?(?:{_CLASSES})\(|(?i:cloudtasks)\.(?:[vV]2\.)?(?:New)?Queue\(",
        needs=r"(?i:pulumi[_./-](?:gcp|google))",
    ),
    Form(
        "this Pulumi resource",
        _DESCRIBE,
        _YAML,
        rf"type{_IS}gcp:(?:compute|cloudtasks|networkservices)[/\w]*:(?:{_CLASSES}|Queue)\b",
    ),
    Form(
        "this CDK for Terraform resource",
        "check the JSON that `cdktf synth` writes, or its plan",
        _CODE,
        rf"\b(?:New)?(?:(?:Compute|NetworkServices)(?:{_CLASSES})|CloudTasksQueue)\(",
        needs="cdktf",
    ),
    Form(
        "the queue that Firebase makes for this function",
        _DESCRIBE_QUEUE,
        _CODE,
        r"\bonTaskDispatched(?:<[^(]*>)?\(|\btasks\s*\.taskQueue\(|\bon_task_dispatched\(",
        needs="firebase.functions",
        extent=extents.task_options,
    ),
    Form(
        "the module that this Terragrunt file deploys",
        "check its plan, from `terragrunt show -json`",
        r"\.hcl$",
        r"source\s*=.*(?:lb-http|net-lb-app|google-lb-internal|cloud[-_]tasks)",
    ),
    Form(
        "this template's resource",
        "check what it renders",
        rf"{_TEMPLATE}|\.hcl$",
        rf'\bresource\s+"(?:{_TYPES})"',
    ),
    Form(
        "this queue file",
        "name it to check it, or call it queue.xml",
        r"\.xml(\.\w+)?$",
        "<queue-entries",
    ),
    Form(
        "this template",
        "check what it renders",
        _TEMPLATE,
        r"(?m:^(?:defaultService|pathMatchers|hostRules|loadBalancingScheme):)|(?m:^queue:\s+-)",
        needs=r"backendServices/|backendBuckets/|pathMatcher|loadBalancingScheme|rate:.*/[smhd]",
    ),
    Form("this Pulumi resource", _DESCRIBE, _CODE, r"\bQueue\(", needs=r"pulumi_gcp\.cloudtasks"),
    Form(
        "the queue that this code creates",
        _DESCRIBE_QUEUE,
        rf"{_CODE}|\.(php|rb)$",
        r"(?:\.|->)(?:create_queue|[cC]reateQueue(?:Async)?)\(",
        needs=r"(?i:google.cloud.tasks|cloudtasks/api)|tasks_v2",
        extent=extents.queue_lines,
    ),
    Form(
        "this queue",
        _EXTRACT,
        _DATA,
        rf"{_KEY}max(?:DispatchesPerSecond|ConcurrentDispatches){_IS}[\d$]",
        extent=extents.yaml_document,
    ),
    Form(
        "this queue",
        _EXTRACT,
        _DATA,
        rf"{_KEY}name{_IS}projects/[^/\s]+/locations/[^/\s]+/queues/",
        needs="retryConfig|rateLimits",
        extent=extents.yaml_document,
    ),
    Form(
        "this list of queues",
        "to check it, keep it in a queue.yaml",
        _DATA,
        r"\bqueue:\s+- name:",
        needs=r"\brate: *[\d.]+/[smhd]\b",
        extent=extents.yaml_document,
    ),
    Form(
        "this URL map",
        _EXTRACT,
        _DATA,
        rf"""{_KEY}(?:defaultService{_IS}{_BACKEND}|kind{_IS}compute#urlMap\b)""",
        extent=extents.yaml_document,
    ),
    Form(
        "this backend service",
        _EXTRACT,
        _DATA,
        rf"{_KEY}(?:kind{_IS}compute#backendService\b|group{_IS}\S*/(?:instance|networkEndpoint)Groups/)",
        needs="backends|compute#backendService",
        extent=extents.yaml_document,
    ),
    Form(
        "this list of a URL map's tests",
        "to run them, put them under `tests` in the map",
        _DATA,
        rf"{_KEY}(?:service{_IS}{_BACKEND}|expected(?:OutputUrl|RedirectResponseCode){_IS}\w)",
        needs=rf"{_KEY}host{_IS}",
        extent=extents.yaml_document,
    ),
    *_commands(),
    *_misspellings(),
)
