"""Builds and starts the CPU variant for real, where there is a Docker engine."""

import os
from contextlib import closing

import docker
import httpx
import pytest
from tests.deploy.rendering import CPU, ROOT, run
from tests.deploy.stack import assert_does_the_main_job
from tests.servers import environment, free_port

PROJECT = "consum-deploy-check"


@pytest.fixture
def engine():
    try:
        client = docker.from_env()
    except docker.errors.DockerException:
        pytest.skip("No Docker engine answers, so no image was built.")
    with closing(client):
        yield client


@pytest.fixture
def gateway(engine):
    port = free_port()
    compose = ["docker-compose", "--env-file", os.devnull, "--file", ROOT / CPU, "-p", PROJECT]
    env = environment(port=port)
    try:
        run(*compose, "up", "--build", "--wait", env=env)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600) as http:
            yield http
    finally:
        run(*compose, "down", "--volumes", "--rmi=local", env=env)


def test_the_images_do_the_main_job_and_none_runs_as_root(engine, gateway):
    assert_does_the_main_job(gateway)
    ours = engine.containers.list(filters={"label": f"com.docker.compose.project={PROJECT}"})
    containers = {container.labels["com.docker.compose.service"]: container for container in ours}
    assert all(int(container.exec_run("id -u").output) for container in ours)
    for name, has_torch in {"gateway": False, "generator": True}.items():
        importing = containers[name].exec_run(["python", "-c", "import torch"])
        assert (importing.exit_code == 0) == has_torch
