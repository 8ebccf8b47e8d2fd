"""What `qa-f1` and `qa-nli` share: questions about a claim's facts, and their answers."""

import hashlib
import re
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import ClassVar, NamedTuple, TypeVar

from cachetools import TTLCache, cached

from consum_lab.metrics.parts.instructed import Instructed
from consum_lab.metrics.parts.metric import StudyMetric, each
from consum_lab.metrics.parts.phrases import (
    facts_in,
    from_parses,
    overlap_f1,
)
from consum_lab.metrics.parts.reader import Answer, Reader
from consum_services.runtime.job import current_job

T = TypeVar("T")
_PROMPT = (
    "Generate a question that is answered by the given answer. Answer: {fact} Context: {claim}"
)
_MAX_QUESTION_TOKENS = 24
_ROWS_PER_STEP = 20
_CHARS_TO_ASK = 2000
"""Writing and trying a fact's questions costs about as much as reading this many characters."""
_SHARED_S = 120


class Probe(NamedTuple):
    """A question whose answer, going by the claim, is the fact."""

    claim: str
    fact: str
    question: str


class QuestionMetric(StudyMetric):
    models: ClassVar[Mapping[str, str]] = {
        "questions": "qa_question_model",
        "reader": "qa_reader_model",
    }
    document_passes = 6

    def facts(self, claims: list[str], document: str) -> dict[str, list[str]]:
        found = from_parses(self, claims, facts_in)
        self.check_work(sum(map(len, found)), 1.5 * len(document) + _CHARS_TO_ASK)
        texts = (list(dict.fromkeys(fact.text for fact in facts)) for facts in found)
        return dict(zip(claims, texts, strict=True))

    def ask(self, facts: Mapping[str, Sequence[str]], beams: int = 1) -> list[Probe]:
        """`beams` probes for each fact, the likeliest first. A batch holds only one claim's
        facts, so that other claims can't change its rounding."""
        size = max(1, _ROWS_PER_STEP // beams)
        batches = [
            (claim, own[start : start + size])
            for claim, own in facts.items()
            for start in range(0, len(own), size)
        ]
        if not batches:
            return []
        with self.borrow("questions", Instructed) as model:

            def write(batch: tuple[str, Sequence[str]]) -> list[Probe]:
                claim, some = batch
                prompts = [_PROMPT.format(claim=claim, fact=fact) for fact in some]
                step = partial(model.write, prompts, beams, _MAX_QUESTION_TOKENS)
                key = (beams, _digest(repr(prompts)))
                written = self._shared("questions", key, partial(self.runtime.worker.run, step))
                pairs = zip(some, written, strict=True)
                return [Probe(claim, fact, asked) for fact, own in pairs for asked in own]

            return [probe for probes in each(write, batches, "ask") for probe in probes]

    def answer(self, questions: Iterable[str], text: str) -> dict[str, Answer]:
        if not (distinct := list(dict.fromkeys(questions))):
            return {}
        with self.borrow("reader", Reader) as reader:
            passage, digest = reader.passage(text), _digest(text)

            def read(question: str) -> Answer:
                work = partial(reader.answer, question, passage, self.runtime.worker)
                return self._shared("reader", (digest, question), work)

            return dict(zip(distinct, each(read, distinct, "answer"), strict=True))

    def _shared(self, role: str, key: Hashable, work: Callable[[], T]) -> T:
        """The two metrics are separate tasks. Whichever comes first does the work for both."""
        if current_job().no_store or not self.settings.cache_bytes:
            return work()
        result: T = _once((self.model_signature(role), key), work)
        return result


@cached(TTLCache(4096, _SHARED_S), key=lambda key, _: key, condition=threading.Condition())
def _once(key: Hashable, work: Callable[[], T]) -> T:
    return work()


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def answer_f1(first: str, second: str) -> float:
    """As in SQuAD, without case, punctuation or articles."""
    return overlap_f1(_words(first), _words(second))


def _words(text: str) -> list[str]:
    words = re.sub(r"[^\w\s]", "", text.lower()).split()
    return [word for word in words if word not in ("a", "an", "the")]
