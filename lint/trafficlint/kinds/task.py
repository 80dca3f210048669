"""A Cloud Tasks task."""

from trafficlint.model.reference import Reference
from trafficlint.model.resource import Signature, TasksResource
from trafficlint.tree import Node, split


class Task(TasksResource):
    kind = "task"
    noun = "task"
    collections = ("tasks",)
    signature = Signature(
        own="appEngineHttpRequest app_engine_http_request",
        shared="httpRequest http_request",
        telling="oidcToken oauthToken dispatchDeadline",
    )
    rule_groups = ("queues", "tasks_api", "journey")
    peers = ("queue",)

    @property
    def is_snapshot(self) -> bool:
        return bool(self.node["createTime"])

    @property
    def is_for_app_engine(self) -> bool:
        return bool(self.node["appEngineHttpRequest"]) and not self.node["httpRequest"]

    @property
    def request(self) -> Node:
        return self.node["appEngineHttpRequest" if self.is_for_app_engine else "httpRequest"]

    @property
    def queue(self) -> Reference:
        """The queue that its name places it in, if it has a full name."""
        segments = split(self.node["name"].partial_text or "", "/")
        if len(segments) != 8 or segments[4] != "queues":
            return Reference()
        return self.identity._replace(name=segments[5], collection="queues")
