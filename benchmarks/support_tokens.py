"""The NLI tokens that `support` reads, against those of `fenice` on the same summaries."""

import argparse
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from benchmarks.common import read_rows
from benchmarks.support_accuracy import assess_rows
from benchmarks.support_common import StoredJudge, add_model_options
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.fenice.metric import Fenice
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.nli.engine import Judgement

SPECIAL_TOKENS = 3


class CountingRuntime(Runtime):
    """Counts FENICE's tokens without running them: what it asks does not depend on the answers."""

    def __init__(self, settings, length):
        super().__init__(settings)
        self.length = length
        self.tokens = 0

    def nli(self, setting):
        return self

    def judge(self, pairs, max_tokens):
        self.tokens += sum(min(self.length(pair), max_tokens) for pair in set(pairs))
        return [Judgement(0, 1, 0, truncated=False)] * len(pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="gzipped JSON Lines of labelled rows")
    add_model_options(parser)
    arguments = parser.parse_args()
    judge = StoredJudge(arguments)
    tokenizer = Checkpoint(judge.settings.nli_model).tokenizer()
    count = cache(lambda text: len(tokenizer.encode(text, add_special_tokens=False)))

    def length(pair):
        return sum(map(count, pair)) + SPECIAL_TOKENS

    by_document = defaultdict(list)
    for row in (row for file in arguments.files for row in read_rows(file)):
        by_document[row["origin"], row["document"]].append(row)
    runtime = CountingRuntime(judge.settings, length)
    fenice = Fenice("fenice", runtime)
    ours, theirs = Counter(), Counter()
    for (origin, document), rows in by_document.items():
        judge.asked, runtime.tokens = [], 0
        assess_rows(rows, judge)
        summaries = [row["summary"] for row in rows]
        fenice.score(ScoreTask(metric="fenice", summaries=summaries, document=document))
        for name in (origin, "all"):
            ours[name] += sum(map(length, judge.asked))
            theirs[name] += runtime.tokens
    for name in sorted(ours):
        share = ours[name] / theirs[name]
        print(f"{name}: support {ours[name]:,}, fenice {theirs[name]:,}, {share:.1%}")


if __name__ == "__main__":
    main()
