"""A text as its parts, whether it is prose, a transcript, Markdown, HTML, CSV or JSON."""

import re
from collections.abc import Iterable, Iterator

from consum_core.text.layout import LIST_MARKER, Block, split_blocks
from consum_core.text.parts import Kind, Part
from consum_core.text.records import is_json, json_parts
from consum_core.text.sentences import Sentence, block_sentences, trimmed
from consum_core.text.tables import table_parts
from consum_core.text.turns import turn_labels
from consum_core.text.words import plain

# A mark with a space on its inner side is being talked about.
_STRUCK = re.compile(
    r"(?<!~)~~(?![\s~])(?:[^~\n]|\n(?!\s*\n))++(?<!\s)~~(?!~)"
    r"|<(s|del|strike)>(?!\s)(?:[^<]|<(?!/?(?:s|del|strike)>))++</\1>",
    re.I,
)
_THOUGHT = re.compile(r"\s*<think>.*?</think>", re.S)
_TAGS = (
    r"(?:</?(?:p|li|ul|ol|div|br|hr|blockquote|body|html|h[1-6]|table|thead|tbody|section|article)"
    r"\b[^<>]{0,200}>\s*){1,12}"
)
_OPENINGS = [re.compile(_TAGS, re.I), re.compile(r"(?:> ?)*(?:#{1,6} )?"), LIST_MARKER]
_CLOSING_TAGS = re.compile(_TAGS + "$", re.I)
_HTML_ITEM = re.compile(r"(?:<[^<>]{1,200}>\s*){0,4}<li\b", re.I)
_HAS_WORDS = re.compile(r"[^\W_]")


def outline(text: str, is_source: bool) -> list[Part]:
    """In the text's order. Every word that is not markup or struck out is in one of them.

    Only a source has speakers: in a summary, "Tom: retest" is one claim. Only a summary has
    thoughts.
    """
    if is_json(text):
        return list(json_parts(text))
    set_apart = []
    if not is_source and (thought := _THOUGHT.match(text)):
        set_apart.append(Part(trimmed(text, *thought.span()), "", "thought", 0))
    visible = _blanked(text, (part.place.span for part in set_apart), "\n")
    visible = _blanked(visible, (struck.span() for struck in _STRUCK.finditer(visible)), " ")
    rows = table_parts(visible)
    prose = _prose(_blanked(visible, (row.place.span for row in rows), "\n"), is_source)
    parts = [*set_apart, *(part for part in (*rows, *prose) if _HAS_WORDS.search(part.words))]
    return [
        part._replace(place=part.place._replace(text=text[part.place.start : part.place.end]))
        for part in sorted(parts, key=lambda part: part.place.start)
    ]


def _blanked(text: str, spans: Iterable[tuple[int, int]], blank: str) -> str:
    """Offsets hold."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], blank * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _prose(text: str, has_speakers: bool) -> Iterator[Part]:
    blocks = split_blocks(text)
    labels = turn_labels(text, blocks) if has_speakers else [None] * len(blocks)
    speaker, speaker_place = "", None
    for block, label in zip(blocks, labels, strict=True):
        kind = _kind(text, block)
        if label:
            speaker, speaker_place = label["name"], trimmed(text, *label.span())
        said = block._replace(start=label.end()) if label else block
        for sentence in block_sentences(text, said):
            place = _without_marks(text, sentence)
            yield Part(place, plain(place.text), kind, block.start, speaker, speaker_place)


def _kind(text: str, block: Block) -> Kind:
    is_item = any(mark.match(text, block.start) for mark in (LIST_MARKER, _HTML_ITEM))
    return "heading" if block.is_heading else "item" if is_item else "prose"


def _without_marks(text: str, sentence: Sentence) -> Sentence:
    for opening in _OPENINGS:
        if found := opening.match(sentence.text):
            sentence = trimmed(text, sentence.start + found.end(), sentence.end)
    if sentence.text.endswith(">") and (found := _CLOSING_TAGS.search(sentence.text)):
        sentence = trimmed(text, sentence.start, sentence.start + found.start())
    return sentence
