"""What FENICE and FIZZ share: judging claims against passages, and keeping each one's best."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from consum_core.settings.limits import CHARS_PER_TOKEN
from consum_core.text.sentences import Sentence
from consum_core.wire.api import Claim, ClaimVerdict, Evidence, MetricResult
from consum_services.consistency.work import check_work
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.nli.engine import Judgement, Pair

_SPECIAL_TOKENS = 3


class Statement(NamedTuple):
    """A claim that is yet to be judged, and where it stands in its summary."""

    text: str
    span: tuple[int, int] | None

    @classmethod
    def found_in(cls, summary: str, text: str) -> "Statement":
        start = summary.find(text)
        return cls(text, (start, start + len(text)) if start >= 0 else None)


class Premise(NamedTuple):
    text: str
    span: tuple[int, int] | None
    """None for the whole document."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Premise":
        text = " ".join(sentence.text for sentence in sentences)
        return cls(text, (sentences[0].start, sentences[-1].end))


class Alignment(NamedTuple):
    score: float
    position: int
    """Of the best premise among those that were tried."""
    premise: Premise
    judgement: Judgement
    truncated: bool
    """Whether any premise that was tried, or the claim, was cut."""

    @property
    def verdict(self) -> ClaimVerdict:
        if entails(self.judgement):
            return "supported"
        conflicts = self.judgement.contradiction > self.judgement.neutral
        return "contradicted" if conflicts else "not_mentioned"

    def or_better(self, later: "Alignment") -> "Alignment":
        best = later if later.score > self.score else self
        return best._replace(truncated=self.truncated or later.truncated)


@dataclass(frozen=True)
class Aligner:
    runtime: Runtime
    model_setting: str
    formula: Callable[[Judgement], float]

    def align(
        self, premises: Mapping[str, Sequence[Premise]], max_tokens: int
    ) -> dict[str, Alignment]:
        """Each claim's best among its `premises`, the earliest on a tie."""
        pairs = ((premise.text, claim) for claim, tried in premises.items() for premise in tried)
        judged = self.judge(pairs, max_tokens)
        return {
            claim: self._best(tried, [judged[premise.text, claim] for premise in tried])
            for claim, tried in premises.items()
        }

    def judge(self, pairs: Iterable[Pair], max_tokens: int) -> dict[Pair, Judgement]:
        wanted, tokens = [], 0.0
        for pair in pairs:
            wanted.append(pair)
            tokens += min(sum(map(len, pair)) / CHARS_PER_TOKEN + _SPECIAL_TOKENS, max_tokens)
            check_work(self.runtime.settings, tokens)
        judgements = self.runtime.nli(self.model_setting).judge(wanted, max_tokens)
        return dict(zip(wanted, judgements, strict=True))

    def _best(self, premises: Sequence[Premise], judgements: list[Judgement]) -> Alignment:
        scores = [self.formula(judgement) for judgement in judgements]
        best = scores.index(max(scores))
        truncated = any(judgement.truncated for judgement in judgements)
        return Alignment(scores[best], best, premises[best], judgements[best], truncated)


def entails(pair: Judgement) -> bool:
    return pair.entailment > max(pair.neutral, pair.contradiction)


def own_statements(summaries: Sequence[str], claims: list[list[str]]) -> list[list[Statement]]:
    return [
        [Statement.found_in(summary, text) for text in texts]
        for summary, texts in zip(summaries, claims, strict=True)
    ]


def without_repeats(statements: Iterable[Statement]) -> list[Statement]:
    first: dict[str, Statement] = {}
    for statement in statements:
        first.setdefault(statement.text, statement)
    return list(first.values())


def distinct_texts(statements: Iterable[Iterable[Statement]]) -> list[str]:
    """A claim that several summaries make is judged once."""
    return list(dict.fromkeys(statement.text for summary in statements for statement in summary))


def summary_result(
    statements: Sequence[Statement],
    aligned: Mapping[str, Alignment],
    document: str,
    combine: Callable[[list[float]], float],
) -> MetricResult:
    """It has no verdict: a summary's comes only from `support`."""
    claims = []
    for text, span in statements:
        alignment = aligned[text]
        passage = alignment.premise.span
        evidence = [Evidence(text=document[slice(*passage)], span=passage)] if passage else []
        score, verdict = alignment.score, alignment.verdict
        claims.append(Claim(text=text, span=span, score=score, verdict=verdict, evidence=evidence))
    return MetricResult(
        score=combine([claim.score for claim in claims]),
        claims=claims,
        truncated=any(aligned[text].truncated for text, _ in statements),
    )
