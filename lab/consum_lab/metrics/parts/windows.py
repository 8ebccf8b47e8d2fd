"""Reads a document of any length in windows of whole sentences."""

from collections.abc import Callable, Sequence

from consum_core.text.sentences import split_long, split_sentences
from consum_services.runtime.nli.engine import Judgement, NliEngine

NLI_WINDOW_TOKENS = 400
_MAX_PAIR_TOKENS = 1024
_MAX_SENTENCE_CHARS = 600


def sentences_of(document: str) -> list[str]:
    """An overlong one comes in pieces."""
    whole = split_sentences(document)
    pieces = [piece.text for one in whole for piece in split_long(one, _MAX_SENTENCE_CHARS)]
    return pieces or [document]


def windows_of(document: str, size: Callable[[str], int], max_size: int) -> list[str]:
    windows: list[list[str]] = []
    room = 0
    for sentence in sentences_of(document):
        needed = size(sentence)
        if needed > room or not windows:
            windows.append([])
            room = max_size
        windows[-1].append(sentence)
        room -= needed
    return [" ".join(window) for window in windows]


def best_windows(nli: NliEngine, document: str, claims: Sequence[str]) -> list[Judgement]:
    """Each claim's judgement by the window that entails it most."""
    windows = windows_of(document, nli.count_tokens, NLI_WINDOW_TOKENS)
    best = []
    for claim in claims:
        judged = nli.judge([(window, claim) for window in windows], _MAX_PAIR_TOKENS)
        top = max(judged, key=lambda pair: pair.entailment)
        best.append(top._replace(truncated=any(pair.truncated for pair in judged)))
    return best
