"""Runs several searches over one source together: one encoder pass, one decoder pass per step."""

import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from torch import Tensor

from consum_services.runtime.decoding.bart import LeanBart
from consum_services.runtime.decoding.past import Past
from consum_services.runtime.decoding.search import Rules, Search
from consum_services.runtime.job import current_job
from consum_services.runtime.layers import Weights
from consum_services.runtime.worker import Worker

MAX_ROWS = 96
"""Searches beyond this many rows wait for a later pass, which bounds the cache's memory."""


class DecodingEngine:
    def __init__(self, weights: Weights) -> None:
        self._model = LeanBart(weights)
        self.max_source_tokens = self._model.max_source_tokens
        self.tokenizer = weights.checkpoint.tokenizer()
        self.rules = _checkpoint_rules(weights.checkpoint.folder)
        self._one_source_at_a_time = threading.Lock()

    def decode(
        self, source_ids: list[int], searches: Sequence[Search], rules: Rules, worker: Worker
    ) -> None:
        """Blocks until every search has its results. Other work runs between its steps."""
        job = current_job()
        with self._one_source_at_a_time:
            job.report("read")
            source = worker.run(lambda: self._model.read(source_ids))
            for together in _passes(searches):
                rows = sum(search.width for search in together)
                past = Past(worker.run(partial(self._model.allocate_past, rows, rules.max_length)))
                for step in range(1, rules.max_length):
                    if not worker.run(partial(self._step, together, rules, past, source)):
                        break
                    job.report("decode", step)

    def _step(
        self, searches: Sequence[Search], rules: Rules, past: Past, source: list[Tensor]
    ) -> bool:
        """-> whether any search was still running"""
        active = [(search, running) for search in searches if (running := search.running)]
        if not active:
            return False
        # Hypotheses that searches have in common are computed once.
        distinct = dict.fromkeys(tokens for _, running in active for tokens in running)
        hypotheses, cache = past.extend(list(distinct))
        logits = self._model.step([tokens[-1] for tokens in hypotheses], cache, source)
        log_probs = logits.log_softmax(dim=1)
        rules.constrain(log_probs, hypotheses)
        for search, running in active:
            search.advance(log_probs[[past.row_of[tokens] for tokens in running]])
        return True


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
