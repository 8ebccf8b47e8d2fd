"""`summac-zs`, after SummaC's zero-shot form (Laban et al., 2022). Scores run from -1 to 1."""

from collections.abc import Mapping
from typing import ClassVar

from consum_lab.metrics.parts.metric import MAX_TOKENS, Finding, StudyMetric
from consum_lab.metrics.parts.windows import sentences_of

MAX_SENTENCES = 100
MAX_DROPPED_CHARS = 10


class SummacZs(StudyMetric):
    models: ClassVar[Mapping[str, str]] = {"nli": "summac_zs_model"}
    document_passes = 2

    def assess(self, claims: list[str], document: str) -> list[Finding]:
        sentences = [text for text in sentences_of(document) if len(text) > MAX_DROPPED_CHARS]
        premises, was_cut = sentences[:MAX_SENTENCES], len(sentences) > MAX_SENTENCES
        if not premises:
            return [Finding([]) for _ in claims]
        self.check_work(1, sum(len(text) + len(claim) for claim in claims for text in premises))
        findings = []
        with self.borrow_nli() as nli:
            for claim in claims:
                judged = nli.judge([(premise, claim) for premise in premises], MAX_TOKENS)
                entailed = max(pair.entailment for pair in judged)
                denied = max(pair.contradiction for pair in judged)
                truncated = was_cut or any(pair.truncated for pair in judged)
                findings.append(Finding([entailed - denied], truncated))
        return findings
