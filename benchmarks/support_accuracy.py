"""The accuracy and calibration of `support` on AggreFact and RAGTruth, and its fitted weights."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from consum_services.consistency.support.assessment import assess
from consum_services.consistency.support.retrieval import SourceIndex
from consum_services.consistency.support.weights import WEIGHTS, weights_for

from benchmarks.common import read_rows
from benchmarks.support_common import StoredJudge, add_model_options
from benchmarks.support_fit import Group, fit_weights
from consum_core.text.claims import extract_claims
from consum_core.wire.calibration import Accuracy, folds_by_document, held_out_verdicts

SETS = {"cnndm": "AggreFact CNN/DM", "xsum": "AggreFact XSum", "news": "RAGTruth"}
RESAMPLES = 1000


class Example(NamedTuple):
    document: str
    summary: Group
    claims: list[Group]
    """Empty unless the data marks errors."""


def assess_rows(rows, judge):
    by_document = defaultdict(list)
    for row in rows:
        by_document[row["document"]].append(row)
    examples = []
    for document, group in by_document.items():
        claims = [extract_claims(row["summary"]) for row in group]
        texts = [[claim.text for claim in summary] for summary in claims]
        assessed = assess(texts, SourceIndex(document), judge)
        for row, spans, parts in zip(group, claims, assessed, strict=True):
            marked = [
                Group(row["origin"], int(not is_marked(claim, row["spans"])), assessments)
                for claim, assessments in zip(spans, parts, strict=True)
                if "spans" in row
            ]
            statements = [assessment for claim in parts for assessment in claim]
            examples.append(
                Example(document, Group(row["origin"], row["label"], statements), marked)
            )
    return examples


def is_marked(claim, errors):
    return any(error["start"] < claim.end and claim.start < error["end"] for error in errors)


def fit(examples):
    examples = [example for example in examples if example.summary.assessments]
    ranking = [group for e in examples for group in e.claims or [e.summary]]
    return fit_weights(ranking, [group for e in examples for group in (e.summary, *e.claims)])


def score(group, weights):
    return min(map(weights.probability, group.assessments), default=0.0)


def interval(passed, labels, documents):
    """Balanced accuracy with its 95% bootstrap interval, resampling whole articles."""
    articles = np.unique(documents, return_inverse=True)[1]
    count = articles.max() + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    times = draws[:, articles]
    recalls = [times @ (side & (passed == labels)) / (times @ side) for side in (labels, ~labels)]
    low, high = np.nanpercentile(50 * sum(recalls), [2.5, 97.5])
    return f"{100 * Accuracy.of(passed, labels).balanced_accuracy:.1f} ({low:.1f} to {high:.1f})"


def auc(scores, labels):
    return np.mean(np.sign(scores[labels, None] - scores[~labels])) / 2 + 0.5


def calibration_error(scores, labels):
    bins = np.minimum(scores * 10, 9).astype(int)
    return np.abs(np.bincount(bins, scores - labels)).sum() / len(scores)


def report(examples, weights_of_each, folds, settings):
    scores = np.array([score(e.summary, w) for e, w in zip(examples, weights_of_each, strict=True)])
    labels = np.array([example.summary.label for example in examples], bool)
    documents = np.array([example.document for example in examples], object)
    print("| Set | AUC | Own threshold | Shipped threshold | False alarms | Misses | ECE |")
    for origin, name in SETS.items():
        rows = np.array([example.summary.origin == origin for example in examples])
        s, y, articles = scores[rows], labels[rows], documents[rows]
        own, shipped = held_out_verdicts(s, y, folds[rows]), s >= settings.support_threshold
        rates = Accuracy.of(shipped, y)
        print(
            f"| {name} | {100 * auc(s, y):.1f} | {interval(own, y, articles)} "
            f"| {interval(shipped, y, articles)} | {rates.false_alarms:.1%} | {rates.misses:.1%} "
            f"| {calibration_error(s, y):.3f} |"
        )
    print(f"ECE of all summaries: {calibration_error(scores, labels):.3f}")
    claims = [(c, w) for e, w in zip(examples, weights_of_each, strict=True) for c in e.claims]
    s, y = np.array([score(c, w) for c, w in claims]), np.array([c.label for c, _ in claims], bool)
    print(f"RAGTruth claims: AUC {100 * auc(s, y):.1f}, ECE {calibration_error(s, y):.3f}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aggrefact", type=Path, help="gzipped JSON Lines: origin, label, texts")
    parser.add_argument("ragtruth", type=Path, help="the same, with error spans")
    add_model_options(parser)
    arguments = parser.parse_args()
    judge = StoredJudge(arguments)
    examples = assess_rows(read_rows(arguments.aggrefact) + read_rows(arguments.ragtruth), judge)
    # An article recurs with other openings and endings, so its fold goes by words near its start.
    folds = folds_by_document([" ".join(e.document.split()[20:35]) or e.document for e in examples])
    held_out = {
        fold: fit([e for e, other in zip(examples, folds, strict=True) if other != fold])
        for fold in set(folds)
    }
    print("Weights cross-validated by article")
    report(examples, [held_out[fold] for fold in folds], folds, judge.config)
    print("Shipped weights")
    shipped = WEIGHTS[weights_for(judge.settings.nli_model)]
    report(examples, [shipped] * len(examples), folds, judge.config)
    print("Fitted to all rows:", fit(examples))


if __name__ == "__main__":
    main()
