import csv
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest
from tests.batch.files import HASTY, write_jsonl
from tests.fake_gateway import fake_gateway

import consum
from consum.batch import Shard, Source, Tally
from consum.cli import main
from consum_lab.evaluation import Clients, Evaluation, Plan, layout

GOLD = "Gold one.\nGold two."
# Worked by hand. The z-scores of consensus are -1, 0, 1, and those of FENICE 1, 0, -1.
SCORES = {
    "First pick.": {"menli": 0.1, "fenice": 0.9, "fizz": 0.2, "support": 0.1, "gold": 0.2},
    "The second pick.": {"menli": 0.2, "fenice": 0.8, "fizz": 0.9, "support": 0.9, "gold": 0.5},
    "=HYPERLINK(1)": {"menli": 0.3, "fenice": 0.7, "fizz": 0.1, "support": 0.1, "gold": 0.4},
}
OWN = {"candidates": list(SCORES), "references": ["Sampled."]}


def score(metric, text, body):
    if body.get("references") == OWN["references"]:
        return -SCORES[text]["menli"]
    return SCORES.get(text, {}).get("gold" if body.get("references") == [GOLD] else metric, 0.6)


def articles(count):
    text = "The second ferry stops. It is old. A bus comes. Nobody minds."
    return [{"id": n, "article": text, "highlights": GOLD, **OWN} for n in range(count)]


@pytest.fixture
def evaluate(client, gateway, tmp_path):
    gateway.score = score

    def evaluate(inputs, shard=None, judge=None, **plan):
        source = Source(write_jsonl(tmp_path / "input.jsonl", inputs))
        parts = Clients(client, judge=judge), source, tmp_path / "run", Plan(**plan)
        with closing(Evaluation(*parts, shard or Shard(), HASTY)) as evaluation:
            evaluation.measure()
            return evaluation.results()

    return evaluate


def table(results):
    header, *rows = layout.headline(results)[0].table
    return {row[0]: dict(zip(header[1:], row[1:], strict=True)) for row in rows}


def test_every_row_of_the_paper_follows_from_the_scores(evaluate):
    cells = table(evaluate(articles(12), rows=["paper", "lead-3", "fizz-0.5"]))
    assert {row: values["R1"] for row, values in cells.items()} == {
        "Baseline": "20.00",
        "FENICE-0.0": "20.00",
        "FIZZ-0.0": "50.00b",
        "FENICE-0.75 =Y": "40.00b",
        "FENICE-0.75 eps": "20.00",
        "FIZZ-0.75 =Y": "40.00b",
        "FIZZ-0.75 eps": "20.00",
        "MBR-1.0 =Y": "40.00b",
        "MBR-1.0 eps": "20.00",
        "Oracle": "50.00",
        "lead-3": "60.00a",
        "FIZZ-0.5 =Y": "50.00b",
        "FIZZ-0.5 eps": "50.00b",
    }
    marked = {(row, name) for row in cells for name, cell in cells[row].items() if "†" in cell}
    assert marked == {(row, row.split("-")[0]) for row in cells if row[0] == "F"} | {
        ("MBR-1.0 =Y", "SM"),
        ("MBR-1.0 eps", "SM"),
    }
    assert [cells["Oracle"][name] for name in ("FENICE", "unsupported", "words")] == [
        "90.00",
        "0.00",
        "",
    ]
    assert [cells["FIZZ-0.0"][name] for name in ("words", "copied", "unsupported")] == [
        "3.00",
        "50.00",
        "0.00b",
    ]
    assert cells["lead-3"]["words"] == "10.00"


def test_the_sweep_scales_each_column_between_its_worst_and_best_weight(evaluate):
    results = evaluate(articles(1), rows=["fizz-0.75"], columns=["R1", "FENICE"])
    assert results.sweeps()["FIZZ =Y"] == pytest.approx([100, 100, 100, 0, 0])


def test_the_gold_summary_goes_only_to_the_columns_that_need_it(evaluate, gateway):
    evaluate(articles(1))
    with_gold = {tuple(body["metrics"]) for body in gateway.requests if "Gold" in str(body)}
    names = "rouge1 rouge2 rougeLsum bertscore menli_em menli_cm menli_sm".split()
    assert with_gold == {(name,) for name in names}
    with pytest.raises(consum.InvalidRequest, match="No article"):
        evaluate([articles(2)[1] | {"references": [GOLD]}])


def test_nothing_is_measured_twice_or_without_need(evaluate, gateway):
    evaluate(articles(2), rows=["fenice-0"], columns=["R1"])
    asked = [(*body["metrics"], len(body["summaries"])) for body in gateway.requests]
    assert asked == [("fenice", 3), ("rouge1", 1)] * 2
    gateway.requests.clear()
    evaluate(articles(2), rows=["baseline", "fenice-0"], columns=["R1", "FENICE", "words"])
    assert gateway.requests == []
    evaluate(articles(2), rows=["oracle"], columns=["R1", "FENICE"])
    assert [len(body["summaries"]) for body in gateway.requests] == [2, 2]


def test_a_pool_past_the_servers_work_limit_is_scored_in_parts(evaluate, gateway):
    gateway.fault = lambda body: (413, {}) if len(body["summaries"]) > 1 else None
    results = evaluate(articles(1), rows=["fizz-0"], columns=["R1"])
    assert table(results) == {"FIZZ-0.0": {"R1": "50.00"}}


def test_shards_add_up_and_a_failed_article_is_in_no_row(evaluate, gateway):
    rows = articles(8)
    rows[3]["article"] = "Poison."
    gateway.fault = lambda body: (500, {}) if body.get("document") == "Poison." else None
    sizes = [len(evaluate(rows, Shard(index, 2)).articles) for index in range(2)]
    gateway.requests.clear()
    results = evaluate(rows)
    assert (sum(sizes), len(results.articles), results.left_out) == (7, 7, 1)
    assert {body["document"] for body in gateway.requests} == {"Poison."}


def test_other_work_is_not_mixed_in(evaluate, gateway):
    plain = [{"id": n, "article": "The ferry stops.", "highlights": GOLD} for n in range(2)]
    plan = {"rows": ["baseline"], "columns": ["R1"]}
    evaluate(plain[:1], **plan)
    with pytest.raises(consum.InvalidRequest, match="whose input changed"):
        evaluate([plain[0] | {"highlights": "Other."}], **plan)
    with pytest.raises(consum.InvalidRequest, match="in its options for pool"):
        evaluate(plain, **plan, num_candidates=8)
    gateway.version = 2
    with pytest.raises(consum.InvalidRequest, match="v:1 in its signature for pool, not v:2"):
        evaluate(plain, **plan)


def test_only_another_judge_lifts_the_mark_from_the_default(evaluate):
    plan = {"rows": ["default"], "columns": ["unsupported"]}
    assert table(evaluate(articles(1), **plan))["default"] == {"unsupported": "100.00†"}
    with fake_gateway() as other, consum.Client(other.url) as judge:
        other.version, other.score = 2, lambda *_: 1
        assert table(evaluate(articles(1), judge=judge, **plan))["default"] == {
            "unsupported": "0.00"
        }


def test_a_store_of_format_1_still_opens(evaluate, gateway, tmp_path):
    (tmp_path / "run").mkdir()
    stored = Path(__file__).parent / "formats" / "store-1.jsonl"
    shutil.copy(stored, tmp_path / "run" / "store-0-of-1.jsonl")
    results = evaluate(articles(1), rows=["fizz-0", "default"], columns=["R1"])
    assert table(results) == {"FIZZ-0.0": {"R1": "50.00"}, "default": {"R1": "20.00"}}
    assert gateway.requests == []


def test_the_command_writes_its_reports(gateway, tmp_path, capsys):
    gateway.score = score
    source, folder = write_jsonl(tmp_path / "input.jsonl", articles(2)), tmp_path / "run"
    command = ["evaluate", str(source), "-o", str(folder), "--url", gateway.url]
    assert main([*command, "--columns", "R1,CM", "--limit", "1"]) == 0
    assert "Articles: 1. CNN/DM's test split has 11,490." in capsys.readouterr().err
    assert main([*command, "--columns", "R1,CM", "--report-only"]) == 0
    assert "as failed or not yet done: 1." in capsys.readouterr().out
    assert "| Baseline | 20.00 / 42.28 | 20.00 / -4.10 |" in (folder / "report.md").read_text()
    page = (folder / "report.html").read_text()
    assert (page.count("<img"), "rouge1|v:1" in page) == (3, True)
    with (folder / "articles.csv").open(newline="") as file:
        assert {row["row"]: row["summary"] for row in csv.DictReader(file)}["MBR-1.0 =Y"] == (
            "'=HYPERLINK(1)"
        )


@pytest.mark.parametrize(
    "plan", [{"rows": ["mbr-0.5"]}, {"rows": ["x:wieght=1"]}, {"against": "x"}]
)
def test_a_bad_plan_is_refused(plan):
    with pytest.raises(consum.InvalidRequest, match=r"is not (one of|a field)"):
        Plan(**plan)


def test_the_report_never_overwrites_the_input(gateway, tmp_path, capsys):
    (source := tmp_path / "articles.csv").write_text("article,highlights\nA ferry.,A boat.\n")
    assert main(["evaluate", str(source), "-o", str(tmp_path), "--url", gateway.url]) == 2
    assert "would be overwritten by the report" in capsys.readouterr().err


def test_a_repeated_id_is_counted_once_on_resuming(evaluate, client, tmp_path):
    plan = {"rows": ["baseline"], "columns": ["R1"]}
    evaluate(articles(1) * 2, **plan)
    parts = Clients(client), Source(tmp_path / "input.jsonl"), tmp_path / "run", Plan(**plan)
    with closing(Evaluation(*parts)) as evaluation:
        assert evaluation.measure() == Tally(total=2, skipped=1, done=0, failed=1)


def test_an_oracle_with_no_score_is_refused():
    with pytest.raises(consum.InvalidRequest, match="must hold a score"):
        Plan(["oracle"], ["words"])


def test_the_main_servers_key_does_not_reach_the_judge(tmp_path, monkeypatch):
    monkeypatch.setenv("CONSUM_API_KEY", "main-key")
    rows = tmp_path / "rows.jsonl"
    rows.write_text('{"article": "The ferry stops. A bus runs.", "highlights": "A bus runs."}')
    table = ["--rows", "lead-3", "--columns", "R1,unsupported", "-o", str(tmp_path / "run")]
    with fake_gateway() as server, fake_gateway() as judge:
        servers = ["--url", server.url, "--judge-url", judge.url]
        assert main(["evaluate", str(rows), *table, *servers]) == 0
    assert (server.keys, judge.keys) == ({"Bearer main-key"}, {None})


def test_any_metric_of_the_server_is_a_column(tiny_server, tmp_path, capsys):
    source, folder = write_jsonl(tmp_path / "input.jsonl", articles(1)), tmp_path / "run"
    command = ["evaluate", str(source), "-o", str(folder), "--rows", "baseline", "--columns"]
    assert main([*command, "R9", "--url", tiny_server.url]) == 2
    assert "R9 is not one of" in capsys.readouterr().err
    assert main([*command, "menli,summac-zs", "--url", tiny_server.url]) == 0
    with consum.Client(tiny_server.url) as client:
        texts = {"document": articles(1)[0]["article"], "references": [GOLD]}
        [expected] = client.score(["First pick."], metrics=["menli", "summac-zs"], **texts).results
    (folder / "table.csv").unlink()
    assert main([*command, "menli,summac-zs", "--report-only"]) == 0
    with (folder / "table.csv").open(newline="") as file:
        means = {row["column"]: float(row["mean"]) for row in csv.DictReader(file)}
    assert means == pytest.approx({name: 100 * each.score for name, each in expected.items()})


@pytest.mark.parametrize("command", ["evaluate", "study"])
def test_without_the_extra_it_says_how_to_install_it(
    command, gateway, tmp_path, monkeypatch, capsys
):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    source = write_jsonl(tmp_path / "input.jsonl", articles(1))
    assert main([command, str(source), "-o", str(tmp_path / "run"), "--url", gateway.url]) == 2
    assert 'needs matplotlib: pip install ".[lab]"' in capsys.readouterr().err
    assert gateway.requests == []
