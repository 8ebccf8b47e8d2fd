"""Who speaks each block of a transcript."""

import re
from collections import Counter
from collections.abc import Sequence

from consum_core.text.layout import Block, speaker_label


def turn_labels(text: str, blocks: Sequence[Block]) -> list[re.Match[str] | None]:
    """Each block's `Name:`. An article's dateline or stray "Note:" does not make a transcript."""
    labels = [speaker_label(text, block.start) for block in blocks]
    turns = Counter(label["name"] for label in labels if label)
    share = turns.total() / max(len(blocks), 1)
    is_transcript = len(turns) > 1 and (share >= 0.6 or (share >= 0.2 and max(turns.values()) > 2))
    return labels if is_transcript else [None] * len(blocks)
