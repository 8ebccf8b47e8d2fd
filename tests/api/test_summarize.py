"""POST /summarize with the real models."""

import pytest
from tests.samples import ARTICLE, FALSE_SUMMARY, NOTICE, TRUE_SUMMARY

import consum
from consum_core.text.sentences import split_sentences
from consum_services.generator.writer.settings import WriterSettings

ALSO_FALSE = "The Quillby ferry will stop running on 3 March. A helicopter will take over."


def answer(response):
    return response.model_dump(exclude={"timings_ms", "cache"})


@pytest.fixture(scope="module")
def summarized(real_client):
    return real_client.summarize(ARTICLE)


def test_an_article_becomes_a_checked_summary(summarized):
    assert summarized.status in ("supported", "repaired")
    assert "barrier" in summarized.claims[0].text
    assert summarized.coverage == 1
    assert 50 <= len(summarized.summary.split()) <= 90
    written = [claim for claim in summarized.claims if claim.text not in ARTICLE]
    assert min(claim.score for claim in written) >= WriterSettings().writer_threshold
    assert not any(point.text in summarized.summary for point in summarized.omitted)


def test_candidates_are_distinct_whole_sentences(summarized):
    texts = [candidate.text for candidate in summarized.candidates]
    assert 2 <= len(set(texts)) == len(texts) <= 8
    assert all(text.rstrip("\"'").endswith(".") for text in texts)


def test_claims_and_evidence_are_where_their_spans_say(summarized):
    assert len(summarized.claims) == len(split_sentences(summarized.summary))
    for claim in summarized.claims:
        assert summarized.summary[slice(*claim.span)] == claim.text
        assert claim.evidence
        assert all(ARTICLE[slice(*found.span)] == found.text for found in claim.evidence)


def test_a_repeated_request_comes_from_the_cache(real_client, summarized):
    again = real_client.summarize(ARTICLE)
    assert again.cache.misses == 0 < again.cache.hits
    assert answer(again) == answer(summarized)


@pytest.mark.slow
def test_another_process_gives_exactly_the_same_answer(real_client):
    request = {"num_candidates": 2, "num_references": 3, "seed": 7}
    with consum.Client(profile="quick") as in_process:
        fresh = in_process.summarize(NOTICE, **request)
    assert answer(fresh) == answer(real_client.summarize(NOTICE, **request))


def test_a_partly_cached_request_gives_the_uncached_answer(real_server, real_client):
    candidates = [TRUE_SUMMARY, "Tickets stay valid.", "A bus will run until June."]
    real_client.score(candidates[:1], document=NOTICE)
    partly = real_client.summarize(NOTICE, candidates=candidates)
    with consum.Client(real_server.url, no_store=True) as uncached:
        fresh = uncached.summarize(NOTICE, candidates=candidates)
    assert fresh.cache.hits == 0 < partly.cache.hits
    assert answer(partly) == answer(fresh)


def test_a_one_line_document_is_not_padded(real_client):
    line = "The night shift at the Orlen Road depot starts an hour later from Monday."
    response = real_client.summarize(line)
    assert (response.summary, response.status) == (line, "supported")


def test_a_short_document_gets_a_summary_no_longer_than_itself(real_client):
    response = real_client.summarize(NOTICE)
    assert response.status in ("supported", "repaired")
    assert len(response.summary) <= len(NOTICE)


def test_max_words_is_kept_in_whole_sentences(real_client):
    response = real_client.summarize(NOTICE, max_words=12)
    for candidate in response.candidates:
        assert len(candidate.text.split()) <= 12
        assert candidate.text.endswith(".")
    with pytest.raises(consum.InvalidRequest, match=r"max_words: no whole sentence fits"):
        real_client.summarize(NOTICE, max_words=1)


def test_a_true_candidate_beats_a_false_consensus_unless_support_is_ignored(real_client):
    candidates = [FALSE_SUMMARY, ALSO_FALSE, TRUE_SUMMARY]
    request = {"candidates": candidates, "weight": 1.0, "references": [FALSE_SUMMARY]}
    assert real_client.summarize(NOTICE, **request).summary == TRUE_SUMMARY
    ignored = real_client.summarize(NOTICE, **request, on_unsupported="ignore")
    assert (ignored.selected in (0, 1), ignored.status) == (True, "unsupported")


@pytest.mark.parametrize(("policy", "summary"), [(None, FALSE_SUMMARY), ("withhold", None)])
def test_an_unsupported_summary_is_flagged_or_withheld(real_client, policy, summary):
    response = real_client.summarize(NOTICE, candidates=[FALSE_SUMMARY], on_unsupported=policy)
    assert (response.summary, response.status) == (summary, "unsupported")
    assert response.candidates[0].final == 0


def test_own_references_decide_the_consensus(real_client):
    candidates = ["Engineers found cracks in the hull.", "Tickets stay valid on the bus."]
    for index, reference in enumerate(["The hull has cracks.", "Tickets are valid."]):
        response = real_client.summarize(NOTICE, candidates=candidates, references=[reference])
        assert response.selected == index


def test_further_metrics_score_the_returned_summary(real_client):
    response = real_client.summarize(NOTICE, candidates=[TRUE_SUMMARY], metrics=["support"])
    assert response.scores == real_client.score([TRUE_SUMMARY], document=NOTICE).results[0]


def test_the_signature_names_what_ran(summarized):
    for part in ("bart-large-cnn@37f520fa", "DeBERTa-v3-large", "weight:0.75", "precision:"):
        assert part in summarized.signature
    assert "published:yes" not in summarized.signature


def test_an_own_summary_comes_back_mended_when_asked(real_client):
    response = real_client.summarize(NOTICE, candidates=[FALSE_SUMMARY], on_unsupported="repair")
    assert response.status == "repaired"
    assert response.summary == FALSE_SUMMARY.replace("helicopter", "bus")
    [edit] = response.edits
    assert FALSE_SUMMARY[slice(*edit.span)] == edit.before == "A helicopter will replace it."
    assert (edit.after, response.removed) == ("A bus will replace it.", [])


def test_a_summary_with_nothing_left_to_keep_is_unsupported(real_client):
    wrong = "The captain was jailed for smuggling."
    response = real_client.summarize(NOTICE, candidates=[wrong], on_unsupported="repair")
    assert (response.summary, response.status, response.removed) == (wrong, "unsupported", [])


def test_bullets_of_a_length_and_the_answer_to_a_focus(real_client):
    lines = real_client.summarize(ARTICLE, words=40, format="bullets").summary.splitlines()
    assert all(line.startswith("- ") for line in lines)
    assert 28 <= sum(len(line.split()) - 1 for line in lines) <= 52
    answer = real_client.summarize(ARTICLE, focus="What does it say about costs?")
    assert answer.answered and "million" in answer.summary


def test_the_complete_summary_is_picked_and_the_other_lacks_points(real_client, summarized):
    summaries = [split_sentences(ARTICLE)[-1].text, summarized.summary]
    assert real_client.summarize(ARTICLE, candidates=summaries).selected == 1
    reply = real_client.score(summaries, document=ARTICLE, metrics=["completeness"])
    thin, complete = (row["completeness"] for row in reply.results)
    assert thin.score < 0.5 < complete.score
    assert all(point.evidence for point in thin.points) and not thin.points[0].covered


@pytest.mark.parametrize(
    ("generator", "items"), [pytest.param("bart", 900, marks=pytest.mark.slow), ("writer", 180)]
)
def test_a_long_document_is_summarized_from_all_its_parts(real_client, generator, items):
    minutes = [f"Item {n} on list {n % 13} was noted." for n in range(items)]
    document = "\n\n".join([*minutes[:-20], ARTICLE, *minutes[-20:]])
    response = real_client.summarize(document, generator=generator)
    if generator == "writer":
        assert response.coverage == 1
    else:
        assert 0 < response.coverage < 1024 / len(document.split())
    evidence = [found for claim in response.claims for found in claim.evidence]
    assert all(document[slice(*found.span)] == found.text for found in evidence)
    assert any(found.span[0] > len(document) / 2 for found in evidence)


def test_a_foreign_document_is_refused(real_client):
    with pytest.raises(consum.InvalidRequest, match=r"^document: .*'fr'"):
        real_client.summarize("Le conseil municipal a décidé lundi de fermer le vieux pont.")
