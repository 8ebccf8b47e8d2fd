"""FENICE against a plain reading of its definition."""

from statistics import fmean

import pytest
from tests.samples import FALSE_SUMMARY, NOTICE, TRUE_SUMMARY
from tests.servers import require_english

from consum_core.text.sentences import split_sentences
from consum_core.wire.errors import TooLarge, Unavailable

SENTENCES = [f"Barge {n} left the quay with {n * 7} crates." for n in range(9)]
CLAIMS = ["A barge left.", "The quay held crates.", "Nine ferries sank.", "Barge 3 had 21 crates."]


@pytest.mark.parametrize("count", [1, 5, 6, 9])
def test_each_claim_takes_its_best_premise(load, score, count):
    metric, sentences = load("fenice"), SENTENCES[:count]
    document = "\n\n".join(sentences)
    premises = list(sentences)
    if count > 5:
        premises += [*(" ".join(sentences[i : i + 5]) for i in range(count - 4)), document]
    engine = metric.runtime.nli("fenice_model")
    [result] = score(metric, " ".join([*CLAIMS, CLAIMS[0]]), document=document)
    served = engine.tokens_served
    for claim, text in zip(result.claims, CLAIMS, strict=True):
        judged = engine.judge([(premise, text) for premise in premises], 4096)
        scores = [pair.entailment - pair.neutral for pair in judged]
        assert claim.score == pytest.approx(max(scores), abs=1e-5)
        best = scores.index(max(scores))
        shown = [" ".join(document[slice(*e.span)].split()) for e in claim.evidence]
        assert shown == ([] if count > 5 and best == len(premises) - 1 else [premises[best]])
    assert engine.tokens_served == 2 * served, "it judged just these pairs"
    assert result.score == fmean(claim.score for claim in result.claims)
    assert (result.verdict, result.truncated) == (None, False)


@pytest.mark.parametrize("name", ["fenice", "fizz"])
def test_a_claim_that_summaries_share_is_judged_once(load, score, name):
    metric = load(name)
    engine = metric.runtime.nli("nli_model")
    [alone] = score(metric, " ".join(CLAIMS), document=NOTICE)
    once = engine.tokens_served
    *_, among_others = score(metric, *CLAIMS, " ".join(CLAIMS), document=NOTICE)
    assert engine.tokens_served == 2 * once
    assert among_others.score == pytest.approx(alone.score, abs=1e-5)


@pytest.mark.parametrize("name", ["fenice", "fizz"])
def test_own_claims_keep_a_span_where_they_have_one(load, score, name):
    claims = ["A bus will replace the ferry.", "Cracks."]
    [result] = score(load(name), TRUE_SUMMARY, document=NOTICE, claims=[claims])
    assert [(c.text, c.span) for c in result.claims] == [(claims[0], (52, 81)), (claims[1], None)]


@pytest.mark.parametrize("name", ["fenice", "fizz"])
def test_an_overlong_sentence_is_marked(load, score, name):
    assert score(load(name), CLAIMS[0], document="zq " * 600)[0].truncated


@pytest.mark.parametrize("name", ["fenice", "fizz"])
def test_work_past_the_limit_is_refused_before_any_is_done(load, score, name):
    metric = load(name, max_work_tokens=100)
    with pytest.raises(TooLarge, match="CONSUM_MAX_WORK_TOKENS"):
        score(metric, " ".join(CLAIMS), document=NOTICE)
    assert metric.runtime.nli("nli_model").tokens_served == 0


def test_a_document_past_4096_tokens_is_marked(load, score):
    assert score(load("fenice"), CLAIMS[0], document=f"Zq{' zq' * 40}. " * 40)[0].truncated


def test_a_summary_without_claims_scores_lowest(load, score):
    [result] = score(load("fenice"), "## Summary", document=NOTICE)
    assert (result.score, result.claims) == (-1, [])


def test_the_extractor_writes_what_stock_transformers_writes(load, score):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    name = "google-t5/t5-small"
    metric = load("fenice", fenice_claims_model=name)
    summaries = ["translate English to German: The bus is late.", f"summarize: {NOTICE * 2}"]
    results = score(metric, *summaries, document=FALSE_SUMMARY)
    tokenizer, model = (k.from_pretrained(name) for k in (AutoTokenizer, AutoModelForSeq2SeqLM))
    for summary, result in zip(summaries, results, strict=True):
        [ids] = model.generate(**tokenizer(summary, return_tensors="pt"))
        written = tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=True)
        assert [c.text for c in result.claims] == [s.text for s in split_sentences(written)] != []
    assert [result.truncated for result in results] == [False, True]
    assert f"|extractor:{name}@" in results[0].signature
    [own] = score(metric, NOTICE, document=NOTICE, claims=[CLAIMS])
    assert "|extractor:none|" in own.signature


def test_a_missing_splitter_names_its_setting(load, score, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    with pytest.raises(Unavailable, match="CONSUM_FENICE_SPLITTER=consum"):
        score(load("fenice", fenice_splitter="nltk"), TRUE_SUMMARY, document=NOTICE)


def test_spacy_splits_where_it_is_installed(load, score):
    require_english()
    metric = load("fenice", fenice_splitter="spacy")
    [result] = score(metric, FALSE_SUMMARY, document=NOTICE)
    assert [claim.span for claim in result.claims] == [(0, 47), (48, 77)]
