"""`consum serve`, recording what real weights do, or replaying that over random ones.

In a replay the models do all their work. Only then are their outputs swapped for the recorded
ones, so that every later step meets real texts and takes the real decisions.
"""

import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partialmethod
from pathlib import Path

from prometheus_client import Counter
from tests.servers import serve

from benchmarks.gpu.cases import WORKS, Case, Checked, read_cases
from consum.cli import main
from consum_services.consistency.support.checker import Checker
from consum_services.generator.bart.generator import Bart
from consum_services.generator.writer.generator import Writer
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.nli.engine import NliEngine

NO_STORE = {"Cache-Control": "no-store"}


@contextmanager
def served(mode, folder, work, **settings):
    """`mode` is `record` or `replay`."""
    command = [sys.executable, "-m", __name__, mode, str(folder), work]
    settings |= {"profile": "full", "max_wait_s": 0} | WORKS[work].settings
    with serve(program=command, **settings) as server:
        yield server


def take_recorded(folder):
    """-> all that the server has recorded since the last call"""
    file = folder / "recording.jsonl"
    parts = [Case.model_validate_json(line) for line in file.read_bytes().splitlines()]
    file.unlink()
    return Case(
        generated=[generated for part in parts for generated in part.generated],
        lengths={source: length for part in parts for source, length in part.lengths.items()},
        judged=[judged for part in parts for judged in part.judged],
        checked=[checked for part in parts for checked in part.checked],
    )


def _around(name, *owners):
    """Replaces a method by a function that gets the original after `self`."""

    def replace_by(wrapper):
        for owner in owners:
            setattr(owner, name, partialmethod(wrapper, getattr(owner, name)))

    return replace_by


def _key(task):
    return task.document, *(task.notes or ())


def record(folder, _):
    writing = threading.Lock()

    def write(**part):
        with writing, (folder / "recording.jsonl").open("a") as file:
            print(Case(**part).model_dump_json(), file=file)

    @_around("generate", Bart, Writer)
    def generate(self, original, task):
        pool = original(self, task)
        write(generated=[(task, pool)])
        return pool

    @_around("decode", DecodingEngine)
    def decode(self, original, source_ids, searches, rules, worker):
        original(self, source_ids, searches, rules, worker)
        longest = max((len(tokens) for search in searches for tokens in search.results), default=0)
        write(lengths={hash(tuple(source_ids)): longest})

    @_around("judge", NliEngine)
    def judge(self, original, pairs, max_tokens):
        judgements = original(self, pairs, max_tokens)
        write(judged=list(dict(zip(pairs, judgements, strict=True)).items()))
        return judgements

    @_around("__call__", Checker)
    def check(self, original, index, questions):
        def premise(question):
            units = (unit for at in question.premise for unit in index.passages[at].units)
            return " ".join(index.units[unit].text for unit in units)

        findings, [source] = original(self, index, questions), index.source.documents
        found = zip(questions, findings, strict=True)
        write(checked=[Checked(source, asked, premise(asked), answer) for asked, answer in found])
        return findings


def replay(folder, work):
    cases = read_cases(folder, work)
    pools = {_key(task): pool for case in cases for task, pool in case.generated}
    lengths = {source: length for case in cases for source, length in case.lengths.items()}
    judged = {pair: judgement for case in cases for pair, judgement in case.judged}
    checked = {(c.source, c.question): c.finding for case in cases for c in case.checked}
    unrecorded = Counter("benchmark_unrecorded_pairs", "Pairs whose random judgement was used")

    def swapped(recorded, keys, random_outputs):
        unrecorded.inc(sum(key not in recorded for key in keys))
        return list(map(recorded.get, keys, random_outputs))

    @_around("generate", Bart, Writer)
    def generate(self, original, task):
        return pools.get(_key(task), original(self, task)).model_copy()

    @_around("decode", DecodingEngine)
    def decode(self, original, source_ids, searches, rules, worker):
        if longest := lengths.get(hash(tuple(source_ids))):
            rules = replace(rules, min_length=longest, max_length=longest)
        original(self, source_ids, searches, rules, worker)

    @_around("judge", NliEngine)
    def judge(self, original, pairs, max_tokens):
        return swapped(judged, pairs, original(self, pairs, max_tokens))

    @_around("__call__", Checker)
    def check(self, original, index, questions):
        [source] = index.source.documents
        keys = [(source, question) for question in questions]
        return swapped(checked, keys, original(self, index, questions))


if __name__ == "__main__":
    _, mode, folder, work, *sys.argv[1:] = sys.argv
    {"record": record, "replay": replay}[mode](Path(folder), work)
    sys.exit(main())
