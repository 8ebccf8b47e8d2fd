"""`support` against labelled summaries, by `origin`. Results are stored, so a stopped run resumes.

A row has `document` or `documents`, `summary` and `label` (1 is consistent), and may have
`question`, `twin`, and `spans` of the wrong words. A row labelled `no_claim` should be skipped.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np

import consum
from benchmarks import common

SUMMARIES_PER_REQUEST = 32


def source_of(row):
    return {name: row[name] for name in ("document", "documents", "question") if row.get(name)}


def checked(client, rows):
    """-> each row's result, as JSON"""
    signature = client.score(["It rained."], document="It rained.").results[0]["support"].signature
    by_source = defaultdict(list)
    for index, row in enumerate(rows):
        by_source[repr(source_of(row))].append(index)

    def score(summaries, source):
        reply = client.score(summaries, **source)
        return [result["support"].model_dump(mode="json") for result in reply.results]

    results = {}
    for indices in by_source.values():
        for start in range(0, len(indices), SUMMARIES_PER_REQUEST):
            batch = indices[start : start + SUMMARIES_PER_REQUEST]
            work = [rows[index]["summary"] for index in batch], source_of(rows[batch[0]])
            stored = common.stored([signature, *work], lambda work=work: score(*work))
            results |= zip(batch, stored, strict=True)
    return [results[index] for index in range(len(rows))]


def weakest(result):
    return min((claim["score"] for claim in result["claims"]), default=1)


def overlap(spans, errors):
    return any(a < error["end"] and error["start"] < b for a, b in spans for error in errors)


def report(origin, pairs):
    fillers = [
        result["verdict"] == "no_claims" for row, result in pairs if row["label"] == "no_claim"
    ]
    true, false = ([pair for pair in pairs if pair[0]["label"] == label] for label in (1, 0))
    alarms, caught = ([r["verdict"] == "unsupported" for _, r in some] for some in (true, false))
    high, low = (np.array([weakest(result) for _, result in some]) for some in (true, false))
    balanced = (1 - fmean(alarms) + fmean(caught)) / 2
    error = 0.98 * np.sqrt(np.var(alarms) / len(alarms) + np.var(caught) / len(caught))
    shares = {
        "false alarms": alarms,
        "caught": caught,
        "twins caught": [
            hit for hit, (row, _) in zip(caught, false, strict=True) if row.get("twin")
        ],
        "located": [
            overlap([span for claim in result["claims"] for span in claim["wrong"]], row["spans"])
            for row, result in false
            if row.get("spans") and result["verdict"] == "unsupported"
        ],
        "filler skipped": fillers,
    }
    auc = np.mean(np.sign(high[:, None] - low) + 1) / 2
    told = ", ".join(f"{name} {fmean(v):.1%} of {len(v)}" for name, v in shares.items() if v)
    print(f"{origin}: balanced {balanced:.1%} ± {error:.1%}, AUC {auc:.1%}, {told}", flush=True)


def print_same_false_alarms(ours, theirs):
    for threshold in np.arange(0.1, 1, 0.1):
        share = np.mean(np.array(theirs) < threshold)
        print(f"{threshold:.1f} flags {share:.1%}, as ours does at {np.quantile(ours, share):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="gzipped JSON Lines")
    parser.add_argument("--against", metavar="URL", help="a server whose thresholds to carry over")
    arguments = parser.parse_args()
    rows = [row for file in arguments.files for row in common.read_rows(file)]
    with consum.Client() as client:
        if arguments.against:
            true = [row for row in rows if row["label"] == 1]
            with consum.Client(arguments.against) as other:
                scores = [list(map(weakest, checked(one, true))) for one in (client, other)]
            print_same_false_alarms(*scores)
            return
        for origin in dict.fromkeys(row["origin"] for row in rows):
            own = [row for row in rows if row["origin"] == origin]
            report(origin, list(zip(own, checked(client, own), strict=True)))


if __name__ == "__main__":
    main()
