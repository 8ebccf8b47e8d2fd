"""The default POST /summarize on a file of documents. Results are stored, so a stopped run resumes.

A row has `document` or `documents`. It may have `words` and `focus`, which are sent, and a
reference `summary`, whose length is asked for. `--output` writes the summaries for a reader.
"""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from rouge_score.rouge_scorer import RougeScorer

import consum
from benchmarks import common

MAX_WORDS = 300


def request_of(row):
    request = {
        name: row[name] for name in ("document", "documents", "words", "focus") if name in row
    }
    if "summary" in row:
        request["words"] = max(10, min(len(row["summary"].split()), MAX_WORDS))
    return request


def measures(row, request, response):
    summary, length = response["summary"], len(response["summary"].split())
    yield "words", length
    yield "repaired %", 100 * (response["status"] == "repaired")
    if "words" in request:
        yield "within 30% of words %", 100 * (abs(length / request["words"] - 1) <= 0.3)
    if "summary" in row:
        scores = RougeScorer(["rouge1", "rouge2"], use_stemmer=True).score(row["summary"], summary)
        yield from ((name, 100 * score.fmeasure) for name, score in scores.items())
    if len(row.get("documents", ())) > 1:
        cited = {
            claim["evidence"][0]["document"] for claim in response["claims"] if claim["evidence"]
        }
        yield "every document represented %", 100 * (len(cited) == len(row["documents"]))


def main():
    parser = common.argument_parser(__doc__, count=None)
    parser.add_argument("--output", type=Path, help="JSON Lines: each row with its `response`")
    arguments = parser.parse_args()
    rows = common.read_rows(arguments.articles, arguments.skip, arguments.count)
    common.print_hardware()
    figures, seconds = defaultdict(list), []
    with consum.Client() as client:
        signature = client.summarize("It rained.").signature
        for row in rows:
            request = request_of(row)
            row["response"] = response = common.stored(
                [signature, request],
                lambda request=request: client.summarize(**request).model_dump(mode="json"),
            )
            seconds.append(response["timings_ms"]["total"] / 1000)
            for name, value in measures(row, request, response):
                figures[name].append(value)
    if arguments.output:
        arguments.output.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    for name, values in figures.items():
        print(f"{name}: {fmean(values):.1f} of {len(values)}")
    print(
        f"median {median(seconds):.1f} s, slowest {max(seconds):.1f} s, {common.peak_gb():.2f} GB"
    )


if __name__ == "__main__":
    main()
