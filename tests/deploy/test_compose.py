import os
from unittest import mock

import pytest
import yaml
from tests.deploy.rendering import CPU, GPU, MODEL_SERVICES, ROOT, compose_services
from tests.plugin_settings import variables

from consum_core.serving.access import check_bind
from consum_core.settings import Settings

both_files = pytest.mark.parametrize("file", [GPU, CPU])


def published(services):
    return [
        (name, port["host_ip"], port["published"])
        for name, service in services.items()
        for port in service.get("ports", [])
    ]


@both_files
def test_without_keys_only_the_gateway_is_published_and_only_on_loopback(file):
    services = compose_services(file, CONSUM_API_KEYS="", CONSUM_BIND="0.0.0.0")
    assert published(services) == [("gateway", "127.0.0.1", "8000")]


@both_files
def test_with_keys_the_gateway_is_published_to_all_and_may_not_start_without_them(file):
    services = compose_services(file, CONSUM_API_KEYS="k1,k2", CONSUM_PORT="9000")
    assert published(services) == [("gateway", "0.0.0.0", "9000")]
    assert services["gateway"]["environment"]["CONSUM_API_KEYS"] == "k1,k2"
    assert "CONSUM_ALLOW_NO_KEYS" not in services["gateway"]["environment"]


@pytest.mark.parametrize(("file", "on_gpu"), [(GPU, {*MODEL_SERVICES, "vllm"}), (CPU, set())])
def test_gpus_are_reserved_for_the_models(file, on_gpu):
    services = compose_services(file)
    assert set(services) == {"gateway", "redis", *MODEL_SERVICES} | on_gpu
    assert {name for name, service in services.items() if "nvidia" in str(service)} == on_gpu


@pytest.mark.parametrize(("file", "profile"), [(GPU, "full"), (CPU, "quick")])
def test_each_container_of_ours_has_the_profile_and_only_real_settings(file, profile):
    services = compose_services(file)
    real = variables()
    for name in ("gateway", *MODEL_SERVICES):
        assert services[name]["environment"]["CONSUM_PROFILE"] == profile
        assert {key for key in services[name]["environment"] if key.startswith("CONSUM_")} <= real


@both_files
@pytest.mark.parametrize("keys", ["", "k1"])
def test_each_container_of_ours_may_bind_its_address(file, keys):
    services = compose_services(file, CONSUM_API_KEYS=keys)
    for name in ("gateway", *MODEL_SERVICES):
        with mock.patch.dict(os.environ, services[name]["environment"], clear=True):
            check_bind(services[name]["command"][-1], Settings())


def test_the_hub_token_is_a_secret_of_vllm_alone():
    services = compose_services(GPU, HF_TOKEN="hf_hush")
    assert "hf_hush" not in str(services)
    assert [name for name, service in services.items() if "secrets" in service] == ["vllm"]
    [secret] = services["vllm"]["secrets"]
    assert services["vllm"]["environment"]["HF_TOKEN_PATH"] == secret["target"]


def test_triton_has_a_compiler_and_may_load_what_it_builds():
    services = compose_services(GPU)
    assert [services[name]["tmpfs"] for name in MODEL_SERVICES] == [["/tmp:exec"]] * 5
    assert services["gateway"]["tmpfs"] == ["/tmp"]
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert "gcc libc6-dev" in dockerfile and "--home-dir /tmp" in dockerfile


def test_the_offline_recipe_sets_each_variable_that_a_secret_requires():
    secrets = yaml.safe_load((ROOT / GPU).read_text())["secrets"].values()
    recipe = (ROOT / "docs/deployment.md").read_text().partition("## With no network")[2]
    assert all(f"{secret['environment']}=" in recipe for secret in secrets)
