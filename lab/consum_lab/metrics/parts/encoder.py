"""A stock model that reads one pair of texts at a time, so that no result depends on a batch."""

from typing import Any

import torch
from tokenizers import Encoding

from consum_lab.metrics.parts.metric import MAX_TOKENS
from consum_lab.metrics.parts.packed import load_packed
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.nli.pairs import PairTemplate, TokenizedPair


class PairEncoder:
    def __init__(self, auto_class: Any, weights: Weights) -> None:
        self.model = load_packed(auto_class, weights)
        self.tokenizer = weights.checkpoint.tokenizer()
        self._template = PairTemplate(self.tokenizer)
        self._device = weights.device

    def encode(self, text: str) -> Encoding:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def pair(self, first: list[int], second: list[int]) -> TokenizedPair:
        return self._template.fill(first, second, MAX_TOKENS)

    def forward(self, pair: TokenizedPair) -> Any:
        """A step for the worker."""
        ids, types = torch.tensor([[pair.ids], [pair.type_ids]], device=self._device)
        has_types = getattr(self.model.config, "type_vocab_size", 0) > 1
        return self.model(input_ids=ids, **{"token_type_ids": types} if has_types else {})


def second_start(pair: TokenizedPair) -> int:
    """Where the second text begins in the pair's ids."""
    return len(pair) - len(pair.template.after) - pair.second_kept
