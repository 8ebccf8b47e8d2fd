"""Names that a user picks from a list."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from consum_core.wire.errors import InvalidRequest

T = TypeVar("T")


def choose(names: Iterable[str], choices: Mapping[str, Sequence[T]], field: str) -> list[T]:
    for name in names:
        if name.lower() not in choices:
            raise InvalidRequest(f"{name!r} is not one of {', '.join(choices)}", field=field)
    return list(dict.fromkeys(chosen for name in names for chosen in choices[name.lower()]))
