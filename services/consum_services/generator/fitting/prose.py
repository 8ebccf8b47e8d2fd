"""A document as the running text that BART was trained on."""

import re

from consum_core.text.layout import LIST_MARKER, split_blocks

_MARKS = re.compile(r"^(?:#{1,6}|>) |\*\*|^\| | \|$")


def as_prose(document: str) -> str:
    """Headings, list items and table rows become sentences. Each stays a paragraph of its own."""
    paragraphs = []
    for block in split_blocks(document):
        text = " ".join(document[block.start : block.end].split())
        if marker := LIST_MARKER.match(text):
            text = text[marker.end() :]
        text = _MARKS.sub("", text).strip()
        if re.search(r"[^\W_]", text):
            paragraphs.append(f"{text}." if text[-1].isalnum() else text)
    return "\n\n".join(paragraphs) or document
