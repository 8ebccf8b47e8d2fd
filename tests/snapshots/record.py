"""Records the snapshots anew: `python -m tests.snapshots.record [NAME ...]`.

It refuses to put other values under the same signature: raise the signature's version first.
"""

import json
import math
import re
import sys
import tempfile
from pathlib import Path

from tests.snapshots.cases import CASES, Bench

RECORDED = Path(__file__).with_name("recorded")
TOLERANCE = 1e-4
"""Relative or absolute. It leaves room for another CPU's order of sums."""


def take(name, bench):
    signature, values = CASES[name](bench)
    # A folder's hash follows the version of transformers that saved it.
    signature = re.sub(r"(?<=[:,])(?:(\w+)@|(?<=adapter:))[0-9a-f]{8}\b", r"\1", signature)
    return json.loads(json.dumps({"signature": signature, "values": values}))


def stored(name):
    path = RECORDED / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else None


def agree(new, old):
    if isinstance(new, float) and isinstance(old, float):
        return math.isclose(new, old, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(agree, new, old))
    return new == old


def needs_new_version(new, old):
    return (
        bool(old)
        and new["signature"] == old["signature"]
        and not agree(new["values"], old["values"])
    )


def record(name, new):
    """-> whether it was accepted"""
    old = stored(name)
    if needs_new_version(new, old):
        return False
    if not old or old["signature"] != new["signature"]:
        (RECORDED / f"{name}.json").write_text(json.dumps(new) + "\n")
    return True


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        refused = [name for name in sys.argv[1:] or CASES if not record(name, take(name, bench))]
    if refused:
        sys.exit(
            f"These changed under the same signature: {', '.join(refused)}. Raise their versions. "
            "If only the case changed, delete its file."
        )
