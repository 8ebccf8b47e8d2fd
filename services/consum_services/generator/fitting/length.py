"""How long a summary is by default, and shortening one without breaking a sentence."""

import re

from consum_core.text.sentences import split_sentences
from consum_core.wire.errors import InvalidRequest
from consum_core.wire.internal import Pool

_ARTICLE_WORDS, _ARTICLE_SUMMARY_WORDS = 1200, 72
_MAX_DEFAULT_WORDS = 220
_WORDS_PER_DOCUMENT = 25
_SENTENCE_END = re.compile(r"""[.!?]['"’”)\]]*$""")


def default_words(source_words: int, documents: int) -> int:
    growth: float = max(1, source_words / _ARTICLE_WORDS) ** 0.4
    words = max(_ARTICLE_SUMMARY_WORDS * growth, _WORDS_PER_DOCUMENT * documents)
    return max(15, round(min(words, _MAX_DEFAULT_WORDS, source_words / 3)))


def whole_sentences(text: str, was_cut: bool) -> str:
    """Drops a last sentence that is unfinished. After a cut it is dropped in any case, since a
    final dot may be an abbreviation's."""
    sentences = split_sentences(text)
    if sentences and (was_cut or not _SENTENCE_END.search(sentences[-1].text)):
        sentences.pop()
    return text[: sentences[-1].end].strip() if sentences else ""


def keep_max_words(pool: Pool, max_words: int) -> Pool:
    candidates = [short for text in pool.candidates if (short := _shorten(text, max_words))]
    if not candidates:
        shortest = min(len(split_sentences(text)[0].text.split()) for text in pool.candidates)
        detail = f"no whole sentence fits; the shortest opening one has {shortest} words"
        raise InvalidRequest(detail, field="max_words")
    references = [_shorten(text, max_words) or text for text in pool.references]
    distinct = list(dict.fromkeys(candidates))
    return pool.model_copy(update={"candidates": distinct, "references": references})


def _shorten(text: str, max_words: int) -> str:
    ends = [s.end for s in split_sentences(text) if len(text[: s.end].split()) <= max_words]
    return text[: max(ends, default=0)]
