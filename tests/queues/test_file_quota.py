"""The quota of a queue.yaml, from both sides."""

import pytest


@pytest.mark.parametrize(("queues", "is_over"), [(100, False), (101, True)])
def test_a_file_may_fill_its_quota(repo, queues, is_over):
    entries = "".join(f"- {{name: q{number}, mode: pull}}\n" for number in range(queues))
    findings = repo.write({"queue.yaml": f"queue:\n{entries}"}).findings()
    assert any(each["rule"] == "too-many-queues" for each in findings) == is_over
