"""A source as the windows of tokens that the writer's encoder reads."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from tokenizers import Tokenizer

from consum_core.wire.source import Source, lines

_DOCUMENT_BREAK = "====="
_SPARE_TOKENS = 4


def source_lines(source: Source) -> list[list[str]]:
    """By document."""
    return [lines(units) for _, units in groupby(source.units, key=lambda unit: unit.document)]


def joined(documents: Sequence[Sequence[str]]) -> list[str]:
    return [line for document in documents for line in (_DOCUMENT_BREAK, *document)][1:]


def windows(tokenizer: Tokenizer, text: Sequence[str], max_tokens: int) -> list[list[int]]:
    """All of the lines, in as few windows as hold them, of like size. Each has special tokens."""
    first, last = tokenizer.encode("").ids
    [line_break] = tokenizer.encode("\n", add_special_tokens=False).ids
    room = max_tokens - _SPARE_TOKENS
    pieces = list(_pieces(tokenizer, text, line_break, room // 4))
    total = sum(map(len, pieces))
    share = total / math.ceil(total / room)
    filled: list[list[int]] = [[]]
    for piece in pieces:
        size = len(filled[-1])
        if size >= share or size + len(piece) > room:
            filled.append([])
        filled[-1] += piece
    return [[first, *(ids[:-1] if ids[-1] == line_break else ids), last] for ids in filled]


def _pieces(
    tokenizer: Tokenizer, text: Sequence[str], line_break: int, max_tokens: int
) -> Iterator[list[int]]:
    """Lines, or a long line's sentences. A window may end after any."""
    full_stop = tokenizer.token_to_id(".")
    for line in tokenizer.encode_batch_fast(list(text), add_special_tokens=False):
        ids, start = [*line.ids, line_break], 0
        while len(ids) - start > max_tokens:
            stops = (
                end for end in range(start + max_tokens, start, -1) if ids[end - 1] == full_stop
            )
            end = next(stops, start + max_tokens)
            yield ids[start:end]
            start = end
        yield ids[start:]
