"""Says what to install, where the light client lacks a part."""

from collections.abc import Iterator
from contextlib import contextmanager

from consum_core.wire.errors import InvalidRequest

_WHOLE = "pip install ., in the clone"
_COMMANDS = {
    "mcp": 'pip install ".[mcp]", or "./clients[mcp]" for the light client, in the clone',
    "numpy": "pip install numpy",
}


def install_hint(error: ModuleNotFoundError) -> str:
    package = (error.name or "").partition(".")[0]
    return f"needs {package}, which is not installed: {_COMMANDS.get(package, _WHOLE)}"


@contextmanager
def needing_the_models() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = "Give a server's URL (--url or CONSUM_URL)."
        raise InvalidRequest(f"{advice} Running without one {install_hint(error)}") from error
