"""Long documents through POST /summarize: quality against the cut document.

Rows have `document` and `summary`, or CNN/DM's `article` and `highlights`."""

from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer
from tests.servers import serve

import consum
from benchmarks import common
from consum_core.text.sentences import split_sentences
from consum_services.generator.bart.settings import BART
from consum_services.runtime.models.checkpoint import Checkpoint

WINDOW_TOKENS = 1000


def window_of(document, tokenizer):
    """The whole sentences that a generator which cuts would read."""
    offsets = tokenizer.encode(document[: 20 * WINDOW_TOKENS]).offsets
    if len(offsets) <= WINDOW_TOKENS + 24:
        return document
    ends = [s.end for s in split_sentences(document[: offsets[WINDOW_TOKENS][0]])]
    return document[: ends[-2]]


def timed(client, document):
    return common.timed(lambda: client.summarize(document))


def compare(client, rows):
    scorer = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)
    figures = []
    for document, window, reference in rows:
        (whole, whole_s), (cut, cut_s) = timed(client, document), timed(client, window)
        words = [response.summary.split() for response in (whole, cut)]
        length = min(map(len, words))
        scores = [scorer.score(reference, " ".join(summary[:length])) for summary in words]
        rouge = [100 * score[name].fmeasure for name in ("rouge1", "rouge2") for score in scores]
        figures.append([*rouge, whole_s, cut_s])
        places = [f"{claim.evidence[0].span[0] / len(document):.0%}" for claim in whole.claims]
        print(f"{len(document):,} characters: {describe(figures[-1])}; {whole.status},", end=" ")
        print(f"coverage {whole.coverage}, evidence at {' '.join(places)}", flush=True)
    print("mean:", describe([fmean(column) for column in zip(*figures, strict=True)]))


def describe(figures):
    return "R1 {:.1f} (cut {:.1f}), R2 {:.1f} (cut {:.1f}), {:.1f} s (cut {:.1f})".format(*figures)


def main():
    parser = common.argument_parser(__doc__, count=6)
    arguments = parser.parse_args()
    tokenizer = Checkpoint(BART).tokenizer()
    rows = []
    for row in common.read_rows(arguments.articles, arguments.skip):
        document = row.get("document") or row["article"]
        if len(rows) < arguments.count and (window := window_of(document, tokenizer)) != document:
            rows.append((document, window, row.get("summary") or row["highlights"]))
    common.print_hardware()
    with serve(profile="quick") as server, consum.Client(server.url, no_store=True) as client:
        compare(client, rows)
        print(f"the server's peak memory: {common.peak_gb(server.process.pid):.2f} GB")


if __name__ == "__main__":
    main()
