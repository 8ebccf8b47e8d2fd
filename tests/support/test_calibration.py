import csv
import gzip
import io
import json
from pathlib import Path

import numpy as np
import pytest
from tests import tiny_models
from tests.samples import NOTICE, TRUE_SUMMARY
from tests.support.samples import NEWS

import consum
from consum._calibration import Labelled, read_labelled
from consum.cli import main
from consum_core.wire.calibration import fit_threshold, folds_by_document, held_out_verdicts
from consum_services.consistency.support.threshold import SAME_FALSE_ALARMS

ROWS = [Labelled('A "café", shut;\nfor now.', "It shut.", True), Labelled("Rain.", "Sun.", False)]
HEADER = ["document", "summary", "label"]


def table(rows=ROWS, header=HEADER, labels=("0", "1"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *([*row[:2], labels[row[2]]] for row in rows)])
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        table().encode("utf-8-sig"),
        table(delimiter="\t").encode("utf-16"),
        table(delimiter=";", labels=("FALSE", "TRUE")).encode("cp1252"),
        f"Our labels\n\n{table(header=['Document', 'SUMMARY', ' Label'])},,\n\n".encode(),
        gzip.compress(
            "\n".join(json.dumps(dict(zip(HEADER, r, strict=True))) for r in ROWS).encode()
        ),
    ],
    ids=["bom", "utf-16 tabs", "semicolons", "title and empty rows", "gzipped jsonl"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "labels").write_bytes(content)
    assert read_labelled(tmp_path / "labels") == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("document,summary\na,b", "no header row that names the columns document or .*, label"),
        ("document,summary,label\na,b,maybe", "row 2 has the label 'maybe'"),
        ("document,summary,label\na,b,1\na,,0", "row 3 has an empty summary"),
        ("document,summary,label\na, and more,b,1", "line 2 has more cells"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(consum.InvalidRequest, match=cause):
        read_labelled(tmp_path / "labels.csv")


def test_the_threshold_falls_between_the_labels_however_rare_one_is():
    assert fit_threshold([0.1, 0.2, 0.6, 0.9], [0, 0, 1, 1]) == pytest.approx(0.4)
    assert fit_threshold([0.1, *np.linspace(0.5, 1, 50)], [0, *[1] * 50]) == pytest.approx(0.3)
    rng = np.random.default_rng(0)
    scores = np.concatenate([rng.normal(0.4, 0.1, 200), rng.normal(0.6, 0.1, 2000)]).clip(0, 1)
    assert fit_threshold(scores, [0] * 200 + [1] * 2000) == pytest.approx(0.5, abs=0.03)


def test_no_document_helps_to_fit_its_own_threshold():
    folds = folds_by_document(["A b.", "a  B", "Other"])
    assert folds[0] == folds[1] != folds[2]
    assert held_out_verdicts([0.1, 0.2, 0.9], [0, 0, 1], folds) is None


def test_calibrate_writes_a_file_that_only_the_same_checker_loads(
    tiny_server, tiny_settings, new_checker, tmp_path, capsys
):
    rows = [Labelled(s.document, t, t in s.true) for s in NEWS.values() for t in s.true + s.false]
    labels, output = tmp_path / "labels.csv", tmp_path / "calibration.json"
    labels.write_text(table(rows), encoding="utf-8")
    assert main(["calibrate", str(labels), "-o", str(output), "--url", tiny_server.url]) == 0
    written = json.loads(output.read_text())
    assert f"{written['after']['balanced_accuracy']:.1%}" in capsys.readouterr().out

    check = new_checker(**tiny_settings, support_calibration=output)
    assert f"|threshold:{written['threshold']}|" in check.signature()
    alarms = [check(*row[:2])[0].verdict != "supported" for row in rows if row.consistent]
    assert np.mean(alarms) == pytest.approx(written["after"]["false_alarms"])

    elsewhere = new_checker(**tiny_settings, support_calibration=output, precision="bfloat16")
    assert f"|threshold:{written['threshold']}|" in elsewhere.signature()
    adapter = tiny_models.save_lora(tmp_path / "adapter", "checker", tiny_settings["support_model"])
    other = new_checker(**tiny_settings, support_calibration=output, support_adapter=adapter)
    with pytest.raises(consum.Unavailable, match=r"was fitted to .*adapter:none"):
        other(NOTICE, TRUE_SUMMARY)

    output.write_text(json.dumps(written | {"version": 2}))
    with pytest.raises(consum.Unavailable, match="not a version 1 calibration file"):
        new_checker(**tiny_settings, support_calibration=output).signature()


def test_a_calibration_of_the_first_checker_keeps_its_rate_of_false_alarms(new_checker, caplog):
    """The released `consum calibrate` wrote the file."""
    stored = Path(__file__).with_name("calibration-1.json")
    then = json.loads(stored.read_text())["threshold"]
    now = float(new_checker(support_calibration=stored).signature().fields["threshold"])
    below = max(old for old in SAME_FALSE_ALARMS if old <= then)
    above = min(old for old in SAME_FALSE_ALARMS if old > then)
    assert then != now and SAME_FALSE_ALARMS[below] <= now <= SAME_FALSE_ALARMS[above]
    assert "Run `consum calibrate` again" in caplog.text
