"""`consum`, with two rules in place of the writer's and the checker's models, so that a test can
know each verdict. All else is real: claims, evidence, repair, ranking and the gateway."""

import os
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tokenizers import Tokenizer

from consum.cli import main
from consum_core.text.words import content_terms, word_spans
from consum_core.wire.api import NO_ANSWER, Progress
from consum_core.wire.internal import Pool
from consum_core.wire.signature import signature
from consum_core.wire.source import Source
from consum_services.consistency.support.judging import Finding
from consum_services.consistency.support.metric import Support
from consum_services.generator.writer.generator import Writer
from consum_services.runtime.job import current_job


class WordJudge:
    """A word is wrong if the source lacks it, and a wrong number contradicts. "Hi!" is filler."""

    tokenizer = Tokenizer.from_file(f"{os.environ['CONSUM_SUPPORT_MODEL']}/tokenizer.json")

    def __call__(self, index, questions):
        known = set(content_terms(" ".join(index.source.documents)))
        return [self._finding(question.claim, known) for question in questions]

    def _finding(self, claim, known):
        doubts = [
            (start, end, float(not known.issuperset(content_terms(claim[start:end]))))
            for start, end in word_spans(claim)
        ]
        wrong = [claim[start:end] for start, end, doubt in doubts if doubt]
        return Finding(
            support=0.05 if wrong else 0.95,
            is_contradicted=any(word[0].isdigit() for word in wrong),
            is_filler=claim.endswith("!"),
            doubts=doubts,
        )


@contextmanager
def judge(_support):
    yield WordJudge()


def generate(_writer, task):
    """Every sentence on the focus is a key point, and the candidates are runs of two."""
    focus = set(content_terms(task.focus or ""))
    sentences = [unit.text for unit in Source(task.documents).units]
    points = [s for s in sentences if not focus or focus & set(content_terms(s))][:4]
    mark, joint = ("- ", "\n") if task.format == "bullets" else ("", " ")
    runs = [joint.join(mark + s for s in points[at : at + 2]) for at in range(len(points))]
    _wait_while_held()
    candidates = (runs or [NO_ANSWER])[: task.num_candidates]
    return Pool(candidates=candidates, references=[], key_points=points)


def _wait_while_held():
    """For as long as a test keeps this file, its text is the draft."""
    job, hold = current_job(), Path(os.environ["HOLD_FILE"])
    with suppress(FileNotFoundError):
        while True:
            job.raise_if_cancelled()
            job.on_progress(Progress(stage="decode", done=3, total=5, draft=hold.read_text()))
            time.sleep(0.05)


if __name__ == "__main__":
    Support.judge = judge
    Writer.generate = generate
    Writer.signature = lambda writer: signature(writer.name, version=0)
    Writer.warm_up = lambda _writer: None
    sys.exit(main())
