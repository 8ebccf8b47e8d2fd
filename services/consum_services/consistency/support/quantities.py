"""The amounts in a text, however they are written: "$1.5m" is "1,500,000 dollars"."""

import re
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_SPELLED = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 10 * tens for tens, word in enumerate(_TENS, start=2)}
    | {word: value for value, word in enumerate(_ORDINALS, start=1)}
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALES |= {"trillion": 1e12, "k": 1e3, "m": 1e6, "mn": 1e6, "bn": 1e9, "b": 1e9}
# Each line is one unit's spellings.
_UNITS = {
    spelling: line.split()[0]
    for line in """% percent pct
    $ dollar usd
    € euro eur
    £ pound gbp lb
    ¥ yen
    km kilometre kilometer
    metre meter
    cm centimetre centimeter
    mm millimetre millimeter
    mile
    foot feet ft
    inch inche
    kg kilogram kilo
    gram g
    mg milligram
    mcg microgram
    tonne ton
    litre liter
    ml millilitre milliliter
    gallon
    acre
    hectare
    second sec
    minute min
    hour hr
    day
    week
    month
    year""".splitlines()
    for spelling in line.split()
}
_AMOUNT = re.compile(
    r"(?P<currency>[$€£¥] ?)?(?:(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?)"
    rf"|\b(?P<spelled>(?:{'|'.join(_TENS)})[ -](?:{'|'.join(_SMALL[1:10])})|{'|'.join(_SPELLED)}"
    r"|a(?= (?:dozen|hundred|thousand|million|billion)))\b)"
    rf"(?P<scales>(?:[ -]?(?:{'|'.join(_SCALES)})\b){{0,2}})"
    r"(?=[ -]?(?P<unit>%|per cent|[a-z]+)?)",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:about|around|nearly|almost|roughly|approx\w*\.?|some|over|under|than|least|up to) $",
    re.I,
)
_ROUNDING = 0.15


class Quantity(NamedTuple):
    value: float
    unit: str | None
    start: int
    end: int
    is_rough: bool

    def agrees_with(self, stated: "Quantity") -> bool:
        if self.unit and stated.unit and self.unit != stated.unit:
            return False
        tolerance = _ROUNDING if self.is_rough else 1e-9
        return abs(self.value - stated.value) <= tolerance * stated.value


def quantities(text: str) -> list[Quantity]:
    found = []
    for amount in _AMOUNT.finditer(text):
        if amount["digits"]:
            value = float(amount["digits"].replace(",", ""))
        else:
            value = sum(
                _SPELLED.get(word, 1) for word in re.split("[ -]", amount["spelled"].lower())
            )
        for scale in re.findall("[a-z]+", amount["scales"].lower()):
            value *= _SCALES.get(scale, 1)
        name = (amount["currency"] or amount["unit"] or "").lower().replace(" ", "")
        is_rough = bool(_HEDGE.search(text[max(0, amount.start() - 16) : amount.start()]))
        found.append(Quantity(value, _UNITS.get(name.removesuffix("s")), *amount.span(), is_rough))
    return found
