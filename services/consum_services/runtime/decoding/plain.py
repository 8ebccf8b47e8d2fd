"""Steps in plain torch. Requests share the matrix products, and each attends on its own."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from consum_services.runtime.decoding.bart import LeanBart, attend, by_head
from consum_services.runtime.decoding.past import Past
from consum_services.runtime.decoding.request import Request, Scores
from consum_services.runtime.decoding.search import Tokens

_CACHE_BYTES = 500_000_000


class _Seat:
    """One request's memory. Its source's keys and values exist once, and all rows attend to them
    as the queries of one sequence."""

    def __init__(self, model: LeanBart, request: Request) -> None:
        self._source = [by_head(kv).contiguous() for kv in model.read(request.source_ids)]
        length = request.rules.max_length
        shape = (model.layers, 2, request.width, model.heads, length, model.head_size)
        self.past = Past(torch.empty(shape, dtype=model.dtype, device=model.device))

    def extend(self, hypotheses: list[Tokens]) -> None:
        self.hypotheses, self._cache = self.past.extend(hypotheses)

    def attend_past(self, layer: int, qkv: Tensor) -> Tensor:
        qkv, cache = qkv.transpose(0, 1), self._cache[layer]
        cache[:, :, :, -1] = qkv[1:]
        return attend(qkv[0].unsqueeze(2), *cache)

    def attend_source(self, layer: int, q: Tensor) -> Tensor:
        return attend(q.unsqueeze(0).transpose(1, 2), *self._source[layer])


class _Seats:
    """The memory of several requests, whose rows follow one another."""

    def __init__(self, seats: list[_Seat]) -> None:
        self._seats = seats
        self._sizes = [len(seat.hypotheses) for seat in seats]

    def share_out(self, rows: Tensor) -> Iterator[tuple[_Seat, Tensor]]:
        return zip(self._seats, rows.split(self._sizes), strict=True)

    def attend_past(self, layer: int, qkv: Tensor) -> Tensor:
        return torch.cat([seat.attend_past(layer, rows) for seat, rows in self.share_out(qkv)])

    def attend_source(self, layer: int, q: Tensor) -> Tensor:
        return torch.cat([seat.attend_source(layer, rows) for seat, rows in self.share_out(q)])


class PlainStepper:
    def __init__(self, model: LeanBart, cache_bytes: int | None) -> None:
        self._model = model
        self._cache_tokens = (cache_bytes or _CACHE_BYTES) // model.cache_bytes_per_token
        self._seats: dict[Request, _Seat] = {}

    def has_room(self, request: Request) -> bool:
        taken = sum(other.cache_tokens for other in self._seats)
        return not taken or taken + request.cache_tokens <= self._cache_tokens

    def admit(self, request: Request) -> None:
        self._seats[request] = _Seat(self._model, request)

    def extend(self, request: Request, hypotheses: list[Tokens]) -> None:
        self._seats[request].extend(hypotheses)

    def step(self, requests: Sequence[Request]) -> list[Scores]:
        seats = [self._seats[request] for request in requests]
        newest = [(tokens[-1], len(tokens) - 1) for seat in seats for tokens in seat.hypotheses]
        ids, positions = torch.tensor(newest, device=self._model.device).T
        memory = _Seats(seats)
        log_probs = self._model.step(ids, positions, memory).log_softmax(dim=1)
        scores = []
        for request, (seat, rows) in zip(requests, memory.share_out(log_probs), strict=True):
            request.rules.constrain(rows, seat.hypotheses)
            scores.append(Scores(seat.past.row_of, rows))
        return scores

    def release(self, request: Request) -> None:
        self._seats.pop(request, None)
