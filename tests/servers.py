"""Real `consum serve` processes on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

CONSUM = [sys.executable, "-m", "consum"]


def require_program(name, install_hint):
    """Its path. Without it a test skips, except in CI, where it fails."""
    if path := shutil.which(name):
        return path
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{name} is missing: {install_hint}")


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


@contextmanager
def serve(role="all", port=None, wait_for="/readyz", **settings):
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*CONSUM, "serve", role, "--port", str(port)]
    with tempfile.NamedTemporaryFile() as log, httpx.Client(base_url=url, timeout=300) as http:
        process = subprocess.Popen(command, env=environment(**settings), stdout=log, stderr=log)
        try:
            server = Server(url, process, Path(log.name), http)
            server.wait_for(wait_for)
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()
            process.wait()
