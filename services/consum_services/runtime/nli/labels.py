"""Which output of a classifier means what. Checkpoints differ in both order and wording."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ENTAILMENT = {"entailment", "entailed", "supports", "supported", "consistent", "correct"}
_NEUTRAL = {"neutral", "notenoughinfo"}
_CONTRADICTION = {"contradiction", "refutes"}
# Fact checkers with unnamed labels, such as MiniCheck and FactCG, call a supported claim 1.
_UNNAMED_POSITIVE = {"1", "label1"}


class Labels(NamedTuple):
    """Output indices. A two-label model's negative counts as neutral: it claims no conflict."""

    entailment: int
    neutral: int
    contradiction: int | None

    @classmethod
    def from_names(cls, id2label: Mapping[int, str]) -> "Labels":
        names = {re.sub(r"[\W_]", "", str(name).lower()): i for i, name in id2label.items()}

        def find(synonyms: set[str]) -> int:
            if len(found := synonyms & names.keys()) != 1:
                raise ValueError(f"its labels {list(id2label.values())} are not NLI labels")
            return names[found.pop()]

        if len(names) == 2:
            entailment = find(_ENTAILMENT | _UNNAMED_POSITIVE)
            return cls(entailment, 1 - entailment, None)
        return cls(find(_ENTAILMENT), find(_NEUTRAL), find(_CONTRADICTION))
