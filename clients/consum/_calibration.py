"""Fits `support`'s threshold to a user's labelled summaries."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from consum._call import OnProgress
from consum._client import Client
from consum.batch.records import DOCUMENT, SUMMARY, Field, Record, read_records
from consum.batch.sources import Source
from consum_core.selection import numeric
from consum_core.wire.api import MetricResult, Progress
from consum_core.wire.calibration import (
    Accuracy,
    Calibration,
    fit_threshold,
    folds_by_document,
    held_out_verdicts,
)
from consum_core.wire.errors import InvalidRequest, TooLarge, Unavailable

_LABELS = {
    **dict.fromkeys(["1", "true", "yes", "y", "supported", "consistent"], True),
    **dict.fromkeys(["0", "false", "no", "n", "unsupported", "inconsistent"], False),
}
_FIELDS = {
    "id": Field(()),  # A row goes by its position.
    "document": DOCUMENT._replace(first_name_wins=True),
    "summary": SUMMARY._replace(is_list=False, first_name_wins=True),
    "label": Field(("label",), required=True, is_label=True),
}
_SUMMARIES_PER_REQUEST = 16


class Labelled(NamedTuple):
    document: str
    summary: str
    consistent: bool


def read_labelled(source: Source | str | Path) -> list[Labelled]:
    """Reads a document, a summary and a `label`, where 1 means consistent, from every row."""
    source = source if isinstance(source, Source) else Source(source)
    return [_labelled(record, str(source.location)) for record in read_records(source, _FIELDS)]


def calibrate(
    client: Client, examples: Sequence[Labelled], on_progress: OnProgress | None = None
) -> Calibration:
    """Scores the examples, and finds the threshold with the best balanced accuracy on them."""
    consistent = [example.consistent for example in examples]
    if len(set(consistent)) < 2:
        raise InvalidRequest("needs both consistent (1) and inconsistent (0) rows", field="label")
    results = _score(client, examples, on_progress)
    signatures = {result.signature.without("threshold") for result in results}
    if len(signatures) > 1:
        raise Unavailable("The server's checker changed during the run. Run it again.")
    scores = numeric([result.score for result in results])
    threshold = fit_threshold(scores, consistent)
    folds = folds_by_document([example.document for example in examples])
    held_out = held_out_verdicts(scores, consistent, folds)
    return Calibration(
        signature=signatures.pop(),
        threshold=threshold,
        consistent=sum(consistent),
        inconsistent=len(consistent) - sum(consistent),
        before=Accuracy.of([result.verdict == "supported" for result in results], consistent),
        after=Accuracy.of([score >= threshold for score in scores], consistent),
        held_out=None if held_out is None else Accuracy.of(held_out, consistent),
    )


def _labelled(record: Record, path: str) -> Labelled:
    if record.fault:
        raise InvalidRequest(record.fault, field=path)
    document, summary, label = (
        record.fields[name].strip() for name in ("document", "summary", "label")
    )
    for column, text in (("document", document), ("summary", summary)):
        if not any(map(str.isalnum, text)):
            raise InvalidRequest(f"row {record.line} has no text under {column}", field=path)
    # A spreadsheet may save 1 as 1.00, 1,0 or 1E+00.
    spelling = re.sub(r"(?<=^[01])(?:[.,]0{1,2})?(?:e\+?0+)?$", "", label.lower())
    if spelling not in _LABELS:
        detail = f"row {record.line} has the label {label[:40]!r}: use 1 for consistent, or else 0"
        raise InvalidRequest(detail, field=path)
    return Labelled(document, summary, _LABELS[spelling])


def _score(
    client: Client, examples: Sequence[Labelled], on_progress: OnProgress | None
) -> list[MetricResult]:
    by_document = defaultdict(list)
    for index, example in enumerate(examples):
        by_document[example.document].append(index)
    results: dict[int, MetricResult] = {}
    for document, indices in by_document.items():
        for start in range(0, len(indices), _SUMMARIES_PER_REQUEST):
            batch = indices[start : start + _SUMMARIES_PER_REQUEST]
            try:
                response = client.score([examples[i].summary for i in batch], document=document)
            except (InvalidRequest, TooLarge) as error:
                row = f"example {batch[0] + 1}"
                raise type(error)(f"{error} (or a later one of its document)", field=row) from None
            results |= {i: row["support"] for i, row in zip(batch, response.results, strict=True)}
            if on_progress:
                total = len(examples)
                on_progress(
                    Progress(source="support", stage="score", done=len(results), total=total)
                )
    return [results[index] for index in range(len(examples))]
