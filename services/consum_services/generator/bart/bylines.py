"""CNN's highlights credit an opinion to its writer, so BART makes one up for an unsigned piece."""

import re

from consum_core.text.sentences import split_sentences
from consum_core.wire.controls import lacking

_BYLINE = re.compile(r"((?:[A-Z][\w.'-]* ){1,2})([A-Z][a-z][\w'-]*): ")
_AUTHOR = "The author"


def without_invented_bylines(summary: str, source: str) -> str:
    """A writer whose surname the source lacks becomes "the author"."""
    sentences = [sentence.text for sentence in split_sentences(summary)]
    bylines = (found for text in sentences if (found := _BYLINE.match(text)))
    names = [
        f"(?:{re.escape(found[1])})?{re.escape(found[2])}"
        for found in bylines
        if lacking(source, [found[2]])
    ]
    if not names:
        return summary
    name = re.compile(rf"\b(?:{'|'.join(names)})\b")
    mended: list[str] = []
    for text in sentences:
        if mended and mended[-1].startswith(_AUTHOR):
            text = re.sub(r"^(?:He|She)(?= says\b|:)", _AUTHOR, text)
        mended.append(name.sub(lambda found: _AUTHOR.lower() if found.start() else _AUTHOR, text))
    return " ".join(mended)
