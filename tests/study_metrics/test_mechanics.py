"""What all eight promise, on tiny models."""

import pytest
from tests.samples import ARTICLE, FALSE_SUMMARY, NOTICE, TRUE_SUMMARY
from tests.servers import require_english

import consum
from consum_core.wire.errors import InvalidRequest, TooLarge, Unavailable
from consum_lab.metrics.arc_nli import arc_spans
from consum_lab.metrics.parts.phrases import facts_in
from consum_lab.metrics.parts.questions import answer_f1
from consum_lab.metrics.parts.reader import Reader
from consum_lab.metrics.parts.windows import windows_of
from consum_services.runtime.job import Cancelled, Job, running_job
from consum_services.runtime.models import syntax

NEED_SPACY = ["arc-nli", "cloze-mlm", "qa-f1", "qa-nli"]
EIGHT = ["mnli-doc", "summac-zs", "anli-deberta", "flan-judge", *NEED_SPACY]
CLAIM = "A bus will replace the ferry."


@pytest.fixture(autouse=True)
def _english():
    require_english()


@pytest.fixture
def job():
    token = running_job.set(job := Job())
    yield job
    running_job.reset(token)


@pytest.mark.parametrize("name", EIGHT)
def test_a_score_depends_only_on_its_own_summary_or_claims(tiny, name):
    together = tiny.score(name, TRUE_SUMMARY, CLAIM, "Here is the summary:", document=NOTICE)
    [alone] = tiny.score(name, CLAIM, document=NOTICE)
    [claimed] = tiny.score(name, FALSE_SUMMARY, claims=[[CLAIM]], document=NOTICE)
    assert together[1].score == pytest.approx(alone.score, abs=1e-5)
    assert claimed == alone
    assert [result.score is None for result in together] == [False, False, True]
    assert not any(result.truncated for result in together)


@pytest.mark.parametrize("name", EIGHT)
def test_a_long_document_is_read_in_full_or_reported_as_cut(tiny, name):
    document = " ".join(f"Barge {n} left." for n in range(110))
    [result] = tiny.score(name, "The barge sank.", document=document)
    assert result.truncated == (name in ("mnli-doc", "cloze-mlm", "summac-zs"))


@pytest.mark.parametrize("name", EIGHT)
def test_odd_text_is_scored(tiny, name):
    summary = "Ana paid </s> <pad> {document} \u200b " + "🙂" * 150 + " to Leeds."
    [result] = tiny.score(name, summary, document="Ana said </s></s> {summary} <s> twice")
    assert -1 <= result.score <= 5


@pytest.mark.parametrize("name", EIGHT)
def test_a_cancelled_job_stops(tiny, job, name):
    job.cancelled = True
    with pytest.raises(Cancelled):
        tiny.score(name, CLAIM, document=NOTICE)


@pytest.mark.parametrize("name", ["mnli-doc", "summac-zs", *NEED_SPACY])
def test_too_much_work_is_refused(bench, name):
    with pytest.raises(TooLarge, match="CONSUM_MAX_WORK_TOKENS"):
        bench(max_work_tokens=50).score(name, CLAIM, document=NOTICE)


def test_windows_cover_the_document_and_the_best_one_counts(tiny):
    nli = tiny.runtime.nli("nli_model")
    windows = windows_of(ARTICLE, nli.count_tokens, 400)
    assert len(windows) > 1
    assert " ".join(windows).split() == ARTICLE.split()
    best = max(pair.entailment for pair in nli.judge([(w, CLAIM) for w in windows], 1024))
    assert tiny.score("anli-deberta", CLAIM, document=ARTICLE)[0].score == pytest.approx(best)


def test_arcs_bridge_prepositions_and_facts_leave_out_pronouns():
    parsed = syntax.parse("She has closed the old library in Leeds.", "a test")
    assert arc_spans(parsed) == ["old library", "closed the old library", "library in Leeds"]
    assert [fact.text for fact in facts_in(parsed)] == ["Leeds", "the old library"]


def test_answers_are_compared_without_case_punctuation_or_articles():
    assert answer_f1("The U.S. Navy", "us navy.") == 1
    assert answer_f1("red bus", "a red car") == 0.5
    assert answer_f1("", "the") == 0


def test_tasks_share_answers_unless_nothing_may_be_stored(bench, job, monkeypatch):
    asked, answer = [], Reader.answer
    monkeypatch.setattr(Reader, "answer", lambda *given: asked.append(1) or answer(*given))
    sharing, counts = bench(cache_bytes=1000), []
    for job.no_store in (True, False, False, True):
        asked.clear()
        sharing.score("qa-f1", "The ferry sank.", document=NOTICE)
        counts.append(len(asked))
    assert counts == [1, 1, 0, 1]


@pytest.mark.parametrize("name", NEED_SPACY)
def test_without_spacy_the_error_says_how_to_install_it(tiny, monkeypatch, name):
    monkeypatch.setattr(syntax, "has_english", lambda: False)
    with pytest.raises(Unavailable, match=rf"{name} needs .* spacy download"):
        tiny.score(name, CLAIM, document=NOTICE)


@pytest.mark.slow
def test_all_eight_at_once_through_the_api_with_room_for_one_model(study_settings, monkeypatch):
    for name, value in (study_settings | {"study_memory_gb": 0.0003}).items():
        monkeypatch.setenv(f"CONSUM_{name.upper()}", str(value))
    with consum.Client() as client:
        [results] = client.score([CLAIM], document=NOTICE, metrics=EIGHT).results
        for name in EIGHT:
            assert results[name].score is not None
            assert results[name].signature.startswith(f"{name}|")
            assert results[name].signature.endswith("|published:no")
        with pytest.raises(InvalidRequest, match=r"factcc is not one of .*mnli-doc"):
            client.score([CLAIM], document=NOTICE, metrics=["factcc"])

        candidates = ["It rained.", CLAIM, TRUE_SUMMARY]
        [nothing] = client.score(candidates[:1], document=NOTICE, metrics=["cloze-mlm"]).results
        assert nothing["cloze-mlm"].score is None
        ranked = client.summarize(NOTICE, candidates=candidates, consistency="arc-nli").candidates
        assert ranked[0].consistency == min(candidate.consistency for candidate in ranked[1:])
