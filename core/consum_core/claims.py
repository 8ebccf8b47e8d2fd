"""The parts of a summary that state something: its sentences and list items."""

import re

from consum_core.layout import LIST_MARKER, split_blocks
from consum_core.sentences import Sentence, block_sentences, trimmed

# A sentence of only these words speaks of the summary, not of the world.
_CHATTER_WORDS = frozenset(
    """
    a about above an and answer any anything are article as asked at below brief briefly bullet call
    can certainly concise conclusion contract course d details document dr else feel fewer follows
    following for free from further given glad happy help helps here highlights hope i if in is it
    key know less let like ll m main me meeting more need news of ok okay or other overview passage
    please points provide provided questions report requested s sentence sentences short story
    summarise summarize summary sure takeaways text that the these thing this tl tldr to transcript
    under want within word words would you your absolutely have count
    """.split()
)
_CHATTER_SIGN = re.compile(
    r"\b(?:summary|summari[sz]e|sure|certainly|absolutely|of course|ok(?:ay)?|here|tl;?dr|hope"
    r"|let me know|feel free|would you like|(?:key|main) (?:points|takeaways)|word count"
    r"|\d+ words)\b",
    re.I,
)
_LEAD_IN = re.compile(
    r"\W{0,3}(?:(?:sure|certainly|okay|of course)[,!] )?(?:(?:here|below)(?: is| are|['’]s) "
    r"[^:.]{0,60}\b(?:summary|points|takeaways|overview|highlights)\b[^:.]{0,80}"
    r"|summary|in summary|tl;?dr)\**:\**",
    re.I,
)
_TAGS = r"(?:</?(?:p|li|ul|ol|div|br|blockquote|body|html)\b[^<>]{0,200}>\s*){1,8}"
_OPENING_TAGS = re.compile(_TAGS, re.I)
_CLOSING_TAGS = re.compile(_TAGS + "$", re.I)
_MAX_LABEL_WORDS = 3


def extract_claims(summary: str) -> list[Sentence]:
    """Leaves out headings, list markers, and an LLM's words about its own answer."""
    claims = []
    for block in split_blocks(summary):
        if not block.is_heading:
            statements = (_statement(summary, s) for s in block_sentences(summary, block))
            claims += [claim for claim in statements if _is_checkable(claim.text)]
    return claims


def _statement(summary: str, sentence: Sentence) -> Sentence:
    for opening in (_OPENING_TAGS, LIST_MARKER, _LEAD_IN):
        if found := opening.match(sentence.text):
            sentence = trimmed(summary, sentence.start + found.end(), sentence.end)
    if found := _CLOSING_TAGS.search(sentence.text):
        sentence = trimmed(summary, sentence.start, sentence.start + found.start())
    return sentence


def _is_checkable(text: str) -> bool:
    words = re.findall(r"[^\W_]+", text.lower())
    if not words or (text.rstrip("*_").endswith(":") and len(words) <= _MAX_LABEL_WORDS):
        return False
    only_chatter = all(word in _CHATTER_WORDS or word.isdigit() for word in words)
    return not (only_chatter and _CHATTER_SIGN.search(text))
