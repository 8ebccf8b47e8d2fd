"""Pulls into an empty cache, then works in a network namespace that has only loopback."""

import os
import socket
import sys
import tempfile

from tests.deploy.rendering import ROOT, run
from tests.deploy.stack import assert_does_the_main_job
from tests.samples import NOTICE, TRUE_SUMMARY
from tests.servers import CONSUM, environment, require_program, serve

CUT_OFF = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def test_after_a_pull_everything_runs_with_no_network(tmp_path):
    require_program("ip", "apt-get install iproute2")
    chromium = require_program("chromium", "apt-get install chromium")
    env = environment() | {"HF_HUB_CACHE": str(tmp_path)}
    run(*CONSUM, "pull", "--profile=quick", env=env)
    run(*CUT_OFF, sys.executable, "-m", "tests.deploy.check_air_gap", chromium, env=env, cwd=ROOT)


def _use_everything(chromium):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with serve(profile="quick", metrics="fenice,fizz") as server:
        assert_does_the_main_job(server.http)
        request = {"summaries": [TRUE_SUMMARY], "references": [NOTICE]}
        server.post("/score", metrics=["bertscore", "rougeLsum"], **request).raise_for_status()
        # Only a Swagger UI that has loaded and read the schema draws the routes.
        assert 'data-path="/summarize"' in _rendered(chromium, f"{server.url}/docs")


def _rendered(chromium, url):
    with tempfile.TemporaryDirectory() as profile:
        options = ["--headless", "--disable-background-networking", f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            options.append("--no-sandbox")
        return run(chromium, *options, "--virtual-time-budget=10000", "--dump-dom", url)


if __name__ == "__main__":
    _use_everything(sys.argv[1])
