"""Runs the searches of several requests together: one decoder pass per step, for all of them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from consum_services.runtime.decoding.bart import LeanBart
from consum_services.runtime.decoding.plain import PlainStepper
from consum_services.runtime.decoding.request import Request, Stepper
from consum_services.runtime.decoding.scheduler import Scheduler
from consum_services.runtime.decoding.search import Rules, Search
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.worker import Worker

MAX_ROWS = 96
"""Searches beyond this many rows wait for a later pass, which bounds a request's memory."""


class DecodingEngine:
    def __init__(self, weights: Weights, **rules: Any) -> None:
        """`rules` replace the checkpoint's own."""
        model = LeanBart(weights)
        self.max_source_tokens = model.max_tokens
        self.tokenizer = weights.checkpoint.tokenizer()
        self.rules = replace(_checkpoint_rules(weights.checkpoint.folder), **rules)
        self._scheduler = Scheduler(_stepper(model, self.rules, weights))
        # The fast paths block n-grams of one size only.
        plain = PlainStepper(model, None)
        self._for_other_ngrams = Scheduler(plain) if weights.fast_paths else self._scheduler

    def decode(
        self, source_ids: list[int], searches: Sequence[Search], rules: Rules, worker: Worker
    ) -> None:
        """Blocks until every search has its results. Other work runs between its steps."""
        if rules.max_length > self.max_source_tokens:  # A GPU would not recover from the attempt.
            raise ValueError("The model has too few positions for outputs of that length.")
        is_usual = rules.no_repeat_ngram_size == self.rules.no_repeat_ngram_size
        scheduler = self._scheduler if is_usual else self._for_other_ngrams
        scheduler.run(Request(source_ids, list(_passes(searches)), rules), worker)


def _stepper(model: LeanBart, rules: Rules, weights: Weights) -> Stepper:
    if not weights.fast_paths:
        return PlainStepper(model, weights.cache_bytes)
    from consum_services.runtime.decoding.static import StaticStepper  # It needs Triton.

    return StaticStepper(model, rules.no_repeat_ngram_size, weights.cache_bytes)


def _passes(searches: Sequence[Search]) -> Iterator[list[Search]]:
    together: list[Search] = []
    for search in searches:
        if together and search.width + sum(other.width for other in together) > MAX_ROWS:
            yield together
            together = []
        together.append(search)
    yield together


def _checkpoint_rules(folder: Path) -> Rules:
    """Older checkpoints keep their generation defaults in the model's config."""
    values: dict[str, Any] = {}
    for file in (folder / "config.json", folder / "generation_config.json"):
        if file.exists():
            values |= {k: v for k, v in json.loads(file.read_bytes()).items() if v is not None}
    return Rules(**{f.name: values[f.name] for f in fields(Rules) if f.name in values})
