"""Whole requests through a real llama-server: the LLM's first sample, beside the summary that
ConSUM returns. The checker that counts the failing claims is the one that picks.

It prefers a llama-server on PATH: conda-forge's uses no AVX, and is much slower.
"""

import argparse
import os
from collections import Counter
from pathlib import Path

from tests.llm_servers import TOOLS, llama_server
from tests.servers import serve

from benchmarks import common

WORDS = 50
SLOTS, SLOT_TOKENS = 4, 2048
SHAPES = {
    "default": lambda row: {},
    "bullets": lambda row: {"words": WORDS, "format": "bullets"},
    "focus": lambda row: {"focus": row["focus"]},
}


def is_made(cue, text):
    """A cue such as `april 8/8 april & launch` takes one alternative of each of its parts."""
    parts = (part.split("/") for part in cue.split("&"))
    return all(any(wording.strip() in text.lower() for wording in part) for part in parts)


def tally(row, text, claims):
    return Counter(
        summaries=1,
        points=len(row["cues"]),
        made=sum(is_made(cue, text) for cue in row["cues"]),
        claims=len(claims),
        failing=sum(claim["verdict"] != "supported" for claim in claims),
        words=len(text.split()),
        bulleted=all(line.startswith("- ") for line in text.splitlines()),
    )


def measure(server, rows, shape):
    first, picked, outcomes = Counter(), Counter(), Counter()
    for row in rows:
        response = server.post("/summarize", document=row["document"], **SHAPES[shape](row))
        if not response.is_success:
            outcomes[response.json()["detail"]] += 1
            continue
        reply = response.json()
        outcomes["unanswered" if reply["answered"] is False else reply["status"]] += 1
        first += tally(row, reply["candidates"][0]["text"], reply["candidates"][0]["claims"])
        picked += tally(row, reply["summary"], reply["claims"])
    print(f"{shape}: {dict(outcomes)}")
    for name, total in {"first sample": first, "our pick": picked}.items():
        # The key points are the whole document's, so a focus is not meant to make them.
        made = "" if shape == "focus" else f"{total['made']} of {total['points']} key points, "
        print(
            f"  {name}: {made}{total['failing']} of {total['claims']} claims fail, "
            f"{total['words'] / max(1, total['summaries']):.0f} words on average, "
            f"{total['bulleted']} of {total['summaries']} in bullets",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", type=Path, nargs="+", help="gzipped JSON Lines: document, cues and focus")
    add("--count", type=int, default=20, help="rows with cues to use, spread over the files")
    add("--model", default="smollm2-1.7b.gguf", help="a path, or a file in .tools")
    add("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments = parser.parse_args()
    rows = [row for file in arguments.files for row in common.read_rows(file) if row.get("cues")]
    rows = rows[:: max(1, len(rows) // arguments.count)][: arguments.count]

    common.print_hardware()
    os.environ["PATH"] += f"{os.pathsep}{TOOLS / 'bin'}"
    threads = os.environ.get("OMP_NUM_THREADS") or os.cpu_count()
    options = {"--parallel": SLOTS, "--ctx-size": SLOTS * SLOT_TOKENS, "--threads": threads}
    words = [str(word) for option in options.items() for word in option]
    patient = {"llm_timeout_s": 1800, "llm_silence_s": 120}
    with (
        llama_server(*words, model=arguments.model) as llama,
        serve(profile="quick", generator="llm", llm_url=f"{llama.url}/v1", **patient) as server,
    ):
        server.http.timeout = None
        for shape in arguments.shapes:
            measure(server, rows, shape)


if __name__ == "__main__":
    main()
