"""Candidates and key points from the writer."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from consum_core.wire.api import NO_ANSWER
from consum_core.wire.errors import Unavailable
from consum_core.wire.internal import Description, GenerateTask, Pool
from consum_core.wire.signature import Signature, signature
from consum_core.wire.source import Source
from consum_services.generator.fitting.length import default_words
from consum_services.generator.writer import prompts
from consum_services.generator.writer.composing import distinct, fitted, laid_out
from consum_services.generator.writer.drafting import NOTE_TOKENS, drafts
from consum_services.generator.writer.model import Order, WriterModel
from consum_services.generator.writer.parts import (
    condensed,
    in_parallel,
    in_turns,
    paragraphs,
    representing,
    shared_out,
    spread,
)
from consum_services.generator.writer.reading import joined, source_lines, windows
from consum_services.generator.writer.settings import WriterSettings
from consum_services.runtime.models.adapters import Lora, adapter_for
from consum_services.runtime.plugins import Generator

SHIPPED = Path(__file__).with_name("adapter")
WINDOWS_AT_ONCE = 2
"""A longer source is read in parts, whose key points are then summarized."""
_ONE_LINE_WORDS = 40
_ONE_PASS_WORDS = 130
"""A longer summary also draws on the key points of the source's parts."""


class Writer(Generator):
    config: WriterSettings
    takes_shape = True
    writes_key_points = True

    def signature(self) -> Signature:
        return signature(
            self.name,
            version=1,
            published=False,
            model=self.runtime.identity("writer_model"),
            adapter=self._adapter.identity,
            precision=self.runtime.precision("writer_model"),
            **self.runtime.on_gpu("writer_model"),
            max_source_words=self.config.writer_max_source_words,
        )

    def describe(self) -> Description:
        stricter = {"least_threshold": self.config.writer_threshold}
        return super().describe().model_copy(update=stricter)

    def warm_up(self) -> None:
        model = self._model
        model.write(model.tokenizer.encode("The bridge opened.").ids, [Order(prompts.POINTS)], 4)

    def generate(self, task: GenerateTask) -> Pool:
        source = Source(task.documents)
        documents = source_lines(source)
        source_words = sum(len(line.split()) for lines in documents for line in lines)
        if len(source.units) == 1 and source_words <= _ONE_LINE_WORDS and not task.focus:
            # Nothing can be left out, and whatever a model added would be invented.
            return _pool(task, [documents[0]], documents[0], documents[0] * task.num_references)
        words = task.words or default_words(source_words, len(documents))
        words = min(words, task.max_words or words)
        if task.notes is not None:
            return self._from_notes(task, task.notes, words)
        coverage = min(1, self.config.writer_max_source_words / source_words)
        if coverage < 1:
            documents = [condensed(lines, coverage) for lines in documents]
            coverage = (
                sum(len(line.split()) for lines in documents for line in lines) / source_words
            )
        whole = self._windows(joined(documents))
        if len(whole) > WINDOWS_AT_ONCE:
            parts = [window for lines in documents for window in self._windows(lines)]
            if notes := list(chain.from_iterable(self._notes(parts, task.focus))):
                return Pool(candidates=[], references=[], notes=notes, coverage=coverage)
            opening = source.units[0].text
            return _pool(task, [[NO_ANSWER if task.focus else opening]], [], [], coverage)
        parts = []
        if task.num_candidates and not task.focus and len(documents) > 1:
            parts = [self._windows(lines)[0] for lines in documents]
        elif task.num_candidates and not task.focus and words > _ONE_PASS_WORDS:
            size = sum(map(len, whole)) * 70 // words + 30
            parts = windows(self._model.tokenizer, documents[0], min(size, self._model.window))
        by_part = self._notes(parts, None)
        pool = self._written(task, whole, words, in_turns(by_part), by_part * (len(documents) > 1))
        # A model can fail to end any sentence. The source's own opening is then safest.
        return (
            pool
            if pool.candidates or not task.num_candidates
            else _pool(task, [[source.units[0].text]], pool.key_points, pool.references)
        )

    def _from_notes(self, task: GenerateTask, notes: list[str], words: int) -> Pool:
        spares = spread(notes)
        by_document = shared_out(notes, task.documents) if not task.focus else []
        while len(whole := self._windows(paragraphs(notes))) > WINDOWS_AT_ONCE:
            notes = list(chain.from_iterable(self._notes(whole, None)))
        # The notes of a focus are all on it already.
        return self._written(
            task.model_copy(update={"focus": None}), whole, words, spares, by_document
        )

    def _written(
        self,
        task: GenerateTask,
        source: list[list[int]],
        words: int,
        spares: list[str],
        by_document: list[list[str]],
    ) -> Pool:
        written = drafts(self._model, source, task, words)
        if not written.is_answered:
            return _pool(task, [[NO_ANSWER]], [], [])
        spares = list(dict.fromkeys([*written.points, *spares, *chain(*written.summaries)]))
        # An answer is as long as it needs to be.
        padding = [] if task.focus and not task.words else spares
        candidates = [
            fitted(representing(summary, by_document), padding, words, task.max_words)
            for summary in written.summaries or [[]]
        ]
        references = [" ".join(sample) for sample in written.references if sample]
        pool = _pool(task, candidates, distinct(written.points), references)
        return pool.model_copy(update={"leads": written.leads, "spares": spares})

    def _notes(self, parts: Sequence[list[int]], focus: str | None) -> list[list[str]]:
        """Each part's key points, or what it says on the focus. Several decode together."""
        order = Order(prompts.about(focus) if focus else prompts.POINTS)
        write = partial(self._model.write, orders=[order], max_tokens=NOTE_TOKENS)
        texts = in_parallel([partial(write, part) for part in parts])
        return [distinct(s for text in one for s in text if s != NO_ANSWER) for [one] in texts]

    def _windows(self, lines: Sequence[str]) -> list[list[int]]:
        return windows(self._model.tokenizer, lines, self._model.window)

    @cached_property
    def _adapter(self) -> Lora:
        with self.runtime.checkpoint("writer_model") as checkpoint:
            adapter = adapter_for(checkpoint, "writer", self.config.writer_adapter, SHIPPED)
        if not adapter:
            raise Unavailable(
                "The writer's adapter was trained on another model than CONSUM_WRITER_MODEL. Set "
                "CONSUM_WRITER_ADAPTER to one from `consum train --writer`."
            )
        return adapter

    @property
    def _model(self) -> WriterModel:
        runtime = self.runtime
        load = partial(WriterModel, adapter=self._adapter, worker=runtime.worker)
        return runtime.once(
            self, lambda: runtime.load("writer_model", runtime.weights("writer_model"), load)
        )


def _pool(
    task: GenerateTask,
    candidates: Sequence[Sequence[str]],
    key_points: list[str],
    references: list[str],
    coverage: float = 1,
) -> Pool:
    texts = (
        NO_ANSWER if sentences == [NO_ANSWER] else laid_out(sentences, task.format)
        for sentences in candidates
        if sentences
    )
    return Pool(
        candidates=list(dict.fromkeys(texts))[: task.num_candidates],
        references=references,
        key_points=key_points,
        coverage=coverage,
    )
