"""A Cloud Run service or a function, read only for the limits that it puts on tasks."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from trafficlint.model.reference import Reference
from trafficlint.model.resource import Origin, Resource, Signature, TerraformType
from trafficlint.syntax.durations import parse_duration
from trafficlint.tree import Node, Text, Unknown
from trafficlint.wording import titled


class Product(NamedTuple):
    """The defaults are those of the API. Times are seconds."""

    noun: str
    collection: str
    timeout: float
    concurrency: int


_MOST_CONCURRENCY = 1000
RUN = Product("Cloud Run service", "services", timeout=300, concurrency=80)
FUNCTION = Product("function", "functions", timeout=60, concurrency=1)


class HandlerForm(NamedTuple):
    """One way to write a handler. Each path lists its keys, split at spaces."""

    product: Product
    paths: Mapping[str, str]


_REVISION_CAP = "annotations autoscaling.knative.dev/maxScale"
_SERVICE_CAP = "metadata annotations run.googleapis.com/maxScale"
SERVICE_YAML = HandlerForm(
    RUN,
    {
        "name": "metadata name",
        "location": "metadata labels cloud.googleapis.com/location",
        "timeout": "spec template spec timeoutSeconds",
        "concurrency": "spec template spec containerConcurrency",
        "cpu": "spec template spec containers resources limits cpu",
        "maxInstances": f"spec template metadata {_REVISION_CAP}",
        "serviceMaxInstances": _SERVICE_CAP,
    },
)
_REFERENCE = (
    r"\$\{(?:module\.[^.]+\.)*(?:data\.)?"
    r"google_cloud(?:_run(?:_v2)?_service|functions2?_function)\.[^.]+"
)
_URL_ATTRIBUTES = r"uri|url|https_trigger_url|(?:status|service_config)(?:\[[^]]*\])?\.ur[il]"
_NAMED = {"name": "name", "project": "project", "location": "location"}
TERRAFORM_FORMS = {
    "google_cloud_run_v2_service": HandlerForm(
        RUN,
        {
            **_NAMED,
            "timeout": "template timeout",
            "concurrency": "template max_instance_request_concurrency",
            "cpu": "template containers resources limits cpu",
            "maxInstances": "template scaling max_instance_count",
            "serviceMaxInstances": "scaling max_instance_count",
        },
    ),
    "google_cloud_run_service": HandlerForm(
        RUN,
        {
            **_NAMED,
            "timeout": "template spec timeout_seconds",
            "concurrency": "template spec container_concurrency",
            "cpu": "template spec containers resources limits cpu",
            "maxInstances": f"template metadata {_REVISION_CAP}",
            "serviceMaxInstances": _SERVICE_CAP,
        },
    ),
    "google_cloudfunctions2_function": HandlerForm(
        FUNCTION,
        {
            **_NAMED,
            "timeout": "service_config timeout_seconds",
            "concurrency": "service_config max_instance_request_concurrency",
            "maxInstances": "service_config max_instance_count",
        },
    ),
    "google_cloudfunctions_function": HandlerForm(
        FUNCTION,
        {**_NAMED, "location": "region", "timeout": "timeout", "maxInstances": "max_instances"},
    ),
}


class Figure(NamedTuple):
    """One of a handler's limits. `node` is absent for a default."""

    value: float | Unknown | None
    node: Node


class Handler(Resource):
    """`node` holds the keys of a HandlerForm's paths."""

    kind = noun = "handler"
    signature = Signature(pattern=r"serving\.knative\.dev/v1")
    terraform_types = tuple(TerraformType(name, "locations") for name in TERRAFORM_FORMS)
    gcloud_groups = ("run deploy", "run services", "functions deploy")
    peers = ("queue", "task")

    @staticmethod
    def of(product: Product, node: Node, origin: Origin) -> "Handler":
        identity = origin.identity._replace(collection=product.collection)
        return Handler(node, origin._replace(identity=identity))

    @staticmethod
    def read(form: HandlerForm, written: Node, origin: Origin) -> "Handler":
        fields = {key: _field(written, path) for key, path in form.paths.items()}
        present = {key: node for key, node in fields.items() if not node.absent}
        return Handler.of(form.product, written.holding(present), origin)

    def _identify(self) -> Reference:
        name, project, location = (self.node[key] for key in ("name", "project", "location"))
        return Reference(name.partial_text, project=project.text, location=location.text)

    @property
    def product(self) -> Product:
        return FUNCTION if self.identity.collection == FUNCTION.collection else RUN

    @property
    def title(self) -> str:
        return titled(self.product.noun, self.name)

    @property
    def timeout(self) -> Figure:
        return self._figure("timeout", self.product.timeout)

    @property
    def concurrency(self) -> Figure:
        """The requests that one instance takes at once."""
        figure, cpu = self._figure("concurrency", self.product.concurrency), self.node["cpu"]
        if self.product is not RUN or not figure.node.absent or cpu.absent:
            return figure
        amount = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]{1,6})?)(m?)", str(cpu.value))
        if not amount:
            return Figure(cpu.unknown or Unknown.named("the value of cpu"), cpu)
        cpus = float(amount[1]) / (1000 if amount[2] else 1)
        if cpus < 1:
            return figure._replace(value=1)
        # The API's default is for the instance. gcloud and Terraform give that much for each CPU.
        times = 1 if self.origin.traits.is_verbatim else int(cpus)
        return figure._replace(value=min(_MOST_CONCURRENCY, RUN.concurrency * times))

    @property
    def instances(self) -> Figure:
        """The lower of the revision's cap and the service's. The default depends on quota."""
        caps = [self._figure(key, None) for key in ("maxInstances", "serviceMaxInstances")]
        known = [cap for cap in caps if isinstance(cap.value, int | float)]
        unknown = (cap for cap in caps if isinstance(cap.value, Unknown))
        return next(unknown, None) or min(known, key=lambda cap: cap.value or 0, default=caps[0])

    def _figure(self, key: str, default: float | None) -> Figure:
        node = self.node[key]
        if node.unknown:
            return Figure(node.unknown, node)
        # Annotations hold numbers as text, and a timeout may have a unit.
        amount = 0 if node.value in (None, "", "default") else parse_duration(str(node.value))
        if amount is None:
            return Figure(Unknown.named(f"the value of {node.key}"), node)
        return Figure(amount, node) if amount else Figure(default, node.holding(None))


def _field(node: Node, path: str) -> Node:
    """Terraform writes each block as a list of one."""
    for key in path.split():
        node = node.items[0][key] if node.items else node[key]
    return node


def is_service_yaml(document: Node) -> bool:
    """Knative on a cluster has the same form, and is never linked: its hosts are not run.app."""
    is_knative = document["apiVersion"].text == "serving.knative.dev/v1"
    return is_knative and document["kind"].text == "Service"


def is_handler_link(text: Text | None) -> bool:
    """Whether it is a handler's own URL, or a Terraform reference to its URL or id."""
    url = r"https://[^/]+\.(?:run\.app|cloudfunctions\.net)(?:/.*)?"
    return re.fullmatch(rf"{url}|{_REFERENCE}\.(?:id|{_URL_ATTRIBUTES})\}}", str(text)) is not None


def is_url_reference(text: Text | None) -> bool:
    """Whether it is a Terraform reference to a handler's whole URL."""
    return re.fullmatch(rf"{_REFERENCE}\.(?:{_URL_ATTRIBUTES})\}}", str(text)) is not None
