"""Gives a claim that opens with a pronoun its subject, from the claims before it."""

import re
from collections.abc import Sequence

from consum_core.text.grammar import subject
from consum_core.text.words import CALENDAR_WORDS, FUNCTION_WORDS

_PRONOUN = re.compile(r"(?:(?P<subject>he|she|it|they)|his|her|its|their)(?= |'s |'ll )", re.I)
# "It is unclear whether ..." refers to nothing.
_EMPTY_IT = re.compile(r"it(?:'s)? (?:\w+ ){1,4}(?:that|to|whether|if|how|what|why|when)\b", re.I)
_NAME = re.compile(r"(?<![\w-])[A-Z][\w-]+(?: (?:van |von |de |al-)?[A-Z][\w-]+)*")
_NOT_NAMES = FUNCTION_WORDS - {"mr", "mrs", "ms"} | CALENDAR_WORDS
_BEFORE_A_THING = re.compile(
    r"""(?:\b(?:[Tt]he|an?|in|at|on|of|from|near|to|for|his|her)|[A-Z]\w+,|\d\S*(?: \w+)?) $|"$"""
)
_PREPOSITION = re.compile(r" (?:in|on|at|to|by|for|with) ")
_PLURAL = re.compile(r"[a-z][^su']s\b| and |\b(?:police|people|men|women|children|staff)\b", re.I)
_MAX_READINGS = 2
_MAX_LOOK_BACK = 4


def readings(claims: Sequence[str]) -> list[list[str]]:
    """For each claim, what it may mean, the likeliest first. A claim holds if any of them does."""
    resolved: list[list[str]] = []
    for claim in claims:
        earlier = [meanings[0] for meanings in reversed(resolved[-_MAX_LOOK_BACK:])]
        resolved.append(_resolve(claim, earlier) or [claim])
    return resolved


def _resolve(claim: str, earlier: list[str]) -> list[str]:
    pronoun = _PRONOUN.match(claim)
    if not pronoun or not earlier or _EMPTY_IT.match(claim):
        return []
    word = pronoun[0].lower()
    if word in ("he", "she", "his", "her"):
        referents = _people(earlier)
    else:
        referents = _things(earlier[0], plural=word in ("they", "their"))
    rest = ("" if pronoun["subject"] else "'s") + claim[pronoun.end() :]
    return [referent + rest for referent in list(dict.fromkeys(referents))[:_MAX_READINGS]]


def _people(earlier: list[str]) -> list[str]:
    """The names in the latest claim that has any, after a subject such as "The driver"."""
    unnamed = [
        phrase
        for phrase in _things(earlier[0], plural=False)
        if phrase.split()[-1].islower() and len(phrase.split()) <= 4 and not phrase.endswith("ly")
    ]
    for sentence in earlier:
        if names := _names(sentence):
            return [*names[:1], *unnamed, *names[1:]]
    return unnamed


def _names(sentence: str) -> list[str]:
    """Those that may be a person's."""
    names = []
    for found in _NAME.finditer(sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        first, *others = found[0].lower().split()
        if first in _NOT_NAMES or _BEFORE_A_THING.search(before) or after.startswith("'s"):
            continue
        # Any word has a capital at the start of a sentence.
        if before or others or not (_PLURAL.search(first) or _PREPOSITION.match(after)):
            names.append(found[0])
    return names


def _things(sentence: str, plural: bool) -> list[str]:
    phrase = subject(sentence)
    if not phrase or phrase.lower() in FUNCTION_WORDS:
        return []
    head = re.split(r" (?:of|in|at|from|for|on) ", phrase)[0]
    is_plural = " and " in head or bool(_PLURAL.search(head.split()[-1]))
    return [phrase] if is_plural == plural else []
