"""A template is a dependency tree with each word replaced by its part of speech.

A node's tag comes first, then its children in brackets, in sentence order:
"Leeds has closed two small libraries." is `VERB ( PROPN AUX NOUN ( NUM ADJ ) PUNCT )`.
Several sentences stand side by side.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
MAX_TAGS = 100
_PART = re.compile(r"[()]|[^\s()]+")


@dataclass
class Node:
    name: str
    children: list["Node"] = field(default_factory=list)


def parse_template(template: str) -> list[Node]:
    """Letter case and spacing are free. A ValueError says at which character the fault is."""
    root = Node("")
    opened = [(root, 0)]
    previous, tags = "(", 0
    for match in _PART.finditer(template):
        part, place = match[0].upper(), f"at character {match.start() + 1}"
        siblings = opened[-1][0].children
        if part == "(":
            if previous in "()":
                raise ValueError(f"the ( {place} must follow a tag")
            opened.append((siblings[-1], match.start() + 1))
        elif part == ")":
            if len(opened) == 1:
                raise ValueError(f"the ) {place} closes nothing")
            if not siblings:
                raise ValueError(f"the ) {place} closes empty brackets")
            opened.pop()
        elif part not in TAGS:
            raise ValueError(f"{match[0][:20]!a} {place} is not one of {', '.join(TAGS)}")
        elif (tags := tags + 1) > MAX_TAGS:
            raise ValueError(f"the tag {place} is past the limit of {MAX_TAGS}")
        else:
            siblings.append(Node(part))
        previous = part
    if len(opened) > 1:
        raise ValueError(f"the ( at character {opened[-1][1]} is never closed")
    if not root.children:
        raise ValueError("it has no tag")
    return root.children


def format_template(trees: Iterable[Node]) -> str:
    return " ".join(
        f"{node.name} ( {format_template(node.children)} )" if node.children else node.name
        for node in trees
    )


def size(trees: Iterable[Node]) -> int:
    return sum(1 + size(node.children) for node in trees)


def depth(trees: Iterable[Node]) -> int:
    """A lone root has depth 1."""
    return max((1 + depth(node.children) for node in trees), default=0)


def tree_similarity(first: list[Node], second: list[Node]) -> float:
    """1 less the tree edit distance as a share of the larger size, and at least 0."""
    from apted import APTED

    distance: int = APTED(Node("", first), Node("", second)).compute_edit_distance()
    return max(0.0, 1 - distance / max(size(first), size(second)))
