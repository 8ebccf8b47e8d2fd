"""Epsilon sampling (Hewitt et al., 2022) for vLLM. This file needs only torch and vLLM.

Load it with `--logits-processors consum_services.generator.vllm_epsilon:EpsilonLogitsProcessor`.
A request turns it on with `"vllm_xargs": {"epsilon": 0.1}`. As in transformers, the cutoff comes
after temperature, top-k and top-p. vLLM runs plugins before all three, so a request gives the last
two here, as `epsilon_top_k` and `epsilon_top_p`, and turns vLLM's own off.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from vllm.v1.worker.gpu.sample.logits_processor import LogitsProcessor


class Cutoff(NamedTuple):
    epsilon: float
    temperature: float
    top_k: int
    top_p: float


_OFF = Cutoff(epsilon=0, temperature=1, top_k=1, top_p=1)


class EpsilonLogitsProcessor(LogitsProcessor):  # type: ignore[misc]
    def __init__(self, vllm_config: Any, req_states: Any) -> None:
        self._vocabulary = req_states.vocab_size
        self._cutoffs = [_OFF] * req_states.max_num_reqs
        self._on_device = torch.tensor(self._cutoffs, dtype=torch.float32, device=req_states.device)

    @classmethod
    def validate_params(cls, sampling_params: Any) -> None:
        _read_cutoff(sampling_params)

    def add_request(self, req_idx: int, sampling_params: Any) -> bool:
        cutoff = _read_cutoff(sampling_params)
        top_k = min(cutoff.top_k or self._vocabulary, self._vocabulary)
        self._cutoffs[req_idx] = cutoff._replace(top_k=top_k)
        return cutoff is not _OFF

    def apply_staged_writes(self) -> None:
        self._on_device.copy_(torch.tensor(self._cutoffs), non_blocking=True)

    def apply(self, logits: Tensor, ctx: Any) -> Tensor:
        """[rows, vocabulary], of every request in the batch. Nothing here waits for the device."""
        in_batch = [self._cutoffs[slot] for slot in ctx.idx_mapping_np]
        width = max((cutoff.top_k for cutoff in in_batch if cutoff.epsilon), default=0)
        if not width:
            return logits
        # [rows, 1] each
        epsilon, temperature, top_k, top_p = self._on_device[ctx.expanded_idx_mapping].split(1, 1)
        best = logits.topk(min(width, logits.shape[1])).values
        ranks = torch.arange(best.shape[1], device=logits.device)
        probs = (best / temperature).masked_fill(ranks >= top_k, -torch.inf).softmax(dim=1)
        probs *= (probs.cumsum(dim=1) - probs < top_p) | (top_p == 1)
        kept = (probs >= epsilon * probs.sum(dim=1, keepdim=True)).sum(dim=1, keepdim=True)
        lowest_kept = best.gather(1, (kept - 1).clamp(min=0))
        return logits.masked_fill_((logits < lowest_kept) & (epsilon > 0), -torch.inf)


def _read_cutoff(sampling_params: Any) -> Cutoff:
    """ConSUM's client finds this plugin by the message for a bad `epsilon`."""
    given = sampling_params.extra_args or {}
    if "epsilon" not in given:
        return _OFF
    epsilon = given["epsilon"]
    top_k, top_p = given.get("epsilon_top_k", 0), given.get("epsilon_top_p", 1)
    if not (isinstance(epsilon, int | float) and 0 < epsilon < 1):
        raise ValueError("epsilon must be a number above 0 and below 1")
    if not (isinstance(top_k, int) and top_k >= 0):
        raise ValueError("epsilon_top_k must be a whole number, 0 or more")
    if not (isinstance(top_p, int | float) and 0 < top_p <= 1):
        raise ValueError("epsilon_top_p must be a number above 0 and at most 1")
    # Greedy decoding takes the best token, which is always kept.
    temperature = sampling_params.temperature
    return Cutoff(epsilon, temperature, top_k, top_p) if temperature else _OFF
