"""The `quick` models split over processes: agreement with one process, and the cost of a cached
request. It needs redis-server and wrk."""

import json
import os
import subprocess
import tempfile
from contextlib import ExitStack

from tests.operations.cluster import leaves, without_bookkeeping
from tests.servers import redis_server, serve

from benchmarks import common
from consum_core.wire.internal import ROLES

_WRK_SCRIPT = """
wrk.method, wrk.body = "POST", io.open(os.getenv("BODY")):read("*a")
wrk.headers["Content-Type"] = "application/json"
wrk.headers["Authorization"] = "Bearer key"
"""
SECONDS = 5
KEY = {"Authorization": "Bearer key"}


def compare(split, whole):
    split, whole = leaves(split), leaves(whole)
    numbers = [at for at, value in split.items() if isinstance(value, float)]
    gap = max(abs(split.pop(at) - whole.pop(at)) for at in numbers)
    print(
        f"split against one process: scores differ by {gap:.1e}, all else equal: {split == whole}"
    )


def cached_requests(gateway, redis, article):
    """The gateway has one core to itself. Redis and the client share another."""
    own, other = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
    os.sched_setaffinity(gateway.process.pid, {own})
    os.sched_setaffinity(redis.process.pid, {other})
    with tempfile.NamedTemporaryFile("w") as script, tempfile.NamedTemporaryFile("w") as body:
        print(_WRK_SCRIPT, file=script, flush=True)
        print(json.dumps({"document": article}), file=body, flush=True)
        for connections in (1, 16, 128):
            misses = gateway.metric("consum_cache_lookups_total", result="miss")
            options = ["-t1", f"-c{connections}", f"-d{SECONDS}s", "--latency", "-s", script.name]
            command = ["taskset", "-c", str(other), "wrk", *options, f"{gateway.url}/summarize"]
            report = subprocess.check_output(
                command, env=os.environ | {"BODY": body.name}, text=True
            )
            wanted = ("50%", "99%", "Requests/sec", "Non-2xx", "Socket errors")
            lines = [" ".join(line.split()) for line in report.splitlines()]
            misses = gateway.metric("consum_cache_lookups_total", result="miss") - misses
            figures = ", ".join(line for line in lines if line.startswith(wanted))
            print(f"cached, {connections} connections: {figures}, {misses:.0f} misses", flush=True)


def main():
    articles = common.read_articles(common.argument_parser(__doc__, count=2).parse_args())
    common.print_hardware()
    with serve(profile="quick") as server:
        whole = [without_bookkeeping(server.post("/summarize", document=a)) for a in articles]
    with ExitStack() as stack:
        redis = stack.enter_context(redis_server())
        services = {role: stack.enter_context(serve(role, profile="quick")) for role in ROLES}
        settings = {f"{role}_url": service.url for role, service in services.items()}
        gateway = stack.enter_context(
            serve("gateway", redis_url=redis.url, api_keys="key", **settings)
        )
        split = [without_bookkeeping(gateway.post("/summarize", KEY, document=a)) for a in articles]
        compare(split, whole)
        cached_requests(gateway, redis, articles[0])


if __name__ == "__main__":
    main()
