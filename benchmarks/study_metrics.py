"""CPU seconds per summary of the study's metrics, through the in-process SDK."""

import time

import consum
from benchmarks.common import argument_parser, peak_gb, print_hardware, read_rows

METRICS = "mnli-doc arc-nli summac-zs anli-deberta cloze-mlm qa-f1 qa-nli flan-judge".split()


def main():
    parser = argument_parser(__doc__, count=4)
    parser.add_argument("--summaries", type=int, default=2, help="for each document")
    parser.add_argument("--max-words", type=int, default=10**6, help="pass over longer documents")
    arguments = parser.parse_args()
    rows = read_rows(arguments.articles, arguments.skip)
    rows = [row for row in rows if len(row["document"].split()) <= arguments.max_words]
    rows = rows[: arguments.count]
    print_hardware()
    print("Words in each document:", *(len(row["document"].split()) for row in rows))
    references = [row["summary"] for row in rows] * 2
    with consum.Client() as client:
        for metric in METRICS:
            client.score(["Ana left Rome."], document="Ana went home.", metrics=[metric])
            started, scores = time.process_time(), []
            for index, row in enumerate(rows):
                # Its own summary, then those of other documents.
                summaries = references[index : index + arguments.summaries]
                reply = client.score(summaries, document=row["document"], metrics=[metric])
                scores += [result[metric].score for result in reply.results]
            seconds = (time.process_time() - started) / len(scores)
            shown = " ".join("null" if score is None else f"{score:.2f}" for score in scores)
            print(f"{metric:13} {seconds:.2f} s   {shown}", flush=True)
    print(f"Peak memory {peak_gb():.1f} GB")


if __name__ == "__main__":
    main()
