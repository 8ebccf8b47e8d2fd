"""One article's cells of the table. Choosing comes first, and is never given the gold summary."""

import time
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from consum_core import selection
from consum_core.text.sentences import split_sentences
from consum_core.wire.errors import InvalidRequest
from consum_lab.evaluation import columns, systems
from consum_lab.evaluation.columns import Column
from consum_lab.evaluation.plan import Plan
from consum_lab.evaluation.systems import Reranking, Served, System
from consum_lab.runs.measuring import Clients, Measurer
from consum_lab.runs.store import Score, Texts

POOL = "pool"


class Pick(NamedTuple):
    text: str
    seconds: float


class Assessment(NamedTuple):
    summaries: dict[str, str]
    """By row. The Oracle has none, since it picks anew for each column."""
    cells: dict[tuple[str, str], float]
    """By row and column."""


def assess(fields: Mapping[str, Any], plan: Plan, measurer: Measurer) -> Assessment:
    document, gold = fields["document"], fields["gold"]
    own = {kind: fields[kind] for kind in ("candidates", "references") if kind in fields}
    if not any(map(str.isalnum, document)):
        raise InvalidRequest("has no letter or digit in its document column")
    if set(own.get("references", ())) == {gold}:
        raise InvalidRequest("has its gold summary as its only pseudo-reference")

    chooser = _Chooser(document, own, plan, measurer)
    picks = {s.label: chooser.pick(s) for s in plan.measured_systems if s != systems.ORACLE}
    pool = chooser.pool.texts if systems.ORACLE in plan.systems else []

    cells: dict[tuple[str, str], float] = {}
    for column in plan.chosen_columns:
        if column == columns.SECONDS:
            cells |= {(row, column.name): pick.seconds for row, pick in picks.items()}
            continue
        texts = [*(pick.text for pick in picks.values()), *pool]
        values = _measure(column, texts, document, gold, measurer)
        cells |= {(row, column.name): column.scale * values[p.text] for row, p in picks.items()}
        if pool and column.direction:
            best = (max if column.direction > 0 else min)(values[text] for text in pool)
            cells[systems.ORACLE.label, column.name] = column.scale * best
    return Assessment({row: pick.text for row, pick in picks.items()}, cells)


def measurement_name(column: Column, clients: Clients) -> str:
    judged = column == columns.UNSUPPORTED and clients.judge
    return f"{column.metric}/{column.against}" + (f"/{clients.judge_name}" if judged else "")


def _measure(
    column: Column, texts: list[str], document: str, gold: str, measurer: Measurer
) -> dict[str, float]:
    if column == columns.COPIED:
        article_pairs = set(columns.word_pairs(document))
        return {text: columns.copy_rate(text, article_pairs) for text in texts}
    if not column.metric:
        return {text: len(text.split()) for text in texts}
    name = measurement_name(column, measurer.clients)
    if column == columns.UNSUPPORTED:
        judged = measurer.scored(name, "support", texts, measurer.clients.judge, document=document)
        return {text: score.verdict != "supported" for text, score in judged.items()}
    sent = {text: " ".join(text.split()) if column.name == "RL" else text for text in texts}
    context: dict[str, Any] = {"references": [gold]}
    if column.against == "document":
        context = {"document": document}
    scores = measurer.scored(name, column.metric, list(sent.values()), **context)
    numbers = selection.numeric([scores[sent[text]].score for text in texts])
    return dict(zip(texts, numbers, strict=True))


class _Chooser:
    def __init__(
        self, document: str, own: dict[str, list[str]], plan: Plan, measurer: Measurer
    ) -> None:
        self._document = document
        self._own = own
        self._plan = plan
        self._measurer = measurer
        self._generation: dict[str, Any] = {"generator": plan.generator, "seed": plan.seed}

    @cached_property
    def pool(self) -> Texts:
        if "candidates" in self._own:
            return Texts(self._own["candidates"], seconds=0)
        size = self._plan.num_candidates
        return self._measurer.generated(POOL, **self._generation, num_candidates=size)

    def pick(self, system: System) -> Pick:
        if isinstance(system, Reranking):
            return self._rerank(system)
        if system == systems.LEAD:
            started = time.perf_counter()
            lead = " ".join(sentence.text for sentence in split_sentences(self._document)[:3])
            return Pick(lead, round(time.perf_counter() - started, 2))
        if isinstance(system, Served):
            name = "/own ".join([f"row {system.label}", *self._own])
            made = self._measurer.served(name, self._generation | system.options, self._own)
        elif system == systems.BEAM:
            made = self._measurer.generated("row beam-4", generator="bart_beam", num_candidates=1)
        else:
            made = self.pool
        return Pick(made.texts[0], made.seconds)

    def _rerank(self, system: Reranking) -> Pick:
        texts, seconds = self.pool.texts, self.pool.seconds
        consensus = consistency = [0.0] * len(texts)
        if system.weight > 0:
            consensus, spent_s = _z_scores(texts, self._consensus(system.references))
            seconds += spent_s
        if system.weight < 1:
            name, metric = f"{system.metric}/document", system.metric
            scores = self._measurer.scored(name, metric, texts, document=self._document)
            consistency, spent_s = _z_scores(texts, scores)
            seconds += spent_s
        pairs = zip(consensus, consistency, strict=True)
        finals = [selection.final_score(*pair, system.weight) for pair in pairs]
        return Pick(texts[selection.ranking(finals)[0]], seconds)

    def _consensus(self, kind: systems.References) -> dict[str, Score]:
        texts, measurer = self.pool.texts, self._measurer
        if kind == "self":
            return measurer.scored("menli/candidates", "menli", texts, references=texts)
        if own := self._own.get("references"):
            return measurer.scored("menli/own references", "menli", texts, references=own)
        options = self._generation | {"num_references": self._plan.num_references}
        return measurer.sampled_consensus("menli/sampled", texts, **options)


def _z_scores(texts: list[str], scores: Mapping[str, Score]) -> tuple[list[float], float]:
    """As published, with no floor. -> the z-scores, and the seconds that scoring took"""
    numbers = selection.numeric([scores[text].score for text in texts])
    z_scores = selection.z_scores(numbers, sd_floor=0)
    return z_scores, sum(score.seconds for score in scores.values())
