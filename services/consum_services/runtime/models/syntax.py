"""What spaCy's English pipeline makes of a sentence. It is optional, and loads on first use."""

import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from consum_core.wire.errors import Unavailable
from consum_core.wire.templates import Node

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

T = TypeVar("T")
_reading = threading.Lock()
PIPELINE = "en_core_web_sm"
KEYWORD_TAGS = ("NOUN", "PROPN", "NUM")


def has_english() -> bool:
    return bool(find_spec("spacy") and find_spec(PIPELINE))


def english(needed_by: str, forgetful: bool = False) -> "Language":
    """A memory zone frees what any thread made in it, so `read` has a pipeline to itself."""
    if not has_english():
        raise Unavailable(
            f"{needed_by} needs spaCy's English pipeline: `pip install spacy` and "
            f"`python -m spacy download {PIPELINE}`, or conda-forge's spacy-model-{PIPELINE}."
        )
    return _load(forgetful)


@cache
def _load(_forgetful: bool) -> "Language":
    import spacy

    return spacy.load(PIPELINE, exclude=["lemmatizer"])


def parse(text: str, needed_by: str) -> "Doc":
    return english(needed_by)(_one_line(text))


def read(text: str, needed_by: str, find: Callable[["Doc"], T]) -> T:
    """For servers: spaCy keeps none of the words. `find` must return nothing of spaCy's."""
    pipeline = english(needed_by, forgetful=True)
    with _reading, pipeline.memory_zone():
        return find(pipeline(_one_line(text)))


def _one_line(text: str) -> str:
    """spaCy makes a node of any other white space."""
    return " ".join(text.split())


def trees_of(parsed: "Doc") -> list[Node]:
    def tree(token: "Token") -> Node:
        # The tagger sometimes takes a rare sign for white space, which is no tag of a template.
        tag = "X" if token.pos_ == "SPACE" else token.pos_
        return Node(tag, [tree(child) for child in token.children])

    return [tree(sentence.root) for sentence in parsed.sents]


def keywords_of(parsed: "Doc") -> list[str]:
    """Its nouns, names and numbers as they are written, each once."""
    return list(dict.fromkeys(token.text for token in parsed if token.pos_ in KEYWORD_TAGS))
