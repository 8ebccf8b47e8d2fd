"""The writer's model: given a source's tokens and some orders, the sentences for each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from consum_core.text.sentences import split_sentences
from consum_services.generator.fitting.length import whole_sentences
from consum_services.generator.writer.prompted import Prompted
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.decoding.sampling import SamplingSearch, Truncation
from consum_services.runtime.decoding.search import Rules, Tokens
from consum_services.runtime.job import Job, current_job
from consum_services.runtime.models.adapters import Lora
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.worker import Worker

_NO_REPEAT_TOKENS = 12
"""Long enough for a name to recur. Blocking BART's usual three would force it to garble one."""
_TRUNCATION = Truncation(top_k=20, epsilon=0.1)


class Order(NamedTuple):
    prompt: str
    beams: int = 1
    samples: range = range(0)
    """Rows to sample in place of a beam search. Each has its own random stream."""


class WriterModel:
    def __init__(self, weights: Weights, adapter: Lora, worker: Worker) -> None:
        self._engine = DecodingEngine(
            replace(weights, changes=adapter.changes()),
            no_repeat_ngram_size=_NO_REPEAT_TOKENS,
            min_length=0,
            length_penalty=1.0,
        )
        self.tokenizer, self.window = self._engine.tokenizer, self._engine.max_source_tokens
        self._worker = worker

    def write(
        self,
        source: list[int],
        orders: Sequence[Order],
        max_tokens: int,
        seed: int = 0,
        is_shown: bool = False,
    ) -> list[list[list[str]]]:
        """If `is_shown`, the first order's text is the job's draft while it grows.
        -> [order][text, the likeliest first][sentence]"""
        openings = [tuple(self.tokenizer.encode(order.prompt).ids[:-1]) for order in orders]
        longest = min(max(map(len, openings)) + max_tokens, self.window)
        rules = replace(self._engine.rules, max_length=longest)
        searches = [_search(*pair, rules, seed) for pair in zip(orders, openings, strict=True)]
        if is_shown:
            searches[0].on_growth = partial(self._show, current_job())
        self._engine.decode(source, searches, rules, self._worker)
        return [
            [self._sentences(search.written(out), len(out) == longest) for out in search.results]
            for search in searches
        ]

    def _show(self, job: Job, tokens: Tokens) -> None:
        job.draft = self.tokenizer.decode(tokens).strip()

    def _sentences(self, tokens: Tokens, was_cut: bool) -> list[str]:
        text = whole_sentences(" ".join(self.tokenizer.decode(tokens).split()), was_cut)
        return [sentence.text for sentence in split_sentences(text)]


def _search(order: Order, opening: Tokens, rules: Rules, seed: int) -> Prompted:
    search = (
        SamplingSearch(rules, _TRUNCATION, seed, order.samples, opening)
        if order.samples
        else BeamSearch(rules, 1, order.beams, opening=opening)
    )
    return Prompted(search)
