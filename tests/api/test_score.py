"""POST /score with the real models."""

from tests.samples import FALSE_SUMMARY, NOTICE, TRUE_SUMMARY


def test_support_finds_the_false_claim(real_client):
    true, false = real_client.score([TRUE_SUMMARY, FALSE_SUMMARY], document=NOTICE).results
    assert (true["support"].verdict, false["support"].verdict) == ("supported", "unsupported")
    assert [claim.verdict == "supported" for claim in false["support"].claims] == [True, False]


def test_own_claims_are_scored_in_place_of_the_summary(real_client):
    claims = [["A bus will replace the ferry."], ["A train will replace the ferry."]]
    results = real_client.score([FALSE_SUMMARY] * 2, document=NOTICE, claims=claims).results
    assert [result["support"].verdict for result in results] == ["supported", "unsupported"]


def test_menli_is_the_mean_over_references_with_the_summary_as_premise(real_client):
    def menli(summary, *references):
        [result] = real_client.score([summary], references=[*references], metrics=["menli"]).results
        return result["menli"].score

    specific, general, opposite = "A red bus is late.", "A bus is late.", "No bus is late."
    assert menli(specific, general) > 0.9 > 0.2 > menli(general, specific)
    assert menli(specific, opposite) < -0.9
    mean = (menli(specific, general) + menli(specific, opposite)) / 2
    assert menli(specific, general, opposite) == mean


def test_an_answer_has_its_question_and_its_citations(real_client):
    documents = ["The Basic plan has refunds for 14 days.", "The Pro plan has refunds for 60 days."]
    answers = ["14 days.", "30 days.", "Basic has refunds for 14 days [2].", "I don't know."]
    question = "How long do I have for a refund on the Basic plan?"
    results = real_client.score(answers, documents=documents, question=question).results
    verdicts = [result["support"].verdict for result in results]
    assert verdicts == ["supported", "unsupported", "unsupported", "no_claims"]
    assert results[0]["support"].claims[0].evidence[0].document == 0
    # A known miss: the other plan's figure scores far lower, but just passes.
    [other_plan] = real_client.score(["60 days."], documents=documents, question=question).results
    assert other_plan["support"].score < results[0]["support"].score - 0.3


def test_a_request_has_its_own_threshold(real_client):
    [usual], [strict] = (
        real_client.score([TRUE_SUMMARY], document=NOTICE, threshold=threshold).results
        for threshold in (None, 1)
    )
    assert (usual["support"].verdict, strict["support"].verdict) == ("supported", "unsupported")
    assert usual["support"].score == strict["support"].score
