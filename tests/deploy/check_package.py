"""Installs ConSUM as a user does, and runs the main job outside the checkout."""

import json
import sys
from importlib.metadata import version

import pytest
from tests.deploy.rendering import ROOT, run
from tests.fake_gateway import fake_gateway
from tests.samples import NOTICE
from tests.servers import environment


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.fixture
def wheel(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    return next((tmp_path / "dist").glob("*.whl"))


@pytest.fixture
def git_url():
    """The last commit, without changes in the working tree."""
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_installed_consum_summarizes(source, venv, tmp_path, request):
    # Everything else is resolved afresh, as it is for a user.
    torch = f"torch=={version('torch').partition('+')[0]}"
    run(venv / "bin/pip", "uninstall", "--yes", "consum")
    run(venv / "bin/pip", "install", request.getfixturevalue(source), torch)
    options = {"input": NOTICE, "cwd": tmp_path, "env": environment(profile="quick")}
    response = json.loads(run(venv / "bin/consum", "summarize", "-", "--json", **options))
    assert "ferry" in response["summary"]
    assert all(claim["evidence"] for claim in response["claims"])


def test_the_light_client_calls_a_server_from_under_100_mb(tmp_path):
    run(sys.executable, "-m", "venv", light := tmp_path / "venv")
    run(light / "bin/pip", "install", ROOT / "clients")
    assert int(run("du", "--summarize", "--block-size=MB", light).partition("MB")[0]) < 100
    with fake_gateway() as gateway:
        env = environment(url=gateway.url) | {"PYTHONPATH": ""}
        printed = run(light / "bin/consum", "summarize", "-", input=NOTICE, cwd=tmp_path, env=env)
    assert "Quillby ferry" in printed
