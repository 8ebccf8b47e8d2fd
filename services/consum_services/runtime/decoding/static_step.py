"""A decode step of fixed shapes. Everything that varies reaches the device in one table.

Keys and values lie in numbered slots, one for each token. A hypothesis is the list of its slots,
so one that forks copies nothing.
"""

from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from consum_services.runtime.decoding.bart import LeanBart
from consum_services.runtime.decoding.graphs import captured
from consum_services.runtime.decoding.search import NO_TOKEN, constrain
from consum_services.runtime.models.fused_attention import SMALLEST_BLOCK, Tiles, attend

Table = NDArray[np.int32]
"""[rows, columns], with the columns below. A row of zeros is padding."""
TOKEN = 0
LIMITS = slice(1, 3)
SOURCE_TILE = slice(3, 7)
SLOTS = slice(7, None)
"""Of the row's tokens, the newest last. They are padded on the left with slot 0, which is spare."""

ROW_COUNTS = (16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
_USUAL_LENGTH = 144
_SHORTLIST = 64


class _Memory:
    def __init__(self, cache: Tensor, slots: Tensor, lengths: Tensor, source_tiles: Tensor) -> None:
        self._cache, self._newest = cache, slots[:, -1].long()
        self._scale = cache.shape[-1] ** -0.5
        row = torch.arange(len(slots), dtype=torch.int32, device=slots.device)
        first_key = (row + 1) * slots.shape[1] - lengths
        past_tiles = torch.stack([row, lengths.clamp(max=1), first_key, lengths], dim=1)
        self._past = Tiles(past_tiles, SMALLEST_BLOCK, key_rows=slots.contiguous())
        self._source = Tiles(source_tiles.contiguous(), SMALLEST_BLOCK)

    def attend_past(self, layer: int, qkv: Tensor) -> Tensor:
        self._cache[layer].index_copy_(0, self._newest, qkv[:, 1:])
        return self._attend(layer, qkv[:, 0], self._past)

    def attend_source(self, layer: int, q: Tensor) -> Tensor:
        return self._attend(layer, q, self._source)

    def _attend(self, layer: int, q: Tensor, tiles: Tiles) -> Tensor:
        k, v = self._cache[layer].unbind(1)
        return attend(q, k, v, tiles, self._scale)


class StaticStep:
    """All its shapes are captured when it is made. A step is one upload, launch and download."""

    def __init__(self, model: LeanBart, ngram_size: int, slots: int) -> None:
        self._model = model
        self._ngram_size = ngram_size
        self._lengths = sorted({min(_USUAL_LENGTH, model.max_tokens), model.max_tokens})
        empty = partial(torch.empty, device=model.device)
        self.cache = empty(model.layers, slots, 2, model.heads, model.head_size, dtype=model.dtype)
        self._token_in = empty(slots, dtype=torch.int64)
        most = ROW_COUNTS[-1]
        self._log_probs = empty(most, model.vocabulary)
        self._shortlist = empty(most, 2, min(_SHORTLIST, model.vocabulary))
        self._tables = {
            length: empty(most, SLOTS.start + length, dtype=torch.int32).zero_()
            for length in self._lengths
        }
        works = {
            (rows, SLOTS.start + length): partial(self._work, self._tables[length][:rows])
            for length in reversed(self._lengths)
            for rows in reversed(ROW_COUNTS)
        }
        self._replays = captured(works, model.device)

    def blank_table(self, rows: int, length: int) -> Table:
        """The smallest that holds so many hypotheses of that length."""
        rows = next(count for count in ROW_COUNTS if count >= rows)
        length = next(longest for longest in self._lengths if longest >= length)
        return np.zeros((rows, SLOTS.start + length), np.int32)

    def __call__(self, table: Table) -> tuple[Tensor, Tensor, Tensor]:
        """-> log probabilities on the device, and their highest with its tokens on the host"""
        rows, columns = table.shape
        self._tables[columns - SLOTS.start][:rows].copy_(torch.from_numpy(table), non_blocking=True)
        self._replays[rows, columns]()
        scores, tokens = self._shortlist[:rows].cpu().unbind(1)
        return self._log_probs[:rows], scores, tokens.long()

    def _work(self, table: Tensor) -> None:
        ids, slots = table[:, TOKEN].long(), table[:, SLOTS]
        is_padding = slots == 0
        lengths = (~is_padding).sum(dim=1, dtype=torch.int32)
        memory = _Memory(self.cache, slots, lengths, table[:, SOURCE_TILE])
        logits = self._model.step(ids, (lengths - 1).clamp(min=0), memory)
        log_probs = torch.log_softmax(logits, dim=1, out=self._log_probs[: len(table)])

        self._token_in.index_copy_(0, slots[:, -1].long(), ids)
        hypotheses = self._token_in[slots].masked_fill(is_padding, NO_TOKEN)
        constrain(log_probs, table[:, LIMITS].long(), hypotheses, self._ngram_size)
        scores, tokens = log_probs.topk(self._shortlist.shape[2])
        # A float holds a token exactly, and so both travel together.
        torch.stack([scores, tokens.float()], dim=1, out=self._shortlist[: len(table)])
