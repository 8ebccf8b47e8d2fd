"""Refuses a document that is clearly in a language that the models don't read."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from consum_core.wire.errors import InvalidRequest

_WINDOWS = 9
_WINDOW_CHARS = 500
# Names, figures and code spread their probability thinly over all languages, and pass.
_LIKELY = 0.4
_RULED_OUT = 0.001


def check_language(document: str, languages: Sequence[str]) -> None:
    """Looks at windows spread over the document, and refuses it if most are foreign."""
    if "any" in languages or not document:
        return
    count = max(1, min(_WINDOWS, len(document) // _WINDOW_CHARS))
    starts = (index * len(document) // count for index in range(count))
    found = (_foreign(document[start : start + _WINDOW_CHARS], languages) for start in starts)
    foreign = Counter(filter(None, found))
    if foreign.total() > count / 2:
        [(language, _)] = foreign.most_common(1)
        raise InvalidRequest(
            f"appears to be in the language '{language}', and the models read "
            f"{', '.join(languages)}. With other models, set CONSUM_LANGUAGES.",
            field="document",
        )


def _foreign(text: str, languages: Sequence[str]) -> str | None:
    without_names = " ".join(word for word in text.split() if not word.istitle())
    ranked: list[tuple[str, float]] = _identifier().rank(without_names.lower())
    language, probability = ranked[0]
    known = sum(share for name, share in ranked if name in languages)
    is_clear = probability >= _LIKELY and known < _RULED_OUT
    return language if is_clear and language != "zxx" else None  # zxx is "not language".


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
