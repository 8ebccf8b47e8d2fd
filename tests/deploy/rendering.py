"""The deployment files, as their own tools read them."""

import json
import os
import re
import subprocess
from pathlib import Path

import yaml
from dockerfile_parse import DockerfileParser
from tests.servers import require_program

ROOT = Path(__file__).parents[2]
GPU, CPU = "docker-compose.yml", "docker-compose.cpu.yml"
MODEL_SERVICES = ("generator", "fenice", "fizz", "utility", "controllable")


def run(*command, **options):
    """-> what it printed. If it fails, so does the test, with all that it said."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def compose_services(file, **variables):
    """With only these variables set, and without the developer's own .env and consum.env."""
    program = require_program("docker-compose", "make deploy-tools")
    options = ["--env-file", os.devnull, "--file", ROOT / file]
    config = run(program, *options, "config", "--no-env-resolution", "--format=json", env=variables)
    return json.loads(config)["services"]


def manifests(folder=ROOT / "k8s"):
    program = require_program("kustomize", "make deploy-tools")
    return list(yaml.safe_load_all(run(program, "build", folder)))


def vllm_command_lines():
    """As the container gets them, by deployment."""
    with (ROOT / "docker/vllm.Dockerfile").open("rb") as file:
        steps = DockerfileParser(fileobj=file).structure
    [entry_point] = [json.loads(s["value"]) for s in steps if s["instruction"] == "ENTRYPOINT"]
    objects = manifests()
    [variables] = [item["data"] for item in objects if item["kind"] == "ConfigMap"]
    by_name = {(item["kind"], item["metadata"]["name"]): item for item in objects}
    [container] = by_name["Deployment", "consum-vllm"]["spec"]["template"]["spec"]["containers"]
    expanded = [
        re.sub(r"\$\((\w+)\)", lambda name: variables[name[1]], a) for a in container["args"]
    ]
    return {
        "compose": [*entry_point, *compose_services(GPU)["vllm"]["command"]],
        "kubernetes": [*entry_point, *expanded],
    }
