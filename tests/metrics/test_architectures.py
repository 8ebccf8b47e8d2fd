"""The published checkpoints' architectures and label orders, at a tiny size."""

import pytest
import transformers
from tests.samples import TRUE_SUMMARY
from tests.tiny_models import save_classifier

SOURCE = "Engineers found cracks in its hull."


def stock_probabilities(folder, premise, hypothesis):
    classify = transformers.pipeline("text-classification", folder, top_k=None)
    pair = {"text": premise, "text_pair": hypothesis}
    return {row["label"]: row["score"] for row in classify(pair, return_token_type_ids=True)}


def test_menli_and_bertscore_run_on_deberta_v1(load, score, tmp_path):
    labels = ["CONTRADICTION", "NEUTRAL", "ENTAILMENT"]
    options = {"relative_attention": True, "pos_att_type": "c2p|p2c", "pooler_hidden_size": 32}
    folder = save_classifier(tmp_path, "deberta", labels, **options)
    stock = stock_probabilities(folder, TRUE_SUMMARY, SOURCE)
    [menli] = score(load("menli", menli_model=folder), TRUE_SUMMARY, references=[SOURCE])
    assert menli.score == pytest.approx(stock["ENTAILMENT"] - stock["CONTRADICTION"], abs=1e-5)
    bertscore = load("bertscore", bertscore_model=folder, bertscore_layer=1)
    other, same = score(bertscore, TRUE_SUMMARY, SOURCE, references=[SOURCE])
    assert other.score + 0.01 < same.score == pytest.approx(1)


def test_fizz_runs_on_albert(load, score, tmp_path):
    labels = ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"]
    folder = save_classifier(tmp_path, "albert", labels, embedding_size=16)
    [result] = score(load("fizz", fizz_model=folder), "The hull is cracked.", document=SOURCE)
    stock = stock_probabilities(folder, SOURCE, "The hull is cracked.")
    assert result.score == pytest.approx(stock["SUPPORTS"], abs=1e-5)
