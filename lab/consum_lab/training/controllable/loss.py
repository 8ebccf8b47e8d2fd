"""Cross-entropy, and a contrastive loss that draws a summary towards its own template's input."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from consum_lab.training.controllable.examples import Lesson


def losses(bart: Any, lessons: Sequence[Lesson], temperature: float) -> tuple[Tensor, Tensor]:
    """-> cross-entropy per token, and the contrastive loss per lesson that has a negative"""
    start = bart.config.decoder_start_token_id
    source, source_mask = _padded([lesson.source for lesson in lessons], bart)
    shifted, target_mask = _padded([[start, *lesson.target[:-1]] for lesson in lessons], bart)
    target, _ = _padded([lesson.target for lesson in lessons], bart)
    states = bart.model(source, source_mask, decoder_input_ids=shifted, use_cache=False)
    logits = bart.lm_head(states.last_hidden_state[target_mask]).float() + bart.final_logits_bias
    cross_entropy = F.cross_entropy(logits, target[target_mask])

    negatives = {i: lesson.negative for i, lesson in enumerate(lessons) if lesson.negative}
    if not negatives:
        return cross_entropy, cross_entropy.new_zeros(())
    rows = list(negatives)
    negative, negative_mask = _padded(list(negatives.values()), bart)
    inputs = [
        _pooled(states.encoder_last_hidden_state, source_mask)[rows],
        _pooled(bart.model.encoder(negative, negative_mask).last_hidden_state, negative_mask),
    ]
    summary = _pooled(states.last_hidden_state, target_mask)[rows]
    cosines = F.cosine_similarity(torch.stack(inputs), summary, dim=-1)
    return cross_entropy, -(cosines / temperature).log_softmax(dim=0)[0].mean()


def _padded(rows: list[list[int]], bart: Any) -> tuple[Tensor, Tensor]:
    """-> tokens, and where they are not padding"""
    pad = bart.config.pad_token_id
    tensors = [torch.tensor(row, device=bart.device) for row in rows]
    tokens = pad_sequence(tensors, batch_first=True, padding_value=pad)
    return tokens, tokens != pad


def _pooled(states: Tensor, mask: Tensor) -> Tensor:
    return (states.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
