"""What repair keeps and removes of RAGTruth's summaries, by their labelled error spans."""

import argparse
import asyncio
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from consum_gateway.mending import Outcome, mend

from benchmarks.common import read_rows
from benchmarks.support_accuracy import is_marked
from benchmarks.support_common import StoredJudge, add_model_options
from consum_core.text.sentences import Sentence
from consum_core.wire.api import Candidate
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.support.metric import Support


def stored_support(judge):
    runtime = SimpleNamespace(
        settings=judge.settings,
        identity=judge.runtime.identity,
        nli=lambda _: SimpleNamespace(judge=lambda pairs, max_tokens: judge(pairs)),
    )
    return Support("support", runtime)


async def repair(support, row):
    """As POST /summarize does for a caller's one candidate. -> its claims, and the outcome"""

    async def check(text):
        return support.score(
            ScoreTask(metric="support", summaries=[text], document=row["document"])
        )[0]

    first = await check(row["summary"])
    eligible = first.verdict == "supported"
    own = [
        Candidate.model_construct(
            text=row["summary"], final=0, eligible=eligible, claims=first.claims
        )
    ]
    if eligible:
        return first.claims, Outcome.unchanged(own, 0)
    return first.claims, await mend(own, support.settings.repair_threshold, check)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ragtruth", type=Path, help="gzipped JSON Lines: document, summary, spans")
    add_model_options(parser)
    arguments = parser.parse_args()
    support = stored_support(StoredJudge(arguments))
    claims, removed, statuses = Counter(), Counter(), Counter()
    for row in read_rows(arguments.ragtruth):
        original, outcome = asyncio.run(repair(support, row))
        statuses[outcome.status] += 1
        for claim in original:
            is_wrong = is_marked(Sentence(claim.text, *claim.span), row["spans"])
            claims[is_wrong] += 1
            removed[is_wrong] += claim in outcome.removed
    print(f"keeps {1 - removed[False] / claims[False]:.1%} of {claims[False]} right sentences")
    print(f"removes {removed[True] / claims[True]:.1%} of {claims[True]} wrong sentences")
    print(dict(statuses))


if __name__ == "__main__":
    main()
