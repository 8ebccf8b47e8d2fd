"""A compose file's containers as processes on loopback, and what a running stack must do."""

import re
from contextlib import ExitStack, contextmanager

import httpx
from tests.samples import FALSE_SUMMARY, NOTICE
from tests.servers import Server, environment, free_port, require_program, running

_ADDRESS = re.compile(r"(?<=://)([a-z]+):\d+")


@contextmanager
def as_processes(services, consum_of, folder):
    """Only hosts and ports change. `consum_of(service)` stands for an image's entry point.
    -> the servers by name, once each passes its own health check"""
    redis = require_program("redis-server", "apt-get install redis-server")
    ports = {name: free_port() for name in services}
    servers = {}
    with ExitStack() as stack:
        for name, service in services.items():
            port, log = str(ports[name]), folder / f"{name}.log"
            if name == "redis":
                command = [redis, *service["command"][1:], "--bind", "127.0.0.1"]
            else:
                command = [*consum_of(service), *service["command"], "--host", "127.0.0.1"]
            env = environment() | {
                variable: _ADDRESS.sub(lambda host: f"127.0.0.1:{ports[host[1]]}", value)
                for variable, value in service.get("environment", {}).items()
            }
            output = stack.enter_context(log.open("w"))
            options = {"env": env, "cwd": folder, "stdout": output, "stderr": output}
            process = stack.enter_context(running([*command, "--port", port], **options))
            url = f"http://127.0.0.1:{port}"
            http = stack.enter_context(httpx.Client(base_url=url, timeout=600))
            servers[name] = Server(url, process, log, http)
        del servers["redis"]
        for name, server in servers.items():
            server.wait_for(re.search(r":8000(/\w+)", services[name]["healthcheck"]["test"][-1])[1])
        yield servers


def assert_does_the_main_job(http):
    """`http` is a client of the gateway, with the real models and an empty cache behind it."""
    first = http.post("/summarize", json={"document": NOTICE}).raise_for_status().json()
    assert "ferry" in first["summary"]
    assert all(claim["evidence"] for claim in first["claims"])
    assert " + writer|" in first["signature"] and first["omitted"] is not None
    assert set(first["scores"]) == {"fenice", "fizz"}

    again = http.post("/summarize", json={"document": NOTICE}).json()
    assert (again["summary"], again["cache"]["misses"]) == (first["summary"], 0)

    steered = {"document": NOTICE, "controls": {"keywords": ["ferry"]}, "metrics": []}
    assert http.post("/summarize", json=steered).json()["controls"]["keyword_inclusion"] == 1

    request = {"summaries": [FALSE_SUMMARY], "metrics": ["support", "fenice", "fizz"]}
    [results] = http.post("/score", json={"document": NOTICE, **request}).json()["results"]
    for metric in request["metrics"]:
        true, false = results[metric]["claims"]
        assert true["score"] > 0.5 > false["score"], metric
