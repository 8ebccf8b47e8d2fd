"""The cap on a request's work, once its sentences have been counted."""

from consum_core.settings import Settings
from consum_core.wire.errors import TooLarge


def check_work(settings: Settings, tokens: float) -> None:
    """The gateway's estimate assumes prose. Thousands of tiny sentences cost far more."""
    if tokens > (allowed := settings.max_work_tokens):
        detail = f"their sentences take over {allowed:,} tokens to check (CONSUM_MAX_WORK_TOKENS)"
        raise TooLarge(detail, field="summaries")
