"""The time that `support` takes for three sentences, on short and long documents."""

import statistics
import time
from itertools import islice

from benchmarks.common import argument_parser, print_hardware, read_rows
from consum_core.settings import Settings
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.support.metric import Support
from consum_services.runtime.models.loader import Runtime


def three_sentences(row):
    return " ".join(islice(row["highlights"].splitlines(), 3))


def time_checks(rows, filler):
    """Each article alone, and then in the middle of others that make it ten times as long."""
    support = Support("support", Runtime(Settings(profile="quick")))

    def seconds(document, summary):
        start = time.perf_counter()
        support.score(ScoreTask(metric="support", summaries=[summary], document=document))
        return time.perf_counter() - start

    seconds(filler[:4000], filler[:200])
    engine = support.runtime.nli("support_model")
    short, long, tokens = [], [], []
    for row in rows:
        article, summary = row["article"], three_sentences(row)
        half = 9 * len(article) // 2
        served = engine.tokens_served
        short.append(seconds(article, summary))
        tokens.append(engine.tokens_served - served)
        long.append(seconds(f"{filler[:half]}\n\n{article}\n\n{filler[-half:]}", summary))
    words = statistics.median(len(row["article"].split()) for row in rows)
    print(
        f"{len(rows)} articles, median {words:.0f} words and {statistics.median(tokens):.0f} tokens"
    )
    for name, times in (("alone", short), ("ten times as long", long)):
        print(f"{name}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
    print(f"1,000,000 characters: {seconds(filler[:1_000_000], three_sentences(rows[0])):.2f} s")


def main():
    parser = argument_parser(__doc__, count=10)
    arguments = parser.parse_args()
    rows = read_rows(arguments.articles, arguments.skip)
    filler = "\n\n".join(row["article"] for row in rows[-300:])
    print_hardware()
    time_checks([r for r in rows if r["highlights"].count("\n") >= 2][: arguments.count], filler)


if __name__ == "__main__":
    main()
