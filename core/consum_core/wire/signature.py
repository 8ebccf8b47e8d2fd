"""Signatures: short strings of everything that decides a number, as in sacreBLEU."""

from collections.abc import Iterable
from typing import Self

from pydantic_core import CoreSchema, core_schema

_PLUS = " + "
REQUESTED_THRESHOLD = "requested_threshold"
"""A field that a result has from its request. A service's own signature lacks it."""


class Signature(str):
    """`name|v:1|key:value|published:no`, or several such parts with ` + ` between them. It travels
    and compares as that text. `name` and `fields` are those of the first part."""

    __slots__ = ()

    @classmethod
    def of_parts(cls, parts: Iterable[str]) -> Self:
        """Without empty and repeated ones."""
        return cls(_PLUS.join(dict.fromkeys(filter(None, parts))))

    @property
    def parts(self) -> list["Signature"]:
        return list(map(Signature, self.split(_PLUS)))

    @property
    def name(self) -> str:
        return self.parts[0].partition("|")[0]

    @property
    def fields(self) -> dict[str, str]:
        pairs = (field.partition(":") for field in self.parts[0].split("|")[1:])
        return {key: value for key, _, value in pairs}

    @property
    def is_published(self) -> bool:
        return all(part.fields.get("published") == "yes" for part in self.parts)

    @property
    def own_texts(self) -> list[str]:
        """Which of `candidates` and `references` the caller of a selection brought."""
        return [kind for kind in ("candidates", "references") if self.fields.get(kind) == "own"]

    def without(self, key: str) -> "Signature":
        """Less that field."""
        first, *others = self.parts
        kept = (field for field in first.split("|") if not field.startswith(f"{key}:"))
        return self.of_parts(["|".join(kept), *others])

    def comparable(self) -> "Signature":
        """What the responses of one run must share. With a row's own texts, their number decides
        whether consensus is estimated."""
        if not self.own_texts:
            return self
        return Signature(_PLUS.join(part for part in self.parts if part.name != "adaptive"))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


def signature(name: str, *, version: int, published: bool = False, **options: object) -> Signature:
    """`published` says that this is the method exactly as its authors ran it.

    Raise `version` whenever a change of code changes the numbers: signatures are cache keys.
    """
    fields = {"v": version, **options, "published": published}
    return Signature("|".join([name, *(f"{key}:{_show(value)}" for key, value in fields.items())]))


def _show(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
