"""Text made of the pieces that trip splitters and tokenizers."""

from hypothesis import settings
from hypothesis import strategies as st

_PIECES = [
    *"The ferry stopped on May He Ana No. approx. Dr. J. 3.5 $2m not and".split(),
    *["🙂", "é", "e\u0301", "渡し船。"],
    *[" ", " ", " ", ". ", "? ", ", ", ":", '"', "(", "\n", "\r\n", "\n\n", "\u2028", "\xa0", "\t"],
    *["\n- ", "\n1. ", "\n# ", "**", "\nAna: ", "\nBo: ", "Summary:", "<p>", "</p>", "<br>"],
    *["</s>", "[SEP]", "\x00", "\x1b", "\x1c", "\u200b", "\ufeff", "ﬁ", "İ", "\\1", "²", "٣"],
]
messy_text = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=40).map("".join)
with_words = messy_text.filter(lambda text: any(map(str.isalnum, text)))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
