"""The docs' recipe under promptfoo, which is too large to install for every commit."""

import json
import os
import subprocess
import sys

import yaml
from tests.clients.policy import ROOT, WRONG, judge_by_the_figure, write_recipes
from tests.deploy.check_air_gap import CUT_OFF
from tests.fake_gateway import fake_gateway
from tests.servers import require_program

TOOLS = ROOT / ".tools" / "promptfoo" / "bin"


def test_promptfoo_passes_the_right_answer_and_fails_the_wrong_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{TOOLS}:{os.environ['PATH']}")
    require_program("promptfoo", "make .tools/promptfoo")
    require_program("ip", "apt-get install iproute2")
    write_recipes(tmp_path)
    config = yaml.safe_load((path := tmp_path / "promptfooconfig.yaml").read_text())
    config["tests"].append({"vars": config["tests"][0]["vars"] | {"answer": WRONG}})
    path.write_text(yaml.safe_dump(config))
    # With only loopback, promptfoo can report to nobody.
    command = [*CUT_OFF, sys.executable, "-m", "tests.clients.check_promptfoo", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    results = json.loads((tmp_path / "results.json").read_text())["results"]["results"]
    right, wrong = sorted(results, key=lambda result: result["testIdx"])
    assert (right["success"], wrong["success"]) == (True, False)
    assert f"contradicted (“30”): {WRONG}" in wrong["gradingResult"]["reason"]


def _evaluate(folder):
    with fake_gateway() as gateway:
        judge_by_the_figure(gateway)
        env = os.environ | {
            "CONSUM_URL": gateway.url,
            "PROMPTFOO_PYTHON": sys.executable,
            "PROMPTFOO_CONFIG_DIR": folder,
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
        }
        subprocess.run(["promptfoo", "eval", "--output", "results.json"], cwd=folder, env=env)


if __name__ == "__main__":
    _evaluate(sys.argv[1])
