"""A summary's sentences and list items, for metrics whose model can't tell what asserts nothing."""

import re

from consum_core.text.layout import LIST_MARKER, Block, split_blocks
from consum_core.text.sentences import Sentence, block_sentences, trimmed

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
    r"^\W*(?:sure|certainly|absolutely|of course|ok(?:ay)?)\b"
    r"|\b(?:summary|summari[sz]e|here|tl;?dr|hope"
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
_HEADING_MARK = re.compile("#{1,6} ")
# "Part 2", "Top 5 risks" and "2024 results" state no amount.
_AMOUNT = re.compile(r"[$£€]\d|\d%|\b(?!(?:19|20)\d\d\b)\d[\d,]+ (?!words)[A-Za-z]")
_MAX_LABEL_WORDS = 3
_VERB = re.compile(
    r"(?:is|are|was|were|has|have|had|will|would|can|could|may|might|must|shall|should|does|did|do"
    r"|says?|said|took|made|won|lost|went|came|gave|got|left|led|met|paid|told|found|began|became"
    r"|saw|held|ran|sent|spent|sold|bought|built|wrote|fell|rose|beat|hit|died|shot|fled|kept|spoke"
    r"|also|now|then|later|[a-z-]{2,}[^e\W]ed|agreed)(?:n't)?"
)
_AUXILIARY = re.compile("is|are|was|were|has|have|had|will")
_PREPOSITIONS = {"", "at", "by", "during", "for", "from", "in", "of", "on", "to", "with", "and"}


def extract_claims(summary: str) -> list[Sentence]:
    """Leaves out headings that only name a topic, list markers, and an LLM's words about its own
    answer."""
    claims = []
    blocks = split_blocks(summary)
    for above, block in zip([None, *blocks], blocks, strict=False):
        # Under "## Decision", a bare "Budget rejected" is the content.
        is_content = above and _is_marked(summary, above) and not _is_marked(summary, block)
        for sentence in block_sentences(summary, block):
            claim = _statement(summary, sentence)
            is_topic = block.is_heading and not is_content and not _states_something(claim.text)
            if not is_topic and _is_checkable(claim.text):
                claims.append(claim)
    return claims


def _is_marked(summary: str, block: Block) -> bool:
    return block.is_heading and summary[block.start] in "#<*_"


def _states_something(heading: str) -> bool:
    return heading.endswith(".") or _has_predicate(heading) or bool(_AMOUNT.search(heading))


def _has_predicate(phrase: str) -> bool:
    """Whether it says something of its subject, as "Ferry was sold" and "Ferry hit a rock" do,
    and "Topics discussed at the meeting" does not."""
    tokens = re.findall(r"[\w'’]+", phrase.lower())
    return any(
        _AUXILIARY.fullmatch(word) or (_VERB.fullmatch(word) and after not in _PREPOSITIONS)
        for word, after in zip(tokens[1:], [*tokens[2:], ""], strict=False)
    )


def _statement(summary: str, sentence: Sentence) -> Sentence:
    for opening in (_OPENING_TAGS, _HEADING_MARK, LIST_MARKER, _LEAD_IN):
        if found := opening.match(sentence.text):
            sentence = trimmed(summary, sentence.start + found.end(), sentence.end)
    if found := _CLOSING_TAGS.search(sentence.text):
        sentence = trimmed(summary, sentence.start, sentence.start + found.start())
    return sentence


def _is_checkable(text: str) -> bool:
    words = re.findall(r"[^\W_]+", text.lower())
    is_label = text.rstrip("*_").endswith(":") and len(words) <= _MAX_LABEL_WORDS
    if not words or (is_label and not _states_something(text)):
        return False
    only_chatter = all(word in _CHATTER_WORDS or word.isdigit() for word in words)
    return not (only_chatter and _CHATTER_SIGN.search(text))
