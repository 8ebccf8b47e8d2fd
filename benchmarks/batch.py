"""Memory and pace of `consum batch` itself, against a gateway with no models behind it.

Each run is killed halfway and resumed, and every row must then be there once.
"""

import csv
import json
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import pyarrow
import pyarrow.parquet
from tests.fake_gateway import fake_gateway
from tests.servers import CONSUM

from benchmarks import common


def write_input(path, articles, size):
    rows = ({"id": n, "article": f"{n}. {text}"} for n, text in zip(range(size), cycle(articles)))
    if path.suffix == ".parquet":
        return pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows)), path)
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            return csv.writer(file).writerows([["id", "article"], *map(dict.values, rows)])
        return file.writelines(json.dumps(row) + "\n" for row in rows)


def run(command, should_kill):
    """-> its peak memory in MB"""
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        peak_gb = 0
        while process.poll() is None:
            with suppress(TypeError):  # It has just ended.
                peak_gb = common.peak_gb(process.pid)
            if should_kill():
                process.kill()
            time.sleep(0.05)
    return 1000 * peak_gb


def measure(folder, format, articles, size):
    source, output = folder / f"input.{format}", folder / "output.jsonl"
    write_input(source, articles, size)
    with fake_gateway(remembers=False) as gateway:
        served = Counter()
        gateway.fault = lambda _: served.update(["rows"])
        command = [*CONSUM, "batch", source, "--output", output, "--url", gateway.url]
        started = time.perf_counter()
        first_mb = run(command, lambda: served["rows"] > size / 2)
        resumed_mb = run(command, lambda: False)
        seconds = time.perf_counter() - started
    with output.open() as lines:
        written = Counter(row["id"] for row in map(json.loads, lines) if "summary" in row)
    print(
        f"{format}, {size:,} rows, {source.stat().st_size / 1e6:.0f} MB: peak {first_mb:.0f} MB, "
        f"resumed {resumed_mb:.0f} MB, {size / seconds:.0f} rows/s, "
        f"{size - len(written)} lost, {written.total() - len(written)} doubled",
        flush=True,
    )


def main():
    parser = common.argument_parser(__doc__, count=500)
    parser.add_argument("--format", choices=["jsonl", "csv", "parquet"], default="jsonl")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    common.print_hardware()
    for size in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), arguments.format, common.read_articles(arguments), size)


if __name__ == "__main__":
    main()
