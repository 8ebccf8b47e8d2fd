"""Takes failing claims out of a summary, and leaves no word that pointed at them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from consum_core.api import Claim
from consum_core.grammar import subject
from consum_core.layout import LIST_MARKER

_CONNECTIVE = re.compile(
    r"(?:(?:however|but|and|yet|also|additionally|moreover|furthermore|meanwhile|nevertheless"
    r"|nonetheless|therefore|thus|consequently|similarly|likewise|afterwards?),? "
    r"|(?:so|then|still|later|instead|in addition|as a result|in response|[bi][yn] contrast"
    r"|on the other hand|for (?:example|instance)"
    r"|(?:despite|because of|after|following) th(?:is|at)), )+",
    re.I,
)
_PRONOUN = re.compile(
    r"(?:(?:(?:In|On|At|By|Last) [\w ]{1,20}, )|(?:(?:Police|[A-Z]\w+s) (?:say|said) (?:that )?))?"
    r"\b(?P<word>(?i:he|she|it|they|his|her|its|their))\b(?P<contracted>['’])?"
)
_EMPTY_IT = re.compile(
    r"It(?: is| was| remains|['’]s) (?:not )?(?:yet )?\w+ (?:that|whether|if|how|why|who|what)\b"
)
_POINTS_BACK = re.compile(
    r"(?:This(?! (?:year|month|week|morning|season|article)\b)|That|These|Those|Such|Both|Neither"
    r"|The (?:latter|former|same)|Another)\b"
)
_NAME = re.compile(r"(?!(?:The|An?|Police) )[A-Z][\w.'’-]+(?: [A-Z][\w.'’-]+)+")
_PERSONAL = ("he", "she", "his", "her")
_POSSESSIVE = ("his", "her", "its", "their")


class Repair(NamedTuple):
    text: str
    """Empty when no claim is left."""
    removed: list[Claim]


def is_removable(claim: Claim, threshold: float) -> bool:
    """Deleting a true sentence is harm too, so a merely doubtful claim stays."""
    return claim.verdict != "supported" and claim.score < threshold


def repairs(summary: str, claims: Sequence[Claim], threshold: float) -> list[Repair]:
    """Ways to mend the summary, the gentlest first. Each needs to be checked again.

    A pronoun that loses its antecedent is first given the subject of the removed sentence. That is
    a guess, so the second way removes the pronoun's sentence too.
    """
    if not any(is_removable(claim, threshold) for claim in claims):
        return []
    ways = (_mend(summary, claims, threshold, may_name) for may_name in (True, False))
    return list({way.text: way for way in ways}.values())


def _mend(summary: str, claims: Sequence[Claim], threshold: float, may_name: bool) -> Repair:
    mended: list[str | None] = []
    lost_topic: str | None = None  # The removed sentence that a pronoun here would point at.
    for claim in claims:
        text: str | None = claim.text
        if is_removable(claim, threshold):
            text = None
        elif mended and mended[-1] is None:
            text = _standing_alone(claim.text, lost_topic, may_name)
        if text is not None:
            lost_topic = None
        elif not _pronoun(_without_connective(claim.text)):
            lost_topic = claim.text
        mended.append(text)
    removed = [claim for claim, text in zip(claims, mended, strict=True) if text is None]
    if len(removed) == len(claims):
        return Repair("", removed)
    for claim, text in reversed(list(zip(claims, mended, strict=True))):
        if claim.span is not None:
            summary = _replace(summary, *claim.span, text)
    return Repair(summary.strip(), removed)


def _standing_alone(text: str, lost_topic: str | None, may_name: bool) -> str | None:
    """The sentence that follows a removed one, or None if it can't do without it."""
    text = _without_connective(text)
    if _POINTS_BACK.match(text):
        return None
    pronoun = _pronoun(text)
    if pronoun is None or lost_topic is None:
        return text
    word, name = pronoun["word"].lower(), subject(_without_connective(lost_topic))
    if not (may_name and name) or pronoun["contracted"] or _POINTS_BACK.match(name):
        return None
    if word in _PERSONAL and not _NAME.fullmatch(name):
        return None
    if pronoun.start("word"):
        name = re.sub(r"^(The|An?) ", lambda article: article[0].lower(), name)
    name += "'s" if word in _POSSESSIVE else ""
    return _capitalized(text[: pronoun.start("word")] + name + text[pronoun.end("word") :])


def _pronoun(text: str) -> re.Match[str] | None:
    return None if _EMPTY_IT.match(text) else _PRONOUN.match(text)


def _without_connective(text: str) -> str:
    connective = _CONNECTIVE.match(text)
    return _capitalized(text[connective.end() :]) if connective else text


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _replace(summary: str, start: int, end: int, text: str | None) -> str:
    """With None, the span goes with the space after it, or with its line if it was all of it."""
    before, after = summary[:start], summary[end:]
    if text is not None:
        return before + text + after
    line_start = before.rfind("\n") + 1
    rest_of_line, _, below = after.partition("\n")
    if rest_of_line.strip():
        return before + after.lstrip()
    indent = before[line_start:].lstrip()
    if indent and not LIST_MARKER.fullmatch(indent):
        return before.rstrip() + after
    above = before[:line_start]
    return above + (below.lstrip("\r\n") if above.endswith(("\n\n", "\n\r\n")) else below)
