"""Rules for what the Cloud Tasks API has and queue.yaml lacks: full names, tasks, HTTP targets."""

from trafficlint.checks.rule import rules_in
from trafficlint.checks.tasks_api import delivery, http_target, names, tasks

RULES = rules_in(delivery, http_target, names, tasks)
