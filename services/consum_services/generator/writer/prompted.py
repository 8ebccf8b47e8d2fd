"""A search whose text opens with a prompt."""

from collections.abc import Callable

from torch import Tensor

from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.sampling import SamplingSearch
from consum_services.runtime.decoding.search import ShortlistSearch, Tokens


class Prompted(ShortlistSearch):
    """`search` already starts from the prompt. It waits here while the decoder reads that."""

    def __init__(self, search: BeamSearch | SamplingSearch) -> None:
        self._search = search
        self.on_growth: Callable[[Tokens], object] = lambda _: None
        [self._opening] = search.running
        self._length = 1
        self.width, self.depth = search.width, search.depth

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
            self._search.choose(scores, tokens)
            if running := self._search.running:
                self.on_growth(self.written(running[0]))
        self._length += 1
