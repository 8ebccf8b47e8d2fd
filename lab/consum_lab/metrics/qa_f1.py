"""`qa-f1`, after FEQA (Durmus et al., 2020): whether the document gives the claim's answers."""

from consum_lab.metrics.parts.metric import Finding
from consum_lab.metrics.parts.questions import QuestionMetric, answer_f1


class QaF1(QuestionMetric):
    def assess(self, claims: list[str], document: str) -> list[Finding]:
        probes = self.ask(self.facts(claims, document))
        answers = self.answer((probe.question for probe in probes), document)
        scores: dict[str, list[float]] = {claim: [] for claim in claims}
        for claim, fact, question in probes:
            scores[claim].append(answer_f1(answers[question].text, fact))
        cut = {probe.claim for probe in probes if answers[probe.question].truncated}
        return [Finding(scores[claim], claim in cut) for claim in claims]
