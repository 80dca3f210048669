"""Rules for a queue's settings in any format, for queue.yaml, and for CMEK."""

from trafficlint.checks.queues import cmek, management, notes, queue_yaml, settings
from trafficlint.checks.rule import rules_in

RULES = rules_in(cmek, management, notes, queue_yaml, settings)
