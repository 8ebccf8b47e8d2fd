"""Any other NLI model as a judge. It reads no context, and names no wrong words."""

from collections.abc import Sequence

from consum_core.text.claims import extract_claims
from consum_core.wire.source import lines
from consum_services.consistency.support.judging import Finding, Question
from consum_services.consistency.support.passages import SourceIndex
from consum_services.runtime.nli.engine import NliEngine

MAX_TOKENS = 2048


class UntrainedJudge:
    def __init__(self, nli: NliEngine) -> None:
        self._nli = nli
        self.tokenizer = nli.tokenizer

    def __call__(self, index: SourceIndex, questions: Sequence[Question]) -> list[Finding]:
        pairs = [(_premise(index, question), question.claim) for question in questions]
        return [
            Finding(
                answer.entailment,
                is_contradicted=answer.contradiction > answer.neutral,
                is_filler=not extract_claims("# " * question.is_heading + question.claim),
                truncated=answer.truncated,
            )
            for question, answer in zip(questions, self._nli.judge(pairs, MAX_TOKENS), strict=True)
        ]


def _premise(index: SourceIndex, question: Question) -> str:
    """The evidence, and the sentences on either side of it."""
    allowed = {unit for passage in question.premise for unit in index.passages[passage].units}
    evidence = index.evidence(question.claim, question.premise) or [min(allowed)]
    near = {unit + step for unit in evidence for step in (-1, 0, 1)}
    return " ".join(lines(index.units[unit] for unit in sorted(near & allowed)))
