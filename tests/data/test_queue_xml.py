"""Java's queue.xml is read as the queue.yaml that it is turned into."""

import pytest

PATH = "WEB-INF/queue.xml"


def xml(more="", rate="<rate>5/s</rate>", after="<!-- end -->"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<queue-entries><!-- für alle -->\n  <queue>\n'
        f"    <name>mail</name>{rate}\n    {more}\n  </queue>\n  {after}\n</queue-entries>\n"
    )


def retries(inner):
    return f"<retry-parameters>{inner}</retry-parameters>"


def test_it_behaves_as_its_queue_yaml(repo):
    limits = "<task-retry-limit>010</task-retry-limit><task-age-limit>1e1m</task-age-limit>"
    more = f"<bucket-size>20</bucket-size><target>work</target>{retries(limits)}"
    twin = "queue:\n- {name: mail, rate: 5/s, bucket_size: 20, target: work,\n"
    twin += "   retry_parameters: {task_retry_limit: 10, task_age_limit: 10m}}\n"
    repo.write(
        {PATH: xml(more), "same/queue.yaml": twin, "other/queue.yaml": twin.replace("20", "21")}
    )
    assert [repo.run("diff", PATH, f"{new}/queue.yaml").code for new in ("same", "other")] == [0, 1]
    assert repo.failures(PATH) == []


@pytest.mark.parametrize(
    ("text", "rule", "line", "words"),
    [
        (xml("<bucket_size>5</bucket_size>"), "unknown-field", 5, "`bucket-size`"),
        (xml("<task-retry-limit>5</task-retry-limit>"), "unknown-field", 5, "`retry-parameters`"),
        (xml("<bucket-size>1.5</bucket-size>"), "invalid-value", 5, "`bucket-size`"),
        (
            xml("<max-concurrent-requests>-1</max-concurrent-requests>"),
            "out-of-range",
            5,
            "negative",
        ),
        (
            xml(retries("<min-backoff-seconds>-1</min-backoff-seconds>")),
            "out-of-range",
            5,
            "minimum",
        ),
        (xml("<rate>6/s</rate>"), "duplicate-key", 5, "twice"),
        (xml(rate=""), "missing-queue-rate", 3, "<rate>5/s</rate>"),
        (xml(rate="<rate/>"), "invalid-value", 4, "5/s"),
        (xml("<mode>pull</mode>"), "pull-queue-setting", 4, "`rate`"),
        (
            xml(after="<queue><name>mail</name><rate>1/s</rate></queue>"),
            "invalid-value",
            7,
            "twice",
        ),
        (xml(after="<total-storage-limit>1G</total-storage-limit>"), "invalid-value", 7, "top"),
        (xml("<target>a</tagret>"), "syntax-error", 5, "mismatched tag"),
        (xml().replace("</queue-entries>\n", ""), "syntax-error", 8, "no element found"),
        ("<queues/>", "syntax-error", 1, "<queue-entries>"),
        (xml(retries("<task-age-limit>soon</task-age-limit>")), "invalid-value", 5, "soon"),
        (xml(rate="<rate>1e1s</rate>"), "invalid-value", 4, '"1e1s"'),
        (xml().replace("queue-entries", "queues"), "syntax-error", 2, "<queue-entries>"),
        (
            xml().replace("\n", '\n<!DOCTYPE a [<!ENTITY b SYSTEM "c">]>\n', 1),
            "unreadable-file",
            2,
            "DTD",
        ),
        (xml("<a>" * 200 + "</a>" * 200), "unreadable-file", 1, "limit"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_what_javas_tools_refuse_is_one_error(repo, text, rule, line, words, encoding):
    findings = repo.write({PATH: text.encode(encoding)}).findings()
    [finding] = [each for each in findings if each["severity"] != "note"]
    assert (finding["rule"], finding["severity"], finding["line"]) == (rule, "error", line)
    assert words in finding["message"] + finding["help"]


def test_a_rate_of_0_needs_no_unit(repo):
    repo.write({PATH: xml("<mode>push</mode>", rate="<rate>0</rate>")})
    assert repo.failures() == []
    assert repo.json("dry-run")["queues"][0]["max_dispatches_per_second"] == 0


def test_a_maven_property_is_unknown_until_it_is_given(repo):
    repo.write({PATH: xml(rate="<rate>${mail.rate}</rate>")})
    assert repo.failures() == []
    assert repo.failures("--var", "mail.rate=900/s") == [("invalid-queue-limit", "error")]


def test_a_safe_fix_changes_only_the_value(repo):
    text = xml("<max-concurrent-requests> 9000 </max-concurrent-requests>")
    assert repo.write({PATH: text}).run("check", "--fix").code == 0
    assert (repo.path / PATH).read_text(encoding="utf-8") == text.replace("9000", "5000")


@pytest.mark.parametrize("layout", ["{comment}\n{code}", "{code} {comment}"])
def test_a_comment_waives(repo, layout):
    comment, code = "<!-- trafficlint: ignore[unknown-field] -->", "<colour>red</colour>"
    assert repo.write({PATH: xml(layout.format(comment=comment, code=code))}).failures() == []


def test_another_tools_queue_xml_is_silent(repo):
    report = repo.write({"queue.xml": "<queue><items/></queue>"}).json("check")
    assert report.items() >= {"findings": [], "checked": [], "skipped": []}.items()


def test_under_another_name_it_is_noted_and_read_when_named(repo):
    repo.write({"queue-live.xml": xml()})
    assert [each["rule"] for each in repo.findings()] == ["unread-definition"]
    assert repo.json("check", "queue-live.xml")["checked"] == ["queue-live.xml"]


@pytest.mark.parametrize(
    "text",
    [
        "<queue-entries><total-storage-limit>1G</total-storage-limit></queue-entries>",
        xml(retries("<task-retry-limit>0</task-retry-limit>")),
        xml(after="<queue><name>${a}</name><rate>1/s</rate></queue>").replace("mail", "${b}"),
    ],
)
def test_what_javas_tools_take_is_no_error(repo, text):
    assert "error" not in [severity for _, severity in repo.write({PATH: text}).failures()]


def test_a_finding_marks_the_value_after_wide_characters(repo):
    text = "<queue-entries><!--é--><queue><name>a</name><rate> x </rate></queue></queue-entries>"
    (finding,) = repo.write({PATH: text}).findings(rule="invalid-value")
    assert text[finding["column"] - 1 : finding["end_column"] - 1] == "x"


def test_a_named_file_that_only_quotes_the_root_is_not_xml(repo):
    repo.write({"a.yaml": "# Was <queue-entries>\nqueue: [{name: a, rate: 5/s}]"})
    assert repo.failures("a.yaml") == []


def test_another_files_run_sees_its_queues(repo):
    repo.write({PATH: xml(), "run.sh": "gcloud tasks queues create post --location=l"})
    assert repo.failures("run.sh") == [("mixed-queue-management", "warning")]


def test_the_root_is_marked_from_its_first_character(repo):
    (finding,) = repo.write({PATH: "<queues/>"}).findings()
    assert (finding["column"], finding["end_column"]) == (1, 10)
