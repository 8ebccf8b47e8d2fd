"""Sentences, with their offsets in the text as it was sent."""

from typing import NamedTuple

import sentencex


class Sentence(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def split_sentences(text: str) -> list[Sentence]:
    """`text[start:end]` is each sentence's text, without the space around it."""
    sentences = []
    for boundary in sentencex.get_sentence_boundaries("en", text):
        padded = text[boundary["start_index"] : boundary["end_index"]]
        if stripped := padded.strip():
            start = boundary["start_index"] + len(padded) - len(padded.lstrip())
            sentences.append(Sentence(stripped, start, start + len(stripped)))
    return sentences
