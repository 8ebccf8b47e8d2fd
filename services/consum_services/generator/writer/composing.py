"""Puts the writer's sentences together, to a length. Each sentence was written to stand alone."""

from collections.abc import Iterable, Sequence

from consum_core.text.words import adds_to, repeats
from consum_core.wire.api import Format

_MOST, _ENOUGH = 1.22, 0.9
"""Of the words that were asked for."""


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
        if length + size <= room and adds_to(sentence, kept):
            kept.append(sentence)
            length += size
    return kept or [*own, *spares][:1]


def laid_out(sentences: Sequence[str], form: Format) -> str:
    return "\n".join(f"- {s}" for s in sentences) if form == "bullets" else " ".join(sentences)
