"""Time and the server's peak memory against document length, pool size and concurrency."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.servers import serve

import consum
from benchmarks import common

LENGTHS = (3_000, 30_000, 300_000, 1_000_000)
POOLS = ((4, 0, False), (8, 0, False), (16, 0, False), (16, 64, False), (16, 64, True))
CONCURRENCY = (1, 4, 8)


def main():
    articles = common.read_articles(common.argument_parser(__doc__, count=400).parse_args())
    joined = "\n\n".join(articles)
    common.print_hardware()
    with serve(profile="quick") as server, consum.Client(server.url, no_store=True) as client:

        def report(label, work, requests=1):
            Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # Resets the peak.
            _, seconds = common.timed(work)
            peak = common.peak_gb(server.process.pid)
            print(f"{label}: {seconds / requests:.1f} s each, {peak:.2f} GB", flush=True)

        for length in LENGTHS:
            document = joined[:length]
            report(f"{len(document):,} characters", partial(client.summarize, document))
        for candidates, references, exact in POOLS:
            sizes = {"num_candidates": candidates, "num_references": references, "exact": exact}
            report(sizes, partial(client.summarize, articles[0], **sizes))
        some = articles[: max(CONCURRENCY)]

        def summarize_some(count):
            with ThreadPoolExecutor(count) as pool:
                return list(pool.map(client.summarize, some))

        for count in CONCURRENCY:
            report(f"{count} at a time", partial(summarize_some, count), len(some))
        further = ["fenice", "fizz", "bertscore"]
        report(further, partial(client.summarize, articles[0], metrics=further))


if __name__ == "__main__":
    main()
