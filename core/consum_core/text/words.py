"""Text as the model should read it, and the terms by which two texts are compared."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import Stemmer

FUNCTION_WORDS = frozenset(
    """
    a about above after again against all also although am among an and another any are around as at
    be because been before being below between both but by can could d despite did do does doing
    down due during each either few for from further had has have having he her here hers herself
    him himself his how however i if in including into is it its itself just ll m may me meanwhile
    might more most mr mrs ms much must my neither no nor not now of off on once only onto or other
    our out over own re s same shall she should since so some such t than that the their them
    themselves then there these they this those though through to too under until up upon us ve very
    was we were what when where whether which while who whom whose why will with within would yet
    you your additionally overall according said says say
    """.split()
)
CALENDAR_WORDS = frozenset(
    """
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    """.split()
)
# A tag with space on both sides is being talked about; any other is markup.
# Attributes have values, so "a<b and c>d" holds none.
_TAG = (
    r"</?(?:[abiup]|em|strong|span|div|li|ul|ol|br|h[1-6]|t[dhr]|code|mark)"
    r"(?: [\w:-]{1,40}=[^<>]{0,200}| )?/?>"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]", ""),
        (r"\x1b\[[\d;]{0,20}m", ""),
        (r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]", " "),
        (r"(?<=[a-z])-\r?\n(?=[a-z])", ""),
        (rf"(?<=>){_TAG}|(?:</t[dh]>)", " "),
        (rf"(?<! ){_TAG}|{_TAG}(?! )", ""),
        (r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)", r"\1"),
        (r"\*\*|__|^#{1,6} ", ""),
        (r"\s+", " "),
        (r"[“”]|``|''", '"'),
        (r"[‘’`]", "'"),
        (r" (?=[.,;:!?%)](?: |$)|'s\b|n't\b)|(?<=[($£€]) ", ""),
    ]
]
_EXPONENT = re.compile("(?<=[0-9])[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_FRACTION = re.compile("(?<=[0-9])[¼-¾⅐-⅞]")
_ENTITY = re.compile(r"&#?\w{1,31};")
_LEAST_NEW_SHARE = 0.4
_OPENING_WORDS = 6
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


def plain(text: str) -> str:
    """Without markup, control characters, wraps, or spaces before punctuation."""
    # NFKC alone would turn 10⁶ into 106, and 5½ into 51/2.
    text = _EXPONENT.sub(r"^\g<0>", text)
    text = _FRACTION.sub(lambda found: f"{unicodedata.numeric(found[0]):.3g}"[1:], text)
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(text)]


@lru_cache(maxsize=50_000)
def term(word: str) -> str:
    """What the forms of one word share: no case, accents, ending or thousands separator."""
    letters = unicodedata.normalize("NFD", word.casefold().replace(",", ""))
    # A stemmer is not thread-safe, and costs little to make.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(re.sub("[\u0300-\u036f]", "", letters))
    return stem


def content_terms(text: str) -> list[str]:
    return [term(word) for word in words(text) if word.lower() not in FUNCTION_WORDS]


def repeats(sentence: str, others: Iterable[str]) -> bool:
    """Whether one of the others already says most of it, or it says little more than one."""
    own = set(content_terms(sentence))
    shared = ((own & theirs, theirs) for other in others if (theirs := set(content_terms(other))))
    return any(
        len(both) >= 0.7 * len(own) or len(both) >= max(3, 0.8 * len(theirs))
        for both, theirs in shared
    )


def adds_to(sentence: str, others: Sequence[str]) -> bool:
    """Whether it is worth a reader's time after all of the others."""
    opening = words(sentence)[:_OPENING_WORDS]
    if any(words(other)[:_OPENING_WORDS] == opening for other in others):
        return False
    own, said = set(content_terms(sentence)), set(content_terms(" ".join(others)))
    return len(own - said) >= _LEAST_NEW_SHARE * len(own) and not repeats(sentence, others)
