"""Every metric through the API, and when a signature may say `published:yes`."""

import pytest
from tests.samples import FALSE_SUMMARY, NOTICE

from consum_core.settings import Settings, checkpoints
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.utility.bertscore import ROBERTA_BASE


@pytest.fixture
def paper(load, monkeypatch):
    """Metrics of the `paper` profile. Checkpoints with no pinned revision are not looked up."""
    monkeypatch.setattr(Checkpoint, "_commit", property(lambda self: self._revision or "0" * 40))
    defaults = {"profile": "paper", "nli_model": Settings(profile="paper").nli_model}
    return lambda name, **changed: load(name, **defaults | changed)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("fenice", {"fenice_splitter": "consum"}),
        ("fenice", {"fenice_claims_model": "none"}),
        ("fenice", {"fenice_claims_model": "google-t5/t5-small"}),
        ("fenice", {"fenice_model": checkpoints.NLI_BASE}),
        ("fenice", {"fenice_model": f"{checkpoints.NLI_LARGE}@{'1' * 40}"}),
        ("fenice", {"precision": "bfloat16"}),
        ("menli", {"menli_max_tokens": 1024}),
        ("menli_sm", {"menli_model": checkpoints.NLI_LARGE}),
        ("bertscore", {"bertscore_layer": 39}),
        ("bertscore", {"bertscore_model": ROBERTA_BASE}),
    ],
)
def test_any_departure_from_the_paper_is_not_published(paper, name, change):
    assert paper(name).signature().is_published
    assert not paper(name, **change).signature().is_published


@pytest.mark.parametrize("name", ["fizz", "menli_em", "menli_cm"])
def test_what_the_authors_left_unstated_is_never_published(paper, name):
    assert not paper(name).signature().is_published


def test_full_has_fenices_nli_model_but_not_its_extractor(load):
    signature = load(
        "fenice", profile="full", nli_model=Settings(profile="full").nli_model
    ).signature()
    assert f"|nli:{checkpoints.NLI_LARGE}@" in signature and "|extractor:none|" in signature


def test_the_menli_variants_read_in_their_own_directions(real_client):
    def scores(summary, reference):
        names = ["menli_sm", "menli_em", "menli_cm"]
        [result] = real_client.score([summary], references=[reference], metrics=names).results
        return [round(result[name].score) for name in names]

    specific, general, opposite = "A red bus is late.", "A bus is late.", "No bus is late."
    assert scores(specific, general) == [1, 0, 0]
    assert scores(general, specific) == [0, 1, 0]
    assert scores(general, opposite) == [-1, 0, -1]


@pytest.mark.parametrize(("consistency", "utility"), [("fenice", "rougeL"), ("fizz", "menli_em")])
def test_they_rank_candidates_while_support_gives_the_verdict(real_client, consistency, utility):
    faithful = "The Quillby ferry will stop running in March. Engineers found cracks."
    answer = real_client.summarize(
        NOTICE, candidates=[FALSE_SUMMARY, faithful], consistency=consistency, utility=utility
    )
    false, true = answer.candidates
    assert false.consistency < 0.6 < 0.9 < true.consistency
    assert (answer.summary, answer.status) == (faithful, "supported")
    assert all(f"+ {name}|" in answer.signature for name in (consistency, utility, "support"))
