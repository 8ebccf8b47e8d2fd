"""Signatures: short strings of everything that decides a number, as in sacreBLEU."""

import re


def signature(name: str, *, version: int, published: bool = False, **options: object) -> str:
    """`published` says that this is the method exactly as its authors ran it.

    Raise `version` whenever a change of code changes the numbers: signatures are cache keys.
    """
    fields = {"v": version, **options, "published": published}
    return "|".join([name, *(f"{key}:{_show(value)}" for key, value in fields.items())])


def is_published(signature: str) -> bool:
    return signature.endswith("|published:yes")


def comparable(signature: str) -> str:
    """What the responses of one run must share. With a row's own texts, their number decides
    whether consensus is estimated."""
    return re.sub(r" \+ adaptive\|\S+", "", signature) if ":own|" in signature else signature


def _show(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
