"""How far `support`'s scores in bfloat16 are from those in float32."""

import argparse
import random
from pathlib import Path

import numpy as np

from benchmarks.common import read_rows
from benchmarks.support_accuracy import assess_rows, score
from benchmarks.support_common import StoredJudge, add_model_options
from consum_services.consistency.support.weights import WEIGHTS, weights_for


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="gzipped JSON Lines of labelled rows")
    parser.add_argument("--count", type=int, default=40, help="summaries to sample")
    add_model_options(parser)
    arguments = parser.parse_args()
    rows = [row for file in arguments.files for row in read_rows(file)]
    random.Random(0).shuffle(rows)
    scores = []
    for precision in ("bfloat16", "float32"):
        judge = StoredJudge(arguments, precision)
        weights = WEIGHTS[weights_for(judge.settings.nli_model)]
        examples = assess_rows(rows[: arguments.count], judge)
        scores.append(np.array([score(example.summary, weights) for example in examples]))
    half, full = scores
    flips = np.sum(
        (half >= judge.config.support_threshold) != (full >= judge.config.support_threshold)
    )
    gaps = np.abs(half - full)
    print(f"{flips} of {len(gaps)} verdicts differ")
    print(f"Scores differ by {gaps.mean():.4f} on average, and by {gaps.max():.4f} at most")


if __name__ == "__main__":
    main()
