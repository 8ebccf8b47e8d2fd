"""Seeded reports, full of what converters break: ranges, exponents, compounds and long words.

In a sentence, `^{6}` is raised, `~{not}` is struck out, and `@{text}` is a footnote.
"""

import random
import re
from typing import NamedTuple

_WHO = [
    "The harbour authority", "An independent consultancy", "Councillor Thackerline",
    "The Lunmere residents' association", "A well-known engineering firm", "The finance committee",
]  # fmt: skip
_WHAT = [
    "estimated that the reconstruction would take {a}-{b} weeks and cost £{big} altogether",
    "recommended a long-term agreement with the neighbouring municipalities in {year}",
    "reported that {a}.{b}% of the {big} questionnaires were incomplete or contradictory",
    "measured 10^{{6}} particles in a laboratory of {a} m^{{2}} during the COVID-19 pandemic",
    "said that fares of £{a}-{b} were ~{{not}} affordable for part-time workers in {year}",
    "counted {big}@{{Volunteers repeated count {b} independently.}} passengers at the terminal",
    "found the temperature-controlled warehouse unsatisfactory between {year} and {next}",
    "acknowledged that the {year}-{next} accounts understated depreciation by {a} million",
    "thanked Professor Ilsabet Korrowin of the Northern Maritime Institute on {a} March",
]
_TAILS = ["", "", ", although the government disagreed", ", which surprised nobody in Port Selwyn"]
_ITEMS = ["Hull repairs", "New engines", "Staff training and other preparations", "Insurance"]


class Section(NamedTuple):
    heading: str
    paragraphs: list[list[str]]
    rows: list[list[str]]


def report(seed: int, sections: int, has_tables: bool) -> list[Section]:
    rng = random.Random(seed)

    def sentence() -> str:
        a, year = rng.randint(11, 28), rng.randint(1990, 2030)
        numbers = {"a": a, "b": a + rng.randint(1, 60), "big": f"{rng.randint(1000, 999999):,}"}
        what = rng.choice(_WHAT).format(year=year, next=year + 1, **numbers)
        return f"{rng.choice(_WHO)} {what}{rng.choice(_TAILS)}."

    def row(item: str) -> list[str]:
        return [item, f"£{rng.randint(2, 99)} million", f"{rng.randint(1000, 9999):,}"]

    return [
        Section(
            f"Findings in {rng.choice(['Kelby', 'Westmere', 'Tarn', 'Pennick'])}",
            [[sentence() for _ in range(rng.randint(2, 7))] for _ in range(rng.randint(2, 4))],
            [["Item", "Cost", "Hours"], *map(row, _ITEMS)] if has_tables else [],
        )
        for _ in range(sections)
    ]


def marked_up(text: str, raised: str, struck: str, note: str) -> str:
    """The three are templates, with `%s` for the text."""
    templates = {"^": raised, "~": struck, "@": note}
    return re.sub(r"([\^~@])\{(.*?)\}", lambda m: templates[m[1]].replace("%s", m[2]), text)


def expected(sections: list[Section]) -> list[str]:
    """Each sentence and table row, as a reader would copy it down."""
    texts = [text for section in sections for group in section.paragraphs for text in group]
    texts = [marked_up(text, "^%s", "", "").replace("^6", "⁶").replace("^2", "²") for text in texts]
    return texts + [" ".join(row) for section in sections for row in section.rows]
