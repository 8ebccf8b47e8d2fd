"""The walk-through in docs/extending.md, as it is written, with its package really installed."""

import re
import subprocess
import sys
from pathlib import Path

from tests.servers import environment

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"


def test_the_documented_package_adds_a_metric_and_a_generator(tmp_path, tiny_settings):
    module, project, usage, output = re.findall(r"```\w+\n(.*?)```", PAGE.read_text(), re.S)
    source, installed = tmp_path / "my-consum", tmp_path / "installed"
    source.mkdir()
    (source / "my_consum.py").write_text(module)
    (source / "pyproject.toml").write_text(project)
    offline = ["--no-index", "--no-build-isolation"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", installed, source]
    subprocess.run(install, check=True)

    env = environment(**tiny_settings) | {"PYTHONPATH": str(installed)}
    run = subprocess.run([sys.executable, "-c", usage], env=env, capture_output=True, text=True)
    assert run.stdout == output, run.stderr
