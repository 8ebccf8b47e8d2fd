"""Mends a summary's failing claims, and removes those that can't be mended."""

from collections.abc import Iterable, Iterator, Sequence

from consum_core.text.records import is_json
from consum_core.text.words import content_terms, plain, repeats, words
from consum_core.wire.api import Edit
from consum_core.wire.internal import Repaired, RepairTask
from consum_core.wire.source import Unit
from consum_services.consistency.support.claims import Statement
from consum_services.consistency.support.corrections import corrections
from consum_services.consistency.support.dangling import (
    names,
    pronoun,
    stands_alone,
    with_name,
    without_connective,
)
from consum_services.consistency.support.editing import edited, with_empty_sections
from consum_services.consistency.support.examination import Checked, Examination, result

SURE = 0.8
"""Of many guesses, some pass by chance. So a new sentence needs more than the threshold."""
_SAME_POINT = 0.4
_SPARES_TRIED = 3
_QUOTED_WORDS = range(6, 46)


class Repair:
    def __init__(self, examination: Examination, task: RepairTask) -> None:
        self._examination, self._task = examination, task
        self._statements = examination.statements(task.summary)
        [self._checked] = examination.check([self._statements])
        self._changes: dict[int, str] = {}
        self._spares = [
            statement.words
            for spare in task.spares or ()
            for statement in examination.statements(spare)
            if statement.words.endswith(".")
        ]

    def run(self) -> Repaired:
        failing = [index for index, checked in enumerate(self._checked) if checked.fails]
        if is_json(self._task.summary):  # No value can go without breaking what reads it.
            failing = []
        self._changes = dict.fromkeys(failing, "")
        for index in failing:
            self._changes[index] = self._first_that_passes(index, self._guesses(index))
        self._mend_dangling()
        text, checked = self._settled()
        changes = with_empty_sections(self._statements, self._changes)
        claims = {index: old.claim for index, old in enumerate(self._checked) if old.claim}
        return Repaired(
            summary=text,
            result=result(checked),
            edits=[
                Edit(span=old.span, before=old.text, after=changes[index])
                for index, old in enumerate(self._statements)
                if index in changes and old.span
            ],
            removed=[claim for index, claim in claims.items() if changes.get(index) == ""],
            lost_subject=self._lost_subject(list(claims), text),
        )

    def _first_that_passes(self, index: int, groups: Iterable[list[str]]) -> str:
        """Empty if none does."""
        least = max(SURE, self._examination.threshold)
        for guesses in groups:
            fitting = [guess for guess in guesses if self._fits(index, guess)]
            versions = [[self._in_place_of(index, guess)] for guess in fitting]
            for guess, [checked] in zip(fitting, self._examination.check(versions), strict=True):
                if checked.claim and checked.claim.score >= least:
                    return guess
        return ""

    def _guesses(self, index: int) -> Iterator[list[str]]:
        """Groups of them, each worth trying before the next."""
        checked = self._checked[index]
        if self._task.spares is None:
            yield corrections(checked)
            return
        point = checked.statement.words
        unsaid = [spare for spare in dict.fromkeys(self._spares) if self._is_new(index, spare)]
        alike = sorted(unsaid, key=lambda spare: -_likeness(spare, point))
        same = [spare for spare in alike if _likeness(spare, point) >= _SAME_POINT]
        if index == 0:
            yield [lead for lead in self._task.leads if lead != point and self._is_new(0, lead)]
        yield [spare for spare in same if spare != point][:_SPARES_TRIED]
        quotes = filter(None, map(_quotable, checked.units[:1]))
        yield [quote for quote in quotes if self._is_new(index, quote)]
        yield [guess for guess in corrections(checked) if self._is_new(index, guess)]
        yield [spare for spare in unsaid if spare not in same][:_SPARES_TRIED]

    def _in_place_of(self, index: int, guess: str) -> Statement:
        old, new = self._statements[index], self._examination.statements(guess)
        if old.kind == "row":  # Only in its table does it have its columns' names.
            whole = edited(self._task.summary, self._statements, {index: guess})
            new = self._examination.statements(whole)[index : index + 1]
        return old._replace(text=guess, span=None, words=" ".join(part.words for part in new))

    def _is_new(self, index: int, sentence: str) -> bool:
        others = [self._now(other) for other in range(len(self._statements)) if other != index]
        return not repeats(sentence, others)

    def _fits(self, index: int, guess: str) -> bool:
        text = edited(self._task.summary, self._statements, self._changes | {index: guess})
        return not self._task.max_words or len(text.split()) <= self._task.max_words

    def _now(self, index: int) -> str:
        return self._changes.get(index, self._statements[index].text)

    def _mend_dangling(self) -> None:
        """A pronoun whose antecedent is gone would point at someone else, or at nobody."""
        subject, lost = set[str](), ""
        for index, statement in enumerate(self._statements):
            now = before = self._now(index)
            if index and self._changes.get(index - 1) == "":
                now = without_connective(now)
            if lost and pronoun(now):
                now = self._first_that_passes(index, [with_name(now, lost)])
            if now != before:
                self._changes[index] = now
            # "Brill left" goes, and "Ada Brill won" before it still says who "she" is.
            gone = names(statement.words) - names(now) - subject
            if index in self._changes and not pronoun(without_connective(statement.words)):
                lost = statement.words if gone or not (now or names(statement.words)) else ""
            elif names(now):
                lost = ""
            subject = names(now) or subject

    def _settled(self) -> tuple[str, Sequence[Checked]]:
        """A change gives the next claim another context, so all are checked until none fails."""
        while True:
            changes = with_empty_sections(self._statements, self._changes)
            text = edited(self._task.summary, self._statements, changes)
            [checked] = self._examination.check([self._examination.statements(text)])
            failing = [plain(new.statement.text) for new in checked if new.fails]
            culprits = [
                index
                for index in range(len(self._statements))
                if changes.get(index) != ""
                and any(new in plain(self._now(index)) for new in failing)
            ]
            if not culprits or not self._changes:
                return text, checked
            self._changes |= dict.fromkeys(culprits, "")
            self._mend_dangling()

    def _lost_subject(self, claims: list[int], text: str) -> bool:
        """Whether the opening claim is gone, and with it a name or most of what it spoke of."""
        if not claims or self._changes.get(claims[0]) != "":
            return False
        opening = self._statements[claims[0]].words
        return not names(opening) <= set(words(text)) or not repeats(opening, [text])


def _likeness(first: str, second: str) -> float:
    ours, theirs = set(content_terms(first)), set(content_terms(second))
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))


def _quotable(unit: Unit) -> str | None:
    """The source's own sentence, if it can stand in a summary."""
    said = without_connective(unit.part.words)
    is_whole = unit.part.kind in ("prose", "item") and said[:1].isupper() and said.endswith(".")
    if not is_whole or len(said.split()) not in _QUOTED_WORDS or said.count('"') % 2:
        return None
    return said if stands_alone(said) and not unit.part.label else None
