"""NLI throughput against ONNX Runtime and transformers in float32, each at its best batch size."""

import sys
import time

from benchmarks import common
from consum_core.settings import Settings, checkpoints
from consum_services.runtime.models.loader import Runtime

ROUNDS = 3


def main():
    parser = common.argument_parser(__doc__, count=32)
    parser.add_argument("--precision", help="ours (default: that of this machine)")
    arguments = parser.parse_args()
    rows = common.read_rows(arguments.articles, arguments.skip, arguments.count)
    # As in a request: 40 to 110 words of a source or candidate, against a sentence or a summary.
    pairs = [
        (
            " ".join(row["article"].split()[: 40 + 10 * (i % 8)]),
            row["highlights"][: 100 * (1 + i % 3)],
        )
        for i, row in enumerate(rows)
    ]
    common.print_hardware()
    runtime = Runtime(Settings(precision=arguments.precision))
    engine = runtime.nli("nli_model")
    print("ours in", runtime.precision("nli_model"))
    engine.judge(pairs, 512)
    tokens = engine.tokens_served
    print(f"{len(pairs)} pairs, {tokens} tokens; the best of {ROUNDS} rounds")

    def ours():
        start = time.perf_counter()
        engine.judge(pairs, 512)
        return time.perf_counter() - start

    job = {"name": "nli", "model_name": checkpoints.NLI_BASE, "pairs": pairs}
    common.RESULTS.mkdir(exist_ok=True)
    peers = {
        "ONNX Runtime": {"onnx_file": str(common.RESULTS / "deberta.onnx")},
        "transformers": {"python": sys.executable},
    }
    for name, options in peers.items():
        runs = common.run_peer(**job, **options, batch_sizes=[1, 8] * ROUNDS)["runs"]
        peer_s, ours_s = min(run["seconds"] for run in runs), min(ours() for _ in range(ROUNDS))
        work = f"tokens/s {tokens / peer_s:.0f} against {tokens / ours_s:.0f}"
        common.print_ratio(work, name, peer_s, ours_s)


if __name__ == "__main__":
    main()
