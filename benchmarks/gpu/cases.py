"""The requests that are timed, and what real weights made of them."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter

from consum_core.wire.internal import GenerateTask, Pool
from consum_services.runtime.nli.engine import Judgement, Pair

MODELS = ("bart_model", "nli_model")


class Work(NamedTuple):
    path: str
    settings: dict[str, Any]
    options: dict[str, Any]


WORKS = {
    "published": Work(
        "/summarize",
        {"published_decoding": True},
        {"consistency": "fenice", "exact": True, "on_unsupported": "ignore"},
    ),
    "full": Work("/summarize", {}, {}),
    "score": Work("/score", {}, {}),
}


class Case(BaseModel):
    body: dict[str, Any] = {}
    task: GenerateTask | None = None
    pool: Pool | None = None
    longest: int = 0
    """The tokens of the longest output."""
    judged: list[tuple[Pair, Judgement]] = []


_CASES = TypeAdapter(list[Case])


def read_cases(folder: Path, work: str) -> list[Case]:
    return _CASES.validate_json((folder / f"{work}.json").read_bytes())


def write_cases(folder: Path, work: str, cases: list[Case]) -> None:
    (folder / f"{work}.json").write_bytes(_CASES.dump_json(cases))
