import kubernetes_validate
import pytest
from tests.deploy.rendering import (
    GPU,
    MODEL_SERVICES,
    compose_services,
    manifests,
    vllm_command_lines,
)

from consum_core.settings import Settings

KUBERNETES = "1.34"


@pytest.fixture(scope="module")
def objects():
    return manifests()


@pytest.fixture(scope="module")
def pods(objects):
    """Pod templates, by the name that their container has in the compose file."""
    templates = [spec["template"] for spec in specs(objects, "Deployment").values()]
    return {pod["metadata"]["labels"]["app"]: pod for pod in templates}


def specs(objects, kind):
    return {item["metadata"]["name"]: item["spec"] for item in objects if item["kind"] == kind}


def selected(pods, selector):
    wanted = [(key, [value]) for key, value in selector.get("matchLabels", {}).items()]
    for term in selector.get("matchExpressions", []):
        assert term["operator"] == "In"
        wanted.append((term["key"], term["values"]))
    return {
        name
        for name, pod in pods.items()
        if all(pod["metadata"]["labels"].get(key) in values for key, values in wanted)
    }


def test_every_object_fits_its_schema(objects):
    assert objects
    for item in objects:
        kubernetes_validate.validate(item, KUBERNETES, strict=True)


def test_each_service_budget_and_autoscaler_points_at_its_own_pods(objects, pods):
    services, budgets = specs(objects, "Service"), specs(objects, "PodDisruptionBudget")
    autoscalers = specs(objects, "HorizontalPodAutoscaler")
    for app in pods:
        name = f"consum-{app}"
        assert selected(pods, {"matchLabels": services[name]["selector"]}) == {app}
        if app != "redis":
            assert selected(pods, budgets[name]["selector"]) == {app}
            assert autoscalers[name]["scaleTargetRef"]["name"] == name


def test_pods_run_what_the_compose_file_runs(objects, pods):
    services = compose_services(GPU, CONSUM_API_KEYS="secret")
    [shared] = [item["data"] for item in objects if item["kind"] == "ConfigMap"]
    shared = {name: value for name, value in shared.items() if name != "LLM_GPU_SHARE"}
    assert set(pods) == set(services)
    for app in ("gateway", *MODEL_SERVICES):
        [container] = pods[app]["spec"]["containers"]
        own = {item["name"]: item.get("value", "secret") for item in container["env"]}
        settings = {name: v.replace("//consum-", "//") for name, v in (shared | own).items()}
        assert container["args"] == services[app]["command"]
        assert settings == services[app]["environment"]


def test_vllm_gets_the_same_share_and_options_as_in_compose_each_joined_to_its_value():
    lines = vllm_command_lines()
    assert lines["kubernetes"] == lines["compose"]
    assert "--gpu-memory-utilization=0.45" in lines["kubernetes"]
    assert all("=" in word for word in lines["compose"] if word.startswith("-"))


def test_a_stopping_container_has_time_to_drain(pods):
    drain_s = Settings.model_fields["drain_s"].default
    for app in ("gateway", *MODEL_SERVICES):
        pod = pods[app]["spec"]
        waits_s = pod["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"]
        assert pod["terminationGracePeriodSeconds"] > waits_s + drain_s


def test_only_the_gateway_is_open_and_each_service_admits_only_its_callers(objects, pods):
    policies = specs(objects, "NetworkPolicy")
    assert selected(pods, policies["closed-by-default"]["podSelector"]) == set(pods)
    del policies["prometheus-to-all"]
    callers = {app: set() for app in pods}
    for policy in policies.values():
        for app in selected(pods, policy["podSelector"]):
            [port] = pods[app]["spec"]["containers"][0]["ports"]
            for rule in policy.get("ingress", []):
                assert {"port": port["containerPort"]} in rule["ports"]
                peers = [selected(pods, peer["podSelector"]) for peer in rule.get("from", [])]
                callers[app].update(*peers or [{"anyone"}])
    assert callers == {
        "gateway": {"anyone"},
        "vllm": {"generator", "fenice", "fizz"},
        **{app: {"gateway"} for app in ("redis", *MODEL_SERVICES)},
    }
