"""What the engines tell Prometheus about their batches."""

import time

from prometheus_client import Histogram

_ROWS = Histogram(
    "consum_batch_size",
    "Sequences in one pass of a model",
    ["engine"],
    buckets=[2**power for power in range(11)],
)
_TOKENS = Histogram(
    "consum_batch_tokens",
    "Tokens that one pass of a model reads",
    ["engine"],
    buckets=[4**power for power in range(9)],
)
_QUEUE_SECONDS = Histogram(
    "consum_engine_queue_seconds",
    "How long work waited until a model began on it",
    ["engine"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60),
)


def count_batch(engine: str, rows: int, tokens: int) -> None:
    _ROWS.labels(engine).observe(rows)
    _TOKENS.labels(engine).observe(tokens)


def count_wait(engine: str, since: float) -> None:
    """`since` is by `time.monotonic`."""
    _QUEUE_SECONDS.labels(engine).observe(time.monotonic() - since)
