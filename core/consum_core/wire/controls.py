"""What steers the controllable summarizer, and how well a summary follows it."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from consum_core.wire.templates import format_template, parse_template


def _one_line(text: str) -> str:
    if not re.search(r"[^\W_]", text):
        raise ValueError("must hold text: it has no letter or digit")
    return " ".join(text.split())


def _canonical(template: str) -> str:
    return format_template(parse_template(template))


Keyword = Annotated[str, Field(max_length=64), AfterValidator(_one_line)]


class Controls(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    keywords: list[Keyword] | None = Field(None, max_length=32, fail_fast=True)
    """Words or phrases to use. Left out, they are picked from the document; `[]` is none."""
    template: Annotated[str, Field(max_length=2000), AfterValidator(_canonical)] | None = None
    """The syntax to follow, such as `VERB ( PROPN AUX NOUN ( NUM ADJ ) PUNCT )`."""
    exemplar: Annotated[str, Field(max_length=1000), AfterValidator(_one_line)] | None = None
    """A sentence whose syntax to follow."""
    boost: bool = True
    """Whether the search favours your controls, beyond what the model does by itself."""

    @model_validator(mode="after")
    def _one_syntax(self) -> Self:
        if self.template and self.exemplar:
            raise ValueError("takes a template or an exemplar, not both")
        return self


class ControlFit(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    keyword_inclusion: float | None
    """The share of the keywords that the text has; null with no keywords."""
    missing_keywords: list[str]
    template_similarity: float | None
    """From 0 to 1. Null with no template, without spaCy, or for a text that was shortened."""


class ControlReport(ControlFit):
    """The controls as they were used, and how well the summary follows them."""

    keywords: list[str]
    absent_keywords: list[str]
    """Those that the document lacks. The model may state them all the same."""
    template: str | None


class Steering(BaseModel):
    """A generator's account of the controls that it used."""

    keywords: list[str]
    absent_keywords: list[str]
    template: str | None
    similarities: dict[str, float]
    """Each candidate's tree similarity to the template."""

    def fit(self, text: str) -> ControlFit:
        missing = lacking(text, self.keywords)
        return ControlFit(
            keyword_inclusion=1 - len(missing) / len(self.keywords) if self.keywords else None,
            missing_keywords=missing,
            template_similarity=self.similarities.get(text),
        )

    def report(self, summary: str) -> ControlReport:
        return ControlReport(**dict(self.fit(summary)), **self.model_dump(exclude={"similarities"}))


def lacking(text: str, keywords: Iterable[str]) -> list[str]:
    """The keywords that `text` does not have as whole words, in any letter case."""
    folded = _folded(text)
    return [word for word in keywords if not re.search(_whole(_folded(word)), folded)]


def _whole(word: str) -> str:
    """Not a part of a longer word, nor of a number such as 1,500. The literal comes first, which
    makes the search many times as fast."""
    literal = re.escape(word)
    pattern = rf"{literal}(?<!\w{literal})(?!\w)"
    if word[0].isdigit():
        pattern += rf"(?<!\d[.,]{literal})"
    return pattern + (r"(?![.,]\d)" if word[-1].isdigit() else "")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
