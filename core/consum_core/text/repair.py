"""Takes failing claims out of a summary, and leaves no word that pointed at them."""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from consum_core.text.grammar import subject
from consum_core.text.layout import LIST_MARKER
from consum_core.wire.api import Claim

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
    r"(?:This(?! (?:year|month|week|morning|season|article)\b)|That|These|Those|Such"
    r"|(?:Both|Neither) (?:of them|are|were|was|is|have|had|will)|The (?:latter|former))\b"
)
_NAME = re.compile(r"(?!(?:The|An?|Police) )[A-Z][\w.'’-]+(?: [A-Z][\w.'’-]+)+")
_ARTICLE = re.compile(r"\b(?:an?|the) ", re.I)
_PLURAL = re.compile(r"\b(?:\w+[^sui\W]s(?<!\bwas)(?<!\bhas)|[Pp]olice|[Pp]eople)\b")
_ITEM_NUMBER = re.compile(r"^\d{1,3}(?=[.)] )", re.M)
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
    topics, people = _Topics(), _Topics()
    for claim in claims:
        text = None if is_removable(claim, threshold) else claim.text
        if text and mended and mended[-1] is None:
            text = _without_connective(text)
            text = None if _POINTS_BACK.match(text) else text
        if text and (pronoun := _pronoun(text)):
            meant = people if people and pronoun["word"].lower() in _PERSONAL else topics
            if lost := meant.lost():
                text = _with_name(pronoun, lost) if may_name else None
        mended.append(text)
        said = text or claim.text
        if not _pronoun(_without_connective(said)):
            topics.add(said, is_kept=text is not None)
            if _NAME.search(said):
                people.add(said, is_kept=text is not None)
    removed = [claim for claim, text in zip(claims, mended, strict=True) if text is None]
    if len(removed) == len(claims):
        return Repair("", removed)
    result = summary
    for claim, text in reversed(list(zip(claims, mended, strict=True))):
        if claim.span is not None:
            result = _replace(result, *claim.span, text)
    return Repair(_renumbered(result, summary).strip(), removed)


class _Topics:
    """The sentences so far that a pronoun could point at."""

    def __init__(self) -> None:
        self._last: tuple[str, bool] | None = None
        self._kept_subject_words: set[str] = set()

    def __bool__(self) -> bool:
        return self._last is not None

    def add(self, text: str, is_kept: bool) -> None:
        self._last = text, is_kept
        if is_kept:
            self._kept_subject_words.update((subject(text) or "").split())

    def lost(self) -> str | None:
        """The last one, if it was removed and no kept one names its subject."""
        if self._last is None or self._last[1]:
            return None
        lost = _without_connective(self._last[0])
        # "Brill left" is removed, and "Ada Brill won" before it still says who "she" is.
        topic = (subject(lost) or "").removeprefix("The ").split()
        return None if topic and topic[-1] in self._kept_subject_words else lost


def _with_name(pronoun: re.Match[str], lost: str) -> str | None:
    """Its sentence with the lost one's subject, if nothing else there could be meant."""
    text, word, name = pronoun.string, pronoun["word"].lower(), subject(lost)
    if not name or pronoun["contracted"] or _POINTS_BACK.match(name):
        return None
    rest = lost.partition(name)[2]
    is_plural = bool(_PLURAL.fullmatch(name.split()[-1]))
    if word in _PERSONAL:
        is_meant = _NAME.fullmatch(name) and not _NAME.search(rest)
    elif word in ("they", "their"):
        is_meant = is_plural and not _PLURAL.search(rest)
    else:
        is_meant = not is_plural and not _ARTICLE.search(rest)
    if not is_meant:
        return None
    if pronoun.start("word") and _ARTICLE.match(name):
        name = name[0].lower() + name[1:]
    name += ("'" if is_plural and name.endswith("s") else "'s") if word in _POSSESSIVE else ""
    return _capitalized(text[: pronoun.start("word")] + name + text[pronoun.end("word") :])


def _pronoun(text: str) -> re.Match[str] | None:
    return None if _EMPTY_IT.match(text) else _PRONOUN.match(text)


def _without_connective(text: str) -> str:
    connective = _CONNECTIVE.match(text)
    return _capitalized(text[connective.end() :]) if connective else text


def _capitalized(text: str) -> str:
    """Leaves a name such as iPhone as it is."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def _renumbered(repaired: str, original: str) -> str:
    numbers = _ITEM_NUMBER.findall(original)
    if numbers != [str(n + 1) for n in range(len(numbers))]:
        return repaired
    counter = count(1)
    return _ITEM_NUMBER.sub(lambda _: str(next(counter)), repaired)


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
