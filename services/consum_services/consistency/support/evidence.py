"""The source's own words for a passage, as a person would want to read them."""

from collections.abc import Iterable

from consum_core.wire.api import Evidence
from consum_services.consistency.support.source import Unit

# Further into a turn than this, the speaker's label is shown apart from the sentence.
_MAX_CHARS_AFTER_LABEL = 120


def quote(document: str, units: Iterable[Unit]) -> list[Evidence]:
    """In the document's order, each with its speaker."""
    spans = []
    for unit in units:
        start, end = unit.sentence.span
        if unit.turn:
            label = unit.turn.label
            is_close = start - label.end <= _MAX_CHARS_AFTER_LABEL
            spans.append((label.start, end) if is_close else label.span)
        spans.append((start, end))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return [Evidence(text=document[start:end], span=(start, end)) for start, end in merged]
