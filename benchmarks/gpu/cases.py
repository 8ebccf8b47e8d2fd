"""The requests that are timed, and what real weights made of them."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter

from consum_core.wire.internal import GenerateTask, Pool
from consum_services.consistency.support.judging import Finding, Question
from consum_services.runtime.nli.engine import Judgement, Pair

MODELS = ("bart_model", "nli_model")


class Work(NamedTuple):
    path: str
    settings: dict[str, Any]
    options: dict[str, Any]


WORKS = {
    "published": Work(
        "/summarize",
        {"generator": "bart", "published_decoding": True},
        {"consistency": "fenice", "exact": True, "on_unsupported": "ignore"},
    ),
    "full": Work("/summarize", {"generator": "writer"}, {}),
    "score": Work("/score", {"generator": "writer"}, {}),
}


class Checked(NamedTuple):
    """One question to the checker."""

    source: str
    question: Question
    premise: str
    finding: Finding


class Case(BaseModel):
    body: dict[str, Any] = {}
    generated: list[tuple[GenerateTask, Pool]] = []
    """The writer is called twice for a long document."""
    lengths: dict[int, int] = {}
    """The tokens of the longest output, by the hash of its source's tokens."""
    judged: list[tuple[Pair, Judgement]] = []
    checked: list[Checked] = []

    @property
    def task(self):
        return self.generated[-1][0]

    @property
    def pool(self):
        return self.generated[-1][1]

    @property
    def longest(self):
        return max(self.lengths.values())

    @property
    def pairs(self):
        """All that was judged or checked, as an ordinary NLI model would take it."""
        checked = ((each.premise, each.question.claim) for each in self.checked)
        return list(dict.fromkeys([*(pair for pair, _ in self.judged), *checked]))


_CASES = TypeAdapter(list[Case])


def read_cases(folder: Path, work: str) -> list[Case]:
    return _CASES.validate_json((folder / f"{work}.json").read_bytes())


def write_cases(folder: Path, work: str, cases: list[Case]) -> None:
    (folder / f"{work}.json").write_bytes(_CASES.dump_json(cases))
