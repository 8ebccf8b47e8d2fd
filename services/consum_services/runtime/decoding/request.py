"""One source's searches on their way through the engine, and what a stepper does for them."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from consum_services.runtime.decoding.search import Rules, Search, ShortlistSearch, Tokens
from consum_services.runtime.job import current_job


class Scores(NamedTuple):
    """Of the next token of each hypothesis. They hold until the next step."""

    row_of: Mapping[Tokens, int]
    log_probs: Tensor
    shortlist: tuple[Tensor, Tensor] | None = None
    """On the host: each row's highest scores, and their tokens."""

    def extend(self, search: Search, running: list[Tokens]) -> None:
        rows = [self.row_of[tokens] for tokens in running]
        if self.shortlist and isinstance(search, ShortlistSearch):
            scores, tokens = self.shortlist
            if search.depth <= scores.shape[1]:
                search.choose(scores[rows, : search.depth], tokens[rows, : search.depth])
                return
        index = torch.tensor(rows, device=self.log_probs.device)
        search.advance(self.log_probs.index_select(0, index))


class Request:
    def __init__(self, source_ids: list[int], passes: list[list[Search]], rules: Rules) -> None:
        """The searches of a pass run together, and the passes one after another."""
        self.source_ids, self.rules = source_ids, rules
        self.job, self.arrived = current_job(), time.monotonic()
        self.done = Future[None]()
        self._passes = deque(passes)
        self._active: list[tuple[Search, list[Tokens]]] = []
        self.width = max(sum(search.width for search in together) for together in passes)
        self.cache_tokens = len(source_ids) + self.width * rules.max_length

    def next_hypotheses(self) -> list[Tokens]:
        """Those that searches have in common come once. At the end there are none."""
        while self._passes:
            self._active = [(s, running) for s in self._passes[0] if (running := s.running)]
            distinct = list(dict.fromkeys(t for _, running in self._active for t in running))
            if distinct and len(distinct[0]) < self.rules.max_length:
                return distinct
            self._passes.popleft()
        return []

    def advance(self, scores: Scores) -> None:
        for search, running in self._active:
            scores.extend(search, running)
        self.job.report("decode", len(running[0]))


class Stepper(Protocol):
    """Holds the keys and values of the requests under way, and runs the model on them."""

    def has_room(self, request: Request) -> bool:
        """Always true when it holds no other."""

    def admit(self, request: Request) -> None:
        """Reads its source."""

    def extend(self, request: Request, hypotheses: list[Tokens]) -> None:
        """Names the rows of its next step."""

    def step(self, requests: Sequence[Request]) -> list[Scores]:
        """A step that fails may be taken again, with fewer of the requests."""

    def release(self, request: Request) -> None:
        """Frees whatever it holds of the request."""
