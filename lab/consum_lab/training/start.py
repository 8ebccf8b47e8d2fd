"""Teaches the writer a user's own summaries."""

from collections.abc import Callable, Sequence
from pathlib import Path

from consum_core.wire.api import Progress
from consum_core.wire.errors import InvalidRequest
from consum_lab.training.loop import train
from consum_lab.training.schedule import Schedule
from consum_lab.training.writer import Lesson, WriterStudent, lesson_of
from consum_services.generator.writer.generator import SHIPPED, WINDOWS_AT_ONCE
from consum_services.generator.writer.settings import WriterSettings
from consum_services.runtime.job import watched
from consum_services.runtime.models.adapters import adapter_for
from consum_services.runtime.models.loader import Runtime


def teach_writer(
    runtime: Runtime,
    pairs: Sequence[tuple[str, str]],
    schedule: Schedule,
    start_from: Path | None,
    output: Path,
    on_progress: Callable[[Progress], object],
) -> int:
    """It starts from the shipped adapter where that fits, and so keeps its key points and answers.
    -> how many of the (document, summary) pairs the writer has room for"""
    runtime = runtime.configured(WriterSettings)
    with watched("writer", on_progress):
        weights = runtime.weights("writer_model")
        try:
            start = adapter_for(weights.checkpoint, "writer", start_from, SHIPPED)
        except (OSError, ValueError) as error:
            raise InvalidRequest(
                f"is no adapter of this writer: {error}", field="--start-from"
            ) from None
        if start and start.card.recipe["rank"] != schedule.rank:
            raise InvalidRequest(
                f"must be {start.card.recipe['rank']}, as at the start", field="--rank"
            )
        tokenizer = weights.checkpoint.tokenizer()
        window: int = weights.checkpoint.config.max_position_embeddings

        def fits(lesson: Lesson) -> bool:
            [document], [target] = lesson.documents, lesson.targets
            is_readable = len(tokenizer.encode(document)) <= WINDOWS_AT_ONCE * window
            return is_readable and len(tokenizer.encode(" ".join(target))) <= window

        lessons = list(filter(fits, (lesson_of([text], [summary]) for text, summary in pairs)))
        if not lessons:
            raise InvalidRequest("has no pair that is short enough to train on", field="the input")
        train(WriterStudent, weights, lessons, schedule, start, output)
    return len(lessons)
