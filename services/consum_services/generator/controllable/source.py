"""The model's input, in training and in serving: `<s> keywords</s> template</s> document</s>`."""

from collections.abc import Sequence

from tokenizers import Tokenizer


class SourceFormat:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.start, self.end = tokenizer.encode("").ids

    def ids(self, text: str) -> list[int]:
        """With a space in front, so that a word has the same tokens wherever it stands."""
        spaced = "".join(f" {word}" for word in text.split())
        ids: list[int] = self._tokenizer.encode(spaced, add_special_tokens=False).ids
        return ids

    def controls(self, keywords: Sequence[str], template: str) -> list[int]:
        """All that stands before the document. An absent control is an empty field."""
        return [self.start, *self.ids(" ".join(keywords)), self.end, *self.ids(template), self.end]
