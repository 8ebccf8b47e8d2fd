"""Times `consum batch` as a gate on a log of questions, contexts and answers, from a cold start.

Each article makes one row. Its first paragraphs stand for retrieved passages, and its first
highlight for the answer; every fourth row gets the answer of the row before it.
"""

import json
import subprocess
import tempfile
import textwrap
from pathlib import Path

from tests.servers import CONSUM

from benchmarks import common

PASSAGES, PASSAGE_CHARS = 3, 600


def logged(rows):
    for index, row in enumerate(rows):
        is_swapped = index % 4 == 3
        yield {
            "question": "What happened?",
            "contexts": textwrap.wrap(row["article"], PASSAGE_CHARS)[:PASSAGES],
            "answer": rows[index - is_swapped]["highlights"].splitlines()[0],
            "swapped": is_swapped,
        }


def main():
    parser = common.argument_parser(__doc__, count=1000)
    parser.add_argument("--url", help="a server (default: in the command's own process)")
    arguments = parser.parse_args()
    rows = common.read_rows(arguments.articles, arguments.skip, arguments.count)
    common.print_hardware()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.jsonl")
        log.write_text("".join(json.dumps(row) + "\n" for row in logged(rows)))
        command = [*CONSUM, "batch", log, "--score", "--fail-under", "0.9"]
        command += [f"--report={folder}/{name}" for name in ("gate.html", "junit.xml")]
        command += ["--url", arguments.url] if arguments.url else []
        done, seconds = common.timed(lambda: subprocess.run(command))
    print(f"{len(rows):,} rows in {seconds:.0f} s, exit status {done.returncode}")


if __name__ == "__main__":
    main()
