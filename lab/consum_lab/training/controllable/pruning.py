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
            before, after = parsed[max(0, start - 1) : start].text, parsed[end : end + 1].text
            was_set_off = after == "," and before in (",", "")
            dropped.update(range(start - (before == ","), end + was_set_off))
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
    if token.dep_ == "prep" and token.head.pos_ not in ("NOUN", "PROPN"):
        # A verb with no object mostly needs the phrase that follows it.
        roles = {child.dep_ for child in token.head.children if child.i < token.i}
        return bool(roles & {"dobj", "prep", "auxpass"})
    return token.dep_ in _PHRASES and token.lower_ != "of"
