"""Compares `fenice` and ROUGE with scores that their authors' code gave.

Each row has a document, a summary, a reference, `rouge`, `fenice` and `fenice_claims`. FENICE is
given the published claims, since its extractor is not needed to check the rest.
"""

import argparse
import sys
from pathlib import Path

import consum
from benchmarks.common import read_rows

FENICE_TOLERANCE = 0.01


def compare(client, row):
    """-> whether the row agrees"""
    published = row["fenice_claims"]
    [ours] = client.score(
        [row["summary"]],
        document=row["document"],
        references=[row["reference"]],
        claims=[[claim["text"] for claim in published]],
        metrics=["fenice", *row["rouge"]],
    ).results
    fenice = ours["fenice"]
    print(fenice.signature)
    for theirs, claim in zip(published, fenice.claims, strict=True):
        evidence = claim.evidence[0].text if claim.evidence else "DOCUMENT"
        aligned = "same" if evidence == theirs["evidence"] else "other"
        print(f"  claim {claim.score:+.6f}, published {theirs['score']:+.6f}, {aligned} passage")
    print(f"  fenice {fenice.score:+.6f}, published {row['fenice']:+.6f}")
    for name, score in row["rouge"].items():
        print(f"  {name} {ours[name].score!r}, published {score!r}", flush=True)
    rouge_is_exact = all(ours[name].score == score for name, score in row["rouge"].items())
    return rouge_is_exact and abs(fenice.score - row["fenice"]) <= FENICE_TOLERANCE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, help="gzipped JSON Lines")
    parser.add_argument("--splitter", default="consum", choices=["consum", "spacy"])
    arguments = parser.parse_args()
    with consum.Client(profile="full", fenice_splitter=arguments.splitter) as client:
        agreed = [compare(client, row) for row in read_rows(arguments.scores)]
    if not all(agreed):
        sys.exit("The scores differ.")


if __name__ == "__main__":
    main()
