import subprocess
import sys

import pytest

# A missed deadline and an unconfigured generator are answers, not faults.
CONFIG = """
[checks]
enabled = false
not_a_server_error = { enabled = true, expected-statuses = ["2xx", "4xx", 503, 504] }
"""


@pytest.mark.slow
def test_no_request_made_from_the_schema_causes_a_500(tiny_server, tmp_path):
    def counts():
        """The server's own, since a stream that fails has a 200 for its status."""
        return [tiny_server.metric("consum_requests_total", status=s) for s in ("422", "500")]

    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    options = ["--max-examples=20", "--seed=0", "--phases=coverage,fuzzing", "--no-color"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{tiny_server.url}/openapi.json"]
    refused, failed = counts()
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    refused_now, failed_now = counts()
    assert refused_now > refused + 100
    assert failed_now == failed
