"""Profiles: named sets of defaults. `quick` is what the settings themselves declare."""

from typing import Any, Literal

from consum_core.settings import checkpoints

Profile = Literal["quick", "full", "paper"]

_FULL = {
    "nli_model": checkpoints.NLI_LARGE,
    "candidate_decoding": "diverse_beam",
    "num_candidates": 16,
    "num_references": 64,
}
_PAPER = _FULL | {
    "precision": "float32",
    "consistency": "fenice",
    "on_unsupported": "ignore",
    "exact": True,
    "sd_floor": 0,
    "published_decoding": True,
    "menli_model": checkpoints.MENLI_PUBLISHED,
    "menli_max_tokens": 512,
    "fenice_claims_model": checkpoints.FENICE_EXTRACTOR,
    "fenice_splitter": "spacy",
    "fizz_model": checkpoints.FIZZ_PUBLISHED,
    "fizz_splitter": "nltk",
    "bertscore_model": checkpoints.BERTSCORE_PUBLISHED,
    "llm_num_candidates": 16,
    "llm_num_references": 64,
}
PROFILES: dict[str, dict[str, Any]] = {"quick": {}, "full": _FULL, "paper": _PAPER}
