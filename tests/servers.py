"""Real `consum serve` and Redis processes on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families

CONSUM = [sys.executable, "-m", "consum"]


def require_program(name, install_hint):
    """Its path. Without it a test skips, except in CI, where it fails."""
    return shutil.which(name) or _give_up(f"{name} is missing: {install_hint}")


def require_english():
    if not find_spec("en_core_web_sm"):
        _give_up("spaCy's English pipeline is missing: run .ci/install-spacy")


def _give_up(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**settings):
    """This process's environment, with only the given ConSUM settings."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("CONSUM_")}
    return others | {f"CONSUM_{name.upper()}": str(value) for name, value in settings.items()}


def run_consum(*arguments, stdin=None, **settings):
    command = [*CONSUM, *map(str, arguments)]
    env = environment(**settings)
    return subprocess.run(
        command, input=stdin, env=env, capture_output=True, text=True, timeout=600
    )


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path
    http: httpx.Client

    def post(self, path, headers=None, **body):
        return self.http.post(path, json=body, headers=headers)

    def wait_for(self, path, timeout_s=600):
        deadline = time.monotonic() + timeout_s
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.http.get(path).is_success:
                    return
            time.sleep(0.05)
        raise AssertionError(f"{path} never answered:\n{self.log.read_text()}")

    def metric(self, name, **labels):
        """The sum of the Prometheus samples that have these labels."""
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )


def wait_until(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return outcome


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        process.kill()
        process.wait()


@contextmanager
def serve(role="all", port=None, wait_for="/readyz", env=None, program=CONSUM, **settings):
    """With `wait_for=None` it returns at once, so that several servers can start together."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*program, "serve", role, "--port", str(port)]
    env = environment(**settings) | (env or {})
    with (
        tempfile.NamedTemporaryFile() as log,
        httpx.Client(base_url=url, timeout=300) as http,
        running(command, env=env, stdout=log, stderr=log) as process,
    ):
        server = Server(url, process, Path(log.name), http)
        if wait_for:
            server.wait_for(wait_for)
        yield server


@dataclass
class RedisServer:
    url: str
    process: subprocess.Popen
    client: redis.Redis

    def answers(self):
        with suppress(redis.RedisError):
            return self.client.ping()
        return False


@contextmanager
def redis_server(port=None):
    program = require_program("redis-server", "apt-get install redis-server")
    port = port or free_port()
    url = f"redis://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, redis.Redis.from_url(url) as client:
        command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        with running(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
            server = RedisServer(url, process, client)
            wait_until(server.answers)
            yield server
