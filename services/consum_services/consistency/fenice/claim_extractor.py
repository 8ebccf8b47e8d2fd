"""FENICE's claim extractor: a sequence-to-sequence model that rewrites a summary as claims."""

from functools import partial, wraps
from typing import Any

import torch

from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.stock import load_stock
from consum_services.runtime.models.worker import Worker


class ClaimExtractor:
    def __init__(self, weights: Weights, worker: Worker) -> None:
        # Imported here: they take seconds, and only `paper` extracts claims.
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self._model = load_stock(AutoModelForSeq2SeqLM, weights)
        self._tokenizer = weights.checkpoint.tokenizer()
        self._stock_tokenizer = AutoTokenizer.from_pretrained(weights.checkpoint.folder)
        # `generate` loops in the caller's thread, and each pass is one short step on the worker.
        for module in (self._model, self._model.get_encoder()):
            module.forward = _on_worker(module.forward, worker)

    @torch.inference_mode()
    def extract(self, summary: str) -> tuple[str, bool]:
        """With the checkpoint's own generation settings. -> its text, and whether it was cut"""
        ids = torch.tensor([self._tokenizer.encode(summary).ids], device=self._model.device)
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        written = self._model.generate(**inputs, do_sample=False)[0].tolist()
        text = self._stock_tokenizer.decode(
            written, skip_special_tokens=True, clean_up_tokenization_spaces=True
        )
        return str(text), self._model.generation_config.eos_token_id not in written[1:]


def _on_worker(forward: Any, worker: Worker) -> Any:
    @wraps(forward)
    def step(*arguments: Any, **options: Any) -> Any:
        return worker.run(partial(forward, *arguments, **options))

    return step
