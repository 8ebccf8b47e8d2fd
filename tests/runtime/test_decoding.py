"""The decoding engine against stock transformers."""

from collections import Counter
from dataclasses import replace

import pytest
import torch
import transformers
from tests.samples import ARTICLE

from consum_core.settings import Settings
from consum_services.generator.bart.settings import BartSettings
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.engine import MAX_ROWS, DecodingEngine
from consum_services.runtime.decoding.sampling import SamplingSearch, Truncation
from consum_services.runtime.decoding.search import Rules
from consum_services.runtime.models.loader import Runtime

SOURCES = ARTICLE.split("\n\n")[:4]


@pytest.fixture(scope="module")
def runtime(tiny_settings):
    return Runtime(Settings(**tiny_settings)).configured(BartSettings)


@pytest.fixture(scope="module")
def engine(runtime):
    return runtime.model("bart_model", DecodingEngine)


@pytest.fixture(scope="module")
def stock(tiny_settings):
    return transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny_settings["bart_model"])


@pytest.fixture(scope="module")
def decode(runtime, engine):
    def run(*searches, source=SOURCES[0], rules=engine.rules):
        engine.decode(engine.tokenizer.encode(source).ids, searches, rules, runtime.worker)
        return [search.results for search in searches]

    return run


def stock_generate(stock, engine, source, **options):
    rows = stock.generate(torch.tensor([engine.tokenizer.encode(source).ids]), **options).tolist()
    return [tuple(row[: row.index(engine.rules.eos_token_id, 1) + 1]) for row in rows]


@pytest.mark.parametrize("source", SOURCES, ids=range(len(SOURCES)))
@pytest.mark.parametrize("beams", [2, 4, 7])
def test_beam_search_gives_the_stock_tokens(decode, engine, stock, source, beams):
    [ours] = decode(BeamSearch(engine.rules, groups=1, group_size=beams), source=source)
    assert ours == stock_generate(
        stock, engine, source, num_beams=beams, num_return_sequences=beams
    )


@pytest.mark.parametrize("source", SOURCES, ids=range(len(SOURCES)))
def test_each_group_is_greedy_search_penalised_by_the_groups_before(decode, engine, stock, source):
    earlier = []

    def hamming(ids, scores):
        for tokens in earlier:
            if ids.shape[1] < len(tokens) - 1:
                scores[0, tokens[ids.shape[1]]] -= 1.5
        return scores

    plain = stock_generate(stock, engine, source, num_beams=1)
    # An ending group still counts its runner-up token, which greedy search can't mirror.
    rules = replace(engine.rules, min_length=engine.rules.max_length)
    for _ in range(5):
        options = {"num_beams": 1, "min_length": rules.min_length, "logits_processor": [hamming]}
        earlier += stock_generate(stock, engine, source, **options)
    [ours] = decode(BeamSearch(rules, 5, 1, penalty=1.5), source=source, rules=rules)
    assert sorted(ours) == sorted(earlier)
    assert len({*ours, *plain}) > 2


@pytest.mark.parametrize(
    "truncation",
    [
        Truncation(),
        Truncation(top_k=50, epsilon=0.1),
        Truncation(top_k=50, top_p=0.9),
        Truncation(temperature=0.6, top_k=5, top_p=0.8, epsilon=0.02),
        Truncation(epsilon=0.99),
    ],
    ids=str,
)
def test_truncation_gives_the_stock_distribution(truncation):
    logits = 3 * torch.randn(20, 300, generator=torch.Generator().manual_seed(0))
    warpers = transformers.LogitsProcessorList(
        [
            transformers.TemperatureLogitsWarper(truncation.temperature),
            transformers.TopKLogitsWarper(truncation.top_k or 300),
            transformers.TopPLogitsWarper(truncation.top_p),
            transformers.EpsilonLogitsWarper(truncation.epsilon or 1e-30),
        ]
    )
    probs, tokens = truncation(logits.log_softmax(dim=1))
    ours = torch.zeros_like(logits).scatter(1, tokens, probs.float())
    torch.testing.assert_close(ours, warpers(None, logits).softmax(dim=1), atol=1e-5, rtol=0)


def test_draws_follow_the_distribution():
    search = SamplingSearch(Rules(9, 8), Truncation(epsilon=0.1), seed=0, rows=range(4000))
    search.advance(torch.tensor([[0.05, 0.57, 0.19, 0.19]]).log())
    shares = {tokens[-1]: count / 4000 for tokens, count in Counter(search.results).items()}
    assert shares == pytest.approx({1: 0.6, 2: 0.2, 3: 0.2}, abs=0.025)


def test_sampled_tokens_are_among_the_stock_models_likeliest(decode, engine, stock):
    [samples] = decode(SamplingSearch(engine.rules, Truncation(top_k=2), 0, range(16)))
    source = torch.tensor([engine.tokenizer.encode(SOURCES[0]).ids])
    for tokens in samples:
        logits = stock(source, decoder_input_ids=torch.tensor([tokens])).logits.detach()[0]
        for length in range(1, len(tokens)):
            scores = logits[length - 1 : length]
            engine.rules.constrain(scores, [tokens[:length]])
            assert tokens[length] in scores.topk(2).indices
    assert len(set(samples)) > 8


def test_a_search_does_not_depend_on_the_searches_beside_it(decode, engine):
    def sampling(rows, seed=0):
        return SamplingSearch(engine.rules, Truncation(top_k=20), seed, rows)

    def beams():
        return BeamSearch(engine.rules, groups=3, group_size=2, penalty=1.0)

    later_rows = range(8, MAX_ROWS)
    found, first, later = decode(beams(), sampling(range(8)), sampling(later_rows))
    assert decode(beams()) == [found]
    assert decode(sampling([3, 20])) == [[first[3], later[later_rows.index(20)]]]
    assert decode(sampling(range(8), seed=1)) != [first]
