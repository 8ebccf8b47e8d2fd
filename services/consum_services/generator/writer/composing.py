"""Puts the writer's sentences together, to a length. Each sentence was written to stand alone."""

from collections.abc import Iterable, Sequence

from consum_core.text.words import repeats
from consum_core.wire.api import Format

_ARTICLE_WORDS, _ARTICLE_SUMMARY_WORDS = 1200, 72
_MAX_DEFAULT_WORDS = 220
_WORDS_PER_DOCUMENT = 25
_MOST, _ENOUGH = 1.22, 0.9
"""Of the words that were asked for."""


def default_words(source_words: int, documents: int) -> int:
    growth: float = max(1, source_words / _ARTICLE_WORDS) ** 0.4
    words = max(_ARTICLE_SUMMARY_WORDS * growth, _WORDS_PER_DOCUMENT * documents)
    return max(15, round(min(words, _MAX_DEFAULT_WORDS, source_words / 3)))


def distinct(sentences: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for sentence in sentences:
        if not repeats(sentence, kept):
            kept.append(sentence)
    return kept


def fitted(own: Sequence[str], spares: Sequence[str], words: int, cap: int | None) -> list[str]:
    """As many of its own sentences as fit, and spares while it is too short."""
    most = min(_MOST * words, cap or _MOST * words)
    kept: list[str] = []
    length = 0
    for index, sentence in enumerate([*own, *spares]):
        if index >= len(own) and length >= _ENOUGH * words:
            break
        size = len(sentence.split())
        # The opening has the main point, so only a cap keeps it out.
        room = most if index else cap or size
        if length + size <= room and not repeats(sentence, kept):
            kept.append(sentence)
            length += size
    return kept or [*own, *spares][:1]


def laid_out(sentences: Sequence[str], form: Format) -> str:
    return "\n".join(f"- {s}" for s in sentences) if form == "bullets" else " ".join(sentences)
