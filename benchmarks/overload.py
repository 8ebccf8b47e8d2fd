"""Offers `consum serve` ten times the summaries that it can make, and watches how it holds up."""

import asyncio
import itertools
import json
import time
from collections import Counter, defaultdict
from statistics import mean, median, quantiles

import httpx
import psutil
from tests.samples import NOTICE, TRUE_SUMMARY
from tests.servers import serve, wait_until

from benchmarks import common

OVERLOAD = 10
LARGE_CHARS = 1_000_000
KINDS = {
    "plain": ("/summarize", {}),
    "stream": ("/summarize/stream", {}),
    "batch": ("/summarize", {"Consum-Priority": "batch"}),
}


class Load:
    def __init__(self, http, articles):
        self._http = http
        self._articles = articles
        self._numbers = itertools.count()
        self.statuses = defaultdict(Counter)
        self.seconds = defaultdict(list)

    async def summary(self, kind):
        number = next(self._numbers)
        # The number keeps every stage out of the cache.
        document = f"{self._articles[number % len(self._articles)]} Report {number}."
        await self._ask(kind, "POST", *KINDS[kind], {"document": document})

    async def small_score(self):
        document = f"{NOTICE} Notice {next(self._numbers)}."
        body = {"document": document, "summaries": [TRUE_SUMMARY]}
        await self._ask("small /score", "POST", "/score", {}, body)

    async def large_score(self):
        document = "\n\n".join(self._articles * 100)[:LARGE_CHARS]
        summaries = [f"{article[:300]}." for article in self._articles]
        await self._ask(
            "large /score", "POST", "/score", {}, {"document": document, "summaries": summaries}
        )

    async def repeat(self, kind="cached"):
        await self._ask(kind, "POST", "/summarize", {}, {"document": self._articles[0]})

    async def health(self):
        await self._ask("/healthz", "GET", "/healthz", {}, None)

    async def _ask(self, kind, method, path, headers, body):
        started = time.perf_counter()
        try:
            response = await self._http.request(method, path, headers=headers, json=body)
            status = response.status_code
            if "event: error" in response.text:
                status = f"{json.loads(response.text.rpartition('data: ')[2])['status']} in stream"
        except httpx.HTTPError as error:
            status = type(error).__name__
        self.statuses[kind][status] += 1
        if status == 200:
            self.seconds[kind].append(time.perf_counter() - started)

    def report(self, title):
        print(title)
        for kind, statuses in self.statuses.items():
            ms = sorted(1000 * seconds for seconds in self.seconds[kind]) or [float("nan")]
            p99 = quantiles(ms * 2, n=100, method="inclusive")[98]
            times = f"median {median(ms):.0f}, p99 {p99:.0f}, longest {ms[-1]:.0f} ms"
            print(f"  {kind}: {dict(statuses)}; 200s: {times}", flush=True)
        self.statuses.clear()
        self.seconds.clear()


async def every(interval_s, start, tasks):
    """Open loop: a slow answer does not hold up the next request."""
    began = time.monotonic()
    for tick in itertools.count(1):
        tasks.append(asyncio.create_task(start()))
        await asyncio.sleep(began + tick * interval_s - time.monotonic())


async def idle(load):
    """-> the seconds that one summary takes"""
    await load.repeat("before it is cached")
    for _ in range(2):
        await load.summary("plain")
        await load.small_score()
        await load.repeat()
    one_s = mean(load.seconds["plain"] + load.seconds["before it is cached"])
    load.report("idle")
    return one_s


async def overloaded(load, server, per_s, duration_s):
    kinds, tasks, gigabytes = itertools.cycle(KINDS), [], []
    schedule = [
        (1 / per_s, lambda: load.summary(next(kinds))),
        (5, load.small_score),
        (1, load.repeat),
        (0.1, load.health),
    ]
    tasks += [asyncio.create_task(every(*entry, tasks)) for entry in schedule]
    try:
        for _ in range(duration_s):
            await asyncio.sleep(1)
            gigabytes.append(psutil.Process(server.process.pid).memory_info().rss / 1e9)
    finally:
        load.report(f"{per_s:.1f} summaries a second for {len(gigabytes)} s")
        peaks = (f"{max(gigabytes[at : at + 30]):.2f}" for at in range(0, len(gigabytes), 30))
        print(f"  resident GB, the peak of each 30 s: {' '.join(peaks)}")
    print(f"  still in the queue: {server.metric('consum_queue_depth', role='gateway'):.0f}")
    for task in tasks:
        task.cancel()
    left = time.perf_counter()
    await asyncio.to_thread(wait_until, lambda: server.metric("consum_queue_depth") == 0)
    print(f"  all queues were empty {time.perf_counter() - left:.1f} s after the clients left")


async def beside_a_large_score(load):
    requests = []
    probing = asyncio.gather(
        every(1, load.small_score, requests), every(0.1, load.health, requests)
    )
    try:
        await load.large_score()
    finally:
        probing.cancel()
        await asyncio.gather(probing, *requests, return_exceptions=True)
        load.report(f"during one /score of {LARGE_CHARS:,} characters")


async def run(server, articles, duration_s):
    limits = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(base_url=server.url, timeout=None, limits=limits) as http:
        load = Load(http, articles)
        await overloaded(load, server, OVERLOAD / await idle(load), duration_s)
        await beside_a_large_score(load)


def main():
    parser = common.argument_parser(__doc__, count=20)
    parser.add_argument("--seconds", type=int, default=300)
    arguments = parser.parse_args()
    common.print_hardware()
    with serve(profile="quick") as server:
        asyncio.run(run(server, common.read_articles(arguments), arguments.seconds))


if __name__ == "__main__":
    main()
