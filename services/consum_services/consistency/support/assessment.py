"""Gathers what the model and the wording say of each claim, before any weight or threshold."""

from collections.abc import Sequence
from typing import NamedTuple

from consum_core.text.grammar import without_frame
from consum_core.text.sentences import Sentence, split_long
from consum_core.text.words import plain
from consum_services.consistency.support.conflicts import Conflict, find_conflict
from consum_services.consistency.support.judging import (
    REFUTED,
    Finding,
    Judge,
    judge_statements,
    wide_passage,
)
from consum_services.consistency.support.pronouns import readings
from consum_services.consistency.support.retrieval import SourceIndex
from consum_services.consistency.support.signals import Signals, read_signals

MAX_STATEMENT_CHARS = 500


class Assessment(NamedTuple):
    """Of one statement: a claim, or a piece of a very long one."""

    finding: Finding
    signals: Signals
    conflict: Conflict | None

    @property
    def is_refuted(self) -> bool:
        """Whether the source plainly says otherwise, however many words the two share."""
        finding = self.finding
        is_denied = finding.first.contradiction > REFUTED and finding.entailment < 1 - REFUTED
        return bool(self.conflict) or finding.is_amended or is_denied


def assess(
    summaries: Sequence[Sequence[str]], index: SourceIndex, judge: Judge
) -> list[list[list[Assessment]]]:
    """Takes each summary's claims. -> [summary][claim][statement]"""
    pieces = [[_statements(claim) for claim in claims] for claims in summaries]
    statements = [[piece for claim in claims for piece in claim] for claims in pieces]
    meanings = [meaning for summary in statements for meaning in readings(summary)]
    findings = judge_statements((likeliest for likeliest, *_ in meanings), index, judge)
    failed = [others for likeliest, *others in meanings if findings[likeliest].entailment < 0.5]
    fallbacks = judge_statements((other for others in failed for other in others), index, judge)

    def best(likeliest: str, *others: str) -> Finding:
        tried = (
            [fallbacks[other] for other in others] if findings[likeliest].entailment < 0.5 else []
        )
        return max([findings[likeliest], *tried], key=lambda finding: finding.entailment)

    found = (best(*meaning) for meaning in meanings)
    return [
        [[_assessment(piece, next(found), index) for piece in claim] for claim in claims]
        for claims in pieces
    ]


def _statements(claim: str) -> list[str]:
    text = without_frame(plain(claim)) or claim
    pieces = split_long(Sentence(text, 0, len(text)), MAX_STATEMENT_CHARS)
    return [piece.text for piece in pieces]


def _assessment(statement: str, finding: Finding, index: SourceIndex) -> Assessment:
    passage = wide_passage(statement, index)
    return Assessment(
        finding,
        read_signals(statement, index.text(passage), finding.entailment),
        find_conflict(statement, [index.units[position].text for position in passage]),
    )
