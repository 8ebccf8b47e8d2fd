"""All that the writer makes of one reading of a source."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from consum_core.wire.api import NO_ANSWER
from consum_core.wire.internal import GenerateTask
from consum_services.generator.writer import prompts
from consum_services.generator.writer.model import Order, WriterModel

NOTE_TOKENS = 120
_LEAD_WORDS = 20
_SPARE_SAMPLES = 2
_FIRST_REFERENCE_ROW = 2**16

Sentences = list[str]


class Drafts(NamedTuple):
    summaries: list[Sentences]
    """The likeliest first."""
    points: Sentences
    """The key points, or the answer to the focus."""
    leads: Sentences
    """Other ways to say the main point."""
    references: list[Sentences]
    is_answered: bool


def drafts(
    model: WriterModel, source: Sequence[list[int]], task: GenerateTask, words: int
) -> Drafts:
    """Decoding is bound by reading the weights, so a few more rows cost little."""
    prompt = prompts.about(task.focus) if task.focus else prompts.of_length(words)
    is_summary = bool(task.num_candidates and not task.focus)
    samples = max(_SPARE_SAMPLES, task.num_candidates - 2) if task.num_candidates else 0
    rows = range(_FIRST_REFERENCE_ROW, _FIRST_REFERENCE_ROW + task.num_references)
    wanted = {
        "best": Order(prompt, beams=2 * is_summary),
        "points": Order(prompt if task.focus else prompts.POINTS, beams=2),
        "lead": Order(prompts.of_length(_LEAD_WORDS), beams=2 * is_summary),
        "sampled": Order(prompt, beams=0, samples=range(samples)),
        "references": Order(prompt, beams=0, samples=rows),
    }
    orders = {name: order for name, order in wanted.items() if order.beams or order.samples}
    max_tokens = max(NOTE_TOKENS, round(1.5 * min(words, prompts.MAX_WORDS)))
    texts = model.write(
        list(chain(*source)),
        list(orders.values()),
        max_tokens,
        task.seed,
        is_shown=bool(task.num_candidates),
    )
    written = dict(zip(orders, texts, strict=True))
    best, points, leads, sampled, references = (
        [[s for s in text if s != NO_ANSWER] for text in written.get(name, [])] for name in wanted
    )
    return Drafts(
        summaries=[*best[:1], *points[:1], *best[1:], *points[1:], *sampled],
        points=list(chain(*points[:1])),
        leads=list(dict.fromkeys(text[0] for text in (*leads, *best, *points) if text)),
        references=references,
        is_answered=not task.focus or list(chain(*written["points"]))[:1] != [NO_ANSWER],
    )
