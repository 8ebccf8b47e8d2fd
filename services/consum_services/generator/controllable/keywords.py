"""Keywords and the document: which to pick, and what to read so that none is out of sight."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tokenizers import Tokenizer

from consum_core.text.sentences import split_long, split_sentences
from consum_core.text.words import CALENDAR_WORDS, FUNCTION_WORDS, term, words
from consum_core.wire.controls import lacking
from consum_services.generator.fitting.window import running_text

PICKED = 4
_NO_NOUN = re.compile(
    r"[a-z]{3,}(?:ed|ing|ly)|told|made|went|came|took|like|get|got|(?i:one|two|three|four|five)"
)
_MAX_WORD_CHARS = 64
_PIECE_CHARS = 2000
_REACHES = (40, 12, 4, 0)


def pick_keywords(text: str) -> list[str]:
    """Its most frequent words that may be nouns or names, each in its most frequent form."""
    forms: dict[str, Counter[str]] = {}
    for word in words(text):
        is_common = word.lower() in FUNCTION_WORDS or word.lower() in CALENDAR_WORDS
        is_word = 1 < len(word) <= _MAX_WORD_CHARS and word.isalpha()
        if is_word and not is_common and not _NO_NOUN.fullmatch(word):
            forms.setdefault(term(word), Counter())[word] += 1
    frequent = sorted(forms.values(), key=lambda counts: -counts.total())
    return [counts.most_common(1)[0][0] for counts in frequent[:PICKED]]


def text_around(
    keywords: Sequence[str], tokenizer: Tokenizer, document: str, room: int
) -> tuple[str, float]:
    """The document in `room` tokens. If condensing would lose one of its `keywords`, the words
    around each of them lead. -> the text, and the share of the document that it is at least"""
    text, kept = running_text(tokenizer, document, room)
    if not lacking(text, keywords):
        return text, kept
    for reach in _REACHES:
        lead = " ".join(_passages(keywords, document, reach))
        if (size := len(tokenizer.encode(lead))) <= room * 3 // 4:
            rest, kept = running_text(tokenizer, document, room - size)
            return f"{lead} {rest}", kept
    return text, kept


def _passages(keywords: Sequence[str], document: str, reach: int) -> Iterator[str]:
    """Up to `reach` words on each side of a keyword's first use, within its sentence."""
    wanted = list(keywords)
    pieces = (
        piece for each in split_sentences(document) for piece in split_long(each, _PIECE_CHARS)
    )
    for sentence in pieces:
        if lacking(sentence.text, wanted) == wanted:
            continue
        parts = sentence.text.split()
        span = max(len(keyword.split()) for keyword in wanted)
        for start in range(len(parts)):
            if lacking(" ".join(parts[start : start + span]), wanted) != wanted:
                passage = " ".join(parts[max(0, start - reach) : start + span + reach])
                wanted = lacking(passage, wanted)
                yield passage
            if not wanted:
                return
