"""A scripted summarizer that says its keywords but never a wrong number, and scripted metrics."""

import csv
from contextlib import closing
from itertools import groupby

import pytest
from tests.batch.files import HASTY, write_jsonl
from tests.fake_gateway import fake_gateway
from tests.study.samples import rows

import consum
from consum.batch import Source
from consum.cli import main
from consum_core.wire.controls import lacking
from consum_lab.study import Plan, Study, findings, layout, misses
from consum_lab.study.references import read_reference
from consum_services.runtime.models import syntax

SMALL = {"conditions": ["replace"], "metrics": ["support", "qa-f1"], "probe_documents": 0}


@pytest.fixture
def gateway():
    with fake_gateway() as server:
        plain = server.summarized
        numbers = {
            word
            for row in rows()
            for word, tag in read_reference(row["summary"]).keywords.items()
            if tag == "NUM"
        }

        def summarized(body):
            wrong = set(lacking(body["document"], numbers))
            said = [word for word in body["controls"]["keywords"] if word not in wrong]
            return plain(body | {"candidates": [" ".join(said) or "Nothing"]})

        def score(metric, text, body):
            if metric == "qa-f1" or text.endswith("."):
                return 0.2 if "Cardiff has" in text else 0.7
            return 0.3 if lacking(body.get("document", ""), text.split()) else 0.9

        server.summarized, server.score = summarized, score
        yield server


@pytest.fixture
def study(gateway, tmp_path):
    def study(inputs=None, read_only=False, **plan):
        source = Source(write_jsonl(tmp_path / "input.jsonl", inputs or rows()))
        parts = source, tmp_path / "run", Plan(**SMALL | plan), HASTY, read_only
        gateway.requests.clear()
        with consum.Client(gateway.url) as client, closing(Study(client, *parts)) as study:
            if not read_only:
                study.measure()
            return study.results()

    return study


def work(gateway):
    """Each request for work, as what does it and its texts."""
    asked = (body for body in gateway.requests if "document" in body)
    return [(b.get("generator") or b["metrics"][0], b.get("summaries")) for b in asked]


def test_detection_and_misses_follow_from_the_scores(study):
    results = study()
    assert (len(results.documents), results.left_out[0][0]) == (11, "Cardiff")
    only_a_number = sum(
        trials["replace-1"].case.swaps[0].tag == "NUM" for trials in results.documents.values()
    )
    assert 0 < only_a_number < 11
    rate = results.estimate(("support", "replace, all", "detected"))
    assert rate.low < rate.mean < rate.high
    assert rate.mean == pytest.approx(1 - only_a_number / 2 / 33)
    assert results.estimate(("support", "replace, in output", "detected")) == (1, 1, 1)
    assert results.estimate(("support", "replace-3", "drop")) == pytest.approx((0.6,) * 3)
    assert results.estimate(("qa-f1", "replace, all", "detected")) == (0.5, 0.5, 0.5)

    kinds = {kind: cells for kind, *cells in misses.by_kind(results).table}
    arrived = 33 - only_a_number
    assert kinds["all"] == [f"{only_a_number} / 33", "33 / 33"]
    assert kinds["a new word is in the output"] == [f"0 / {arrived}", f"{arrived} / {arrived}"]
    missed = [row for row in misses.csv_rows(results) if row[0] == "support"]
    assert [row[4:6] for row in missed] == [("", "NUM")] * only_a_number


def test_findings_are_computed(study):
    def verdicts(results):
        return [row[1:3] for row in findings.by_every_metric(results).table[1:3]]

    assert verdicts(study()) == [["holds", "leans against"], ["fails", "holds"]]
    few = [["leans for", "leans against"], ["leans against", "leans for"]]
    assert verdicts(study(documents=3)) == few


def test_each_model_does_all_its_work_at_once_and_none_twice(study, gateway):
    study(documents=3, conditions=["main"])
    stages = [name for name, _ in groupby(name for name, _ in work(gateway))]
    assert stages == ["anli-deberta", "controllable", "support", "qa-f1"]
    scored = [texts for name, texts in work(gateway) if name == "support"]
    assert len(scored) == 3
    assert all(len(set(texts)) == len(texts) < 10 for texts in scored)

    before = study(documents=3, conditions=["main"]).documents
    assert work(gateway) == []
    longer = [*rows(), rows()[0] | {"id": "new", "summary": "A hotel in Rome sold forty beds."}]
    after = study(longer, documents=4, conditions=["main"]).documents
    assert {id: after[id] for id in before} == before
    assert all("Oxford" in body.get("document", "Oxford") for body in gateway.requests)
    study(documents=4, conditions=["main"], metrics=["support", "fizz"])
    assert [name for name, _ in work(gateway)] == ["fizz"] * 4


def test_groups_have_their_own_metrics_and_documents(study):
    results = study(documents=3, conditions=["clauses", "mask-1"], group_documents=2)
    counts = {
        (metric, row): results.count((metric, row, "drop"))[0]
        for metric in ("support", "anli-deberta")
        for row in ("mask-1", "clause-svo")
    }
    assert list(counts.values()) == [3, 0, 0, 2]
    assert (results.without_case["clause-es"], results.unfinished) == (2, {})


def test_other_work_is_not_mixed_in(study, gateway):
    study(documents=1)
    with pytest.raises(consum.InvalidRequest, match="in its options for cases"):
        study(seed=1)
    gateway.version = 2
    with pytest.raises(consum.InvalidRequest, match="v:1 in its signature for controlled"):
        study(documents=1, conditions=["mask"])


def test_a_report_can_be_made_beside_a_running_study(study, gateway, tmp_path):
    seen = []

    def look_in(body):
        if body.get("metrics") == ["qa-f1"] and not seen:
            parts = Source(tmp_path / "input.jsonl"), tmp_path / "run", Plan(documents=2, **SMALL)
            with closing(Study(None, *parts, read_only=True)) as other:
                seen.append(other.results())

    gateway.fault = look_in
    study(documents=2)
    assert (seen[0].metrics, seen[0].unfinished) == (["support"], {"qa-f1": 2})
    assert "UNFINISHED" in str(layout.headline(seen[0])[0].notes)


def test_a_null_score_is_left_out_and_counted(study, gateway):
    plain = gateway.scored

    def scored(body):
        reply = plain(body)
        if body["metrics"] == ["qa-f1"] and "Leeds" in body["document"]:
            reply["results"][-1]["qa-f1"]["score"] = None
        return reply

    gateway.scored = scored
    results = study(documents=2)
    assert results.count(("qa-f1", "replace, all", "detected")) == (5, 2)
    assert "nothing to score, which are left out (qa-f1: 1)" in str(layout.headline(results)[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"inputs": rows()[:3]}, "has 3 usable rows, and the study needs 10"),
        ({"threshold": 0.99}, "has no document to study"),
        ({"conditions": ["swap"]}, "'swap' is not one of all, main"),
        ({"documents": 0}, "documents: must be 1 or more"),
        ({"read_only": True}, "No summary of these documents"),
    ],
)
def test_refusals(study, change, message):
    with pytest.raises(consum.InvalidRequest, match=message):
        study(**change)


def test_without_spacy_it_says_how_to_install_it_and_still_reports(study, gateway, monkeypatch):
    study(documents=1)
    monkeypatch.setattr(syntax, "has_english", lambda: False)
    with pytest.raises(consum.Unavailable, match="The study needs spaCy's English pipeline"):
        study()
    assert gateway.requests == []
    assert list(study(documents=1, read_only=True).documents) == ["Leeds"]


def test_the_command_goes_on_past_bad_rows_and_writes_its_report(gateway, tmp_path, capsys, caplog):
    bad = [
        {"id": "empty", "document": "", "summary": "A"},
        rows()[0] | {"id": "x", "summary": "Go"},
    ]
    source, folder = write_jsonl(tmp_path / "input.jsonl", bad + rows()), tmp_path / "run"
    gateway.fault = lambda body: (
        (422, {}) if "controls" in body and "Bristol" in body["document"] else None
    )
    command = ["study", str(source), "-o", str(folder), "--url", gateway.url, "--documents", "3"]
    options = "--metrics anli-deberta --conditions replace-1 --filter none --probe-documents 0"
    assert main([*command, *options.split()]) == 1
    assert "has an empty document column" in caplog.text
    assert "Row 'Bristol' failed" in caplog.text
    assert "reference under 4 keywords: 1" in capsys.readouterr().out
    assert "| upper-bound | 0.900 / 0.861 |" in (folder / "report.md").read_text()
    page = (folder / "report.html").read_text()
    assert (page.count("<img"), "controlled: bart|v:" in page) == (4, True)
    with (folder / "summaries.csv").open(newline="") as file:
        assert [row["id"] for row in csv.DictReader(file)] == ["Leeds"] * 2 + ["Cardiff"] * 2
