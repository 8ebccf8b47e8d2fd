"""Mends a summary's failing claims, and removes those that can't be mended."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from consum_core.text.records import is_json
from consum_core.text.words import adds_to, content_terms, plain, repeats, words
from consum_core.wire.api import Edit
from consum_core.wire.internal import Repaired, RepairTask
from consum_core.wire.source import Unit
from consum_services.consistency.support.claims import Statement
from consum_services.consistency.support.corrections import corrections, first_clause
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
_OTHER_POINT_ROUNDS = 3
_MOST_OF_WORDS = 1.3
_QUOTED_WORDS = range(6, 46)


class Repair:
    def __init__(self, examination: Examination, task: RepairTask, usual_threshold: float) -> None:
        self._examination, self._task = examination, task
        if task.spares is not None:
            # The source's own words can mislead, but are not garbled.
            quotes = filter(None, map(_quoted, examination.index.units))
            examination.excused = dict.fromkeys(quotes, task.quote_threshold or usual_threshold)
        self._statements = examination.statements(task.summary)
        [self._checked] = examination.check([self._statements])
        self._closest = cache(examination.index.closest)
        self._changes: dict[int, str] = {}
        self._failed = {checked.statement.words for checked in self._checked if checked.fails}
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
        if self._task.spares is not None and all(map(self._is_gone, range(len(self._checked)))):
            # A speaker's own words read badly, but are better than a false summary.
            for index in failing:
                quotes = map(_quoted, self._checked[index].units)
                self._changes[index] = self._first_that_passes(index, [self._new(index, quotes)])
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
        least, excused = max(SURE, self._examination.threshold), self._examination.excused
        for guesses in groups:
            fitting = [guess for guess in guesses if self._fits(index, guess)]
            versions = [[self._in_place_of(index, guess)] for guess in fitting]
            for guess, [checked] in zip(fitting, self._examination.check(versions), strict=True):
                if checked.claim and checked.claim.score >= excused.get(guess, least):
                    return guess
                self._failed.add(guess)
        return ""

    def _guesses(self, index: int) -> Iterator[list[str]]:
        """Groups of them, each worth trying before the next."""
        checked = self._checked[index]
        if self._task.spares is None:
            yield corrections(checked)
            return
        point = checked.statement.words
        alike = sorted(self._new(index, self._spares), key=lambda spare: -_likeness(spare, point))
        same = [spare for spare in alike if _likeness(spare, point) >= _SAME_POINT]
        groups = [
            self._task.leads if index == 0 else [],
            same[:_SPARES_TRIED],
            [_quoted(unit) for unit in checked.units[:1] if _reads_as_ours(unit)],
            first_clause(point),
        ]
        yield from (self._new(index, group) for group in groups)
        for _ in range(_OTHER_POINT_ROUNDS):
            yield self._unsaid(index)[:_SPARES_TRIED]

    def _unsaid(self, index: int) -> list[str]:
        """The untried spares, first those from a document that has no sentence."""
        others = (self._closest(other) for other in self._others(index) if other)
        told = {unit.document for unit in others if unit}
        return sorted(
            (spare for spare in self._new(index, self._spares) if self._fits(index, spare)),
            key=lambda spare: not (unit := self._closest(spare)) or unit.document in told,
        )

    def _in_place_of(self, index: int, guess: str) -> Statement:
        old, new = self._statements[index], self._examination.statements(guess)
        if old.kind == "row":  # Only in its table does it have its columns' names.
            whole = edited(self._task.summary, self._statements, {index: guess})
            new = self._examination.statements(whole)[index : index + 1]
        return old._replace(text=guess, span=None, words=" ".join(part.words for part in new))

    def _new(self, index: int, guesses: Iterable[str]) -> list[str]:
        """Those that have not failed yet, and add to the rest of the summary."""
        others = self._others(index)
        untried = (guess for guess in dict.fromkeys(guesses) if guess and guess not in self._failed)
        return [guess for guess in untried if adds_to(guess, others)]

    def _others(self, index: int) -> list[str]:
        return [self._now(other) for other in range(len(self._statements)) if other != index]

    def _is_gone(self, index: int) -> bool:
        return self._changes.get(index) == ""

    def _fits(self, index: int, guess: str) -> bool:
        # The opening has the main point, so only a cap keeps it out.
        room = _MOST_OF_WORDS * (self._task.words or 0) if index else 0
        text = edited(self._task.summary, self._statements, self._changes | {index: guess})
        return all(len(text.split()) <= limit for limit in (room, self._task.max_words) if limit)

    def _now(self, index: int) -> str:
        return self._changes.get(index, self._statements[index].text)

    def _mend_dangling(self) -> None:
        """A pronoun whose antecedent is gone would point at someone else, or at nobody."""
        subject, lost = set[str](), ""
        for index, statement in enumerate(self._statements):
            now = before = self._now(index)
            if index and self._is_gone(index - 1):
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
        if not claims or not self._is_gone(claims[0]):
            return False
        opening = self._statements[claims[0]].words
        return not names(opening) <= set(words(text)) or not repeats(opening, [text])


def _likeness(first: str, second: str) -> float:
    ours, theirs = set(content_terms(first)), set(content_terms(second))
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))


def _quoted(unit: Unit) -> str:
    """The source's own sentence as it can stand in a summary. Empty if it can't."""
    said, speaker = without_connective(unit.part.words), unit.part.label
    is_whole = unit.part.kind in ("prose", "item") and said[:1].isupper() and said.endswith(".")
    if not is_whole or len(said.split()) not in _QUOTED_WORDS or said.count('"') % 2:
        return ""
    if _reads_as_ours(unit):
        return said
    return f'{speaker} said: "{said}"' if speaker and not (pronoun(said) or '"' in said) else ""


def _reads_as_ours(unit: Unit) -> bool:
    return not unit.part.label and stands_alone(without_connective(unit.part.words))
