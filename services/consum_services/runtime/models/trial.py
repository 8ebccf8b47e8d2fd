"""Compares a faster way to run a model with its plain path in float32, on the same device."""

import gc
import logging
import math
from collections.abc import Callable

import torch
from torch import Tensor

from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.decoding.search import ShortlistSearch, Tokens
from consum_services.runtime.job import Cancelled
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.deberta import LeanDeberta, is_deberta_v3
from consum_services.runtime.nli.pairs import PairTemplate

logger = logging.getLogger("consum")
Exercise = Callable[[Weights, Worker], Tensor]
TOLERANCE = {torch.float32: 0.002, torch.bfloat16: 0.05, torch.float16: 0.05}
"""The largest error, as a share of the range of the plain path's outputs."""
# Longer than the kernel's blocks of 64 tokens.
_SOURCE = (
    "The council closed the Alder Street bridge on Monday, after inspectors found rust in two of "
    "its six cables. Repairs will cost £1.2 million and should end in October. Until then, buses "
    "will cross at Mill Lane, which adds ten minutes to each journey. Shopkeepers on the east bank "
    "said that trade had already fallen by a third, and asked for their rates to be waived."
)
_CLAIMS = ("The bridge is shut.", "All six cables are sound.", "A ferry will carry the shoppers.")
_STEPS, _ROWS = 7, 3


def exercise_for(checkpoint: Checkpoint) -> Exercise | None:
    """None for an architecture that has no fast path."""
    config = checkpoint.config
    if is_deberta_v3(config) and checkpoint.has_tensor("classifier.weight"):
        return _classify
    is_classifier = checkpoint.has_tensor("classification_head.dense.weight")
    return _decode if config.model_type == "bart" and not is_classifier else None


class Trial:
    """Each way is tried once, on a copy of the model that is then dropped."""

    def __init__(self, exercise: Exercise, plain: Weights, worker: Worker) -> None:
        self._exercise, self._worker = exercise, worker
        self._expected = self._outputs(plain)

    def error_of(self, weights: Weights) -> float:
        found, expected = self._outputs(weights), self._expected
        if found.shape != expected.shape:
            return math.inf
        return float((found - expected).abs().max() / (expected.max() - expected.min()))

    def fault_of(self, weights: Weights, name: str) -> str | None:
        """In a word, for a signature. The log has more."""
        try:
            error = self.error_of(weights)
        except Cancelled:
            raise
        except Exception as failure:
            fault, detail = "fails", f"{type(failure).__name__}: {str(failure).strip()[:300]}"
        else:
            if error <= TOLERANCE[weights.dtype]:
                logger.info("%s runs as %s, off by %.2g.", weights.checkpoint.name, name, error)
                return None
            fault, detail = "differs", f"by {error:.2g} of the plain outputs' range"
        self._free()
        logger.warning(
            "%s does not run as %s: it %s (%s).", weights.checkpoint.name, name, fault, detail
        )
        return fault

    def _outputs(self, weights: Weights) -> Tensor:
        outputs = self._exercise(weights, self._worker)
        self._free()
        return outputs

    def _free(self) -> None:
        """On the worker, since freeing memory would spoil a graph that is being captured."""
        self._worker.submit(gc.collect).result()
        self._worker.submit(torch.cuda.empty_cache).result()


def _classify(weights: Weights, worker: Worker) -> Tensor:
    """-> the logits of pairs of several lengths"""
    tokenizer = weights.checkpoint.tokenizer()
    template = PairTemplate(tokenizer)
    source, *claims = tokenizer.encode_batch([_SOURCE, *_CLAIMS], add_special_tokens=False)
    pairs = [template.fill(source.ids, claim.ids, 130) for claim in claims]
    pairs.append(template.fill(claims[0].ids, claims[1].ids, 130))
    return worker.run(lambda: LeanDeberta(weights)(pairs).float().cpu())


def _decode(weights: Weights, worker: Worker) -> Tensor:
    """-> the highest log probabilities at each step of a scripted search"""
    engine = worker.run(lambda: DecodingEngine(weights, min_length=0, max_length=_STEPS + 1))
    source = engine.tokenizer.encode(_SOURCE).ids
    search = _Copying(engine.rules.decoder_start_token_id, source)
    engine.decode(source, [search], engine.rules, worker)
    scores = torch.cat(search.seen)
    return scores[scores != -math.inf]


class _Copying(ShortlistSearch):
    """Copies the source whatever the scores are, and forks into rows that skip some of it."""

    depth, width = 8, _ROWS

    def __init__(self, start: int, source: list[int]) -> None:
        self._source = source
        self.running: list[Tokens] = [(start,)]
        self.results: list[Tokens] = []
        self.seen: list[Tensor] = []

    def advance(self, log_probs: Tensor) -> None:
        self.choose(*log_probs.topk(self.depth))

    def choose(self, scores: Tensor, tokens: Tensor) -> None:
        step = len(self.seen)
        self.seen.append(scores.to("cpu", copy=True))
        parents = [*self.running, self.running[0]][: min(max(1, step), _ROWS)]
        extended = ((*parent, self._source[step + row]) for row, parent in enumerate(parents))
        self.running = list(dict.fromkeys(extended))
