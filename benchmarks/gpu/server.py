"""`consum serve`, recording what real weights do, or replaying that over random ones.

In a replay the models do all their work. Only then are their outputs swapped for the recorded
ones, so that every later step meets real texts and takes the real decisions.
"""

import sys
import threading
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partialmethod
from pathlib import Path

from prometheus_client import Counter
from tests.servers import serve

from benchmarks.gpu.cases import WORKS, Case, read_cases
from consum.cli import main
from consum_services.generator.bart.generator import Bart
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.nli.engine import NliEngine

NO_STORE = {"Cache-Control": "no-store"}
_case = ContextVar("case", default=None)


@contextmanager
def served(mode, folder, work, **settings):
    """`mode` is `record` or `replay`."""
    command = [sys.executable, "-m", __name__, mode, str(folder), work]
    with serve(program=command, profile="full", **WORKS[work].settings, **settings) as server:
        yield server


def take_recorded(folder):
    """-> all that the server has recorded since the last call"""
    file = folder / "recording.jsonl"
    parts = [Case.model_validate_json(line) for line in file.read_bytes().splitlines()]
    file.unlink()
    case = next((part for part in parts if part.pool), Case())
    case.judged = [judged for part in parts for judged in part.judged]
    return case


def _around(owner, name):
    """Replaces a method by a function that gets the original after `self`."""
    return lambda wrapper: setattr(owner, name, partialmethod(wrapper, getattr(owner, name)))


def record(folder, _):
    writing = threading.Lock()

    def write(case):
        with writing, (folder / "recording.jsonl").open("a") as file:
            print(case.model_dump_json(), file=file)

    @_around(Bart, "generate")
    def generate(self, original, task):
        _case.set(case := Case(task=task))
        case.pool = original(self, task)
        write(case)
        return case.pool

    @_around(DecodingEngine, "decode")
    def decode(self, original, source_ids, searches, rules, worker):
        original(self, source_ids, searches, rules, worker)
        _case.get().longest = max(len(tokens) for search in searches for tokens in search.results)

    @_around(NliEngine, "judge")
    def judge(self, original, pairs, max_tokens):
        judgements = original(self, pairs, max_tokens)
        write(Case(judged=list(dict(zip(pairs, judgements, strict=True)).items())))
        return judgements


def replay(folder, work):
    cases = read_cases(folder, work)
    by_document = {case.body["document"]: case for case in cases}
    recorded = {pair: judgement for case in cases for pair, judgement in case.judged}
    unrecorded = Counter("benchmark_unrecorded_pairs", "Pairs whose random judgement was used")

    @_around(Bart, "generate")
    def generate(self, original, task):
        _case.set(case := by_document.get(task.document))
        pool = original(self, task)
        return case.pool.model_copy() if case else pool

    @_around(DecodingEngine, "decode")
    def decode(self, original, source_ids, searches, rules, worker):
        if case := _case.get():
            rules = replace(rules, min_length=case.longest, max_length=case.longest)
        original(self, source_ids, searches, rules, worker)

    @_around(NliEngine, "judge")
    def judge(self, original, pairs, max_tokens):
        judgements = original(self, pairs, max_tokens)
        unrecorded.inc(sum(pair not in recorded for pair in pairs))
        return list(map(recorded.get, pairs, judgements))


if __name__ == "__main__":
    _, mode, folder, work, *sys.argv[1:] = sys.argv
    {"record": record, "replay": replay}[mode](Path(folder), work)
    sys.exit(main())
