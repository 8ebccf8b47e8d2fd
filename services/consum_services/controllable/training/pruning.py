"""Shorter forms of a summary. With several targets for one document, the template must decide."""

import random
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_PHRASES = {"prep", "advcl", "relcl", "acl", "appos", "npadvmod"}
_WORDS = {"amod", "advmod"}


def pruned(parsed: "Doc", draw: random.Random) -> str:
    """Without some of its optional phrases and modifiers."""
    share = draw.uniform(0.4, 1)
    dropped: set[int] = set()
    for token in parsed:
        if _is_optional(token) and draw.random() < share:
            start, end = token.left_edge.i, token.right_edge.i + 1
            beside = (i for i in (start - 1, end) if 0 <= i < len(parsed))
            dropped.update(range(start, end), (i for i in beside if parsed[i].text == ","))
    kept = "".join(" " if token.i in dropped else token.text_with_ws for token in parsed)
    text = re.sub(r"\s+(?=[.,;:?!](?:\s|$))", "", " ".join(kept.split()))
    return text[:1].upper() + text[1:]


def _is_optional(token: "Token") -> bool:
    before = token.doc[max(0, token.left_edge.i - 1)].lower_
    around = token.doc[max(0, token.left_edge.i - 1) : token.right_edge.i + 2].text
    if around.count('"') % 2 or token.head.pos_ == "AUX" or re.search(r"^-|-$", around):
        return False
    if token.dep_ in _WORDS:
        return before not in ("a", "an")  # The next word might need the other.
    return token.dep_ in _PHRASES and token.lower_ != "of"
