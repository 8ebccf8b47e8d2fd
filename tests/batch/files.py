import json

from consum.batch import Pace

HASTY = Pace(concurrency=1, retries=2, first_wait_s=0.001)


def numbered(count):
    return [{"id": f"n{n}", "document": f"Notice {n} is about the ferry."} for n in range(count)]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def ids_in(path):
    return sorted(row["id"] for row in read_jsonl(path))
