"""Which metrics notice an error: corrupt one control, write a summary, and score it.

>>> with consum.Client() as client, closing(Study(client, Source("xsum.jsonl"), folder)) as study:
...     study.measure()
...     layout.write_files(study.results(), folder)
"""

from consum_lab.study.plan import Plan
from consum_lab.study.run import Study

__all__ = ["Plan", "Study"]
