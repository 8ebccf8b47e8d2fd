"""Many documents in one resumable run.

>>> with consum.Client(url, batch=True) as client:
...     tally = run_batch(client, Source("articles.csv"), "summaries.jsonl", max_words=80)
"""

from consum.batch.records import Shard
from consum.batch.run import run_batch
from consum.batch.sources import Source
from consum.batch.verdicts import Verdicts
from consum.batch.workers import Pace, Tally

__all__ = ["Pace", "Shard", "Source", "Tally", "Verdicts", "run_batch"]
