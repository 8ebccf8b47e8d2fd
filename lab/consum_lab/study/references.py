"""What spaCy makes of a reference summary, and of a document's own sentences."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from consum_core.text.sentences import split_sentences
from consum_core.wire.controls import Controls, lacking
from consum_core.wire.signature import Signature, signature
from consum_core.wire.templates import MAX_TAGS, depth, format_template, size
from consum_lab.study.conditions import CLAUSE_TYPES, GROUPS, MOST_EDITS
from consum_services.runtime.models import syntax

if TYPE_CHECKING:
    from spacy.tokens import Doc

NEEDED_BY = "The study"
_MAX_CHARS = 2000
_MODIFIER_ARCS = ("amod", "advmod", "quantmod")
_DOCUMENT_SENTENCES = 5
_TOO_LONG = "too long for a template and keywords"


class Reference(BaseModel):
    keywords: dict[str, str] = {}
    """Each one's part of speech."""
    template: str = ""
    groups: list[str] = []
    """The groups of fixed templates that its own belongs to."""
    unusable: str | None = None
    """Why its document can't be studied."""


def parser_signature() -> Signature:
    version = syntax.english(NEEDED_BY).meta["version"]
    return signature("study", version=1, parser=f"{syntax.PIPELINE}@{version}")


def read_reference(text: str) -> Reference:
    if len(text) > _MAX_CHARS:
        return Reference(unusable=_TOO_LONG)
    parsed = syntax.parse(text, NEEDED_BY)
    tagged = (t for t in parsed if t.pos_ in syntax.KEYWORD_TAGS and any(map(str.isalnum, t.text)))
    keywords = {t.text: t.pos_ for t in {t.text.casefold(): t for t in tagged}.values()}
    trees = syntax.trees_of(parsed)
    template = format_template(trees)
    try:
        Controls(keywords=list(keywords), template=template)
    except ValidationError:
        return Reference(unusable=_TOO_LONG)
    modifiers = sum(token.dep_ in _MODIFIER_ARCS for token in parsed)
    # Counted in arcs, XSum's references come near the published mean depth of 6.4.
    arcs = depth(trees) - 1
    kinds = f"depth-{arcs}", f"clause-{_clause_type(parsed)}", f"modifiers-{modifiers}"
    return Reference(
        keywords=keywords,
        template=template,
        groups=[kind for kind in kinds if kind in GROUPS],
        unusable=None if len(keywords) > MOST_EDITS else f"under {MOST_EDITS + 1} keywords",
    )


def document_templates(document: str, keywords: list[str]) -> list[str]:
    """Those of the sentences with the most keywords, best first."""
    sentences = (s.text for s in split_sentences(document) if len(s.text) <= _MAX_CHARS)
    templates: list[str] = []
    for text in sorted(sentences, key=lambda text: len(lacking(text, keywords))):
        trees = syntax.trees_of(syntax.parse(text, NEEDED_BY))
        if 0 < size(trees) <= MAX_TAGS:
            templates.append(format_template(trees))
        if len(templates) == _DOCUMENT_SENTENCES:
            break
    return templates


def _clause_type(parsed: "Doc") -> str | None:
    children = list(next(parsed.sents).root.children)
    arcs = {child.dep_ for child in children}
    # A relative clause hangs from a noun, never from the main verb.
    arcs |= {below.dep_ for child in children for below in child.children} & {"relcl"}
    return next((name for name, marks in CLAUSE_TYPES.items() if arcs & marks), None)
