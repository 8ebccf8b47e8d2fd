"""FIZZ against a plain reading of its definition, and its decomposition by a scripted LLM."""

import pytest
from nltk.tokenize.punkt import PunktParameters, save_punkt_params
from tests.llm_servers import completion, refusal, scripted_llm, thinker
from tests.samples import NOTICE
from tests.servers import free_port

from consum_core.settings import checkpoints
from consum_core.wire.errors import TooLarge, Unavailable

SENTENCES = [f"Barge {n} left the quay with {n * 7} crates." for n in range(6)]
FACTS = ["Barge 1 had crates.", "Barges 2 and 3 left.", "Barge 0 sank.", "Barge 5 had 99 crates."]


@pytest.fixture
def llm():
    with scripted_llm() as server:
        yield server


def test_a_fact_widens_only_when_its_best_sentence_does_not_entail_it(load, score):
    metric = load("fizz", fizz_model=checkpoints.NLI_BASE)
    document = " ".join([*SENTENCES[:3], "Too short.", *SENTENCES[3:]])
    [result] = score(metric, " ".join(FACTS), document=document)
    engine = metric.runtime.nli("fizz_model")
    served, widened = engine.tokens_served, 0
    for claim, fact in zip(result.claims, FACTS, strict=True):
        judged = engine.judge([(sentence, fact) for sentence in SENTENCES], 512)
        best = max(range(6), key=lambda index: judged[index].entailment)
        if judged[best].entailment <= max(judged[best][1:3]):
            runs = [(a, b) for a in range(6) for b in (a + 2, a + 3) if a <= best < b <= 6]
            judged += engine.judge([(" ".join(SENTENCES[a:b]), fact) for a, b in runs], 512)
            widened += 1
        assert claim.score == pytest.approx(max(pair.entailment for pair in judged), abs=1e-5)
    assert 0 < widened < len(FACTS)
    assert engine.tokens_served == 2 * served, "it judged just these pairs"
    assert (result.score, result.verdict) == (min(claim.score for claim in result.claims), None)


def test_short_texts_stand_whole(load, score):
    [claim] = score(load("fizz"), "Yes. No.", document=" Go. Stop. ")[0].claims
    assert (claim.text, claim.evidence[0].span) == ("Yes. No.", (1, 10))


def test_facts_that_the_summary_does_not_state_are_dropped(load, score, llm):
    first, second = "Engineers found cracks and a helicopter will replace the ferry.", "It is red."
    answers = {
        first: "Here are the facts:\n- Engineers found cracks.\n- The mayor resigned.\n"
        "- A helicopter will replace the ferry. Engineers found cracks.\n- Tickets stay valid.",
        "Tickets stay valid.": "- The moon is made of cheese.",
    }
    llm.answer = lambda body: completion(answers[body["messages"][-1]["content"]])
    metric = load("fizz", llm_url=llm.url, fizz_model=checkpoints.NLI_BASE)
    summaries = [f"{first} {second}", f"{first} Tickets stay valid.", "Tickets stay valid."]
    alone, both, fallback = score(metric, *summaries, document=NOTICE)
    stated = ["Engineers found cracks.", "A helicopter will replace the ferry."]
    assert [claim.text for claim in alone.claims] == stated
    assert [claim.verdict == "supported" for claim in alone.claims] == [True, False]
    assert [claim.text for claim in both.claims] == [*stated, "Tickets stay valid."]
    assert [claim.text for claim in fallback.claims] == ["Tickets stay valid."]
    assert alone.score < 0.1 < 0.9 < fallback.score
    assert [(body["temperature"], body["max_tokens"]) for body in llm.requests] == [(0, 256)] * 2
    assert "|llm:scripted|" in alone.signature and alone.signature.endswith("published:no")


@pytest.mark.parametrize(
    "reply",
    [
        completion("- The ferry took", finish_reason="length"),
        refusal("exceeds the available context size"),
    ],
)
def test_a_sentence_that_the_llm_cannot_finish_is_checked_whole(load, score, llm, reply):
    llm.answer = lambda _: reply
    [result] = score(load("fizz", llm_url=llm.url), FACTS[0], document=NOTICE)
    assert ([claim.text for claim in result.claims], result.truncated) == (FACTS[:1], True)


def test_a_reasoning_model_gets_room_to_answer_or_is_an_error(load, score, llm):
    llm.answer = thinker("apart", "- Barge 1 had crates.")
    [result] = score(load("fizz", llm_url=llm.url), FACTS[0], document=NOTICE)
    assert not result.truncated and llm.requests[-1]["max_tokens"] == 256 + 4096
    with pytest.raises(Unavailable, match="CONSUM_LLM_THINKING_TOKENS"):
        score(load("fizz", llm_url=llm.url, llm_thinking_tokens=10), FACTS[0], document=NOTICE)


def test_too_many_sentences_are_refused_before_the_llm_is_paid(load, score, llm):
    with pytest.raises(TooLarge):
        score(load("fizz", llm_url=llm.url, max_work_tokens=1000), *FACTS, document=NOTICE)
    assert llm.requests == []


def test_it_warms_up_before_the_llm_has_started(load):
    metric = load("fizz", llm_url=f"http://127.0.0.1:{free_port()}/v1")
    metric.warm_up()
    assert metric.runtime.nli("fizz_model").tokens_served > 0


def test_nltk_splits_with_its_own_data(load, score, tmp_path, monkeypatch):
    parameters = PunktParameters()
    parameters.abbrev_types.add("barge")
    (folder := tmp_path / "tokenizers" / "punkt_tab" / "english").mkdir(parents=True)
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    save_punkt_params(parameters, str(folder))
    summary = "It hit a barge. Nobody was hurt. The quay is shut."
    [result] = score(load("fizz", fizz_splitter="nltk"), summary, document=NOTICE)
    assert [claim.span for claim in result.claims] == [(0, 32), (33, 50)]
