"""Catches a copied sentence with one telling change, which NLI models often let through."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby, product, takewhile
from typing import Literal, NamedTuple

from consum_core.text.grammar import may_be_verb
from consum_core.text.words import CALENDAR_WORDS, FUNCTION_WORDS, term
from consum_services.consistency.support.quantities import Quantity, quantities

Conflict = Literal["number", "name", "negation", "roles"]

_NEGATIONS = {"not", "no", "never"}
_NEGATIVE = re.compile(
    r"\b(?:not?|never|n[eo]\w*thing|no(?:ne|r|body)|neither|without|yet|(?:un|non)\w+"
    r"|(?:den|refus|fail|declin|reject|lack|ban|prohibit|stop)\w*)\b",
    re.I,
)
_MUTUAL = {term(word) for word in "and or with v vs versus met meet married play face drew".split()}
_DETERMINERS = {"the", "a", "an", "its", "his", "her", "their", "mr", "mrs", "ms", "dr"}
_WORD = re.compile(r"[^\W\d_]+")
_MIN_COPIED = 0.6
_MIN_CONTEXT = 3
_MAX_LINK_WORDS = 6


class _Token(NamedTuple):
    key: str
    is_name: bool = False
    is_verb: bool = False
    quantity: Quantity | None = None


class _Place(NamedTuple):
    start: int
    end: int
    neighbours: tuple[str, str]


def find_conflict(claim: str, sentences: Sequence[str]) -> Conflict | None:
    """`sentences` are the source's most relevant, the best first."""
    claimed, sources = _tokens(claim), [_tokens(sentence) for sentence in sentences]
    conflicts: dict[int, Conflict | None] = {}
    for source in sources:
        matcher = SequenceMatcher(None, _keys(claimed), _keys(source), autojunk=False)
        copied = sum(block.size for block in matcher.get_matching_blocks())
        found = next(_changes(claimed, source, matcher, sources), None)
        if found is None and (_swaps_roles(claimed, source) or _swaps_names(claimed, source)):
            found = "roles"
        elif copied < _MIN_COPIED * len(claimed):
            continue
        conflicts.setdefault(copied, found)
    # Only the closest sentence counts: another may well be about something else.
    return conflicts[max(conflicts)] if conflicts else None


def _tokens(text: str) -> list[_Token]:
    text = re.sub(r"(?<=\bcan)not|n't", " not", text.replace("won't", "will not"))
    tokens: list[_Token] = []
    position = 0
    for quantity in [*quantities(text), None]:
        for word in _WORD.findall(text[position : quantity.start if quantity else None]):
            is_name = word[0].isupper() and word.lower() not in FUNCTION_WORDS - {"may"}
            is_name &= (
                bool(tokens) or word.lower() in CALENDAR_WORDS or not word.endswith(("s", "ly"))
            )
            tokens.append(_Token(term(word), is_name, may_be_verb(word)))
        if quantity:
            tokens.append(_Token(f"{quantity.value} {quantity.unit}", quantity=quantity))
            position = quantity.end
    return tokens


def _keys(tokens: Sequence[_Token]) -> list[str]:
    return [token.key for token in tokens]


def _changes(
    claimed: list[_Token],
    source: list[_Token],
    matcher: SequenceMatcher[str],
    sources: list[list[_Token]],
) -> Iterator[Conflict]:
    edits = matcher.get_opcodes()
    for index, (kind, start, end, source_start, source_end) in enumerate(edits):
        around = [edit for edit in edits[max(index - 1, 0) : index + 2] if edit[0] == "equal"]
        if kind == "equal" or sum(edit[2] - edit[1] for edit in around) < _MIN_CONTEXT:
            continue
        new, old = claimed[start:end], source[source_start:source_end]
        # Where the claim starts or stops, the source sentence may go on.
        if start == 0:
            old = old[-len(new) :] if new else []
        elif end == len(claimed):
            old = old[: len(new)]
        phrase = _keys(claimed[max(start - 2, 0) : end + 2])
        if max(len(new), len(old)) > 3 or any(_holds(other, phrase) for other in sources):
            continue
        if _changes_number(new, old):
            yield "number"
        elif _changes_name(new, old, sources) and not _holds(_list_at(claimed, start), _keys(old)):
            yield "name"
        elif len(around) == 2 and _changes_polarity(new, old, claimed, source):
            yield "negation"


def _changes_number(new: list[_Token], old: list[_Token]) -> bool:
    claimed = [token.quantity for token in new if token.quantity]
    stated = [token.quantity for token in old if token.quantity]
    return bool(claimed and stated) and not any(a.agrees_with(b) for a in claimed for b in stated)


def _changes_name(new: list[_Token], old: list[_Token], sources: list[list[_Token]]) -> bool:
    if not (new and old and all(token.is_name for token in [*new, *old])):
        return False
    initials = {"".join(token.key[0] for token in side) for side in (new, old)}
    if initials & {"".join(_keys(side)) for side in (new, old)}:
        return False
    # "Ana" for "Ruiz" is no change, if the source has "Ana Ruiz".
    return not any(
        a.key[:3] == b.key[:3]
        or any(_holds(s, [a.key, b.key]) or _holds(s, [b.key, a.key]) for s in sources)
        for a in new
        for b in old
    )


def _list_at(tokens: list[_Token], position: int) -> list[_Token]:
    """The names around a position whose order says nothing, as in "Ana, Bo and Cy"."""

    def belongs(token: _Token) -> bool:
        return token.is_name or token.key in _MUTUAL

    earlier = list(takewhile(belongs, reversed(tokens[:position])))
    return [*reversed(earlier), *takewhile(belongs, tokens[position:])]


def _changes_polarity(
    new: list[_Token], old: list[_Token], claimed: list[_Token], source: list[_Token]
) -> bool:
    changed = set(_keys(new)) ^ set(_keys(old))
    if not changed & _NEGATIONS or not changed <= _NEGATIONS | {
        "do",
        "doe",
        "did",
        "a",
        "an",
        "ca",
    }:
        return False
    # "Nobody was hurt" and "people were not hurt" put one negation in different places.
    counts = [len(_NEGATIVE.findall(" ".join(_keys(side)))) for side in (claimed, source)]
    return counts[0] != counts[1]


def _swaps_roles(claimed: list[_Token], source: list[_Token]) -> bool:
    """The claim has "A sued B" where the source has "B sued A"."""
    claimed, source = (
        [token for token in side if token.key not in _DETERMINERS] for side in (claimed, source)
    )
    ours, theirs = _keys(claimed), _keys(source)
    for start, length in product(range(1, len(ours)), range(1, _MAX_LINK_WORDS + 1)):
        link, end = ours[start : start + length], start + length
        if end >= len(ours) or not claimed[start].is_verb or _MUTUAL.intersection(link):
            continue
        doer, target = ours[start - 1], ours[end]
        if FUNCTION_WORDS.issuperset(link) or not FUNCTION_WORDS.isdisjoint([doer, target]):
            continue
        for at in range(1, len(theirs) - length):
            if theirs[at : at + length] == link:
                before = list(takewhile(_is_content, reversed(theirs[:at])))[:3]
                after = list(takewhile(_is_content, theirs[at + length :]))[:3]
                if doer in after and target in before and doer not in [*before, target]:
                    return True
    return False


def _swaps_names(claimed: list[_Token], source: list[_Token]) -> bool:
    """Two names stand each between the other's neighbours, and not just in a list."""
    ours, theirs = _name_places(claimed), _name_places(source)
    for first, second in combinations([name for name in ours if name in theirs], 2):
        a, b = ours[first], ours[second]
        if a.neighbours == theirs[second].neighbours != b.neighbours == theirs[first].neighbours:
            link = {token.key for token in claimed[a.end : b.start] if not token.is_name}
            if not (link & _MUTUAL and link <= _MUTUAL | FUNCTION_WORDS):
                return True
    return False


def _name_places(tokens: list[_Token]) -> dict[str, _Place]:
    keys, places, start = ["", *_keys(tokens), ""], dict[str, _Place](), 0
    for is_name, run in groupby(tokens, key=lambda token: token.is_name):
        name = _keys(list(run))
        end = start + len(name)
        if is_name:
            places.setdefault(" ".join(name), _Place(start, end, (keys[start], keys[end + 1])))
        start = end
    return places


def _is_content(key: str) -> bool:
    return key not in FUNCTION_WORDS


def _holds(tokens: Sequence[_Token], phrase: list[str]) -> bool:
    return f"|{'|'.join(phrase)}|" in f"|{'|'.join(_keys(tokens))}|"
