"""The host's side of static steps: who has which slots, and each step's table."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from consum_core.wire.errors import Unavailable
from consum_services.runtime.decoding.bart import LeanBart
from consum_services.runtime.decoding.request import Request, Scores
from consum_services.runtime.decoding.search import Tokens
from consum_services.runtime.decoding.static_step import (
    LIMITS,
    ROW_COUNTS,
    SOURCE_TILE,
    TOKEN,
    StaticStep,
    Table,
)
from consum_services.runtime.models.fused_attention import SMALLEST_BLOCK

_CACHE_BYTES = 6_000_000_000


class _Seat:
    """One request's run of slots: those of its source, then `width` for each step."""

    def __init__(self, request: Request, start: int) -> None:
        self._request = request
        self.span = range(start, start + request.cache_tokens)
        self.source = self.span[: len(request.source_ids)]
        self.row_of: dict[Tokens, int] = {(): 0}
        self.slots = np.empty((1, 0), np.int32)  # [rows, length]

    def extend(self, hypotheses: list[Tokens]) -> None:
        before = len(hypotheses[0]) - 1
        inherited = self.slots[[self.row_of[tokens[:-1]] for tokens in hypotheses], :before]
        first = self.source.stop + before * self._request.width
        self.slots = np.column_stack([inherited, first + np.arange(len(hypotheses))])
        self.row_of = {(): 0} | {tokens: row for row, tokens in enumerate(hypotheses)}
        self._newest = [tokens[-1] for tokens in hypotheses]

    def fill(self, table: Table, first_row: int) -> None:
        count, length = self.slots.shape
        rows = table[first_row : first_row + count]
        rows[:, TOKEN] = self._newest
        rows[:, LIMITS] = self._request.rules.limits(length)
        rows[:, -length:] = self.slots
        for row in range(0, count, SMALLEST_BLOCK):  # These rows read the source together.
            queries = min(SMALLEST_BLOCK, count - row)
            rows[row, SOURCE_TILE] = first_row + row, queries, self.source.start, len(self.source)


class StaticStepper:
    def __init__(self, model: LeanBart, ngram_size: int, cache_bytes: int | None) -> None:
        self._model = model
        self._slot_count = (cache_bytes or _CACHE_BYTES) // model.cache_bytes_per_token
        self._step = StaticStep(model, ngram_size, self._slot_count)
        self._seats: dict[Request, _Seat] = {}

    def has_room(self, request: Request) -> bool:
        return not self._seats or self._free_start(request) is not None

    def admit(self, request: Request) -> None:
        if (start := self._free_start(request)) is None:
            raise Unavailable(
                "The request is too large for the decoder. Ask for fewer candidates, or raise "
                "CONSUM_DECODING_CACHE_BYTES."
            )
        seat = self._seats[request] = _Seat(request, start)
        source = self._model.read(request.source_ids)
        for cache, keys_and_values in zip(self._step.cache, source, strict=True):
            cache[seat.source.start : seat.source.stop] = keys_and_values

    def extend(self, request: Request, hypotheses: list[Tokens]) -> None:
        self._seats[request].extend(hypotheses)

    def step(self, requests: Sequence[Request]) -> list[Scores]:
        seats = [self._seats[request] for request in requests]
        counts, lengths = zip(*(seat.slots.shape for seat in seats), strict=True)
        shares = [slice(*ends) for ends in pairwise(accumulate(counts, initial=0))]
        table = self._step.blank_table(sum(counts), max(lengths))
        for seat, rows in zip(seats, shares, strict=True):
            seat.fill(table, rows.start)
        log_probs, scores, tokens = self._step(table)
        return [
            Scores(seat.row_of, log_probs[rows], (scores[rows], tokens[rows]))
            for seat, rows in zip(seats, shares, strict=True)
        ]

    def release(self, request: Request) -> None:
        self._seats.pop(request, None)

    def _free_start(self, request: Request) -> int | None:
        """Of the first gap that holds the request."""
        if request.width + sum(other.width for other in self._seats) > ROW_COUNTS[-1]:
            return None
        taken = sorted((seat.span.start, seat.span.stop) for seat in self._seats.values())
        gaps = pairwise([(0, 1), *taken, (self._slot_count, 0)])
        return next(
            (end for (_, end), (start, _) in gaps if start - end >= request.cache_tokens), None
        )
