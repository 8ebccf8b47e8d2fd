"""The contract between the gateway and the model services.

A service answers work with a 429, or with server-sent `Event`s: progress and heartbeats (empty
events), then a result or an error. Silence therefore means a fault, and closing the stream cancels
the work.
"""

from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, SerializeAsAny

from consum_core.wire.api import MetricResult, Progress, Usage
from consum_core.wire.controls import Controls, Steering
from consum_core.wire.errors import Problem
from consum_core.wire.signature import Signature

Role = Literal["generator", "consistency", "utility", "controllable"]
ROLES: tuple[Role, ...] = ("generator", "consistency", "utility", "controllable")
HEARTBEAT_S = 1.0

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


class Task(BaseModel):
    terms: Terms = Terms()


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


class GenerateTask(Task):
    generator: str
    document: str
    num_candidates: int
    num_references: int
    seed: int = 0
    max_words: int | None = None
    instructions: str | None = None
    controls: Controls | None = None


class Pool(BaseModel):
    candidates: list[str]
    references: list[str]
    coverage: float = 1.0
    usage: Usage = Usage()
    steering: Steering | None = None
    signature: Signature = Signature()


class ScoreTask(Task):
    metric: str
    summaries: list[str]
    document: str = ""
    references: list[str] = []
    claims: list[list[str]] | None = None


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
