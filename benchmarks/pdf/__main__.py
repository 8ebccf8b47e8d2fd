"""python -m benchmarks.pdf FOLDER

Makes 36 PDFs in FOLDER, unless they are there, and counts the sentences, table rows and numbers
that come through exactly. It needs pdflatex, soffice, chromium and reportlab.
"""

import argparse
import re
import resource
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.pdf.content import expected, report
from benchmarks.pdf.producers import LAYOUTS, PRODUCERS, reportlab
from consum_core.files import extract

_NUMBER = re.compile(r"\d(?:[\d,.-]*\d)?[⁶²]?")


def documents(folder: Path, seed: int) -> Iterator[tuple[Path, list[str]]]:
    folder.mkdir(parents=True, exist_ok=True)
    for produce in PRODUCERS:
        for layout in LAYOUTS:
            sections = report(seed := seed + 1, 10, "tables" in layout)
            if not (path := folder / f"{produce.__name__}-{layout}-{seed}.pdf").exists():
                with tempfile.TemporaryDirectory() as scratch:
                    path.write_bytes(produce(sections, layout, Path(scratch)))
            yield path, expected(sections)


def measure(folder: Path, seed: int, convert: Callable[[bytes], str], verbose: bool) -> None:
    totals: Counter[str] = Counter()
    for path, sentences in documents(folder, seed):
        text = " ".join(convert(path.read_bytes()).replace("|", " ").replace("’", "'").split())
        sentences = [" ".join(sentence.split()) for sentence in sentences]
        broken = [sentence for sentence in sentences if sentence not in text]
        numbers = Counter(_NUMBER.findall(" ".join(sentences)))
        lost = numbers - Counter(_NUMBER.findall(text))
        totals.update(sentences=len(sentences), broken=len(broken))
        totals.update(numbers=numbers.total(), lost=lost.total())
        if verbose and (broken or lost):
            print(path.name, [*lost], *broken, sep="\n  ")
    for kind, faults in (("sentences", "broken"), ("numbers", "lost")):
        intact = totals[kind] - totals[faults]
        print(f"{kind}: {intact:,} of {totals[kind]:,} intact ({intact / totals[kind]:.2%})")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    measure(arguments.folder, arguments.seed, lambda pdf: extract(pdf, "pdf").text, verbose=True)
    long = reportlab(report(0, 230, has_tables=False), "heads", arguments.folder)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = len(extract(long, "pdf").text.split())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{long.count(b'/Type /Page') - 1} pages, {words:,} words: {cpu_s:.1f} s of CPU")


if __name__ == "__main__":
    main()
