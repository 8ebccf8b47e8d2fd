"""Asks the NLI model about each statement: cheaply first, and again only while it is unsure.

The model often answers "neutral" because a premise holds too little, or too much. It seldom
answers "entailment" by chance, so a statement keeps the best answer that any premise gets.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from consum_core.text.grammar import clauses
from consum_services.consistency.support.retrieval import Passage, SourceIndex
from consum_services.runtime.nli.engine import Judgement, Pair

SURE = 0.97
REFUTED = 0.9
NEAR_WORDS = 90
WIDE_WORDS = 230

Judge = Callable[[Sequence[Pair]], list[Judgement]]
_Questions = list[tuple[Passage, str]]


class Finding(NamedTuple):
    entailment: float
    """The best that any premise got."""
    first: Judgement
    """Against the statement's core sentences."""
    evidence: Passage
    truncated: bool
    is_amended: bool = False
    """Whether a later correction or exception, read alone, contradicts the statement."""


def judge_statements(
    statements: Iterable[str], index: SourceIndex, judge: Judge
) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    answers: dict[Pair, Judgement] = {}
    unsure = list(dict.fromkeys(statements))
    amendments = {s: index.amendments(index.core(s)[0]) for s in unsure}
    for view in (_core, _near, _by_clause, _wide):
        # True clauses can make a false sentence, so they do not get to overrule a contradiction.
        asked = {
            s: view(s, index)
            for s in unsure
            if view is not _by_clause or findings[s].first.contradiction <= REFUTED
        }
        pairs = {s: [(index.text(passage), part) for passage, part in asked[s]] for s in asked}
        new = [pair for statement in pairs for pair in pairs[statement] if pair not in answers]
        answers.update(zip(new, judge(new), strict=True))
        for statement, questions in asked.items():
            if judgements := [answers[pair] for pair in pairs[statement]]:
                findings[statement] = _updated(findings.get(statement), questions, judgements)
        # More text around a correction only hides it.
        unsure = [s for s in unsure if findings[s].entailment < SURE and not amendments[s]]
    checks = [(s, unit) for s in findings for unit in amendments[s]]
    against = judge([(index.units[unit].text, statement) for statement, unit in checks])
    for (statement, _), answer in zip(checks, against, strict=True):
        if answer.contradiction > REFUTED:
            findings[statement] = findings[statement]._replace(is_amended=True)
    return findings


def wide_passage(statement: str, index: SourceIndex) -> Passage:
    # A document's first sentence often names what the rest is about.
    return index.passage(statement, WIDE_WORDS, lead_bonus=1)


def _updated(known: Finding | None, questions: _Questions, answers: list[Judgement]) -> Finding:
    entailment = min(answer.entailment for answer in answers)
    truncated = any(answer.truncated for answer in answers)
    if known is None:
        return Finding(entailment, answers[0], questions[0][0], truncated)
    known = known._replace(truncated=known.truncated or truncated)
    if known.first.entailment < 0.5 < entailment and entailment > known.entailment:
        # The core alone did not convince, so show what did.
        leading = (unit for passage, _ in questions for unit in passage[: 3 // len(questions) or 1])
        known = known._replace(evidence=tuple(dict.fromkeys(leading)))
    return known._replace(entailment=max(known.entailment, entailment))


def _core(statement: str, index: SourceIndex) -> _Questions:
    return [(index.core(statement), statement)]


def _near(statement: str, index: SourceIndex) -> _Questions:
    return [(index.passage(statement, NEAR_WORDS), statement)]


def _by_clause(statement: str, index: SourceIndex) -> _Questions:
    parts = clauses(statement)
    return [(index.core(part), part) for part in parts] if len(parts) > 1 else []


def _wide(statement: str, index: SourceIndex) -> _Questions:
    return [(wide_passage(statement, index), statement)]
