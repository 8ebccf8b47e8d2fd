"""Guesses at what a failing claim should have said. Each is checked before it is used."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from consum_core.text.words import FUNCTION_WORDS, term, word_spans
from consum_services.consistency.support.examination import Checked

_MAX_REPLACED_WORDS = 6
_MAX_GUESSES = 6
_MARKUP = re.compile(r"[*_<>|\[\]`&#]")
_SHAPES = [re.compile(r"\d+(?:[.,:]\d+)*"), re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}")]
_JOINT = re.compile(r" (?:and|with|after|because|despite|due to|in|on|at|for|by) ")
_ASIDE = re.compile(r"(?:wh(?:o|ich)|an?|aged|\d+)\b")
_CLAUSE = re.compile(r"(?:wh(?:o|ich|ile|ere)|but|with|[a-z]+ing) ")
_MIN_KEPT_SHARE = 0.5
_JOINED = re.compile(r"((?:(?!, ).)+), (?:and|so) .+\.")
_MIN_CLAUSE_WORDS = 6


def corrections(checked: Checked) -> list[str]:
    """The claim with its wrong words replaced by the evidence's, or dropped. The gentlest first."""
    assert checked.claim and checked.claim.span
    text, offset = checked.claim.text, checked.claim.span[0]
    wrong = [(start - offset, end - offset) for start, end in checked.claim.wrong]
    evidence = [unit.text for unit in checked.units]
    guesses = [_aligned(text, wrong, sentence) for sentence in evidence]
    if len(wrong) == 1:
        guesses += _same_shape(text, *wrong[0], evidence)
    if wrong:
        guesses += _without_phrase(text, wrong[0][0], wrong[-1][1])
    marks = _MARKUP.findall(text)
    return [
        guess
        for guess in dict.fromkeys(guesses)
        if guess != text
        and _MARKUP.findall(guess) == marks
        and len(guess) >= _MIN_KEPT_SHARE * len(text)
    ][:_MAX_GUESSES]


def first_clause(text: str) -> list[str]:
    """Of two joined facts, it is mostly the second, or the link, that is wrong."""
    joined = _JOINED.fullmatch(text)
    is_whole = joined and len(joined[1].split()) >= _MIN_CLAUSE_WORDS and '"' not in text
    return [f"{joined[1]}."] if joined and is_whole else []


def _aligned(text: str, wrong: list[tuple[int, int]], sentence: str) -> str:
    """Where the two differ at the wrong words, and agree on both sides, the sentence's words."""
    ours, theirs = word_spans(text), word_spans(sentence)
    stems = (
        [term(whole[a:b]) for a, b in spans] for whole, spans in ((text, ours), (sentence, theirs))
    )
    matcher = SequenceMatcher(None, next(stems), next(stems), autojunk=False)
    for change, first, stop, their_first, their_stop in reversed(matcher.get_opcodes()):
        is_inside = first > 0 and stop < len(ours) and their_stop < len(theirs)
        if change == "equal" or not is_inside or their_stop - their_first > _MAX_REPLACED_WORDS:
            continue
        start, end = ours[first - 1][1], ours[stop][0]
        if any(a <= end and start <= b for a, b in wrong):
            between = sentence[theirs[their_first - 1][1] : theirs[their_stop][0]]
            text = text[:start] + between + text[end:]
    return text


def _same_shape(text: str, start: int, end: int, evidence: list[str]) -> Iterator[str]:
    """A number for a number, and a name for a name."""
    for shape in _SHAPES:
        if shape.fullmatch(text[start:end]):
            for other in shape.findall(" | ".join(evidence)):
                if other not in text and other.split()[0].lower() not in FUNCTION_WORDS:
                    yield text[:start] + other + text[end:]


def _without_phrase(text: str, start: int, end: int) -> Iterator[str]:
    """The checker does not judge grammar, so only what is set off by commas goes, or a closing
    phrase that a joining word introduces."""
    before, after = text[:start], text[end:]
    kept, comma, lead = before.rpartition(", ")
    # Between commas it must be an aside, and at the end a clause, or a list would lose its "and".
    if comma and ", " in after and _ASIDE.match(lead + text[start:]):
        yield kept + after.partition(",")[2]
    elif comma and "," not in after and _CLAUSE.match(lead + text[start:]):
        yield kept + _full_stop(text)
    joint = _JOINT.match(text, max(0, start - 1)) or _JOINT.search(before, max(0, start - 12))
    if joint and not re.search(r"\w", after):
        # A lone word after the last comma would hang: "Ann won, followed."
        yield re.sub(r",(?: [a-z]+)?$", "", text[: joint.start()]) + _full_stop(text)


def _full_stop(text: str) -> str:
    return "." if text.endswith(".") else ""
