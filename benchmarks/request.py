"""The whole `quick` request through HTTP, against one unchecked beam-4 summary by CTranslate2 in
8 bits. Also the first words, a repeated request, the SDK and a cold CLI.

For a CPU without AVX-512, set ONEDNN_MAX_CPU_ISA, FBGEMM_ENABLE_INSTRUCTIONS and CT2_FORCE_CPU_ISA
to AVX2.
"""

import time
from statistics import median

from tests.servers import run_consum, serve

import consum
from benchmarks import common
from benchmarks.common import timed


def answer(body):
    return {name: value for name, value in body.items() if name not in ("timings_ms", "cache")}


def first_words_and_all(client, article):
    """-> seconds"""
    start, drafts = time.perf_counter(), []
    client.summarize(article, on_progress=lambda p: p.draft and drafts.append(time.perf_counter()))
    end = time.perf_counter()
    return min(drafts, default=end) - start, end - start


def main():
    arguments = common.argument_parser(__doc__, count=5).parse_args()
    articles = common.read_articles(arguments)
    common.print_hardware()
    folder = str(common.RESULTS / "ctranslate2-bart")
    peer = common.run_peer(
        name="ctranslate2_bart", articles=articles, folder=folder, precision="int8"
    )

    def post(server, article):
        return timed(lambda: server.post("/summarize", document=article).raise_for_status().json())

    with serve(profile="quick") as server:
        first = [post(server, article) for article in articles]
        repeated = [post(server, article) for article in articles]
        with consum.Client(server.url, no_store=True) as client:
            draft_s, sdk_s = first_words_and_all(client, articles[0])
        peak_gb = common.peak_gb(server.process.pid)
    _, cli_s = timed(lambda: run_consum("summarize", "-", stdin=articles[0]).check_returncode())

    for (body, seconds), run in zip(first, peer["runs"], strict=True):
        work = f"{len(body['summary'].split())} words, {body['status']}, {body['timings_ms']}"
        common.print_ratio(work, "beam-4", run["seconds"], seconds)
    ours_s = sum(seconds for _, seconds in first)
    common.print_ratio("all articles", "CTranslate2", common.total_seconds(peer), ours_s)
    print(first[0][0]["signature"])
    pairs = zip(first, repeated, strict=True)
    print(f"repeated: {median(s for _, s in repeated) * 1000:.1f} ms (median)")
    print(f"repeated: the same answers: {all(answer(a[0]) == answer(b[0]) for a, b in pairs)}")
    print(f"first article: first words {draft_s:.2f} s, HTTP {first[0][1]:.1f} s", end=", ")
    print(f"SDK {sdk_s:.1f} s, cold CLI {cli_s:.1f} s")
    print(f"the server's peak memory: {peak_gb:.2f} GB")


if __name__ == "__main__":
    main()
