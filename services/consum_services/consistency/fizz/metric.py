"""FIZZ (Yang et al., 2024) as ConSUM runs it, without coreference. Scores run from 0 to 1.

An atomic fact takes its best entailment over the document's sentences, widened to two or three
where one is not enough. A summary takes its weakest fact.
"""

from collections.abc import Sequence

from consum_core.text.sentences import Sentence, trimmed
from consum_core.wire.api import MetricResult
from consum_core.wire.internal import ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_services.consistency.alignment import (
    Aligner,
    Alignment,
    Premise,
    Statement,
    distinct_texts,
    entails,
    own_statements,
    summary_result,
    without_repeats,
)
from consum_services.consistency.fizz.decomposition import PROMPT_TOKENS, decompose
from consum_services.consistency.fizz.settings import FizzSettings
from consum_services.consistency.splitters import Splitter
from consum_services.consistency.work import check_work
from consum_services.runtime.llm.chat import Llm
from consum_services.runtime.llm.server import Server
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import WARM_UP_TEXT, Metric

MAX_TOKENS = 512
MAX_DROPPED_CHARS = 10
"""A sentence this short is left out, as published."""


class Fizz(Metric):
    config: FizzSettings

    def __init__(self, name: str, runtime: Runtime) -> None:
        super().__init__(name, runtime)
        self._llm = Llm(self.settings)
        self._splitter = Splitter("fizz_splitter", self.runtime)
        self._aligner = Aligner(self.runtime, "fizz_model", lambda pair: pair.entailment)
        # For each fact, the document and the fact beside each sentence. An LLM finds several.
        self.document_passes = 5 if self.settings.llm_url else 2

    def signature(self) -> Signature:
        return self._signature(self._server())

    def warm_up(self) -> None:
        """Leaves the LLM out: it may well start later than this service."""
        self._align(WARM_UP_TEXT, [WARM_UP_TEXT])

    def score(self, task: ScoreTask) -> list[MetricResult]:
        server = self._server()
        cut = [False] * len(task.summaries)
        if task.claims:
            facts = own_statements(task.summaries, task.claims)
        else:
            facts = [self._summary_sentences(summary) for summary in task.summaries]
            if server:
                facts, cut = self._atomic_facts(server, task.summaries, facts)
        aligned = self._align(task.document, distinct_texts(facts))
        results = [summary_result(each, aligned, task.document, min) for each in facts]
        for result, was_cut in zip(results, cut, strict=True):
            result.truncated |= was_cut
            result.signature = self._signature(server)
        return results

    def _server(self) -> Server | None:
        return self._llm.server() if self.settings.llm_url else None

    def _signature(self, server: Server | None) -> Signature:
        """Never `published`: the prompt, and so the facts, are not the authors'."""
        return signature(
            self.name,
            version=2 if server else 1,
            published=False,
            nli=self.runtime.identity("fizz_model"),
            precision=self.runtime.precision("fizz_model"),
            **self.runtime.on_gpu("fizz_model"),
            llm=server.checkpoint if server else "none",
            splitter=self._splitter.name,
            **server.dialect.signed() if server else {},
        )

    def _summary_sentences(self, summary: str) -> list[Statement]:
        sentences = _long_enough(self._splitter.statements(summary), summary)
        return without_repeats(Statement(sentence.text, sentence.span) for sentence in sentences)

    def _atomic_facts(
        self, server: Server, summaries: Sequence[str], sentences: list[list[Statement]]
    ) -> tuple[list[list[Statement]], list[bool]]:
        """-> each summary's facts, and whether a token limit cut anything on the way to them"""
        distinct = distinct_texts(sentences)
        check_work(self.settings, len(distinct) * PROMPT_TOKENS)
        decomposed = decompose(self._llm, server, distinct)
        facts_of = {text: self._resplit(decomposed[text].lines) for text in distinct}
        # A fact that no sentence of its summary entails was made up by the LLM. Most follow from
        # the sentence that they came from, and need no other to be tried.
        origins = ((text, fact) for text in distinct for fact in facts_of[text])
        judged = self._aligner.judge(origins, MAX_TOKENS)
        others = (
            (other.text, fact)
            for own in sentences
            for text, _ in own
            for fact in facts_of[text]
            if not entails(judged[text, fact])
            for other in own
            if (other.text, fact) not in judged
        )
        judged |= self._aligner.judge(others, MAX_TOKENS)
        stated = {pair for pair, judgement in judged.items() if entails(judgement)}

        facts, cut = [], []
        for summary, own in zip(summaries, sentences, strict=True):
            pairs = [(text, fact) for text, _ in own for fact in facts_of[text]]
            kept = [fact for _, fact in pairs if any((text, fact) in stated for text, _ in own)]
            facts.append(without_repeats(Statement.found_in(summary, f) for f in kept) or own)
            ran_out = any(decomposed[text].truncated for text, _ in own)
            cut.append(ran_out or any(judged[pair].truncated for pair in pairs))
        return facts, cut

    def _resplit(self, lines: list[str]) -> list[str]:
        sentences = (sentence for line in lines for sentence in self._splitter.sentences(line))
        return [sentence.text for sentence in sentences if len(sentence.text) > MAX_DROPPED_CHARS]

    def _align(self, document: str, facts: list[str]) -> dict[str, Alignment]:
        sentences = _long_enough(self._splitter.sentences(document), document)
        premises = [Premise.of([sentence]) for sentence in sentences]
        aligned = self._aligner.align(dict.fromkeys(facts, premises), MAX_TOKENS)
        runs = {
            fact: around
            for fact, best in aligned.items()
            if not entails(best.judgement) and (around := _runs_around(best.position, sentences))
        }
        widened = self._aligner.align(runs, MAX_TOKENS)
        return aligned | {fact: aligned[fact].or_better(wider) for fact, wider in widened.items()}


def _long_enough(sentences: list[Sentence], text: str) -> list[Sentence]:
    kept = [sentence for sentence in sentences if len(sentence.text) > MAX_DROPPED_CHARS]
    return kept or [trimmed(text, 0, len(text))]


def _runs_around(position: int, sentences: list[Sentence]) -> list[Premise]:
    """Every run of two or three sentences that holds the one at `position`."""
    return [
        Premise.of(sentences[start : start + size])
        for size in (2, 3)
        for start in range(max(0, position - size + 1), min(position, len(sentences) - size) + 1)
    ]
