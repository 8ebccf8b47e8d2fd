"""A search whose text opens with a prompt, and has a least length of its own."""

import math

from torch import Tensor

from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.sampling import SamplingSearch
from consum_services.runtime.decoding.search import ShortlistSearch, Tokens


class Prompted(ShortlistSearch):
    """`search` already starts from the prompt. It waits here while the decoder reads that."""

    def __init__(self, search: BeamSearch | SamplingSearch, eos: int, min_tokens: int) -> None:
        self._search, self._eos = search, eos
        [self._opening] = search.running
        self._min_length = len(self._opening) + min_tokens
        self._length = 1
        self.width, self.depth = search.width, search.depth + 1

    @property
    def running(self) -> list[Tokens]:
        is_reading = self._length < len(self._opening)
        return [self._opening[: self._length]] if is_reading else self._search.running

    @property
    def results(self) -> list[Tokens]:
        return self._search.results

    def written(self, result: Tokens) -> Tokens:
        return result[len(self._opening) :]

    def advance(self, log_probs: Tensor) -> None:
        self.choose(*log_probs.topk(min(self.depth, log_probs.shape[1])))

    def choose(self, scores: Tensor, tokens: Tensor) -> None:
        if self._length >= len(self._opening):
            if self._length < self._min_length:
                scores = scores.masked_fill(tokens == self._eos, -math.inf)
            scores, order = scores.sort(descending=True, stable=True)
            self._search.choose(scores[:, :-1], tokens.gather(1, order)[:, :-1])
        self._length += 1
