"""The rows of the targets table."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.gpu.cases import WORKS, read_cases
from benchmarks.gpu.peers import Stock, fenice_pairs, menli_pairs, seconds
from benchmarks.gpu.server import NO_STORE, served
from consum_core.settings import Settings
from consum_services.consistency.fenice.metric import DOCUMENT_TOKENS
from consum_services.runtime.models.loader import Runtime

_UNRECORDED = "benchmark_unrecorded_pairs_total"


@dataclass(frozen=True)
class Rows:
    """Every figure is a mean over the articles, after one request to warm up."""

    prepared: Path
    settings: dict[str, Any]
    clients: int
    rounds: int

    def published(self):
        cases, ours_s = self._ours("published", clients=1)
        for peer, precision, work in (
            ("the authors' call pattern", "float32", Stock.as_the_authors_do),
            ("batched transformers", self.settings["precision"], Stock.published),
        ):
            stock = Stock(self.settings, precision)
            stock.as_recorded(cases[0])
            peer_s = fmean(seconds(work, stock, case) for case in cases)
            _print_row("published", peer, peer_s, ours_s)

    def full(self):
        self._against_batched("full", clients=1)

    def full_load(self):
        self._against_batched("full", self.clients)

    def score(self):
        self._against_batched("score", clients=1)

    def score_load(self):
        self._against_batched("score", self.clients)

    def nli(self, classifier=None):
        """The engine alone, on the distinct pairs of one published request."""
        case = read_cases(self.prepared, "published")[0]
        pairs = list(dict.fromkeys(fenice_pairs(case) + menli_pairs(case)))

        def best_s(judge):
            return min(seconds(judge, pairs) for _ in range(1 + self.rounds))

        def engine_s(fast):
            engine = Runtime(Settings(**self.settings | {"gpu_fast_paths": fast})).nli("nli_model")
            return best_s(partial(engine.judge, max_tokens=DOCUMENT_TOKENS))

        work, ours_s = f"NLI, {len(pairs)} pairs", engine_s(fast=True)
        stock = Stock(self.settings, self.settings["precision"], classifier)
        _print_row(
            work, classifier.__name__ if classifier else "transformers", best_s(stock.judge), ours_s
        )
        _print_row(work, "our plain attention", engine_s(fast=False), ours_s)

    def flashdeberta(self):
        from flashdeberta import FlashDebertaV2ForSequenceClassification

        self.nli(FlashDebertaV2ForSequenceClassification)

    def _against_batched(self, work, clients):
        cases, ours_s = self._ours(work, clients)
        stock = Stock(self.settings, self.settings["precision"])
        stock.as_recorded(cases[0])
        if clients == 1:
            peer_s = fmean(seconds(stock.as_recorded, case) for case in cases)
        else:
            peer_s = seconds(stock.as_recorded, *cases) / len(cases)
        _print_row(f"{work}, {clients} at a time", "batched transformers", peer_s, ours_s)

    def _ours(self, work, clients):
        """-> the cases, and the seconds of wall time for each request"""
        cases = read_cases(self.prepared, work)
        queue = cases * self.rounds * clients
        with (
            served("replay", self.prepared, work, **self.settings) as server,
            ThreadPoolExecutor(clients) as threads,
        ):

            def post(case):
                server.post(WORKS[work].path, NO_STORE, **case.body).raise_for_status()

            post(cases[0])
            before = server.metric(_UNRECORDED)
            taken_s = seconds(lambda: list(threads.map(post, queue)))
            if work != "published" and (pairs := server.metric(_UNRECORDED) - before):
                print(f"{pairs:.0f} pairs were not in the recording: run `prepare` again.")
        return cases, taken_s / len(queue)


NAMES = ("published", "full", "full_load", "score", "score_load", "nli")


def _print_row(work, peer, peer_s, ours_s):
    peer_took, ours_took = (f"{1000 * s:,.1f} ms ({1 / s:.3g}/s)" for s in (peer_s, ours_s))
    print(f"{work}: {peer} {peer_took}, ours {ours_took}, {peer_s / ours_s:.2f}x", flush=True)
