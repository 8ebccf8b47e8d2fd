"""Keywords and the document: which to pick, and what to read so that none is out of sight."""

import re
from collections import Counter
from collections.abc import Sequence

from tokenizers import Tokenizer

from consum_core.controls import lacking
from consum_core.sentences import split_long, split_sentences
from consum_core.words import CALENDAR_WORDS, FUNCTION_WORDS, term, words
from consum_services.runtime.generation.window import running_text

PICKED = 4
_VERB_OR_ADVERB = re.compile(r"[a-z]{3,}(?:ed|ing|ly)|told|made|went|came|took|like|get|got")
_MAX_WORD_CHARS = 64
_PASSAGE_CHARS = 300


def pick_keywords(text: str) -> list[str]:
    """Its most frequent words that may be nouns or names, each in its most frequent form."""
    forms: dict[str, Counter[str]] = {}
    for word in words(text):
        is_common = word.lower() in FUNCTION_WORDS or word.lower() in CALENDAR_WORDS
        is_word = 1 < len(word) <= _MAX_WORD_CHARS and word.isalpha()
        if is_word and not is_common and not _VERB_OR_ADVERB.fullmatch(word):
            forms.setdefault(term(word), Counter())[word] += 1
    frequent = sorted(forms.values(), key=lambda counts: -counts.total())
    return [counts.most_common(1)[0][0] for counts in frequent[:PICKED]]


def text_around(keywords: Sequence[str], tokenizer: Tokenizer, document: str, room: int) -> str:
    """The document in `room` tokens. Where condensing loses a keyword, its first passage leads."""
    text = running_text(tokenizer, document, room)
    lost = lacking(text, keywords)
    passages: list[str] = []
    for sentence in split_sentences(document) if lost else ():
        for passage in split_long(sentence, _PASSAGE_CHARS):
            if lost and (still_lost := lacking(passage.text, lost)) != lost:
                passages.append(passage.text)
                lost = still_lost
    if not passages:
        return text
    lead = running_text(tokenizer, "\n\n".join(passages), room // 2)
    return f"{lead} {running_text(tokenizer, document, room - len(tokenizer.encode(lead)))}"
