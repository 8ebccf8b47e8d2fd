"""Joins two tokenized texts into one input.

A tokenizer's own pair encoding would tokenize a document again for every claim, and keep all that
it cuts off. Here a waiting pair only refers to its two texts.
"""

from dataclasses import dataclass

from tokenizers import Tokenizer


class PairTemplate:
    """The special tokens before, between and after the two texts, read off a sample pair."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        sample = tokenizer.encode("a", "a")
        first, second = (i for i, special in enumerate(sample.special_tokens_mask) if not special)
        self.before = sample.ids[:first]
        self.between = sample.ids[first + 1 : second]
        self.after = sample.ids[second + 1 :]
        self.size = len(sample) - 2

    def fill(self, first: list[int], second: list[int], max_tokens: int) -> "TokenizedPair":
        """The longer text gives way first, as under the tokenizers' `longest_first`."""
        room = max_tokens - self.size
        shorter = min(len(first), len(second), room // 2)
        longer = min(max(len(first), len(second)), room - shorter)
        kept = (longer, shorter) if len(first) > len(second) else (shorter, longer)
        return TokenizedPair(self, first, second, *kept)


@dataclass(frozen=True, slots=True)
class TokenizedPair:
    template: PairTemplate
    first: list[int]
    second: list[int]
    first_kept: int
    second_kept: int

    def __len__(self) -> int:
        return self.template.size + self.first_kept + self.second_kept

    @property
    def truncated(self) -> bool:
        return self.first_kept + self.second_kept < len(self.first) + len(self.second)

    @property
    def ids(self) -> list[int]:
        first, second = self.first[: self.first_kept], self.second[: self.second_kept]
        return self.template.before + first + self.template.between + second + self.template.after

    @property
    def type_ids(self) -> list[int]:
        second_part = self.second_kept + len(self.template.after)
        return [0] * (len(self) - second_part) + [1] * second_part
