"""The public API: requests and responses of POST /summarize and POST /score."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from consum_core.wire import examples
from consum_core.wire.controls import ControlFit, ControlReport, Controls
from consum_core.wire.errors import InvalidRequest
from consum_core.wire.signature import Signature


def _has_words(text: str) -> str:
    if not re.search(r"[^\W_]", text):
        raise ValueError("must hold text: it has no letter or digit")
    return text


Text = Annotated[str, Field(min_length=1), AfterValidator(_has_words)]
Texts = Annotated[list[Text], Field(min_length=1, max_length=10_000, fail_fast=True)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$", max_length=64)]
Span = Annotated[
    tuple[int, int], Field(description="[start, end) in code points of the text as it was sent")
]
ClaimVerdict = Literal["supported", "contradicted", "not_mentioned"]
Verdict = Literal["supported", "unsupported", "no_claims"]
Status = Literal["supported", "repaired", "unsupported", "no_claims"]
OnUnsupported = Literal["repair", "flag", "withhold", "ignore"]
Format = Literal["prose", "bullets"]
NO_ANSWER = "The document does not say."
"""The summary of a source that has nothing on the focus."""


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    deadline_ms: int | None = Field(None, gt=0, le=86_400_000)
    """Give up with a 504 after this long."""

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_field(cls, given: object) -> object:
        # Stops at the first, where pydantic would list every one.
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise InvalidRequest("is not a field of this request", field=ascii(name)[1:-1][:64])
        return given


class Response(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)


class SourceRequest(Request):
    document: Text | None = None
    documents: Texts | None = None
    """In place of `document`: several files, or retrieved passages. `[2]` cites the second."""
    threshold: float | None = Field(None, gt=0, le=1)
    """The score at which `support` passes a claim, for this request."""
    question: Text | None = Field(None, max_length=2000)
    """What your summaries answer. It gives "14 days." its meaning, and is never evidence."""

    @property
    def source_texts(self) -> list[str]:
        return self.documents or ([self.document] if self.document else [])

    @model_validator(mode="after")
    def _one_kind_of_source(self) -> Self:
        if self.document and self.documents:
            raise InvalidRequest("cannot be combined with document", field="documents")
        return self


class SummarizeRequest(SourceRequest):
    """It needs `document` or `documents`. Fields left out take the server's defaults."""

    model_config = ConfigDict(json_schema_extra={"examples": [examples.SUMMARIZE]})

    words: int | None = Field(None, ge=10, le=1000)
    """About how long the summary should be. The default follows the source: 70 for an article."""
    format: Format | None = None
    """`prose`, the default, or `bullets`: lines that start with "- "."""
    focus: Text | None = Field(None, max_length=500)
    """A topic or a question, which the summary keeps to."""
    generator: Name | None = None
    num_candidates: int | None = Field(None, ge=1)
    candidates: Texts | None = None
    """Your own summaries, ranked in place of generated ones."""
    num_references: int | None = Field(None, ge=0)
    """Pseudo-references to sample. With 0, the candidates serve. Left out, the writer's key
    points do."""
    references: Texts | None = None
    """Your own pseudo-references."""
    consistency: Name | None = None
    """The metric that ranks candidates against the document."""
    utility: Name | None = None
    """The metric of consensus: `completeness` against key points, and otherwise `menli`."""
    weight: float = Field(0.75, ge=0, le=1)
    """The share of consensus in the final score."""
    exact: bool | None = None
    """Whether to score every candidate against every reference, also above 16 references."""
    on_unsupported: OnUnsupported | None = None
    """What to do when no candidate is fully supported."""
    metrics: list[Name] | None = Field(None, max_length=32)
    """Further scores of the returned summary."""
    instructions: Text | None = Field(None, max_length=4000)
    """How the summary should read, for a generator that takes instructions."""
    controls: Controls | None = None
    """Keywords and syntax for `controllable`, which is then the default generator."""
    max_words: int | None = Field(None, ge=1, le=100_000)
    """The longest summary to generate. It is kept in whole sentences."""
    seed: int = Field(0, ge=0, lt=2**31)

    @model_validator(mode="after")
    def _one_source_each(self) -> Self:
        if not self.source_texts:
            raise InvalidRequest("is required, or else documents", field="document")
        if self.references and self.num_references is not None:
            raise InvalidRequest("cannot be combined with references", field="num_references")
        for field in ("num_candidates", "max_words", "controls", "words", "format", "focus"):
            if self.candidates and getattr(self, field) is not None:
                raise InvalidRequest("cannot be combined with your own candidates", field=field)
        return self


class ScoreRequest(SourceRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [examples.SCORE]})

    summaries: Texts
    references: Texts | None = None
    """Each summary's score is its mean over all of these."""
    metrics: list[Name] = Field(["support"], min_length=1, max_length=32)
    claims: list[Texts] | None = Field(None, max_length=10_000)
    """One list per summary, scored in place of extracted claims."""

    @model_validator(mode="after")
    def _claims_match_summaries(self) -> Self:
        if self.claims is not None and len(self.claims) != len(self.summaries):
            raise InvalidRequest("needs one list per summary", field="claims")
        return self


class Evidence(Response):
    text: str
    span: Span
    document: int = 0
    """An index into `documents`."""


class Claim(Response):
    text: str
    span: Span | None
    """Where the claim stands in the summary; null if it is not a part of it."""
    score: float
    verdict: ClaimVerdict
    evidence: list[Evidence]
    """Best first."""
    wrong: list[Span] = []
    """The words at fault in a failing claim: in the summary, or in `text` if `span` is null."""

    @property
    def wrong_words(self) -> list[str]:
        offset = self.span[0] if self.span else 0
        return [self.text[start - offset : end - offset] for start, end in self.wrong]

    def __str__(self) -> str:
        words = ", ".join(f"“{words}”" for words in self.wrong_words)
        return f"{self.verdict.replace('_', ' ')}{words and f' ({words})'}: {self.text}"


class Skipped(Response):
    """A part that asserts nothing, such as a greeting or a table's header. It is not checked."""

    text: str
    span: Span | None


class Edit(Response):
    span: Span
    """In `candidates[selected].text`."""
    before: str
    after: str
    """Empty for a removal."""


class KeyPoint(Response):
    text: str
    evidence: list[Evidence]


class JudgedPoint(KeyPoint):
    covered: bool


class MetricResult(Response):
    score: float | None
    """Higher is better. Only the study's metrics give null: they found nothing to score."""
    signature: Signature = Signature()
    verdict: Verdict | None = None
    claims: list[Claim] | None = None
    skipped: list[Skipped] | None = None
    points: list[JudgedPoint] | None = None
    """From `completeness`: the source's key points, the most important first."""
    truncated: bool = False
    """Whether the metric's token limit cut a text that it read."""


class Candidate(Response):
    text: str
    consistency: float
    consensus: float
    z_consistency: float
    z_consensus: float
    final: float
    eligible: bool
    """Whether it has claims and all of them are supported."""
    claims: list[Claim]
    truncated: bool
    """Whether a ranking metric's token limit cut a text that it read."""
    estimated: bool = False
    """Whether `consensus` comes from only some of the references."""
    controls: ControlFit | None = None


class Usage(Response):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Timings(Response):
    generate: float = 0
    consistency: float = 0
    consensus: float = 0
    repair: float = 0
    total: float = 0


class CacheUse(Response):
    hits: int = 0
    misses: int = 0


class SummarizeResponse(Response):
    summary: str | None
    """Null when withheld."""
    status: Status
    selected: int
    """Index into `candidates`: after a repair, of the original."""
    claims: list[Claim]
    skipped: list[Skipped] = []
    edits: list[Edit] = []
    """Every change that a repair made."""
    removed: list[Claim]
    """The claims that a repair took out, with their spans in `candidates[selected].text`."""
    lost_subject: bool = False
    """Whether a repair removed the opening claim, and what is left no longer says as much."""
    answered: bool | None = None
    """Whether the source has anything on the `focus`, if there is one."""
    omitted: list[KeyPoint] | None = None
    """The source's key points that the summary lacks. Null if none were written."""
    scores: dict[str, MetricResult]
    candidates: list[Candidate]
    coverage: float
    """The share of the document that the generator read. The checker reads all of it."""
    controls: ControlReport | None = None
    """From `controllable`: the controls, and how well the summary follows them."""
    usage: Usage
    timings_ms: Timings
    cache: CacheUse
    signature: Signature


class ScoreResponse(Response):
    results: list[dict[str, MetricResult]]
    """One object per summary, by metric name."""


class Progress(Response):
    source: str = ""
    """The generator or metric at work."""
    stage: str
    done: int = 0
    total: int | None = None
    draft: str | None = None
    """The summary so far, whole each time. It is unchecked, and the result may differ."""


class Generated(Response):
    """The candidates, before they are scored."""

    candidates: list[str]


class Ranked(Response):
    """The scored candidates, before one is chosen."""

    candidates: list[Candidate]
