"""What `diff` says of the tasks that a changed route or handler takes."""

import pytest

from tests.journey.build import HOST, RUN_HOST, queue, rule, run_service, site


def compare(repo, old, new):
    for folder, documents in (("old", old), ("new", new)):
        repo.write({f"{folder}/{n}.json": document for n, document in enumerate(documents)})
        repo.write({f"{folder}/trafficlint.toml": ""})
    return repo.json("diff", "old", "new")


def test_a_queue_is_named_only_under_the_change_that_takes_its_tasks(repo):
    def routes(export, reports, seconds):
        return site(
            rule({"prefixMatch": "/slow/"}, routeAction={"timeout": {"seconds": seconds}}),
            rule({"prefixMatch": "/reports/"}, priority=2, service=reports),
            rule({"prefixMatch": "/tasks/"}, priority=3, service=export),
            rule({"prefixMatch": "/jobs/"}, priority=4, service=export),
        )

    answer = compare(repo, [queue(), routes("a", "x", 1)], [queue(), routes("b", "y", 2)])
    named = {each["after"]: each.get("queues") for each in answer["changes"]}
    assert {after: queues for after, queues in named.items() if queues} == {"b": ["export"]}


def test_a_queue_is_named_when_its_host_is_no_longer_listed(repo):
    old, new = site(rule()), site(rule(), hosts=["other.example.com"])
    answer = compare(repo, [queue(), old], [queue(), new])
    named = [each["cases"][0]["hosts"] for each in answer["changes"] if each.get("queues")]
    assert named == [[HOST]]


OTHER_HOST = RUN_HOST.replace("worker", "other")


@pytest.mark.parametrize(
    ("host", "handlers", "said"),
    [
        (RUN_HOST, [run_service("other")], [('Cloud Run service "worker"', "not found")]),
        (RUN_HOST, [], []),
        (OTHER_HOST, [run_service("third")], []),
        (OTHER_HOST, [run_service("other", timeoutSeconds=9)], []),
    ],
    ids=["gone", "no handler is kept here", "another host", "another handler"],
)
def test_a_handler_is_compared_only_with_itself(repo, host, handlers, said):
    answer = compare(repo, [queue(RUN_HOST), run_service()], [queue(host), *handlers])
    changes = (*answer["changes"], *answer["undecided"])
    about = [each for each in changes if each["aspects"][0].startswith("handler")]
    assert [(each["before"], each["after"]) for each in about] == said


def test_only_the_edited_handlers_that_no_queue_reaches_are_assumptions(repo):
    def project(seconds, *others):
        edited = (run_service(name, timeoutSeconds=seconds) for name in ("worker", "web"))
        return [queue(RUN_HOST), queue(name="b"), *others, run_service("same"), *edited]

    answer = compare(repo, project(10), project(20, run_service("new")))
    assert [each["aspects"] for each in answer["changes"]] == [["handler timeout"]]
    assert answer["undecided"] == []
    assert answer["assumptions"] == [
        'no task reaches Cloud Run service "web", whose limits may have changed'
    ]
