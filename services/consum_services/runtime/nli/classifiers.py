"""Pair classifiers: the lean DeBERTa pass where it applies, and the stock model elsewhere."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from consum_services.runtime.models.layers import Weights
from consum_services.runtime.nli.deberta import LeanDeberta, is_deberta_v3
from consum_services.runtime.nli.pairs import TokenizedPair


class Classifier(Protocol):
    @property
    def max_tokens(self) -> int | None:
        """The longest sequence that the architecture can read."""

    def __call__(self, sequences: Sequence[TokenizedPair]) -> Tensor:
        """-> logits [sequences, labels]"""


class StockClassifier:
    def __init__(self, weights: Weights) -> None:
        # Imported here: it takes seconds, and the default models do without it.
        from transformers import AutoModelForSequenceClassification

        config = weights.checkpoint.config
        model, report = AutoModelForSequenceClassification.from_pretrained(
            weights.checkpoint.folder, dtype=weights.dtype, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError("it is not a trained sequence classifier")
        self._model = model.to(weights.device)
        self._device = weights.device
        self._pad_id = config.pad_token_id or 0
        self._has_token_types = getattr(config, "type_vocab_size", 0) > 1
        self.max_tokens: int | None = getattr(config, "max_position_embeddings", None)
        if self.max_tokens and "roberta" in config.model_type:
            self.max_tokens -= self._pad_id + 1  # Its positions start after the padding index.

    def __call__(self, sequences: Sequence[TokenizedPair]) -> Tensor:
        def padded(rows: list[list[int]], value: int = 0) -> Tensor:
            tensors = [torch.tensor(row) for row in rows]
            return pad_sequence(tensors, batch_first=True, padding_value=value).to(self._device)

        inputs = {
            "input_ids": padded([pair.ids for pair in sequences], self._pad_id),
            "attention_mask": padded([[1] * len(pair) for pair in sequences]),
        }
        if self._has_token_types:
            inputs["token_type_ids"] = padded([pair.type_ids for pair in sequences])
        logits: Tensor = self._model(**inputs).logits
        return logits


def load_classifier(weights: Weights) -> Classifier:
    lean = is_deberta_v3(weights.checkpoint.config)
    return LeanDeberta(weights) if lean else StockClassifier(weights)
