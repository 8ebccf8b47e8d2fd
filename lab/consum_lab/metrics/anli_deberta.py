"""`anli-deberta`, after ANLI (Nie et al., 2020): entailment of the summary by the best window."""

from collections.abc import Mapping
from typing import ClassVar

from consum_lab.metrics.parts.metric import Finding, StudyMetric
from consum_lab.metrics.parts.windows import best_windows


class AnliDeberta(StudyMetric):
    models: ClassVar[Mapping[str, str]] = {"nli": "anli_deberta_model"}
    reads_whole_summary = True
    document_passes = 1.2

    def assess(self, claims: list[str], document: str) -> list[Finding]:
        with self.borrow_nli() as nli:
            judged = best_windows(nli, document, claims)
        return [Finding([best.entailment], best.truncated) for best in judged]
