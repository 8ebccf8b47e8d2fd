"""Longest common subsequences, a whole row of the table at a time (Hyyrö, 2004)."""

from collections import defaultdict
from collections.abc import Sequence


class SubsequenceFinder:
    """Compares `words` with any number of other sequences."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._positions: dict[str, int] = defaultdict(int)
        for index, word in enumerate(words):
            self._positions[word] |= 1 << index

    def common(self, other: Sequence[str]) -> list[int]:
        """Indices into `other` of one longest common subsequence, last first. Among equally long
        ones it is the one that rouge-score picks, on which ROUGE-Lsum depends."""
        if self._positions.keys().isdisjoint(other):
            return []
        # Bit j of row i is 0 where words[j] lengthens the subsequence shared with other[:i].
        rows = [every_bit := (1 << len(self._words)) - 1]
        for word in other:
            matches = rows[-1] & self._positions.get(word, 0)
            rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & every_bit)

        def length(i: int, j: int) -> int:
            return j - (rows[i] & ((1 << j) - 1)).bit_count()

        found = []
        i, j = len(other), len(self._words)
        while i and j:
            if other[i - 1] == self._words[j - 1]:
                i, j = i - 1, j - 1
                found.append(i)
            elif length(i, j - 1) > length(i - 1, j):
                j -= 1
            else:
                i -= 1
        return found
