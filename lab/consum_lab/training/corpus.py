"""Trains the writer or the checker on files in the corpus's format, which corpus/README.md gives.

python -m consum_lab.training.corpus checker corpus/train.jsonl.gz -o DIR
"""

import argparse
import gzip
import json
import logging
import random
from pathlib import Path
from typing import Any

from consum_core.settings import Settings
from consum_core.text.words import content_terms
from consum_lab.training import checker, writer
from consum_lab.training.loop import train
from consum_lab.training.schedule import Schedule
from consum_services.consistency.support.settings import SupportSettings
from consum_services.generator.writer.settings import WriterSettings
from consum_services.runtime.models.adapters import Lora
from consum_services.runtime.models.loader import Runtime

Entry = dict[str, Any]
_SPLIT_SHARE, _SPLIT_MIN_WORDS = 0.3, 300
_GIVEN_CONTEXT_SHARE = 0.25


def read_entries(path: Path) -> list[Entry]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def writer_lesson(entry: Entry, rng: random.Random) -> writer.Lesson:
    answers = [(focus["ask"], focus["answer"]) for focus in entry["focus"]]
    lesson = writer.lesson_of(
        entry["documents"], entry["summaries"].values(), entry["key_points"], answers
    )
    words = sum(len(document.split()) for document in entry["documents"])
    is_split = words > _SPLIT_MIN_WORDS and rng.random() < _SPLIT_SHARE
    mistakes = [
        (claim["text"][:start], claim["text"][start:end])
        for claim in entry["claims"]
        for start, end in claim["wrong"]
        # Any words may open a sentence.
        if claim.get("kind") == "writer" and claim["text"][:start].endswith(" ")
    ]
    return lesson._replace(window=words if is_split else lesson.window, mistakes=mistakes)


def checker_lesson(entry: Entry, rng: random.Random) -> checker.Lesson:
    """Some claims get an unrelated one before them, true or false, which must change nothing."""
    alone = [claim["text"] for claim in entry["claims"] if "context" not in claim]
    claims = []
    for claim in entry["claims"]:
        context = claim.get("context")
        if not context and rng.random() < _GIVEN_CONTEXT_SHARE:
            own = set(content_terms(claim["text"]))
            others = [
                text for text in alone if len(own & set(content_terms(text))) < 0.4 * len(own)
            ]
            context = rng.choice(others) if others else None
        before = (context,) if context else ()
        claims.append(checker.Labelled(claim["text"], claim["label"], claim["wrong"], before))
    return checker.Lesson(entry["documents"], claims)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=["writer", "checker"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--output", "-o", required=True, type=Path)
    parser.add_argument("--start-from", type=Path)
    parser.add_argument("--schedule", default="{}", type=Schedule.model_validate_json, help="JSON")
    arguments = parser.parse_args(argv)
    entries = [entry for file in arguments.files for entry in read_entries(file)]
    rng, runtime = random.Random(arguments.schedule.seed), Runtime(Settings())
    start = Lora(arguments.start_from) if arguments.start_from else None
    run = arguments.schedule, start, arguments.output
    if arguments.role == "writer":
        weights = runtime.configured(WriterSettings).weights("writer_model")
        summarized = [writer_lesson(entry, rng) for entry in entries if entry["summaries"]]
        train(writer.WriterStudent, weights, summarized, *run)
    else:
        weights = runtime.configured(SupportSettings).weights("support_model")
        labelled = [checker_lesson(entry, rng) for entry in entries if entry["claims"]]
        train(checker.CheckerStudent, weights, labelled, *run)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("consum").setLevel(logging.DEBUG)
    main()
