"""The longest ids that Cloud Tasks takes."""

import pytest


@pytest.mark.parametrize(("length", "is_refused"), [(500, False), (501, True)])
def test_a_task_id_has_at_most_500_characters(repo, length, is_refused):
    name = f"projects/shop/locations/us-central1/queues/q/tasks/{'t' * length}"
    repo.write({"task.yaml": f"name: {name}\nhttpRequest: {{url: 'https://a.test/'}}\n"})
    assert ("has 501 characters" in repo.run("check").out) is is_refused
