import csv
from contextlib import closing

import pytest
from tests.batch.files import HASTY, write_jsonl

from consum.batch import Source
from consum.cli import main
from consum_lab.comparison import Comparison

# Worked by hand: of the four pairs of a good and a bad summary, `rough` wins two and ties one.
SCORES = {
    "Good.": {"sharp": 0.9, "rough": 4.0},
    "Fair.": {"sharp": 0.4, "rough": 2.0},
    "Poor.": {"sharp": 0.2, "rough": 4.0},
    "=Wrong()": {"sharp": 0.1, "rough": 1.0},
}
LABELS = dict(zip(SCORES, [1, 1, 0, 0], strict=True))


@pytest.fixture
def labelled(gateway, tmp_path):
    gateway.score = lambda metric, text, _: SCORES.get(text, {}).get(metric, 0)
    rows = [
        {"document": f"Notice {n}.", "summary": text, "label": label}
        for n in range(10)
        for text, label in LABELS.items()
    ]
    return write_jsonl(tmp_path / "labelled.jsonl", rows)


def compare(client, labelled, metrics):
    folder = labelled.with_name("run")
    with closing(Comparison(client, Source(labelled), folder, metrics, HASTY)) as comparison:
        for metric in metrics:
            comparison.measure(metric)
        return comparison.results()


def test_the_figures_follow_from_the_scores(client, labelled):
    results = compare(client, labelled, ["sharp", "rough"])
    assert results.auc("sharp") == (1, 1, 1)
    # Every document is alike, so resampling whole documents moves nothing.
    assert results.auc("rough") == pytest.approx([2.5 / 4] * 3)
    assert results.auc("rough", less="sharp").mean == pytest.approx(2.5 / 4 - 1)
    assert results.fitted("sharp").balanced_accuracy == 1
    assert results.fitted("rough").misses == 0.5
    assert (results.own("sharp").false_alarms, results.own("sharp").misses) == (0.5, 0)


def test_it_resumes_and_a_failed_document_counts_for_no_metric(client, gateway, labelled):
    failing = {"document": "Notice 3.", "metrics": ["rough"]}
    gateway.fault = lambda body: (500, {}) if failing.items() <= body.items() else None
    results = compare(client, labelled, ["sharp", "rough"])
    assert (len(results.rows), results.left_out) == (36, 4)
    gateway.fault = lambda _: None
    gateway.requests.clear()
    assert compare(client, labelled, ["sharp", "rough"]).left_out == 0
    assert [body["document"] for body in gateway.requests] == ["Notice 3."]


def test_the_command_reports_on_a_servers_metrics(tiny_server, labelled, capsys):
    folder = labelled.with_name("run")
    command = [
        "compare",
        str(labelled),
        "-o",
        str(folder),
        "--url",
        tiny_server.url,
        "--limit",
        "8",
    ]
    for metric, cause in {"rouge1": "reads references", "nothing": "is not one of"}.items():
        assert main([*command, "--metrics", f"support,{metric}"]) == 2
        assert f"{metric} {cause}" in capsys.readouterr().err
    assert main([*command, "--metrics", "support,summac-zs"]) == 0
    assert "4 consistent and 4 inconsistent summaries of 2 documents" in capsys.readouterr().out
    assert "summac-zs|v:1" in (folder / "report.html").read_text()
    with (folder / "scores.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["label"], row["summary"]) for row in rows[2:4]] == [
        ("0", "Poor."),
        ("0", "'=Wrong()"),
    ]
