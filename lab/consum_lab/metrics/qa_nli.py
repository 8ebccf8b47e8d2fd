"""`qa-nli`, after Q² (Honovich et al., 2021): validated questions, with answers compared by NLI."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import ClassVar

from consum_lab.metrics.parts.metric import MAX_TOKENS, Finding
from consum_lab.metrics.parts.questions import (
    Probe,
    QuestionMetric,
    answer_f1,
)
from consum_lab.metrics.parts.reader import Answer
from consum_lab.metrics.parts.windows import best_windows
from consum_services.runtime.nli.engine import Judgement, NliEngine

BEAMS = 4
"""Further questions for a fact whose greedy one is not valid."""
MIN_PROBABILITY = 0.1
"""The reader can't abstain, so a span that is less likely counts as no answer."""
_PERSONAL = re.compile(r"\b(?:I|[Yy]our?|[Mm]y)\b")


class QaNli(QuestionMetric):
    models: ClassVar[Mapping[str, str]] = {**QuestionMetric.models, "nli": "qa_nli_model"}

    def assess(self, claims: list[str], document: str) -> list[Finding]:
        facts = self.facts(claims, document)
        valid = self._first_valid(self.ask(facts))
        left = {c: [fact for fact in own if (c, fact) not in valid] for c, own in facts.items()}
        valid |= self._first_valid(self.ask(left, BEAMS))
        answers = self.answer((probe.question for probe in valid.values()), document)

        probes = {c: [valid[c, fact] for fact in facts[c] if (c, fact) in valid] for c in claims}
        unasked = [claim for claim in claims if not probes[claim]]
        with self.borrow_nli() as nli:
            whole = best_windows(nli, document, unasked) if unasked else []
            findings = {
                claim: Finding([_by_label(best, neutral=0.5)], best.truncated)
                for claim, best in zip(unasked, whole, strict=True)
            }
            return [findings.get(c) or _compare(probes[c], answers, nli) for c in claims]

    def _first_valid(self, probes: list[Probe]) -> dict[tuple[str, str], Probe]:
        """By claim and fact. A valid question is impersonal, and the claim answers it rightly."""
        valid: dict[tuple[str, str], Probe] = {}
        impersonal = (probe for probe in probes if not _PERSONAL.search(probe.question))
        for (claim, fact), tried in groupby(impersonal, key=lambda probe: probe[:2]):
            for probe in tried:
                [answer] = self.answer([probe.question], claim).values()
                if answer_f1(answer.text, fact) == 1:
                    valid[claim, fact] = probe
                    break
        return valid


def _compare(probes: list[Probe], answers: Mapping[str, Answer], nli: NliEngine) -> Finding:
    scores, truncated = [], False
    for _, fact, question in probes:
        answer = answers[question]
        truncated |= answer.truncated
        if answer.probability < MIN_PROBABILITY:
            scores.append(0.0)
        elif (f1 := answer_f1(answer.text, fact)) == 1:
            scores.append(1.0)
        else:
            [judged] = nli.judge(
                [(f"{question} {answer.text}.", f"{question} {fact}.")], MAX_TOKENS
            )
            scores.append(_by_label(judged, neutral=f1))
            truncated |= judged.truncated
    return Finding(scores, truncated)


def _by_label(judged: Judgement, neutral: float) -> float:
    if judged.neutral >= max(judged.entailment, judged.contradiction):
        return neutral
    return float(judged.entailment > judged.contradiction)
