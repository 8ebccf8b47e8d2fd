"""A source that is read in parts, and the notes that come of them: their key points."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from typing import TypeVar

from consum_core.text.words import content_terms, repeats
from consum_services.generator.fitting.condense import condense
from consum_services.runtime.job import current_job, running_job

T = TypeVar("T")
_PARTS_TOGETHER = 8
_NOTES_PER_PART = 5


def condensed(lines: list[str], share: float) -> list[str]:
    def sizes(sentences: list[str]) -> list[int]:
        return [len(sentence.split()) for sentence in sentences]

    return condense("\n\n".join(lines), max(50, int(share * sum(sizes(lines)))), sizes).splitlines()


def paragraphs(notes: Sequence[str]) -> list[str]:
    return [
        " ".join(notes[start : start + _NOTES_PER_PART])
        for start in range(0, len(notes), _NOTES_PER_PART)
    ]


def in_turns(by_part: Sequence[Sequence[str]]) -> list[str]:
    """Every part's first point, then every part's second."""
    return [point for points in zip_longest(*by_part) for point in points if point]


def spread(notes: Sequence[str]) -> list[str]:
    return in_turns(
        [notes[start : start + _NOTES_PER_PART] for start in range(0, len(notes), _NOTES_PER_PART)]
    )


def shared_out(notes: Sequence[str], documents: Sequence[str]) -> list[list[str]]:
    homes = [set(content_terms(document)) for document in documents] if len(documents) > 1 else []
    shared: list[list[str]] = [[] for _ in homes]
    for note in notes if homes else ():
        terms = set(content_terms(note))
        shared[max(range(len(homes)), key=lambda index: len(terms & homes[index]))].append(note)
    return shared


def representing(draft: list[str], by_document: Sequence[Sequence[str]]) -> list[str]:
    """One sentence for each document comes first: the draft's own if it has one."""
    firsts = [
        next((s for s in draft if repeats(s, points)), points[0])
        for points in by_document
        if points
    ]
    return list(dict.fromkeys([*draft[:1], *firsts, *draft]))


def in_parallel(calls: Sequence[Callable[[], T]]) -> list[T]:
    """Decoding is bound by reading the weights, so parts share its steps."""
    job = current_job()

    def run(call: Callable[[], T]) -> T:
        running_job.set(job.silent())
        return call()

    results = []
    with ThreadPoolExecutor(_PARTS_TOGETHER) as threads:
        job.report("read parts", 0, len(calls))
        for result in threads.map(run, calls):
            results.append(result)
            job.report("read parts", len(results), len(calls))
    return results
