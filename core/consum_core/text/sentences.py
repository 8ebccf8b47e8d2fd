"""Sentences, with their offsets in the text as it was sent. Time is linear in its length."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import sentencex

from consum_core.text.layout import LIST_MARKER, SENTENCE_OPENER, Block, split_blocks

# One character for one, so that offsets hold. The splitter can't take a lone surrogate.
_NOT_PRINTED = re.compile(r"[\s\x00-\x1f\x7f\ud800-\udfff]")
_SHORTENED = re.compile(
    r"\b(?:approx|appx|est|ca|incl|excl|max|min|avg|vol|art|sec|para|cl|pp|dept|tel|ext|ref|etc"
    r"|inc|ltd|corp|co|bros|plc|jr|sr|vs|[ap]\.m|jan|feb|aug|sept?|oct|nov|dec|u\.[skn])\. *$",
    re.I,
)
_NEVER_LAST = re.compile(
    r"(?:\b(?:approx|incl|excl|vs|Mr|Mrs|Ms|Dr|Prof|Gov|Sen|Rep|Lt|Sgt)|-St)\. *$"
)
# The splitter takes these for abbreviations, unless a common word follows.
_WHOLE_WORD = re.compile(r"\b(?:May|may|me|no|art|miss|ill|ore|fed|arc|Fed|Ken|OK|ID)\. +(?=[A-Z])")
_ZONE_OR_DAY = re.compile(r"(?:[A-Z]{1,3}T|UTC|[A-Z][a-z]{2,5}day)\b")
# An article fits in one window. It is the punctuation that costs the splitter time.
_WINDOW_CHARS = 16_000
_WINDOW = re.compile(r"(?:[\w ,]*+[^\w ,]?){0,800}+")


class Sentence(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def split_sentences(text: str) -> list[Sentence]:
    """`text[start:end]` is each sentence's text, without the space around it.

    A heading, a list item or a speaker's turn ends a sentence; a hard wrap does not. Unpunctuated
    text can give a sentence of any length: see `split_long`.
    """
    return [sentence for block in split_blocks(text) for sentence in block_sentences(text, block)]


def block_sentences(text: str, block: Block) -> list[Sentence]:
    flat = _NOT_PRINTED.sub(" ", text[block.start : block.end])
    starts_inside = {*_sentence_starts(flat), *(end.end() for end in _WHOLE_WORD.finditer(flat))}
    starts = [block.start + start for start in (0, *sorted(starts_inside))]
    spans = zip(starts, [*starts[1:], block.end], strict=True)
    return [sentence for span in spans if (sentence := trimmed(text, *span)).text]


def trimmed(text: str, start: int, end: int) -> Sentence:
    """`text[start:end]` without the space around it."""
    padded = text[start:end]
    start += len(padded) - len(padded.lstrip())
    return Sentence(padded.strip(), start, start + len(padded.strip()))


def split_long(sentence: Sentence, max_chars: int) -> list[Sentence]:
    """Pieces of at most `max_chars` and of like length, cut at punctuation or else at a space."""
    text, pieces, start = sentence.text, [], 0
    while start < len(text):
        left = len(text) - start
        end = start + math.ceil(left / math.ceil(left / max_chars))
        if end < len(text):
            earliest = (start + end + 1) // 2
            cuts = (text.rfind(mark, earliest, end) for mark in ("\n", "; ", ", ", " "))
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        if (piece := trimmed(text, start, end)).text:
            pieces.append(
                Sentence(piece.text, sentence.start + piece.start, sentence.start + piece.end)
            )
        start = end
    return pieces


def _sentence_starts(flat: str) -> Iterator[int]:
    marker = LIST_MARKER.match(flat)
    for start in _splitter_starts(flat):
        before, after = flat[max(0, start - 16) : start], flat[start : start + 16]
        if (marker and start <= marker.end()) or _NEVER_LAST.search(before):
            continue
        if _SHORTENED.search(before) and (not after[:1].isupper() or _ZONE_OR_DAY.match(after)):
            continue
        # "ASP.NET" and "Node.js" go on; in "It closed.The owner left" a space was lost.
        if before.endswith(".") and after[:1].isalnum() and not SENTENCE_OPENER.match(after):
            continue
        yield start


def _splitter_starts(flat: str) -> Iterator[int]:
    """A window at a time: on some texts the splitter's time is quadratic, and it holds the GIL."""
    offset = 0
    while True:
        window = next(_WINDOW.finditer(flat, offset, offset + _WINDOW_CHARS))[0]
        found = sentencex.get_sentence_boundaries("en", window)[1:]
        starts = [boundary["start_index"] for boundary in found]
        if offset + len(window) == len(flat):
            yield from (offset + start for start in starts)
            return
        # What follows a stop decides whether it ends a sentence, so the window's end is reread.
        settled = len(window) * 4 // 5
        starts = [start for start in starts if start <= settled]
        yield from (offset + start for start in starts)
        if starts and starts[-1] > settled // 2:
            offset += starts[-1]
        else:
            offset += max(window.rfind(" ", 0, settled - 20), settled - 100)
