"""The two numeral probes' results. `consum_lab.probes` has the probes themselves."""

from collections.abc import Iterator, Sequence
from typing import Any

from consum_lab.runs.report import Section
from consum_lab.study import published
from consum_lab.study.results import Results

REFILL, HIDE = "probe refill", "probe hide"
PROBES = {REFILL: "gold", HIDE: "document"}
"""The field that each one reads."""


def section(results: Results) -> Section | None:
    def share(found: Sequence[dict[str, Any]], key: str) -> str:
        return f"{sum(each[key] for each in found) / len(found):.1%} of {len(found):,}"

    rows = [["", "here", "BART-large", "GPT-4"]]
    if masked := [each for each in results.probes.get(REFILL, {}).values() if each["numerals"]]:
        label = "References whose masked numerals are all restored, with no document"
        rows.append([label, share(masked, "restored"), *published.RESTORED])
    if hidden := list(results.probes.get(HIDE, {}).values()):
        before, after = (sum(each[key] for each in hidden) for key in ("had_phrase", "has_phrase"))
        fall = f"{1 - after / before:.1%}" if before else "–"
        label = "Summaries with a numeral in a prepositional phrase"
        rows += [
            [label, share(hidden, "had_phrase"), *published.PHRASES_BEFORE],
            [
                "The same, with the document's numerals hidden",
                share(hidden, "has_phrase"),
                *published.PHRASES_AFTER,
            ],
            ["The fall", fall, *published.PHRASES_FALL],
        ]
    note = (
        "Here the untuned base model refills, and the adapter summarizes with no controls. The "
        "other two columns are the published figures."
    )
    return Section("The numeral probes", rows, [note]) if rows[1:] else None


def csv_rows(results: Results) -> Iterator[Sequence[object]]:
    yield "probe", "id", "key", "value"
    for name, by_id in results.probes.items():
        for id, found in by_id.items():
            for key, value in found.items():
                yield name, id, key, "; ".join(value) if isinstance(value, list) else value
