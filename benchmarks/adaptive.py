"""Adaptive consensus against exact: NLI tokens, the pick, and the loss in `final`.

Each article's pool and whole MENLI matrix are made once and stored. The service's own estimator
then asks for pairs, and is answered from the matrix.
"""

from functools import cache, partial
from itertools import product
from statistics import fmean

from benchmarks import common
from consum_core import selection
from consum_core.settings import Settings
from consum_core.wire.internal import Contest, GenerateTask, ScoreTask
from consum_services.consistency.support.metric import Support
from consum_services.generator.bart.generator import Bart
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.models.worker import Worker
from consum_services.utility.menli.adaptive.race import estimate_consensus

WEIGHT, SD_FLOOR = 0.75, 0.02
WORKER = Worker()


@cache
def runtime():
    return Runtime(Settings(profile="full", nli_model=Settings(profile="quick").nli_model))


def record(article):
    task = GenerateTask(generator="bart", document=article, num_candidates=16, num_references=64)
    pool = Bart("bart", runtime()).generate(task)
    checking = ScoreTask(metric="support", summaries=pool.candidates, document=article)
    checks = Support("support", runtime()).score(checking)
    pairs = [(text, reference) for text in pool.candidates for reference in pool.references]
    nli = runtime().nli("nli_model")
    return {
        "candidates": pool.candidates,
        "references": pool.references,
        "consistency": [check.score for check in checks],
        "eligible": [check.verdict == "supported" for check in checks],
        "utilities": [pair.entailment - pair.contradiction for pair in nli.judge(pairs, 2048)],
        "tokens": [len(pair) for pair in nli._tokenize(pairs, 2048)],
    }


def replay(case, seed):
    pairs = list(product(case["candidates"], case["references"]))
    utility, tokens = (dict(zip(pairs, case[k], strict=True)) for k in ("utilities", "tokens"))
    asked = []

    def judge(pairs):
        asked.extend(pairs)
        return [utility[pair] for pair in pairs]

    contest = Contest(
        z_consistency=selection.z_scores(case["consistency"], SD_FLOOR),
        contenders=[holds or not any(case["eligible"]) for holds in case["eligible"]],
        weight=WEIGHT,
        sd_floor=SD_FLOOR,
        seed=seed,
    )

    def finals(consensus):
        both = zip(selection.z_scores(consensus, SD_FLOOR), contest.z_consistency, strict=True)
        return [selection.final_score(*z, WEIGHT) for z in both]

    texts, references = case["candidates"], case["references"]
    estimates, seconds = common.timed(
        lambda: [s for s, _ in estimate_consensus(texts, references, contest, judge, WORKER)]
    )
    exact = [fmean(utility[text, reference] for reference in references) for text in texts]
    best, pick = (selection.select(finals(row), contest.contenders) for row in (exact, estimates))
    return {
        "tokens": sum(tokens[pair] for pair in asked),
        "all tokens": sum(tokens.values()),
        "same": best == pick,
        "loss": finals(exact)[best] - finals(exact)[pick],
        "error": fmean(abs(a - b) for a, b in zip(exact, estimates, strict=True)),
        "pick's error": abs(exact[pick] - estimates[pick]),
        "seconds": seconds,
    }


def main():
    parser = common.argument_parser(__doc__, count=30)
    parser.add_argument("--seeds", type=int, default=1, help="replays of each article")
    arguments = parser.parse_args()
    common.print_hardware()
    runs = []
    for article in common.read_articles(arguments):
        case = common.stored(["adaptive", article], partial(record, article))
        runs += [replay(case, seed) for seed in range(arguments.seeds)]
    mean = {name: fmean(run[name] for run in runs) for name in runs[0]}
    exact, ours = mean.pop("all tokens"), mean.pop("tokens")
    print(f"NLI tokens: exact {exact:,.0f}, adaptive {ours:,.0f}, {ours / exact:.1%} of them")
    print(f"{len(runs)} runs, on average:", *(f"{k} {value:.3f}" for k, value in mean.items()))


if __name__ == "__main__":
    main()
