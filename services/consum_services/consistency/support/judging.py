"""What a judge is asked about a claim, and what it finds."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tokenizers import Tokenizer

from consum_services.consistency.support.passages import SourceIndex


class Question(NamedTuple):
    claim: str
    context: tuple[str, ...]
    premise: tuple[int, ...]
    """Indices of passages."""
    is_heading: bool = False


class Finding(NamedTuple):
    support: float
    """The probability that the premise supports the claim."""
    is_contradicted: bool = False
    """Were it to fail: whether the premise says otherwise, or says nothing."""
    is_filler: bool = False
    doubts: Sequence[tuple[int, int, float]] = ()
    """Each word's span in the claim, and the probability that it is wrong."""
    truncated: bool = False


class Judge(Protocol):
    @property
    def tokenizer(self) -> Tokenizer: ...

    def __call__(self, index: SourceIndex, questions: Sequence[Question]) -> list[Finding]:
        """Blocks until done. A finding does not depend on the other questions."""
