"""An instruction-tuned encoder-decoder, such as Flan-T5. Its passes are steps for the worker."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, GenerationConfig

from consum_lab.metrics.parts.packed import load_packed
from consum_services.runtime.models.layers import Weights


class Instructed:
    def __init__(self, weights: Weights) -> None:
        self._model = load_packed(AutoModelForSeq2SeqLM, weights)
        self._config = weights.checkpoint.config
        self._device = weights.device
        self.tokenizer = weights.checkpoint.tokenizer()

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def write(self, prompts: Sequence[str], beams: int, max_tokens: int) -> list[list[str]]:
        """-> each prompt's `beams` answers, the likeliest first"""
        search = GenerationConfig(
            num_beams=beams,
            num_return_sequences=beams,
            max_new_tokens=max_tokens,
            do_sample=False,
            **{"early_stopping": True} if beams > 1 else {},
        )
        written = self._model.generate(**self._inputs(prompts), generation_config=search)
        texts = [text.strip() for text in self.tokenizer.decode_batch(written.tolist())]
        return [texts[start : start + beams] for start in range(0, len(texts), beams)]

    def choose(self, prompt: str, options: list[int]) -> list[float]:
        """-> the probability of each of these tokens as the answer's first, summing to 1"""
        start = torch.tensor([[self._config.decoder_start_token_id]], device=self._device)
        output = self._model(**self._inputs([prompt]), decoder_input_ids=start, use_cache=False)
        shares: list[float] = output.logits[0, 0, options].double().softmax(dim=0).tolist()
        return shares

    def _inputs(self, prompts: Sequence[str]) -> dict[str, Tensor]:
        rows = [torch.tensor(self.tokenizer.encode(prompt).ids) for prompt in prompts]
        ids = pad_sequence(rows, batch_first=True, padding_value=self._config.pad_token_id)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        return {"input_ids": ids.to(self._device), "attention_mask": mask.to(self._device)}
