"""A template's tags in the order of its words. It omits where a head stands, so that is guessed."""

from collections.abc import Iterable

from consum_core.wire.templates import Node

_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
_BEFORE_NOUN = (*_NOMINAL, "DET", "ADJ", "SYM", "X")


def word_order(trees: Iterable[Node]) -> list[str]:
    tags = []
    for node in trees:
        before = _children_before(node)
        tags += [
            *word_order(node.children[:before]),
            node.name,
            *word_order(node.children[before:]),
        ]
    return tags


def _children_before(node: Node) -> int:
    children = node.children
    if node.name in ("VERB", "AUX"):
        return _before_verb(children)
    count = 0
    for index, child in enumerate(children):
        is_hyphen = child.name == "PUNCT" and index and not children[index - 1].children
        if node.name in ("ADP", "SCONJ"):
            leads = child.name == "ADV" and index + 1 < len(children)
        else:
            is_word = child.name in ("VERB", "ADV") and not _has_phrase(child)
            leads = child.name in _BEFORE_NOUN or is_word or bool(is_hyphen and len(children) == 2)
        if not leads:
            break
        count += 1
    return count


def _has_phrase(node: Node) -> bool:
    return any(child.children or child.name in ("PART", "AUX", "PRON") for child in node.children)


def _before_verb(children: list[Node]) -> int:
    """After its auxiliaries, or else after its subject. A lone noun phrase is an object."""
    tags = [child.name for child in children]
    helpers = [i for i, c in enumerate(children) if c.name in ("AUX", "PART") and not c.children]
    if helpers:
        return helpers[-1] + 1
    nominals = [index for index, tag in enumerate(tags) if tag in _NOMINAL]
    is_clause = "PUNCT" in tags or "SCONJ" in tags or len(nominals) > 1 or tags[:1] == ["PRON"]
    return nominals[0] + 1 if nominals and is_clause else 0
