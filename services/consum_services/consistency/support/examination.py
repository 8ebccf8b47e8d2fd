"""Turns a judge's findings about one source into verdicts, wrong words and evidence."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from consum_core.text.words import content_terms, word_spans
from consum_core.wire.api import Claim, ClaimVerdict, MetricResult, Skipped
from consum_core.wire.source import Source, Unit
from consum_services.consistency.support.claims import Statement, statements
from consum_services.consistency.support.judging import Finding, Judge, Question
from consum_services.consistency.support.passages import SourceIndex

_RELATED_SHARE = 0.3
_SHARE_OF_PEAK = 0.5
"""A word is at fault if it is doubted at least this much, against the most doubted one."""


class Checked(NamedTuple):
    statement: Statement
    claim: Claim | None
    """None if it asserts nothing."""
    units: list[Unit]
    """The evidence."""
    truncated: bool = False

    @property
    def fails(self) -> bool:
        return self.claim is not None and self.claim.verdict != "supported"


class Examination:
    """Of any number of texts against one source. No question is put to the judge twice."""

    def __init__(
        self, source: Source, judge: Judge, threshold: float, question: str | None, cited: bool
    ) -> None:
        self.index = SourceIndex(source, judge.tokenizer)
        self.threshold, self.question, self.cited = threshold, question, cited
        self.excused: dict[str, float] = {}
        """Sentences with a threshold of their own."""
        self._judge = judge
        self._findings: dict[Question, Finding] = {}

    def statements(self, summary: str) -> list[Statement]:
        return statements(summary, self.question, self.cited)

    def check(self, texts: Sequence[Sequence[Statement]]) -> list[list[Checked]]:
        asked = {statement: self._questions(statement) for text in texts for statement in text}
        new = [q for own in asked.values() for q in own if q.premise and q not in self._findings]
        self._findings.update(zip(new, self._judge(self.index, new), strict=True))
        return [
            [self._checked(statement, asked[statement]) for statement in text] for text in texts
        ]

    def _questions(self, statement: Statement) -> list[Question]:
        # A citation of a document that does not exist has no premise.
        exists = all(0 <= cited < len(self.index.source.documents) for cited in statement.cites)
        return [
            Question(
                piece,
                statement.context,
                self.index.premise(statement.query(piece), statement.cites) if exists else (),
                statement.is_heading,
            )
            for piece in statement.pieces
        ]

    def _checked(self, statement: Statement, questions: list[Question]) -> Checked:
        found = [(q, self._findings.get(q, Finding(support=0))) for q in questions]
        if all(finding.is_filler for _, finding in found):
            return Checked(statement, None, [])
        found.sort(key=lambda pair: pair[1].support)
        threshold = self.excused.get(statement.text, self.threshold)
        failing = [pair for pair in found if pair[1].support < threshold]
        weakest = found[0][1]
        failure: ClaimVerdict = "contradicted" if weakest.is_contradicted else "not_mentioned"
        units = [unit for asked, _ in failing or found for unit in self._evidence(statement, asked)]
        if failing and failure == "not_mentioned":
            units = [unit for unit in units if _bears_on(statement, unit)]
        claim = Claim(
            text=statement.text,
            span=statement.span,
            score=weakest.support,
            verdict=failure if failing else "supported",
            evidence=self.index.source.quote(units),
            wrong=sorted(span for pair in failing for span in _wrong(statement, *pair)),
        )
        return Checked(statement, claim, units, any(finding.truncated for _, finding in found))

    def _evidence(self, statement: Statement, question: Question) -> list[Unit]:
        """A bare claim is found with its context, whose words must not crowd out its own."""

        def matching(query: str) -> list[Unit]:
            return [self.index.units[i] for i in self.index.evidence(query, question.premise)]

        own, units = set(content_terms(question.claim)), matching(statement.query(question.claim))
        related = [unit for unit in units if own.intersection(content_terms(unit.text))]
        return related or matching(question.claim) or units


def result(text: Sequence[Checked]) -> MetricResult:
    claims = [checked.claim for checked in text if checked.claim]
    fails = any(checked.fails for checked in text)
    return MetricResult(
        score=min((claim.score for claim in claims), default=0.0),
        verdict="unsupported" if fails else "supported" if claims else "no_claims",
        claims=claims,
        skipped=[
            Skipped(text=c.statement.text, span=c.statement.span) for c in text if not c.claim
        ],
        truncated=any(checked.truncated for checked in text),
    )


def _bears_on(statement: Statement, unit: Unit) -> bool:
    """The closest sentence to an invented claim may share just one stray word with it."""
    theirs = set(content_terms(unit.text))
    ours = (set(content_terms(t)) for t in (statement.words, statement.query(statement.words)))
    return any(len(terms & theirs) >= _RELATED_SHARE * len(terms) for terms in ours)


def _wrong(statement: Statement, question: Question, finding: Finding) -> list[tuple[int, int]]:
    """Spans in the summary, or in the claim if it is not a part of the summary."""
    least = _SHARE_OF_PEAK * max((doubt for *_, doubt in finding.doubts), default=0)
    text, offset = statement.text, statement.span[0] if statement.span else 0
    places = word_spans(text)
    # The model read the claim without its markup, so its words are found again here.
    read = [question.claim[start:end] for start, end, _ in finding.doubts]
    written = [text[start:end] for start, end in places]
    at_fault = [
        block.b + step
        for block in SequenceMatcher(None, read, written, autojunk=False).get_matching_blocks()
        for step in range(block.size)
        if finding.doubts[block.a + step][2] >= least
    ]
    spans: list[tuple[int, int]] = []
    for word in at_fault:
        start = spans.pop()[0] if word - 1 in at_fault else offset + places[word][0]
        spans.append((start, offset + places[word][1]))
    return spans
