"""Training and serving share one forward pass. Models are tiny."""

import json
from pathlib import Path

import pytest
import torch
from tests.samples import FALSE_SUMMARY, NOTICE, TRUE_SUMMARY

import consum
from consum.cli import main
from consum_core.wire.api import NO_ANSWER
from consum_lab.training import corpus, loop
from consum_services.runtime.models.adapters import CARD, WEIGHTS

CORPUS = Path(__file__).parents[2] / "corpus"
TRUE, FALSE, GREETING = "A bus will replace it.", "A helicopter will replace it.", "Hello there!"
ENTRY = {
    "documents": [NOTICE],
    "key_points": ["The ferry stops.", "A bus runs."],
    "summaries": {"line": "The ferry has cracks."},
    "focus": [
        {"ask": "tickets", "answer": "Tickets stay valid."},
        {"ask": "pay", "answer": NO_ANSWER},
    ],
    "claims": [
        {"text": TRUE, "label": "supported", "wrong": []},
        {"text": FALSE, "label": "contradicted", "wrong": [[2, 12]]},
        {"text": GREETING, "label": "no_claim", "wrong": []},
    ],
}


@pytest.fixture
def taught(tiny_settings, tmp_path, monkeypatch):
    """-> teach(role), which gives the folder of an adapter that has learned the entry by heart"""
    monkeypatch.setenv("CONSUM_WRITER_MODEL", tiny_settings["bart_model"])
    monkeypatch.setenv("CONSUM_SUPPORT_MODEL", tiny_settings["support_model"])
    monkeypatch.setattr(corpus, "read_entries", lambda _: [ENTRY])

    def teach(role, name="adapter", epochs=150):
        schedule = json.dumps({"epochs": epochs, "learning_rate": 0.02})
        corpus.main([role, "any", "-o", str(tmp_path / name), "--schedule", schedule])
        return tmp_path / name

    return teach


def test_the_checker_serves_what_it_was_taught(taught):
    with consum.Client("", support_adapter=taught("checker")) as client:
        reply = client.score([TRUE, FALSE, GREETING], document=NOTICE)
    true, false, greeting = (row["support"] for row in reply.results)
    assert (true.verdict, greeting.verdict) == ("supported", "no_claims")
    assert (false.claims[0].verdict, false.claims[0].wrong) == ("contradicted", [(2, 12)])


def test_the_writer_serves_what_it_was_taught(taught):
    request = {"document": NOTICE, "on_unsupported": "ignore", "num_candidates": 1}
    with consum.Client("", writer_adapter=taught("writer", epochs=500)) as client:
        assert client.summarize(**request, words=10).summary.startswith("The ferry has cracks.")
        answer = client.summarize(**request, focus="tickets", format="bullets")
        assert (answer.summary, answer.answered) == ("- Tickets stay valid.", True)
        nothing = client.summarize(**request, focus="pay")
        assert (nothing.summary, nothing.answered) == (NO_ANSWER, False)


def test_a_stopped_run_resumes_to_the_same_weights(taught, monkeypatch):
    whole = taught("checker", "whole", epochs=25)
    step, steps = torch.optim.AdamW.step, iter(range(loop.CHECKPOINT_STEPS + 2))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(torch.optim.AdamW, "step", lambda self: (next(steps), step(self)))
        taught("checker", "stopped", epochs=25)
    resumed = taught("checker", "stopped", epochs=25)
    assert (resumed / WEIGHTS).read_bytes() == (whole / WEIGHTS).read_bytes()
    with pytest.raises(consum.InvalidRequest, match="holds another run"):
        taught("checker", "whole", epochs=26)


def test_consum_train_teaches_the_writer_a_table_of_pairs(taught, tmp_path, capsys):
    pairs, output = tmp_path / "pairs.csv", tmp_path / "mine"
    rows = ["document,summary", f"{NOTICE},{TRUE_SUMMARY}", f"{NOTICE * 90},{FALSE_SUMMARY}"]
    pairs.write_text("\n".join(rows))
    assert main(["train", str(pairs), "--writer", "-o", str(output)]) == 0
    assert "Left out 1 pairs" in capsys.readouterr().err
    assert json.loads((output / CARD).read_text())["examples"] == 1


def test_an_adapter_of_the_other_role_is_refused(taught):
    with (
        consum.Client("", support_adapter=taught("writer", epochs=1)) as client,
        pytest.raises(consum.Unavailable, match="is a writer for"),
    ):
        client.score([TRUE], document=NOTICE)


def test_the_corpus_is_well_formed_and_its_splits_share_no_document():
    entries = [e for file in CORPUS.glob("*.jsonl.gz") for e in corpus.read_entries(file)]
    assert len(entries) == len({entry["documents"][0] for entry in entries}) > 400
    for claim in (claim for entry in entries for claim in entry["claims"]):
        assert all(0 <= start < end <= len(claim["text"]) for start, end in claim["wrong"])
        assert not claim["wrong"] or claim["label"] not in ("supported", "no_claim")
