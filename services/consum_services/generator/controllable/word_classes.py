"""The parts of speech that a token can begin, told from its spelling alone."""

import torch
from tokenizers import Tokenizer

from consum_core.wire.templates import TAGS

_CLOSED = {
    "ADP": "about above across after against along among around as at before behind below between "
    "beyond by despite down during following for from in including inside into near of off on onto "
    "out outside over per since than through to towards under until up upon with within without",
    "ADV": "about again ago almost already also back ever here just more most never now only "
    "so soon still then there too very well yet",
    "AUX": "am are be been being can could did do does had has have having is may might must shall "
    "should was were will would 's",
    "CCONJ": "and but nor or",
    "DET": "a all an another any both each every no some that the these this those",
    "NUM": "one two three four five six seven eight nine ten hundred thousand million billion",
    "PART": "not to 's 't",
    "PRON": "he her herself him himself his i it its itself me my our she that their them "
    "themselves there they this us we what which who whose you your",
    "SCONJ": "after although as because before despite how if since that though until when where "
    "whether while why",
    "VERB": "did do does had has have including following",
}
_NO_WORD, _ANY_WORD = 0, 1
_OPEN = {"NOUN", "VERB", "ADJ"}
_ENDINGS = {"ly": {"ADV", "ADJ"}, "ed": {"VERB", "ADJ"}}


class WordClasses:
    """Tokens that can begin the same parts of speech are of one class."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: int) -> None:
        closed: dict[str, set[str]] = {}
        for tag, words in _CLOSED.items():
            for word in words.split():
                closed.setdefault(word, set()).add(tag)
        classes = {frozenset[str](): _NO_WORD, frozenset(TAGS) - {"PUNCT"}: _ANY_WORD}
        self._of_token = [
            classes.setdefault(frozenset(_tags(text, closed)), len(classes))
            for text in tokenizer.decode_batch([[token] for token in range(vocabulary)])
        ]
        self._punctuation = classes.get(frozenset({"PUNCT"}))
        self._in_word = torch.tensor(self._of_token)
        self._after_sign = self._in_word.masked_fill(self._in_word == _NO_WORD, _ANY_WORD)
        self.misfit = torch.tensor([[float(tag not in tags) for tag in TAGS] for tags in classes])
        """[classes, tags]: 0 where they fit, or else 1."""

    def after(self, token: int) -> torch.Tensor:
        """Each token's class, where 0 begins no word. After a sign, even a word's tail does."""
        return self._after_sign if self._of_token[token] == self._punctuation else self._in_word


def _tags(text: str, closed: dict[str, set[str]]) -> set[str]:
    word = text.strip()
    if word and not any(map(str.isalnum, word)):
        return {"SYM"} if word in "$£€" else {"NOUN"} if word == "%" else {"PUNCT"}
    if not text.startswith(" "):
        return closed.get(word, set()) if word.startswith("'") else set()
    if word.lower() in closed:
        return closed[word.lower()] | ({"PROPN"} if word.isupper() and word[1:] else set())
    if word[:1].isdigit():
        return {"NUM"}
    if word[:1].isupper():
        return {"PROPN", "ADJ", "NOUN"}
    return _ENDINGS.get(word[-2:], _OPEN) if len(word) > 4 else _OPEN
