"""What the benchmarks share: articles, peers, and the table that each prints."""

import argparse
import gzip
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"
PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"


def argument_parser(description, count):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("articles", type=Path, help="gzipped JSON Lines in CNN/DM's format")
    parser.add_argument("--count", type=int, default=count, help="articles to use")
    parser.add_argument("--skip", type=int, default=0, help="articles to pass over first")
    return parser


def read_rows(path, start=0, count=None):
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in islice(lines, start, count and start + count)]


def read_articles(arguments):
    return [
        row["article"] for row in read_rows(arguments.articles, arguments.skip, arguments.count)
    ]


def run_peer(python=PEER_PYTHON, **job):
    """Runs a job of peers.py in a process of its own."""
    command = [python, ROOT / "benchmarks" / "peers.py"]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def stored(key, compute):
    """Keeps an untimed result on disk, so that a long measurement resumes."""
    file = RESULTS / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]}.json"
    if not file.exists():
        RESULTS.mkdir(exist_ok=True)
        file.write_text(json.dumps(compute()))
    return json.loads(file.read_text())


def timed(work):
    """-> its result, and seconds"""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def total_seconds(result):
    return sum(run["seconds"] for run in result["runs"])


def peak_gb(pid="self"):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e9
    )


def print_hardware():
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{name[1] if name else platform.machine()}, {os.cpu_count()} cores\n", flush=True)


def print_ratio(work, peer, peer_s, ours_s):
    print(f"{work}: {peer} {peer_s:.2f} s, ours {ours_s:.2f} s, {peer_s / ours_s:.2f}x", flush=True)
