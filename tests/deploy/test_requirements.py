import sys
from importlib.metadata import requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tests.deploy.rendering import ROOT, run


def installed_with(image):
    """The image's requirements and all of theirs, by the metadata of this environment."""
    lines = run(sys.executable, "docker/requirements.py", image, cwd=ROOT).splitlines()
    pending, seen = [Requirement(line) for line in lines], set()
    while pending:
        if (package := pending.pop()) not in seen:
            seen.add(package)
            needs = map(Requirement, requires(package.name) or [])
            extras = [{"extra": extra} for extra in ("", *package.extras)]
            pending += [n for n in needs if not n.marker or any(map(n.marker.evaluate, extras))]
    return {canonicalize_name(package.name) for package in seen}


def test_nothing_brings_torch_into_the_gateway_image():
    assert "starlette" in installed_with("gateway")
    assert "torch" not in installed_with("gateway")
    assert "torch" in installed_with("services")
