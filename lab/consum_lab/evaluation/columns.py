"""What is measured of each row's summary."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple


class Column(NamedTuple):
    name: str
    metric: str | None = None
    against: Literal["gold", "document"] = "document"
    direction: Literal[1, 0, -1] = 1
    """1 if more is better, -1 if less is, and 0 if it only describes."""
    scale: int = 100


PAPER_COLUMNS = (
    Column("R1", "rouge1", "gold"),
    Column("R2", "rouge2", "gold"),
    Column("RL", "rougeLsum", "gold"),
    Column("BERTScore", "bertscore", "gold"),
    Column("EM", "menli_em", "gold"),
    Column("CM", "menli_cm", "gold"),
    Column("SM", "menli_sm", "gold"),
    Column("FENICE", "fenice"),
    Column("FIZZ", "fizz"),
)
WORDS = Column("words", direction=0, scale=1)
COPIED = Column("copied", direction=0)
UNSUPPORTED = Column("unsupported", "support", direction=-1)
SECONDS = Column("seconds", direction=0, scale=1)
COLUMNS = (*PAPER_COLUMNS, WORDS, COPIED, UNSUPPORTED, SECONDS)
MEANINGS = {
    "RL": "RL is rougeLsum, with the gold summary split at its lines and ours unsplit.",
    "copied": "copied is the percentage of a summary's word pairs that the article has too.",
    "unsupported": "unsupported is the percentage of summaries with a claim that fails the check.",
    "seconds": "seconds is the time to produce one summary, without that of the columns.",
}


def word_pairs(text: str) -> list[tuple[str, str]]:
    return list(pairwise(re.findall(r"\w+", text.casefold())))


def copy_rate(summary: str, article_pairs: set[tuple[str, str]]) -> float:
    pairs = word_pairs(summary)
    return sum(pair in article_pairs for pair in pairs) / max(len(pairs), 1)
