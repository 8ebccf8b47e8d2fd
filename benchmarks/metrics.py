"""Times each metric on a small and a large input, with the `quick` profile's models."""

import argparse
import time
from pathlib import Path

import consum
from benchmarks.common import peak_gb, print_hardware, read_rows
from consum_core.text.sentences import split_sentences

DOCUMENT_METRICS = ["fenice", "fizz"]
REFERENCE_METRICS = ["menli", "menli_em", "menli_cm", "menli_sm", "bertscore"]
ROUGE_METRICS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def lines(rows, field, chars):
    """The rows' text, a sentence to a line, up to a length."""
    text = "\n".join(s.text for row in rows for s in split_sentences(row[field]))
    return text[:chars].rpartition("\n")[0]


def inputs(metric, rows):
    summaries = [" ".join(row["highlights"].split()) for row in rows]
    if metric in DOCUMENT_METRICS:
        claims = rows[0]["highlights"].splitlines()[:1]
        for chars in (4_000, 20_000):
            document = lines(rows, "article", chars).replace("\n", " ")
            yield f"1 claim, {chars:,} characters", claims, {"document": document}
        return
    yield "1 pair", summaries[:1], {"references": summaries[1:2]}
    if metric in ROUGE_METRICS:
        yield "16 x 64 pairs", summaries[:16], {"references": summaries[16:80]}
    else:
        yield "5 x 5 pairs", summaries[:5], {"references": summaries[5:10]}
    longest = [lines(some, "article", 20_000) for some in (rows[:20], rows[20:40])]
    yield "1 pair of 20,000 characters each", longest[:1], {"references": longest[1:]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="gzipped JSON Lines in CNN/DM's format")
    parser.add_argument("metrics", nargs="*", help="unless given, all")
    arguments = parser.parse_args()
    rows = read_rows(arguments.articles, count=80)
    print_hardware()
    with consum.Client(profile="quick", no_store=True) as client:
        for metric in arguments.metrics or [*ROUGE_METRICS, *REFERENCE_METRICS, *DOCUMENT_METRICS]:
            client.score(["Warm up."], document="Warm.", references=["Up."], metrics=[metric])
            for label, summaries, texts in inputs(metric, rows):
                started = time.perf_counter()
                client.score(summaries, metrics=[metric], **texts)
                seconds = time.perf_counter() - started
                print(f"{metric}, {label}: {seconds:.2f} s, peak {peak_gb():.1f} GB", flush=True)


if __name__ == "__main__":
    main()
