"""How well `controllable` follows a summary's own keywords and template, through the SDK.

With --foreign it also follows other summaries' templates, which shows what the contrastive loss
does. Set CONSUM_CONTROLLABLE_ADAPTER to measure another adapter.
"""

import time
from statistics import fmean, median

import ftfy
import numpy as np
from rouge_score.rouge_scorer import RougeScorer

import consum
from benchmarks import common
from consum_core.settings import Settings
from consum_core.wire.controls import Controls, lacking
from consum_core.wire.internal import GenerateTask
from consum_core.wire.templates import format_template, tree_similarity
from consum_services.generator.controllable.generator import Controllable
from consum_services.runtime.models import syntax
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.shell.language import check_language

ROUGE = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)
CONDITIONS = ["none", "keywords", "unboosted", "served"]


class Case:
    def __init__(self, row):
        self.document, self.summary = ftfy.fix_text(row["document"]), ftfy.fix_text(row["summary"])
        parsed = syntax.parse(self.summary, "This benchmark")
        # Sorted, since their order in the summary would give its wording away.
        self.keywords = sorted(w for w in syntax.keywords_of(parsed) if any(map(str.isalnum, w)))
        self.trees = syntax.trees_of(parsed)
        self.controls = {"keywords": self.keywords, "template": format_template(self.trees)}

    def measure(self, text):
        parsed = syntax.parse(text, "This benchmark")
        written = syntax.keywords_of(parsed)
        rouge = ROUGE.score(self.summary, text)
        return {
            "inclusion": 1 - len(lacking(text, self.keywords)) / len(self.keywords),
            "precision": 1 - len(lacking(" ".join(self.keywords), written)) / max(1, len(written)),
            "similarity": similarity(text, self.trees),
            "exact": syntax.trees_of(parsed) == self.trees,
            **{name: score.fmeasure for name, score in rouge.items()},
        }


def is_english(document):
    """Some of XSum is in Welsh, which a server refuses."""
    try:
        check_language(document, ("en",))
    except consum.InvalidRequest:
        return False
    return True


def similarity(text, trees):
    return tree_similarity(syntax.trees_of(syntax.parse(text, "This benchmark")), trees)


def main():
    parser = common.argument_parser(__doc__, count=200)
    parser.add_argument("--conditions", nargs="*", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--foreign", type=int, default=0, metavar="N", help="on N documents")
    parser.add_argument("--timed", type=int, default=0, metavar="N", help="time N requests")
    arguments = parser.parse_args()
    rows = common.read_rows(arguments.articles, arguments.skip, arguments.count)
    cases = [case for case in map(Case, rows) if case.keywords and is_english(case.document)]
    generator = Controllable("controllable", Runtime(Settings()))
    common.print_hardware()
    print(f"{len(cases)} documents; {generator.signature()}")

    def best_beam(case, boost=False, **controls):
        given = Controls(**controls, boost=boost)
        task = GenerateTask(
            generator="", document=case.document, num_candidates=1, num_references=0, controls=given
        )
        key = [generator.signature(), task.model_dump()]
        return common.stored(key, lambda: generator.generate(task).candidates[0])

    with consum.Client(no_store=True) as client:

        def served(case):
            def ask():
                return client.summarize(case.document, controls=case.controls).summary

            return common.stored([generator.signature(), case.document, case.controls], ask)

        writers = {
            "none": lambda case: best_beam(case, keywords=[]),
            "keywords": lambda case: best_beam(case, keywords=case.keywords),
            "unboosted": lambda case: best_beam(case, **case.controls),
            "served": served,
        }
        for name in arguments.conditions:
            measured = [case.measure(writers[name](case)) for case in cases]
            print(name, *(f"{k} {_mean([row[k] for row in measured])}" for k in measured[0]))
        if arguments.timed:
            _print_times(client, cases[: arguments.timed + 1])

    for boost in (False, True) if arguments.foreign else ():
        margins = []
        for index, case in enumerate(cases[: arguments.foreign]):
            donors = [cases[(index + offset) % len(cases)] for offset in (1, 2, 3)]
            controls = [donor.controls | {"keywords": case.keywords} for donor in donors]
            texts = [best_beam(case, boost, **each) for each in controls]
            matrix = np.array([[similarity(text, d.trees) for d in donors] for text in texts])
            margins.append(matrix.diagonal().mean() - matrix[~np.eye(3, dtype=bool)].mean())
        print(f"foreign templates, {boost=}: its own similarity less the others' {_mean(margins)}")


def _mean(values):
    return f"{fmean(values):.3f}±{1.96 * np.std(values, ddof=1) / len(values) ** 0.5:.3f}"


def _print_times(client, cases):
    generating, whole = [], []
    for case in cases:
        start = time.perf_counter()
        response = client.summarize(case.document, controls=case.controls)
        whole.append(time.perf_counter() - start)
        generating.append(response.timings_ms.generate / 1000)
    for name, seconds in {"four candidates": generating[1:], "whole request": whole[1:]}.items():
        print(f"{name}: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
