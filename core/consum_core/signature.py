"""Signatures: short strings of everything that decides a number, as in sacreBLEU."""


def signature(name: str, *, version: int, published: bool = False, **options: object) -> str:
    """`published` says that this is the method exactly as its authors ran it.

    Raise `version` whenever a change of code changes the numbers: signatures are cache keys.
    """
    fields = {"v": version, **options, "published": published}
    return "|".join([name, *(f"{key}:{_show(value)}" for key, value in fields.items())])


def is_published(signature: str) -> bool:
    return signature.endswith("|published:yes")


def _show(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
