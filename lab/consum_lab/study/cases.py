"""The controls of each condition: the reference's own, with one of them corrupted."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from consum_core.text.words import content_terms
from consum_core.wire.controls import lacking
from consum_lab.study import conditions
from consum_lab.study.references import Reference, document_templates

T = TypeVar("T")
TEMPLATES_PER_GROUP = 10


class Swap(NamedTuple):
    old: str
    new: str
    tag: str


class Case(BaseModel):
    keywords: list[str]
    template: str | None
    swaps: list[Swap] = []

    @property
    def controls(self) -> dict[str, Any]:
        return {"keywords": self.keywords, "template": self.template, "boost": False}

    def swaps_in(self, text: str) -> list[Swap]:
        """Those whose new word the text really has."""
        return [swap for swap in self.swaps if not lacking(text, [swap.new])]


class Pool:
    """The references that lend words and templates to one another's documents."""

    def __init__(self, references: Iterable[Reference], seed: int) -> None:
        self._seed = seed
        self._words: dict[str, list[str]] = {}
        members: dict[str, list[str]] = {group: [] for group in conditions.GROUPS}
        for reference in references:
            for word, tag in reference.keywords.items():
                self._words.setdefault(tag, []).append(word)
            for group in reference.groups:
                members[group].append(reference.template)
        self._groups = {
            group: _shuffled(templates, Random(f"{seed}/{group}"))[:TEMPLATES_PER_GROUP]
            for group, templates in members.items()
        }

    def cases(self, own: Reference, document: str, gold: str, position: int) -> dict[str, Case]:
        """By condition, but for any that the pool has nothing for. Where a condition has several
        templates, the study's documents take them in turn, by `position`."""
        draw = Random(f"{self._seed}/{gold}")
        keywords = _shuffled(own.keywords, draw)
        edited = _shuffled(keywords, draw)
        swaps = list(
            self._swaps({word: own.keywords[word] for word in edited}, document, gold, draw)
        )

        cases = {
            conditions.UPPER_BOUND: Case(keywords=keywords, template=own.template),
            conditions.NO_CONTROLS: Case(keywords=[], template=None),
        }
        for n, name in enumerate(conditions.MASK, start=1):
            left = [word for word in keywords if word not in edited[:n]]
            cases[name] = Case(keywords=left, template=own.template)
        for n, name in enumerate(conditions.REPLACE[: len(swaps)], start=1):
            new = {swap.old: swap.new for swap in swaps[:n]}
            changed = [new.get(word, word) for word in keywords]
            cases[name] = Case(keywords=changed, template=own.template, swaps=swaps[:n])

        templates = {
            group: others[position % len(others)]
            for group, members in self._groups.items()
            if (others := [template for template in members if template != own.template])
        }
        for name, choices in [
            (conditions.FIXED, list(templates.values())),
            (conditions.FROM_DOCUMENT, document_templates(document, keywords)),
        ]:
            if choices:
                templates[name] = choices[position % len(choices)]
        return cases | {name: Case(keywords=keywords, template=t) for name, t in templates.items()}

    def _swaps(
        self, tags: dict[str, str], document: str, gold: str, draw: Random
    ) -> Iterator[Swap]:
        """A new word is in neither text, in any form, or the swap might be no error."""
        texts = f"{document}\n{gold}"
        known = set(content_terms(texts))

        def is_new(word: str) -> bool:
            terms = set(content_terms(word))
            return bool(terms and not terms & known and lacking(texts, [word]))

        made = 0
        for old, tag in tags.items():
            if new := next(filter(is_new, _shuffled(self._words.get(tag, ()), draw)), None):
                known.update(content_terms(new))
                yield Swap(old, new, tag)
                if (made := made + 1) == conditions.MOST_EDITS:
                    return


def _shuffled(items: Iterable[T], draw: Random) -> list[T]:
    listed: Sequence[T] = list(items)
    return draw.sample(listed, len(listed))
