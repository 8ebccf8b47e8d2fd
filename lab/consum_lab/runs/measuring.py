"""One article's measurements: from the store if they are there, or else made and stored."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from consum._client import Client
from consum.batch.records import Record
from consum.batch.workers import Workers
from consum_core.wire.api import MetricResult, SummarizeResponse
from consum_core.wire.errors import TooLarge
from consum_core.wire.signature import Signature
from consum_lab.runs.store import Score, Store, Texts

T = TypeVar("T")
# POST /summarize always ranks. These make that as cheap as it gets, and change no candidate.
_UNRANKED = {"consistency": "support", "utility": "rouge1", "on_unsupported": "ignore"}


@dataclass(frozen=True)
class Clients:
    """Give them `no_store=True`, or cached work will flatter the seconds."""

    main: Client
    ours: Client | None = None
    """Serves the default row and your own requests, where `main` has the paper's profile."""
    judge: Client | None = None
    """Judges the unsupported share, with another NLI model than the one that selects."""
    judge_name: str = "judge"
    """Several judges' verdicts can share a store, each under its name."""

    @cached_property
    def pool_generator(self) -> str | None:
        """The method ranks samples of BART or an LLM, so where the default is the writer, BART."""
        reply = self.main.summarize("It rained.", num_candidates=1, on_unsupported="ignore")
        return "bart" if _parts(reply)[0].name == "writer" else None


class NotStored(Exception):
    pass


class Measurer:
    """With no `workers` it only reads, and raises `NotStored`."""

    def __init__(
        self, record: Record, store: Store, clients: Clients, workers: Workers | None
    ) -> None:
        self.clients = clients
        self.used: dict[str, None] = {}
        """The names of the measurements that were asked for, in order."""
        self.was_cut: set[str] = set()
        """Those for which a model did not read all of a text."""
        self._record = record
        self._store = store
        self._workers = workers

    def generated(self, name: str, variant: dict[str, Any] | None = None, **options: Any) -> Texts:
        """A generator's candidates, in its own order. `variant` holds the further options by which
        requests of one name differ."""

        def generate() -> tuple[Texts, str]:
            reply = self._pooled(options | (variant or {}) | _UNRANKED | {"num_references": 0})
            texts = [candidate.text for candidate in reply.candidates]
            seconds = reply.timings_ms.generate / 1000
            return Texts(texts, seconds, reply.coverage), _parts(reply)[0]

        return self._texts(name, options, generate, variant)

    def served(self, name: str, options: dict[str, Any], own: dict[str, list[str]]) -> Texts:
        """The one summary that a request returns."""

        def summarize() -> tuple[Texts, str]:
            reply = self._summarize(self.clients.ours or self.clients.main, **options | own)
            seconds = reply.timings_ms.total / 1000
            return Texts([reply.summary or ""], seconds, reply.coverage), reply.signature

        return self._texts(name, options, summarize)

    def scored(
        self, name: str, metric: str, texts: list[str], client: Client | None = None, **context: Any
    ) -> dict[str, Score]:
        """`context` is the `document` or the `references`."""

        def ask(some: list[str]) -> list[MetricResult]:
            try:
                reply = (client or self.clients.main).score(some, metrics=[metric], **context)
            except TooLarge:
                # Leaving out the long articles would bias every row.
                if half := len(some) // 2:
                    return ask(some[:half]) + ask(some[half:])
                raise
            return [row[metric] for row in reply.results]

        def score(missing: list[str]) -> tuple[list[Score], str]:
            started = time.perf_counter()
            results = ask(missing)
            share_s = (time.perf_counter() - started) / len(missing)
            return [Score.of(result, share_s) for result in results], results[0].signature

        return self._scores(name, {}, texts, score)

    def sampled_consensus(self, name: str, texts: list[str], **options: Any) -> dict[str, Score]:
        """Pseudo-references never leave the server, so one request samples and scores them."""

        def rank(missing: list[str]) -> tuple[list[Score], str]:
            ranking = {"utility": "menli", "exact": True, "candidates": missing}
            reply = self._pooled(options | _UNRANKED | ranking)
            share_s = (reply.timings_ms.generate + reply.timings_ms.consensus) / 1000 / len(missing)
            scores = [Score(c.consensus, share_s, None, c.truncated) for c in reply.candidates]
            return scores, Signature.of_parts(p for p in _parts(reply) if p.name != "support")

        return self._scores(name, options, texts, rank)

    def computed(self, name: str, make: Callable[[], tuple[object, str]], **options: Any) -> Any:
        """What `make` works out in this process: any JSON but null, and its signature."""
        self._use(name, options)
        if (value := self._store.value(self._record, name)) is None:
            if not self._workers:
                raise NotStored
            value, signature = make()
            self._store.add_value(self._record, name, value, signature=signature, options=options)
        return value

    def _texts(
        self,
        name: str,
        options: dict[str, Any],
        make: Callable[[], tuple[Texts, str]],
        variant: dict[str, Any] | None = None,
    ) -> Texts:
        self._use(name, options)
        if not (texts := self._store.texts(self._record, name, variant)):
            texts, signature = self._call(make)
            about = {"options": options, "variant": variant} if variant else {"options": options}
            self._store.add_texts(self._record, name, texts, signature=signature, **about)
        if texts.coverage < 1:
            self.was_cut.add(name)
        return texts

    def _scores(
        self,
        name: str,
        options: dict[str, Any],
        texts: list[str],
        make: Callable[[list[str]], tuple[list[Score], str]],
    ) -> dict[str, Score]:
        self._use(name, options)
        scores = self._store.scores(self._record, name, texts)
        if missing := [text for text in dict.fromkeys(texts) if text not in scores]:
            made, signature = self._call(lambda: make(missing))
            new = dict(zip(missing, made, strict=True))
            self._store.add_scores(self._record, name, new, signature=signature, options=options)
            scores |= new
        if any(score.truncated for score in scores.values()):
            self.was_cut.add(name)
        return scores

    def _use(self, name: str, options: dict[str, Any]) -> None:
        self._store.expect(name, options=options)
        self.used[name] = None

    def _call(self, request: Callable[[], T]) -> T:
        if not self._workers:
            raise NotStored
        return self._workers.call(request)

    def _pooled(self, request: dict[str, Any]) -> SummarizeResponse:
        generator = request.get("generator") or self.clients.pool_generator
        return self._summarize(self.clients.main, **request | {"generator": generator})

    def _summarize(self, client: Client, **options: Any) -> SummarizeResponse:
        return client.summarize(self._record.fields["document"], **{"metrics": [], **options})


def _parts(reply: SummarizeResponse) -> list[Signature]:
    """The signatures of the generator and the metrics, without the selection's."""
    return reply.signature.parts[1:]
