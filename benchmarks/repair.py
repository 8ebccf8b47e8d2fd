"""Repair against summaries whose errors are known: rows with `document`, `summary` and `spans`."""

from collections import Counter

import consum
from benchmarks import common
from benchmarks.support_accuracy import checked, overlap


def main():
    arguments = common.argument_parser(__doc__, count=None).parse_args()
    rows = common.read_rows(arguments.articles, arguments.skip, arguments.count)
    tally = Counter()
    with consum.Client() as client:
        for row, result in zip(rows, checked(client, rows), strict=True):
            edits = {}
            if result["verdict"] == "unsupported":
                asked = {"candidates": [row["summary"]], "on_unsupported": "repair"}
                response = client.summarize(row["document"], **asked, utility="rouge1")
                edits = {edit.span: edit for edit in response.edits}
            for claim in result["claims"]:
                edit = edits.get(tuple(claim["span"]))
                kind = "wrong" if overlap([claim["span"]], row["spans"]) else "right"
                tally[kind, "unchanged" if not edit else "mended" if edit.after else "removed"] += 1
                if edit and edit.after:
                    print(f"{kind}: {edit.before} -> {edit.after}", flush=True)
    for kind in ("right", "wrong"):
        counts = {fate: tally[kind, fate] for fate in ("unchanged", "mended", "removed")}
        print(f"{sum(counts.values())} {kind} sentences: {counts}")


if __name__ == "__main__":
    main()
