"""How often each metric notices a replaced keyword, and the cases in which it does not."""

from collections import Counter
from collections.abc import Iterator, Sequence

from consum_lab.runs.report import Section
from consum_lab.study.cases import Swap
from consum_lab.study.conditions import REPLACE
from consum_lab.study.published import STANDS_IN_FOR
from consum_lab.study.results import ALL_REPLACE, IN_OUTPUT, Key, Pair, Results

_KINDS = (
    "all",
    *REPLACE,
    "a new word is in the output",
    "in the output: nouns only",
    "in the output: names only",
    "in the output: numbers only",
    "in the output: several parts of speech",
    "in the output, and support fails the upper bound too",
    "in the output, and support passes the upper bound",
    "no new word in the output, which changed",
    "the output is that of the upper bound",
)
_PARTS_OF_SPEECH = {"NOUN": "nouns", "PROPN": "names", "NUM": "numbers"}


def detection(results: Results) -> Section | None:
    def cells(metric: str, row: str) -> list[str]:
        key: Key = metric, row, "detected"
        found = results.estimate(key)
        return [format(found, ".1%") if found else "", str(results.count(key)[0])]

    rows = [
        [metric, *cells(metric, ALL_REPLACE), *cells(metric, IN_OUTPUT)]
        for metric in results.metrics
        if results.estimate((metric, ALL_REPLACE, "detected"))
    ]
    notes = [
        "Detected: the score is below the upper bound's. A tie counts a half. Chance is 50%.",
        "In output: the summary has a replacement word. In the other cases it may hold no error.",
        *_support_beside_the_best(results),
    ]
    header = ["", "all cases", "n", "in output", "n"]
    return Section("Detection of a replaced keyword", [header, *rows], notes) if rows else None


def by_kind(results: Results) -> Section | None:
    cases, missed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for metric, pair in _replace_pairs(results):
        for kind in _kinds(pair):
            cases[kind, metric] += 1
            missed[kind, metric] += pair.detected < 1
    metrics = [metric for metric in results.metrics if cases["all", metric]]
    rows = [
        [kind, *(f"{missed[kind, metric]} / {cases[kind, metric]}" for metric in metrics)]
        for kind in _KINDS
        if any(cases[kind, metric] for metric in metrics)
    ]
    note = "Missed: the score is not below that of the upper bound. misses.csv lists each case."
    return Section("Missed / all Replace cases", [["", *metrics], *rows], [note]) if rows else None


def csv_rows(results: Results) -> Iterator[Sequence[object]]:
    yield (
        *("metric", "id", "condition", "replaced", "in_output", "parts_of_speech"),
        *("upper_score", "score", "upper_verdict", "verdict", "upper_bound", "summary"),
    )
    for metric, pair in _replace_pairs(results):
        if pair.detected < 1 and (case := pair.trial.case):
            yield (
                *(metric, pair.id, pair.condition),
                "; ".join(f"{swap.old} → {swap.new}" for swap in case.swaps),
                "; ".join(swap.new for swap in _arrived(pair)),
                "; ".join(swap.tag for swap in case.swaps),
                *(pair.upper_score, pair.score),
                *(trial.scores[metric].verdict for trial in (pair.upper, pair.trial)),
                *(pair.upper.text, pair.trial.text),
            )


def _replace_pairs(results: Results) -> Iterator[tuple[str, Pair]]:
    for metric in results.metrics:
        yield from ((metric, pair) for pair in results.pairs(metric) if pair.condition in REPLACE)


def _arrived(pair: Pair) -> list[Swap]:
    return pair.trial.case.swaps_in(pair.trial.text) if pair.trial.case else []


def _kinds(pair: Pair) -> Iterator[str]:
    yield from ("all", pair.condition)
    if tags := {swap.tag for swap in _arrived(pair)}:
        yield "a new word is in the output"
        part = "several parts of speech" if len(tags) > 1 else f"{_PARTS_OF_SPEECH[min(tags)]} only"
        yield f"in the output: {part}"
        if check := pair.upper.scores.get("support"):
            passed = check.verdict == "supported"
            outcome = "passes the upper bound" if passed else "fails the upper bound too"
            yield f"in the output, and support {outcome}"
    elif pair.trial.text == pair.upper.text:
        yield "the output is that of the upper bound"
    else:
        yield "no new word in the output, which changed"


def _support_beside_the_best(results: Results) -> Iterator[str]:
    for row, cases in [(ALL_REPLACE, "all cases"), (IN_OUTPUT, "in output")]:
        found = {m: results.estimate((m, row, "detected")) for m in STANDS_IN_FOR}
        rates = {metric: estimate.mean for metric, estimate in found.items() if estimate}
        if rates and results.estimate(("support", row, "detected")):
            best = max(rates, key=rates.__getitem__)
            lead = results.bootstrap.difference(
                ("support", row, "detected"), (best, row, "detected")
            )
            yield f"support less the best of {len(rates)} stand-ins ({best}), {cases}: {lead:+.1%}."
