"""The libraries that only the lab needs."""

from importlib.util import find_spec

from consum_core.wire.errors import Unavailable


def require(extra: str, needed_by: str, *modules: str) -> None:
    """Call it before any work, so that a long run does not end without its result."""
    if missing := [module for module in modules if not find_spec(module)]:
        raise Unavailable(
            f'{needed_by} needs {" and ".join(missing)}: pip install ".[{extra}]", in the clone.'
        )
