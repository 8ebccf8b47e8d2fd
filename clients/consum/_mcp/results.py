"""What the tools return. It goes into a model's context, so the ranking's internals stay out."""

from typing import Self

from consum_core.wire import api


class Claim(api.Response):
    text: str
    verdict: api.ClaimVerdict
    wrong: list[str]
    """The words at fault."""
    evidence: list[api.Evidence]
    """Passages of the source, best first."""

    @classmethod
    def of(cls, claim: api.Claim) -> Self:
        return cls(
            text=claim.text, verdict=claim.verdict, wrong=claim.wrong_words, evidence=claim.evidence
        )


class Check(api.Response):
    verdict: api.Verdict | None
    claims: list[Claim]
    skipped: list[str]
    """Parts that assert nothing, and were not checked."""
    omitted: list[str] | None
    """Key points of the source that the text lacks. Null if they were not looked for."""

    @classmethod
    def of(cls, response: api.ScoreResponse) -> Self:
        [results] = response.results
        support, completeness = results["support"], results.get("completeness")
        points = completeness.points if completeness else None
        return cls(
            verdict=support.verdict,
            claims=[Claim.of(claim) for claim in support.claims or ()],
            skipped=[part.text for part in support.skipped or ()],
            omitted=None if points is None else [p.text for p in points if not p.covered],
        )


class Summary(api.Response):
    summary: str | None
    """Null if the server withholds what is unsupported."""
    status: api.Status
    claims: list[Claim]
    skipped: list[str]
    """Parts that assert nothing, and were not checked."""
    edits: list[api.Edit]
    """What a repair changed."""
    lost_subject: bool
    """Whether a repair removed the opening claim, so that the rest may not stand alone."""
    omitted: list[str] | None
    """Key points of the source that the summary lacks. Null if they were not looked for."""
    answered: bool | None
    """Whether the source has anything on the focus."""
    coverage: float
    """The share of the source that was read to write it."""

    @classmethod
    def of(cls, response: api.SummarizeResponse) -> Self:
        omitted = response.omitted
        return cls(
            summary=response.summary,
            status=response.status,
            claims=[Claim.of(claim) for claim in response.claims],
            skipped=[part.text for part in response.skipped],
            edits=response.edits,
            lost_subject=response.lost_subject,
            omitted=None if omitted is None else [point.text for point in omitted],
            answered=response.answered,
            coverage=response.coverage,
        )
