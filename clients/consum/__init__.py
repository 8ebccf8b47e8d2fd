"""ConSUM: summaries whose every claim is checked against the source.

>>> with consum.Client() as client:  # In this process; give a URL to use a server.
...     print(client.summarize(document).summary)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from consum._client import AsyncClient, Client
    from consum._options import ScoreOptions, SummarizeOptions
    from consum_core.wire.api import (
        Candidate,
        Claim,
        Evidence,
        MetricResult,
        Progress,
        ScoreResponse,
        SummarizeResponse,
    )
    from consum_core.wire.errors import (
        ConsumError,
        DeadlineExceeded,
        Forbidden,
        InvalidRequest,
        Overloaded,
        TooLarge,
        Unauthorized,
        Unavailable,
    )
    from consum_core.wire.signature import Signature

__all__ = [
    "AsyncClient",
    "Candidate",
    "Claim",
    "Client",
    "ConsumError",
    "DeadlineExceeded",
    "Evidence",
    "Forbidden",
    "InvalidRequest",
    "MetricResult",
    "Overloaded",
    "Progress",
    "ScoreOptions",
    "ScoreResponse",
    "Signature",
    "SummarizeOptions",
    "SummarizeResponse",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
]
_MODULES = ("consum_core.wire.errors", "consum_core.wire.api", "consum._client")


def __getattr__(name: str) -> object:
    """Imports on first use, so that `consum --help` need not wait for pydantic and httpx."""
    if name not in __all__:
        raise AttributeError(f"module 'consum' has no attribute {name!r}")
    modules = map(import_module, _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
