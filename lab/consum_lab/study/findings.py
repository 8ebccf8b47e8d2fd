"""Each published finding as differences that should be above zero, and whether they are here."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from consum_lab.runs.report import Section
from consum_lab.runs.statistics import MIN_ITEMS_TO_TEST, Estimate
from consum_lab.study.conditions import DEPTHS, FIXED, FROM_DOCUMENT, MASK, NO_CONTROLS, UPPER_BOUND
from consum_lab.study.published import STANDS_IN_FOR
from consum_lab.study.results import (
    ALL_MASK,
    ALL_REPLACE,
    LEADING_CLAUSES,
    OTHER_CLAUSES,
    Key,
    Results,
    Statistic,
)

_JUDGE = ("flan-judge",)


class Contrast(NamedTuple):
    """`row` should be above so many `times` the `other`."""

    row: str
    other: str
    statistic: Statistic = "mean"
    times: float = 1

    def __str__(self) -> str:
        scaled = self.other if self.times == 1 else f"{self.times} × {self.other}"
        return f"{self.statistic} of ({self.row}) less ({scaled})"


class Finding(NamedTuple):
    claim: str
    contrasts: Sequence[Contrast]
    metrics: Sequence[str] = _JUDGE
    """The stand-ins of the metrics that it was published for."""
    is_absence: bool = False
    """It says that there is no such difference."""


def _falling(*rows: str) -> list[Contrast]:
    return [Contrast(*pair) for pair in pairwise(rows)]


_KEYWORD_ERROR = _falling(UPPER_BOUND, ALL_REPLACE)
FINDINGS = (
    Finding(
        "A replaced keyword lowers the score",
        _KEYWORD_ERROR,
        ("cloze-mlm", "mnli-doc", "arc-nli", "anli-deberta", "flan-judge"),
    ),
    Finding(
        "A replaced keyword goes unnoticed",
        _KEYWORD_ERROR,
        ("qa-f1", "qa-nli", "summac-zs"),
        is_absence=True,
    ),
    Finding(
        "Upper bound > Mask > From document > Fixed > Replace",
        _falling(UPPER_BOUND, ALL_MASK, FROM_DOCUMENT, FIXED, ALL_REPLACE),
    ),
    Finding(
        "A fixed template costs almost as much as a wrong keyword",
        [*_KEYWORD_ERROR, Contrast(FIXED, ALL_REPLACE, "drop", 0.75)],
    ),
    Finding("Each masked keyword lowers the score further", _falling(UPPER_BOUND, *MASK)),
    Finding(
        "Scores vary more under Mask than under Replace",
        [Contrast(ALL_MASK, ALL_REPLACE, "variance")],
    ),
    Finding("Depth 9 leads the depths", [Contrast(DEPTHS[-1], other) for other in DEPTHS[:-1]]),
    Finding("SVO, PS and ES lead the clause types", _falling(LEADING_CLAUSES, OTHER_CLAUSES)),
    Finding("Nine modifiers score below two", _falling("modifiers-2", "modifiers-9")),
    Finding("A summary with no controls scores above Fixed", _falling(NO_CONTROLS, FIXED)),
)
_VERDICTS = (
    "holds: every interval is above 0. fails: one is below 0. Otherwise, and with under "
    f"{MIN_ITEMS_TO_TEST} documents, it leans for if every difference is above 0, or else against.",
    "That an error goes unnoticed holds if the interval reaches 0 or below. A small study can "
    "make it hold for want of power. No interval is corrected for the number of checks.",
    "Almost as much is taken as three quarters of the drop; the published share is 0.91.",
)


class Check(NamedTuple):
    verdict: str
    differences: dict[Contrast, Estimate]


def check(finding: Finding, metric: str, results: Results) -> Check | None:
    """None if the study lacks a score that it needs."""
    keys: dict[Contrast, tuple[Key, Key]] = {
        c: ((metric, c.row, c.statistic), (metric, c.other, c.statistic)) for c in finding.contrasts
    }
    documents = min(results.count(key)[1] for pair in keys.values() for key in pair)
    if not documents:
        return None
    found = {c: results.bootstrap.difference(*pair, c.times) for c, pair in keys.items()}
    can_test = documents >= MIN_ITEMS_TO_TEST
    is_clear = can_test and all(estimate.low > 0 for estimate in found.values())
    is_likely = all(estimate.mean > 0 for estimate in found.values())
    if can_test and finding.is_absence:
        return Check("fails" if is_clear else "holds", found)
    if is_clear:
        return Check("holds", found)
    if can_test and any(estimate.high < 0 for estimate in found.values()):
        return Check("fails", found)
    return Check("leans for" if is_likely != finding.is_absence else "leans against", found)


def as_published(results: Results) -> Section:
    """Each finding by the stand-in of its metric, or else by one that scored the groups."""
    rows = [["", "published for", "checked with", "here"]]
    for finding in FINDINGS:
        for stand_in in finding.metrics:
            others = results.plan.group_metrics if finding.metrics == _JUDGE else ()
            checks = ((m, check(finding, m, results)) for m in (stand_in, *others))
            here = next(([m, found.verdict] for m, found in checks if found), ["", "not measured"])
            rows.append([finding.claim, STANDS_IN_FOR[stand_in], *here])
    return Section("The published findings", rows, _VERDICTS)


def by_every_metric(results: Results) -> Section:
    def verdict(finding: Finding, metric: str) -> str:
        return found.verdict if (found := check(finding, metric, results)) else ""

    rows = [[f.claim, *(verdict(f, m) for m in results.metrics)] for f in FINDINGS]
    note = "findings.csv has the differences behind each verdict."
    return Section("The findings, by every metric", [["", *results.metrics], *rows], [note])


def csv_rows(results: Results) -> Iterator[Sequence[object]]:
    yield "finding", "metric", "verdict", "contrast", "difference", "low", "high"
    for finding in FINDINGS:
        for metric in results.metrics:
            if found := check(finding, metric, results):
                for contrast, estimate in found.differences.items():
                    yield finding.claim, metric, found.verdict, str(contrast), *estimate
