"""Runs each Dockerfile's COPY and pip steps in a clean virtual environment."""

import json
import os
import shutil
import sys
from pathlib import Path

from docker.utils import exclude_paths
from dockerfile_parse import DockerfileParser
from tests.deploy.rendering import CPU, GPU, ROOT, compose_services, run
from tests.deploy.stack import as_processes, assert_does_the_main_job


def install(build, root):
    """`build` is a compose service's, and the folder `root` stands for the image's `/`.
    -> the parsed Dockerfile"""
    context, workdir = root / "context", root
    _copy_build_context(context)
    run(sys.executable, "-m", "venv", root)
    env = os.environ | {"PATH": f"{root}/bin:{os.environ['PATH']}"}
    dockerfile = DockerfileParser(fileobj=(ROOT / build["dockerfile"]).open("rb"))
    for step in dockerfile.structure:
        match step["instruction"], step["value"]:
            case "ARG", declared if "=" in declared:
                name, default = declared.split("=")
                env[name] = build.get("args", {}).get(name, default)
            case "WORKDIR", path:
                workdir = root / path.lstrip("/")
            case "COPY", paths:
                *sources, path = paths.split()
                target = root / path.lstrip("/") if path.startswith("/") else workdir / path
                target.mkdir(parents=True, exist_ok=True)
                run("cp", "-R", *sources, target, cwd=context)
            case "RUN", command if "pip install" in command:
                run("sh", "-c", command, cwd=workdir, env=env)
    return dockerfile


def _copy_build_context(context):
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    for path in map(Path, exclude_paths(ROOT, [line for line in lines if line[0] != "#"])):
        if (ROOT / path).is_file():
            (context / path.parent).mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, context / path)


def test_what_the_images_install_does_the_main_job_with_no_torch_in_the_gateway(tmp_path):
    # The GPU file's builds, since the CPU file's add only an index to take torch from.
    builds = {name: service.get("build") for name, service in compose_services(GPU).items()}
    install(builds["gateway"], tmp_path / "gateway")
    install(builds["generator"], tmp_path / "services")
    assert "torch==" not in run(tmp_path / "gateway/bin/pip", "list", "--format=freeze")

    def consum_of(service):
        return [tmp_path / service["build"]["args"].get("IMAGE", "services") / "bin/consum"]

    with as_processes(compose_services(CPU), consum_of, tmp_path) as servers:
        assert_does_the_main_job(servers["gateway"].http)
        for page in ("/", "/docs", "/docs/assets/swagger-ui-bundle.js"):
            servers["gateway"].http.get(page).raise_for_status()


def test_vllm_is_told_to_load_a_plugin_that_is_on_its_path(tmp_path):
    dockerfile = install(compose_services(GPU)["vllm"]["build"], tmp_path)
    [entry_point] = [s["value"] for s in dockerfile.structure if s["instruction"] == "ENTRYPOINT"]
    module, plugin = json.loads(entry_point)[-1].partition("=")[2].split(":")
    # Importing it would take vLLM.
    find = f"from importlib.util import find_spec; print(find_spec({module!r}).origin, end='')"
    env = {"PYTHONPATH": f"{tmp_path}{dockerfile.envs['PYTHONPATH']}"}
    file = run(tmp_path / "bin/python", "-c", find, env=env, cwd=tmp_path)
    assert f"class {plugin}(" in Path(file).read_text()
