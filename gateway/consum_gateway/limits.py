"""Refuses a request that is past a limit, before any model work."""

from collections.abc import Iterable, Sequence

from consum_core.settings import Settings
from consum_core.wire.errors import TooLarge
from consum_gateway.catalog import Served

GENERATED_CHARS = 400
"""The length assumed of a summary that is yet to be generated."""
_CHARS_PER_TOKEN = 4
_CHARS_PER_CLAIM = 100
_TOKENS_PER_CLAIM = 200


def check_size(settings: Settings, limit: str, field: str, size: int) -> None:
    """`limit` names the setting."""
    if size > (allowed := getattr(settings, limit)):
        unit = limit.rpartition("_")[2].replace("chars", "characters")
        detail = f"{size:,} {unit} are over the limit of {allowed:,} (CONSUM_{limit.upper()})"
        raise TooLarge(detail, field=field)


def check_texts(settings: Settings, field: str, texts: Sequence[str] | None) -> None:
    for index, text in enumerate(texts or ()):
        check_size(settings, "max_summary_chars", f"{field}.{index}", len(text))


def work_tokens(
    metrics: Iterable[Served],
    summary_chars: Sequence[int],
    document_chars: int,
    reference_chars: Sequence[int],
) -> int:
    """Roughly the tokens that the metrics' models would read, were nothing shared or cached."""
    claims = sum(1 + chars // _CHARS_PER_CLAIM for chars in summary_chars)
    pair_chars = sum(summary_chars) * len(reference_chars) + sum(reference_chars) * len(
        summary_chars
    )
    tokens = 0.0
    for metric in metrics:
        if metric.role == "utility":
            tokens += metric.description.pair_cost * pair_chars / _CHARS_PER_TOKEN
        else:
            document_tokens = metric.description.document_passes * document_chars / _CHARS_PER_TOKEN
            tokens += claims * (_TOKENS_PER_CLAIM + document_tokens)
    return round(tokens)
