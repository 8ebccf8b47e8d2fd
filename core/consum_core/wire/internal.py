"""The contract between the gateway and the model services.

A service answers work with a 429, or with server-sent `Event`s: progress and heartbeats (empty
events), then a result or an error. Silence therefore means a fault, and closing the stream cancels
the work.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Generic, Literal, Self, TypeVar

from pydantic import BaseModel, SerializeAsAny

from consum_core.wire.api import Claim, Edit, Format, MetricResult, Progress, Usage
from consum_core.wire.controls import Controls, Steering
from consum_core.wire.errors import Problem
from consum_core.wire.signature import Signature

Role = Literal["generator", "consistency", "utility", "controllable"]
ROLES: tuple[Role, ...] = ("generator", "consistency", "utility", "controllable")
HEARTBEAT_S = 1.0
_BETWEEN_DOCUMENTS = "\n\n"

Result = TypeVar("Result", bound=BaseModel)


def role_of_generator(name: str) -> Role:
    """One of them has a service to itself."""
    return "controllable" if name == "controllable" else "generator"


class Event(BaseModel, Generic[Result]):
    progress: Progress | None = None
    result: SerializeAsAny[Result] | None = None
    error: Problem | None = None


class Terms(BaseModel):
    """How a request is to be treated. They never change its result."""

    deadline_ms: int | None = None
    """The time that is left."""
    small: bool = False
    batch: bool = False
    admitted: bool = False
    """Work on the request has begun elsewhere, so it is not refused for a full queue."""
    no_store: bool = False
    """Nothing of it may be kept once it is answered."""
    scope: str = ""
    """The same in all tasks of one request, so that a service can share work among them."""


class Task(BaseModel):
    terms: Terms = Terms()


class SourceTask(Task):
    document: str = ""
    """All of the request's documents, with a blank line between them."""
    spans: list[tuple[int, int]] = []
    """Of each in `document`, if the request had `documents`."""

    @property
    def documents(self) -> list[str]:
        return [self.document[start:end] for start, end in self.spans] or [self.document]

    def about(self, documents: Sequence[str], are_several: bool) -> Self:
        starts = accumulate((len(text) + len(_BETWEEN_DOCUMENTS) for text in documents), initial=0)
        spans = [(start, start + len(text)) for text, start in zip(documents, starts, strict=False)]
        source = {"document": _BETWEEN_DOCUMENTS.join(documents), "spans": spans * are_several}
        return self.model_copy(update=source)


class Listing(BaseModel):
    """A service's metrics or generators."""

    role: Role
    names: list[str]


class Description(BaseModel):
    """What a service says of one of its metrics or generators."""

    signature: Signature
    document_passes: float = 0
    """How often a metric reads the whole document for each claim. It bounds a request's work."""
    pair_cost: float = 1
    """What comparing a summary with a reference costs, as a share of an NLI pass over both."""
    estimating_signature: Signature | None = None
    """Of a utility's answers to an `EstimateTask`, if it takes one."""
    num_candidates: int = 4
    num_references: int = 0
    """A generator's pool, where a request does not say."""
    takes_instructions: bool = False
    takes_controls: bool = False
    takes_shape: bool = False
    """Whether a generator follows `words`, `format` and `focus`."""
    writes_key_points: bool = False
    needs_key_points: bool = False
    least_threshold: float = 0
    """What a generator's own sentences must score, if that is more than `support` asks."""


class GenerateTask(SourceTask):
    generator: str
    num_candidates: int
    num_references: int
    seed: int = 0
    max_words: int | None = None
    instructions: str | None = None
    controls: Controls | None = None
    words: int | None = None
    format: Format = "prose"
    focus: str | None = None
    notes: list[str] | None = None
    """Those of an earlier `Pool.notes` that passed their check."""


class Pool(BaseModel):
    candidates: list[str]
    references: list[str]
    key_points: list[str] = []
    """Unchecked, the most important first."""
    leads: list[str] = []
    spares: list[str] = []
    """Unchecked sentences that may stand in for a failing opening, and for any other."""
    notes: list[str] = []
    """In place of all else, for a long source: its parts' key points, to check and send back."""
    coverage: float = 1.0
    usage: Usage = Usage()
    steering: Steering | None = None
    signature: Signature = Signature()


class CheckTask(SourceTask):
    metric: str
    question: str | None = None
    threshold: float | None = None


class ScoreTask(CheckTask):
    summaries: list[str]
    references: list[str] = []
    claims: list[list[str]] | None = None
    key_points: list[str] = []


class RepairTask(CheckTask):
    summary: str
    spares: list[str] | None = None
    """Texts whose sentences may stand in for a failing one. None for a caller's own summary, which
    keeps its wording."""
    leads: list[str] = []
    """Sentences that may stand in for the opening."""
    quote_threshold: float | None = None
    """For the source's own sentences, where `threshold` was raised for a generator's."""
    words: int | None = None
    max_words: int | None = None


class Repaired(BaseModel):
    summary: str
    """Empty if nothing is left."""
    result: MetricResult
    edits: list[Edit]
    removed: list[Claim]
    lost_subject: bool
    signature: Signature = Signature()


class Scores(BaseModel):
    results: list[MetricResult]


class Contest(BaseModel):
    """All that decides the pick, besides consensus."""

    z_consistency: list[float]
    contenders: list[bool]
    """Which summaries can be picked."""
    weight: float
    sd_floor: float
    seed: int


class EstimateTask(Task):
    """Consensus, only as exact as the pick needs it."""

    metric: str
    summaries: list[str]
    references: list[str]
    contest: Contest


class Estimates(Scores):
    estimated: list[bool]
    signature: Signature
