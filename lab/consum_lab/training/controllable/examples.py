"""Training examples: a summary's own keywords and template steer the model towards it."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import ftfy

from consum_core.wire.templates import Node, format_template, tree_similarity
from consum_lab.training.controllable.pruning import pruned
from consum_lab.training.controllable.recipe import Recipe
from consum_services.generator.controllable.source import SourceFormat
from consum_services.runtime.job import current_job
from consum_services.runtime.models import syntax

MIN_SUMMARY_WORDS = 5
MAX_SUMMARY_TOKENS = 64
_NO_TEMPLATE, _NO_KEYWORDS, _FEWER_KEYWORDS = 0.1, 0.1, 0.2
"""Shares of the examples. Callers leave controls out, so the model must have met that."""
_UNRELATED_BELOW = 0.6
_NEGATIVE_DRAWS = 20


@dataclass(frozen=True)
class Example:
    opening: list[int]
    target: list[int]
    keywords: list[str]
    trees: list[Node]
    summary: str


@dataclass(frozen=True)
class Lesson:
    """One showing of an example."""

    source: list[int]
    target: list[int]
    negative: list[int] | None = None
    """The source with an unrelated template."""


class Examples:
    """Summaries that are too short or too long to learn from are left out."""

    def __init__(self, pairs: Iterable[tuple[str, str]], form: SourceFormat, recipe: Recipe):
        self._form, self._recipe = form, recipe
        words = recipe.source_tokens
        self.all: list[Example] = []
        for read, (document, summary) in enumerate(pairs, start=1):
            summary = ftfy.fix_text(summary)
            tokens = len(form.ids(summary)) + 2
            if len(summary.split()) >= MIN_SUMMARY_WORDS and tokens <= MAX_SUMMARY_TOKENS:
                opening = ftfy.fix_text(" ".join(document.split(maxsplit=words)[:words]))
                self.all.append(self._example(form.ids(opening), summary))
            current_job().report("parse", read)

    def lesson(self, example: Example, draw: random.Random, others: Sequence[Example]) -> Lesson:
        """With controls left out at random, and a negative from one of `others` if any suits."""
        if self._recipe.pruned_share and draw.random() < self._recipe.pruned_share:
            shorter = pruned(syntax.parse(example.summary, "Training"), draw)
            if len(shorter.split()) >= MIN_SUMMARY_WORDS:
                example = self._example(example.opening, shorter)
        keywords = draw.sample(example.keywords, len(example.keywords))
        if draw.random() < _FEWER_KEYWORDS:
            keywords = keywords[draw.randint(1, 3) :]
        if draw.random() < _NO_KEYWORDS:
            keywords = []
        if draw.random() < _NO_TEMPLATE:
            return Lesson(self._source(example, keywords, []), example.target)
        drawn = draw.sample(others, min(len(others), _NEGATIVE_DRAWS))
        unrelated = (o for o in drawn if tree_similarity(o.trees, example.trees) < _UNRELATED_BELOW)
        other = next(unrelated, None)
        negative = self._source(example, keywords, other.trees) if other else None
        return Lesson(self._source(example, keywords, example.trees), example.target, negative)

    def exam(self, example: Example) -> Lesson:
        """With all of its controls. The keywords' order gives nothing away."""
        source = self._source(example, sorted(example.keywords), example.trees)
        return Lesson(source, example.target)

    def _example(self, opening: list[int], summary: str) -> Example:
        parsed = syntax.parse(summary, "Training")
        target = [self._form.start, *self._form.ids(summary), self._form.end]
        return Example(
            opening, target, syntax.keywords_of(parsed), syntax.trees_of(parsed), summary
        )

    def _source(self, example: Example, keywords: list[str], trees: list[Node]) -> list[int]:
        controls = self._form.controls(keywords, format_template(trees))
        room = max(0, self._recipe.source_tokens - len(controls) - 1)
        return [*controls, *example.opening[:room], self._form.end]
