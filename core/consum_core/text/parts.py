"""A piece of a text that can be read, quoted or judged by itself."""

from typing import Literal, NamedTuple

from consum_core.text.sentences import Sentence

Kind = Literal["prose", "heading", "item", "row", "header", "thought"]
"""A `header` names a table's columns, and a `thought` is a reasoning model's `<think>` block."""


class Part(NamedTuple):
    place: Sentence
    """As it stands in the text."""
    words: str
    """As a model should read it: no markup, and a row's cells with their columns' names."""
    kind: Kind
    block: int
    """Where its paragraph, item, row or turn starts."""
    label: str = ""
    """Who speaks it, or the path of the JSON object that holds it."""
    label_place: Sentence | None = None
