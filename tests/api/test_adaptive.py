import json
import random
from itertools import product
from statistics import fmean

import pytest
from tests.samples import ARTICLE

import consum
from consum.batch import run_batch
from consum_core import selection
from consum_core.text.sentences import split_sentences
from consum_core.wire.internal import Contest
from consum_services.runtime.models.worker import Worker
from consum_services.utility.menli.adaptive.race import estimate_consensus

SENTENCES = [sentence.text for sentence in split_sentences(ARTICLE)][:12]


def texts(count, sentences, seed):
    draw = random.Random(seed)
    return [" ".join(draw.sample(SENTENCES, sentences)) for _ in range(count)]


def entails(candidate, reference):
    return float(all(s.text in candidate for s in split_sentences(reference)))


def race(candidates, references, **contest):
    asked = []

    def judge(pairs):
        asked.extend(pairs)
        return [entails(*pair) for pair in pairs]

    usual = {"z_consistency": [0] * len(candidates), "contenders": [True] * len(candidates)}
    contest = Contest(**usual | {"weight": 0.75, "sd_floor": 0.02, "seed": 0} | contest)
    results = estimate_consensus(candidates, references, contest, judge, Worker())
    assert len(asked) == len(set(asked))
    return [score for score, _ in results], [mark for _, mark in results], asked


@pytest.mark.parametrize(("count", "references"), [(16, 64), (24, 100)])
def test_the_best_contender_is_found_with_a_part_of_the_pairs(count, references):
    candidates = [*texts(count - 2, 5, seed=1), " ".join(SENTENCES[:9]), " ".join(SENTENCES)]
    references = texts(references, 2, seed=2)
    contenders = [True] * (count - 1) + [False]
    scores, marks, asked = race(candidates, references, contenders=contenders)
    assert selection.select(scores, contenders) == count - 2
    assert len(asked) < len(set(product(candidates, references))) * 0.6
    for text, score, is_estimate in zip(candidates, scores, marks, strict=True):
        assert is_estimate == any((text, reference) not in asked for reference in references)
        assert score == pytest.approx(fmean(entails(text, r) for r in references), abs=0.3)


@pytest.mark.parametrize("candidates", [texts(1, 6, 3), texts(1, 6, 3) * 2 + ["7"]])
@pytest.mark.parametrize("sd_floor", [0, 0.02])
def test_a_small_matrix_is_exact_with_its_duplicates(candidates, sd_floor):
    references = texts(12, 1, seed=4) * 2
    scores, marks, _ = race(candidates, references, sd_floor=sd_floor)
    assert scores == [fmean(entails(text, r) for r in references) for text in candidates]
    assert not any(marks)


def test_estimates_follow_the_request_and_never_the_cache(tiny_server):
    def ask(headers=None, **fields):
        pool = {"candidates": texts(10, 1, seed=5), "references": texts(40, 2, seed=6)}
        response = tiny_server.post("/summarize", headers, document=ARTICLE, **pool | fields)
        return response.raise_for_status().json()

    cold = ask({"Cache-Control": "no-store"})
    exact = ask(exact=True)
    assert any(candidate["estimated"] for candidate in cold["candidates"])
    assert not any(candidate["estimated"] for candidate in exact["candidates"])
    assert ("adaptive" in cold["signature"], "adaptive" in exact["signature"]) == (True, False)

    beside_exact_scores, cached = ask(), ask()
    assert cold["candidates"] == beside_exact_scores["candidates"] == cached["candidates"]
    assert cached["cache"]["misses"] == 0
    assert ask(exact=True)["candidates"] == exact["candidates"]
    assert ask(seed=1)["candidates"] != cold["candidates"]
    assert "adaptive" not in ask(references=texts(16, 2, seed=6))["signature"]
    assert "adaptive" not in ask(utility="rouge1")["signature"]


def test_a_batch_may_have_rows_on_both_sides_of_the_limit(tiny_server, tmp_path):
    own = {"document": ARTICLE, "candidates": SENTENCES[:2]}
    rows = [own | {"references": texts(count, 1, seed=7)} for count in (10, 20)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with consum.Client(tiny_server.url) as client:
        assert run_batch(client, tmp_path / "rows.jsonl", tmp_path / "out.jsonl").done == 2
