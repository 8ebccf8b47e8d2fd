import sys

from tests.deploy.rendering import ROOT, run
from tests.deploy.requirements import installed_by


def installed_with(image):
    return installed_by(run(sys.executable, "docker/requirements.py", image, cwd=ROOT).splitlines())


def test_nothing_brings_torch_into_the_gateway_image():
    assert "starlette" in installed_with("gateway")
    assert "torch" not in installed_with("gateway")
    assert "torch" in installed_with("services")
