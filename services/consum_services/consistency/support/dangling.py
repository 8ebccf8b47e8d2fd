"""Words that lean on an earlier sentence, and so dangle once it is removed.

These are word lists because the checker judges facts, not whether a text still reads well, and it
often accepts whoever "she" now seems to be.
"""

import re

from consum_core.text.words import content_terms, words

_CONNECTIVE = re.compile(
    r"(?:(?:however|but|and|yet|also|additionally|moreover|furthermore|meanwhile|nevertheless"
    r"|nonetheless|therefore|thus|consequently|similarly|likewise|afterwards?),? "
    r"|(?:so|then|still|later|instead|in addition|as a result|in response|[bi][yn] contrast"
    r"|on the other hand|for (?:example|instance)"
    r"|(?:despite|because of|after|following) th(?:is|at)), )+",
    re.I,
)
_PERSON = re.compile(r"\b(?:he|she|him|his|her)\b", re.I)
_POINTS_BACK = re.compile(
    r"(?:It(?! \w+ (?:not )?\w+ (?:that|whether|if)\b)|Its|They|Their|That|These|Those|Such"
    r"|This(?! (?:year|month|week|morning|season|article)\b))\b"
)
_SPEAKS_AS_AUTHOR = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Oo]ur|[Yy]our|[Mm]y|me|us)\b")
_FULL_NAME = re.compile(r"(?!The |An? )[A-Z][a-z'’-]+(?: [A-Z][\w'’-]+)+")


def names(text: str) -> set[str]:
    return {word for word in words(text) if word.istitle() and content_terms(word)}


def without_connective(text: str) -> str:
    if not (connective := _CONNECTIVE.match(text)):
        return text
    rest = text[connective.end() :]
    return rest if rest[1:2].isupper() else rest[:1].upper() + rest[1:]  # Not "IPhone".


def pronoun(text: str) -> re.Match[str] | None:
    """The first that no name in the sentence itself comes before."""
    person = _PERSON.search(text)
    before = text[: person.start()] if person else ""
    is_named = names(before.partition(" ")[2]) or _FULL_NAME.match(before)
    return _POINTS_BACK.match(text) or (None if is_named else person)


def stands_alone(text: str) -> bool:
    return not (pronoun(text) or _CONNECTIVE.match(text) or _SPEAKS_AS_AUTHOR.search(text))


def with_name(text: str, removed: str) -> list[str]:
    """The text with its pronoun as each person that the removed sentence named."""
    found = pronoun(text)
    if not (found and _PERSON.fullmatch(found[0])) or text[found.end() : found.end() + 1] in "'’":
        return []
    before, word, after = text[: found.start()], found[0].lower(), text[found.end() :]
    has_noun = bool(content_terms(" ".join(words(after)[:1])))
    ending = "'s" if word == "his" or (word == "her" and has_noun) else ""
    return [before + name + ending + after for name in _FULL_NAME.findall(removed)]
