"""Just enough English grammar, without a parser, to find a sentence's subject and clauses."""

import re

_VERB = re.compile(
    r"(?:is|are|was|were|has|have|had|will|would|can|could|may|might|must|shall|should|does|did|do"
    r"|says?|said|took|made|won|lost|went|came|gave|got|left|led|met|paid|told|found|began|became"
    r"|saw|held|ran|sent|spent|sold|bought|built|wrote|fell|rose|beat|hit|died|shot|fled|kept|spoke"
    r"|also|now|then|later|[a-z-]{2,}[^e\W]ed|agreed)(?:n't)?"
)
_AUXILIARY = re.compile("is|are|was|were|has|have|had|will")
_PREPOSITIONS = {"", "at", "by", "during", "for", "from", "in", "of", "on", "to", "with", "and"}
_PRESENT_VERB = re.compile(r"[a-z]{2,}[^sui'\W]s")
_PARTICIPLE = re.compile(r"(?!including|during|according)[a-z]{2,}ing")
_FRAME = re.compile(
    r"(?:(?:additionally|however|meanwhile|overall|furthermore|moreover|also|finally|in addition"
    r"|in conclusion|in summary|ultimately|despite this|nevertheless"
    r"|according to the (?:news )?(?:article|text|passage|document|transcript)), "
    r"|the (?:news )?(?:article|text|passage|document) (?:also )?"
    r"(?:say|state|report|note|mention|explain|highlight|add|describe|conclude)s that "
    r"|(?:but|and) )+(?=\w)",
    re.I,
)
# Not "after", "so" or "where": the order, cause or place that they state would go unchecked.
_JOINT = re.compile(
    r"; |,? (?:and|but|while|although|whereas) |, (?:with|yet) "
    r"|, (?=wh(?:o|ich) |(?!following)[a-z]+ing |despite )"
)
_SUBJECT_OPENER = re.compile(r"(?:the|an?|he|she|it|they|his|her|its|their|there|[A-Z]\w*)")
_OPENING_PHRASE = re.compile(
    r"(?:in|on|at|after|during|despite|according|last|when|while|if|this (?=year|week)) ?\b[^,]+, ",
    re.I,
)
_MIN_CLAUSE_WORDS = 4
_MAX_SUBJECT_WORDS = 9


def without_frame(sentence: str) -> str:
    """Drops an opening such as "However," which no source can support."""
    frame = _FRAME.match(sentence)
    return _capitalized(sentence[frame.end() :]) if frame else sentence


def may_be_verb(word: str) -> bool:
    return bool(_VERB.fullmatch(word) or _PRESENT_VERB.fullmatch(word))


def has_predicate(phrase: str) -> bool:
    """Whether it says something of its subject, as "Ferry was sold" and "Ferry hit a rock" do,
    and "Topics discussed at the meeting" does not."""
    tokens = re.findall(r"[\w'’]+", phrase.lower())
    return any(
        _AUXILIARY.fullmatch(word) or (_VERB.fullmatch(word) and after not in _PREPOSITIONS)
        for word, after in zip(tokens[1:], [*tokens[2:], ""], strict=False)
    )


def subject(sentence: str) -> str | None:
    """The words before the first verb, less any opening phrase or apposition."""
    opening = _OPENING_PHRASE.match(sentence)
    tokens = sentence[opening.end() if opening else 0 :].split()[: _MAX_SUBJECT_WORDS + 1]
    for is_verb in (_VERB.fullmatch, _PRESENT_VERB.fullmatch):
        for count, token in enumerate(tokens[1:], start=1):
            if tokens[count - 1].endswith(","):
                return " ".join(tokens[:count]).rstrip(",")
            if is_verb(token) and tokens[count - 1].lower() not in ("the", "a", "an"):
                return " ".join(tokens[:count])
    return None


def clauses(sentence: str) -> list[str]:
    """Statements that the sentence makes together, each with a subject."""
    parts, start = [], 0
    for joint in _JOINT.finditer(sentence):
        before, after = sentence[start : joint.start()].split(), sentence[joint.end() :].split()
        if min(len(before), len(after)) >= _MIN_CLAUSE_WORDS and _divides(joint[0], before, after):
            parts.append(sentence[start : joint.start()])
            start = joint.end()
    parts.append(sentence[start:])
    statements = parts[:1]
    for part in parts[1:]:
        statements.append(_with_subject(part, statements[-1]))
    return [_capitalized(statement.rstrip(" ,.!-")) + "." for statement in statements]


def _divides(joint: str, before: list[str], after: list[str]) -> bool:
    """Whether two clauses meet here, and not two nouns."""
    if not any(map(may_be_verb, before[1:])):
        return False
    if not joint.endswith("and "):
        return True
    if _VERB.fullmatch(after[0]):
        return True
    may_open = joint.startswith(",") or (after[0].islower() and _SUBJECT_OPENER.fullmatch(after[0]))
    return bool(may_open) and any(_VERB.fullmatch(word) for word in after[1:7])


def _with_subject(clause: str, previous: str) -> str:
    first, _, rest = clause.partition(" ")
    if first in ("who", "which"):
        return f"{_last_phrase(previous)} {rest}"
    if first == "despite":
        clause, first = rest, rest.partition(" ")[0]
    if may_be_verb(first) or _PARTICIPLE.fullmatch(first):
        return f"{subject(previous) or ''} {clause}".strip()
    return clause


def _last_phrase(clause: str) -> str:
    tail = " ".join(clause.split()[-6:])
    return re.split(r"\b(?:of|in|on|at|by|to|for|from|with|is|was) |(?=\b(?:the|an?) )", tail)[-1]


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
