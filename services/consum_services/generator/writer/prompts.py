"""What the writer is asked for. It opens the decoder's text, so one reading of the source serves
every length, the key points and any question."""

POINTS = "[key points]"
_LENGTHS = (15, 20, 25, 30, 40, 50, 60, 70, 80, 100, 120, 150, 180, 220)
MAX_WORDS = _LENGTHS[-1]


def of_length(words: int) -> str:
    """Few distinct lengths, so that each is seen often in training."""
    return f"[{min(_LENGTHS, key=lambda length: abs(length - words))} words]"


def about(focus: str) -> str:
    return f"[about: {' '.join(focus.split())}]"
