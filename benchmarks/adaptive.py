"""Adaptive consensus against exact: NLI tokens, the pick, and the loss in `final`.

Each article's pool and whole MENLI matrix are made once and stored. The service's own estimator
then asks for pairs, and is answered from the matrix.
"""

from functools import cache

from benchmarks import common
from consum_core.internal import GenerateTask, ScoreTask
from consum_core.settings import Settings, checkpoints
from consum_services.consistency.support.metric import Support
from consum_services.generator.bart import Bart
from consum_services.runtime.models import Runtime


@cache
def runtime():
    return Runtime(Settings(profile="full", nli_model=checkpoints.NLI_BASE))


def record(article):
    task = GenerateTask(generator="bart", document=article, num_candidates=16, num_references=64)
    pool = Bart("bart", runtime()).generate(task)
    checking = ScoreTask(metric="support", summaries=pool.candidates, document=article)
    checks = Support("support", runtime()).score(checking)
    pairs = [(text, reference) for text in pool.candidates for reference in pool.references]
    nli = runtime().nli("menli_model")
    return {
        "candidates": pool.candidates,
        "references": pool.references,
        "consistency": [check.score for check in checks],
        "eligible": [check.verdict == "supported" for check in checks],
        "utilities": [pair.entailment - pair.contradiction for pair in nli.judge(pairs, 2048)],
        "tokens": [len(pair) for pair in nli._tokenize(pairs, 2048)],
    }


def main():
    arguments = common.argument_parser(__doc__, count=30).parse_args()
    for article in common.read_articles(arguments):
        common.stored(["adaptive", article], lambda article=article: record(article))
        print("ok")


if __name__ == "__main__":
    main()
