"""Diverse beam search (Vijayakumar et al., 2018). With one group it is plain beam search.

It gives the tokens of transformers 4.56, the last release to have it, with early stopping.
"""

from collections import Counter
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from torch import Tensor

from consum_services.runtime.decoding.search import Rules, ShortlistSearch, Tokens


class Beam(NamedTuple):
    score: float
    tokens: Tokens


@dataclass
class Group:
    running: list[Beam]
    finished: list[Beam] = field(default_factory=list)


_score = attrgetter("score")


class BeamSearch(ShortlistSearch):
    def __init__(
        self, rules: Rules, groups: int, group_size: int, penalty: float = 0, opening: Tokens = ()
    ) -> None:
        self._rules = rules
        self._group_size = group_size
        self._penalty = penalty
        first = Beam(0, (rules.decoder_start_token_id, *opening))
        self._groups = [Group([first]) for _ in range(groups)]
        self.width = groups * group_size
        # Other groups penalise fewer than `width` tokens, so no later one can reach the top 2k.
        self.depth = self.width + group_size

    @property
    def running(self) -> list[Tokens]:
        return list(dict.fromkeys(beam.tokens for group in self._groups for beam in group.running))

    @property
    def results(self) -> list[Tokens]:
        """Best first across groups, the later one winning a tie. Duplicates stay."""
        finished = [beam for group in self._groups for beam in group.finished]
        finished.reverse()
        return [beam.tokens for beam in sorted(finished, key=_score, reverse=True)]

    def advance(self, log_probs: Tensor) -> None:
        self.choose(*log_probs.topk(min(self.depth, log_probs.shape[1])))

    def choose(self, scores: Tensor, tokens: Tensor) -> None:
        running = self.running
        top_scores, top_tokens = scores.cpu().numpy(), tokens.tolist()
        is_forced = self._rules.forced_token(len(running[0])) is not None
        penalty = 0 if is_forced else self._penalty
        chosen: Counter[int] = Counter()
        for group in self._groups:
            extensions: list[tuple[float, Tokens, int]] = []
            for beam in group.running:
                row = running.index(beam.tokens)
                # float32 throughout, so that near-ties fall as they do in the reference.
                counts = np.array([chosen[token] for token in top_tokens[row]], np.float32)
                totals = (top_scores[row] - penalty * counts + np.float32(beam.score)).tolist()
                extensions += [
                    (total, beam.tokens, token)
                    for total, token in zip(totals, top_tokens[row], strict=True)
                    if total > -np.inf
                ]
            self._extend(group, sorted(extensions, key=lambda extension: -extension[0]))
            chosen.update(beam.tokens[-1] for beam in group.running)
            if len(group.finished) == self._group_size:
                group.running = []

    def _extend(self, group: Group, best_first: list[tuple[float, Tokens, int]]) -> None:
        group.running = []
        for rank, (score, parent, token) in enumerate(best_first):
            if token != self._rules.eos_token_id:
                group.running.append(Beam(score, (*parent, token)))
                if len(group.running) == self._group_size:
                    return
            elif rank < self._group_size:
                normalised = score / len(parent) ** self._rules.length_penalty
                self._offer(group.finished, Beam(normalised, (*parent, token)))

    def _offer(self, finished: list[Beam], beam: Beam) -> None:
        if len(finished) == self._group_size:
            worst = min(finished, key=_score)
            if beam.score <= worst.score:
                return
            finished.remove(worst)
        finished.append(beam)
