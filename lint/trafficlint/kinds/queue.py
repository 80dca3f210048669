"""A Cloud Tasks queue, as the API writes it."""

from trafficlint.model.resource import Signature, TasksResource, TerraformType


class Queue(TasksResource):
    kind = "queue"
    noun = "queue"
    collections = ("queues",)
    signature = Signature(
        own="appEngineRoutingOverride app_engine_routing_override stackdriverLoggingConfig "
        "appEngineHttpQueue",
        shared="rateLimits rate_limits retryConfig retry_config httpTarget http_target",
        telling="maxDispatchesPerSecond maxConcurrentDispatches uriOverride headerOverrides",
    )
    terraform_types = (TerraformType("google_cloud_tasks_queue", "locations"),)
    gcloud_groups = ("tasks queues",)
    decides_traffic = True
    rule_groups = ("queues", "tasks_api", "journey")
    peers = ("queue-yaml", "cmek-config", "task")

    @property
    def is_snapshot(self) -> bool:
        """Whether this describes the live queue, and does not define it."""
        return bool(self.node["state"]) and self.origin.traits.is_verbatim

    @property
    def is_v2beta3(self) -> bool:
        """Whether it has a field that shows this version, which alone lets a burst size be set."""
        node = self.node
        if any(node[field] for field in ("pullTarget", "appEngineHttpTarget")):
            return False
        return any(
            node[field] for field in ("type", "appEngineHttpQueue", "taskTtl", "tombstoneTtl")
        )
