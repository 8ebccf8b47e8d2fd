"""Refuses a request that is past a limit, before any model work."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from consum_core.settings import Settings
from consum_core.settings.limits import CHARS_PER_TOKEN
from consum_core.wire.api import SourceRequest
from consum_core.wire.errors import TooLarge
from consum_gateway.catalog import Served

_CHARS_PER_CLAIM = 100
_TOKENS_PER_CLAIM = 200
# What could be a sentence or a list item. Splitting megabytes in earnest would hold up the gateway.
_STATEMENT = re.compile(r"(?:\d+\. )?[^\W_](?:[^.!?…。！？<\n\r\v\f\x85\u2028\u2029]|\.\d)*+")


class Size(NamedTuple):
    claims: int
    chars: int

    @classmethod
    def of(cls, text: str) -> "Size":
        """A long sentence is judged in parts, so it counts as several claims."""
        statements = _STATEMENT.subn("", text)[1]
        return cls(max(statements, 1 + len(text) // _CHARS_PER_CLAIM), len(text))


GENERATED = Size(claims=5, chars=400)
"""What is assumed of a summary that is yet to be generated."""


def check_size(settings: Settings, limit: str, field: str, size: int) -> None:
    """`limit` names the setting."""
    if size > (allowed := getattr(settings, limit)):
        unit = limit.rpartition("_")[2].replace("chars", "characters")
        detail = f"{size:,} {unit} are over the limit of {allowed:,} (CONSUM_{limit.upper()})"
        raise TooLarge(detail, field=field)


def check_source(settings: Settings, request: SourceRequest) -> int:
    """-> its characters"""
    chars = sum(map(len, request.source_texts))
    field = "documents" if request.documents else "document"
    check_size(settings, "max_document_chars", field, chars)
    return chars


def check_texts(settings: Settings, field: str, texts: Sequence[str] | None) -> None:
    for index, text in enumerate(texts or ()):
        check_size(settings, "max_summary_chars", f"{field}.{index}", len(text))


def work_tokens(
    metrics: Iterable[Served],
    summaries: Sequence[Size],
    document_chars: int,
    references: Sequence[Size],
) -> int:
    """Roughly the tokens that the metrics' models would read, were nothing shared or cached."""
    claims = sum(summary.claims for summary in summaries)
    pair_chars = len(references) * sum(summary.chars for summary in summaries)
    pair_chars += len(summaries) * sum(reference.chars for reference in references)
    tokens = 0.0
    for metric in metrics:
        if metric.role == "utility":
            tokens += metric.description.pair_cost * pair_chars / CHARS_PER_TOKEN
        else:
            document_tokens = metric.description.document_passes * document_chars / CHARS_PER_TOKEN
            tokens += claims * (_TOKENS_PER_CLAIM + document_tokens)
    return round(tokens)
