"""Sampling searches as the settings describe them."""

from consum_services.generator.settings import Sampling, SamplingSettings
from consum_services.runtime.decoding.sampling import SamplingSearch, Truncation
from consum_services.runtime.decoding.search import Rules, Search

SAMPLING_SETTINGS = ("reference_decoding", "temperature", "top_k", "top_p", "epsilon")
_ROWS_PER_SEARCH = 32
_FIRST_REFERENCE_ROW = 2**16
"""Keeps the references' random streams apart from the candidates'."""


def sampling_searches(
    settings: SamplingSettings, method: Sampling, rules: Rules, seed: int, rows: range
) -> list[Search]:
    cutoff = {"top_p": settings.top_p} if method == "nucleus" else {"epsilon": settings.epsilon}
    truncation = Truncation(settings.temperature, settings.top_k, **cutoff)
    return [
        SamplingSearch(rules, truncation, seed, rows[start : start + _ROWS_PER_SEARCH])
        for start in range(0, len(rows), _ROWS_PER_SEARCH)
    ]


def reference_searches(
    settings: SamplingSettings, rules: Rules, seed: int, count: int
) -> list[Search]:
    rows = range(_FIRST_REFERENCE_ROW, _FIRST_REFERENCE_ROW + count)
    return sampling_searches(settings, settings.reference_decoding, rules, seed, rows)
