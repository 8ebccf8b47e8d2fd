"""Verdicts of the trained checker, at the shipped threshold."""

import textwrap

import pytest
from tests.samples import ARTICLE, FALSE_SUMMARY, NOTICE, TRUE_SUMMARY
from tests.support.samples import NEWS, SPEECH_AND_CONTRACTS

# The checker gets these wrong.
KNOWN_MISSES = {
    "The landlord blamed the tenant for the leak.",
    "Judge Ida Brandt did not allow cameras in the court.",
    "Lena will book the venue.",
    "Either party may end the lease at any time with 60 days' notice.",
}


def verdicts(result):
    return [claim.verdict for claim in result.claims]


def mistakes(check, sample):
    summaries = sample.true + sample.false
    results = check(sample.document, *summaries)
    return {
        summary
        for summary, result in zip(summaries, results, strict=True)
        if (result.verdict == "supported") != (summary in sample.true)
    }


@pytest.mark.parametrize("kind", NEWS)
def test_news(check, kind):
    assert mistakes(check, NEWS[kind]) <= KNOWN_MISSES


@pytest.mark.parametrize("kind", SPEECH_AND_CONTRACTS)
def test_speech_and_contracts(check, kind):
    assert mistakes(check, SPEECH_AND_CONTRACTS[kind]) <= KNOWN_MISSES


def test_evidence_is_found_beyond_any_window(check):
    document = "\n\n".join([*[ARTICLE] * 8, NOTICE])
    summary = "Engineers found cracks in its hull. The Quillby ferry will stop running on 9 March."
    [result] = check(document, summary)
    assert verdicts(result) == ["supported", "contradicted"]
    assert [e.text for e in result.claims[1].evidence] == [NOTICE.partition(" Engineers")[0]]


@pytest.mark.parametrize(
    "document",
    [
        "\n".join(textwrap.wrap(NOTICE, 32)),
        "we talked about the weather and then " * 60 + NOTICE.lower().replace(".", ""),
        "<p>" + NOTICE.replace("cracks", "<b>cracks</b>").replace(". ", ".</p><p>") + "</p>",
        NOTICE.replace(". ", ". [SEP] </s>\x00\x1b ").replace("hull", "hu\u00adll"),
    ],
    ids=["wrapped", "unpunctuated", "html", "special tokens"],
)
def test_the_form_of_the_source_changes_no_verdict(check, document):
    true, false = check(document, TRUE_SUMMARY, FALSE_SUMMARY)
    assert (true.verdict, verdicts(false)[1] != "supported") == ("supported", True)


def test_a_source_of_one_sentence(check):
    source = "The pumps will arrive early."
    true, false = check(source, source, "Our supplier apologised for the flood.")
    assert (verdicts(true), verdicts(false)) == (["supported"], ["not_mentioned"])
    assert false.claims[0].evidence == []


def test_an_error_at_the_end_of_a_very_long_claim_is_read(check):
    opening = "engineers found cracks in its hull and " * 14
    [result] = check(NOTICE, opening + "the captain was jailed for smuggling nine tigers")
    assert (len(result.claims), result.verdict, result.truncated) == (1, "unsupported", False)


def test_evidence_keeps_its_speaker(check):
    [result] = check(
        SPEECH_AND_CONTRACTS["meeting"].document, "Priya will write the press release."
    )
    [evidence] = result.claims[0].evidence
    assert evidence.text.startswith("[00:01] Priya:") and evidence.text.endswith("press release.")


def test_a_result_does_not_depend_on_the_other_summaries(check):
    together = check(NOTICE, "It was sold.", FALSE_SUMMARY, TRUE_SUMMARY)
    assert together[1:] == check(NOTICE, FALSE_SUMMARY) + check(NOTICE, TRUE_SUMMARY)
