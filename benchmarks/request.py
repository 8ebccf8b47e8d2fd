"""The whole `quick` request through HTTP, against one unchecked beam-4 summary by transformers.
Also a repeated request, a restarted server, the SDK, the CLI and `consum --help`."""

import sys
from statistics import median

from tests.servers import run_consum, serve

import consum
from benchmarks import common
from benchmarks.common import timed


def answer(body):
    return {name: value for name, value in body.items() if name not in ("timings_ms", "cache")}


def main():
    arguments = common.argument_parser(__doc__, count=5).parse_args()
    articles = common.read_articles(arguments)
    common.print_hardware()
    peer = common.run_peer(sys.executable, name="transformers_bart", articles=articles, beams=4)

    def post(server, article):
        return timed(lambda: server.post("/summarize", document=article).raise_for_status().json())

    with serve(profile="quick") as server:
        first = [post(server, article) for article in articles]
        repeated = [post(server, article) for article in articles]
        with consum.Client(server.url, no_store=True) as client:
            _, sdk_s = timed(lambda: client.summarize(articles[0]))
        peak_gb = common.peak_gb(server.process.pid)
    with serve(profile="quick", precision="float32") as server:
        float32_s = sum(post(server, article)[1] for article in articles)
    with serve(profile="quick") as server:
        restarted, _ = post(server, articles[0])
    _, cli_s = timed(lambda: run_consum("summarize", "-", stdin=articles[0]).check_returncode())

    for (body, seconds), run in zip(first, peer["runs"], strict=True):
        work = f"{len(body['candidates'])} candidates, {body['status']}, {body['timings_ms']}"
        common.print_ratio(work, "beam-4", run["seconds"], seconds)
    name = f"transformers {peer['transformers']}"
    common.print_ratio("all articles", name, common.total_seconds(peer), sum(s for _, s in first))
    print(first[0][0]["signature"])
    common.print_ratio("ours in float32", name, common.total_seconds(peer), float32_s)
    pairs = list(zip(first, repeated, strict=True))
    print(f"repeated: {median(s for _, s in repeated) * 1000:.1f} ms (median)")
    print(f"repeated: at least {min(a[1] / b[1] for a, b in pairs):.0f}x as fast")
    print(f"repeated: the same answers: {all(answer(a[0]) == answer(b[0]) for a, b in pairs)}")
    print(f"restarted: the same answer: {answer(restarted) == answer(first[0][0])}")
    print(f"first article: HTTP {first[0][1]:.1f} s, SDK {sdk_s:.1f} s, cold CLI {cli_s:.1f} s")
    print(
        f"consum --help: {median(timed(lambda: run_consum('--help'))[1] for _ in range(5)):.3f} s"
    )
    print(f"the server's peak memory: {peak_gb:.2f} GB")


if __name__ == "__main__":
    main()
