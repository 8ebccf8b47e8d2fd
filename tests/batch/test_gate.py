"""Logs of questions, contexts and answers: their verdicts, the gate and the reports."""

import csv
import datetime
import json
import shutil
from pathlib import Path

import lxml.html
import pyarrow.parquet
import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from tests.batch.files import numbered, read_jsonl, write_jsonl
from tests.samples import NOTICE

from consum.cli import main

CONTEXTS = ["The ferry stops on 3 March.", "A bus replaces it."]
TRUE, REFUSAL = "A bus replaces it.", "I don't know."
SCORES = {TRUE: 0.9, "A tram replaces it.": 0.3, "A raft replaces it.": 0.1}
TRAM, RAFT = [*SCORES][1:]
HOSTILE = '=1+1 <script>"x"</script> ![a](b.png) ]]> \x1b[2J\x00 café\n# Loud\n\n[x]: y'


@pytest.fixture(autouse=True)
def scripted(gateway, tmp_path, monkeypatch):
    def details(text, body):
        if text == REFUSAL:
            return {"verdict": "no_claims", "claims": []}
        evidence = {"text": CONTEXTS[1], "span": [0, 18], "document": 1}
        claim = {"text": text, "span": [0, len(text)], "score": 0, "evidence": [evidence]}
        failing = {"verdict": "contradicted", "wrong": [[2, 6]]}
        return {"claims": [claim | ({"verdict": "supported"} if text == TRUE else failing)]}

    gateway.score, gateway.details = lambda metric, text, body: SCORES.get(text, 0), details
    monkeypatch.setenv("CONSUM_URL", gateway.url)
    monkeypatch.chdir(tmp_path)


def log(*answers, **columns):
    rows = [{"question": "How?", "contexts": CONTEXTS, "answer": a, **columns} for a in answers]
    write_jsonl(Path("log.jsonl"), rows)


def score(*options, input="log.jsonl"):
    return main(["batch", input, "--score", *options])


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("share", "status"), [("0.7", 0), ("70%", 0), ("0.71", 1), ("1", 1)])
def test_the_gate_counts_refusals_apart(share, status, capsys):
    log(*[TRUE] * 14, *[TRAM] * 6, *[REFUSAL] * 5)
    assert score("--fail-under", share) == status
    counts = "Supported: 14, no claims: 5, unsupported: 6. 14 of 20 pass (70%).\n"
    assert capsys.readouterr().out.startswith(counts)


def test_a_resumed_run_counts_the_earlier_rows(gateway, capsys):
    log(TRAM, TRUE)
    assert score("-o", "out.jsonl", "--limit", "1") == 0
    assert score("-o", "out.jsonl", "--fail-under", "0.6") == 1
    assert "1 of 2 pass" in capsys.readouterr().out
    assert len(gateway.requests) == 2


def test_an_error_row_counts_against_the_gate(capsys):
    log(TRUE, "", TRUE, TRUE)
    assert [score("--fail-under", share) for share in ("0.75", "0.8")] == [0, 1]
    assert "row 2 has an empty summary column" in capsys.readouterr().err


def test_refusals_alone_pass_and_one_false_summary_fails_its_row():
    log(REFUSAL, [REFUSAL, REFUSAL])
    assert score("--fail-under", "1") == 0
    log([TRUE, TRAM, REFUSAL])
    assert score("--fail-under", "0.1") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--fail-under", "1", "--metrics", "rouge1"], "needs support"),
        (["--report", "report.pdf"], "must be a file that ends in"),
        (["--report", "same.csv", "-o", "same.csv"], "is the output too"),
        (["--report", "log.jsonl"], "must lie outside the input"),
        (["--fail-under", "1", "--keep", "absent"], "has no column absent"),
        (["--fail-under", "1", "--threshold", "2"], "threshold: "),
        (["--fail-under", "1", "--contexts-column", "absent"], "has no absent"),
        ([], "Give --output"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(gateway, options, message, capsys):
    log(TRUE)
    assert (score(*options), gateway.requests) == (2, [])
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("share", ["90", "nan", "-1", "most"])
def test_a_share_is_one(share):
    with pytest.raises(SystemExit, match="2"):
        score("--fail-under", share)


@pytest.mark.parametrize(
    ("row", "sent"),
    [
        ({"contexts": json.dumps(CONTEXTS)}, {"documents": CONTEXTS}),
        ({"contexts": str(CONTEXTS)}, {"documents": CONTEXTS}),
        ({"contexts": [{"page_content": NOTICE, "score": 1}]}, {"documents": [NOTICE]}),
        ({"contexts": ["", NOTICE]}, {"documents": ["(empty)", NOTICE]}),
        ({"contexts": []}, {"documents": ["(empty)"]}),
        ({"contexts": None, "document": NOTICE}, {"document": NOTICE}),
        ({"context": NOTICE, "question": "Own?"}, {"documents": [NOTICE], "question": "Own?"}),
        ({"context": CONTEXTS}, {"documents": CONTEXTS}),
        ({"context": json.dumps(CONTEXTS)}, {"documents": CONTEXTS}),
        ({"context": "A note.", "text": NOTICE}, {"document": NOTICE}),
        ({"text": NOTICE, "prediction": TRAM}, {"document": NOTICE, "summaries": [TRAM]}),
    ],
)
def test_what_a_logged_row_sends(gateway, row, sent):
    write_jsonl(Path("log.jsonl"), [{"answer": TRUE, **row}])
    assert score("-o", "out.jsonl", "--question", "For all?") == 0
    assert gateway.requests == [{"summaries": [TRUE], "question": "For all?"} | sent]


def test_two_sources_need_a_choice(gateway, capsys):
    log(TRUE, text="Hello there.")
    assert score("--fail-under", "1") == 2
    assert "give --contexts-column or --document-column" in capsys.readouterr().err
    for option in (["--contexts-column", "contexts"], ["--document-column", "text"]):
        assert score("--fail-under", "1", *option) == 0
    assert [("documents" in r, "document" in r) for r in gateway.requests] == [(1, 0), (0, 1)]


def test_own_columns_pass_through_and_decide_nothing(gateway):
    own = {"Trace ID": "t1", "at": datetime.date(2027, 1, 2), "ms": float("nan"), "tags": ["a"]}
    rows = [{"contexts": CONTEXTS, "answer": answer, "score": 5, **own} for answer in (TRUE, "")]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "log.parquet")
    score("-o", "all.jsonl", "--report", "all.csv", input="log.parquet")
    passed = {"score": 5, "trace_id": "t1", "at": "2027-01-02", "ms": None, "tags": ["a"]}
    assert [row["columns"] for row in read_jsonl(Path("all.jsonl"))] == [passed] * 2
    good, bad = read_csv("all.csv")
    assert (good["score"], good["input_score"], good["tags"]) == ("0.9", "5", '["a"]')
    assert (bad["verdict"], bad["trace_id"]) == ("error", "t1")
    assert "t1" not in json.dumps(gateway.requests)
    for name, keep, columns in [("one", "trace id", {"trace_id": "t1"}), ("none", "", None)]:
        score("-o", name, "--keep", keep, "--limit", "1", input="log.parquet")
        assert read_jsonl(Path(name))[0].get("columns") == columns


def test_the_page_has_the_worst_rows_first_and_marks_the_wrong_words():
    log(TRUE, TRAM, REFUSAL, "", RAFT)
    score("--report", "reports/gate.html")
    page = lxml.html.parse("reports/gate.html")
    assert page.xpath("//span[@class='id']/text()") == ["5", "2", "4", "3", "1"]
    assert page.xpath("//mark/text()") == ["raft", "tram"]
    assert page.xpath("//p[@class='text']")[0].text_content() == RAFT
    assert page.xpath("//blockquote/text()")[0] == f"[2] {CONTEXTS[1]}"


def test_junit_has_a_case_for_each_row():
    log(TRUE, TRAM, REFUSAL, "")
    score("--report", "junit.xml")
    [suite] = JUnitXml.fromfile("junit.xml")
    assert (suite.tests, suite.failures, suite.skipped, suite.errors) == (4, 1, 1, 1)
    outcomes = {case.name: [*map(type, case.result)] for case in suite}
    assert outcomes == {"1": [], "2": [Failure], "3": [Skipped], "4": [Error]}
    [failure] = [*suite][1].result
    assert failure.message == f"contradicted (“tram”): {TRAM}"
    assert f"Source: {CONTEXTS[1]}" in failure.text


def test_text_stays_text_in_every_report():
    log(HOSTILE, question=HOSTILE, id=HOSTILE, **{HOSTILE: HOSTILE + "\ud800"})
    score(*(f"--report=r.{ending}" for ending in ("html", "xml", "md", "csv")))
    markdown = MarkdownIt("gfm-like", {"linkify": False}).render(Path("r.md").read_text())
    for page in map(lxml.html.fromstring, [Path("r.html").read_text(), markdown]):
        assert (page.xpath("//script | //img | //a"), len(page.xpath("//h1"))) == ([], 1)
        assert '<script>"x"</script> ![a](b.png)' in page.text_content()
        assert "[x]: y" in page.text_content()
    [[case]] = JUnitXml.fromfile("r.xml")
    assert "<script>" in case.name
    [row] = read_csv("r.csv")
    assert row["summary"] == f"'{HOSTILE}"
    assert not any(cell.startswith("=") for cell in [*row, *row.values()])


def test_summaries_are_readable_in_the_inputs_order():
    bullets = "- The ferry stops.\n- A bus runs."
    write_jsonl(Path("in.jsonl"), [*numbered(12), {"id": "last", "document": bullets}])
    assert main(["batch", "in.jsonl", "--report", "s.md", "--report", "s.csv"]) == 0
    expected = [(row["id"], row["document"]) for row in numbered(12)]
    assert [(row["id"], row["summary"]) for row in read_csv("s.csv")][:12] == expected
    page = lxml.html.fromstring(MarkdownIt().render(Path("s.md").read_text()))
    assert page.xpath("//p/text()")[1:] == [summary for _, summary in expected]
    assert page.xpath("//li/text()") == ["The ferry stops.", "A bus runs."]


def test_the_first_releases_rows_are_counted_and_reported(gateway, capsys):
    shutil.copy(Path(__file__).with_name("formats") / "batch-1.jsonl", "out.jsonl")
    write_jsonl(Path("in.jsonl"), [row | {"team": "a"} for row in numbered(2)])
    assert main(["batch", "in.jsonl", "-o", "out.jsonl", "--report", "s.csv"]) == 0
    assert "Supported: 2" in capsys.readouterr().out
    assert (len(gateway.requests), [row["id"] for row in read_csv("s.csv")]) == (1, ["n0", "n1"])


@pytest.mark.parametrize(
    ("variables", "options", "sent", "message"),
    [
        ({"THRESHOLD": "0.8"}, [], [0.8], ""),
        ({"THRESHOLD": "0.8"}, ["--threshold", "0.6"], [0.6], ""),
        ({"THRESHOLD": "high"}, [], [], "CONSUM_SUPPORT_THRESHOLD: must be"),
        ({"THRESHOLD": "0.8", "CALIBRATION": "c.json"}, [], [None], "CALIBRATION has no effect"),
    ],
)
def test_no_threshold_is_ignored_in_silence(
    gateway, variables, options, sent, message, monkeypatch, capsys
):
    for name, value in variables.items():
        monkeypatch.setenv(f"CONSUM_SUPPORT_{name}", value)
    log(TRUE)
    Path("text.txt").write_text(TRUE)
    score("--fail-under", "1", *options)
    main(["score", "--document", "text.txt", "--summary", "text.txt", *options])
    main(["summarize", "text.txt", *options])
    assert [request.get("threshold") for request in gateway.requests] == sent * 3
    assert message in capsys.readouterr().err


def test_a_real_server_judges_by_the_threshold(tiny_server, capsys):
    write_jsonl(Path("log.jsonl"), [{"question": "How?", "contexts": CONTEXTS, "answer": TRAM}])
    gate = ["--url", tiny_server.url, "--fail-under", "1", "--report", "r.html", "--threshold"]
    assert [score(*gate, threshold) for threshold in ("0.0001", "1")] == [0, 1]
    assert "requested_threshold:1" in Path("r.html").read_text()
    assert score("-o", "out.jsonl", *gate, "1") == 1
    assert score("-o", "out.jsonl", *gate, "0.5") == 2
    assert '{"threshold": 1.0} in its options' in capsys.readouterr().err
